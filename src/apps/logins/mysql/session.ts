// sessctl's own connection to MySQL or MariaDB, and the rights that it has there.
import { sql } from "kysely";
import { type Database, type Sql, StoreError } from "../../../kit/index.ts";

export interface Session {
  readonly database: Database;
  readonly isMariadb: boolean;
  readonly user: string;
  /**
   * Throws unless sessctl has one of these rights on *.*. Without the right to see something, the server gives an empty
   * list and no error.
   */
  need(...anyOf: [string, ...string[]]): void;
}

export async function signIn(database: Database): Promise<Session> {
  const [me] = await database.query(sql`select version() as version, current_user() as account`);
  const rights = (await showGrants(database, sql``)).flatMap(
    (line) => /^GRANT ([A-Z_, ]+) ON \*\.\* TO /.exec(line)?.[1]?.split(/, ?/) ?? [],
  );
  return {
    database,
    isMariadb: String(me?.version).includes("MariaDB"),
    user: userOf(String(me?.account)),
    need(...anyOf) {
      const isHeld = [...anyOf, "ALL PRIVILEGES"].some((right) => rights.includes(right));
      if (!isHeld) throw new StoreError(`${database.name}: missing right: ${anyOf[0]} ON *.*`);
    },
  };
}

export async function showGrants(database: Database, forWhom: Sql): Promise<string[]> {
  return (await database.query(sql`show grants ${forWhom}`)).map((row) => String(Object.values(row)[0]));
}

/** Of `user@host`. A user name can hold an @, and a host cannot. */
export function userOf(account: string): string {
  return account.slice(0, account.lastIndexOf("@"));
}

export function account(user: string, host: string): Sql {
  return sql`${user}@${host}`;
}
