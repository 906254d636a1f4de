// Trades some time for a lower peak of memory. No flag is a limit, so no run can fail by them.
import { setFlagsFromString } from "node:v8";

/** Left alone, V8 lets garbage grow to four times what is in use. Any command can meet very many entries. */
export function collectSooner(): void {
  setFlagsFromString("--heap-growing-percent=15");
}

/** Saves some 50 MB more where most objects are kept anyway, and takes up to half as long again. */
export function keepHeapSmall(): void {
  collectSooner();
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--optimize-for-size");
}
