import { apiKey } from "@better-auth/api-key"; // if plugins
import { oauthProvider } from "@better-auth/oauth-provider"; // if federation
import { sso } from "@better-auth/sso"; // if federation
import { betterAuth } from "better-auth";
import * as plugins from "better-auth/plugins";
import { connect, generateId, redisStorage, send } from "./services.js";

const options = {
  telemetry: { enabled: false },
  rateLimit: { enabled: false },
  trustedOrigins: [process.env.PROVIDER_URL], // if federation
  advanced: { database: { generateId } },
  emailAndPassword: { enabled: true, sendResetPassword: ({ user, token }) => send(user.email, token) },
  secondaryStorage: await redisStorage(), // if redis
  verification: {
    storeInDatabase: true, // if both
    storeIdentifier: "hashed", // if hashed
  },
  session: {
    cookieCache: {
      enabled: true, // if cookieCache
      maxAge: 2, // if shortSessions
    },
    expiresIn: 12, // if shortSessions
    storeSessionInDatabase: true, // if both
  },
  plugins: [
    plugins.admin(), // if plugins
    apiKey({ enableSessionForAPIKeys: true, rateLimit: { enabled: false }, ...JSON.parse(process.env.KEYS) }), // if plugins
    plugins.bearer(), // if plugins
    plugins.deviceAuthorization({ interval: "0s" }), // if plugins
    plugins.jwt(), // if jwt
    sso(), // if federation
    oauthProvider({ loginPage: "/login", consentPage: "/consent" }), // if federation
    plugins.oneTimeToken(), // if plugins
    plugins.organization({ teams: { enabled: true } }), // if plugins
    plugins.twoFactor(), // if plugins
    plugins.emailOTP({ otpLength: 12, sendVerificationOTP: ({ email, otp }) => send(email, otp) }),
    plugins.magicLink({ sendMagicLink: ({ email, token }) => send(email, token) }),
    plugins.genericOAuth({
      config: [
        {
          providerId: "acme-id",
          clientId: "app",
          clientSecret: "app-secret",
          authorizationUrl: `${process.env.PROVIDER_URL}/authorize`,
          tokenUrl: `${process.env.PROVIDER_URL}/token`,
          userInfoUrl: `${process.env.PROVIDER_URL}/userinfo`,
        },
      ],
    }),
  ],
};

export const auth = betterAuth({ ...options, database: await connect(options) });
