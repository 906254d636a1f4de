// A checklist's result as JUnit XML.
import type { ChecklistResult, ChecklistStepResult } from "../commands/checklist/result.ts";
import { SECOND } from "../model/time.ts";
import { plainLines } from "./text.ts";

const ELEMENTS = { passed: undefined, failed: "failure", unknown: "error", skipped: "skipped", planned: "skipped" };

/** One test suite, with a test case for each step. */
export function checklistJunit({ checklist, steps, vars, run }: ChecklistResult): string {
  const total = (name: string): number => steps.filter(({ status }) => ELEMENTS[status] === name).length;
  const time = steps.reduce((sum, { tookMs }) => sum + tookMs, 0) / SECOND;
  const counts = { tests: steps.length, failures: total("failure"), errors: total("error"), skipped: total("skipped") };
  const properties = [
    ...Object.entries(vars).map(([name, value]) => [`var.${name}`, value]),
    ["run", run ?? "dry run"],
  ];
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    "<testsuites>",
    `  <testsuite ${attributes({ name: checklist, ...counts, time })}>`,
    "    <properties>",
    ...properties.map(([name = "", value = ""]) => `      <property ${attributes({ name, value })}/>`),
    "    </properties>",
    ...steps.flatMap((step) => testCase(step, checklist)),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}

function testCase({ id, name, status, detail, output, tookMs }: ChecklistStepResult, classname: string): string[] {
  const element = ELEMENTS[status];
  return [
    `    <testcase ${attributes({ classname, name: `${id}: ${name}`, time: tookMs / SECOND })}>`,
    ...(element ? [`      <${element} ${attributes({ message: detail })}>${xml(detail)}</${element}>`] : []),
    `      <system-out>${xml(output || detail)}</system-out>`,
    "    </testcase>",
  ];
}

function attributes(values: Readonly<Record<string, string | number>>): string {
  return Object.entries(values)
    .map(([name, value]) => `${name}="${xml(String(value))}"`)
    .join(" ");
}

/** XML 1.0 has no way to write control characters, U+FFFE or U+FFFF. */
function xml(text: string): string {
  return plainLines(text)
    .replace(/[\ufffe\uffff]/g, "\ufffd")
    .replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
