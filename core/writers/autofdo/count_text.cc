#include "writers/autofdo/count_text.h"

#include <algorithm>
#include <map>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "containers/zip_output.h"
#include "model/branches/branch_counts.h"

namespace tracemill {
namespace {

constexpr size_t kMaxPartStem = 100;

constexpr Problem kSeveralBinaries{
    "branches.several-binaries", Severity::kWarning,
    "the text covers several binaries, but the tools that read it take one at a time",
    "Use --split for one file each, or choose one with --binary."};
constexpr Problem kOutsideCode{
    "branches.outside-code", Severity::kWarning,
    "entries that lie in no executable segment of a binary were left out",
    "Give the binary that ran, not only its debug file."};

auto Hex(ElfAddress address) { return absl::Hex(Raw(address)); }

// An entry that starts outside the code is dropped, and a target outside it becomes 0.
BinaryCounts ByFileOffset(const BinaryCounts& counts, uint64_t& dropped) {
  const auto offset_of = [&counts](ElfAddress address) -> std::optional<ElfAddress> {
    for (const CodeSegment& segment : counts.segments) {
      const uint64_t distance = address - segment.address;
      if (distance < segment.size) return ElfAddress{Raw(segment.offset) + distance};
    }
    return std::nullopt;
  };
  BinaryCounts moved{.binary = counts.binary};
  for (const RangeCount& range : counts.ranges) {
    const auto first = offset_of(range.first);
    if (first) moved.ranges.push_back({*first, *first + (range.last - range.first), range.count});
    dropped += !first;
  }
  for (const auto& [address, count] : counts.addresses) {
    const auto offset = offset_of(address);
    if (offset) moved.addresses.push_back({*offset, count});
    dropped += !offset;
  }
  for (const auto& [from, to, count] : counts.jumps) {
    const auto offset = offset_of(from);
    const ElfAddress target = to == ElfAddress{} ? to : offset_of(to).value_or(ElfAddress{});
    if (offset) moved.jumps.push_back({*offset, target, count});
    dropped += !offset;
  }
  return moved;
}

void WriteAutoFdo(const BinaryCounts& counts, SinkBuffer& out) {
  out.Append(absl::StrCat(counts.ranges.size(), "\n"));
  for (const RangeCount& range : counts.ranges) {
    out.Append(absl::StrCat(Hex(range.first), "-", Hex(range.last), ":", range.count, "\n"));
  }
  out.Append(absl::StrCat(counts.addresses.size(), "\n"));
  for (const auto& [address, count] : counts.addresses) {
    out.Append(absl::StrCat(Hex(address), ":", count, "\n"));
  }
  out.Append(absl::StrCat(counts.jumps.size(), "\n"));
  for (const auto& [from, to, count] : counts.jumps) {
    out.Append(absl::StrCat(Hex(from), "->", Hex(to), ":", count, "\n"));
  }
}

void WriteBolt(const BinaryCounts& counts, SinkBuffer& out) {
  for (const RangeCount& range : counts.ranges) {
    out.Append(absl::StrCat("F ", Hex(range.first), " ", Hex(range.last), " ", range.count, "\n"));
  }
  for (const auto& [from, to, count] : counts.jumps) {
    out.Append(absl::StrCat("B ", Hex(from), " ", Hex(to), " ", count, " 0\n"));
  }
}

struct Dialect {
  std::string_view tool;
  bool uses_file_offsets;
  void (*write)(const BinaryCounts& counts, SinkBuffer& out);
  std::string_view after_binary;
  std::string_view extension;
};

constexpr Dialect kAutoFdo{"AutoFDO", true, WriteAutoFdo, "\n", ".autofdo.txt"};
constexpr Dialect kBolt{"BOLT", false, WriteBolt, "", ".bolt.txt"};

// The path comes from a recording, so only plain characters of its last part are used.
std::string PartStem(std::string_view path) {
  std::string stem(BaseName(path).substr(0, kMaxPartStem));
  if (stem == "[kernel.kallsyms]") return "vmlinux";
  for (char& letter : stem) {
    const bool is_inner = &letter != stem.data() && std::string_view(".-+").contains(letter);
    if (!absl::ascii_isalnum(static_cast<unsigned char>(letter)) && !is_inner) letter = '_';
  }
  return stem.empty() ? "binary" : stem;
}

class CountTextWriter final : public Writer, BranchSink {
 public:
  CountTextWriter(const WriterSetup& setup, const Dialect& dialect)
      : context_(setup.context),
        dialect_(dialect),
        zip_(context_.options.zip ? ZipOutput::Create(setup.output) : nullptr),
        output_(zip_ ? *zip_ : setup.output),
        out_(output_) {}

