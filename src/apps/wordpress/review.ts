// WordPress's exposures and notes.
import { fold, type Remark, type Reviewer, rowsOf, type Subject, unique } from "../../kit/index.ts";
import { type Install, readOptions } from "./install.ts";
import { siteKey } from "./rights.ts";

/** Sign-in plugins often match by login name and leave no mark on the account. */
const SIGN_IN_PLUGIN =
  /ldap|saml|openid|oidc|auth0|shibboleth|active-directory|(^|-)(sso|oauth2?|jwt|authorizer|social-login)(-|$)/i;

/** What lies outside the user tables, or belongs to a plugin. */
export function reviewers(install: Install): Reviewer[] {
  const names = ["admin_email", "users_can_register", "registration"];
  let settings: Promise<[string, string][]> | undefined;
  return [
    async (who) => {
      settings ??= readOptions(install, names);
      return (await settings).flatMap(([name, value]) => optionRemarks(who, name, value));
    },
    async () => (await install.plugins()).filter((plugin) => SIGN_IN_PLUGIN.test(plugin)).map(pluginExposure),
    async (who) => metaRemarks(install, who),
    async (who) => rightsRemarks(install, who),
  ];
}

function optionRemarks(who: Subject, name: string, value: string): Remark[] {
  if (name === "admin_email") {
    if (!who.emails.map(fold).includes(fold(value))) return [];
    const summary = "The site's administration address is this person's. It receives recovery-mode links.";
    return [
      { code: "admin-email", summary, remedy: "Change it under Settings, or: wp option update admin_email ADDRESS" },
    ];
  }
  const isOpen = ["1", "user", "all"].includes(value);
  return isOpen ? [{ note: "Anybody can register on this site, so this person can make a new account." }] : [];
}

function pluginExposure(plugin: string): Remark {
  return {
    code: `plugin/${plugin}`,
    summary: `The plugin ${plugin} is active. It may sign this person in without a WordPress password.`,
    remedy: "Close the person's account at its provider, or revoke the tokens it issued, then accept this.",
  };
}

async function metaRemarks(install: Install, who: Subject): Promise<Remark[]> {
  const keys = await rowsOf(install.site, { table: install.userMeta, owner: "user_id", label: "meta_key" }, who);
  const own = siteKey(install, "capabilities");
  const foreign = unique(keys.filter((key) => key.endsWith("_capabilities") && !own.test(key)));
  return foreign.map((key) => ({
    note: `Another installation may share these users: the roles under ${key} are left to an app with that prefix.`,
  }));
}

function rightsRemarks({ site, options, siteMeta }: Install, who: Subject): Remark[] {
  const remarks: Remark[] = [];
  if (siteMeta && who.names.some((name) => options.superAdmins?.includes(name))) {
    remarks.push({
      code: "super-admin-in-config",
      summary: "$super_admins in wp-config.php makes this account a super admin, whatever the database says.",
      remedy: `Remove the name there, and from apps.${site.name}.options.superAdmins.`,
    });
  }
  if (who.admin) {
    remarks.push({
      note: "An administrator can add code, promote older accounts, and read wp-config.php. Review those.",
    });
  }
  return remarks;
}
