// Another sessctl process. Usage: LOCATION KEY (write NAME | hold)

import { openJournal } from "../../src/journal/open.ts";
import { Secret } from "../../src/model/secret.ts";

const [location, key, job, run] = process.argv.slice(2);
const journal = await openJournal({ location, key: key ? new Secret(key) : undefined, mode: "write" });
if (job === "hold") {
  await journal.tryLock("purge");
  await journal.write(async (writer) => {
    await writer.log({ at: 1, run: "killed", event: "unfinished", data: {} });
    console.log("holding");
    await new Promise(() => setInterval(() => {}, 1000));
  });
}
for (let at = 0; at < 20; at++) {
  await journal.write(async (writer) => {
    const [count = "0"] = await writer.owedStarts.list("counter");
    await writer.owedStarts.put("counter", "count", String(Number(count) + 1));
    await writer.log({ at, run, event: "counted", data: {} });
  });
}
await journal.close();
