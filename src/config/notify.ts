// The `notify` key. It is read only when there is something to send, so that a mistake in it holds up no work.
import * as z from "zod";

export const notifySchema = z.strictObject({
  webhook: z
    .url({ protocol: /^https?$/, error: "expected a URL such as https://chat.example.com/hooks/…" })
    .describe("Gets one POST when an unattended run needs attention. It is a secret, so give it by reference"),
});
