/**
 * How one library is compiled. Paths are relative to its source.
 * @typedef {object} Recipe
 * @property {keyof typeof import("./pins.mjs").PINS | "emscripten"} source
 * @property {string[]} files Regular expressions for the files to compile.
 * @property {string[]} includes Header folders, for the library and its users.
 * @property {string[]} [ownIncludes] Header folders for the library alone.
 * @property {string[]} [defines] For the library alone.
 * @property {Record<string, string>} [ownHeaders] What its configure script would write.
 * @property {Record<string, string>} [headers] Headers to make for its users.
 * @property {string[]} [needs] Libraries that come earlier in this table.
 * @property {boolean} [codec] Natively, optimized and not sanitized: tests push megabytes through.
 * @property {boolean} [testOnly]
 */

/** @param {string} folder
 * @param {string} names Separated by white space.
 * @param {string} extension */
function named(folder, names, extension) {
  return `${folder}/(${names.trim().split(/\s+/).join("|")})\\.${extension}`;
}

/** @type {Record<string, Recipe>} */
export const RECIPES = {
  zlib: {
    source: "zlib",
    files: ["(?!gz)\\w+\\.c", named("contrib/minizip", "ioapi unzip", "c")],
    includes: [".", "contrib"],
    defines: ["NOUNCRYPT", "IOAPI_NO_64"],
    codec: true,
  },
  zstd: {
    source: "zstd",
    files: ["lib/(common|compress|decompress)/.*\\.c"],
    includes: ["lib"],
    defines: [
      "ZSTD_DISABLE_ASM",
      "ZSTD_TRACE=0",
      "DYNAMIC_BMI2=0",
      // Only levels up to 4 are compiled, which halves the size. Higher ones fall back to these.
      ...["GREEDY", "LAZY", "LAZY2", "BTLAZY2", "BTOPT", "BTULTRA"].map(
        (strategy) => `ZSTD_EXCLUDE_${strategy}_BLOCK_COMPRESSOR`,
      ),
    ],
    codec: true,
  },
  xz: {
    source: "xz",
    files: [
      named(
        "src/liblzma/\\w+",
        `common block_util filter_common stream_flags_common vli_size block_decoder
         block_header_decoder filter_decoder filter_flags_decoder index_hash stream_decoder
         stream_buffer_decoder stream_flags_decoder vli_decoder check crc32_fast crc64_fast sha256
         lz_decoder lzma_decoder lzma2_decoder simple_coder simple_decoder x86 arm armthumb arm64
         delta_common delta_decoder`,
        "c",
      ),
    ],
    includes: ["src/liblzma/api"],
    ownIncludes: [
      "src/common",
      ...["common", "check", "lz", "lzma", "rangecoder", "simple", "delta"].map(
        (folder) => `src/liblzma/${folder}`,
      ),
    ],
    defines: [
      ...["STDBOOL_H", "STDINT_H", "INTTYPES_H", "DECODERS"].map((name) => `HAVE_${name}`),
      ...["CRC32", "CRC64", "SHA256"].map((name) => `HAVE_CHECK_${name}`),
      ...["LZMA1", "LZMA2", "X86", "ARM", "ARMTHUMB", "ARM64", "DELTA"].map(
        (name) => `HAVE_DECODER_${name}`,
      ),
    ],
    codec: true,
  },
  utfcpp: { source: "utfcpp", files: [], includes: ["source"] },
  abseil: {
    source: "abseil",
    files: [
      named(
        "absl/base(/internal)?",
        `cycleclock log_severity low_level_alloc raw_logging spinlock spinlock_wait sysinfo
         thread_identity throw_delegate unscaledcycleclock`,
        "cc",
      ),
      named(
        "absl/(container|hash|numeric|profiling)(/internal)?",
        `raw_hash_set hashtablez_sampler hashtablez_sampler_force_weak_definition city hash
         low_level_hash int128 exponential_biased`,
        "cc",
      ),
      named(
        "absl/strings(/internal(/str_format)?)?",
        `ascii charconv escaping match numbers str_cat str_replace str_split substitute
         charconv_bigint charconv_parse damerau_levenshtein_distance memutil stringify_sink utf8
         arg bind extension float_conversion output parser`,
        "cc",
      ),
      // The rest is for the checks and the mutex of RE2.
      named("absl/log/internal", "check_op nullguard", "cc"),
      named(
        "absl/(synchronization|time|debugging)(/internal)?",
        `mutex create_thread_identity graphcycles kernel_timeout per_thread_sem futex_waiter
         pthread_waiter sem_waiter waiter_base clock duration time stacktrace address_is_readable
         elf_mem_image vdso_support symbolize demangle demangle_rust decode_rust_punycode
         utf8_for_code_point`,
        "cc",
      ),
    ],
    includes: ["."],
  },
  re2: {
    source: "re2",
    files: ["re2/(?!filtered|prefilter|mimics)\\w+\\.cc", named("util", "rune strutil", "cc")],
    includes: ["."],
    defines: ["STRIP_LOG=1"],
    needs: ["abseil"],
  },
  protobuf: {
    source: "protobuf",
    files: [
      named(
        "src/google/protobuf(/io|/stubs)?",
        `any_lite arena arenastring arenaz_sampler extension_set generated_enum_util
         generated_message_tctable_lite generated_message_util implicit_weak_message
         inlined_string_field coded_stream io_win32 strtod zero_copy_stream zero_copy_stream_impl
         zero_copy_stream_impl_lite map message_lite parse_context repeated_field
         repeated_ptr_field bytestream common int128 status stringpiece stringprintf
         structurally_valid strutil wire_format_lite`,
        "cc",
      ),
    ],
    includes: ["src"],
  },
  opencsd: {
    source: "opencsd",
    files: ["decoder/source/(?!c_api).*\\.cpp"],
    includes: ["decoder/include"],
    ownIncludes: ["decoder/source"],
  },
  // Only <dwarf.h>, which names the standard's constants.
  libdwarf: { source: "libdwarf", files: [], includes: ["src/lib/libdwarf"] },
  // LLVM's demangler is all in headers, which come with Emscripten's libc++abi.
  llvm_demangle: {
    source: "emscripten",
    files: [],
    includes: ["system/lib/libcxxabi/src"],
    // They include it and use nothing of it. libstdc++ has none.
    headers: {
      "__cxxabi_config.h":
        "#if __has_include_next(<__cxxabi_config.h>)\n#include_next <__cxxabi_config.h>\n#endif\n",
    },
  },
  rust_demangle: {
    source: "libiberty",
    files: [named("libiberty", "rust-demangle safe-ctype", "c")],
    includes: ["include"],
    defines: ["HAVE_STRING_H", "HAVE_DECL_BASENAME=1"],
    headers: {
      "rust_demangle.h": '#pragma once\n#define HAVE_DECL_BASENAME 1\n#include "demangle.h"\n',
    },
  },
  googletest: {
    source: "googletest",
    files: [named("google(test|mock)/src", "gtest-all gmock-all gmock_main", "cc")],
    includes: ["googletest/include", "googlemock/include"],
    ownIncludes: ["googletest", "googlemock"],
    testOnly: true,
  },
};
