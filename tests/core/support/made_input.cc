#include "tests/core/support/made_input.h"

#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "model/adapters/slice_actions.h"

namespace tracemill {
namespace {

constexpr std::string_view kActionSigns = "+~-!^|";  // By SliceAction.

std::pair<std::string_view, uint64_t> SplitAtTime(std::string_view word) {
  const size_t at = word.rfind('@');
  return {word.substr(0, at), std::stoull(std::string(word.substr(at + 1)))};
}

}  // namespace

MadeInput::MadeInput(Options options)
    : scratch(nullptr, 0, 4096), context{.scratch = scratch, .options = std::move(options)} {
  context.summaries.emplace_back();
}

void MadeInput::Connect(const Streams& writer) {
  auto connected = Plumbing::Connect(context, writer);
  ASSERT_TRUE(connected) << connected.error().message;
  plumbing = std::move(*connected);
}

ThreadId MadeInput::ThreadNamed(int32_t tid, std::string_view name) {
  return model.threads.Intern({.pid = 1,
                               .tid = tid,
                               .name = model.strings.Intern(name),
                               .process_name = model.strings.Intern("app")});
}

StackId MadeInput::StackOf(std::string_view path, ThreadId thread) {
  StackId stack = model.stacks.Root(thread);
  for (const std::string_view name : absl::StrSplit(path, ';', absl::SkipEmpty())) {
    stack = model.stacks.Child(stack, model.FrameNamed(name));
  }
  return stack;
}

void MadeInput::AddSamples(std::string_view words, ThreadId thread, Sample like) {
  context.summaries.back().streams |= kSampleStream;
  if (like.event == EventId::kNone) {
    like.event = model.events.Intern({.name = model.strings.Intern("cpu-clock")});
  }
  for (const std::string_view word : absl::StrSplit(words, ' ')) {
    const auto [path, time] = SplitAtTime(word);
    like.time = Nanoseconds{time};
    like.stack = StackOf(path, thread);
    plumbing->inlets().samples->OnSamples({&like, 1});
  }
}

void MadeInput::AddSlices(std::string_view words, ThreadId thread, const SliceInfo& info) {
  context.summaries.back().streams |= kSliceStream;
  std::vector<SliceEvent> events;
  for (const std::string_view word : absl::StrSplit(words, ' ')) {
    const auto [name, time] = SplitAtTime(word.substr(1));
    events.push_back({.time = Nanoseconds{time},
                      .effort = 2 * time,
                      .thread = thread,
                      .frame = name.empty() ? FrameId::kNone : model.FrameNamed(name),
                      .action = static_cast<SliceAction>(kActionSigns.find(word[0]))});
  }
  plumbing->inlets().slices->OnSlices(info, events);
}

void MadeInput::Drain() {
  Result<Work> work = Work::kMore;
  while (work == Work::kMore) work = plumbing->Drain();
  EXPECT_TRUE(work) << work.error().message;
}

void MadeInput::NextInput() {
  Drain();
  context.summaries.emplace_back();
}

Status MadeInput::Close() {
  Drain();
  return plumbing->Close();
}

std::string MadeInput::Describe(std::span<const SliceEvent> events) {
  std::string words;
  for (const SliceEvent& event : events) {
    absl::StrAppend(&words, words.empty() ? "" : " ", kActionSigns.substr(Raw(event.action), 1),
                    IsEnter(event.action) ? model.NameOf(event.frame) : "", "@", Raw(event.time));
  }
  return words;
}

std::map<std::string, int64_t> MadeInput::Describe(const Profile& profile,
                                                   std::string_view measure) {
  std::map<std::string, int64_t> weights;
  std::vector<FrameId> frames;
  for (const Measure& column : profile.measures) {
    if (column.name != measure) continue;
    profile.ForEachWeight(column, [&](StackId stack, int64_t weight) {
      std::string key = absl::StrCat(model.threads[model.stacks.thread(stack)].tid, ":");
      for (model.stacks.Unfold(stack, frames); !frames.empty(); frames.pop_back()) {
        absl::StrAppend(&key, model.NameOf(frames.back()), frames.size() > 1 ? ";" : "");
      }
      weights[key] += weight;
    });
  }
  return weights;
}

}  // namespace tracemill
