// Streams written as short texts, and run through the plumbing.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "model/adapters/plumbing.h"
#include "model/profile.h"

namespace tracemill {

class MadeInput {
 public:
  // With little scratch memory, so that what is spilled crosses extents.
  explicit MadeInput(Options options = {});

  // Fails the test if the options are wrong.
  void Connect(const Streams& writer);

  // Of process 1, "app".
  ThreadId ThreadNamed(int32_t tid, std::string_view name = "ui");

  // "main;work". Outermost first.
  StackId StackOf(std::string_view path, ThreadId thread);

  // Words such as "main;work@10", each a cpu-clock sample that weighs 10 unless `like` differs.
  void AddSamples(std::string_view words, ThreadId thread, Sample like = {.weight = 10});

  // Words such as "+main@0 -@9": + enter, ~ enter uncounted, - exit, ! exit unfinished, ^ adopt,
  // | break. Effort is twice the time.
  void AddSlices(std::string_view words, ThreadId thread, const SliceInfo& info = {});

  // Ends this input and starts another.
  void NextInput();
  Status Close();

  // In the notation of AddSlices.
  std::string Describe(std::span<const SliceEvent> events);

  // By "tid:main;work".
  std::map<std::string, int64_t> Describe(const Profile& profile, std::string_view measure);

  Scratch scratch;
  Context context;
  Model& model = context.model;
  std::unique_ptr<Plumbing> plumbing;

 private:
  void Drain();
};

}  // namespace tracemill
