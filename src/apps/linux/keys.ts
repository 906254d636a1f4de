// SSH keys: those in an account's own files, those of its owner in shared accounts' files, and certificates for them.
import { basename, dirname } from "node:path";
import { type Exposure, type Query, uniqueBy } from "../../kit/index.ts";
import { keysInUse } from "./claims.ts";
import type { Survey } from "./fleet.ts";
import type { Key, KeyFile } from "./snapshot.ts";
import type { HostMapping, Planned } from "./source.ts";
import { type Holder, isAskedByName, remember, type View } from "./view.ts";

export const keys: readonly HostMapping[] = [
  { name: "ssh-keys", kind: "token", entriesOf: ownKeys },
  { name: "ssh-keys-elsewhere", kind: "token", entriesOf: keysElsewhere },
  { name: "certified-keys", kind: "token", entriesOf: certifiedKeys },
];

/** Each key once for each file, with the person whose it is if that is not the file's account. */
function keysInFiles({ view, claims }: Survey): { file: KeyFile; key: Key; account: Holder; guest?: Holder }[] {
  return view.ownFiles.flatMap((file) =>
    uniqueBy(file.keys, ({ base64 }) => base64).flatMap((key) => {
      const account = view.users.get(file.account);
      const owner = claims.holderOf(view, key.fingerprint);
      return account ? { file, key, account, guest: owner?.name === account.name ? undefined : owner } : [];
    }),
  );
}

function ownKeys(survey: Survey, query: Query): Planned[] {
  return keysInFiles(survey)
    .filter(({ account, guest }) => !guest || isAskedByName(query, account))
    .map(({ file, key, account }) => entryOf(survey, account, file, key));
}

function keysElsewhere(survey: Survey): Planned[] {
  return keysInFiles(survey).flatMap(({ file, key, guest }) => (guest ? entryOf(survey, guest, file, key) : []));
}

function entryOf({ view, claims }: Survey, holder: Holder, file: KeyFile, key: Key): Planned {
  const { type, base64, fingerprint } = key;
  const isOwn = claims.ownerOf(fingerprint) === holder.name;
  const isWayIn = view.snapshot.users.some((user) => user.name === file.account && view.isInUse(user));
  return {
    owner: holder.id,
    key: `${base64} ${file.path.replaceAll("/", " ")}`,
    keys: "reusable",
    publicKey: true,
    label: `${fingerprint} in ${file.path}`,
    kept: isWayIn && keysInUse(view).includes(fingerprint) ? inUse(key, file) : undefined,
    plan() {
      // Once the line is gone, only the record can tie the key to this person.
      const facts = [isOwn ? `key ${type} ${base64}` : `shared ${fingerprint}`];
      if (file.account !== holder.name) facts.push(`in ${file.account}`);
      if (view.isPerson(holder)) view.host.plan("remember", remember(holder, ...facts));
      view.host.plan("edit", ["drop_key", dirname(file.realPath), basename(file.realPath), file.folderOwner, base64]);
    },
  };
}

function inUse({ fingerprint }: Key, { path }: KeyFile): Exposure {
  return {
    code: `key-in-use/${keyCode(fingerprint)}`,
    summary: `sessctl itself logs in with the key ${fingerprint} in ${path}, or cannot tell that it does not, so it was left.`,
    remedy: "Give sessctl another key or account, and run this again.",
  };
}

export function keyCode(fingerprint: string): string {
  return Buffer.from(fingerprint.slice("SHA256:".length), "base64").toString("hex").slice(0, 12);
}

export function trustsAuthority({ snapshot }: View): boolean {
  return snapshot.sshd.some(({ setting }) => setting === "trustedusercakeys");
}

/** Revoking a key revokes every certificate for it. A list that is missing is never made: sshd has to be told of it. */
function certifiedKeys({ view, claims }: Survey, query: Query): Planned[] {
  const { revocationList: list, revoked } = view.snapshot;
  if (!list || !trustsAuthority(view)) return [];
  return view.holders
    .filter((holder) => isAskedByName(query, holder))
    .flatMap((holder) =>
      claims.keysOf(holder.name).flatMap(({ fingerprint, key }): Planned[] => {
        const inText = key && ["revoke_in_text", list.path, `${key.type} ${key.base64}`];
        const step = list.isKrl ? ["revoke_in_krl", list.path, fingerprint] : inText;
        if (!step || revoked.includes(fingerprint)) return [];
        const plan = (): void => view.host.plan("edit", step);
        return [{ owner: holder.id, key: `certified ${fingerprint}`, label: fingerprint, publicKey: true, plan }];
      }),
    );
}
