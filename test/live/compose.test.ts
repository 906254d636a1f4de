import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { project } from "../kit/settings/project.ts";
import { working } from "../support/app.ts";
import { sessctl } from "../support/cli.ts";
import { initConfig } from "../support/init.ts";
import { PREFIX, startWordPress } from "./apps/wordpress.ts";

// No container runs: the site and its database are on this host, where the compose file says that they are.
test("a compose file for the WordPress image is all that offboard needs", async () => {
  const site = await startWordPress();
  onTestFinished(site.stop);
  const [alice, malice] = [await site.signIn("alice"), await site.signIn("malice")];
  const { username, password, port, pathname } = new URL(site.db.url);
  const folder = project({
    ".env": `PASSWORD='${decodeURIComponent(password)}'`,
    "docker-compose.yml": `services:
  db: { image: "mariadb:11", ports: ["127.0.0.1:${port}:3306"] }
  blog:
    image: wordpress
    volumes: ["content:/var/www/html/wp-content"]
    environment:
      WORDPRESS_DB_HOST: db
      WORDPRESS_DB_NAME: ${pathname.slice(1)}
      WORDPRESS_DB_USER: ${username}
      WORDPRESS_DB_PASSWORD: \${PASSWORD}
      WORDPRESS_TABLE_PREFIX: ${PREFIX}
volumes:
  content: { driver_opts: { type: none, o: bind, device: ${join(site.folder, "wp-content")} } }`,
  });
  const config = await initConfig([folder]);
  const run = await sessctl(["offboard", "alice", "--yes", "--settle", "0s", "--config", config]);
  expect(run.status, run.output).toBe(0);
  expect(await working(alice)).toEqual([]);
  expect(await working(malice)).toHaveLength(malice.length);
});
