// Makes hitrace inputs that the generator cannot, from the lines of one that it has made: an OHOSPROF
// file, and a trace that runs several times through the same stacks. A longer run of the generator
// would not do for that, since it names each slice at random.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { u32 } from "../node/support/fields.mjs";
import {
  asHongMengPages,
  asLinuxPages,
  asText,
  profilerBlock,
} from "../node/support/made_hitrace.mjs";

const LINE = /^ *(.*)-(\d+) +\( *([\d-]+)\) \[(\d+)\] \S+ +(\d+)\.(\d+): (\w+): (.*)$/gm;
const ROUND_SECONDS = 100; // Longer than the generator's traces.
const PAGE = 4096;

/** Text is in Latin-1 throughout, so that it passes as bytes. */
function* eventsOf(lines) {
  for (const [, name, tid, tgid, cpu, seconds, micros, kind, body] of lines.matchAll(LINE)) {
    const thread = { name, tid: Number(tid), tgid: Number(tgid) || 0 };
    yield { time: 1e9 * seconds + 1e3 * micros, cpu: Number(cpu), thread, kind, body };
  }
}

/** End marks for the slices that are left open, so that the next round does not nest in them. */
function closingMarks(lines) {
  const open = new Map();
  let end = 0;
  for (const { time, thread, kind, body } of eventsOf(lines)) {
    end = time;
    if (kind !== "tracing_mark_write") continue;
    if (!open.has(thread.tid)) open.set(thread.tid, []);
    if (body.startsWith("B|")) open.get(thread.tid).push(thread);
    if (body.startsWith("E|")) open.get(thread.tid).pop();
  }
  return [...open.values()].flat().map(({ name, ...ids }, at) => {
    const thread = { ...ids, name: String(Buffer.from(name, "latin1")) };
    return {
      time: end + 1000 * (at + 1),
      cpu: 0,
      thread,
      kind: "mark",
      values: [0, `E|${ids.tgid}|`],
    };
  });
}

/** The threads that are on a CPU as one round ends, and gone with no switch as the next begins. */
export function countStoppedUnseen(lines) {
  const cpus = new Map();
  for (const { cpu, kind, body } of eventsOf(lines)) {
    if (kind !== "sched_switch") continue;
    const [, previous, next] = /prev_pid=(\d+).*next_pid=(\d+)/.exec(body);
    cpus.set(cpu, { first: cpus.get(cpu)?.first ?? previous, last: next });
  }
  return [...cpus.values()].filter(({ first, last }) => last !== "0" && last !== first).length;
}

function delayedText(text, seconds) {
  return text.replace(/ (\d+)(?=\.\d{6}: )/g, (_, whole) => ` ${Number(whole) + seconds}`);
}

/** The sections of a raw file. Its tables are left out of every round but the first. */
function delayedSections(file, seconds) {
  const sections = [];
  for (let at = 12, end; at < file.length; at = end) {
    end = at + 8 + file.readUInt32LE(at + 4);
    const section = Buffer.from(file.subarray(at, end));
    const hasPages = section[0] >= 4 && section[0] < 30;
    for (let page = 8; hasPages && page < section.length; page += PAGE) {
      section.writeBigUInt64LE(section.readBigUInt64LE(page) + BigInt(1e9 * seconds), page);
    }
    if (hasPages || seconds === 0) sections.push(section);
  }
  return Buffer.concat(sections);
}

const startsOf = (rounds) => Array.from({ length: rounds }, (_, round) => round * ROUND_SECONDS);

/** Rewrites the trace at `path`, whose events are the `lines`. Every slice then has its end. */
export function repeatTrace(kind, path, lines, rounds) {
  const [trace, closing] = [readFileSync(path), closingMarks(lines)];
  if (kind === "text") {
    const text = Buffer.concat([trace, Buffer.from(asText(closing))]).toString("latin1");
    writeFileSync(path, "");
    for (const start of startsOf(rounds)) appendFileSync(path, delayedText(text, start), "latin1");
    return;
  }
  const parts = [trace, (kind === "hm" ? asHongMengPages : asLinuxPages)(closing)];
  writeFileSync(path, trace.subarray(0, 12));
  for (const start of startsOf(rounds)) {
    for (const part of parts) appendFileSync(path, delayedSections(part, start));
  }
}

