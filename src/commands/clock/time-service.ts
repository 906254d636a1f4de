// Asks chrony or systemd whether this host's clock is in step.
import { DAY, HOUR, MINUTE, SECOND } from "../../model/time.ts";
import type { Offset } from "./skew.ts";

/** What the service that sets this host's clock says of it. The offset is its time source's. */
export interface ServiceReport {
  readonly service: "chronyc" | "timedatectl";
  readonly synchronised: boolean;
  readonly offset?: Offset;
}

const SYSTEMD_UNITS: Readonly<Record<string, number>> = {
  us: 0.001,
  μs: 0.001,
  ms: 1,
  s: SECOND,
  min: MINUTE,
  h: HOUR,
  d: DAY,
  w: 7 * DAY,
  month: 30.4375 * DAY,
  y: 365.25 * DAY,
};

/** Undefined where neither program answers, as in a container. */
export async function askTimeService(): Promise<ServiceReport | undefined> {
  return (await askChrony()) ?? (await askSystemd());
}

async function askChrony(): Promise<ServiceReport | undefined> {
  const fields = (await outputOf("chronyc", "-c", "tracking"))?.split(",");
  if (!fields || fields.length < 14) return undefined;
  if (fields[13] === "Not synchronised") return { service: "chronyc", synchronised: false };
  const span = (at: number): number => Number(fields[at]) * SECOND;
  const [offset, rootDelay, rootDispersion] = [span(4), span(10), span(11)];
  return { service: "chronyc", synchronised: true, offset: { offset, uncertainty: rootDelay / 2 + rootDispersion } };
}

async function askSystemd(): Promise<ServiceReport | undefined> {
  const synchronised = await outputOf("timedatectl", "show", "--property=NTPSynchronized", "--value");
  if (synchronised === undefined) return undefined;
  const report = { service: "timedatectl", synchronised: synchronised === "yes" } as const;
  // Only systemd-timesyncd answers this.
  const status = (await outputOf("timedatectl", "timesync-status")) ?? "";
  const span = (label: string): number | undefined =>
    timespan(new RegExp(`^ *${label}: ([^(\\n]+)`, "m").exec(status)?.[1]);
  const offset = span("Offset");
  if (offset === undefined) return report;
  return { ...report, offset: { offset, uncertainty: (span("Delay") ?? 0) / 2 + (span("Root distance") ?? 0) } };
}

/** Such as `-1min 30.002s`. */
function timespan(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  let total = 0;
  for (const [, amount, unit = ""] of text.matchAll(/([\d.]+)([a-zμ]+)/g)) {
    total += Number(amount) * (SYSTEMD_UNITS[unit] ?? 0);
  }
  return text.startsWith("-") ? -total : total;
}

async function outputOf(program: string, ...args: string[]): Promise<string | undefined> {
  const { execa } = await import("execa");
  const options = { reject: false, stdin: "ignore", timeout: 3 * SECOND, env: { LC_ALL: "C" } } as const;
  const { failed, stdout } = await execa(program, args, options);
  return failed ? undefined : stdout;
}
