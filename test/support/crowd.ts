// A portal with a list of leavers that is too long for one transaction.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { estate } from "./portal.ts";

/** The leavers have the ids from 100 up, and each has two roles, a password and a token. */
export function crowd(size: number) {
  const place = estate();
  const { portal } = place;
  portal.open((db) =>
    db.exec(`
      with recursive n(i) as (select 100 union all select i + 1 from n where i < ${99 + size})
      insert into users (id, username, email, password_hash)
      select i, 'u' || i, 'u' || i || '@example.test', '$2y$10$' || substr(hex(randomblob(30)), 1, 53) from n;
      insert into user_roles select id, role from users, (select 'staff' as role union select 'billing') where id >= 100;
      insert into api_tokens (user_id, token) select id, hex(randomblob(16)) from users where id >= 100;`),
  );
  const names = Array.from({ length: size }, (_, n) => `u${100 + n}`);
  writeFileSync(join(place.root, "leavers.txt"), names.join("\n"));
  const count = (from: string): number => portal.sql(`select count(*) as found from ${from}`)[0].found;
  return {
    ...place,
    names,
    offboard: ["offboard", "--from", "leavers.txt", "--yes", "--settle", "0s"],
    /** How much the leavers still hold. */
    held: () => ({
      flags: count("users where id >= 100 and active"),
      roles: count("user_roles where user_id >= 100"),
      passwords: count("users where id >= 100 and password_hash not like '%sessctldead%'"),
      tokens: count("api_tokens where user_id >= 100"),
    }),
  };
}

export const NOTHING = { flags: 0, roles: 0, passwords: 0, tokens: 0 };
