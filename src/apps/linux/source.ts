// What all sources of a host share: they list from one reading, and remove by adding steps to one script.
import { type Listed, type ListMapping, listSource, type Query, type Source } from "../../kit/index.ts";
import type { Fleet, Survey } from "./fleet.ts";
import type { Host } from "./host.ts";

export interface Planned extends Listed {
  /** Adds the steps that remove it to the host's transaction. */
  plan(): void;
}

export interface HostMapping extends Pick<ListMapping<Planned>, "name" | "kind" | "enables" | "putBack"> {
  entriesOf(survey: Survey, query: Query): Planned[];
}

export function hostSource(fleet: Fleet, host: Host, { entriesOf, ...traits }: HostMapping): Source {
  return listSource({
    ...traits,
    store: host,
    list: async (query) => entriesOf(await fleet.survey(host), query),
    async remove(entries) {
      for (const entry of entries) entry.plan();
    },
    rehearse: () => host.checkTools(),
  });
}
