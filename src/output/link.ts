// The result of `link`.
import type { LinkResult } from "../access/results.ts";
import { accountName } from "./holdings.ts";
import { table } from "./table.ts";
import { blocks, count, plain } from "./text.ts";

export function linkText({ person, links, forgotten }: LinkResult): string {
  const rows = links.map(({ app, id, name, emails, same }) => [
    app,
    accountName({ name, id }),
    emails.join(", "),
    same ? person : "somebody else",
  ]);
  return blocks(
    forgotten.length > 0 ? `Forgot ${count(forgotten.length, "link")}.` : "",
    rows.length > 0 ? table(["App", "Account", "Address", "Whose"], rows) : `${plain(person)} has no links.`,
  );
}
