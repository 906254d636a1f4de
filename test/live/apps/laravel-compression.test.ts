// Sessions that the real phpredis has compressed are never taken for cache entries.
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { sample } from "../../support/samples.ts";
import { startRedis } from "../support/servers.ts";

/** The first byte under LZ4 is a checksum of the length, so 256 lengths are written, beside three cached values. */
const WRITE = `
  ['host' => $host, 'port' => $port, 'pass' => $password] = parse_url($argv[1]) + ['pass' => null];
  $redis = new Redis;
  $redis->connect($host, $port);
  if ($password) $redis->auth(urldecode($password));
  foreach (['-1.5', 'b:1;', serialize(new stdClass)] as $n => $cached) $redis->set('shop:' . str_pad($n, 40, 'y'), $cached);
  $redis->setOption(Redis::OPT_COMPRESSION, Redis::COMPRESSION_LZ4);
  for ($n = 0; $n < 256; $n++) {
    $session = json_encode(['_token' => str_repeat('t', $n), 'login_web_' . sha1('') => 2]);
    $redis->setex('shop:' . str_pad($n, 40, 'z'), 600, serialize($session));
  }`;

test("every compressed session is reported as unreadable", async () => {
  const redis = await startRedis();
  onTestFinished(redis.stop);
  await execa("php", ["-r", WRITE, redis.url]);
  const entry = { sessions: redis.url, options: { sessionDriver: "redis", sessionPrefix: "shop:" } };
  const { json } = await sample("laravel", { entry }).change("offboard", "alice@example.test");
  expect(json.verdict).toBe("unknown");
  expect(json.apps[0].unreadable.reduce((sum, { count }) => sum + count, 0)).toBe(256);
});
