#include "tests/core/support/validity.h"

#include <map>
#include <set>
#include <tuple>

#include "base/text.h"
#include "model/adapters/slice_actions.h"

namespace tracemill {
namespace {

using testing::AssertionResult;

AssertionResult Fault(std::string_view table, size_t index, std::string_view what) {
  return testing::AssertionFailure() << table << " " << index << ": " << what;
}

template <typename Table, typename... Ids>
bool Has(const Table& table, Ids... ids) {
  return ((Raw(ids) < table.size()) && ...);
}

template <typename Id, typename T, typename Check>
AssertionResult All(std::string_view name, const InternTable<Id, T>& table, Check is_valid) {
  for (uint32_t index = 0; index < table.size(); ++index) {
    if (!is_valid(table[Id{index}]))
      return Fault(name, index, "refers to something that is not there");
  }
  return testing::AssertionSuccess();
}

AssertionResult AreTrees(const Model& model) {
  const StackTable& stacks = model.stacks;
  std::set<std::tuple<ThreadId, StackId, FrameId>> seen;
  for (uint32_t index = 1; index < stacks.size(); ++index) {
    const StackId stack{index};
    const StackId parent = stacks.parent(stack);
    if (parent >= stack) return Fault("stack", index, "comes before its parent");
    if (!Has(model.frames, stacks.frame(stack)) || !Has(model.threads, stacks.thread(stack))) {
      return Fault("stack", index, "refers to something that is not there");
    }
    if (!seen.emplace(stacks.thread(stack), parent, stacks.frame(stack)).second) {
      return Fault("stack", index, "is there twice");
    }
    const bool fits = stacks.IsRoot(stack)
                          ? stacks.depth(stack) == 0 && stacks.frame(stack) == FrameId::kNone
                          : stacks.depth(stack) == stacks.depth(parent) + 1 &&
                                stacks.thread(stack) == stacks.thread(parent) &&
                                stacks.frame(stack) != FrameId::kNone;
    if (!fits) return Fault("stack", index, "does not fit its parent");
  }
  return testing::AssertionSuccess();
}

}  // namespace

AssertionResult IsValid(const Model& model) {
  const StringTable& strings = model.strings;
  for (uint32_t index = 0; index < strings.size(); ++index) {
    if (!IsValidUtf8(strings[StringId{index}])) return Fault("string", index, "is not UTF-8");
  }
  for (const AssertionResult& result : {
           All("binary", model.binaries, [&](const Binary& one) { return Has(strings, one.path); }),
           All("event", model.events, [&](const Event& one) { return Has(strings, one.name); }),
           All("mapping", model.mappings,
               [&](const Mapping& one) { return Has(model.binaries, one.binary); }),
           All("thread", model.threads,
               [&](const Thread& one) {
                 return Has(strings, one.name, one.process_name, one.lane);
               }),
           All("function", model.functions,
               [&](const Function& one) {
                 return Has(strings, one.name, one.system_name, one.file) &&
                        Has(model.binaries, one.binary);
               }),
           All("frame", model.frames,
               [&](const Frame& one) {
                 return Has(model.mappings, one.mapping) &&
                        std::ranges::all_of(one.lines, [&](const Line& line) {
                          return Has(model.functions, line.function);
                        });
               }),
       }) {
    if (!result) return result;
  }
  return AreTrees(model);
}

AssertionResult IsValid(const Model& model, const Profile& profile) {
  if (!profile.measures.empty() && profile.default_measure >= profile.measures.size()) {
    return Fault("measure", profile.default_measure, "is the default, but is not there");
  }
  for (size_t index = 0; index < profile.measures.size(); ++index) {
    const Measure& measure = profile.measures[index];
    bool is_sound = measure.Of(RowId::kNone) == 0;
    profile.ForEachWeight(measure, [&](StackId stack, int64_t /*weight*/) {
      is_sound &= stack != StackId::kNone && Raw(stack) < model.stacks.size();
    });
    if (!is_sound) {
      return Fault("measure", index, "weighs a stack that is not there");
    }
  }
  return IsValid(model);
}

AssertionResult CheckedSamples::AreValid(const Model& model) const {
  for (size_t index = 0; index < samples.size(); ++index) {
    const Sample& sample = samples[index];
    if (sample.stack == StackId::kNone || !Has(model.stacks, sample.stack) ||
        !Has(model.events, sample.event)) {
      return Fault("sample", index, "refers to something that is not there");
    }
  }
  return IsValid(model);
}

AssertionResult CheckedSlices::AreValid(const Model& model) const {
  struct Track {
    size_t depth = 0;
    SliceEvent last;
  };
  std::map<std::tuple<int32_t, int32_t, StringId>, Track> tracks;
  for (size_t index = 0; index < events.size(); ++index) {
    const SliceEvent& event = events[index];
    if (!Has(model.threads, event.thread)) return Fault("slice event", index, "has no thread");
    const Thread& thread = model.threads[event.thread];
    Track& track = tracks[{thread.pid, thread.tid, thread.lane}];
    if (event.time < track.last.time || event.effort < track.last.effort) {
      return Fault("slice event", index, "goes back in time or effort");
    }
    track.last = event;
    if (IsExit(event.action)) {
      if (track.depth-- == 0) return Fault("slice event", index, "closes nothing");
      continue;
    }
    if (!IsEnter(event.action) && (!info.late_parents || track.depth != 0)) {
      return Fault("slice event", index, "may not adopt or break here");
    }
    if (event.action == SliceAction::kBreak) continue;
    if (event.frame == FrameId::kNone || !Has(model.frames, event.frame)) {
      return Fault("slice event", index, "has no frame");
    }
    ++track.depth;
  }
  for (const auto& [key, track] : tracks) {
    if (track.depth != 0) return Fault("thread", std::get<1>(key), "has a frame left open");
  }
  return IsValid(model);
}

}  // namespace tracemill
