// The kinds of store that profiles share. A profile declares a kind of its own in the same way, beside its code.
import * as z from "zod";
import { commandSchema, nameSchema } from "../sources/mapping.ts";

/** One key of an app's entry that says where a store is. The profile opens it with `site.store`. */
export interface StoreSpec<Address = unknown> {
  readonly address: z.ZodType<Address>;
  readonly optional?: boolean;
  /** Arguments can be read by every user of the host, so no `${…}` is expanded in it. */
  readonly isCommand?: boolean;
}

export const SQL_STORE: StoreSpec<string> = { address: nameSchema.describe("sqlite:PATH, postgres://… or mysql://…") };

export const SESSION_STORE: StoreSpec<string> = {
  address: nameSchema.describe("Where sessions are not, or not only, in the database: a URL, a folder or a file"),
};

export const VIA: StoreSpec<string[]> = {
  address: commandSchema.describe("What the app's command is run through, such as [ssh, HOST]"),
  isCommand: true,
};

export const HOST_MARK = "%h";

/** A profile that declares it under `hosts` is opened once for each, with `%h` in `via` replaced. */
export const HOSTS: StoreSpec<string[]> = {
  address: z
    .array(z.string().regex(/^\w[\w.-]*$/, "expected a host name or an IPv4 address"))
    .min(1)
    .describe("Each is put for %h in via, and becomes the app ENTRY.HOST"),
  isCommand: true,
};

export function optional<Address>(store: StoreSpec<Address>): StoreSpec<Address> {
  return { ...store, optional: true };
}
