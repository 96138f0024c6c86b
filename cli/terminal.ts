// What the command says. It writes to the descriptors, since Node's streams take time to load.
import { fstatSync } from "node:fs";
import { STANDARD_ERROR, STANDARD_OUTPUT, writeFully } from "../worker/node/descriptors.js";
import { openFile } from "../worker/node/outputs.js";
import type { Diagnostic } from "../worker/types.js";

/** Controls, line separators and the marks that reorder text. */
const ACTS_ON_TERMINAL = /[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu;

function escaped(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

/** Text from a file, or a file's name, in a form that can neither forge a line nor act. */
export function printable(text: string): string {
  return text.replace(ACTS_ON_TERMINAL, escaped);
}

/** Node's stream is asked only of a device: it would make a pipe non-blocking, for all who share it. */
export function isTerminal(stream: "stdout" | "stderr"): boolean {
  const fd = stream === "stdout" ? STANDARD_OUTPUT : STANDARD_ERROR;
  return fstatSync(fd).isCharacterDevice() && process[stream].isTTY;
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
