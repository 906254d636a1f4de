// WordPress's sessions, application passwords and other tokens, as sources.
import {
  type App,
  allOf,
  asksFor,
  clientOf,
  DAY,
  type Field,
  type Holding,
  isDeadAddress,
  isMap,
  isPurgeable,
  mapSource,
  type Owner,
  type PhpEntry,
  purgeScanned,
  type Query,
  RowTable,
  readTime,
  Secret,
  type Source,
  type Times,
  textOf,
  unique,
} from "../../kit/index.ts";
import type { Install } from "./install.ts";
import { entriesOf, rewrite } from "./meta-rows.ts";

export const SESSIONS = "session_tokens";
export const APPLICATION_PASSWORDS = "_application_passwords";

/** A usermeta key whose one row holds all of a user's credentials of one kind. */
interface List {
  readonly name: string;
  readonly kind: "session" | "token";
  readonly metaKey: string;
  secretOf(entry: PhpEntry): string;
  describe(entry: PhpEntry): Times & Pick<Holding, "label" | "client">;
}

interface ListHolding extends Holding {
  readonly rowId: string;
}

const sessions: List = {
  name: "sessions",
  kind: "session",
  metaKey: SESSIONS,
  secretOf: ({ key }) => key,
  describe({ value }) {
    // The oldest form of an entry is its expiry alone.
    const { login, expiration, ip } = isMap(value) ? value : { expiration: value };
    const expiresAt = timeOf(expiration);
    return { label: textOf(ip), client: clientOf(ip), startedAt: timeOf(login), expiresAt, absoluteAt: expiresAt };
  },
};

const applicationPasswords: List = {
  name: "application-passwords",
  kind: "token",
  metaKey: APPLICATION_PASSWORDS,
  // Its place in the list is handed out again.
  secretOf: ({ value, raw }) => (isMap(value) && textOf(value.password)) || raw.toString(),
  describe({ value }) {
    const { name, created, last_used, last_ip } = isMap(value) ? value : {};
    return {
      label: textOf(name),
      client: clientOf(last_ip),
      startedAt: timeOf(created),
      lastUsedAt: timeOf(last_used),
    };
  },
};

export function credentialSources(install: Install, invalidate: App["invalidate"]): Source[] {
  install.site.know(...[SESSIONS, APPLICATION_PASSWORDS, "_new_email"].map((key) => `${install.userMeta}.${key}`));
  const { site, userMeta } = install;
  return [
    { ...listSource(install, applicationPasswords), recordsUse: true },
    resetKey(install),
    mapSource(site, "email-change", {
      kind: "token",
      table: userMeta,
      owner: "user_id",
      where: { meta_key: "_new_email" },
      secret: "meta_value",
    }),
    listSource(install, sessions, invalidate),
  ];
}

function resetKey({ site, users }: Install): Source {
  const column = "user_activation_key";
  return mapSource(
    site,
    "reset-key",
    { kind: "token", table: users, owner: "ID", column, revoke: { set: { [column]: "" } } },
    {
      columns: ["user_email"],
      // Anybody can have a new key made, but it is mailed to the dead address.
      holds: (fields) => !isDeadAddress(textOf(fields(["user_email"])) ?? ""),
      amend(fields) {
        const startedAt = timeOf(textOf(fields([column]))?.split(":")[0]);
        return { startedAt, expiresAt: startedAt && startedAt + DAY };
      },
    },
  );
}

/** Not slow: an account with no role can use any one of its credentials to renew the others, so all go together. */
function listSource({ site, userMeta }: Install, list: List, invalidate?: App["invalidate"]): Source<ListHolding> {
  const open = (): Promise<RowTable> => RowTable.open(site.database, userMeta);

  async function* scan(query: Query): AsyncIterable<ListHolding> {
    const table = await open();
    const whose = query === "everyone" ? [] : [table.oneOf("user_id", query.values("id"))];
    const where = allOf([table.where({ meta_key: list.metaKey }), ...whose]);
    for await (const page of table.pages(["umeta_id", "user_id", "meta_value"], where)) {
      for (const row of page) {
        const owners: Owner[] = [{ by: "id", value: textOf(row.user_id) ?? "" }];
        if (!asksFor(query, owners)) continue;
        const place = { owners, rowId: textOf(row.umeta_id) ?? "" };
        const entries = entriesOf(row.meta_value);
        // Its owner is certain, and PHP may make more of it than this does, so it goes as a whole.
        if (!entries) {
          yield { ...place, key: new Secret(textOf(row.meta_value) ?? ""), label: "a row that does not parse" };
        }
        for (const entry of entries ?? []) {
          yield { ...place, key: new Secret(list.secretOf(entry)), ...list.describe(entry) };
        }
      }
    }
  }

  /** Drops entries from the rows of a batch, and the rows that are left empty. Resolves to how many entries went. */
  async function drop(
    batch: readonly ListHolding[],
    goes: (entry: PhpEntry, rowId: string) => boolean,
  ): Promise<number> {
    const table = await open();
    let dropped = 0;
    for (const rowId of unique(batch.map((holding) => holding.rowId))) {
      await rewrite(table, table.where({ umeta_id: rowId, meta_key: list.metaKey }), (entries = []) => {
        const kept = entries.filter((entry) => !goes(entry, rowId));
        dropped += entries.length - kept.length;
        return kept.length > 0 ? kept : undefined;
      });
    }
    return dropped;
  }

  async function removeExpired(batch: readonly ListHolding[], before: number): Promise<number> {
    const removed = await site.database.transaction(() =>
      drop(batch, (entry) => isPurgeable(list.describe(entry), before)),
    );
    await invalidate?.(unique(batch.flatMap(({ owners }) => owners.map(({ value }) => value))));
    return removed;
  }

  return {
    name: list.name,
    kind: list.kind,
    store: site.database,
    table: userMeta,
    slow: false,
    scan,
    async revoke(batch) {
      const chosen = new Set(batch.map(({ rowId, key }) => `${rowId}/${key.reveal()}`));
      await drop(batch, (entry, rowId) => chosen.has(`${rowId}/${list.secretOf(entry)}`));
    },
    // Application passwords never expire.
    purge:
      list.kind === "session"
        ? (before, size) => purgeScanned(scan("everyone"), before, size, (batch) => removeExpired(batch, before))
        : undefined,
  };
}

function timeOf(seconds: Field): number | undefined {
  return readTime(seconds, { as: "seconds" })?.[0];
}
