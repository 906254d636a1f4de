// Where a person's closure stands, in a report.
/** The worst first. */
export const STATUSES = [
  "unknown",
  "never-offboarded",
  "open",
  "contained",
  "restored",
  "closing",
  "closed",
  "no-account",
  "not-due",
] as const;
export type Status = (typeof STATUSES)[number];
