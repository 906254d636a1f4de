// The source contract on WordPress's hand-written sources, which keep all of a user's entries in one serialized row.
import { readFileSync } from "node:fs";
import { sql } from "kysely";
import { credentialSources } from "../../src/apps/wordpress/credentials.ts";
import { findInstall } from "../../src/apps/wordpress/install.ts";
import { openSite, type Specimen, sourceContract, sqliteWith } from "./contract.ts";

const SAMPLE = readFileSync(new URL("../../profiles/wordpress.sample.sql", import.meta.url), "utf8");

const text = (value: string) => `s:${value.length}:"${value}";`;
const array = (entries: string[]) => `a:${entries.length}:{${entries.join("")}}`;
const record = (fields: object) =>
  array(
    Object.entries(fields)
      .filter(([, value]) => value !== null)
      .map(([name, value]) => text(name) + (typeof value === "number" ? `i:${value};` : text(value))),
  );

const LISTS = {
  sessions: {
    metaKey: "session_tokens",
    times: undefined,
    entry: ({ name, secret, note, started, expires }: Specimen) =>
      text(secret) + record({ expiration: expires, ip: name, ua: note, login: started }),
    names: /"ip";s:\d+:"(\w+)"/g,
  },
  "application-passwords": {
    metaKey: "_application_passwords",
    times: ["startedAt"],
    entry: ({ name, secret, note, started }: Specimen, at: number) =>
      `i:${at};${record({ app_id: note, name, password: secret, created: started })}`,
    names: /"name";s:\d+:"(\w+)"/g,
  },
};

for (const [name, { metaKey, times, entry, names }] of Object.entries(LISTS)) {
  sourceContract(`WordPress's ${name}`, { plain: true, alwaysOwned: true, times }, async () => {
    const site = openSite(sqliteWith(`${SAMPLE} delete from wp_usermeta where meta_key = '${metaKey}';`));
    const { database } = site;
    const sources = credentialSources(await findInstall(site, {}), undefined);
    return {
      source: sources.find((source) => source.name === name),
      add: (specimens) =>
        database.transaction(async () => {
          for (const owner of new Set(specimens.map((each) => each.owner))) {
            const list = array(specimens.filter((each) => each.owner === owner).map(entry));
            await database.execute(
              sql`insert into wp_usermeta (user_id, meta_key, meta_value) values (${owner}, ${metaKey}, ${list})`,
            );
          }
        }),
      async honoured() {
        const rows = await database.query(sql`select meta_value from wp_usermeta where meta_key = ${metaKey}`);
        return rows.flatMap((row) => [...row.meta_value.matchAll(names)].map(([, found]) => found));
      },
      remove: () => database.execute(sql`drop table wp_usermeta`),
    };
  });
}
