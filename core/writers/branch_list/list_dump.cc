#include "writers/branch_list/list_dump.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace tracemill {
namespace {

// By CodeKind.
constexpr std::array<std::string_view, 3> kKindNames = {"ELF file", "kernel", "kernel module"};

std::string Describe(const BranchList::File& file) {
  std::string text =
      absl::StrCat(Printable(file.path),
                   "\n  build ID: ", file.build_id.empty() ? "none" : file.build_id.Hex(), "\n");
  if (file.listed.kernel_start != 0) {
    absl::StrAppend(&text, "  starts at: 0x", absl::Hex(file.listed.kernel_start),
                    file.listed.starts_at_head ? " (_text)\n" : "\n");
  }
  if (file.listed.has_file_offsets) text += "  addresses are file offsets\n";
  return text;
}

std::string Describe(LbrPlace place) {
  return absl::StrCat(Raw(place.file), ":0x", absl::Hex(Raw(place.address)));
}

void DumpEtm(BranchList::File& file, SinkBuffer& out) {
  out.Append(absl::StrCat(kKindNames[Raw(file.listed.kind)], " ", Describe(file),
                          "  address, times, branches (E is taken, N is not):\n"));
  std::vector<Sequence> sequences;
  for (const uint64_t address : file.sequences.SortedAddresses()) {
    file.sequences.SequencesAt(address, sequences);
    for (const Sequence& sequence : sequences) {
      out.Append(absl::StrCat("  0x", absl::Hex(address), " ", sequence.count, " "));
      for (uint32_t index = 0; index < sequence.bit_count; ++index)
        out.Put(sequence.IsTaken(index) ? 'E' : 'N');
      out.Put('\n');
    }
  }
}

void DumpLbr(const LbrTable& samples, SinkBuffer& out) {
  std::vector<LbrEntry> entries;
  for (size_t index = 0; index < samples.size(); ++index) {
    std::string text = absl::StrCat("sample at ", Describe(samples.SampleAt(index, entries)), "\n");
    for (const auto& [from, to] : entries) {
      absl::StrAppend(&text, "  ", Describe(from), " -> ", Describe(to), "\n");
    }
    for (uint64_t left = samples.CountAt(index); left > 0; --left) out.Append(text);
  }
}

}  // namespace

void DumpBranchList(BranchList& list, Sink& sink) {
  SinkBuffer out(sink);
  size_t number = 0;
  for (BranchList::File& file : list.files()) {
    if (list.is_lbr()) {
      out.Append(absl::StrCat("binary ", ++number, " ", Describe(file)));
    } else {
      DumpEtm(file, out);
    }
  }
  DumpLbr(list.lbr_samples(), out);
  list.WarnOfSaturation();
  out.Flush();
}

}  // namespace tracemill
