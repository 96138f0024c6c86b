// Writes ETMv4 and ETE packets, and CoreSight frames.
import { u32, u64 } from "../fields.mjs";
import { addressOf, INDIRECT } from "./machine.mjs";

export const NANOSECONDS_PER_TICK = 40;
const FIRST_TICK = 123_456_789;
const SYNC = [...Array(11).fill(0), 0x80, 0x01, 0x01, 0x00];
const [TIMESTAMP, TRACE_ON, EXCEPTION, COMMIT, CANCEL, CONTEXT] = [
  0x02, 0x04, 0x06, 0x2d, 0x2e, 0x85,
];
const BYTES_BETWEEN_SYNCS = 700;
const NANOSECONDS_BETWEEN_TIMESTAMPS = 200;
const RETURN_STACK_SIZE = 8;

export const ticksAt = (time) => FIRST_TICK + Math.floor(time / NANOSECONDS_PER_TICK);

/**
 * The trace of one CPU, at one instruction a nanosecond. `packets` are `{time, bytes}`.
 * The options are `timestamps`, `returnStack`, `speculation`, `kernel` and `raw` (for ETE, with the
 * tid in the VMID).
 */
export class Tracer {
  packets = [];
  #options;
  #atoms = [];
  #history = [];
  #calls = [];
  #sinceSync = Number.POSITIVE_INFINITY;
  #time = 0;
  #stampedAt = 0;
  #ticks = 0;

  constructor(options) {
    this.#options = options;
  }

  /** Traces a thread's stay on this CPU, and returns when it ends. */
  trace(tid, steps, start) {
    this.#time = start;
    let [isOn, before] = [false, undefined];
    for (const step of steps) {
      const syncs = this.#sinceSync > BYTES_BETWEEN_SYNCS;
      const isNewLevel = before && isKernel(before.first) !== isKernel(step.first);
      if (isOn && !isNewLevel && INDIRECT.includes(before.op)) this.#target(before, step.first);
      if (isOn && isNewLevel) this.#context(tid, step.first);
      if (syncs) this.#sync();
      if (!isOn) this.#put([TRACE_ON]);
      if (syncs || !isOn) {
        this.#calls = [];
        this.#context(tid, step.first);
        this.#timestamp();
      }
      this.#step(step);
      isOn = !step.exception || this.#options.kernel;
      before = step;
    }
    this.#put([]);
    return this.#time;
  }

  #step({ first, count, op, isTaken, exception, next }) {
    this.#time += count;
    if (exception) {
      this.#put([EXCEPTION, (exception << 1) | 1]);
      this.#address(next);
      this.#commit(1);
    } else {
      this.#atoms.push(Number(isTaken));
    }
    if (op === "bl" || op === "blr") {
      const back = addressOf({ ...first, at: first.at + count });
      this.#calls = [back, ...this.#calls].slice(0, RETURN_STACK_SIZE);
    }
    if (this.#time - this.#stampedAt > NANOSECONDS_BETWEEN_TIMESTAMPS) this.#timestamp();
  }

  #target({ op }, place) {
    const isKnown =
      this.#options.returnStack && op !== "blr" && this.#calls[0] === addressOf(place);
    if (isKnown) this.#calls.shift();
    else this.#address(place);
  }

  #sync() {
    this.#put(SYNC);
    [this.#sinceSync, this.#history, this.#ticks] = [0, [], 0];
  }

  #context(tid, place) {
    const is64 = place.image.set === "a64";
    const info = (this.#options.raw ? 0x60 : 0xa0) | (is64 ? 0x10 : 0) | Number(isKernel(place));
    const header = CONTEXT + Number(place.image.set === "t32");
    this.#put([header, ...longAddress(place), info, ...u32(tid)]);
    this.#history = [addressOf(place), ...this.#history.slice(0, 2)];
  }

  #address(place) {
    const [address, thumb] = [addressOf(place), Number(place.image.set === "t32")];
    const changed = address ^ this.#history[0];
    const low = Number(address & 0x1ffffn) >> (2 - thumb);
    if (this.#history.includes(address)) this.#put([0x90 + this.#history.indexOf(address)]);
    else if (changed < 512 >> thumb) this.#put([0x95 + thumb, low & 0x7f]);
    else if (changed < 0x20000 >> thumb)
      this.#put([0x95 + thumb, (low & 0x7f) | 0x80, (low >> 7) & 0xff]);
    else if (changed < 2 ** 32) this.#put([0x9a + thumb, ...longAddress(place).slice(0, 4)]);
    else this.#put([0x9d + thumb, ...longAddress(place)]);
    this.#history = [address, ...this.#history.slice(0, 2)];
  }

  /** Only the low bits that have changed. */
  #timestamp() {
    this.#stampedAt = this.#time;
    if (!this.#options.timestamps) return;
    const bytes = [];
    let [now, last] = [BigInt(ticksAt(this.#time)), BigInt(this.#ticks)];
    do {
      bytes.push(Number(now & 0x7fn) | 0x80);
      [now, last] = [now >> 7n, last >> 7n];
    } while (now !== last);
    bytes.push(bytes.pop() & 0x7f);
    this.#put([TIMESTAMP, ...bytes]);
    this.#ticks = ticksAt(this.#time);
  }

  #commit(count) {
    if (this.#options.speculation) this.#write([COMMIT, count]);
  }

  #put(bytes) {
    while (this.#atoms.length > 0) {
      const taken = [...this.#atoms.slice(0, 23), 0].indexOf(0);
      const isRun = taken >= 3 && taken < this.#atoms.length;
      const group = this.#atoms.splice(0, isRun ? taken + 1 : 3);
      const bits = group.reduce((sum, atom, at) => sum | (atom << at), 0);
      if (isRun) this.#write([(group.at(-1) ? 0xc0 : 0xe0) + group.length - 4]);
      else this.#write([[0xf6, 0xd8, 0xf8][group.length - 1] | bits]);
      this.#commit(group.length);
      // A branch that was only guessed at, and is taken back.
      if (this.#options.speculation && bits === 1) this.#write([0xf7, CANCEL, 1]);
    }
    this.#write(bytes);
  }

  #write(bytes) {
    this.packets.push({ time: this.#time, bytes });
    this.#sinceSync += bytes.length;
  }
}

const isKernel = (place) => place.image.start >= 2n ** 63n;

function longAddress(place) {
  const address = addressOf(place);
  const low = Number(address & 0xffffn);
  const first =
    place.image.set === "t32" ? [(low >> 1) & 0x7f, low >> 8] : [(low >> 2) & 0x7f, low >> 9];
  return [...first, ...u64(address).subarray(2)];
}

/** Packs `[trace id, byte]` pairs into frames, and fills the last with the null id. */
export function framed(items) {
  const frames = [];
  let [next, id] = [0, undefined];
  const peek = (ahead) => items[next + ahead] ?? [0, 0];
  while (next < items.length) {
    const frame = Buffer.alloc(16);
    for (let at = 0; at < 16; at += 2) {
      const changesLater = at < 14 && peek(0)[0] === id && peek(1)[0] !== id;
      let flag = Number(changesLater);
      if (changesLater || peek(0)[0] !== id) {
        id = peek(flag)[0];
        frame[at] = (id << 1) | 1;
      } else {
        [frame[at], flag] = [peek(0)[1] & 0xfe, peek(0)[1] & 1];
        next++;
      }
      frame[15] |= flag << (at / 2);
      if (at === 14) break;
      frame[at + 1] = peek(0)[1];
      next++;
    }
    frames.push(frame);
  }
  return Buffer.concat(frames);
}
