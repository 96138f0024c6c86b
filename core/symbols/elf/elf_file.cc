#include "symbols/elf/elf_file.h"

#include <algorithm>
#include <bit>

#include "absl/strings/str_cat.h"
#include "containers/decompressor.h"

namespace tracemill {
namespace {

constexpr size_t kMaxNotesSize = 4096;
constexpr size_t kMaxSectionNameSize = 256;
constexpr size_t kMaxEntrySize = 128;

Machine MachineOf(uint16_t number) {
  switch (number) {
    case 3:
      return Machine::kX86;
    case 40:
      return Machine::kArm;
    case 62:
      return Machine::kX8664;
    case 183:
      return Machine::kArm64;
    case 243:
      return Machine::kRiscv;
    default:
      return Machine::kOther;
  }
}

Failure Unreadable(std::string why) { return Fail(std::move(why), ""); }

Failure TooLarge(const ElfSection& section) {
  return Unreadable(
      absl::StrCat(section.name, " is past the limit of ", kMaxElfSectionSize >> 20, " MiB"));
}

}  // namespace

bool IsElf(Bytes head) { return AsText(head).starts_with("\177ELF"); }

Result<ElfIdentity> IdentifyElf(Bytes head) {
  ElfFile file(std::make_shared<MemorySource>(head.first(std::min<size_t>(head.size(), 8192))));
  TM_TRY(file.ReadHeader());
  file.ReadSegments();
  ElfIdentity identity{.machine = file.machine(), .is_relocatable = file.is_relocatable()};
  // The notes of a debug file need not be where its segments say, so finding none proves nothing.
  if (!file.build_id().empty()) identity.build_id = file.build_id();
  return identity;
}

std::string_view StringAt(Bytes table, uint64_t offset, size_t max_size) {
  if (offset >= table.size()) return {};
  const std::string_view text = AsText(table).substr(static_cast<size_t>(offset), max_size);
  return text.substr(0, text.find('\0'));
}

Result<ElfFile> ElfFile::Open(std::shared_ptr<Source> source) {
  ElfFile file(std::move(source));
  TM_TRY(file.ReadHeader());
  file.ReadSegments();
  TM_TRY(file.ReadSections());
  if (file.sections_.empty()) file.ImplySections();
  if (file.is_relocatable()) file.PlaceRelocatableSections();
  return file;
}

Status ElfFile::ReadHeader() {
  const std::vector<std::byte> header = source_->ReadBytes({}, 64);
  ByteReader in(header);
  in.Skip(4);
  const auto word_class = in.Read<uint8_t>();
  const auto byte_order = in.Read<uint8_t>();
  in.Skip(10);
  word_size_ = word_class == 1 ? 4 : 8;
  type_ = in.Read<uint16_t>();
  machine_ = MachineOf(in.Read<uint16_t>());
  in.Skip(4);  // The version.
  entry_point_ = ElfAddress{ReadWord(in)};
  segment_table_.offset = FileOffset{ReadWord(in)};
  section_table_.offset = FileOffset{ReadWord(in)};
  in.Skip(6);  // The flags and the header's size.
  for (Table* table : {&segment_table_, &section_table_}) {
    table->entry_size = in.Read<uint16_t>();
    table->count = in.Read<uint16_t>();
  }
  names_index_ = in.Read<uint16_t>();
  if (!IsElf(header) || !in.ok() || word_class < 1 || word_class > 2) {
    return Unreadable("its ELF header is damaged");
  }
  if (byte_order != 1) return Unreadable("it is a big-endian ELF file");
  if (std::max(segment_table_.entry_size, section_table_.entry_size) > kMaxEntrySize) {
    return Unreadable("its ELF header is damaged");
  }
  return Ok();
}

void ElfFile::ReadSegments() {
  constexpr uint32_t kLoad = 1;
  constexpr uint32_t kNote = 4;
  constexpr uint32_t kFrameHeader = 0x6474e550;
  constexpr uint32_t kArmIndex = 0x70000001;
  const auto [offset, entry_size, count] = segment_table_;
  const auto table = source_->ReadBytes(offset, static_cast<size_t>(count * entry_size));
  for (ByteReader entries(table); entry_size != 0 && entries.remaining() >= entry_size;) {
    ByteReader in(entries.Take(entry_size));
    const auto type = in.Read<uint32_t>();
    uint32_t flags = word_size_ == 8 ? in.Read<uint32_t>() : 0;
    ElfSegment segment;
    segment.offset = FileOffset{ReadWord(in)};
    segment.address = ElfAddress{ReadWord(in)};
    in.Skip(word_size_);
    segment.file_size = ReadWord(in);
    segment.memory_size = ReadWord(in);
    if (word_size_ == 4) flags = in.Read<uint32_t>();
    segment.is_code = (flags & 1) != 0;
    if (type == kLoad) segments_.push_back(segment);
    if (type == kFrameHeader) frame_header_ = segment;
    if (type == kArmIndex && machine_ == Machine::kArm) arm_index_ = segment;
    if (type == kNote) ReadNotes(segment.offset, segment.file_size);
  }
}

void ElfFile::ReadNotes(FileOffset offset, uint64_t size) {
  constexpr uint32_t kBuildIdNote = 3;
  if (!build_id_.empty()) return;
  const auto notes =
      source_->ReadBytes(offset, static_cast<size_t>(std::min<uint64_t>(size, kMaxNotesSize)));
  for (ByteReader in(notes); !in.empty();) {
    const auto name_size = in.Read<uint32_t>();
    const auto content_size = in.Read<uint32_t>();
    const auto type = in.Read<uint32_t>();
    const std::string_view name = in.TakeText(name_size);
    in.Skip(-name_size & 3);
    const Bytes content = in.Take(content_size);
    if (type == kBuildIdNote && name == std::string_view("GNU\0", 4)) build_id_ = BuildId(content);
    in.Skip(-content_size & 3);
  }
}

ElfSection ElfFile::ParseSection(Bytes entry) const {
  ByteReader in(entry);
  ElfSection section;
  section.name = StringAt(names_, in.Read<uint32_t>(), kMaxSectionNameSize);
  section.type = in.Read<SectionType>();
  section.flags = ReadWord(in);
  section.address = ReadWord(in);
  section.offset = FileOffset{ReadWord(in)};
  section.size = ReadWord(in);
  section.link = in.Read<uint32_t>();
  section.info = in.Read<uint32_t>();
  section.alignment = ReadWord(in);
  section.entry_size = ReadWord(in);
  return section;
}

Status ElfFile::ReadSections() {
  auto [offset, entry_size, count] = section_table_;
  if (offset == FileOffset{} || entry_size < 10 * 4) return Ok();
  // Numbers that do not fit in the header are in the first entry.
  if (count == 0 || names_index_ == 0xffff) {
    const ElfSection first = ParseSection(source_->ReadBytes(offset, entry_size));
    if (count == 0) count = first.size;
    if (names_index_ == 0xffff) names_index_ = first.link;
  }
  if (count > kMaxElfSections) {
    return Unreadable(absl::StrCat("it is past the limit of ", kMaxElfSections, " sections"));
  }
  const auto table = source_->ReadBytes(offset, static_cast<size_t>(count * entry_size));
  if (table.size() < count * entry_size) {
    is_cut_ = true;
    return Ok();
  }
  const auto entry = [&](size_t index) {
    return Bytes(table).subspan(index * entry_size, entry_size);
  };
  if (names_index_ < count) names_ = TM_TRY(Read(ParseSection(entry(names_index_))));
  for (size_t i = 0; i < count; ++i) {
    const ElfSection& section = sections_.emplace_back(ParseSection(entry(i)));
    if (section.type == SectionType::kNote) ReadNotes(section.offset, section.size);
  }
  return Ok();
}

// The kernel lays a module's lasting code out in the order of its sections, so what follows .text
// gets its true distance. Where the rest lies cannot be known, and it is put out of the way.
void ElfFile::PlaceRelocatableSections() {
  uint64_t next_other = uint64_t{64} << 20;
  bool is_past_text = false;
  for (ElfSection& section : sections_) {
    if (!section.is_allocated()) continue;
    is_past_text = is_past_text || section.name == ".text";
    const bool follows_text =
        is_past_text && section.is_code() && !section.name.starts_with(".init");
    uint64_t& next = follows_text ? module_code_size_ : next_other;
    const uint64_t mask = std::has_single_bit(section.alignment) ? section.alignment - 1 : 0;
    section.address = (next + mask) & ~mask;
    next = section.address + section.size;
  }
}

const ElfSection* ElfFile::Find(std::string_view name) const {
  const auto found = std::ranges::find(sections_, name, &ElfSection::name);
  return found == sections_.end() ? nullptr : &*found;
}

const ElfSection* ElfFile::FindWithBytes(std::string_view name) const {
  const ElfSection* section = Find(name);
  if (section == nullptr && name.starts_with(".debug_")) {
    section = Find(absl::StrCat(".z", name.substr(1)));
  }
  return section != nullptr && section->has_bytes() ? section : nullptr;
}

const ElfSection* ElfFile::Find(SectionType type) const {
  const auto found = std::ranges::find(sections_, type, &ElfSection::type);
  return found == sections_.end() ? nullptr : &*found;
}

const ElfSection* ElfFile::SectionAt(uint64_t index) const {
  return index < sections_.size() ? &sections_[static_cast<size_t>(index)] : nullptr;
}

uint64_t ElfFile::LowestCode() const {
  uint64_t lowest = UINT64_MAX;
  for (const ElfSection& section : sections_) {
    if (section.is_code()) lowest = std::min(lowest, section.address);
  }
  return lowest;
}

Result<std::vector<std::byte>> ElfFile::Read(const ElfSection& section) const {
  if (!section.has_bytes()) return {};
  if (source_->Available(section.offset, section.size) < section.size) {
    return Unreadable(absl::StrCat("the file ends within the section ", section.name));
  }
  if (section.size > kMaxElfSectionSize) return TooLarge(section);
  auto bytes = source_->ReadBytes(section.offset, static_cast<size_t>(section.size));
  if (!section.is_compressed()) return bytes;

  ByteReader in(bytes);
  uint64_t format = 1;
  uint64_t size = 0;
  if (section.name.starts_with(".zdebug_")) {
    if (in.TakeText(4) != "ZLIB") return bytes;
    size = std::byteswap(in.Read<uint64_t>());
  } else {
    format = static_cast<uint32_t>(ReadWord(in));
    size = ReadWord(in);
    in.Skip(word_size_);
  }
  if (size > kMaxElfSectionSize) return TooLarge(section);
  auto content =
      Decompress(format == 2 ? Codec::kZstd : Codec::kZlib, in.rest(), static_cast<size_t>(size));
  if (!content) return Unreadable(absl::StrCat(section.name, " cannot be decompressed"));
  return content;
}

}  // namespace tracemill
