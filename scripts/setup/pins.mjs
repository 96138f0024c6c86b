/**
 * @typedef {object} Pin
 * @property {string} version
 * @property {string} licence An SPDX expression, for the parts that are compiled.
 * @property {string[]} licenceFiles Their text and their copyright notice, in the source.
 * @property {{name: string, sha256: string}} debian The source package of Debian 13, and the hash
 *   of its original tarball.
 * @property {{url: string, sha256?: string}} upstream The makers' release, with its own hash where
 *   Debian repacks it.
 */

/** The source of every library that is compiled. @satisfies {Record<string, Pin>} */
export const PINS = {
  abseil: {
    version: "20240722.0",
    licence: "Apache-2.0",
    licenceFiles: ["LICENSE"],
    debian: {
      name: "abseil",
      sha256: "df6d1f5ef540725f3851201176a60486aab332410788465c9877910bb471c34a",
    },
    upstream: {
      url: "https://github.com/abseil/abseil-cpp/releases/download/20240722.0/abseil-cpp-20240722.0.tar.gz",
      sha256: "f50e5ac311a81382da7fa75b97310e4b9006474f9560ac46f54a9967f07d4ae3",
    },
  },
  re2: {
    version: "2024-07-02",
    licence: "BSD-3-Clause",
    licenceFiles: ["LICENSE", "util/utf.h"],
    debian: {
      name: "re2",
      sha256: "eb2df807c781601c14a260a507a5bb4509be1ee626024cb45acbd57cb9d4032b",
    },
    upstream: {
      url: "https://github.com/google/re2/releases/download/2024-07-02/re2-2024-07-02.tar.gz",
    },
  },
  protobuf: {
    version: "3.21.12",
    licence: "BSD-3-Clause",
    licenceFiles: ["LICENSE"],
    debian: {
      name: "protobuf",
      sha256: "930c2c3b5ecc6c9c12615cf5ad93f1cd6e12d0aba862b572e076259970ac3a53",
    },
    upstream: {
      url: "https://github.com/protocolbuffers/protobuf/archive/refs/tags/v3.21.12.tar.gz",
    },
  },
  zlib: {
    version: "1.3.1",
    licence: "Zlib",
    licenceFiles: ["LICENSE"],
    debian: {
      name: "zlib",
      sha256: "60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb",
    },
    upstream: {
      url: "https://github.com/madler/zlib/releases/download/v1.3.1/zlib-1.3.1.tar.gz",
      sha256: "9a93b2b7dfdac77ceba5a558a580e74667dd6fede4585b91eefb60f03b72df23",
    },
  },
  zstd: {
    version: "1.5.7",
    licence: "BSD-3-Clause",
    licenceFiles: ["LICENSE"],
    debian: {
      name: "libzstd",
      sha256: "0c092ef267edce57ba7f3f2645c861f72eaf5e76273c6c3632869423464b90a5",
    },
    upstream: {
      url: "https://github.com/facebook/zstd/releases/download/v1.5.7/zstd-1.5.7.tar.gz",
      sha256: "eb33e51f49a15e023950cd7825ca74a4a2b43db8354825ac24fc1b7ee09e6fa3",
    },
  },
  xz: {
    version: "5.8.1",
    licence: "0BSD",
    licenceFiles: ["COPYING.0BSD"],
    debian: {
      name: "xz-utils",
      sha256: "0b54f79df85912504de0b14aec7971e3f964491af1812d83447005807513cd9e",
    },
    upstream: {
      url: "https://github.com/tukaani-project/xz/releases/download/v5.8.1/xz-5.8.1.tar.xz",
    },
  },
  opencsd: {
    version: "1.5.5",
    licence: "BSD-3-Clause",
    licenceFiles: ["decoder/include/opencsd.h", "LICENSE"],
    debian: {
      name: "libopencsd",
      sha256: "1df9b61656ac96bc5cca082d8c32a9f25ed07ef684d7d666911280cf162b7d93",
    },
    upstream: { url: "https://github.com/Linaro/OpenCSD/archive/refs/tags/v1.5.5.tar.gz" },
  },
  libdwarf: {
    version: "0.11.1",
    licence: "LGPL-2.1-only",
    licenceFiles: ["src/lib/libdwarf/dwarf.h", "src/lib/libdwarf/LGPL.txt"],
    debian: {
      name: "dwarfutils",
      sha256: "dfd24db87c354b3ba6fa72d29a481014f81768fea15ddcde96a8a938b1557c17",
    },
    upstream: { url: "https://github.com/davea42/libdwarf-code/archive/refs/tags/v0.11.1.tar.gz" },
  },
  libiberty: {
    version: "20250315",
    licence: "LGPL-2.1-or-later",
    licenceFiles: ["libiberty/rust-demangle.c", "libiberty/safe-ctype.c", "libiberty/COPYING.LIB"],
    debian: {
      name: "libiberty",
      sha256: "5b510b5e0918dcb00a748900103365a00411855f202089ff81dc5ef99d8beeaa",
    },
    upstream: {
      url: "https://ftp.gnu.org/gnu/binutils/binutils-2.44.tar.xz",
      sha256: "ce2017e059d63e67ddb9240e9d4ec49c2893605035cd60e92ad53177f4377237",
    },
  },
  utfcpp: {
    version: "4.0.5",
    licence: "BSL-1.0",
    licenceFiles: ["LICENSE"],
    debian: {
      name: "utfcpp",
      sha256: "ffc668a310e77607d393f3c18b32715f223da1eac4c4d6e0579a11df8e6b59cf",
    },
    upstream: { url: "https://github.com/nemtrif/utfcpp/archive/refs/tags/v4.0.5.tar.gz" },
  },
  googletest: {
    version: "1.16.0",
    licence: "BSD-3-Clause",
    licenceFiles: ["LICENSE"],
    debian: {
      name: "googletest",
      sha256: "2f54382b5d13d6cd0be2afc524f1e510d37f8ba78c2d439c5bea64ef37e30d01",
    },
    upstream: {
      url: "https://github.com/google/googletest/releases/download/v1.16.0/googletest-1.16.0.tar.gz",
      sha256: "78c676fc63881529bf97bf9d45948d905a66833fbfa5318ea2cd7478cb98f399",
    },
  },
};
