/** One way in that a person holds. */
export interface Credential {
  name: string;
  /** Raw values, as sent and as stored, that must never be in sessctl's output. */
  secrets: string[];
  /** The string as a thief would hold it now, for `whose`. Without it, each of `secrets` is looked up. */
  leaked?(): string;
  /** Where `whose` cannot find it, or finds an entry that names nobody. docs/commands.md says why. */
  whose?: "unknown" | "ownerless";
  /** Replays it over HTTP against the running app. Repeatable. Throws on HTTP 5xx: a crash is not a refusal. */
  works(): Promise<boolean>;
}

/** A real app, running, with the three `accounts`. */
export interface LiveApp {
  /** Holds the app's real settings files. */
  folder: string;
  url: string;
  /** `sqlite:PATH`, `postgres://…` or `mysql://…`. */
  database: string;
  /** A folder or `redis://…`, when sessions are kept outside the database. */
  sessions?: string;
  /** The app's id for each account name. */
  ids: Record<string, string>;
  /** Obtains every kind of credential the app has, the password included, through real logins. */
  signIn(name: string): Promise<Credential[]>;
  /** Switches the account on and gives its rights back as an administrator would, without sessctl. */
  reEnable(name: string): Promise<void>;
  stop(): Promise<void>;
}

/** admin is the administrator. malice has alice's rights, and a name, address and id that contain hers. */
export const accounts = [
  { name: "admin", id: 1, email: "admin@example.test" },
  { name: "alice", id: 2, email: "alice@example.test" },
  { name: "malice", id: 21, email: "malice@example.test" },
] as const;

export function passwordOf(name: string): string {
  return `Correct-horse-${name}-7`;
}

/** The names of the credentials that still get in. */
export async function working(credentials: Credential[]): Promise<string[]> {
  const names: string[] = [];
  for (const credential of credentials) if (await credential.works()) names.push(credential.name);
  return names;
}
