#include "symbols/dwarf/dwarf_reader.h"

#include <dwarf.h>
#include <libdwarf.h>

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"

namespace tracemill {
namespace {

constexpr int kMaxReferences = 16;

// libdwarf loads some sections as soon as it sees them, so it is shown only these.
constexpr std::array<const char*, 10> kSectionNames{
    "",           ".debug_info",        ".debug_abbrev", ".debug_line",   ".debug_line_str",
    ".debug_str", ".debug_str_offsets", ".debug_addr",   ".debug_ranges", ".debug_rnglists"};

template <auto kFree>
struct Freer {
  void operator()(auto* object) const { kFree(object); }
};
using Die = std::unique_ptr<Dwarf_Die_s, Freer<dwarf_dealloc_die>>;
using Attribute = std::unique_ptr<Dwarf_Attribute_s, Freer<dwarf_dealloc_attribute>>;

}  // namespace

class DwarfReader::Library {
 public:
  Library(const ElfFile& file, const ReadSection& read)
      : word_size_(file.word_size()), lowest_code_(file.LowestCode()) {
    for (size_t i = 1; i < kSectionNames.size(); ++i) {
      const ElfSection* section = file.FindWithBytes(kSectionNames[i]);
      if (section == nullptr) continue;
      auto bytes = read(*section);
      if (!bytes) {
        error_ = bytes.error();
        return;
      }
      sections_[i] = std::move(*bytes);
    }
    dwarf_set_de_alloc_flag(0);
    Succeeds(dwarf_object_init_b(&access_, nullptr, nullptr, DW_GROUPNUMBER_ANY, &debug_, &fault_));
  }
  ~Library() {
    if (debug_ != nullptr) dwarf_object_finish(debug_);
  }

  const std::optional<Error>& error() const { return error_; }

  RangeTable<uint64_t> FindUnits() {
    RangeTable<uint64_t> units;
    Dwarf_Die root = nullptr;
    while (debug_ != nullptr && Succeeds(dwarf_next_cu_header_e(
                                    debug_, 1, &root, nullptr, nullptr, nullptr, nullptr, nullptr,
                                    nullptr, nullptr, nullptr, nullptr, nullptr, &fault_))) {
      const Die die(root);
      ForEachRange(root,
                   [&](uint64_t begin, uint64_t end) { units.Add(begin, end, OffsetOf(root)); });
    }
    units.Seal();
    return units;
  }

  DwarfUnit ReadUnit(uint64_t entry) {
    DwarfUnit unit;
    const Die root = DieAt(entry);
    if (!root) return unit;
    ReadLines(root.get(), unit);
    FindFunctions(root.get(), 0, unit.functions);
    unit.functions.Seal();
    return unit;
  }

  DwarfFunction ReadFunction(uint64_t entry) {
    DwarfFunction function{.scopes = {{.entry = entry}}};
    if (const Die die = DieAt(entry)) FindInlined(die.get(), 0, 0, function);
    function.inlined.Seal();
    return function;
  }

  DwarfName ReadName(uint64_t entry) {
    DwarfName result;
    std::string_view plain;
    for (int i = 0; i < kMaxReferences && (result.name.empty() || result.line == 0); ++i) {
      const Die die = DieAt(entry);
      if (!die) break;
      if (result.name.empty()) result.name = Text(die.get(), DW_AT_linkage_name);
      if (result.name.empty()) result.name = Text(die.get(), DW_AT_MIPS_linkage_name);
      if (plain.empty()) plain = Text(die.get(), DW_AT_name);
      if (result.line == 0) result.line = Number(die.get(), DW_AT_decl_line);
      Attribute origin = Find(die.get(), DW_AT_abstract_origin);
      if (!origin) origin = Find(die.get(), DW_AT_specification);
      Dwarf_Off next = 0;
      if (!origin || !Succeeds(dwarf_global_formref(origin.get(), &next, &fault_))) break;
      entry = next;
    }
    if (result.name.empty()) result.name = plain;
    return result;
  }

 private:
  static Library& Of(void* object) { return *static_cast<Library*>(object); }

  static const Dwarf_Obj_Access_Methods_a* Methods() {
    static constexpr Dwarf_Obj_Access_Methods_a kMethods{
        .om_get_section_info =
            [](void* self, Dwarf_Unsigned index, Dwarf_Obj_Access_Section_a* section, int*) {
              const size_t size = Of(self).sections_[index].size();
              *section = {.as_name = size != 0 ? kSectionNames[index] : "", .as_size = size};
              return DW_DLV_OK;
            },
        .om_get_byte_order = [](void*) -> Dwarf_Small { return DW_END_little; },
        .om_get_length_size = [](void*) -> Dwarf_Small { return 4; },
        .om_get_pointer_size =
            [](void* self) { return static_cast<Dwarf_Small>(Of(self).word_size_); },
        .om_get_filesize =
            [](void* self) {
              Dwarf_Unsigned size = 0;
              for (const auto& section : Of(self).sections_) size += section.size();
              return size;
            },
        .om_get_section_count = [](void*) -> Dwarf_Unsigned { return kSectionNames.size(); },
        .om_load_section =
            [](void* self, Dwarf_Unsigned index, Dwarf_Small** data, int*) {
              *data = reinterpret_cast<Dwarf_Small*>(Of(self).sections_[index].data());
              return *data != nullptr ? DW_DLV_OK : DW_DLV_NO_ENTRY;
            }};
    return &kMethods;
  }

