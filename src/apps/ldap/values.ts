// Distinguished names and times, as directories write them.

/** The parts of a DN, its own name first. */
function partsOf(dn: string): string[] {
  return dn.match(/(?:\\.|[^,\\])+/gs) ?? [];
}

export function rdnOf(dn: string): string {
  return partsOf(dn)[0] ?? "";
}

export function parentOf(dn: string): string {
  return partsOf(dn).slice(1).join(",");
}

/** Equal for two spellings of one DN: letter case, spaces and the way of escaping do not count. */
export function dnKey(dn: string): string {
  const decode = (escapes: string): string => Buffer.from(escapes.replaceAll("\\", ""), "hex").toString();
  const parts = partsOf(dn).map((part) =>
    part
      .replace(/((?:\\[\da-f]{2})+)|\\(.)/gis, (_, hex?: string, plain = "") => (hex ? decode(hex) : plain))
      .normalize("NFKC")
      .toLowerCase()
      .replace(/\s*=\s*/, "=")
      .replace(/\s+/g, " ")
      .trim(),
  );
  return parts.map(encodeURIComponent).join(",");
}

export function isWithin(dn: string, branch: string): boolean {
  return `,${dnKey(dn)}`.endsWith(`,${dnKey(branch)}`);
}

/** A GeneralizedTime, such as 20240131120000Z or 202401311300+0100. */
export function timeOf(text = ""): number | undefined {
  const parts = /^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)?(\d\d)?(?:[.,]\d+)?(Z|[+-]\d{4})$/.exec(text);
  if (!parts) return undefined;
  const [, year, month, day, hour, minute = "00", second = "00", zone = ""] = parts;
  return Date.parse(`${year}-${month}-${day}T${hour}:${minute}:${second}${zone.replace(/\d\d$/, ":$&")}`);
}
