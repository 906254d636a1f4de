import {
  type AccountsMapping,
  allOf,
  type Exposures,
  findModels,
  type Model,
  mapAccounts,
  mapSource,
  type Profile,
  providerLinks,
  type Reviewer,
  RowTable,
  required,
  type Site,
  type Source,
  SQL_STORE,
} from "../../kit/index.ts";
import { statelessSessions, waysInByAddress } from "./exposures.ts";
import { recogniser } from "./recognise.ts";
import { linkColumns, relinkable } from "./relink.ts";
import { type Options, optionsSchema, SHAPES } from "./schema.ts";

/** The id of Auth.js's own WebAuthn provider. */
const PASSKEY = "passkey";

export const profile: Profile<Options> = {
  stores: { database: SQL_STORE },
  accounts: "optional",
  recognise: recogniser,
  options: optionsSchema,
  sessionsElsewhere: ({ strategy }) => strategy === "jwt",

  async open(site, { options, accounts }) {
    const { database } = site;
    const tables = { ...(accounts && { user: accounts.table }), ...options.tables };
    const models = await findModels(database, SHAPES, { ...options, tables });
    const { session, verificationToken, authenticator } = models;
    const mapping = accounts ?? usersIn(required(database, models, SHAPES, "user"));
    const mapped = mapAccounts(site, mapping);
    const hasOtherWayIn = Boolean(options.emailSignIn || options.emailLinking || mapping.password);
    const sources = [
      ...mapped.sources,
      ...linkSources(site, required(database, models, SHAPES, "account"), !hasOtherWayIn),
      ...(authenticator ? [passkeys(site, authenticator)] : []),
      ...(verificationToken ? [await signInLinks(site, verificationToken)] : []),
      ...(session ? [await sessions(site, session)] : []),
    ];

    const stateless = statelessSessions(site, options, session !== undefined);
    const shutOut = mapping.disable ?? mapping.address;
    const byAddress = shutOut ? [] : waysInByAddress(site, options, verificationToken !== undefined);
    const exposures: Exposures[number][] = [
      { outlives: ["session"], find: () => stateless },
      async ({ emails }) => (emails.length > 0 ? byAddress : []),
    ];
    if (session && stateless.length === 0) exposures.push(emptyTableWarning(site, session));
    return {
      ...mapped,
      sources,
      exposures,
      neverWrittenBack: ["sessions"],
      newPassword: hasOtherWayIn
        ? "By an e-mailed sign-in link, or as the app allows. A provider can be linked again from a signed-in session."
        : "None is needed: the person signs in through the provider whose link comes back.",
    };
  },
};

/** `name` is a display name, which anybody may share. */
function usersIn(user: Model): AccountsMapping {
  const emails = [user.column("email")];
  return { table: user.table, id: user.column("id"), names: emails, emails };
}

/** These rows have an `expires_at`, but it is the end of the provider's token and not of the link. */
function linkSources(site: Site, account: Model, areOnlyWayIn: boolean): Source[] {
  const { table } = account;
  const owner = account.column("userId");
  const provider = account.column("provider");
  const subject = account.column("providerAccountId");
  const risk = "Under another address, or after changing it there, the person can sign up as a new user.";
  const links = providerLinks(site, {
    table,
    owner,
    provider,
    subject,
    local: PASSKEY,
    risk,
    columns: linkColumns(account),
  });
  return [
    areOnlyWayIn ? relinkable(site, account, links) : links,
    mapSource(site, "passkey-links", {
      kind: "password",
      table,
      owner,
      where: { [provider]: PASSKEY },
      keys: "unique",
    }),
  ];
}

function passkeys(site: Site, authenticator: Model): Source {
  return mapSource(site, "passkeys", {
    kind: "password",
    table: authenticator.table,
    owner: authenticator.column("userId"),
  });
}

async function signInLinks(site: Site, link: Model): Promise<Source> {
  return mapSource(site, "sign-in-links", {
    kind: "token",
    table: link.table,
    owner: { field: link.column("identifier"), is: "email" },
    secret: link.column("token"),
    expires: await link.time("expires"),
    signsIn: true,
  });
}

async function sessions(site: Site, session: Model): Promise<Source> {
  return mapSource(site, "sessions", {
    kind: "session",
    table: session.table,
    owner: session.column("userId"),
    secret: session.column("sessionToken"),
    started: await session.time("createdAt"),
    expires: await session.time("expires"),
    quick: true,
  });
}

/** Apps that use JWTs often have the table all the same. */
function emptyTableWarning(site: Site, { table }: Model): Reviewer {
  const note = `Table ${table} holds nobody's session. If people are signed in, the app's strategy is jwt and apps.${site.name}.options.strategy is wrong.`;
  return async () => ((await (await RowTable.open(site.database, table)).exists(allOf([]))) ? [] : [{ note }]);
}
