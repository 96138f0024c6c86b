// Writes one list of events in each of OpenHarmony's formats.
//
// An event is `{time, cpu, thread, kind, values, flags}`. Its time is in nanoseconds, its thread is
// `{tid, tgid, name}`, and its values are those of the kind's fields. Events are in time order.
import { joined, u8, u16, u32, u64, zeros } from "./fields.mjs";

export const IDLE = { tid: 0, tgid: 0, name: "<idle>" };

/** Flag columns, with the flags and preempt count that give them. */
export const FLAGS = { "....": [0, 0], "d..2": [1, 2], dNh1: [0x2d, 1], ".nsf": [0x14, 15] };

const PAGE = 4096;
const STATES = { 0: "R", 1: "S", 2: "D", 256: "R+" };
const dynamic = (field, hm) =>
  hm ? `((char *)REC + (REC->__data_loc_${field} & 0xffff))` : `__get_str(${field})`;

/** `number` is the kind's in OHOSPROF. `print` gives its print format for either kernel. */
const KINDS = {
  mark: {
    name: "print",
    number: 1109,
    fields: { ip: "long", buf: "text" },
    print: (hm) => (hm ? `"%s", ${dynamic("buf", hm)}` : `"%ps: %s", REC->ip, __get_str(buf)`),
    text: (_, mark) => mark,
  },
  switch: {
    name: "sched_switch",
    number: 2417,
    fields: {
      a: "comm",
      a_tid: "int",
      a_prio: "int",
      state: "long",
      b: "comm",
      b_tid: "int",
      b_prio: "int",
    },
    print: (hm) =>
      `"prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s%s" " ==> next_comm=%s next_pid=%d ` +
      `next_prio=%d", REC->a, REC->a_tid, REC->a_prio, ` +
      (hm
        ? `hm_trace_tcb_state2str(REC->state), ""`
        : `REC->state & 3 ? __print_flags(REC->state, "|", {1, "S"}, {2, "D"}) : "R", ` +
          `REC->state >> 8 ? "+" : ""`) +
      ", REC->b, REC->b_tid, REC->b_prio",
    text: (a, aTid, aPrio, state, b, bTid, bPrio) =>
      `prev_comm=${a} prev_pid=${aTid} prev_prio=${aPrio} prev_state=${STATES[state]} ==> ` +
      `next_comm=${b} next_pid=${bTid} next_prio=${bPrio}`,
  },
  wakeup: {
    name: "sched_wakeup",
    number: 2420,
    fields: { comm: "comm", pid: "int", prio: "int", success: "int", cpu: "int" },
    print: () =>
      `"comm=%s pid=%d prio=%d target_cpu=%03d", REC->comm, REC->pid, REC->prio, REC->cpu`,
    text: (comm, pid, prio, _, cpu) =>
      `comm=${comm} pid=${pid} prio=${prio} target_cpu=${padded(cpu, 3)}`,
  },
  frequency: powerKind("cpu_frequency", 2003),
  idle: powerKind("cpu_idle", 2005),
  irq: {
    name: "irq_handler_entry",
    number: 1500,
    fields: { irq: "int", name: "text" },
    print: (hm) => `"irq=%d name=%s", REC->irq, ${dynamic("name", hm)}`,
    text: (irq, name) => `irq=${irq} name=${name}`,
  },
  irqExit: {
    name: "irq_handler_exit",
    number: 1501,
    fields: { irq: "int", ret: "int" },
    print: () => `"irq=%d ret=%s", REC->irq, REC->ret ? "handled" : "unhandled"`,
    text: (irq, ret) => `irq=${irq} ret=${ret ? "handled" : "unhandled"}`,
  },
};

function powerKind(name, number) {
  return {
    name,
    number,
    fields: { state: "int", cpu_id: "int" },
    print: () => `"state=%u cpu_id=%u", REC->state, REC->cpu_id`,
    text: (state, cpu) => `state=${state} cpu_id=${cpu}`,
  };
}

