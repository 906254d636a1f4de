// Search filters as values. They are never written out as text, so a name cannot change what a filter means.
import type * as ldapts from "ldapts";

export type LdapFilter =
  | { readonly and: readonly LdapFilter[] }
  | { readonly or: readonly LdapFilter[] }
  | { readonly not: LdapFilter }
  | { readonly has: string }
  | { readonly attribute: string; readonly is: string; readonly rule?: string }
  | { readonly attribute: string; readonly atLeast: string }
  | { readonly attribute: string; readonly endsWith: string };

/** Any of the attributes has any of the values. Neither list may be empty. */
export function matchingAny(attributes: readonly string[], values: readonly string[]): LdapFilter {
  return { or: attributes.flatMap((attribute) => values.map((is) => ({ attribute, is }))) };
}

export function compileFilter(library: typeof ldapts, filter: LdapFilter): ldapts.Filter {
  const compile = (inner: LdapFilter): ldapts.Filter => compileFilter(library, inner);
  if ("and" in filter) return new library.AndFilter({ filters: filter.and.map(compile) });
  if ("or" in filter) return new library.OrFilter({ filters: filter.or.map(compile) });
  if ("not" in filter) return new library.NotFilter({ filter: compile(filter.not) });
  if ("has" in filter) return new library.PresenceFilter({ attribute: filter.has });
  const { attribute } = filter;
  if ("atLeast" in filter) return new library.GreaterThanEqualsFilter({ attribute, value: filter.atLeast });
  if ("endsWith" in filter) return new library.SubstringFilter({ attribute, final: filter.endsWith });
  const { is: value, rule } = filter;
  return rule
    ? new library.ExtensibleFilter({ matchType: attribute, rule, value })
    : new library.EqualityFilter({ attribute, value });
}

/** A share of a search's entries. A search that hits the server's size limit is repeated for each of the smaller shares. */
export interface Share {
  readonly filters: readonly LdapFilter[];
  split(): Share[];
}

/** OpenLDAP gives every entry a UUID, and can compare them. */
export function byUuid(from = 0n, to = 1n << 128n): Share {
  const atLeast = (number: bigint): LdapFilter => {
    const digits = number.toString(16).padStart(32, "0");
    return { attribute: "entryUUID", atLeast: digits.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-") };
  };
  const middle = (from + to) / 2n;
  return {
    filters: [...(from > 0n ? [atLeast(from)] : []), ...(to < 1n << 128n ? [{ not: atLeast(to) }] : [])],
    split: () => (middle > from ? [byUuid(from, middle), byUuid(middle, to)] : []),
  };
}

/** For entries whose `cn` ends in a number of four digits or more. */
export function byLastDigits(digits = ""): Share {
  return {
    filters: digits ? [{ attribute: "cn", endsWith: digits }] : [],
    split: () => (digits.length < 4 ? [..."0123456789"].map((digit) => byLastDigits(digit + digits)) : []),
  };
}
