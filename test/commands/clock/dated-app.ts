import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished } from "vitest";

/** A web server on loopback whose Date header is `ahead` milliseconds ahead. */
export async function startDatedApp(ahead, headers = {}) {
  const server = createServer((_request, response) => {
    response.writeHead(302, { date: new Date(Date.now() + ahead).toUTCString(), location: "/login", ...headers }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${server.address().port}`;
}
