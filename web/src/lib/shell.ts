// Command lines to copy. Their words can come from a recording, and so from anyone.
import { printable } from "./format.js";

const PLAIN = /^[\w./-][\w./+=:@~-]*$/;
/** What cmd.exe or PowerShell acts on even between double quotes. */
const LIVE_ON_WINDOWS = /["$`%!\u201c-\u201e]|\\$/;

function quote(word: string, isWindows: boolean): string | undefined {
  if (PLAIN.test(word)) return word;
  if (printable(word) !== word) return undefined;
  if (!isWindows) return `'${word.replaceAll("'", `'\\''`)}'`;
  return LIVE_ON_WINDOWS.test(word) ? undefined : `"${word}"`;
}

/** For the shell of the user's system. Undefined if a word cannot be made safe to paste. */
export function shellLine(words: readonly string[]): string | undefined {
  const isWindows = navigator.userAgent.includes("Windows");
  const quoted = words.map((word) => quote(word, isWindows));
  return quoted.includes(undefined) ? undefined : quoted.join(" ");
}
