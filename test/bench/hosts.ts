// One host against fifty, where waiting dominates. Fifty real ones would only measure this machine's cores, so each is a
// script that waits and then gives a real test host's answers.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { startHost } from "../live/support/host.ts";
import { tempFolder } from "../support/process.ts";
import { inTurns, measureSessctl } from "./measure.ts";
import { within } from "./table.ts";

const SECONDS_A_CONNECTION = 0.5;
const OFFBOARD = ["offboard", "alice", "--yes", "--settle", "0s"];

/** Each connection to a host gets the next number, and its answer is the file of that number. */
const NEXT = 'echo >>"$1"; answer=$(dirname "$0")/answer-$(wc -l <"$1")';

export async function hostRows({ runs }) {
  const folder = tempFolder("hosts");
  const [record, replay] = [join(folder, "record"), join(folder, "replay")];
  const host = await startHost();
  await host.signIn("alice", "-G sudo");
  writeFileSync(record, `${NEXT}; ${host.entry.via.join(" ")} sh -s | tee "$answer"`);
  writeFileSync(replay, `${NEXT}; cat >/dev/null; sleep ${SECONDS_A_CONNECTION}; cat "$answer"`);
  await measureSessctl({ profile: "linux", via: ["sh", record, join(folder, "count")] }, OFFBOARD).finally(host.stop);

  const offboard = (count) => {
    const hosts = Array.from({ length: count }, (_, n) => `web${n}`);
    return measureSessctl({ profile: "linux", hosts, via: ["sh", replay, join(tempFolder("counts"), "%h")] }, OFFBOARD);
  };
  const [fifty, one] = await inTurns(runs, [() => offboard(50), () => offboard(1)]);
  return [within(3, "`offboard` on 50 hosts, 0.5 s a connection", fifty, "one host", one)];
}
