import type { Exposures, LeftBehindMapping, Source } from "../../kit/index.ts";

/** What one feature or package adds to the profile. */
export interface Part {
  readonly sources: readonly Source[];
  readonly leftBehind?: Readonly<Record<string, LeftBehindMapping>>;
  readonly exposures?: Exposures;
}
