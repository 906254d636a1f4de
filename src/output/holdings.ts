// Words for second factors and further addresses, and for any holding in a list.
import type { HoldingResult } from "../model/result.ts";
import { moment } from "./text.ts";

export function holdingName({ source, label, client }: HoldingResult): string {
  return label && label !== client ? `${source}: ${label}` : source;
}

export function factorList(factors: readonly HoldingResult[]): string {
  const texts = factors.map(
    (each) => `${holdingName(each)}${each.startedAt ? ` (added ${moment(each.startedAt)})` : ""}`,
  );
  return texts.join(", ");
}