function varint(value) {
  // A priority, which is never below -128.
  if (value < 0) return `${String.fromCharCode(256 + value)}${"\xff".repeat(8)}\x01`;
  return value < 128
    ? String.fromCharCode(value)
    : String.fromCharCode(128 + (value % 128)) + varint(Math.floor(value / 128));
}

/** As the tests' own `field`, but on strings: with buffers a million events take minutes. */
function field(number, value) {
  if (!value) return "";
  return typeof value === "number"
    ? varint(8 * number) + varint(value)
    : varint(8 * number + 2) + varint(value.length) + value;
}

const STATES = { R: 0, S: 1, D: 2, "R+": 256 };

/** By kind: its field number, and a pattern whose groups are named by theirs. "s" marks text. */
const BODIES = {
  tracing_mark_write: [1109, /(?<s2>.*)/],
  sched_switch: [
    2417,
    /=(?<s1>.*) prev_pid=(?<n2>\d+) prev_prio=(?<n3>\S+) prev_state=(?<n4>\S+) ==> next_comm=(?<s5>.*) next_pid=(?<n6>\d+) next_prio=(?<n7>\S+)/,
  ],
  sched_wakeup: [2420, /=(?<s1>.*) pid=(?<n2>\d+) prio=(?<n3>\S+) target_cpu=(?<n5>\d+)/],
  sched_blocked_reason: [4002, /pid=(?<n1>\d+) iowait=(?<n3>\d+) caller=(?<s4>\S+)/],
  cpu_frequency: [2003, /=(?<n1>\d+) cpu_id=(?<n2>\d+)/],
  cpu_idle: [2005, /=(?<n1>\d+) cpu_id=(?<n2>\d+)/],
  clock_set_rate: [2002, /(?<s1>\S+) state=(?<n2>\d+) cpu_id=(?<n3>\d+)/],
  binder_transaction: [
    113,
    /=(?<n1>\d+) \w+=(?<n2>\d+) \w+=(?<n3>\d+) .* flags=(?<n7>\w+) code=(?<n6>\w+)/,
  ],
  binder_transaction_received: [119, /=(?<n1>\d+)/],
  irq_handler_entry: [1500, /=(?<n1>\d+) name=(?<s2>.*)/],
  irq_handler_exit: [1501, /=(?<n1>\d+)/],
  workqueue_execute_start: [3102, /(?<n1>0x\w+): function (?<n2>\w+)/],
  workqueue_execute_end: [3101, /(?<n1>0x\w+)/],
  block_rq_complete: [209, /,(?<n1>\d+) (?<s5>\w+) \(\) (?<n2>\d+) \+ (?<n3>\d+)/],
};

/** All of an event's message but its time. */
function encode({ thread, kind, body }) {
  const [number, pattern] = BODIES[kind];
  const values = Object.entries(pattern.exec(body).groups).map(([key, text]) =>
    field(Number(key[1]), key[0] === "s" ? text : (STATES[text] ?? Number(text))),
  );
  return (
    field(2, thread.tgid) +
    field(3, thread.name) +
    field(50, field(4, thread.tid)) +
    field(number, values.join(""))
  );
}

/** As the plugin does, it takes what each CPU has gathered every 200 ms. */
export function writeProfilerFile(path, lines, rounds) {
  const closing = rounds > 1 ? Buffer.from(asText(closingMarks(lines))).toString("latin1") : "";
  const batches = new Map();
  for (const event of eventsOf(lines + closing)) {
    const key = `${Math.floor(event.time / 200e6)} ${event.cpu}`;
    if (!batches.has(key)) batches.set(key, { cpu: event.cpu, events: [] });
    batches.get(key).events.push([event.time, encode(event)]);
  }
  writeFileSync(path, "");
  for (const start of startsOf(rounds)) {
    const messages = [...batches.values()].flatMap(({ cpu, events }) => {
      const encoded = events.map(([time, rest]) => field(2, field(1, time + 1e9 * start) + rest));
      const envelope =
        field(1, "ftrace-plugin") + field(3, field(2, field(1, cpu) + encoded.join("")));
      return [u32(envelope.length), Buffer.from(envelope, "latin1")];
    });
    appendFileSync(path, profilerBlock(0, Buffer.concat(messages)));
  }
}
