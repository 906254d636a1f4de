// Samba as an Active Directory controller. Its ports are fixed, so it runs in a network namespace that has only loopback.
// Provisioning is slow, so one test file starts it, once.
import { readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { Client } from "ldapts";
import { freePort, startProcess, tempFolder } from "../../../support/process.ts";
import { makeCertificates, password } from "../../../support/servers/common.ts";
import { directoryClient, edit } from "./directory.ts";

export const DOMAIN = "DC=example,DC=test";
export const USERS = `CN=Users,${DOMAIN}`;

const KRB5_CONF = `[libdefaults]
default_realm = EXAMPLE.TEST
dns_lookup_kdc = false
dns_canonicalize_hostname = false
[realms]
EXAMPLE.TEST = {
  kdc = 127.0.0.1
}
`;

export const unicodePwd = (text: string) => Buffer.from(`"${text}"`, "utf16le");

export async function startSamba() {
  const folder = tempFolder("samba");
  const { ca, cert, key } = await makeCertificates(folder);
  const folders = ["pid directory", "ncalrpc dir", "winbindd socket directory", "ntp signd socket directory"];
  const settings = [
    ...["interfaces=127.0.0.1", "bind interfaces only=yes", "server services=ldap kdc", `log file=${folder}/log`],
    ...folders.map((name) => `${name}=${folder}/${name.split(" ")[0]}`),
    ...[`tls cafile=${ca}`, `tls certfile=${cert}`, `tls keyfile=${key}`, `xattr_tdb:file=${folder}/xattr.tdb`],
    "vfs objects=dfs_samba4 acl_xattr xattr_tdb",
  ];
  await execa("unshare", [
    ...["--net", "samba-tool", "domain", "provision", "--server-role=dc", "--dns-backend=NONE", "--host-name=dc"],
    ...["--realm=EXAMPLE.TEST", "--domain=EXAMPLE", `--adminpass=${password}`, `--targetdir=${folder}`],
    ...["--configfile=/dev/null", ...settings.map((setting) => `--option=${setting}`)],
  ]);
  writeFileSync(join(folder, "krb5.conf"), KRB5_CONF);

  const port = await freePort();
  const relay = createServer((outside) => {
    const inside = connect(join(folder, "ldaps.sock"));
    outside.pipe(inside).pipe(outside);
    inside.on("error", () => outside.destroy());
    outside.on("error", () => inside.destroy());
  }).listen(port, "127.0.0.1");
  const url = `ldaps://127.0.0.1:${port}`;
  const newClient = () => new Client({ url, tlsOptions: { ca: readFileSync(ca) } });
  let directory: Awaited<ReturnType<typeof directoryClient>>;
  const host = fileURLToPath(new URL("samba-host.js", import.meta.url));
  const server = await startProcess("unshare", ["--net", process.execPath, host], {
    cwd: folder,
    async ready() {
      directory = await directoryClient(newClient, `CN=Administrator,${USERS}`, password);
      return true;
    },
  });
  const { admin } = directory;

  async function addPerson(name: string, attributes = {}, dn = `CN=${name},${USERS}`) {
    const person = { name, dn, password: `Secret-4f9c-${name.length}` };
    await admin.add(dn, {
      ...{ objectClass: "user", sAMAccountName: name, mail: `${name}@example.test`, userAccountControl: "512" },
      ...{ unicodePwd: [unicodePwd(person.password)], ...attributes },
    });
    return person;
  }
  const service = await addPerson("sessctl");
  await edit(admin, `CN=Account Operators,CN=Builtin,${DOMAIN}`, "add", { member: service.dn });

  return {
    ...directory,
    addPerson,
    async addGroup(name: string, member: string[]) {
      const dn = `CN=${name},${USERS}`;
      await admin.add(dn, { objectClass: "group", sAMAccountName: name, member });
      return dn;
    },
    /** An app's entry for sessctl.yaml, with the rights of Account Operators. */
    entry: (options = {}) => ({
      profile: "ldap",
      server: `${url}?ca=${ca}`,
      options: { bindDn: "sessctl@example.test", bindPassword: service.password, ...options },
    }),
    /** Runs kinit, kvno or klist beside the controller, with one ticket cache for each name. */
    kerberos: (name: string, command: string[], input = "") =>
      execa("nsenter", ["--target", String(server.pid), "--net", ...command], {
        env: {
          KRB5_CONFIG: join(folder, "krb5.conf"),
          KRB5CCNAME: join(folder, `tickets-${name}`),
          LC_ALL: "C",
          TZ: "UTC",
        },
        input,
        reject: false,
      }),
    async stop() {
      await directory.close();
      relay.close();
      await server.stop();
    },
  };
}
