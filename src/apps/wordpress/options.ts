// The options of the `wordpress` profile.
import * as z from "zod";
import { decides, nameSchema } from "../../kit/index.ts";

export const optionsSchema = z.strictObject({
  prefix: z
    .string()
    .regex(/^\w*$/, "expected letters, digits and underscores")
    .optional()
    .describe("$table_prefix; wp_ by default"),
  multisite: z.boolean().optional().describe("MULTISITE; by default, whether there is a sitemeta table"),
  userTable: nameSchema.optional().describe("CUSTOM_USER_TABLE"),
  userMetaTable: nameSchema.optional().describe("CUSTOM_USER_META_TABLE"),
  superAdmins: z.array(z.string()).optional().describe("$super_admins, if wp-config.php sets it"),
  objectCache: decides(
    "whether the site has a persistent object cache, which would keep old sessions and passwords working",
    z
      .enum(["none", "redis", "other"])
      .optional()
      .describe("It is none without wp-content/object-cache.php, else redis or other; with redis, sessions is its URL"),
  ),
  cachePrefix: z.string().optional().describe("WP_REDIS_PREFIX or WP_CACHE_KEY_SALT"),
});

export type Options = z.infer<typeof optionsSchema>;
