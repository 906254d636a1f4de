// An administrator's connection to a SQL server, in any of its databases.
import { type Database, openDatabase, Refusal, type Site, type Store } from "../../kit/index.ts";

const URL_PARTS = /^([^/]*\/\/[^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/s;

export interface SqlServer extends Store {
  /** The database that the URL names. */
  readonly home: Database;
  /** Connects to another database for the length of the work. */
  visit<T>(database: string, work: (database: Database) => Promise<T>): Promise<T>;
}

/** `usual` is the database to use where the URL names none. `option` is added to the URL's own. */
export function openSqlServer(
  site: Site,
  url: string,
  schemes: readonly string[],
  usual: string,
  option = "",
): SqlServer {
  const [, origin = "", named, query] = URL_PARTS.exec(url.trim()) ?? [];
  if (!schemes.some((scheme) => origin.toLowerCase().startsWith(`${scheme}:`))) {
    throw new Refusal(`apps.${site.name}.server: expected a ${schemes[0]}:// URL`);
  }
  const open = (database: string): Database =>
    openDatabase(`${origin}/${database}?${[option, query].filter(Boolean).join("&")}`, site.folder);
  return site.store(`logins ${url}`, () => {
    const home = open(named || usual);
    return {
      name: option ? home.name.replace(new RegExp(`\\?${option}$|${option}&`), "") : home.name,
      home,
      transaction: (work) => work(),
      check: home.check,
      readTime: home.readTime,
      close: home.close,
      async visit(name, work) {
        const database = open(encodeURIComponent(name));
        return work(database).finally(database.close);
      },
    };
  });
}
