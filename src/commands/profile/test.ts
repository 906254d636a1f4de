// `profile test`: runs the real commands on a profile's sample, and checks that the bystander's rows never change.

import { execa } from "execa";
import type { RestoreResult } from "../../access/results.ts";
import { configuredApps } from "../../config/apps.ts";
import { loadConfig } from "../../config/config.ts";
import type { LoadedProfile } from "../../config/profiles.ts";
import { nameOf } from "../../model/account.ts";
import { messageOf } from "../../model/errors.ts";
import { unique } from "../../model/lists.ts";
import type { AccessResult, TargetResult } from "../../model/result.ts";
import { sessctlScript } from "../../package.ts";
import type { ProfileTestResult } from "./result.ts";
import type { Sample } from "./sample.ts";
import { type Snapshot, Stage } from "./stage.ts";

const CHANGE = ["--yes", "--settle", "0s"];

export async function testProfile(profile: LoadedProfile, sample: Sample): Promise<ProfileTestResult> {
  const stage = new Stage(sample);
  const steps: ProfileTestResult["steps"][number][] = [];
  const untested: string[] = [];
  try {
    stage.setUp(profile.file?.isShipped === false ? profile.file.path : profile.name);
    for await (const step of stepsOn(stage, untested)) {
      steps.push(step);
      if (step.problems.length > 0) break;
    }
  } finally {
    stage.remove();
  }
  const verdict = steps.some(({ problems }) => problems.length > 0) ? "fail" : "pass";
  return { profile: profile.name, sample: sample.path, verdict, steps, untested };
}

async function* stepsOn(stage: Stage, untested: string[]): AsyncGenerator<ProfileTestResult["steps"][number]> {
  const { person, bystander, verdict } = stage.sample;
  let step = "open";
  try {
    const { mappings, other } = await look(stage);
    const start = stage.snapshot();
    const theirs = rowsOf(start, other);
    const done = (did: string, problems: readonly string[]): ProfileTestResult["steps"][number] => {
      const harmed = tablesIn(missingFrom(stage.snapshot(), theirs));
      return {
        step,
        did,
        problems: [...problems, ...harmed.map((table) => `a row of ${bystander} in ${table} was changed`)],
      };
    };

    step = "offboard";
    const closed = await sessctl<AccessResult>(stage, "offboard", person, "--force", ...CHANGE);
    const taken = targetsIn(closed).flatMap(({ steps }) => steps);
    untested.push(...taken.flatMap(({ source, found }) => (found === 0 ? source : [])));
    yield done(`emptied ${taken.length - untested.length} sources; ${closed.verdict}`, unexpected(closed, verdict));

    step = "verify";
    const verified = await sessctl<AccessResult>(stage, "verify", person);
    yield done(verified.verdict, unexpected(verified, verdict));

    step = "restore";
    const restored = await sessctl<RestoreResult>(stage, "restore", person, "--force", ...CHANGE);
    const items = restored.accounts.flatMap((account) => account.items);
    const back = targetsIn(await sessctl<AccessResult>(stage, "inspect", person)).flatMap(({ steps }) => steps);
    const short = taken.filter(({ source, kind, found }) => {
      const now = back.find((each) => each.source === source)?.found ?? 0;
      return (kind === "grant" || kind === "address") && now !== found;
    });
    yield done(`gave back ${items.length} entries`, [
      ...restored.errors.map(({ message }) => message),
      ...items.flatMap(({ source, status, cause }) =>
        status === "failed" ? `${source} did not come back: ${cause}` : [],
      ),
      ...short.map(({ source }) => `${source} does not hold what it held before`),
    ]);

    step = "issue again";
    yield done(`wrote ${stage.issueAgain(missingFrom(stage.snapshot(), start), mappings)} new credentials`, []);

    step = "verify --fix";
    const issued = stage.snapshot();
    await sessctl(stage, "verify", "--fix", ...CHANGE);
    const lost = tablesIn(missingFrom(stage.snapshot(), issued));
    yield done(
      "left them alone",
      lost.map((table) => `a new row in ${table} was taken for a revoked one; check its secret and keys`),
    );
  } catch (error) {
    yield { step, did: "", problems: [messageOf(error)] };
  }
}

/** The profile's sources as they are on this sample, and what marks the bystander's rows. */
async function look(stage: Stage): Promise<{ mappings: Parameters<Stage["issueAgain"]>[1]; other: Marks }> {
  const [handle] = await configuredApps(loadConfig(stage.config), [], Date.now);
  try {
    const { bystander } = stage.sample;
    const [account] = (await (await handle?.open())?.accounts.find([bystander], { ignoreCase: false })) ?? [];
    if (!handle || !account) throw new Error(`the sample has no account ${bystander}`);
    return {
      mappings: [...handle.site.mappings.values()],
      other: { id: account.id, name: nameOf(account).replace(/@.*/, "") },
    };
  } finally {
    await handle?.site.close();
  }
}

interface Marks {
  readonly id: string;
  readonly name: string;
}

function rowsOf(rows: Snapshot, { id, name }: Marks): Snapshot {
  const isTheirs = (cell: unknown): boolean => String(cell) === id || String(cell).includes(name);
  return new Map([...rows].filter(([, { cells }]) => Object.values(cells).some(isTheirs)));
}

function missingFrom(now: Snapshot, earlier: Snapshot): Snapshot {
  return new Map([...earlier].filter(([text]) => !now.has(text)));
}

function tablesIn(rows: Snapshot): string[] {
  return unique([...rows.values()].map(({ table }) => table));
}

function targetsIn({ apps }: AccessResult): TargetResult[] {
  return apps.flatMap(({ targets }) => targets);
}

/** Under any verdict, no source may keep an entry. */
function unexpected(result: AccessResult, wanted: string): string[] {
  const targets = targetsIn(result);
  const left = targets.flatMap(({ steps }) => steps.filter(({ remaining }) => remaining !== 0));
  const problems = [
    ...result.apps.flatMap(({ errors }) => errors),
    ...left.map(({ source }) => `${source} is not shown to be empty`),
  ];
  if (result.verdict === wanted) return problems;
  const exposures = targets.flatMap((target) => target.exposures).map(({ id, summary }) => `${id}: ${summary}`);
  return [`the verdict is ${result.verdict}, not ${wanted}`, ...problems, ...exposures];
}

async function sessctl<Result>({ config }: Stage, ...args: string[]): Promise<Result> {
  const { stdout } = await execa(process.execPath, [sessctlScript, ...args, "--config", config, "--json"], {
    reject: false,
  });
  const result = JSON.parse(stdout);
  if (result.error) throw new Error(result.error.message);
  return result;
}
