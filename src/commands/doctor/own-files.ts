// Checks sessctl's own files: the config, the journal and secrets.
import { existsSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import * as z from "zod";
import { profileOf } from "../../config/apps.ts";
import { type Config, journalOf } from "../../config/config.ts";
import { notifySchema } from "../../config/notify.ts";
import { keyPathOf } from "../../journal/files.ts";
import { type OpenJournal, openJournal } from "../../journal/open.ts";
import { secretOptions } from "../../kit/options.ts";
import { messageOf } from "../../model/errors.ts";
import type { Journal } from "../../model/journal.ts";
import { mayWrite } from "../../stores/permissions.ts";
import { isDatabaseUrl, openDatabase } from "../../stores/sql/open.ts";
import { rehearse } from "../../stores/sql/rehearse.ts";
import { readText } from "../../stores/text.ts";
import type { Finding } from "./result.ts";

const OTHERS_MAY_USE = 0o077;
const OTHERS_MAY_WRITE = 0o022;
const PASSWORD_IN_URL = /:\/\/[^\s:/@]*:[^\s/@]+@|[?&]\w*password=[^&]/i;

export async function checkConfigFile({ file, apps, notify }: Config): Promise<Finding[]> {
  const secrets = ["/journalKey", "/notify/webhook"];
  const ofProfiles: Finding[] = [];
  for (const name of Object.keys(apps)) {
    // A mistake in an entry is reported with its app.
    const profile = await profileOf(file, name).catch(() => undefined);
    const options = profile ? secretOptions(profile.options) : [];
    if (profile?.file?.isShipped === false) {
      const why = "any user can edit it, and so choose what sessctl deletes";
      ofProfiles.push(...looseMode(`profile/${name}`, profile.file.path, 0o002, why, "o-w"));
    }
    secrets.push(`/apps/${name}/probe/password`, ...options.map((option) => `/apps/${name}/options/${option}`));
  }
  const text = readText(file.path).replace(/(^|\s)#.*/g, "");
  const findings = [
    ...ofProfiles,
    ...looseMode(
      "config",
      file.path,
      0o002,
      "any user can edit it, and so choose what sessctl runs and deletes",
      "o-w",
    ),
  ];
  if (holdsSecret(file.read([], z.unknown(), "all"), secrets)) {
    const why = `it holds a password, which belongs in a file of its own, named as \${file:PATH}`;
    findings.push(...looseMode("config-password", file.path, 0o044, `others can read it, and ${why}`, "600"));
  }
  for (const path of new Set([...text.matchAll(/\$\{file:([^}]+)\}/g)].map(([, name = ""]) => name))) {
    findings.push(
      ...looseMode(`secret/${path}`, resolve(file.folder, path), 0o007, "any user can read this secret", "600"),
    );
  }
  try {
    if (notify !== undefined) file.read(["notify"], notifySchema);
  } catch (error) {
    findings.push({ id: "notify", summary: `${messageOf(error)}.`, remedy: "Correct it, or nobody is notified." });
  }
  return findings;
}

/** Whether a secret is written out under this value, instead of being named by a reference. */
function holdsSecret(value: unknown, secrets: readonly string[], path = ""): boolean {
  if (typeof value === "object" && value !== null)
    return Object.entries(value).some(([key, each]) => holdsSecret(each, secrets, `${path}/${key}`));
  if (typeof value !== "string") return false;
  const written = value.replace(/\$\{[^}]*\}/g, "");
  return secrets.includes(path) ? written !== "" : PASSWORD_IN_URL.test(written);
}

/** Gives the journal too, if there is one yet. It is never created here. */
export async function checkJournal(
  config: Config,
): Promise<{ name: string; findings: Finding[]; journal?: OpenJournal }> {
  const options = journalOf(config);
  const { location } = options;
  const path = isDatabaseUrl(location) ? undefined : location;
  const findings: Finding[] = [];
  if (path !== undefined) {
    findings.push(
      ...looseMode("journal", path, OTHERS_MAY_USE, "other users can read or alter the audit log", "600"),
      ...looseMode("key", keyPathOf(path), OTHERS_MAY_USE, "whoever reads it can forge the audit log", "600"),
    );
    if (existsSync(path) && !hasMode(dirname(path), 0o1000)) {
      findings.push(
        ...looseMode("journal-folder", dirname(path), OTHERS_MAY_WRITE, "other users can replace the journal", "go-w"),
      );
    }
    const nearest = firstThatExists(dirname(path));
    for (const place of [nearest, path].filter((each) => existsSync(each) && !mayWrite(each))) {
      findings.push(unwritable(`${place} is read-only for this user`));
    }
    if (!existsSync(path)) return { name: path, findings };
  }
  try {
    const journal = await openJournal({ ...options, mode: "read" });
    if (path === undefined)
      await rehearseShared(journal, config).catch((error) => findings.push(unwritable(messageOf(error))));
    return { name: journal.name, findings, journal };
  } catch (error) {
    const remedy = "Check journal and journalKey in the config, and run sessctl as the user who owns the journal.";
    return {
      name: path ?? "shared",
      findings: [...findings, { id: "journal-unreadable", summary: messageOf(error), remedy, unknown: true }],
    };
  }
}

async function rehearseShared({ exists }: Journal, config: Config): Promise<void> {
  if (!exists) return;
  const database = openDatabase(journalOf(config).location, config.file.folder);
  try {
    const table = await database.table("sessctl_meta");
    if (table) await rehearse(database, table, "update");
  } finally {
    await database.close();
  }
}

function unwritable(cause: string): Finding {
  return {
    id: "journal-unwritable",
    summary: `The journal cannot be written, so every change would be refused: ${cause}.`,
    remedy: "Run sessctl as the user who owns it, or set journal to a place that this user may write.",
  };
}

function looseMode(id: string, path: string, bits: number, why: string, mode: string): Finding[] {
  return hasMode(path, bits)
    ? [{ id: `mode-of-${id}`, summary: `${path}: ${why}.`, remedy: `chmod ${mode} ${path}` }]
    : [];
}

function hasMode(path: string, bits: number): boolean {
  return existsSync(path) && (statSync(path).mode & bits) !== 0;
}

function firstThatExists(path: string): string {
  return existsSync(path) ? path : firstThatExists(dirname(path));
}
