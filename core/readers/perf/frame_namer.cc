#include "readers/perf/frame_namer.h"

#include "absl/strings/str_cat.h"
#include "readers/perf/java_names.h"

namespace tracemill::perf {
namespace {

using Kind = CodeFile::Kind;

constexpr size_t kNamesPerStep = 1 << 13;

FrameRole RoleOf(const CodeFile& file, std::string_view path, std::string_view symbol) {
  if (file.kind == Kind::kJit) return FrameRole::kJit;
  if (file.kind == Kind::kDex && (file.embedded != nullptr || file.dex_methods != nullptr)) {
    return FrameRole::kInterpreted;
  }
  if (symbol.ends_with("jni_trampoline")) return FrameRole::kTrampoline;
  const bool is_runtime = path.ends_with("/libart.so") || path.ends_with("/libartd.so");
  return is_runtime ? FrameRole::kRuntime : FrameRole::kNative;
}

}  // namespace

FrameId FrameNamer::FrameAt(const Map* map, RuntimeAddress address, int32_t pid) {
  const bool is_per_process = MayHoldGeneratedCode(map);
  if (!is_per_process) {
    const MapFacts& facts = FactsOf(*map);
    address = facts.first->start + (address - map->start);
    if (facts.mapping != MappingId::kNone) return FrameInBinary(facts, address);
    map = facts.first;
  }
  const auto [entry, is_new] =
      frames_.try_emplace(std::tuple(map, address, is_per_process ? pid : 0));
  if (!is_new) return entry->second;

  std::optional<NamedFrame> named = is_per_process ? NameBySymbolMap(address, pid) : std::nullopt;
  if (!named)
    named = map != nullptr ? Name(*map, address) : NamedFrame{.frame = {.address = address}};
  const FrameId frame = context_.model.frames.Intern(named->frame);
  if (Raw(frame) >= traits_.size()) traits_.resize(Raw(frame) + 1);
  traits_[Raw(frame)] = named->traits;
  if (has_java_frames_ && std::exchange(may_wait_, false)) {
    for (const Waiting& unnamed : std::exchange(waiting_, {})) NameByBinary(unnamed);
  }
  return entry->second = frame;
}

// In the order of their addresses, neighbours share the tables that name them.
Work FrameNamer::NameWaiting() {
  if (named_count_ == 0) {
    std::ranges::sort(waiting_, [](const Waiting& a, const Waiting& b) {
      return a.address != b.address ? a.address < b.address : a.frame < b.frame;
    });
  }
  const size_t end = std::min(named_count_ + kNamesPerStep, waiting_.size());
  while (named_count_ < end) NameByBinary(waiting_[named_count_++]);
  return named_count_ < waiting_.size() ? Work::kMore : Work::kDone;
}

FrameId FrameNamer::FrameInBinary(const MapFacts& facts, RuntimeAddress address) {
  const FrameId frame = context_.model.frames.Intern(
      {.mapping = facts.mapping, .address = address, .is_named_by_binary = true});
  if (Raw(frame) >= traits_.size()) traits_.resize(2 * size_t{Raw(frame)});
  const bool is_new = std::exchange(traits_[Raw(frame)].binary, facts.binary) == BinaryId::kNone;
  if (!is_new) return frame;
  const Waiting unnamed{.address = address, .map = facts.first, .frame = frame};
  may_wait_ ? waiting_.push_back(unnamed) : NameByBinary(unnamed);
  return frame;
}

void FrameNamer::NameByBinary(const Waiting& unnamed) {
  const CodePlace place = binaries_.Locate(*unnamed.map, unnamed.address);
  const std::optional<Symbol> symbol = binaries_.SymbolAt(*unnamed.map, unnamed.address, place);
  const std::string_view name = symbol ? symbol->name : "";
  traits_[Raw(unnamed.frame)].role = RoleOf(*place.file, unnamed.map->file->path, name);
  Frame& frame = context_.model.frames.Amend(unnamed.frame);
  if (!frame.lines.empty()) return;  // An earlier input has named it.
  frame.lines = NativeLines(place, name);
  frame.file_address = place.address.value_or(ElfAddress{});
}

const FrameNamer::MapFacts& FrameNamer::FactsOf(const Map& map) {
  const auto [entry, is_new] = map_facts_.try_emplace(&map);
  MapFacts& facts = entry->second;
  if (!is_new) return facts;
  facts.first = &FirstMapLike(map);
  const CodeFile& file = *binaries_.Locate(*facts.first, facts.first->start).file;
  facts.binary = file.binary;
  if (file.kind == Kind::kElf && file.image && !IsCompiledJava(map.file->path)) {
    facts.mapping = binaries_.MappingOf(*facts.first);
  }
  return facts;
}

// Each process loads a library at another address. With a frame for each, a recording of many
// would have millions.
const Map& FrameNamer::FirstMapLike(const Map& map) {
  if (map.is_jit || map.file->role != MappedFile::Role::kUser) return map;
  const std::tuple key(map.file, map.page_offset, map.limit - map.start, map.is_executable);
  return *first_maps_.try_emplace(key, &map).first->second;
}

FrameNamer::NamedFrame FrameNamer::Name(const Map& map, RuntimeAddress address) {
  const CodePlace place = binaries_.Locate(map, address);
  const CodeFile& file = *place.file;
  const std::optional<Symbol> symbol = binaries_.SymbolAt(map, address, place);
  const std::string_view name = symbol ? symbol->name : "";
  const FrameRole role = RoleOf(file, map.file->path, name);
  const bool is_java = role == FrameRole::kJit || role == FrameRole::kInterpreted;
  has_java_frames_ = has_java_frames_ || is_java;
  if (role == FrameRole::kJit && symbol) {
    if (const DexMethod* method = FindDexMethod(PlainMethodName(name)))
      return NameAsDexMethod(*method);
  }
  const bool has_java_name = is_java || IsCompiledJava(map.file->path);
  return {
      .frame = {.mapping = binaries_.MappingOf(map),
                .address = address,
                .lines = has_java_name ? JavaLines(file.binary, name) : NativeLines(place, name),
                .file_address = place.address.value_or(ElfAddress{})},
      .traits = {
          .binary = file.binary,
          .role = role,
          .method = role == FrameRole::kInterpreted && symbol ? NumberOf({&file, *symbol}) : 0}};
}

std::optional<FrameNamer::NamedFrame> FrameNamer::NameBySymbolMap(RuntimeAddress address,
                                                                  int32_t pid) {
  const std::string path = absl::StrCat("perf-", pid, ".map");
  Model& model = context_.model;
  BinaryId binary{};
  std::optional<Symbol> symbol;
  if (const EmbeddedFile* embedded = binaries_.embedded().Find(path)) {
    symbol = embedded->symbols.Find(Raw(address));
    if (symbol) binary = binaries_.FileOf(*embedded).binary;
  }
  if (!symbol) {
    const auto [entry, is_new] = perf_maps_.try_emplace(pid);
    if (is_new) entry->second = store_.FindPerfMap(pid, context_.diagnostics);
    if (entry->second != nullptr) symbol = entry->second->Find(Raw(address));
    if (!symbol) return std::nullopt;
    binary = model.binaries.Intern({.path = model.strings.Intern(path)});
    BinaryReport& report = model.ReportOf(binary);
    report.status = BinaryStatus::kFoundByName;
    report.found_at = path;
    report.has_names = true;
  }
  return NamedFrame{.frame = {.mapping = WholeMapping(model, binary),
                              .address = address,
                              .lines = line_maker_.Native(binary, symbol->name, {})},
                    .traits = {.binary = binary}};
}

// Nothing relates a place in JIT code to one in the bytecode, so it is put at the method's start.
FrameNamer::NamedFrame FrameNamer::NameAsDexMethod(const DexMethod& method) {
  const BinaryId binary = method.file->binary;
  return {.frame = {.mapping = WholeMapping(context_.model, binary),
                    .address = RuntimeAddress{method.symbol.start},
                    .lines = JavaLines(binary, method.symbol.name)},
          .traits = {.binary = binary, .role = FrameRole::kJit, .method = NumberOf(method)}};
}

Lines FrameNamer::NativeLines(const CodePlace& place, std::string_view symbol) {
  const CodeFile& file = *place.file;
  if (!file.image || !place.address) return line_maker_.Native(file.binary, symbol, {});
  return line_maker_.Native(file.binary, symbol, file.image->LinesAt(*place.address));
}

Lines FrameNamer::JavaLines(BinaryId binary, std::string_view symbol) {
  if (!proguard_) proguard_ = store_.FindProguardMapping(context_.diagnostics);
  return line_maker_.Java(binary, symbol, *proguard_);
}

const FrameNamer::DexMethod* FrameNamer::FindDexMethod(std::string_view name) {
  if (!dex_methods_) {
    dex_methods_.emplace();
    for (const EmbeddedFile& embedded : binaries_.embedded().all()) {
      if (embedded.kind != EmbeddedFile::Kind::kDex) continue;
      const CodeFile& file = binaries_.FileOf(embedded);
      for (const SymbolTable* table : {&embedded.symbols, file.dex_methods}) {
        for (size_t index = 0; table != nullptr && index < table->size(); ++index) {
          const Symbol symbol = (*table)[index];
          dex_methods_->try_emplace(symbol.name, DexMethod{&file, symbol});
        }
      }
    }
  }
  const auto found = dex_methods_->find(name);
  return found == dex_methods_->end() ? nullptr : &found->second;
}

uint32_t FrameNamer::NumberOf(const DexMethod& method) {
  const auto next = static_cast<uint32_t>(method_numbers_.size() + 1);
  return method_numbers_.try_emplace(std::pair(method.file, method.symbol.start), next)
      .first->second;
}

}  // namespace tracemill::perf