function padded(number, digits) {
  return String(number).padStart(digits, "0");
}

/** As the device prints them. */
export function asText(events) {
  const lines = events.map(({ time, cpu, thread, kind, values, flags = "...." }) => {
    const micros = Math.round(time / 1000);
    const label = `${thread.name.padStart(16)}-${String(thread.tid).padEnd(5)}`;
    const tgid = String(thread.tgid || "-----").padStart(5);
    const seconds = `${Math.floor(micros / 1e6)}.${padded(micros % 1e6, 6)}`;
    const name = kind === "mark" ? "tracing_mark_write" : KINDS[kind].name;
    return `${label} (${tgid}) [${padded(cpu, 3)}] ${flags} ${seconds}: ${name}: ${KINDS[kind].text(...values)}\n`;
  });
  return `# tracer: nop\n#\n${lines.join("")}`;
}

function threadsOf(events) {
  return [...new Set(events.map((event) => event.thread))].filter((thread) => thread.tid !== 0);
}

function byCpu(events) {
  const lists = [];
  for (const event of events) {
    lists[event.cpu] ??= [];
    lists[event.cpu].push(event);
  }
  return lists;
}

const sizeOf = (type, longSize) => ({ int: 4, text: 4, comm: 16, long: longSize })[type];
const idOf = (kind) => 300 + Object.keys(KINDS).indexOf(kind);

function formatFile(kind, hm, longSize) {
  let offset = 8;
  const fields = Object.entries(KINDS[kind].fields).map(([name, type]) => {
    const special = { text: `__data_loc char[] ${name}`, comm: `char ${name}[16]` };
    const size = sizeOf(type, longSize);
    offset += size;
    return `\tfield:${special[type] ?? `${type} ${name}`};\toffset:${offset - size};\tsize:${size};\tsigned:1;\n`;
  });
  return (
    `name: ${KINDS[kind].name}\nID: ${idOf(kind)}\nformat:\n` +
    `\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n${fields.join("")}\n` +
    `print fmt: ${KINDS[kind].print(hm)}\n`
  );
}

function recordOf({ thread, kind, values, flags = "...." }, longSize) {
  const types = Object.values(KINDS[kind].fields);
  const fixedSize = types.reduce((size, type) => size + sizeOf(type, longSize), 8);
  const text = types.includes("text") ? joined(values[types.indexOf("text")], zeros(1)) : zeros(0);
  const fields = types.map((type, at) => {
    if (type === "text") return u16(fixedSize, text.length);
    if (type === "comm") return Buffer.concat([Buffer.from(values[at])], 16);
    return (sizeOf(type, longSize) === 4 ? u32 : u64)(values[at]);
  });
  return joined(u16(idOf(kind)), u8(...FLAGS[flags]), u32(thread.tid), fields, text);
}

const aligned = (bytes) => joined(bytes, zeros(-bytes.length & 3));

/** Groups a CPU's events. `frame` gives an event's bytes, or nothing if it needs a new page. */
function pagesOf(events, frame) {
  const pages = [];
  for (const event of events) {
    let page = pages.at(-1);
    let bytes = page && frame(event, page);
    if (!bytes || page.body.length + bytes.length > PAGE - 50) {
      page = { cpu: event.cpu, start: event.time, last: event.time, body: zeros(0) };
      pages.push(page);
      bytes = frame(event, page);
    }
    Object.assign(page, { last: event.time, body: joined(page.body, bytes) });
  }
  return pages;
}

function rawFile(events, hm, longSize, pageSections) {
  const section = (type, ...parts) => [u32(type, joined(parts).length), joined(parts)];
  const threads = threadsOf(events);
  return joined(
    [u16(0xdf49, hm ? 1 : 0, 1, 0), u32(0)],
    section(
      1,
      Object.keys(KINDS).map((kind) => formatFile(kind, hm, longSize)),
    ),
    pageSections.map(([type, page]) => section(type, Buffer.concat([page], PAGE))),
    section(
      2,
      threads.map(({ tid, name }) => `${tid} ${name}\n`),
    ),
    section(
      3,
      threads.map(({ tid, tgid }) => `${tid} ${tgid}\n`),
    ),
  );
}

