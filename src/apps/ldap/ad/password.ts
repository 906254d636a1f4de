// Active Directory can neither remove a password nor show one. So it becomes a random one that nobody keeps, and a mark
// names the key version that this gave. Any later password raises the version, and so shows.
import { randomBytes } from "node:crypto";
import { type LdapChange, listSource, type Source } from "../../../kit/index.ts";
import { type People, type Person, required } from "../people.ts";
import { mayWrite } from "./rights.ts";

const VERSION = "msDS-KeyVersionNumber";
/** People cannot write this attribute of their own entry. */
const MARKED = "adminDescription";
const MARK = / ?\[sessctl: password (\d+) destroyed\]/;

export function passwordSource(people: People): Source {
  const { server } = people;
  const versionOf = (person: Person): number => Number(required(server, person, VERSION));
  const isDestroyed = (person: Person): boolean =>
    Number(MARK.exec(person.values(MARKED)[0] ?? "")?.[1]) === versionOf(person);
  return listSource({
    name: "password",
    kind: "password",
    store: server,
    async list(query) {
      const live = (await people.of(query, [], [VERSION, MARKED])).filter((person) => !isDestroyed(person));
      const admins = await people.adminsAmong(query === "everyone" ? [] : live);
      return live.map(
        ({ id }) =>
          ({
            owner: id,
            key: "password",
            keys: "fixed",
            leaves: admins.has(id) ? ADMIN_CONNECTIONS : undefined,
          }) as const,
      );
    },
    async remove(entries) {
      for (const person of await people.withIds(
        entries.map(({ owner }) => owner),
        [],
        [VERSION, MARKED],
      )) {
        const text = (person.values(MARKED)[0] ?? "").replace(MARK, "");
        const mark = `${text} [sessctl: password ${versionOf(person) + 2} destroyed]`.trimStart();
        // The password before the current one goes on working for an hour, so it takes two.
        await server.modify(person.dn, [randomPassword()]);
        await server.modify(person.dn, [randomPassword(), { operation: "replace", attribute: MARKED, values: [mark] }]);
      }
    },
    async rehearse() {
      for (const { dn } of await people.samples()) await mayWrite(server, dn, "unicodePwd", MARKED);
    },
  });
}

/** Groups are gone by the time of the review, so this goes into the journal with the password. */
const ADMIN_CONNECTIONS = {
  code: "administrator-connections",
  summary:
    "This was an administrator. A connection or a ticket from before keeps those rights, and can enable the account again.",
  remedy: "Once the tickets have ended, restart the domain controllers and run sessctl verify --fix. Then accept this.",
};

/** Writing userPassword would succeed, change no password, and store readable text. The prefix meets the complexity rule. */
function randomPassword(): LdapChange {
  const quoted = `"Aa1-${randomBytes(32).toString("base64url")}"`;
  return { operation: "replace", attribute: "unicodePwd", values: [Buffer.from(quoted, "utf16le")] };
}
