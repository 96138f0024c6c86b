// Steps through a program in QEMU, over GDB's remote protocol.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { tempFolder } from "../support/command.mjs";

const range = (from, to) => Array.from({ length: to - from }, (_, at) => from + at);

/** For each of perf's registers, GDB's number. perf's `sp` and `pc` follow. */
const CPUS = {
  x86_64: { word: 8, order: [...range(0, 8), 16, ...Array(7), ...range(8, 16)], sp: 7, pc: 8 },
  i386: { word: 4, order: [0, 3, 1, 2, 6, 7, 5, 4, 8, ...Array(15)], sp: 7, pc: 8 },
  aarch64: { word: 8, order: range(0, 33), sp: 31, pc: 32 },
  arm: { word: 4, order: range(0, 16), sp: 13, pc: 15 },
};
const [SIGTRAP, SIGUSR1] = ["05", "1e"];

async function connectWhenListening(path, triesLeft = 200) {
  try {
    const socket = connect(path).setEncoding("latin1");
    await once(socket, "connect");
    return socket;
  } catch (error) {
    if (triesLeft === 0) throw error;
    await setTimeout(20);
    return connectWhenListening(path, triesLeft - 1);
  }
}

async function debug(cpu, program) {
  const path = join(tempFolder(), "socket");
  const qemu = spawn(`qemu-${cpu}`, ["-seed", "1", "-g", path, program], {
    env: { PATH: process.env.PATH },
  });
  const socket = await connectWhenListening(path);
  const chunks = socket[Symbol.asyncIterator]();
  const ask = async (command) => {
    const sum = Buffer.from(command).reduce((a, b) => a + b) % 256;
    socket.write(`$${command}#${sum.toString(16).padStart(2, "0")}`);
    for (let reply = ""; ; ) {
      reply += (await chunks.next()).value;
      const packet = /\$(.*)#../.exec(reply);
      if (!packet) continue;
      socket.write("+");
      return packet[1];
    }
  };
  const end = () => {
    socket.destroy();
    qemu.kill("SIGKILL");
  };
  return { ask, end };
}

/**
 * Yields `{pc, registers, stack, isSignalled}` before each instruction, until the caller stops.
 * `isSignalled` says that a signal was delivered in the last step.
 */
export async function* steps(cpu, program) {
  const { word, order, sp, pc } = CPUS[cpu];
  const { ask, end } = await debug(cpu, program);
  try {
    for (let top, isSignalled = false; ; ) {
      const all = Buffer.from(await ask("g"), "hex");
      const read = (at) => (word === 8 ? all.readBigUInt64LE(at) : BigInt(all.readUInt32LE(at)));
      const registers = order.map((number) => (number === undefined ? 0n : read(word * number)));
      top ??= registers[sp] + 16n;
      let stack = "";
      for (let at = registers[sp]; at < top; at += 1024n) {
        const size = top - at < 1024n ? top - at : 1024n;
        stack += await ask(`m${at.toString(16)},${size.toString(16)}`);
      }
      yield { pc: registers[pc], registers, stack: Buffer.from(stack, "hex"), isSignalled };
      const signal = (await ask("s")).slice(1, 3);
      isSignalled = signal === SIGUSR1;
      if (isSignalled) await ask(`vCont;S${signal}`);
      else if (signal !== SIGTRAP) throw new Error(`${program} stopped with signal ${signal}`);
    }
  } finally {
    end();
  }
}
