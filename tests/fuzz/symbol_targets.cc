// Each symbol file goes in through the store, and is then asked what a conversion would ask.
#include <algorithm>
#include <array>

#include "base/byte_reader.h"
#include "base/scan.h"
#include "model/model.h"
#include "symbols/demangle.h"
#include "symbols/proguard.h"
#include "symbols/symbol_store.h"
#include "symbols/text_symbols.h"
#include "symbols/unwinder.h"
#include "tests/fuzz/targets.h"

namespace tracemill::fuzz {
namespace {

// A store that holds one file.
struct Store {
  Store(std::string name, Bytes content) {
    symbols.Add(FileOf(std::move(name), content), diagnostics);
  }

  Scratch scratch;
  Diagnostics diagnostics;
  BinaryReport report;
  SymbolStore symbols{scratch};
};

// Spread over the start of the code, more thinly as they go.
std::vector<ElfAddress> SomeAddresses(const BinaryImage& image) {
  std::vector<ElfAddress> addresses;
  for (const auto& [section, count] : {std::pair{".text", 24}, {".plt", 6}}) {
    const ElfAddress start = image.SectionAddress(section).value_or(ElfAddress{});
    for (uint64_t index = 0; index < static_cast<uint64_t>(count); ++index) {
      addresses.push_back(start + (4 * index * index));
    }
  }
  return addresses;
}

template <void (*kAsk)(BinaryImage&, ElfAddress)>
bool Elf(Bytes input) {
  if (!AsText(input).starts_with("\177ELF")) return false;
  Store store("libx.so", input);
  const auto image =
      store.symbols.FindBinary({.path = "/libx.so"}, store.report, store.diagnostics);
  if (!image) return true;
  for (const ElfAddress address : SomeAddresses(*image)) kAsk(*image, address);
  return true;
}

void AskForNamesAndCode(BinaryImage& image, ElfAddress address) {
  if (const auto symbol = image.SymbolAt(address)) {
    Use(Demangle(symbol->name));
    image.SymbolAddress(symbol->name);
  }
  const FileOffset offset{Raw(address)};
  image.AddressAt(offset);
  image.AddressInMapping(offset, 4096, 16);
  Use(AsText(image.CodeAt(address).bytes));
  Use(image.ExternalBranchAt(address).value_or(""));
}

void AskForLines(BinaryImage& image, ElfAddress address) {
  for (const SourceLine& line : image.LinesAt(address)) {
    Use(line.function);
    Use(line.file);
  }
}

class OneImage final : public AddressSpace {
 public:
  explicit OneImage(BinaryImage& image) : image_(image) {}

  Place Locate(RuntimeAddress address) override {
    return {Kind::kKnown, image_.UnwindRuleAt(ElfAddress{Raw(address)})};
  }

 private:
  BinaryImage& image_;
};

// Every register points into the stack, and every word of that into the code.
void AskForCallers(BinaryImage& image, ElfAddress address) {
  Registers registers{.machine = image.machine(), .pc = Raw(address), .known = ~0U};
  registers.values.fill(0x7000'0000);
  std::array<uint64_t, 32> stack{};
  stack.fill(Raw(address) + 8);
  OneImage space(image);
  std::vector<RuntimeAddress> frames;
  Unwind(registers, std::as_bytes(std::span(stack)), space, frames);
  TM_CHECK(frames.size() <= kMaxUnwoundFrames);
}

void AskTable(const SymbolTable* table) {
  if (table == nullptr) return;
  for (size_t index = 0; index < table->size(); ++index) {
    const Symbol symbol = (*table)[index];
    Use(symbol.name);
    table->Find(symbol.start);
  }
}

bool Dex(Bytes input) {
  const std::string_view text = AsText(input);
  if (!text.starts_with("dex\n") && !text.starts_with("cdex") && !text.starts_with("vdex")) {
    return false;
  }
  const std::string name = text.starts_with("vdex") ? "base.vdex" : "classes.dex";
  Store store(name, input);
  AskTable(store.symbols.FindDexMethods("/" + name, {}, store.report, store.diagnostics));
  return true;
}

bool Apk(Bytes input) {
  if (!AsText(input).starts_with("PK")) return false;
  Store store("base.apk", input);
  AskTable(store.symbols.FindDexMethods("/base.apk", {}, store.report, store.diagnostics));
  for (uint64_t offset = 0; offset < input.size(); offset += 4096) {
    const auto library = store.symbols.FindEmbeddedLibrary("/base.apk", FileOffset{offset});
    if (library) store.symbols.FindBinary({.path = library->path}, store.report, store.diagnostics);
  }
  return true;
}

// Asks for each short name that the text has, under the class above it.
void AskMapping(const ProguardMapping* mapping, std::string_view text) {
  constexpr std::string_view kArrow = " -> ";
  std::string type;
  while (mapping != nullptr && !text.empty()) {
    const std::string_view line = scan::TakeLine(text);
    if (!line.contains(kArrow)) continue;
    const std::string name(line.substr(line.rfind(kArrow) + kArrow.size()));
    if (name.ends_with(':')) type = name.substr(0, name.size() - 1);
    Use(mapping->SourceFile(type));
    mapping->OriginalName(type + "." + name);
    mapping->OriginalMethod({type, name, "(IL" + type + ";)V"});
  }
}

bool TextSymbols(Bytes input) {
  const std::string_view text = AsText(input);
  if (!IsKallsyms(text) && !IsPerfMap(text) && !ProguardMapping::Recognize(text)) return false;
  Store store("perf-1.map", input);
  AskTable(store.symbols.FindKallsyms(store.diagnostics));
  AskTable(store.symbols.FindPerfMap(1, store.diagnostics));
  AskMapping(store.symbols.FindProguardMapping(store.diagnostics), text);
  return true;
}

bool MangledName(Bytes input) {
  if (!AsText(input).starts_with('_')) return false;
  const std::string name = Demangle(AsText(input));
  TM_CHECK(name.size() <= std::max(input.size() + 8, kMaxDemangledSize + 16));
  return true;
}

constexpr Target kTargets[] = {
    {"elf", "", Elf<AskForNamesAndCode>},
    {"dwarf", "", Elf<AskForLines>},
    {"unwind", "", Elf<AskForCallers>},
    {"dex", "", Dex},
    {"apk", "symbols", Apk},
    {"text-symbols", "", TextSymbols},
    {"demangle", "fuzz/demangle", MangledName},
};

}  // namespace

std::span<const Target> SymbolTargets() { return kTargets; }

}  // namespace tracemill::fuzz