  Streams streams() override { return {.branches = this}; }

  Result<Work> Finish() override {
    if (left_.empty()) TM_TRY(Begin());
    WriteBinary(*left_.back());
    left_.pop_back();
    if (!left_.empty()) return Work::kMore;
    if (zip_) zip_->Finish();
    return Work::kDone;
  }

 private:
  BranchForm form() const override { return BranchForm::kCounts; }

  void OnCounts(BinaryCounts counts) override {
    if (dialect_.uses_file_offsets) {
      uint64_t dropped = 0;
      counts = ByFileOffset(counts, dropped);
      if (dropped > 0) context_.diagnostics.Add(kOutsideCode, {dropped, {}, PathOf(counts.binary)});
    }
    if (context_.options.allow_mismatched_build_id) {
      counts.binary = first_builds_.try_emplace(PathOf(counts.binary), counts.binary).first->second;
    }
    counts_.OnCounts(std::move(counts));
  }

  bool is_split() const { return context_.options.split || zip_; }

  std::string_view PathOf(BinaryId binary) const {
    return context_.model.strings[context_.model.binaries[binary].path];
  }

  Status Begin() {
    for (const auto& [binary, counts] : counts_.binaries()) left_.push_back(&counts);
    if (left_.empty()) {
      return Empty("no branch lies in the code of a binary that was given",
                   "Give the binaries that ran, not only their debug files, with --symbols.");
    }
    std::ranges::sort(left_, std::greater(), [this](const BinaryCounts* counts) {
      return std::pair(PathOf(counts->binary), context_.model.binaries[counts->binary].build_id);
    });
    if (counts_.is_saturated()) context_.diagnostics.Add(kSaturatedCounts, {.count = 0});
    if (left_.size() > 1 && !is_split()) {
      context_.diagnostics.Add(kSeveralBinaries, {.count = left_.size()});
      out_.Append(absl::StrCat("// Please split this file. ", dialect_.tool,
                               " only accepts profile for one binary.\n"));
    }
    return Ok();
  }

  void WriteBinary(const BinaryCounts& counts) {
    if (is_split()) output_.BeginPart(NewPartName(PathOf(counts.binary)));
    dialect_.write(counts, out_);
    out_.Append(absl::StrCat("// build_id: 0x",
                             context_.model.binaries[counts.binary].build_id.PaddedHex(), "\n// ",
                             Printable(PathOf(counts.binary)), "\n", dialect_.after_binary));
    out_.Flush();
  }

  // Some file systems ignore case.
  std::string NewPartName(std::string_view path) {
    const std::string stem = PartStem(path);
    const size_t number = ++stem_uses_[absl::AsciiStrToLower(stem)];
    return absl::StrCat(stem, number > 1 ? absl::StrCat("~", number) : "", dialect_.extension);
  }

  Context& context_;
  const Dialect& dialect_;
  std::unique_ptr<ZipOutput> zip_;
  Output& output_;
  SinkBuffer out_;
  BranchCounts counts_;
  std::map<std::string_view, BinaryId> first_builds_;  // By path.
  std::vector<const BinaryCounts*> left_;              // The next comes last.
  std::map<std::string, size_t> stem_uses_;
};

}  // namespace

Result<std::unique_ptr<Writer>> CreateAutoFdoWriter(const WriterSetup& setup) {
  return std::make_unique<CountTextWriter>(setup, kAutoFdo);
}

Result<std::unique_ptr<Writer>> CreateBoltWriter(const WriterSetup& setup) {
  return std::make_unique<CountTextWriter>(setup, kBolt);
}

}  // namespace tracemill
