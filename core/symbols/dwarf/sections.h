#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/error.h"
#include "symbols/elf/elf_file.h"

namespace tracemill::dwarf {

using ReadSection = std::function<Result<std::vector<std::byte>>(const ElfSection&)>;

class Sections;

// A debug section, read in pieces where the file allows that. What it returns stays valid.
class Section {
 public:
  Section(Sections& owner, std::string_view name);

  uint64_t size();

  // From `offset`, at least `size` bytes or all that there are. It may be more.
  Bytes Load(uint64_t offset, uint64_t size);
  Bytes From(uint64_t offset) { return Load(offset, UINT64_MAX - offset); }
  std::string_view TextAt(uint64_t offset);

  // As Load, but valid only until the next call: for a walk through a large section.
  Bytes Peek(uint64_t offset, size_t size);

 private:
  void LoadWhole();

  Sections& owner_;
  const ElfSection* header_;
  std::optional<Bytes> whole_;
  std::deque<std::vector<std::byte>> pieces_;
  absl::flat_hash_map<uint64_t, Bytes> piece_at_;
  uint64_t loaded_ = 0;
  std::vector<std::byte> window_;
  uint64_t window_offset_ = 0;
};

// The debug sections of one file, and what has gone wrong in reading them.
class Sections {
 public:
  Sections(const ElfFile& file, ReadSection read);
  Sections(const Sections&) = delete;
  Sections& operator=(const Sections&) = delete;

  const ElfFile& file() const { return file_; }
  uint64_t lowest_code() const { return lowest_code_; }

  const std::optional<Error>& error() const { return error_; }
  void NoteDamage(std::string_view what = "its debug info is damaged");

  // Any number of entries could point at one long list, so all the work on lists and tables comes
  // out of a budget that grows with the size of the sections. False once it is used up.
  bool Spend(uint64_t bytes);

 private:
  friend class Section;

  const ElfFile& file_;
  ReadSection read_;
  uint64_t lowest_code_;
  uint64_t budget_;
  std::optional<Error> error_;

 public:
  Section info{*this, ".debug_info"};
  Section abbreviations{*this, ".debug_abbrev"};
  Section lines{*this, ".debug_line"};
  Section line_strings{*this, ".debug_line_str"};
  Section strings{*this, ".debug_str"};
  Section string_offsets{*this, ".debug_str_offsets"};
  Section addresses{*this, ".debug_addr"};
  Section ranges{*this, ".debug_ranges"};
  Section range_lists{*this, ".debug_rnglists"};

  // dwz moves what several files share to one more.
  Sections* supplement = nullptr;
};

}  // namespace tracemill::dwarf
