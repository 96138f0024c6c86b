#include "writers/branch_list/list_dump.h"

#include <array>

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace tracemill {
namespace {

constexpr std::string_view kFileOffsets = "  addresses are file offsets\n";
// By CodeKind.
constexpr std::array<std::string_view, 3> kKindNames = {"ELF file", "kernel", "kernel module"};

std::string Describe(std::string_view path, const BuildId& build_id) {
  return absl::StrCat(Printable(path), "\n  build ID: ", build_id.empty() ? "none" : build_id.Hex(),
                      "\n");
}

std::string Describe(LbrPlace place) {
  return absl::StrCat(Raw(place.binary), ":0x", absl::Hex(Raw(place.address)));
}

void DumpEtm(const BranchList::Key& key, const BranchList::EtmBinary& binary, SinkBuffer& out) {
  out.Append(absl::StrCat(kKindNames[Raw(binary.kind)], " ", Describe(key.path, binary.build_id)));
  if (key.kernel_start != 0)
    out.Append(absl::StrCat("  starts at: 0x", absl::Hex(key.kernel_start), "\n"));
  if (key.has_file_offsets) out.Append(kFileOffsets);
  out.Append("  address, times, branches (E is taken, N is not):\n");
  for (const Sequence& sequence : binary.Sorted()) {
    out.Append(absl::StrCat("  0x", absl::Hex(sequence.address), " ", sequence.count, " "));
    for (uint32_t index = 0; index < sequence.bit_count; ++index)
      out.Put(sequence.IsTaken(index) ? 'E' : 'N');
    out.Put('\n');
  }
}

}  // namespace

void DumpBranchList(const BranchList& list, Sink& sink) {
  SinkBuffer out(sink);
  for (const auto& [key, binary] : list.etm_binaries()) DumpEtm(key, binary, out);
  size_t number = 0;
  for (const auto& [path, build_id, has_file_offsets] : list.lbr_files()) {
    out.Append(absl::StrCat("binary ", ++number, " ", Describe(path, build_id)));
    if (has_file_offsets) out.Append(kFileOffsets);
  }
  for (const BranchList::LbrSample& sample : list.lbr_samples()) {
    out.Append(absl::StrCat("sample at ", Describe(sample.ip), "\n"));
    for (const auto& [from, to] : sample.entries) {
      out.Append(absl::StrCat("  ", Describe(from), " -> ", Describe(to), "\n"));
    }
  }
  out.Flush();
}

}  // namespace tracemill
