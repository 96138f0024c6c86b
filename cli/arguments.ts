// node:util's parseArgs cannot do what the replaced tools' flags need: several values after one flag.
import { TracemillError } from "../worker/error.js";
import { nearest } from "./suggest.js";

export interface Flag {
  /** Without dashes. One letter takes one dash, and a longer name two. */
  name: string;
  aliases?: readonly string[];
  /** `many` takes the words up to the next flag; `each` takes one, and can be repeated. */
  takes: "nothing" | "one" | "each" | "many";
  placeholder?: string;
  /** The heading that it has in the help. */
  group: string;
  help: string;
}

export interface Arguments {
  positionals: string[];
  /** By each given flag's name. */
  values: Map<string, string[]>;
}

export function usageError(message: string, remedy: string): TracemillError {
  return new TracemillError("usage", message, remedy);
}

export function dashed(name: string): string {
  return name.length === 1 ? `-${name}` : `--${name}`;
}

export function spellingsOf(flag: Flag): string[] {
  return [flag.name, ...(flag.aliases ?? [])].map(dashed);
}

export function parseArguments(words: readonly string[], flags: readonly Flag[]): Arguments {
  const parsed: Arguments = { positionals: [], values: new Map() };
  const rest = words.toReversed();
  for (let word = rest.pop(); word !== undefined; word = rest.pop()) {
    if (word === "--") {
      parsed.positionals = parsed.positionals.concat(rest.splice(0).reverse());
    } else if (isFlag(word)) {
      const [spelling = "", attached] = word.split(/=(.*)/s);
      const flag = findFlag(spelling, flags);
      const values = attached === undefined ? takeValues(flag, rest) : [attached];
      const earlier = parsed.values.get(flag.name) ?? [];
      checkValues(flag, spelling, values, earlier);
      parsed.values.set(flag.name, flag.takes === "one" ? values : earlier.concat(values));
    } else {
      parsed.positionals.push(word);
    }
  }
  return parsed;
}

function isFlag(word: string): boolean {
  return /^-[^\d]/.test(word);
}

function findFlag(spelling: string, flags: readonly Flag[]): Flag {
  // The replaced tools mix both separators, so nobody should have to remember which.
  const plain = (text: string) => text.replaceAll("_", "-");
  const flag = flags.find((each) => spellingsOf(each).map(plain).includes(plain(spelling)));
  if (flag) return flag;
  const meant = nearest(spelling, flags.flatMap(spellingsOf));
  const remedy = meant ? `Did you mean ${meant}?` : "Add --help to see the options.";
  throw usageError(`there is no option ${spelling}`, remedy);
}

function takeValues({ takes }: Flag, rest: string[]): string[] {
  const most = { nothing: 0, one: 1, each: 1, many: Number.POSITIVE_INFINITY }[takes];
  const values: string[] = [];
  for (let next = rest.at(-1); next !== undefined && values.length < most; next = rest.at(-1)) {
    if (isFlag(next)) break;
    values.push(next);
    rest.pop();
  }
  return values;
}

function checkValues(flag: Flag, spelling: string, values: string[], earlier: string[]): void {
  if (flag.takes === "nothing") {
    if (values.length > 0) throw usageError(`${spelling} takes no value`, "Write it alone.");
  } else if (values.length === 0 || values.includes("")) {
    const form = `${spelling} ${flag.placeholder}`;
    const remedy = `Write it as ${form}, or with "=" between if the value starts with a dash.`;
    throw usageError(`${spelling} needs a value`, remedy);
  } else if (flag.takes === "one" && earlier.length > 0 && earlier[0] !== values[0]) {
    throw usageError(`${spelling} is given twice, with different values`, "Keep one of them.");
  }
}
