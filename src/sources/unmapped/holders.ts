// Reads the rows of a table that are tied to some accounts, with one query for all of them.
import { fold, type Subject } from "../../model/account.ts";
import { groupBy, unique } from "../../model/lists.ts";
import type { Row, Sql } from "../../stores/sql/database.ts";
import { textOf } from "../fields.ts";
import { allOf, anyOf, RowTable } from "../rows/table.ts";
import type { Site } from "../site.ts";
import { phraseOf, snake } from "./names.ts";
import { BY_NAME, type Layout, personPattern, type Tie } from "./ties.ts";

/** A column, and the people whom each of its values stands for. */
export interface Link {
  readonly column: string;
  readonly people: ReadonlyMap<string, readonly Subject[]>;
  readonly ignoreCase?: boolean;
  readonly type?: string;
}

const SECOND_ID = /^((user|public)_?)?(uuid|guid|ulid|uid)$|^public_id$/;

export class Holders {
  private constructor(
    readonly site: Site,
    readonly layout: Layout,
    readonly people: readonly Subject[],
    /** The accounts' own rows, by id. */
    readonly own: ReadonlyMap<string, Row>,
  ) {}

  static async of(site: Site, layout: Layout, people: readonly Subject[]): Promise<Holders> {
    const table = await RowTable.open(site.database, layout.accounts.name);
    const referred = layout.tables.flatMap(({ references }) =>
      references.flatMap(({ table: target, to }) => (target === layout.accounts.name && table.has(to) ? to : [])),
    );
    const seconds = layout.accounts.columns.map(({ name }) => name).filter((name) => SECOND_ID.test(snake(name)));
    const ids = people.map(({ id }) => id);
    const rows = await table.select([layout.id, ...referred, ...seconds], table.oneOf(layout.id, ids));
    return new Holders(site, layout, people, new Map(rows.map((row) => [textOf(row[layout.id]) ?? "", row])));
  }

  linkOf({ column, to, type }: Tie): Link {
    const byName = to === undefined && BY_NAME.test(snake(column.name));
    const isId = to?.toLowerCase() === this.layout.id.toLowerCase();
    const valuesOf = ({ id, names, emails }: Subject): string[] => {
      const row = this.own.get(id) ?? {};
      if (byName) return [...names, ...emails].map(fold);
      if (to !== undefined) return [(isId ? id : textOf(row[to])) ?? id];
      const seconds = Object.keys(row).filter((name) => SECOND_ID.test(snake(name)));
      // A login name made of digits is somebody else's id.
      const others = [...names, ...emails, ...seconds.flatMap((name) => textOf(row[name]) ?? [])];
      return [id, ...others.filter((text) => !/^\d*$/.test(text))];
    };
    const pairs = this.people.flatMap((who) => unique(valuesOf(who)).map((value): [string, Subject] => [value, who]));
    return { column: column.name, people: indexed(pairs), ignoreCase: byName, type: type?.name };
  }

  /** For a column that holds the key of a row in `parent`. */
  async linkThrough(column: string, parent: string, ties: readonly Tie[]): Promise<Link> {
    const table = await RowTable.open(this.site.database, parent);
    const [key = ""] = table.key;
    const links = ties.map((tie) => this.linkOf(tie));
    const pairs: [string, Subject][] = [];
    for await (const [row, who] of this.rows(table, links, [key])) pairs.push([textOf(row[key]) ?? "", who]);
    return { column, people: indexed(pairs) };
  }

  /** A row that is tied to two of the people comes once for each. */
  async *rows(
    table: RowTable,
    links: readonly Link[],
    columns: readonly string[],
    ...conditions: Sql[]
  ): AsyncGenerator<[Row, Subject]> {
    const among = links.map(({ column, people, ignoreCase }) => {
      const isNumeric = ["integer", "number"].includes(table.column(column).family);
      const values = [...people.keys()].filter((value) => !isNumeric || /^-?\d+$/.test(value));
      return table.oneOf(column, values, { ignoreCase });
    });
    const read = [...columns, ...links.flatMap(({ column, type }) => [column, type ?? []].flat())];
    const isPerson = new RegExp(`(^|_)(${personPattern(this.layout.accounts, this.layout.tables)}|\\d*)$`);
    for await (const page of table.pages(read, allOf([anyOf(among), ...conditions]))) {
      for (const row of page) {
        const owners = links.flatMap(({ column, people, type }) => {
          const value = textOf(row[column]) ?? "";
          const isOtherKind = type !== undefined && !isPerson.test(phraseOf(textOf(row[type]) ?? ""));
          return isOtherKind ? [] : (people.get(value) ?? lookAlikes(people, value));
        });
        for (const who of unique(owners)) yield [row, who];
      }
    }
  }
}

function indexed(pairs: readonly [string, Subject][]): Map<string, Subject[]> {
  return new Map([...groupBy(pairs, ([value]) => value)].map(([value, own]) => [value, own.map(([, who]) => who)]));
}

/** The database took this value for one of theirs, though it is spelt in another case, padded, or stored as bytes. */
function lookAlikes(people: Link["people"], value: string): readonly Subject[] {
  const plain = (text: string): string => fold(text).replace(/^0x|^0+|[-\s]/g, "");
  return people.get(fold(value)) ?? [...people].flatMap(([own, who]) => (plain(own) === plain(value) ? who : []));
}
