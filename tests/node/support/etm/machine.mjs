// Runs assembled programs, and notes what a decoder of their trace must find.
import { CODE_ADDRESS, CODE_OFFSET } from "./program.mjs";

export const [SYSTEM_CALL, IRQ] = [2, 14];
export const INDIRECT = ["br", "blr", "ret", "eret"];

/** Numbers from 0 to 1, the same for the same seed. */
export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b9) | 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

export function addTo(counts, key, amount = 1) {
  counts.set(key, (counts.get(key) ?? 0) + amount);
}

/** The run-time address of a place, which is an `image` and an index `at` into its code. */
export function addressOf({ image, at }) {
  return image.start + BigInt(image.code[at].offset);
}

/**
 * Runs a thread from `entry` until that returns. Gives its `steps`, and in `calls` how often each
 * path was entered. A step is `count` instructions from the place `first`, which end in the
 * waypoint `op` or in an `exception`; `next` is where the thread goes on, or would have.
 * With a function `vector` in `images`, exceptions run that.
 */
export function run(images, entry, random, interruptChance) {
  const find = (name) => {
    const image = images.find(({ entries }) => entries.has(name));
    return image && { image, at: image.entries.get(name) };
  };
  const [steps, calls, frames] = [[], new Map(), []];
  const enter = (name, back) => {
    const path = frames.length > 0 ? `${frames.at(-1).path};${name}` : name;
    frames.push({ path, back, turns: new Map() });
    addTo(calls, path);
    return find(name);
  };
  const follow = (instruction, after) => {
    const { op, to, skip, isTaken, isGuard, isLongjmp } = instruction;
    const frame = frames.at(-1);
    if (isLongjmp) {
      while (!frames.at(-1).guard) frames.pop();
      frames.at(-1).isCaught = true;
      return frames.at(-1).guard;
    }
    if (isGuard) Object.assign(frame, { guard: after, isCaught: false });
    if (to) {
      const name = to[Math.floor(random() * to.length)];
      return enter(name, op === "bl" || op === "blr" ? after : frames.pop().back);
    }
    if (op === "ret" || op === "eret") return frames.pop().back;
    if (op === "isb") return after;
    return (
      isTaken({ random, frame, depth: frames.length }) && { ...after, at: after.at - 1 + skip }
    );
  };

  let first = enter(entry);
  let place = first;
  const end = (step, next) => {
    steps.push({ first, count: place.at - first.at, next, ...step });
    first = next;
    place = next;
  };
  const raise = (exception) => {
    end({ exception }, place);
    if (!find("vector")) return;
    first = enter("vector", place);
    place = first;
  };
  for (;;) {
    const isUser = place.image.start < 2n ** 63n;
    if (isUser && steps.length > 0 && random() < interruptChance) raise(IRQ);
    const instruction = place.image.code[place.at];
    if (instruction.op === "ret" && frames.length === 1) {
      end({ exception: IRQ }, place);
      return { steps, calls };
    }
    place = { image: place.image, at: place.at + 1 };
    if (instruction.op === "svc") raise(SYSTEM_CALL);
    else if (instruction.op !== "nop") {
      const target = follow(instruction, place);
      end({ op: instruction.op, isTaken: Boolean(target) }, target || place);
    }
  }
}

/** The AutoFDO text of one binary, or with `bolt` its BOLT text. */
export function profileOf(image, steps, { bolt = false } = {}) {
  const base = bolt ? CODE_ADDRESS : CODE_OFFSET;
  const [ranges, jumps] = [new Map(), new Map()];
  const at = (index) => base + image.code[index].offset;
  for (const { first, count, op, isTaken, next } of steps) {
    if (first.image !== image || count === 0) continue;
    const last = at(first.at + count - 1);
    addTo(ranges, at(first.at) * 2 ** 24 + last);
    if (isTaken && op !== "isb")
      addTo(jumps, last * 2 ** 24 + (INDIRECT.includes(op) ? 0 : at(next.at)));
  }
  const rows = (counts, format) =>
    [...counts]
      .sort(([a], [b]) => a - b)
      .map(([key, n]) =>
        format(Math.floor(key / 2 ** 24).toString(16), (key % 2 ** 24).toString(16), n),
      );
  const tables = bolt
    ? [
        rows(ranges, (a, b, n) => `F ${a} ${b} ${n}`),
        rows(jumps, (a, b, n) => `B ${a} ${b} ${n} 0`),
      ]
    : [
        ranges.size,
        rows(ranges, (a, b, n) => `${a}-${b}:${n}`),
        0,
        jumps.size,
        rows(jumps, (a, b, n) => `${a}->${b}:${n}`),
      ];
  const comments = [`// build_id: 0x${image.buildId.toString("hex")}`, `// ${image.path}`];
  return `${[...tables.flat(), ...comments].join("\n")}\n${bolt ? "" : "\n"}`;
}
