// OpenLDAP and Active Directory. The server's root entry says which it is.
import { type LdapEntry, LdapServer, nameSchema, type Profile, Refusal, StoreError } from "../../kit/index.ts";
import { openActiveDirectory } from "./ad/open.ts";
import { openOpenLdap } from "./openldap/open.ts";
import { type Options, options } from "./options.ts";
import { type Branches, required } from "./people.ts";
import { isWithin } from "./values.ts";

const ACTIVE_DIRECTORY = "1.2.840.113556.1.4.800";
const ROOT_ATTRIBUTES = [
  ...["objectClass", "namingContexts", "subschemaSubentry", "monitorContext"],
  ...["supportedCapabilities", "defaultNamingContext", "schemaNamingContext"],
];

export const profile: Profile<Options, { server: string }> = {
  about: "OpenLDAP and Active Directory",
  stores: { server: { address: nameSchema.describe("ldaps://HOST, or ldap://HOST for StartTLS") } },
  schemes: ["ldap", "ldaps"],
  options,
  sessionsWithAccount: true,
  async open(site, { server: url, options }) {
    const login = { dn: options.bindDn, password: options.bindPassword };
    const server = site.store(`ldap ${url}`, () => new LdapServer(url, site.folder, login));
    const root = await server.read("", ROOT_ATTRIBUTES);
    if (!root) throw new StoreError(`${server.name}: no right to read the root entry`);
    const isActiveDirectory = root.values("supportedCapabilities").includes(ACTIVE_DIRECTORY);
    // Another server has locks and passwords that these edits would miss.
    if (!isActiveDirectory && !root.values("objectClass").includes("OpenLDAProotDSE")) {
      throw new Refusal(`${server.name} is neither OpenLDAP nor Active Directory`);
    }
    const branches = await branchesOf(server, root, options);
    return isActiveDirectory
      ? openActiveDirectory(server, branches, required(server, root, "schemaNamingContext"), options, site.now)
      : openOpenLdap(server, root, branches, options, site.now);
  },
};

/** The branches as the server spells them. */
async function branchesOf(server: LdapServer, rootEntry: LdapEntry, options: Options): Promise<Branches> {
  const usual = rootEntry.values("defaultNamingContext");
  const tops = usual.length > 0 ? usual : rootEntry.values("namingContexts");
  const existing = async (option: string, dn: string): Promise<string> => {
    const entry = await server.read(dn, []);
    if (!entry) throw new Refusal(`${option}: ${server.name} has no entry ${dn} that bindDn may see`);
    return entry.dn;
  };
  const wanted = options.base ?? (tops.length === 1 ? tops[0] : undefined);
  if (wanted === undefined) throw new Refusal(`set the option base; ${server.name} has ${tops.join(" and ")}`);
  const base = await existing("base", wanted);
  const moveTo = options.moveTo && (await existing("moveTo", options.moveTo));
  const root = tops.find((top) => isWithin(base, top)) ?? base;
  if (moveTo && (isWithin(base, moveTo) || !isWithin(moveTo, root))) {
    throw new Refusal(`moveTo must be a branch of ${root} that holds nobody but former people`);
  }
  return { root, base, moveTo };
}
