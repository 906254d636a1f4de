// A checklist's steps and result, as text and Markdown.
import type { Checklist, Step } from "../commands/checklist/load.ts";
import type { ChecklistResult } from "../commands/checklist/result.ts";
import { hasFailed } from "../commands/checklist/run.ts";
import { colour } from "./colour.ts";
import { type Cell, table } from "./table.ts";
import { blocks, count, plain, shellWord } from "./text.ts";

const PAINTS = {
  passed: colour.green,
  failed: colour.red.bold,
  unknown: colour.magenta.bold,
  skipped: colour.dim,
  planned: colour.dim,
};

/** What a checklist is about to do. */
export function stepsText({ name, steps }: Checklist): string {
  return [colour.bold(plain(name)), ...steps.map((step, index) => `  ${index + 1}. ${whatItDoes(step)}`)].join("\n");
}

export function stepHeading(step: Step, { steps }: Checklist): string {
  const heading = colour.bold(`\n[${steps.indexOf(step) + 1}/${steps.length}] ${plain(step.name)}`);
  return step.kind === "manual" && step.text === step.name ? heading : `${heading}\n${colour.dim(whatItDoes(step))}`;
}

/** `args` name the checklist and the config, as the operator did. */
export function checklistText(result: ChecklistResult, args: readonly string[]): string {
  const { steps, verdict, run } = result;
  const rows = steps.map(({ id, name, status, detail }): Cell[] => [
    id,
    name,
    { text: status, paint: PAINTS[status] },
    detail,
  ]);
  const paint = { pass: PAINTS.passed.bold, fail: PAINTS.failed, unknown: PAINTS.unknown }[verdict];
  const again = `To go on: sessctl checklist ${args.map(shellWord).join(" ")} --resume ${run}`;
  return blocks(
    table(["Step", "Name", "Result", "Detail"], rows),
    [
      `${paint(verdict.toUpperCase())}: ${summary(result)}`,
      ...steps.filter(hasFailed).map(({ id, detail }) => `  ${id}: ${plain(detail)}`),
    ],
    run && (verdict === "pass" ? colour.dim(`Run ${run}`) : again),
  );
}

/** For GitHub's job summary. */
export function checklistMarkdown(result: ChecklistResult): string {
  const { checklist, vars, verdict, steps, run } = result;
  const about = [...Object.entries(vars).map((pair) => pair.join("=")), ...(run ? [`run ${run}`] : [])].join(", ");
  const rows = steps.map((step) => {
    const status = hasFailed(step) ? `**${step.status}**` : step.status;
    return `| ${markdown(step.id)} | ${markdown(step.name)} | ${status} | ${markdown(step.detail)} |`;
  });
  const head = ["| Step | Name | Result | Detail |", "| --- | --- | --- | --- |"];
  return `\n${blocks(`### ${markdown(checklist)}: ${verdict}`, summary(result), [...head, ...rows], markdown(about))}\n`;
}

function summary({ steps, dryRun }: ChecklistResult): string {
  if (dryRun) return "this was a dry run, and nothing was changed.";
  return `${steps.filter(({ status }) => status === "passed").length} of ${count(steps.length, "step")} passed.`;
}

function whatItDoes(step: Step): string {
  if (step.kind === "manual") return `by hand: ${plain(step.text.replace(/\s+/g, " "))}`;
  return [...(step.kind === "sessctl" ? ["sessctl"] : []), ...step.args].map(shellWord).join(" ");
}

function markdown(text: string): string {
  return plain(text).replace(/[\\`*_[\]<>|&!#~$:@]/g, "\\$&");
}
