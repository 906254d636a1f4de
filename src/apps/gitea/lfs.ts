// A Git LFS token is signed and not stored. An SSH key obtains it, and Gitea honours it even for a barred account.
import { allOf, DAY, type Exposure, parseDuration } from "../../kit/index.ts";
import type { Tables } from "./tables.ts";

/** Gives what an SSH key leaves when it is deleted now. That is nothing where no repository uses LFS. */
export async function lfsTokens(tables: Tables, lifetime: string | undefined): Promise<() => Exposure[]> {
  // A failure here must not keep the account from being locked, nor hide the tokens.
  if (!(await usesLfs(tables).catch(() => true))) return () => [];
  return () => [
    {
      code: "lfs-tokens",
      summary: "A Git LFS token that was fetched with an SSH key reads and writes large files until it expires.",
      remedy: "To end them all now, replace [server] LFS_JWT_SECRET in app.ini and restart Gitea. Then accept this.",
      endsAt: tables.site.now() + (parseDuration(lifetime ?? "") ?? DAY),
    },
  ];
}

async function usesLfs(tables: Tables): Promise<boolean> {
  return (await tables.site.has("lfs_meta_object")) && (await tables.open("lfs_meta_object")).exists(allOf([]));
}
