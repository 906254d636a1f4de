import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { toNodeHandler } from "better-auth/node";
import { auth } from "./auth.js";
import { nextUserIds } from "./services.js";

const { adapter, internalAdapter } = await auth.$context;
const people = JSON.parse(process.env.PEOPLE);
const hasPlugins = "banUser" in auth.api;
const ids = {};
/** A leaving administrator answers for the administrators of the last 30 days. */
const LONG_AGO = new Date("2020-01-01");

for (const { name, id, email, password } of people) {
  nextUserIds.push(`person${id}`);
  const { user, token } = await auth.api.signUpEmail({ body: { name, email, password } });
  await internalAdapter.deleteSession(token);
  // A magic link to an unverified address would wipe the account's password and sessions.
  await internalAdapter.updateUser(user.id, { emailVerified: true, createdAt: LONG_AGO });
  ids[name] = user.id;
}

const body = { name: "Acme", slug: "acme", userId: ids.admin };
const organizationId = hasPlugins && (await auth.api.createOrganization({ body })).id;
const teamId = hasPlugins && (await adapter.findMany({ model: "team" }))[0].id;

/** What an administrator does to give somebody access. */
async function enable(name) {
  const userId = ids[name];
  const { email } = people.find((person) => person.name === name);
  await internalAdapter.updateUser(userId, { email, ...(hasPlugins && { banned: false, role: "admin" }) });
  if (!hasPlugins || (await adapter.count({ model: "member", where: [{ field: "userId", value: userId }] }))) return;
  await auth.api.addMember({ body: { userId, organizationId, teamId, role: "admin" } });
}

for (const { name, staff } of people) if (staff) await enable(name);
writeFileSync("seeded.json", JSON.stringify({ ids, organizationId }));

const routes = {
  "/enable": (query) => enable(query.get("name")),
  "/jwt": async (query) => (await auth.api.verifyJWT({ body: { token: query.get("token") } })).payload,
};

const handler = toNodeHandler(auth);
createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, process.env.BETTER_AUTH_URL);
  if (!routes[pathname]) return handler(request, response);
  response.end(JSON.stringify((await routes[pathname](searchParams)) ?? null));
}).listen(Number(process.env.PORT), "127.0.0.1");
