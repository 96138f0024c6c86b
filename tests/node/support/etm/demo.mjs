// A program with every kind of call, its library, and a toy kernel.
import {
  aboveDepth,
  assemble,
  barrier,
  call,
  callOneOf,
  exceptionReturn,
  guarded,
  jumpTo,
  longjmp,
  maybe,
  repeat,
  systemCall,
  tailCall,
  work,
} from "./program.mjs";

/** The functions that its threads start in. */
export const THREADS = ["main", "compute_worker", "parser_worker", "sort_worker"];

/** The program and its library. `sets` are their instruction sets. */
export function demoImages(sets = ["a64", "a64"], rounds = 12) {
  const base = sets[0] === "a64" ? 0x55_0000_0000n : 0n;
  const program = assemble({
    path: "/data/local/tmp/threads",
    start: base + 0x4001_1000n,
    set: sets[0],
    functions: {
      main: [work(9), call("load_settings"), repeat(rounds, work(2), call("run_frame")), work(1)],
      load_settings: [work(4), repeat(3, call("read_file"), call("parse_list"))],
      read_file: [work(3), systemCall, work(2)],
      run_frame: [work(5), call("layout"), call("draw"), maybe(0.5, call("read_file")), barrier],
      layout: [work(6), repeat(3, aboveDepth(6, maybe(0.6, call("layout"))), call("measure_text"))],
      measure_text: [repeat(5, work(4)), tailCall("hash_stub")],
      draw: [repeat(6, work(3), callOneOf("draw_line", "draw_text", "draw_image"))],
      draw_line: [repeat(30, work(2))],
      draw_text: [work(4), call("measure_text"), work(12)],
      draw_image: [repeat(4, call("draw_line")), work(3)],

      compute_worker: [work(3), repeat(rounds, call("fib"), maybe(0.3, systemCall)), work(1)],
      fib: [work(3), aboveDepth(8, maybe(0.85, call("fib"), work(2), call("fib"))), work(1)],

      parser_worker: [work(3), repeat(4 * rounds, call("try_parse")), work(1)],
      try_parse: [work(2), guarded(call("parse_checked")), work(2)],
      parse_checked: [call("parse_list"), maybe(0.4, call("reject"))],
      parse_list: [work(3), repeat(3, call("parse_value"))],
      parse_value: [work(7), aboveDepth(7, maybe(0.25, tailCall("parse_list")))],
      reject: [work(2), maybe(0.5, call("longjmp")), call("throw_error"), work(1)],
      setjmp: [work(6)],
      longjmp: [work(6), longjmp("br")],
      throw_error: [work(14), longjmp("ret")],

      sort_worker: [work(3), repeat(rounds, call("sort_stub"), call("read_file")), work(1)],
      compare: [work(3), maybe(0.2, work(5))],
      sort_stub: [work(3), jumpTo("lib_sort")],
      hash_stub: [work(3), jumpTo("lib_hash")],
    },
  });
  const library = assemble({
    path: "/data/local/tmp/libdemo.so",
    start: 2n * base + 0x7001_1000n,
    set: sets[1],
    functions: {
      lib_sort: [work(8), repeat(6, call("lib_partition"))],
      lib_partition: [repeat(5, work(2), callOneOf("compare"), maybe(0.5, call("lib_swap")))],
      lib_swap: [work(4)],
      lib_hash: [repeat(8, work(3))],
    },
  });
  return [program, library];
}

export function demoKernel() {
  return assemble({
    path: "[kernel.kallsyms]",
    start: 0xffff_ffd2_4801_1000n,
    functions: {
      vector: [work(8), callOneOf("handle_call", "handle_timer"), work(4), exceptionReturn],
      handle_call: [work(5), maybe(0.5, call("take_lock"))],
      handle_timer: [repeat(3, call("take_lock"))],
      take_lock: [work(2), maybe(0.2, repeat(4, work(1)))],
    },
  });
}

/** The names under which a user would have the binaries, and their content. */
export function filesOf(images) {
  const nameOf = (path) => (path.startsWith("[") ? "vmlinux" : path.split("/").at(-1));
  return Object.fromEntries(images.map(({ path, file }) => [nameOf(path), file]));
}
