// A real OpenLDAP on loopback, in which people may edit their own entries and sessctl has its least rights.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "ldapts";
import { freePort, portAnswers, tempFolder } from "../../../support/process.ts";
import { makeCertificates, password, runServer } from "../../../support/servers/common.ts";
import { directoryClient } from "./directory.ts";

export const BASE = "dc=example,dc=test";
export const PEOPLE = `ou=people,${BASE}`;
export const GROUPS = `ou=groups,${BASE}`;
export const FORMER = `ou=former,${BASE}`;
export const SERVICE = `cn=sessctl,${BASE}`;
export const POLICY = `cn=policy,${BASE}`;
const ROOT = `cn=root,${BASE}`;

export interface SlapdOptions {
  /** The ppolicy and memberof overlays. On by default. */
  overlays?: boolean;
  /** The monitor database, which lists connections. On by default. */
  monitor?: boolean;
  /** StartTLS on `url`, and a second port at `secureUrl`. */
  tls?: boolean;
  /** Access rules that come before the usual ones. */
  access?: string[];
}

const SSH_SCHEMA = `attributetype ( 1.3.6.1.4.1.24552.500.1.1.1.13 NAME 'sshPublicKey' EQUALITY octetStringMatch
  SYNTAX 1.3.6.1.4.1.1466.115.121.1.40 )
objectclass ( 1.3.6.1.4.1.24552.500.1.1.2.0 NAME 'ldapPublicKey' SUP top AUXILIARY MAY ( sshPublicKey $ uid ) )`;

export async function startSlapd({ overlays = true, monitor = true, tls = false, access = [] }: SlapdOptions = {}) {
  const folder = tempFolder("slapd");
  const [port, securePort] = [await freePort(), await freePort()];
  const [url, secureUrl] = [`ldap://127.0.0.1:${port}`, `ldaps://127.0.0.1:${securePort}`];
  const files = tls ? await makeCertificates(folder) : undefined;
  const writers = `by dn.exact="${SERVICE}" write by group.exact="cn=admins,${GROUPS}" write`;
  const lines = [
    ...["core", "cosine", "nis", "inetorgperson"].map((schema) => `include /etc/ldap/schema/${schema}.schema`),
    SSH_SCHEMA,
    "modulepath /usr/lib/ldap",
    ...["back_mdb", ...(overlays ? ["ppolicy", "memberof"] : [])].map((name) => `moduleload ${name}`),
    ...(files ? [`TLSCertificateFile ${files.cert}`, `TLSCertificateKeyFile ${files.key}`] : []),
    ...["database mdb", `suffix "${BASE}"`, `rootdn "${ROOT}"`, `rootpw ${password}`, "directory data", "dbnosync"],
    ...access,
    `access to attrs=userPassword ${writers} by self write by anonymous auth`,
    `access to dn.subtree="${PEOPLE}" ${writers} by self write by users read`,
    `access to dn.subtree="${FORMER}" ${writers} by self write by users read`,
    `access to attrs=member,uniqueMember,memberUid,roleOccupant ${writers} by users read`,
    "access to * by users read",
    ...(overlays ? ["overlay memberof", "overlay ppolicy", `ppolicy_default "${POLICY}"`] : []),
    ...(monitor ? ["database monitor", `access to * by dn.exact="${SERVICE}" read`] : []),
  ];
  mkdirSync(join(folder, "data"));
  writeFileSync(join(folder, "slapd.conf"), `${lines.join("\n")}\n`);
  const command = ["/usr/sbin/slapd", "-d", "none", "-f", "slapd.conf", "-h", tls ? `${url} ${secureUrl}` : url];
  const stopServer = await runServer(folder, command, {}, { ready: () => portAnswers(port) });

  const directory = await directoryClient(() => new Client({ url }), ROOT, password);
  const { admin } = directory;
  await admin.add(BASE, { objectClass: ["dcObject", "organization"], o: "Example" });
  for (const dn of [PEOPLE, GROUPS, FORMER]) await admin.add(dn, { objectClass: "organizationalUnit" });
  await admin.add(SERVICE, { objectClass: ["applicationProcess", "simpleSecurityObject"], userPassword: password });
  if (overlays) await admin.add(POLICY, { objectClass: ["device", "pwdPolicy"], pwdAttribute: "2.5.4.35" });

  return {
    ...directory,
    url,
    secureUrl,
    port,
    ca: files?.ca,
    /** An app's entry for sessctl.yaml. */
    entry: (options = {}) => ({
      profile: "ldap",
      server: url,
      options: { base: BASE, bindDn: SERVICE, bindPassword: password, moveTo: FORMER, ...options },
    }),
    /** Somebody with a password, an SSH key and the address NAME@example.test. */
    async addPerson(name: string, attributes = {}, dn = `uid=${name},${PEOPLE}`) {
      const person = {
        name,
        dn,
        password: `Secret-of-${name}`,
        key: `ssh-ed25519 AAAAC3Nza${btoa(encodeURI(name))} laptop`,
      };
      await admin.add(dn, {
        objectClass: ["inetOrgPerson", "ldapPublicKey"],
        ...{ uid: name, cn: name, sn: name, mail: `${encodeURI(name)}@example.test` },
        ...{ userPassword: person.password, sshPublicKey: person.key, ...attributes },
      });
      return person;
    },
    /** A groupOfNames, unless the attributes say otherwise. Resolves to its DN. */
    async addGroup(name: string, attributes: Record<string, string | string[]>) {
      const dn = `cn=${name},${GROUPS}`;
      await admin.add(dn, { objectClass: "groupOfNames", ...attributes });
      return dn;
    },
    async stop() {
      await directory.close();
      await stopServer();
    },
  };
}
