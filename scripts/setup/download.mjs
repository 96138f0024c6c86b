import { sha256 } from "../lib/files.mjs";
import { Failure } from "../lib/run.mjs";

/** @param {string} url */
export async function download(url) {
  const response = await fetch(url).catch((error) => {
    throw new Failure(`Cannot download ${url}: ${error.cause?.message ?? error.message}`);
  });
  if (!response.ok) throw new Failure(`Cannot download ${url}: HTTP ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

/**
 * Returns `bytes` if they have the pinned hash.
 * @param {Uint8Array} bytes
 * @param {string} pinned
 * @param {string} origin
 */
export function verified(bytes, pinned, origin) {
  const found = sha256(bytes);
  if (found !== pinned) throw new Failure(`${origin} has SHA-256 ${found}, not ${pinned}`);
  return bytes;
}
