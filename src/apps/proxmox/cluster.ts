// Reads and edits a Proxmox cluster through `pveum`.
import * as z from "zod";
import { SECOND, StoreError } from "../../kit/index.ts";
import type { Call, Pveum } from "./pveum.ts";

/** Perl prints the same number as 1 or as "1". */
const number = z.coerce.number();

/** Fields that are not named here are dropped, `keys` with its second-factor secrets among them. */
const userSchema = z.object({
  userid: z.string(),
  enable: number,
  expire: number.default(0),
  email: z.string().nullish(),
  comment: z.coerce.string().nullish(),
  "realm-type": z.string().nullish(),
  groups: z
    .string()
    .nullish()
    .transform((list) => list?.split(",").filter(Boolean) ?? []),
  tokens: z
    .array(z.object({ tokenid: z.string(), expire: number.default(0) }))
    .nullish()
    .transform((tokens) => tokens ?? []),
});

export const aclSchema = z.object({
  path: z.string(),
  type: z.enum(["user", "group", "token"]),
  ugid: z.string(),
  roleid: z.coerce.string(),
  propagate: number.default(1),
});

/** A task that is still running has no `endtime`. */
const taskSchema = z.object({
  upid: z.string(),
  node: z.string(),
  type: z.string(),
  user: z.string(),
  id: z.coerce.string().nullish(),
  starttime: number,
  endtime: number.nullish(),
});

export type Task = z.infer<typeof taskSchema>;
export type User = z.infer<typeof userSchema>;
export type Acl = z.infer<typeof aclSchema>;

/** pveum is slow to start, so the sources of one pass share a listing. Any edit ends that. */
const LISTING_LIFE = SECOND;

/** The users and ACLs of a cluster. */
export class Cluster {
  readonly store: Pveum;
  readonly #listings = new Map<string, { output: unknown; readAt: number }>();

  constructor(store: Pveum) {
    this.store = store;
  }

  users(): Promise<User[]> {
    return this.#list({ command: "user list", options: { full: "1" } }, userSchema);
  }

  async user(userid: string): Promise<User | undefined> {
    return (await this.users()).find((user) => user.userid === userid);
  }

  acls(): Promise<Acl[]> {
    return this.#list({ command: "acl list" }, aclSchema);
  }

  tasks(): Promise<Task[]> {
    return this.#list({ program: "pvesh", command: "get /cluster/tasks" }, taskSchema);
  }

  async edit(call: Call): Promise<void> {
    try {
      await this.store.write(call);
    } finally {
      this.#listings.clear();
    }
  }

  modifyUser(userid: string, options: Call["options"]): Promise<void> {
    return this.edit({ command: "user modify", args: [userid], options });
  }

  async #list<T>(call: Call, item: z.ZodType<T>): Promise<T[]> {
    let listing = this.#listings.get(call.command);
    if (!listing || performance.now() - listing.readAt > LISTING_LIFE) {
      listing = { output: await this.store.read(call), readAt: performance.now() };
      this.#listings.set(call.command, listing);
    }
    const parsed = z.array(item).safeParse(listing.output);
    if (parsed.success) return parsed.data;
    const field = parsed.error.issues[0]?.path.at(-1) ?? "list";
    throw new StoreError(`${this.store.name}: ${call.command} printed an unexpected ${String(field)}`);
  }
}

export function splitUserId(userid: string): { name: string; realm: string } {
  const at = userid.lastIndexOf("@");
  return { name: userid.slice(0, at), realm: userid.slice(at + 1) };
}

/** Proxmox writes 0 for "never". */
export function expiryOf({ expire }: { expire: number }): number | undefined {
  return expire > 0 ? expire * SECOND : undefined;
}
