// The ways in which one id or name can be written, and still mean the same account to a store.

/** Letter case, in any script. */
export function fold(name: string): string {
  return name.normalize().toLowerCase().replaceAll("ς", "σ");
}

/** What a column's collation does not tell apart. */
export type Ignored = "case" | "accents" | "padding";
export const ALL_IGNORED: readonly Ignored[] = ["case", "accents", "padding"];

/** The same for two texts that differ only in these ways. Marks count on letters that are not Latin. */
export function ignoring(ignored: readonly Ignored[], text: string): string {
  let key = ignored.includes("padding") ? text.replace(/(?<! ) +$/, "") : text;
  if (ignored.includes("accents")) key = key.normalize("NFD").replace(/(?<=[a-z])\p{M}+/giu, "");
  return ignored.includes("case") ? fold(key) : key;
}

/** A UUID with and without dashes, in both cases, and as bytes. Empty for any other text. */
export function uuidSpellings(id: string): string[] {
  const isBytes = Buffer.byteLength(id) === 16 && /\p{Cc}/u.test(id);
  const hex = isBytes ? Buffer.from(id).toString("hex") : id.replace(/^0x|-/g, "").toLowerCase();
  if (!/^[\da-f]{32}$/.test(hex)) return [];
  const dashed = hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
  return [hex, dashed, hex.toUpperCase(), dashed.toUpperCase(), `0x${hex}`];
}

/** The ids that an owner written like this may stand for. */
export function otherSpellings(owner: string): string[] {
  return [...uuidSpellings(owner), owner.replace(/^0+(?=\d+$)/, ""), owner.trimEnd()];
}
