// A real Laravel whose connection has a table prefix, in the database of one that has none.
import { expect, onTestFinished, test } from "vitest";
import { initConfig } from "../../support/init.ts";
import { expectAllWork, proveOffboarding, signedIn } from "../support/prove.ts";
import { startLaravel } from "./laravel.ts";

test("offboard ends her credentials in the app with the prefix, and none in the other", async () => {
  const other = await startLaravel();
  onTestFinished(other.stop);
  const app = await startLaravel({
    database: other.db,
    env: { DB_PREFIX: "shop_", DB_DATABASE: other.database.slice("sqlite:".length) },
  });
  onTestFinished(app.stop);
  const namesake = await signedIn(other, "alice");
  expect(await app.db.query("select id from shop_users where id = 2")).toHaveLength(1);

  const config = await initConfig([app.folder, "--name", "shop", "--option", "passportCookie=false"]);
  await proveOffboarding(app, config, { user: "alice@example.test" });
  await expectAllWork(namesake);
});
