export { ssoExposure } from "../model/sso.ts";
