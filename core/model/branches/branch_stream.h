// What ETM and LBR recordings, and the branch lists made of them, say about each binary.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <tuple>
#include <vector>

#include "base/diagnostics.h"
#include "base/types.h"
#include "model/ids.h"

namespace tracemill {

// Counts stop here rather than wrap, which keeps merging associative.
inline constexpr uint64_t kMaxBranchCount = std::numeric_limits<uint64_t>::max();

inline constexpr Problem kSaturatedCounts{"branches.saturated", Severity::kWarning,
                                          "some counts have stopped at their limit of 2^64 - 1",
                                          ""};

constexpr uint64_t SaturatingAdd(uint64_t a, uint64_t b) {
  return a + b < a ? kMaxBranchCount : a + b;
}

constexpr uint64_t SaturatingProduct(uint64_t a, uint64_t b) {
  if ((a | b) >> 32 == 0) return a * b;  // Spares a division.
  return b != 0 && a > kMaxBranchCount / b ? kMaxBranchCount : a * b;
}

// Instructions that ran in a row, `first` to `last` inclusive.
struct RangeCount {
  ElfAddress first{};
  ElfAddress last{};
  uint64_t count = 0;
  uint32_t instructions = 0;  // In one pass. 0 for LBR, whose code is not decoded.
  FunctionId function{};      // That holds `first`. Only in BranchForm::kNamedCounts.

  auto Key() const { return std::tie(first, last); }
};

// Where LBR samples fell.
struct AddressCount {
  ElfAddress address{};
  uint64_t count = 0;

  auto Key() const { return std::tie(address); }
};

// A taken branch. ETM gives indirect branches the target 0.
struct JumpCount {
  ElfAddress from{};
  ElfAddress to{};
  uint64_t count = 0;

  auto Key() const { return std::tie(from, to); }
};

// Executable bytes of a binary.
struct CodeSegment {
  ElfAddress address{};
  FileOffset offset{};
  uint64_t size = 0;
};

struct BinaryCounts {
  BinaryId binary{};
  std::vector<CodeSegment> segments;
  std::vector<RangeCount> ranges;
  std::vector<AddressCount> addresses;
  std::vector<JumpCount> jumps;
};

enum class CodeKind : uint8_t { kElf, kKernel, kKernelModule };

// A binary in a branch list, and what its addresses there are.
struct ListedFile {
  BinaryId binary{};
  CodeKind kind = CodeKind::kElf;
  uint64_t kernel_start = 0;      // Of _stext. Not 0 if the kernel's addresses are run-time ones.
  bool starts_at_head = false;    // It is that of _text, which on AArch64 comes earlier.
  bool has_file_offsets = false;  // For addresses, as the binary was not at hand.
};

enum class ListedFileId : uint32_t { kNone };

inline constexpr uint32_t kMaxSequenceBits = uint32_t{1} << 26;

// How often ETM saw a run of branch outcomes that began at an address.
struct Sequence {
  uint64_t address = 0;  // Bit 0 is set for Thumb code.
  Bytes bits;            // Just enough bytes. The first outcome is bit 0, and 1 is taken.
  uint32_t bit_count = 0;
  uint64_t count = 0;

  bool IsTaken(uint32_t index) const {
    return (std::to_integer<unsigned>(bits[index / 8]) >> index % 8 & 1) != 0;
  }
};

struct LbrPlace {
  BinaryId binary{};
  ListedFileId file{};  // Only in a list.
  ElfAddress address{};

  auto operator<=>(const LbrPlace&) const = default;
};

struct LbrEntry {
  LbrPlace from;
  LbrPlace to;

  auto operator<=>(const LbrEntry&) const = default;
};

enum class BranchForm : uint8_t {
  kCounts,       // OnCounts, for the binaries that were supplied.
  kNamedCounts,  // The same, and each range has its function.
  kList,         // OnSequences or OnLbrSample, which need no binaries.
};

// Readers give a sink the one form that it asks for. The same binary, range or sequence can come
// any number of times, in any order, and then adds up.
class BranchSink {
 public:
  virtual ~BranchSink() = default;
  virtual BranchForm form() const = 0;

  // NOLINTNEXTLINE(performance-unnecessary-value-param): sinks keep the tables.
  virtual void OnCounts(BinaryCounts /*counts*/) {}
  virtual ListedFileId IdOf(const ListedFile& /*file*/) { return {}; }
  virtual void OnSequences(ListedFileId /*file*/, std::span<const Sequence> /*batch*/) {}
  virtual void OnLbrSample(LbrPlace /*ip*/, std::span<const LbrEntry> /*newest_first*/) {}
};

}  // namespace tracemill
