// Numbers and names as people read them.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });
const COMPACT_FROM = 1e8;

type Scale = readonly (readonly [size: number, symbol: string])[];

const TIME_SCALE: Scale = [
  [1e9, "s"],
  [1e6, "ms"],
  [1e3, "µs"],
  [1, "ns"],
];
const BYTE_SCALE: Scale = [
  [1e9, "GB"],
  [1e6, "MB"],
  [1e3, "kB"],
  [1, "B"],
];
const NANOSECONDS_IN = new Map([
  ["nanoseconds", 1],
  ["microseconds", 1e3],
  ["milliseconds", 1e6],
  ["seconds", 1e9],
]);

function unitFor(value: number, scale: Scale): Scale[number] {
  return scale.find(([size]) => Math.abs(value) >= size) ?? [1, scale.at(-1)?.[1] ?? ""];
}

function scaled(value: number, scale: Scale): string {
  const [size, symbol] = unitFor(value, scale);
  const amount = value / size;
  const decimals = size === 1 || amount >= 100 ? 0 : amount >= 10 ? 1 : 2;
  return `${amount.toFixed(decimals)} ${symbol}`;
}

export const formatDuration = (nanoseconds: number) => scaled(nanoseconds, TIME_SCALE);
export const formatBytes = (bytes: number) => scaled(bytes, BYTE_SCALE);
export const formatCount = (count: number) => WHOLE.format(count);

/** A time with as many digits as tell it from one that is `step` away. */
export function formatInstant(nanoseconds: number, step: number): string {
  if (nanoseconds === 0) return "0";
  const [size, symbol] = unitFor(nanoseconds, TIME_SCALE);
  const decimals = Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9);
  return `${(nanoseconds / size).toFixed(Math.max(decimals, 0))} ${symbol}`;
}

export function formatWeight(value: number, unit: string): string {
  const nanoseconds = NANOSECONDS_IN.get(unit);
  if (value === 0) return "0";
  if (nanoseconds) return formatDuration(value * nanoseconds);
  if (unit === "bytes") return formatBytes(value);
  return (Math.abs(value) < COMPACT_FROM ? WHOLE : COMPACT).format(value);
}

export function formatShare(part: number, whole: number): string {
  const percent = whole === 0 ? 0 : (100 * part) / whole;
  if (percent > 0 && percent < 0.05) return "<0.1%";
  return `${percent.toFixed(percent === 0 || percent >= 99.95 ? 0 : 1)}%`;
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${formatCount(count)} ${count === 1 ? one : many}`;
}

/** The core's messages are clauses. One that starts with a file's name keeps its spelling. */
export function sentence(clause: string): string {
  const text = printable(clause).replace(/^[a-z](?=[a-z]* )/, (letter) => letter.toUpperCase());
  return /[.?]$/.test(text) ? text : `${text}.`;
}

/** Without what would break a line, turn text around or be invalid in XML. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}\u2028\u2029\ufffe\uffff]/gu, "\ufffd");
}

/** Where a C++ name's list of parameters starts; its length if it has none. */
export function parametersAt(name: string): number {
  if (!/\)( const)?$/.test(name)) return name.length;
  for (let at = name.lastIndexOf(")"), depth = 0; at > 0; at--) {
    if (name[at] === ")") depth++;
    if (name[at] === "(" && --depth === 0) return name[at - 1] === " " ? name.length : at;
  }
  return name.length;
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
