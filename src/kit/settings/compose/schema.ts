// Reads one compose file into the parts that say where an app's stores are, with its variables filled in.
import { isScalar, parseDocument, visit } from "yaml";
import * as z from "zod";
import { Refusal } from "../../../model/errors.ts";
import { readText } from "../../../stores/text.ts";
import type { Variables } from "../runtime.ts";
import { interpolate } from "./interpolate.ts";

const text = z.string();
const optional = text.nullish();
const list = <Item extends z.ZodType>(item: Item) => z.array(item).nullish();
const map = <Item extends z.ZodType>(item: Item) => z.record(text, item.nullable());
const oneOrList = <Item extends z.ZodType>(item: Item) => z.union([text.transform((one) => [one]), z.array(item)]);

const serviceSchema = z.object({
  image: optional,
  build: z.union([text, z.object({ context: optional, dockerfile: optional })]).nullish(),
  working_dir: optional,
  extends: z.union([text, z.object({ service: text, file: optional })]).nullish(),
  profiles: list(text),
  environment: z.union([z.array(text), map(text)]).nullish(),
  env_file: oneOrList(z.union([text, z.object({ path: text, required: optional })])).nullish(),
  ports: list(z.union([text, z.object({ target: text, published: optional, host_ip: optional, protocol: optional })])),
  volumes: list(z.union([text, z.object({ type: optional, source: optional, target: text })])),
  secrets: list(z.union([text, z.object({ source: text, target: optional })])),
  container_name: optional,
  hostname: optional,
  links: list(text),
  network_mode: optional,
  networks: z.union([z.array(text), map(z.object({ aliases: list(text), ipv4_address: optional }))]).nullish(),
  /** The keys that are tagged !reset or !override, which replace those of an earlier file. */
  replaced: list(text),
});

const volumeSchema = z.object({
  name: optional,
  external: z.union([text, z.object({ name: text })]).nullish(),
  driver_opts: z.object({ device: optional, o: optional }).nullish(),
});

const fileSchema = z.object({
  name: optional,
  include: list(z.union([text, z.object({ path: oneOrList(text) })])),
  services: map(serviceSchema).nullish(),
  volumes: map(volumeSchema).nullish(),
  secrets: map(z.object({ file: optional })).nullish(),
});

export type ServiceEntry = z.infer<typeof serviceSchema>;
export type VolumeEntry = z.infer<typeof volumeSchema>;
export type ComposeFile = z.infer<typeof fileSchema>;

export function readComposeFile(file: string, variables: Variables): ComposeFile {
  const document = parseDocument(readText(file), { merge: true, logLevel: "error" });
  const [error] = document.errors;
  // The library's message quotes the line, which may hold a password.
  if (error) throw new Refusal(`${file}, line ${error.linePos?.[0].line}: this is not valid YAML (${error.code})`);
  const replaced: [service: unknown, key: unknown][] = [];
  visit(document, {
    Scalar(role, node) {
      // A password such as 0123 stays as it is written.
      if (role !== "key" && node.value !== null) node.value = interpolate(node.source ?? "", variables);
    },
    Pair(_role, pair, path) {
      const { tag } = Object(pair.value);
      if (tag !== "!reset" && tag !== "!override") return;
      if (tag === "!reset") pair.value = null;
      const [section, service, deeper] = path.flatMap((node) => ("key" in node ? String(node.key) : []));
      if (section === "services" && !deeper && isScalar(pair.key)) replaced.push([service, pair.key.value]);
    },
  });
  for (const [service] of replaced) {
    const keys = replaced.flatMap(([name, key]) => (name === service ? [key] : []));
    if (service !== undefined) document.setIn(["services", service, "replaced"], keys);
  }
  const parsed = fileSchema.safeParse(plain(file, () => document.toJS({ maxAliasCount: 10_000 })));
  if (parsed.success) return parsed.data;
  throw new Refusal(`${file}: ${parsed.error.issues[0]?.path.join(".") || "it"} is not as a compose file has it`);
}

function plain(file: string, convert: () => unknown): unknown {
  try {
    return convert();
  } catch {
    throw new Refusal(`${file} has an alias that cannot be resolved`);
  }
}
