// The part of every live proof that looks each real credential up with `whose`.
import { expect } from "vitest";
import type { Credential } from "../../support/app.ts";
import { sessctl } from "../../support/cli.ts";

/** Ways in that are no token, cookie or key. */
const NOT_A_STRING = /^(password|forgot password|provider)$/;

/** Each credential with the matches of its strings, and all that the command printed. */
async function lookUp(config: string, strings: Map<Credential, string[]>) {
  const lines = [...strings].flatMap(([credential, texts]) => texts.map((text) => ({ credential, text })));
  const input = lines.map(({ text }) => `${text}\n`).join("");
  const { json, output } = await sessctl(["whose", "--json", "--debug", "--config", config], { input });
  expect(json.errors, output).toEqual([]);
  const matchesOf = (credential) =>
    json.strings.flatMap(({ line, matches }) => (lines[line - 1].credential === credential ? matches : []));
  return { matchesOf, output };
}

/**
 * Proves that `whose` names alice for each of her credentials, and malice for each of hers. The function that it
 * resolves to proves, once alice is closed, that hers are known as revoked; it resolves to all that was printed.
 */
export async function proveWhose(config: string, alice: Credential[], malice: Credential[]) {
  const strings = new Map(
    [...alice, ...malice]
      .filter(({ name, whose }) => !NOT_A_STRING.test(name) && whose !== "unknown")
      .map((credential) => [credential, credential.leaked ? [credential.leaked()] : [...credential.secrets]] as const)
      .filter(([, texts]) => texts.length > 0),
  );
  if (strings.size === 0) return async () => [];
  const before = await lookUp(config, strings);
  const named = (credential) => {
    const matches = before.matchesOf(credential).filter(({ state }) => state !== "revoked");
    const names = matches.flatMap(({ owners }) =>
      owners.map(({ name }) => /m?alice/i.exec(name)?.[0].toLowerCase() ?? []),
    );
    return [credential.name, matches.length > 0 ? [...new Set(names.flat())] : "not found"];
  };
  const expected = (credential) => [
    credential.name,
    credential.whose === "ownerless" ? [] : [alice.includes(credential) ? "alice" : "malice"],
  ];
  const found = [...strings.keys()].map(named);
  expect(found, `whose: ${JSON.stringify(found)}`).toEqual([...strings.keys()].map(expected));

  return async (survivors: string[]) => {
    const after = await lookUp(config, strings);
    const hers = alice.filter((each) => strings.has(each) && !each.whose && !survivors.includes(each.name));
    const stored = hers.filter((each) => before.matchesOf(each).some(({ fingerprint }) => fingerprint));
    const states = (credential) => [
      credential.name,
      [...new Set(after.matchesOf(credential).map(({ state }) => state))],
    ];
    expect(stored.map(states), "whose, once revoked").toEqual(stored.map(({ name }) => [name, ["revoked"]]));
    return [before.output, after.output];
  };
}
