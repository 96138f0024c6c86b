// The structure of a little-endian ELF file of either class: headers, segments and sections.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/build_id.h"
#include "base/byte_reader.h"
#include "base/error.h"
#include "base/source.h"
#include "symbols/machine.h"

namespace tracemill {

// For what is held in memory whole. Debug sections are read in pieces, unless they are compressed.
inline constexpr uint64_t kMaxElfSectionSize = uint64_t{1} << 30;
inline constexpr uint64_t kMaxElfSections = 1 << 20;
inline constexpr size_t kMaxElfNameSize = size_t{64} << 10;  // A longer name is cut.

// Of the systems that recordings come from.
inline constexpr std::array<uint64_t, 3> kPageSizes{4 << 10, 16 << 10, 64 << 10};

enum class SectionType : uint32_t {
  kProgramBits = 1,
  kSymtab = 2,
  kRela = 4,
  kNote = 7,
  kNoBits = 8,
  kRel = 9,
  kDynsym = 11,
};

struct ElfSection {
  static constexpr uint64_t kAllocated = 2;
  static constexpr uint64_t kExecutable = 4;

  std::string_view name;
  SectionType type{};
  uint64_t flags = 0;
  uint64_t address = 0;
  FileOffset offset{};
  uint64_t size = 0;
  uint32_t link = 0;
  uint32_t info = 0;
  uint64_t alignment = 0;
  uint64_t entry_size = 0;

  bool is_allocated() const { return (flags & kAllocated) != 0; }
  bool is_code() const { return is_allocated() && (flags & kExecutable) != 0; }
  bool is_compressed() const { return (flags & 0x800) != 0 || name.starts_with(".zdebug_"); }
  bool has_bytes() const { return type != SectionType::kNoBits && size != 0; }
  bool Holds(uint64_t at) const { return at - address < size; }
};

// A loadable segment.
struct ElfSegment {
  FileOffset offset{};
  ElfAddress address{};
  uint64_t file_size = 0;
  uint64_t memory_size = 0;
  bool is_code = false;
};

// What the first bytes of a file tell.
struct ElfIdentity {
  Machine machine = Machine::kOther;
  bool is_relocatable = false;
  std::optional<BuildId> build_id;  // Nothing if only the whole file can tell.
};

bool IsElf(Bytes head);
Result<ElfIdentity> IdentifyElf(Bytes head);

class ElfFile {
 public:
  // Reads the headers and the build ID. A file that was cut, or has no section headers, gets the
  // sections that its segments imply: its code and its unwind tables.
  static Result<ElfFile> Open(std::shared_ptr<Source> source);

  ElfFile(ElfFile&&) = default;  // The sections' names point into it, so it is not copied.

  Machine machine() const { return machine_; }
  size_t word_size() const { return word_size_; }
  bool is_relocatable() const { return type_ == kRelocatable; }
  ElfAddress entry_point() const { return entry_point_; }
  bool is_cut() const { return is_cut_; }
  uint64_t module_code_size() const { return module_code_size_; }  // From .text on.
  const BuildId& build_id() const { return build_id_; }
  const std::vector<ElfSegment>& segments() const { return segments_; }
  const std::vector<ElfSection>& sections() const { return sections_; }
  const std::shared_ptr<Source>& source() const { return source_; }

  const ElfSection* Find(std::string_view name) const;
  const ElfSection* FindWithBytes(std::string_view name) const;  // Also as ".zdebug_...".
  const ElfSection* Find(SectionType type) const;
  const ElfSection* SectionAt(uint64_t index) const;

  // A linker leaves the tables of code that it dropped, at address 0 or near it: below this.
  uint64_t LowestCode() const;

  // Decompressed, but not relocated.
  Result<std::vector<std::byte>> Read(const ElfSection& section) const;

  uint64_t ReadWord(ByteReader& in) const {
    return word_size_ == 8 ? in.Read<uint64_t>() : in.Read<uint32_t>();
  }

 private:
  friend Result<ElfIdentity> IdentifyElf(Bytes head);

  static constexpr uint16_t kRelocatable = 1;

  struct Table {
    FileOffset offset{};
    uint16_t entry_size = 0;
    uint64_t count = 0;
  };

  explicit ElfFile(std::shared_ptr<Source> source) : source_(std::move(source)) {}

  Status ReadHeader();
  void ReadSegments();
  Status ReadSections();
  ElfSection ParseSection(Bytes entry) const;
  void ReadNotes(FileOffset offset, uint64_t size);
  void PlaceRelocatableSections();
  void ImplySections();
  void ImplyFrameTable();
  void Imply(std::string_view name, ElfAddress address, uint64_t size);

  std::shared_ptr<Source> source_;
  Machine machine_ = Machine::kOther;
  size_t word_size_ = 8;
  uint16_t type_ = 0;
  ElfAddress entry_point_{};
  Table segment_table_;
  Table section_table_;
  uint32_t names_index_ = 0;
  bool is_cut_ = false;
  uint64_t module_code_size_ = 0;
  BuildId build_id_;
  std::vector<ElfSegment> segments_;
  ElfSegment frame_header_;  // PT_GNU_EH_FRAME
  ElfSegment arm_index_;     // PT_ARM_EXIDX
  std::vector<ElfSection> sections_;
  std::vector<std::byte> names_;
};

// The text at `offset` of a string table, cut at `max_size`; empty if it lies outside.
std::string_view StringAt(Bytes table, uint64_t offset, size_t max_size = kMaxElfNameSize);

}  // namespace tracemill
