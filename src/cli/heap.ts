// Trades some time for a lower peak of memory, in the commands that read or hold very many entries.
// No flag is a limit, so no run can fail by them.

/** Left alone, V8 lets garbage grow to four times what is in use. */
export function collectSooner(): Promise<void> {
  return setFlag("--heap-growing-percent=15");
}

/** Saves some 50 MB more where most objects are kept anyway, and takes up to half as long again. */
export async function keepHeapSmall(): Promise<void> {
  await collectSooner();
  await setFlag("--semi-space-growth-factor=1");
  await setFlag("--optimize-for-size");
}

/** Loaded on demand, since one person's lock must not wait for it. */
async function setFlag(flag: string): Promise<void> {
  (await import("node:v8")).setFlagsFromString(flag);
}