  // An error is the caller's to free.
  bool Succeeds(int result) {
    if (result == DW_DLV_ERROR) {
      error_ = Fail("its debug info is damaged", "").error();
      dwarf_dealloc_error(debug_, std::exchange(fault_, nullptr));
    }
    return result == DW_DLV_OK;
  }

  Die DieAt(uint64_t offset) {
    Dwarf_Die die = nullptr;
    return Die(Succeeds(dwarf_offdie_b(debug_, offset, 1, &die, &fault_)) ? die : nullptr);
  }

  uint64_t OffsetOf(Dwarf_Die die) {
    Dwarf_Off offset = 0;
    Succeeds(dwarf_dieoffset(die, &offset, &fault_));
    return offset;
  }

  Attribute Find(Dwarf_Die die, Dwarf_Half name) {
    Dwarf_Attribute found = nullptr;
    return Attribute(Succeeds(dwarf_attr(die, name, &found, &fault_)) ? found : nullptr);
  }

  std::string_view Text(Dwarf_Die die, Dwarf_Half name) {
    char* text = nullptr;
    return Succeeds(dwarf_die_text(die, name, &text, &fault_)) ? text : "";
  }

  uint32_t Number(Dwarf_Die die, Dwarf_Half name) {
    Dwarf_Unsigned value = 0;
    if (const Attribute found = Find(die, name))
      Succeeds(dwarf_formudata(found.get(), &value, &fault_));
    return static_cast<uint32_t>(value);
  }

  template <typename Visit>
  void ForEachChild(Dwarf_Die parent, Visit visit) {
    Dwarf_Die next = nullptr;
    for (bool has_more = Succeeds(dwarf_child(parent, &next, &fault_)); has_more;) {
      const Die child(next);
      Dwarf_Half tag = 0;
      Succeeds(dwarf_tag(next, &tag, &fault_));
      visit(next, tag);
      has_more = Succeeds(dwarf_siblingof_c(child.get(), &next, &fault_));
    }
  }

  template <typename Visit>
  void ForEachRange(Dwarf_Die die, Visit visit) {
    const auto take = [&](uint64_t begin, uint64_t end) {
      if (begin >= lowest_code_ && begin < end) visit(begin, end);
    };
    Dwarf_Addr low = 0;
    Dwarf_Addr high = 0;
    Dwarf_Half form = 0;
    Dwarf_Form_Class kind{};
    if (Succeeds(dwarf_highpc_b(die, &high, &form, &kind, &fault_))) {
      if (Succeeds(dwarf_lowpc(die, &low, &fault_))) {
        take(low, kind == DW_FORM_CLASS_CONSTANT ? low + high : high);
      }
      return;
    }
    const Attribute list = Find(die, DW_AT_ranges);
    Dwarf_Unsigned value = 0;
    if (!list || !Succeeds(dwarf_whatform(list.get(), &form, &fault_)) ||
        !Succeeds(form == DW_FORM_sec_offset ? dwarf_global_formref(list.get(), &value, &fault_)
                                             : dwarf_formudata(list.get(), &value, &fault_))) {
      return;
    }
    Dwarf_Half version = 0;
    Dwarf_Half offset_size = 0;
    dwarf_get_version_of_die(die, &version, &offset_size);
    if (version >= 5) {
      Dwarf_Rnglists_Head head = nullptr;
      Dwarf_Unsigned count = 0;
      Dwarf_Unsigned offset = 0;
      if (!Succeeds(dwarf_rnglists_get_rle_head(list.get(), form, value, &head, &count, &offset,
                                                &fault_)))
        return;
      for (Dwarf_Unsigned i = 0; head != nullptr && i < count; ++i) {
        unsigned length = 0;
        unsigned code = 0;
        Dwarf_Unsigned raw = 0;
        Dwarf_Bool lacks_address = 0;
        if (Succeeds(dwarf_get_rnglists_entry_fields_a(head, i, &length, &code, &raw, &raw,
                                                       &lacks_address, &low, &high, &fault_))) {
          take(low, high);
        }
      }
      dwarf_dealloc_rnglists_head(head);
      return;
    }
    Dwarf_Bool flag = 0;
    Dwarf_Unsigned base = 0;
    Succeeds(dwarf_get_ranges_baseaddress(debug_, die, &flag, &base, nullptr, nullptr, &fault_));
    Dwarf_Ranges* ranges = nullptr;
    Dwarf_Signed count = 0;
    if (!Succeeds(
            dwarf_get_ranges_b(debug_, value, die, nullptr, &ranges, &count, nullptr, &fault_)))
      return;
    for (const Dwarf_Ranges& range : std::span(ranges, static_cast<size_t>(count))) {
      if (range.dwr_type == DW_RANGES_ADDRESS_SELECTION) base = range.dwr_addr2;
      if (range.dwr_type == DW_RANGES_ENTRY) take(base + range.dwr_addr1, base + range.dwr_addr2);
    }
    dwarf_dealloc_ranges(debug_, ranges, count);
  }

