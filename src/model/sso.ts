// The exposure for an identity provider.
import type { Exposure } from "./holding.ts";

/** An identity provider that can sign the account in. `risk` finishes the sentence that names it. */
export function ssoExposure(provider: string, risk: string, id = provider): Exposure {
  return {
    code: `sso/${id.toLowerCase().replace(/[^a-z\d]+/g, "-")}`,
    summary: `The account can sign in through ${provider}, ${risk}`,
    remedy: `Disable the person in ${provider}, then accept this.`,
  };
}
