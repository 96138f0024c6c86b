// What the streams' integers stand for. Readers fill it as they go; all inputs of a job share it.
#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "base/build_id.h"
#include "model/ids.h"
#include "model/intern_table.h"
#include "model/stack_table.h"
#include "model/string_table.h"

namespace tracemill {

// A file of code, as the recording names it.
struct Binary {
  StringId path{};
  BuildId build_id;

  auto Key() const { return std::tie(path, build_id); }
};

enum class BinaryStatus : uint8_t {
  kMissing,
  kInRecording,   // No file was given, but the recording carries its names.
  kFound,         // By build ID.
  kFoundByName,   // The recording has no build ID for it.
  kWrongBuildId,  // A file of its name was given, and not used.
};

// What became of a binary, for the user and for pprof's mapping flags.
struct BinaryReport {
  BinaryStatus status = BinaryStatus::kMissing;
  std::string found_at;    // The files that were used, or the wrong one.
  BuildId found_build_id;  // Of the wrong one.
  bool has_names = false;
  bool has_lines = false;
  bool has_unwind_tables = false;
  bool has_code = false;
  uint64_t weight = 0;      // Samples whose innermost frame it holds, or branches traced in it.
  uint64_t stacks_cut = 0;  // Stacks that stop short for want of it.
};

struct Mapping {
  BinaryId binary{};
  RuntimeAddress start{};
  RuntimeAddress limit{};
  FileOffset offset{};

  auto Key() const { return std::tie(binary, start, limit, offset); }
};

struct Function {
  StringId name{};         // As people read it. In square brackets if it is no function.
  StringId system_name{};  // Mangled, or with its signature.
  StringId file{};
  uint32_t start_line = 0;
  BinaryId binary{};

  auto Key() const { return std::tie(name, system_name, file, start_line, binary); }
};

struct Line {
  FunctionId function{};
  uint32_t number = 0;

  bool operator==(const Line&) const = default;

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const Line& line) {
    return Hash::combine(std::move(hash), line.function, line.number);
  }
};

// A place in the code. Sources with no addresses give only one line.
struct Frame {
  MappingId mapping{};
  RuntimeAddress address{};
  // Innermost first: the last is the real function, the others are inlined. Empty if unnamed.
  absl::InlinedVector<Line, 1> lines;
  // Keeps a frame of which nothing is known, at address 0, apart from FrameId::kNone.
  bool exists = true;
  // Whether its lines follow from its binary and its address, and so may be filled in later.
  bool is_named_by_binary = false;
  // What its binary calls the address, if that is known. It follows from the others.
  ElfAddress file_address{};

  auto Key() const {
    const absl::Span<const Line> own_lines(lines.data(), is_named_by_binary ? 0 : lines.size());
    return std::tuple(mapping, address, own_lines, exists, is_named_by_binary);
  }
};

// A thread under one name: one that is renamed has several ids. Key timelines by (pid, tid, lane).
struct Thread {
  int32_t pid = 0;
  int32_t tid = 0;
  StringId name{};
  StringId process_name{};
  // Names a further track of the thread, for slices that do not nest with its others, such as
  // samples beside marks.
  StringId lane{};

  auto Key() const { return std::tie(pid, tid, name, process_name, lane); }
};

// What samples count, such as cpu-cycles.
struct Event {
  StringId name{};
  // Read beside the sampled event, on the same stacks. It has totals but no part in timelines.
  bool is_counter = false;

  auto Key() const { return std::tie(name, is_counter); }
};

class Model {
 public:
  StringTable strings;
  InternTable<BinaryId, Binary> binaries;
  InternTable<MappingId, Mapping> mappings;
  InternTable<FunctionId, Function> functions;
  InternTable<FrameId, Frame> frames{Frame{.exists = false}};
  InternTable<ThreadId, Thread> threads;
  InternTable<EventId, Event> events;
  StackTable stacks;

  // Valid until the next call.
  BinaryReport& ReportOf(BinaryId binary);

  // A frame that is a whole function, with no address.
  FrameId FrameOf(FunctionId function, uint32_t line = 0);
  FrameId FrameNamed(std::string_view name);

  // The frame's real function. For an unnamed frame, a stand-in such as "[libc.so]".
  FunctionId FunctionOf(FrameId frame);
  std::string_view NameOf(FrameId frame) { return strings[functions[FunctionOf(frame)].name]; }

 private:
  std::vector<BinaryReport> reports_;
};

}  // namespace tracemill
