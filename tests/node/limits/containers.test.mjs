import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { zipOf, zstdOf } from "../support/made_archives.mjs";
import { expectRefusal, expectWarning, TRACE } from "./capped.mjs";

function nested(levels, wrap, content) {
  return levels === 0 ? content : wrap(nested(levels - 1, wrap, content));
}

test("decompression ratio", () => {
  expectRefusal(/limit of 2000 times its size/, zstdOf(TRACE, 100_000));
});

test("decompression ratio, for the members of an archive together", () => {
  expectRefusal(/limit of 2000 times its size/, zipOf("a", zstdOf(TRACE, 60), 2000));
});

test("compression window", () => {
  expectRefusal(/window over the limit of 128 MiB/, zstdOf(TRACE, 1, 28));
});

test("layers of compression", () => {
  expectRefusal(/limit of 8 times/, nested(9, gzipSync, TRACE));
});

test("archive members", () => {
  expectRefusal(/limit of 500000 members/, zipOf("a", TRACE, 1, 500_001));
});

test("archive members, for the archives within one together", () => {
  const symbols = zipOf("a.zip", zipOf("a.class", "", 60_000), 10);
  expectWarning(/500000 members in all/, TRACE, { symbols });
});

test("archive nesting", () => {
  const symbols = nested(5, (inner) => zipOf("a.zip", inner), "A -> a:\n");
  expectWarning(/limit of 4 archives/, TRACE, { symbols });
});

test("archives that multiply at each level", () => {
  const symbols = nested(4, (inner) => zipOf("a.zip", inner, 1000), "text");
  expectWarning(/limit of 10000 archives/, TRACE, { symbols });
});

test("a filter file", () => {
  const filter = gzipSync(Buffer.alloc(65 << 20, "\n"));
  expectRefusal(/limit of 64 MiB/, TRACE, { symbols: filter, flag: "--filter-file" });
});

test("memory that a sound stream's window cannot get is not taken for damage", () => {
  expectRefusal(/needs more memory/, zstdOf(TRACE, 1, 27), { mebibytes: 64 });
});
