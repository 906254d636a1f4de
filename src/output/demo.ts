// The demo's story as text.
import type { Attempt, Story } from "../commands/demo/result.ts";
import { OFFBOARD, SWITCH_OFF } from "../commands/demo/story.ts";
import { accessText } from "./access.ts";
import { colour } from "./colour.ts";
import { type Cell, table } from "./table.ts";
import { blocks, shellWord } from "./text.ts";

export interface Kept {
  readonly folder: string;
  /** The demo app's script. */
  readonly server: string;
}

export function demoText(story: Story, now: number, kept: Kept | undefined): string {
  const { url, switchedOff, offboard, offboarded, bystander } = story;
  const working = (attempts: readonly Attempt[]): string =>
    `${attempts.filter(({ getsIn }) => getsIn).length} of ${attempts.length}`;
  return blocks(
    [
      `A small staff portal was started at ${url}. alice signed in,`,
      'ticked "remember me", made an API token and asked for a reset link.',
    ],
    chapter(
      "1. alice leaves, and an administrator switches her account off",
      colour.cyan(`sqlite> ${SWITCH_OFF};`),
      table(
        ["Way in", "Real request", "alice"],
        switchedOff.map((attempt) => [attempt.way, attempt.request, reply(attempt, false)]),
      ),
      colour.red.bold(`${working(switchedOff)} ways in still work.`),
    ),
    chapter(
      "2. sessctl closes them in the portal's own database and session files",
      colour.cyan(`$ sessctl ${OFFBOARD.join(" ")}`),
      accessText({ ...offboard, run: undefined }, now, {
        nothingLeft: "every store was read back, and no way in remains.",
      }),
    ),
    chapter(
      "3. The same requests again, beside a colleague with a look-alike name",
      table(
        ["Way in", "Real request", "alice", "malice"],
        offboarded.map((own, row) => [own.way, own.request, reply(own, false), reply(bystander[row], true)]),
      ),
      colour.bold(`alice has ${working(offboarded)} ways in left. malice has ${working(bystander)}.`),
    ),
    nextSteps(kept),
  );
}

function chapter(title: string, ...parts: readonly string[]): string {
  return blocks(colour.bold(title), parts);
}

function reply(attempt: Attempt | undefined, shouldGetIn: boolean): Cell {
  if (!attempt) return "";
  const { status, getsIn } = attempt;
  const paint = getsIn === shouldGetIn ? colour.green : colour.red.bold;
  return { text: `${status} ${getsIn ? "gets in" : "refused"}`, paint };
}

function nextSteps(kept: Kept | undefined): string[] {
  const lines = (title: string, ...commands: readonly (readonly [string, string])[]): string[] => [
    colour.bold(title),
    ...commands.map(([command, why]) => `   ${command.padEnd(32)} ${colour.dim(`# ${why}`)}`),
  ];
  if (!kept) {
    return lines(
      "Next",
      ["sessctl demo --keep portal", "keep the stores, to try other commands"],
      ["sessctl init /srv/your-app", "set up an app of your own"],
    );
  }
  return lines(
    "The portal has stopped; its stores and sessctl.yaml are kept. Try:",
    [`cd ${shellWord(kept.folder)}`, "sessctl reads the config there"],
    ["sessctl inspect malice", "every way in, and until when"],
    ["sessctl verify", "is alice still locked out?"],
    ["sessctl offboard malice", "shows its plan, and asks"],
    [`node ${shellWord(kept.server)} .`, "start the portal again"],
  );
}
