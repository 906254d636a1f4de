// Says what a list of changes cannot know about one app.
import type { Thing } from "../../model/left-behind.ts";
import type { Snapshot } from "../../model/snapshot.ts";
import type { Stock } from "./stock.ts";

export function gapsIn(
  stock: Stock,
  things: readonly Thing[],
  snapshots: readonly Snapshot[],
  since: number,
): string[] {
  const [first] = snapshots;
  const undated = new Set<string>();
  for (const { createdAt, held } of stock.accounts.values()) {
    if (createdAt === undefined) undated.add("accounts");
    for (const { source, sort, startedAt } of held) {
      if (startedAt === undefined && sort !== "password" && sort !== "right") undated.add(source);
    }
  }
  if (things.some(({ createdAt }) => createdAt === undefined)) undated.add("things left behind");

  if (first && first.at <= since) {
    const unread = stock.read.flatMap(({ name }) => (first.sources.includes(name) ? [] : name));
    return unread.length > 0 ? [`The snapshot did not read ${unread.join(", ")}, so only their own times count.`] : [];
  }
  const when = first ? "From before the first snapshot," : "With no snapshot from sessctl review,";
  return [
    `${when} promotions and changes to rights, names, addresses and passwords cannot be seen.`,
    ...(undated.size > 0
      ? [`${when} new ones of these cannot be seen, having no time: ${[...undated].join(", ")}.`]
      : []),
  ];
}
