import { createHash, randomUUID } from "node:crypto";
import { deflateSync } from "node:zlib";
import { expect, it } from "vitest";
import { checkIds, inventId } from "../../../src/commands/probe/ids.ts";

const bytes = (seed: number, size: number) => createHash("sha512").update(`${seed}`).digest().subarray(0, size);
const base64 = (value: object) => Buffer.from(JSON.stringify(value)).toString("base64url");
const check = (make: (seed: number) => string) => checkIds([1, 2, 3, 4].map(make), "alice");

it.each([
  ["16 hex digits", (seed) => bytes(seed, 8).toString("hex"), 64],
  ["32 hex digits in upper case", (seed) => bytes(seed, 16).toString("hex").toUpperCase(), 128],
  ["percent-encoded base64", (seed) => encodeURIComponent(bytes(seed, 18).toString("base64")), 144],
  ["a UUID", () => randomUUID(), 122],
  ["a short id behind a long fixed prefix", (seed) => `production-session-${bytes(seed, 4).toString("hex")}`, 32],
  ["a padded counter", (seed) => `${seed}`.padStart(40, "0"), 3],
  ["one value for every login", () => bytes(0, 32).toString("hex"), 0],
])("measures %s", (_, make, bits) => {
  expect(check(make)["id-128-bits"]).toEqual({
    status: bits >= 128 ? "pass" : "fail",
    detail: `room for ${bits} bits`,
  });
});

it.each([
  ["the plain name", (seed) => `Alice%7C${seed}`, "fail"],
  ["the name in hex", (seed) => Buffer.from(`alice${seed}`).toString("hex"), "fail"],
  ["a JWT", (seed) => `${base64({ alg: "HS256" })}.${base64({ sub: seed })}.c2ln`, "fail"],
  ["compressed JSON", (seed) => `.${deflateSync(`{"uid":${seed}}`).toString("base64url")}:c2ln`, "fail"],
  ["an encrypted envelope", (seed) => base64({ iv: seed, value: "x", mac: "y" }), "pass"],
  ["the name in one id by chance", (seed) => (seed === 1 ? "xalicex" : `random${seed}`), "pass"],
])("judges whether %s is opaque", (_, make, status) => {
  expect(check(make).opaque.status).toBe(status);
});

it("invents an id of the same shape", () => {
  const id = bytes(1, 8).toString("hex");
  expect(inventId(id)).toMatch(/^[0-9a-f]{16}$/);
  expect(inventId(id)).not.toBe(id);
  expect(inventId("s%3AaB3.xY")).toMatch(/^\w%3A\w{3}\.\w{2}$/);
});
