import type { Reviewer, Source } from "../../model/app.ts";
import type { Remark } from "../../model/holding.ts";

/** What one feature or package adds to the profile. */
export interface Part {
  readonly sources: readonly Source[];
  readonly reviewers?: readonly Reviewer[];
  /** What no edit of its stores ends, for any account. It outlives `offboard` and `revoke` alike. */
  beyond?(revokedAt: number): Promise<readonly Remark[]>;
}
