#pragma once

#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "model/context.h"
#include "readers/perf/art_frames.h"
#include "readers/perf/binary_table.h"
#include "readers/perf/line_maker.h"

namespace tracemill::perf {

// Makes the model's frame for an address, once: with its name, lines and inlined functions, JIT
// code as its DEX method, and Java under its original names.
class FrameNamer {
 public:
  // With `may_wait`, the frames of native binaries have no lines until NameWaiting is done. The
  // first Java frame ends the waiting: beside one, a frame's name decides whether it stays.
  FrameNamer(BinaryTable& binaries, Context& context, SymbolStore& store, bool may_wait)
      : binaries_(binaries),
        context_(context),
        store_(store),
        may_wait_(may_wait),
        line_maker_(context.model) {}

  // `map` is null for an address in none. `pid` chooses the perf-PID.map, for code with no file.
  FrameId FrameAt(const Map* map, RuntimeAddress address, int32_t pid);

  // After the last FrameAt, until it is done.
  Work NameWaiting();

  // By FrameId, for the frames that it gave.
  std::span<const FrameTraits> traits() const { return traits_; }
  bool has_java_frames() const { return has_java_frames_; }

 private:
  struct NamedFrame {
    Frame frame;
    FrameTraits traits;
  };
  struct DexMethod {
    const CodeFile* file;
    Symbol symbol;
  };
  struct MapFacts {
    const Map* first = nullptr;  // Of the maps like it.
    BinaryId binary{};
    MappingId mapping{};  // Of `first`, and only if its binary alone names its frames.
  };
  struct Waiting {
    RuntimeAddress address;
    const Map* map;
    FrameId frame;
  };

  FrameId FrameInBinary(const MapFacts& facts, RuntimeAddress address);
  void NameByBinary(const Waiting& unnamed);
  const MapFacts& FactsOf(const Map& map);
  const Map& FirstMapLike(const Map& map);
  NamedFrame Name(const Map& map, RuntimeAddress address);
  std::optional<NamedFrame> NameBySymbolMap(RuntimeAddress address, int32_t pid);
  NamedFrame NameAsDexMethod(const DexMethod& method);
  Lines NativeLines(const CodePlace& place, std::string_view symbol);
  Lines JavaLines(BinaryId binary, std::string_view symbol);
  const DexMethod* FindDexMethod(std::string_view name);
  uint32_t NumberOf(const DexMethod& method);

  BinaryTable& binaries_;
  Context& context_;
  SymbolStore& store_;
  bool may_wait_;
  LineMaker line_maker_;
  absl::flat_hash_map<const Map*, MapFacts> map_facts_;
  absl::flat_hash_map<std::tuple<const MappedFile*, uint64_t, uint64_t, bool>, const Map*>
      first_maps_;
  absl::flat_hash_map<std::tuple<const Map*, RuntimeAddress, int32_t>, FrameId> frames_;
  std::vector<Waiting> waiting_;
  size_t named_count_ = 0;  // Of those.
  std::vector<FrameTraits> traits_;
  bool has_java_frames_ = false;
  std::optional<const ProguardMapping*> proguard_;
  std::optional<absl::flat_hash_map<std::string_view, DexMethod>> dex_methods_;
  absl::flat_hash_map<std::pair<const CodeFile*, uint64_t>, uint32_t> method_numbers_;
  absl::flat_hash_map<int32_t, const SymbolTable*> perf_maps_;
};

}  // namespace tracemill::perf
