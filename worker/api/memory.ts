import { TracemillError } from "../error.js";
import type { HostFile } from "../host.js";
import type { NamedBytes } from "./types.js";

export function fileInMemory({ name, bytes }: NamedBytes): HostFile {
  // For callers without types. An ArrayBuffer would pass for an empty file.
  if (typeof name !== "string" || !ArrayBuffer.isView(bytes)) {
    const remedy =
      "Give { name, bytes } with a Uint8Array, a path in Node, or a File in a browser.";
    throw new TracemillError("usage", "one of the files is given in an unknown form", remedy);
  }
  return {
    name,
    size: bytes.length,
    read(offset, into) {
      const part = bytes.subarray(offset, offset + into.length);
      into.set(part);
      return part.length;
    },
  };
}
