// What the command says. It writes to the descriptors, since Node's streams take time to load.
import { writeFully } from "../worker/node/descriptors.js";
import { openFile } from "../worker/node/outputs.js";
import type { Diagnostic } from "../worker/types.js";

const STANDARD_ERROR = 2;

/** Controls, line separators and the marks that reorder text. */
const ACTS_ON_TERMINAL = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Text from a file, or a file's name, in a form that can neither forge a line nor act. */
export function printable(text: string): string {
  return text.replace(ACTS_ON_TERMINAL, escaped);
}

/** Writes lines to standard output. */
export function print(lines: readonly string[]): void {
  openFile("-").write(Buffer.from(lines.map((line) => `${printable(line)}\n`).join("")));
}

/** Writes to standard error. If that is closed, there is nobody left to tell. */
export function writeToStandardError(text: string): void {
  try {
    writeFully(STANDARD_ERROR, Buffer.from(text));
  } catch {}
}

export function tell(severity: string, message: string, remedy: string): void {
  const advice = remedy ? `  ${printable(remedy)}\n` : "";
  writeToStandardError(`tracemill: ${severity}: ${printable(message)}\n${advice}`);
}

export function tellDiagnostics(diagnostics: readonly Diagnostic[]): void {
  for (const { severity, message, remedy } of diagnostics) tell(severity, message, remedy);
}
