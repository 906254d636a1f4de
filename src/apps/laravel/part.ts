import type { Source } from "../../model/app.ts";
import type { Remark } from "../../model/holding.ts";
import type { LeftBehindMapping } from "../../sources/left-behind/mapping.ts";

/** What one feature or package adds to the profile. */
export interface Part {
  readonly sources: readonly Source[];
  readonly leftBehind?: Readonly<Record<string, LeftBehindMapping>>;
  /** What no edit of its stores ends, for any account. It outlives `offboard` and `revoke` alike. */
  beyond?(revokedAt: number): Promise<readonly Remark[]>;
}
