// Asks an NTP server for the time.
import { randomBytes } from "node:crypto";
import { createSocket } from "node:dgram";
import { lookup } from "node:dns/promises";
import { codeOf, messageOf } from "../../model/errors.ts";
import { SECOND } from "../../model/time.ts";
import type { Offset } from "./skew.ts";

/** The layout of RFC 4330. */
const [ROOT_DELAY, ROOT_DISPERSION, ORIGINATE, RECEIVE, TRANSMIT, LENGTH] = [4, 8, 24, 32, 40, 48];
const VERSION_4_CLIENT = 0x23;
const SERVER_MODE = 4;
const SECONDS_TO_1970 = 2_208_988_800;
const ERA = 2 ** 32 * SECOND;
const TRIES = 2;
const WAIT = 2 * SECOND;

/** `server` is `HOST`, `HOST:PORT` or `[IPV6]:PORT`. */
export async function askNtp(server: string, now: () => number): Promise<Offset> {
  const { hostname, port } = new URL(`ntp://${server}`);
  const { address, family } = await lookup(hostname.replace(/^\[|\]$/g, "")).catch(() => {
    throw new Error("the host name is unknown");
  });
  for (let attempt = 1; attempt <= TRIES; attempt++) {
    const exchanged = await exchange(address, family, Number(port || 123), now);
    if (exchanged) return offsetOf(exchanged);
  }
  throw new Error("no answer");
}

interface Exchange {
  readonly sentAt: number;
  readonly reply: Buffer;
  readonly answeredAt: number;
}

function exchange(address: string, family: number, port: number, now: () => number): Promise<Exchange | undefined> {
  // The server echoes the transmit time. A random one tells its reply from a stray packet.
  const nonce = randomBytes(8);
  const request = Buffer.alloc(LENGTH).fill(VERSION_4_CLIENT, 0, 1).fill(nonce, TRANSMIT);
  const socket = createSocket(family === 6 ? "udp6" : "udp4");
  return new Promise<Exchange | undefined>((resolve, reject) => {
    let sentAt = 0;
    setTimeout(() => resolve(undefined), WAIT).unref();
    socket.on("error", (error) => {
      reject(new Error(codeOf(error) === "ECONNREFUSED" ? "nothing listens there" : messageOf(error)));
    });
    socket.on("message", (reply) => {
      const isOurs = reply.length >= LENGTH && nonce.equals(reply.subarray(ORIGINATE, RECEIVE));
      if (isOurs && (reply.readUInt8(0) & 7) === SERVER_MODE) resolve({ sentAt, reply, answeredAt: now() });
    });
    socket.once("connect", () => {
      sentAt = now();
      socket.send(request);
    });
    socket.connect(port, address);
  }).finally(() => socket.close());
}

function offsetOf({ sentAt, reply, answeredAt }: Exchange): Offset {
  const leap = reply.readUInt8(0) >> 6;
  const stratum = reply.readUInt8(1);
  if (leap === 3 || stratum === 0 || stratum > 15) throw new Error("it is not synchronised, or refused to answer");
  const timeAt = (at: number): number => {
    const time = (reply.readUInt32BE(at) - SECONDS_TO_1970 + reply.readUInt32BE(at + 4) / 2 ** 32) * SECOND;
    // The seconds wrap in 2036.
    return time + Math.round((sentAt - time) / ERA) * ERA;
  };
  const spanAt = (at: number): number => (Math.abs(reply.readInt32BE(at)) / 2 ** 16) * SECOND;
  const [there, back] = [timeAt(RECEIVE) - sentAt, timeAt(TRANSMIT) - answeredAt];
  return {
    offset: (there + back) / 2,
    uncertainty: (Math.abs(there - back) + spanAt(ROOT_DELAY)) / 2 + spanAt(ROOT_DISPERSION) + 1,
  };
}
