// The records of the Fuchsia trace format, with times in nanoseconds.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "base/sink.h"
#include "model/adapters/tracks.h"
#include "model/events/tid_map.h"
#include "model/model.h"

namespace tracemill {

// A StringId is written once and then referred to. Other text is written out each time, and takes
// no memory: it may be any bytes, and is made valid UTF-8 and cut to fit the record.
using FxtText = std::variant<StringId, std::string_view>;

struct FxtArgument {
  FxtText name;
  std::variant<int64_t, uint64_t, StringId, std::string_view> value;
};

struct FxtThread {
  int32_t pid = 0;
  int32_t tid = 0;

  bool operator==(const FxtThread&) const = default;
};

enum class FxtEventKind : uint8_t {
  kInstant,
  kCounter,  // The arguments are its values.
  kBegin,
  kEnd,  // Needs no name.
  kComplete,
  kAsyncBegin,
  kAsyncInstant,
  kAsyncEnd,
};

struct FxtEvent {
  FxtEventKind kind{};
  Nanoseconds time{};
  FxtThread thread;
  FxtText category;
  FxtText name;
  uint64_t id = 0;  // Of a counter or an async slice; for kComplete, the end time.
};

enum class FxtThreadState : uint8_t { kNew, kRunning, kSuspended, kBlocked, kDying, kDead };

struct FxtContextSwitch {
  Nanoseconds time{};
  uint32_t cpu = 0;
  int32_t outgoing_tid = 0;
  FxtThreadState outgoing_state{};
  int32_t incoming_tid = 0;
  int32_t outgoing_priority = 0;
  int32_t incoming_priority = 0;
};

// Takes any number of strings and threads: it redefines the entries of the format's two tables.
class FxtEncoder {
 public:
  using Arguments = std::span<const FxtArgument>;

  static constexpr size_t kMaxArguments = 15;  // Further ones are not written.
  static constexpr size_t kMaxTextSize = 32'000;

  FxtEncoder(Sink& sink, Model& model);

  // The ids under which a thread of the model is shown. Writes its names, if they are new.
  FxtThread Introduce(ThreadId thread);

  // Each writes a record only if the name is not empty and has changed. The last one is shown.
  void NameProcess(int32_t pid, std::string_view name);
  void NameThread(FxtThread thread, std::string_view name);

  void Write(const FxtEvent& event, Arguments arguments = {});
  void WriteCounter(const FxtEvent& event, StringId argument, int64_t value);  // With no category.
  void Write(const FxtContextSwitch& change);
  void WriteWakeup(Nanoseconds time, uint32_t cpu, int32_t tid, int32_t waker);

  // The short way for plain slices. They go to the thread that was given last, here or to Write.
  void UseThread(FxtThread thread) {
    uint8_t& reference = thread_references_[thread.tid];
    if (reference == 0 || referenced_threads_[reference] != thread) [[unlikely]]
      reference = AddThread(thread);
    thread_reference_ = reference;
  }
  void Begin(Nanoseconds time, StringId name) {
    const uint64_t reference = LoneReference(name);
    Put(std::array{SliceHeader(FxtEventKind::kBegin, 2) | reference << 48, Ticks(time)});
  }
  void End(Nanoseconds time) { Put(std::array{SliceHeader(FxtEventKind::kEnd, 2), Ticks(time)}); }
  void End(Nanoseconds time, StringId argument, uint32_t value) {
    const uint64_t reference = LoneReference(argument);
    Put(std::array{SliceHeader(FxtEventKind::kEnd, 3) | uint64_t{1} << 20, Ticks(time),
                   kUint32Argument | 1U << 4 | reference << 16 | uint64_t{value} << 32});
  }

  // Whether anything but names has been written.
  bool has_events() const { return has_events_; }
  void Flush() { out_.Flush(); }

 private:
  class Record;

  static constexpr uint64_t kEventRecord = 4;
  static constexpr uint64_t kUint32Argument = 2;
  static constexpr size_t kMaxThreadReference = 255;
  static constexpr size_t kMaxStringReference = 0x7fff;

  struct Shown {
    FxtThread thread;
    bool is_named = false;
  };

  // Viewers hold times as signed numbers.
  static uint64_t Ticks(Nanoseconds time) {
    return std::min<uint64_t>(Raw(time), std::numeric_limits<int64_t>::max());
  }

  uint64_t SliceHeader(FxtEventKind kind, uint64_t words) const {
    return kEventRecord | words << 4 | uint64_t{Raw(kind)} << 16 | thread_reference_ << 24;
  }

  template <size_t kWords>
  void Put(const std::array<uint64_t, kWords>& words) {
    out_.Put(words);
  }

  uint16_t KnownReference(StringId text) const {
    return Raw(text) < string_references_.size() ? string_references_[Raw(text)] : 0;
  }

  // For a record that refers to no other string.
  uint16_t LoneReference(StringId text) {
    if (const uint16_t known = KnownReference(text); known != 0) [[likely]]
      return known;
    MakeRoomForStrings();
    return Reference(text);
  }

  uint16_t Reference(StringId text) {
    const uint16_t known = KnownReference(text);
    return known != 0 || text == StringId::kEmpty ? known : AddString(text);
  }

  // Starts the table afresh between records, so that none sees one of its own entries redefined.
  void MakeRoomForStrings() {
    constexpr size_t kMostInOneRecord = 2 + (2 * kMaxArguments);
    if (referenced_strings_.size() + kMostInOneRecord > kMaxStringReference) [[unlikely]]
      ForgetStrings();
  }

  void ForgetStrings();
  uint16_t AddString(StringId text);
  uint8_t AddThread(FxtThread thread);

  Model& model_;
  SinkBuffer out_;
  bool has_events_ = false;
  StringId incoming_weight_;
  StringId outgoing_weight_;
  StringId waker_;

  std::vector<uint16_t> string_references_;   // By StringId; 0 where it has none.
  std::vector<StringId> referenced_strings_;  // By reference, less 1.

  TidMap<uint8_t> thread_references_;  // The last that each had, which may have been redefined.
  std::array<FxtThread, kMaxThreadReference + 1> referenced_threads_;
  uint64_t threads_added_ = 0;
  uint64_t thread_reference_ = 0;  // Of the thread in use.

  TrackTable tracks_;
  std::vector<Shown> shown_;  // By ThreadId.
  absl::flat_hash_map<int32_t, std::string> process_names_;
  absl::flat_hash_map<uint64_t, std::string> thread_names_;

  std::vector<uint64_t> record_;  // Room for the largest.
};

}  // namespace tracemill
