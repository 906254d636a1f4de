// Reads the options of a server's URL, in sessctl's spelling or in one that drivers and hosting providers hand out.
import { Refusal } from "../model/errors.ts";

/** Keys are in lower case, without dashes and underscores. */
const ALIASES = new Map(
  Object.entries({
    ca: ["sslrootcert", "sslca", "sslcacerts"],
    cert: ["sslcert", "sslcertfile"],
    key: ["sslkey", "sslkeyfile"],
    schema: ["currentschema", "searchpath"],
    socket: ["socketpath", "unixsocket"],
  }).flatMap(([option, aliases]) => aliases.map((alias) => [alias, option] as const)),
);

/** Other ways to say `sslmode`. Where a URL has several, the first of these counts. */
const TLS_SWITCHES = ["sslaccept", "sslcertreqs", "sslmode", "ssl", "tls", "usessl"];
const TLS_MODES = new Map(
  Object.entries({
    disable: ["disable", "disabled", "false", "0"],
    prefer: ["prefer", "preferred", "allow"],
    "no-verify": ["noverify", "skipverify", "acceptinvalidcerts", "none", "certnone", '{"rejectunauthorized":false}'],
    "verify-ca": ["verifyca"],
    "verify-full": [
      ...["verifyfull", "verifyidentity", "require", "required", "certrequired", "strict", "true", "1"],
      '{"rejectunauthorized":true}',
    ],
  }).flatMap(([mode, spellings]) => spellings.map((spelling) => [spelling, mode] as const)),
);

/** Apps put these in their own URLs. None of them changes which data is reached, or how safely. */
const IGNORED = new Set(
  `applicationname charset encoding collation serverversion servertimezone parsetime reconnect family supa pgbouncer
  connecttimeout sockettimeout connectionlimit pool pooltimeout statementcachesize targetsessionattrs
  allowpublickeyretrieval uselibpqcompat`.split(/\s+/),
);

/** The options under sessctl's own names. An unknown one is refused, so that a misspelt `sslmode` cannot weaken TLS. */
export function readUrlOptions(scheme: string, query: string, own: readonly string[]): URLSearchParams {
  const allowed = [...own, "sslmode", "ca", "cert", "key", "user", "password", "timeout"];
  const options = new URLSearchParams();
  const switches = new Map<string, string>();
  for (const [name, value] of new URLSearchParams(query)) {
    const key = simplified(name);
    const option = allowed.find((each) => simplified(each) === (ALIASES.get(key) ?? key));
    if (TLS_SWITCHES.includes(key)) switches.set(key, value);
    else if (option !== undefined) options.append(option, value);
    else if (!IGNORED.has(key)) {
      // Anything but a plain `name=value` may be a piece of a password.
      const named = value !== "" && /^[a-z_-]{1,30}$/i.test(name) ? `, ${name}` : "";
      throw new Refusal(`the ${scheme} URL has an unknown option${named}; it takes ${allowed.join(", ")}`);
    }
  }
  // Prisma names the server's CA `sslcert`. A client's certificate comes with a key.
  if (options.has("cert") && !options.has("key") && !options.has("ca")) {
    options.set("ca", options.get("cert") ?? "");
    options.delete("cert");
  }
  const mode = tlsModeOf(switches, options.has("ca"));
  if (mode !== undefined) options.set("sslmode", mode);
  return options;
}

function tlsModeOf(switches: ReadonlyMap<string, string>, hasCa: boolean): string | undefined {
  const name = TLS_SWITCHES.find((each) => switches.has(each));
  if (name === undefined) return undefined;
  const value = simplified(switches.get(name) ?? "");
  // MySQL's ssl-mode=REQUIRED checks the certificate only against a CA that it is given.
  if (name === "sslmode" && value === "required") return hasCa ? "verify-ca" : "no-verify";
  const mode = TLS_MODES.get(value);
  if (mode === undefined) throw new Refusal(`sslmode must be one of ${[...new Set(TLS_MODES.values())].join(", ")}`);
  return mode;
}

function simplified(text: string): string {
  return text.toLowerCase().replace(/[-_ ]/g, "");
}
