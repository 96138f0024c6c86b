// Linkers differ in the size and order of stubs, so each stub's code is decoded: it jumps through a
// slot of the global offset table, and the slot's relocation has the name.
#include "symbols/elf/plt.h"

#include <bit>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "symbols/elf/elf_tables.h"

namespace tracemill {
namespace {

constexpr size_t kMaxStubNameBytes = size_t{64} << 20;

struct Stub {
  uint64_t address;
  uint64_t slot;
  uint64_t max_size;
};

void FindX8664Stubs(const ElfSection& section, Bytes code, std::vector<Stub>& stubs) {
  constexpr std::string_view kEndbr = "\xf3\x0f\x1e\xfa";
  const bool is_short = section.name == ".plt.got" && !AsText(code).starts_with(kEndbr);
  const size_t size = is_short ? 8 : 16;
  for (size_t at = 0; at + size <= code.size(); at += size) {
    const std::string_view stub = AsText(code).substr(at, size);
    size_t jump = stub.starts_with(kEndbr) ? kEndbr.size() : 0;
    if (stub[jump] == '\xf2') ++jump;                          // bnd
    if (!stub.substr(jump).starts_with("\xff\x25")) continue;  // jmp *distance(%rip)
    const auto distance = static_cast<uint64_t>(int64_t{ReadField<int32_t>(code, at + jump + 2)});
    stubs.push_back({section.address + at, section.address + at + jump + 6 + distance, size});
  }
}

void FindArm64Stubs(const ElfSection& section, Bytes code, std::vector<Stub>& stubs) {
  constexpr uint32_t kBtiC = 0xd503245f;
  for (uint64_t at = 0; at < code.size(); at += 4) {
    const auto page = ReadField<uint32_t>(code, at);      // adrp x16, page
    const auto load = ReadField<uint32_t>(code, at + 4);  // ldr x17, [x16, offset]
    if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211) continue;
    const uint64_t pages = ((page >> 3) & 0x1ffffc) | ((page >> 29) & 3);
    const auto distance = static_cast<uint64_t>(static_cast<int64_t>(pages << 43) >> 31);
    const uint64_t address = section.address + at;
    const uint64_t slot =
        (address & ~uint64_t{0xfff}) + distance + (uint64_t{(load >> 10) & 0xfff} * 8);
    stubs.push_back({address - (ReadField<uint32_t>(code, at - 4) == kBtiC ? 4 : 0), slot, 24});
  }
}

void FindArmStubs(const ElfSection& section, Bytes code, std::vector<Stub>& stubs) {
  const auto word = [&](uint64_t at) { return ReadField<uint32_t>(code, at); };
  const auto immediate = [](uint32_t add) {
    return std::rotr(add & 0xff, static_cast<int>((add >> 7) & 0x1e));
  };
  for (uint64_t at = 0; at < code.size(); at += 4) {
    const auto address = static_cast<uint32_t>(section.address + at);
    // ldr ip, [pc, #4]; add ip, ip, pc; ldr pc, [ip]; the distance
    if (word(at) == 0xe59fc004 && word(at + 4) == 0xe08cc00f) {
      stubs.push_back({address, address + 12 + word(at + 12), 16});
    }
    // add ip, pc, #a; add ip, ip, #b (once or twice); ldr pc, [ip, #c]!
    if (word(at) >> 12 != 0xe28fc) continue;
    uint32_t slot = address + 8 + immediate(word(at));
    uint64_t next = at + 4;
    for (; word(next) >> 12 == 0xe28cc; next += 4) slot += immediate(word(next));
    if (word(next) >> 12 == 0xe5bcf) stubs.push_back({address, slot + (word(next) & 0xfff), 16});
  }
}

Result<std::vector<Stub>> FindStubs(const ElfFile& file) {
  std::vector<Stub> stubs;
  for (const std::string_view name : {".plt", ".plt.sec", ".plt.got", ".iplt"}) {
    const ElfSection* section = file.FindWithBytes(name);
    if (section == nullptr) continue;
    const std::vector<std::byte> code = TM_TRY(file.Read(*section));
    const size_t first = stubs.size();
    if (file.machine() == Machine::kX8664) FindX8664Stubs(*section, code, stubs);
    if (file.machine() == Machine::kArm64) FindArm64Stubs(*section, code, stubs);
    if (file.machine() == Machine::kArm) FindArmStubs(*section, code, stubs);
    for (size_t i = first; i < stubs.size(); ++i) {
      const uint64_t end =
          i + 1 < stubs.size() ? stubs[i + 1].address : section->address + section->size;
      stubs[i].max_size = std::min(stubs[i].max_size, end - stubs[i].address);
    }
  }
  return stubs;
}

}  // namespace

bool IsPlt(const ElfSection& section) {
  return section.name.starts_with(".plt") || section.name == ".iplt";
}

Result<SymbolTable> ReadPltStubs(const ElfFile& file) {
  absl::flat_hash_map<uint64_t, Stub> stub_of_slot;
  for (const Stub& stub : TM_TRY(FindStubs(file))) stub_of_slot.emplace(stub.slot, stub);
  SymbolTable table;
  if (stub_of_slot.empty()) return table;

  const ElfSymbols symbols = TM_TRY(ElfSymbols::Read(file, file.Find(SectionType::kDynsym)));
  // The slot of a function that is chosen at load time has only the address of its chooser.
  absl::flat_hash_map<uint64_t, std::string_view> choosers;
  for (size_t i = 0; i < symbols.size(); ++i) {
    const ElfSymbol symbol = symbols[i];
    if (symbol.type != ElfSymbol::Type::kIndirectFunction) continue;
    std::string_view& name = choosers[symbol.address];
    if (name.empty() || name.starts_with('_')) name = symbol.name;
  }

  size_t name_bytes = 0;
  for (const std::string_view section_name : {".rela.plt", ".rel.plt", ".rela.dyn"}) {
    const ElfSection* section = file.Find(section_name);
    if (section == nullptr || !HoldsRelocations(*section) || stub_of_slot.empty()) continue;
    for (const ElfRelocation& relocation : TM_TRY(ReadRelocations(file, *section))) {
      const auto stub = stub_of_slot.extract(relocation.offset);
      if (stub.empty()) continue;
      const std::string_view name = relocation.symbol != 0
                                        ? symbols[relocation.symbol].name
                                        : choosers[relocation.addend.value_or(0)];
      name_bytes += name.size();
      if (name_bytes > kMaxStubNameBytes) return Fail("its dynamic symbols are damaged", "");
      if (name.empty()) continue;
      table.Add(stub.mapped().address, stub.mapped().max_size, absl::StrCat(name, "@plt"));
    }
  }
  table.Seal();
  return table;
}

}  // namespace tracemill
