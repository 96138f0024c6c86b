#include "containers/unpack.h"
#include "containers/wrapping.h"
#include "containers/zip.h"
#include "tests/fuzz/targets.h"

namespace tracemill::fuzz {
namespace {

void UnpackWhole(const PackedFile& file) {
  Scratch scratch;
  Diagnostics diagnostics;
  const auto head = ReadUnpackedHead(file);
  const auto content = Unpack(file, scratch, diagnostics);
  if (!content) return CheckError(content.error());
  TM_CHECK(head && *head == (*content)->ReadBytes({}, kHeadSize));
}

bool Wrapped(Bytes input) {
  if (!FindWrapping(input.first(std::min(input.size(), Wrapping::kProbeSize)))) return false;
  UnpackWhole(FileOf("file", input));
  return true;
}

bool Zip(Bytes input) {
  if (!IsZip(input)) return false;
  Diagnostics diagnostics;
  const PackedFile file = FileOf("file", input);
  const auto members = ListZip(file, file.source, diagnostics);
  if (!members) {
    CheckError(members.error());
    return true;
  }
  for (const ZipMember& member : *members) UnpackWhole(member.file);
  return true;
}

constexpr Target kTargets[] = {{"compressed", "", Wrapped}, {"zip", "", Zip}};

}  // namespace

std::span<const Target> ContainerTargets() { return kTargets; }

}  // namespace tracemill::fuzz