/** Pages come in the order that they were filled. */
function allPages(events, frame) {
  return byCpu(events)
    .flatMap((list) => pagesOf(list, frame))
    .sort((a, b) => a.last - b.last);
}

export function asHongMengPages(events) {
  const pages = allPages(events, (event, { start }) => {
    const record = recordOf(event, 8);
    if (event.time - start >= 2 ** 32) return undefined;
    return joined(u32(event.time - start), u16(record.length), aligned(record));
  });
  const staleBytes = Buffer.alloc(20, 0x55);
  const sections = pages.map(({ cpu, start, body }) => [
    4,
    joined(u64(start, 4046), u8(cpu), body, zeros(6), staleBytes),
  ]);
  return rawFile(events, true, 8, sections);
}

/** `longSize` is 4 for a 32-bit kernel. */
export function asLinuxPages(events, longSize = 8) {
  const pages = allPages(events, (event, { last }) => {
    const record = aligned(recordOf(event, longSize));
    const [high, low] = [Math.floor((event.time - last) / 2 ** 27), (event.time - last) % 2 ** 27];
    const extension = high > 0 ? u32(low * 32 + 30, high) : zeros(0);
    const delta = high > 0 ? 0 : low * 32;
    const header =
      record.length <= 112 ? u32(delta + record.length / 4) : u32(delta, record.length + 4);
    return joined(extension, header, record);
  });
  const long = longSize === 4 ? u32 : u64;
  const sections = pages.map(({ cpu, start, body }) => [
    4 + cpu,
    joined(u64(start), long(body.length), body),
  ]);
  return rawFile(events, false, longSize, sections);
}

function varint(value) {
  const bytes = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest >= 0x80n; rest >>= 7n) bytes.push(Number(rest & 0x7fn) | 0x80);
  return Buffer.from([...bytes, Number(rest)]);
}

/** A protobuf field, which is left out if it is 0. */
export function field(number, value) {
  if (typeof value === "number")
    return value === 0 ? zeros(0) : joined(varint(number * 8), varint(value));
  return joined(varint(number * 8 + 2), varint(joined(value).length), joined(value));
}

/** A block of an OHOSPROF file. `clocks` are the boot and the monotonic one, read at once. */
export function profilerBlock(type, payload, [boot, monotonic] = [0, 0]) {
  const header = joined(
    "OHOSPROF",
    u64(1024 + payload.length),
    zeros(40),
    u32(type),
    u64(boot, 0, 0, monotonic),
  );
  return joined(Buffer.concat([header], 1024), payload);
}

export function pluginMessage(plugin, ...data) {
  const envelope = joined(field(1, plugin), field(3, joined(data)));
  return joined(u32(envelope.length), envelope);
}

/** One message for each CPU, and then the threads' names. */
export function asProfilerFile(events, clocks) {
  const encode = ({ time, thread, kind, values, flags = "...." }) =>
    field(2, [
      field(1, time),
      field(2, thread.tgid),
      field(
        50,
        [...FLAGS[flags], thread.tid].map((value, at) => field(2 + at, value)),
      ),
      field(
        KINDS[kind].number,
        values.map((value, at) => field(1 + at, value)),
      ),
    ]);
  const batches = byCpu(events).flatMap((list, cpu) => [
    field(2, [field(1, cpu), ...list.map(encode)]),
  ]);
  const names = threadsOf(events).map(({ tid, name }) => field(8, [field(1, tid), field(2, name)]));
  const messages = [...batches, joined(names)].map((data) => pluginMessage("ftrace-plugin", data));
  return profilerBlock(0, joined(messages), clocks);
}
