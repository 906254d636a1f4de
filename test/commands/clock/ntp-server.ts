import { createSocket } from "node:dgram";
import { once } from "node:events";
import { onTestFinished } from "vitest";

/** An NTP server on loopback whose clock is `ahead` milliseconds ahead. `edit` may spoil each reply. */
export async function startNtp(ahead, edit = (reply) => reply) {
  const socket = createSocket("udp4");
  socket.on("message", (request, { port, address }) => {
    const reply = Buffer.alloc(48);
    reply.set([0x24, 2]);
    request.copy(reply, 24, 40, 48);
    const time = BigInt.asUintN(64, (BigInt(Date.now() + ahead + 2_208_988_800_000) << 32n) / 1000n);
    for (const at of [16, 32, 40]) reply.writeBigUInt64BE(time, at);
    for (const packet of [edit(reply)].flat()) socket.send(packet, port, address);
  });
  await once(socket.bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => void socket.close());
  return `127.0.0.1:${socket.address().port}`;
}
