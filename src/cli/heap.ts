// Trades some time for a lower peak of memory, in the commands that read or hold very many entries.
// Neither flag is a limit, so no run can fail by them.

/** Left alone, V8 lets garbage grow to four times what is in use. */
export function collectSooner(): Promise<void> {
  return setFlag("--heap-growing-percent=15");
}

/** Saves some 50 MB more where most objects are kept anyway. It would slow a long scan, whose objects die young. */
export function stopYoungHeapGrowing(): Promise<void> {
  return setFlag("--semi-space-growth-factor=1");
}

/** Loaded on demand, since one person's lock must not wait for it. */
async function setFlag(flag: string): Promise<void> {
  (await import("node:v8")).setFlagsFromString(flag);
}
