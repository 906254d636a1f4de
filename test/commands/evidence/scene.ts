import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { estate, PEOPLE, seconds } from "../../support/portal.ts";

/** What people can put in their own name, or in a token's. */
export const HOSTILE = {
  markup: '<img src=x onerror="document.title=1"><script>document.title=1</script>',
  formula: '=HYPERLINK("x");=1+1',
  escapes: "\x1b[2J\x9b31m\u202eevil\r\nline",
  markdown: "a|b `c` [d](e) *f*",
};

const day = (offset: number) => new Date(Date.now() + offset * 86_400_000).toISOString().slice(0, 10);

/** Two apps with findings of every severity, and leavers.csv with people in every state. */
export async function scene() {
  const site = estate(["portal", "shop"], (config) => {
    const provider = { summary: "The account signs in through single sign-on.", remedy: "Disable it at the provider." };
    const jwt = { summary: "Signed tickets stay valid.", remedy: "Rotate the signing key.", lasts: "36h" };
    config.apps.portal.exposures = { sso: { ...provider, where: { id: [2, 3] } } };
    config.apps.shop.exposures = { jwt: { ...jwt, where: { id: 2 } } };
    config.apps.shop.blockedWhenDisabled = ["tokens", "sessions", "resets"];
  });
  const { portal, shop } = site.apps;
  const names = Object.values(HOSTILE);
  for (const [index, name] of names.entries()) {
    portal.addUser(50 + index, name, ["staff"], `user${index}@example.test`);
    portal.sql("update api_tokens set name = ? where user_id = ?", name, 50 + index);
    shop.addUser(50 + index, name, [name], `user${index}@example.test`);
  }
  portal.addUser(30, "carol");
  shop.sql("update users set active = 0 where id = 21 or id >= 50");
  portal.sql("update users set active = 0 where id = 21");
  portal.addSession(PEOPLE.admin, seconds(-20 * 86_400));

  await site.change("offboard", "alice", "bob", "carol", "--ticket", "HR-1042", "--reason", "End of contract");
  await site.run("accept", "portal/sso/2", "--reason", "Disabled at the provider");
  await site.run("accept", "shop/administrator", "--reason", HOSTILE.markup);
  portal.addToken(PEOPLE.bob);
  await site.run("verify");
  await site.change("offboard", "user0@example.test", "--app", "portal", "--reason", HOSTILE.formula);
  const rows = [
    ["alice", -2],
    ["bob", -1],
    ["carol", -4],
    ["malice", -9],
    ["admin", 30],
    ["user0@example.test", 0],
  ];
  const list = ["Login,Leaving date", ...rows.map(([name, offset]) => `${name},${day(offset)}`)];
  writeFileSync(join(site.root, "leavers.csv"), list.join("\n"));
  return site;
}