  void FindFunctions(Dwarf_Die parent, size_t depth, RangeTable<uint64_t>& functions) {
    if (depth == kMaxDwarfDepth) return;
    ForEachChild(parent, [&](Dwarf_Die die, Dwarf_Half tag) {
      if (tag == DW_TAG_subprogram) {
        ForEachRange(
            die, [&](uint64_t begin, uint64_t end) { functions.Add(begin, end, OffsetOf(die)); });
      }
      if (tag != DW_TAG_inlined_subroutine) FindFunctions(die, depth + 1, functions);
    });
  }

  void FindInlined(Dwarf_Die parent, uint32_t scope, size_t depth, DwarfFunction& function) {
    if (depth == kMaxDwarfDepth) return;
    ForEachChild(parent, [&](Dwarf_Die die, Dwarf_Half tag) {
      if (tag == DW_TAG_lexical_block) FindInlined(die, scope, depth + 1, function);
      if (tag != DW_TAG_inlined_subroutine) return;
      const auto inner = static_cast<uint32_t>(function.scopes.size());
      function.scopes.push_back(
          {OffsetOf(die), scope, Number(die, DW_AT_call_file), Number(die, DW_AT_call_line)});
      FindInlined(die, inner, depth + 1, function);
      ForEachRange(die,
                   [&](uint64_t begin, uint64_t end) { function.inlined.Add(begin, end, inner); });
    });
  }

  void ReadLines(Dwarf_Die root, DwarfUnit& unit) {
    Dwarf_Unsigned version = 0;
    Dwarf_Small tables = 0;
    Dwarf_Line_Context context = nullptr;
    if (!Succeeds(dwarf_srclines_b(root, &version, &tables, &context, &fault_))) return;
    Dwarf_Line* lines = nullptr;
    Dwarf_Signed count = 0;
    Succeeds(dwarf_srclines_from_linecontext(context, &lines, &count, &fault_));
    for (Dwarf_Line line : std::span(lines, static_cast<size_t>(count))) {
      Dwarf_Addr address = 0;
      Dwarf_Unsigned file = 0;
      Dwarf_Unsigned number = 0;
      Dwarf_Bool is_end = 0;
      Succeeds(dwarf_lineaddr(line, &address, &fault_));
      Succeeds(dwarf_line_srcfileno(line, &file, &fault_));
      Succeeds(dwarf_lineno(line, &number, &fault_));
      Succeeds(dwarf_lineendsequence(line, &is_end, &fault_));
      if (is_end != 0) {
        unit.lines.EndSequence(address, lowest_code_);
      } else {
        unit.lines.Add({address, static_cast<uint32_t>(file), static_cast<uint32_t>(number)});
      }
    }
    unit.lines.Seal();
    dwarf_srclines_dealloc_b(context);

    char** files = nullptr;
    if (!Succeeds(dwarf_srcfiles(root, &files, &count, &fault_))) return;
    if (version < 5) unit.files.emplace_back();  // They count from 1.
    for (char* file : std::span(files, static_cast<size_t>(count))) {
      unit.files.emplace_back(file);
      dwarf_dealloc(debug_, file, DW_DLA_STRING);
    }
    dwarf_dealloc(debug_, static_cast<void*>(files), DW_DLA_LIST);
  }

  size_t word_size_;
  uint64_t lowest_code_;
  std::array<std::vector<std::byte>, kSectionNames.size()> sections_;
  Dwarf_Obj_Access_Interface_a access_{this, Methods()};
  Dwarf_Debug debug_ = nullptr;
  Dwarf_Error fault_ = nullptr;
  std::optional<Error> error_;
};

DwarfReader::DwarfReader(const ElfFile& file, ReadSection read)
    : library_(std::make_unique<Library>(file, std::move(read))) {}
DwarfReader::~DwarfReader() = default;

RangeTable<uint64_t> DwarfReader::FindUnits() { return library_->FindUnits(); }
DwarfUnit DwarfReader::ReadUnit(uint64_t entry) { return library_->ReadUnit(entry); }
DwarfFunction DwarfReader::ReadFunction(uint64_t entry) { return library_->ReadFunction(entry); }
DwarfName DwarfReader::ReadName(uint64_t entry) { return library_->ReadName(entry); }
const std::optional<Error>& DwarfReader::error() const { return library_->error(); }

}  // namespace tracemill
