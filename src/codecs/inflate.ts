// Undoes zlib compression, within the limit on an entry's size.
import { constants, inflateSync } from "node:zlib";
import { Inflate } from "minizlib";
import { checkInflatedSize, DecodeError, limits } from "./value.ts";

/** Deflate expands at most 1,032 times, so an input of this size cannot pass the limit. */
const SMALL = Math.floor(limits.inflatedBytes / 1032);
/** A failed inflater holds on to its chunk until the event loop turns, and a page may be full of damaged entries. */
const OPTIONS = { flush: constants.Z_FINISH, chunkSize: 512 };

let shared: Inflate | undefined;

export function inflate(compressed: Buffer): Buffer {
  const inflated = compressed.length <= SMALL ? inflateSmall(compressed) : inflateLarge(compressed);
  if (!inflated) throw new DecodeError("the compressed data is damaged or cut short");
  return inflated;
}

/** Making an inflater costs more than inflating a session, so one is reused until it meets damaged data. */
function inflateSmall(compressed: Buffer): Buffer | null {
  const inflater = shared ?? new Inflate(OPTIONS).on("error", () => undefined);
  inflater.reset();
  inflater.write(compressed);
  shared = inflater.sawError ? undefined : inflater;
  return inflater.sawError ? null : (inflater.read() ?? Buffer.alloc(0));
}

function inflateLarge(compressed: Buffer): Buffer | null {
  try {
    return inflateSync(compressed, { maxOutputLength: limits.inflatedBytes });
  } catch (error) {
    if (error instanceof RangeError) checkInflatedSize(Infinity);
    return null;
  }
}
