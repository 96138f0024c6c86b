#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "readers/perf/perf_reader.h"
#include "readers/simpleperf_report/report_reader.h"
#include "symbols/symbol_store.h"

namespace tracemill {

using Strings = std::vector<std::string>;
using NamedFiles = std::map<std::string, std::string>;

inline std::string ReadFixture(const std::string& name) {
  std::ifstream file(TRACEMILL_FIXTURES_DIR "/perf/" + name, std::ios::binary);
  EXPECT_TRUE(file.is_open()) << name;
  return {std::istreambuf_iterator(file), {}};
}

// With TRACEMILL_WRITE_FIXTURES=1, writes the file anew.
inline void ExpectFixture(const std::string& name, const std::string& bytes) {
  if (std::getenv("TRACEMILL_WRITE_FIXTURES") != nullptr) {
    std::ofstream(TRACEMILL_FIXTURES_DIR "/perf/" + name, std::ios::binary) << bytes;
  }
  EXPECT_TRUE(ReadFixture(name) == bytes) << name;
}

// Reads a recording or a report to its end, and holds what came of it.
class Reading final : public SampleSink {
 public:
  explicit Reading(const std::string& file, const NamedFiles& symbol_files = {},
                   const Options& options = {}, bool needs_names = true)
      : needs_names_(needs_names) {
    context.options = options;
    for (const auto& [name, bytes] : symbol_files) {
      const PackedFile given{name, std::make_shared<MemorySource>(AsBytes(bytes))};
      EXPECT_NE(symbols_.Add(given, context.diagnostics), "") << name;
    }
    const bool is_report = kSimpleperfReportFormat.recognize(AsBytes(file));
    const auto reader = (is_report ? kSimpleperfReportFormat : kPerfFormat)
                            .open({std::make_shared<MemorySource>(AsBytes(file)),
                                   context,
                                   symbols_,
                                   summary,
                                   {.samples = this}});
    Result<Work> work = reader.transform([](const auto& /*opened*/) { return Work::kMore; });
    while (work == Work::kMore) work = (*reader)->Step();
    if (!work) error = work.error();
  }

  void OnSamples(std::span<const Sample> batch) override {
    samples.insert(samples.end(), batch.begin(), batch.end());
  }
  bool needs_names() const override { return needs_names_; }

  std::string Text(StringId id) const { return std::string(context.model.strings[id]); }
  uint64_t Count(std::string_view problem) const { return context.diagnostics.Count(problem); }
  bool Has(std::string_view problem) const { return context.diagnostics.Has(problem); }

  const Thread& ThreadOf(const Sample& sample) const {
    return context.model.threads[context.model.stacks.thread(sample.stack)];
  }

  // Outermost first.
  std::string StackOf(const Sample& sample, StringId Function::* name = &Function::name) {
    std::vector<FrameId> frames;
    context.model.stacks.Unfold(sample.stack, frames);
    std::string text;
    for (const FrameId frame : frames) {
      const Function function = context.model.functions[context.model.FunctionOf(frame)];
      text = absl::StrCat(Text(function.*name), text.empty() ? "" : ";", text);
    }
    return text;
  }

  Strings Stacks() {
    return Each([&](const Sample& sample) { return StackOf(sample); });
  }

  // Such as "100/101 app/worker".
  Strings Threads() {
    return Each([&](const Sample& sample) {
      const Thread& thread = ThreadOf(sample);
      return absl::StrCat(thread.pid, "/", thread.tid, " ", Text(thread.process_name), "/",
                          Text(thread.name));
    });
  }

  // Such as "cpu-clock 1000", with " off" or " counter" after it.
  Strings Weights() {
    return Each([&](const Sample& sample) {
      const Event& event = context.model.events[sample.event];
      return absl::StrCat(Text(event.name), " ", sample.weight, sample.is_off_cpu ? " off" : "",
                          event.is_counter ? " counter" : "");
    });
  }

  BinaryReport ReportOn(std::string_view path) {
    for (uint32_t index = 0; index < context.model.binaries.size(); ++index) {
      const BinaryId binary{index};
      if (Text(context.model.binaries[binary].path) == path) return context.model.ReportOf(binary);
    }
    ADD_FAILURE() << "no binary " << path;
    return {};
  }

  Scratch scratch;
  Context context{.scratch = scratch};
  Summary summary;
  std::vector<Sample> samples;
  std::optional<Error> error;

 private:
  template <typename Describe>
  Strings Each(Describe describe) {
    Strings lines;
    for (const Sample& sample : samples) lines.push_back(describe(sample));
    return lines;
  }

  bool needs_names_;
  SymbolStore symbols_{scratch};
};

}  // namespace tracemill
