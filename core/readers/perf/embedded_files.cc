#include "readers/perf/embedded_files.h"

#include <algorithm>
#include <limits>

#include "base/byte_reader.h"
#include "readers/perf/file_feature.pb.h"
#include "readers/perf/sized_string.h"

namespace tracemill::perf {
namespace {

using Kind = EmbeddedFile::Kind;

constexpr uint64_t kNoOffset = std::numeric_limits<uint64_t>::max();
// The next symbol that was stored may lie many functions further on.
constexpr uint64_t kMaxUnsizedLength = 4096;

constexpr Problem kDamagedSymbols{
    "perf.damaged-symbols", Severity::kWarning,
    "the symbols stored in the recording are damaged, so some names are missing",
    "Give the binaries as symbol files."};

Kind SimpleperfKind(uint32_t number) {
  return static_cast<Kind>(std::min<uint32_t>(number, Raw(Kind::kUnknown)));
}

void SetOffset(EmbeddedFile& file, uint64_t offset) {
  if (offset != kNoOffset) file.offset_of_min_address = offset;
}

// Only the symbols that were hit are stored, so one of no length must not run to the next.
void AddHit(EmbeddedFile& file, uint64_t address, uint32_t length, std::string_view name) {
  if (length > 0 || file.kind == Kind::kKernel) file.symbols.Add(address, length, name);
}

bool ReadFile(ByteReader& feature, EmbeddedFile& file) {
  ByteReader in(feature.Take(feature.Read<uint32_t>()));
  file.path = in.ReadCString();
  file.kind = SimpleperfKind(in.Read<uint32_t>());
  file.min_address = in.Read<ElfAddress>();
  for (auto count = in.Read<uint32_t>(); count > 0 && in.ok(); --count) {
    const auto address = in.Read<uint64_t>();
    const auto length = in.Read<uint32_t>();
    AddHit(file, address, length, in.ReadCString());
  }
  if (file.kind == Kind::kDex) {
    for (ByteReader offsets(in.Take(in.Read<uint32_t>(), sizeof(uint64_t))); !offsets.empty();) {
      file.dex_offsets.push_back(offsets.Read<uint64_t>());
    }
  } else if (!in.empty()) {
    SetOffset(file, in.Read<uint64_t>());
  }
  return in.ok();
}

bool ReadFile2(ByteReader& feature, EmbeddedFile& file) {
  const Bytes bytes = feature.Take(feature.Read<uint32_t>());
  wire::FileEntry entry;
  if (bytes.empty() || !entry.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return false;
  }
  file.path = entry.path();
  file.kind = SimpleperfKind(entry.kind());
  file.min_address = ElfAddress{entry.anchor_address()};
  SetOffset(file, (file.kind == Kind::kModule ? entry.module() : entry.elf()).offset());
  file.dex_offsets.assign(entry.dex().offsets().begin(), entry.dex().offsets().end());
  for (const auto& name : entry.names()) AddHit(file, name.address(), name.length(), name.text());
  return true;
}

// ELF is 2 in older files and 3 in newer ones.
Kind HiperfKind(uint32_t number) {
  if (number <= 1) return static_cast<Kind>(number);
  return number <= 3 ? Kind::kElf : Kind::kScript;
}

bool ReadHiperfFile(ByteReader& in, bool is_arm, EmbeddedFile& file) {
  file.path = ReadSizedString(in);
  file.kind = HiperfKind(in.Read<uint32_t>());
  const auto address = in.Read<ElfAddress>();
  const auto offset = in.Read<uint64_t>();
  if (file.kind == Kind::kElf) {
    file.min_address = address;
    SetOffset(file, offset);
  }
  file.build_id = BuildId::FromHex(ReadSizedString(in));
  const uint64_t thumb_bit = is_arm && file.kind == Kind::kElf ? 1 : 0;
  for (auto count = in.Read<uint32_t>(); count > 0 && in.ok(); --count) {
    const uint64_t start = in.Read<uint64_t>() & ~thumb_bit;
    const auto length = in.Read<uint32_t>();
    const uint64_t limit = file.kind == Kind::kElf ? start + kMaxUnsizedLength : kNoOffset;
    file.symbols.Add(start, length, ReadSizedString(in), limit);
  }
  return in.ok();
}

}  // namespace

EmbeddedFiles::EmbeddedFiles(const Recording& recording, Diagnostics& diagnostics) {
  const auto read_all = [&](Feature feature, size_t skipped, auto read) {
    const std::vector<std::byte> bytes = recording.ReadFeature(feature);
    ByteReader in(bytes);
    for (in.Skip(skipped); !in.empty();) {
      EmbeddedFile file;
      if (!read(in, file)) {
        diagnostics.Add(kDamagedSymbols, {.count = 0});
        return;
      }
      file.symbols.Seal();
      files_.push_back(std::move(file));
    }
  };
  read_all(Feature::kFile, 0, ReadFile);
  read_all(Feature::kFile2, 0, ReadFile2);
  const bool is_arm =
      recording.machine() == Machine::kArm || recording.machine() == Machine::kArm64;
  read_all(Feature::kHiperfSymbols, sizeof(uint32_t),
           [&](ByteReader& in, EmbeddedFile& file) { return ReadHiperfFile(in, is_arm, file); });
  for (const EmbeddedFile& file : files_) by_path_.try_emplace(file.path, &file);
}

const EmbeddedFile* EmbeddedFiles::Find(std::string_view path) const {
  const auto found = by_path_.find(path);
  return found == by_path_.end() ? nullptr : found->second;
}

}  // namespace tracemill::perf
