// Reads the config that the app passes to Auth.js, and the database that its `.env` names.

import { collect, type FoundSettings, ifSettled } from "../found-settings.ts";
import type { Recogniser } from "../recogniser.ts";
import { folderOf } from "./files.ts";
import { readAuthOptions } from "./javascript.ts";
import { HOST } from "./runtime.ts";
import { readUsualSettings } from "./usual.ts";
import type { Settings } from "./values.ts";

const SHIPPED = /^(?:next-auth|@auth\/[\w-]+)\/providers\/([\w-]+)$/;
const MAILERS = /^(?:email|forwardemail|loops|mailgun|nodemailer|plunk|postmark|resend|sendgrid)$/;

export const authJsSettings: Partial<Recogniser> = { readSettings, addsToUsual: true, knowsBackend };

/** A provider of the type `credentials` checks a secret that the app's own code keeps, wherever that may be. */
function knowsBackend(type: string): boolean {
  return ["oauth", "oidc", "email", "webauthn"].includes(type);
}

function readSettings(place: string, runtime = HOST): FoundSettings | undefined {
  const auth = readAuthOptions(folderOf(place), /^(?:NextAuth|ExpressAuth|SvelteKitAuth|SolidAuth)$/);
  if (auth === undefined) return undefined;
  const usual = readUsualSettings(place, runtime);
  const providers = (ifSettled(() => auth.keys("providers"))() ?? ["0"]).map((index) => auth.at("providers", index));
  const linksByAddress = (provider: Settings): boolean =>
    Boolean((provider.text("from") ? provider.at("options") : provider).value("allowDangerousEmailAccountLinking"));
  const own = collect(usual.file, {
    database: () => undefined,
    sessions: () => undefined,
    options: {
      // An app with these tables has an adapter, and its sessions are then rows unless it says otherwise.
      strategy: () => auth.text("session", "strategy") ?? (auth.keys().includes("adapter") ? "database" : "jwt"),
      emailSignIn: () => providers.some((provider) => typeOf(provider) === "email"),
      emailLinking: () => providers.some(linksByAddress),
    },
    backends: providers.map((provider) => ({
      setting: "providers",
      name: ifSettled(() => typeOf(provider))() ?? "computed",
    })),
  });
  return { ...usual, ...own, computed: [...usual.computed, ...own.computed] };
}

function typeOf(provider: Settings): string {
  const from = provider.text("from");
  if (from === undefined) return provider.required("type");
  const [, name] = SHIPPED.exec(from) ?? [];
  if (name === undefined || name === "credentials") return name ?? from;
  if (/^(?:passkey|webauthn)$/.test(name)) return "webauthn";
  return MAILERS.test(name) ? "email" : "oauth";
}
