import { test } from "node:test";
import { joined } from "../support/fields.mjs";
import { zstdRepeating } from "../support/made_archives.mjs";
import { callPacket, classicTrace, packetTrace, threadPacket } from "../support/made_art.mjs";
import { expectRefusal, METHOD } from "./capped.mjs";

test("ART: open calls", () => {
  expectRefusal(/limit of 1000000 open calls/, classicTrace([METHOD], Array(1_000_001).fill(0)));
});

test("ART: threads", () => {
  const tids = Array.from({ length: 200_001 }, (_, index) => index + 1);
  expectRefusal(/limit of 200000 threads/, packetTrace(tids.map(callPacket)));
  expectRefusal(/limit of 200000 threads/, packetTrace(tids.map((tid) => threadPacket(tid, ""))));
});

test("ART: methods", () => {
  const ids = Array.from({ length: 2_000_001 }, (_, index) => index.toString(16));
  expectRefusal(/limit of 2000000 methods/, `*version\n3\n*methods\n${ids.join("\t\t\n")}\t\t\n`);
});

test("ART: a line of its tables", () => {
  expectRefusal(
    /limit of 1048576 bytes in a line/,
    classicTrace([["A".repeat(2 ** 20), "a"]], [0]),
  );
});

test("ART: all its names", () => {
  const renamings = joined(["a", "b"].map((letter) => `7\t${letter.repeat(500)}\n`));
  const trace = zstdRepeating(Buffer.from("*version\n3\n*threads\n"), renamings, 530_000);
  expectRefusal(/limit of 536870912 bytes of names/, trace, { mebibytes: 640 });
});
