#include "model/filters/idle_options.h"

namespace tracemill {
namespace {

constexpr Problem kIdle{.id = "filter.idle",
                        .severity = Severity::kWarning,
                        .text = "an option has no effect on this input and output"};

}  // namespace

void WarnOfIdleOptions(Context& context, const Streams& writer) {
  const Options& options = context.options;
  const StreamKinds held = context.summaries.back().streams;
  const bool takes_branches = writer.branches != nullptr;
  if (held == 0 || (takes_branches && (writer.profile != nullptr || writer.slices != nullptr))) {
    return;
  }
  const StreamKinds input = takes_branches ? held & kBranchStream : held;
  const auto check = [&context](std::string_view option, bool is_set, bool acts) {
    if (is_set && !acts) context.diagnostics.Add(kIdle, {.count = 0, .detail = option});
  };
  // A branch list has no threads. Branch stacks have the times of their samples.
  const bool has_threads = input != 0 && held != kBranchStream;
  const bool has_cpus =
      has_threads && (input & (kSampleStream | kEventStream | kBranchStream)) != 0;
  const bool has_times = (input & kTimedStreams) != 0 || (held & kTimedStreams) == kSampleStream;
  const bool has_stacks = (input & kStackStreams) != 0;
  const bool has_slices = (input & (kSliceStream | kEventStream)) != 0;
  const bool has_samples = (input & kSampleStream) != 0;
  const bool makes_stacks = writer.profile != nullptr || writer.samples != nullptr;

  check("--cpu", !options.cpus.empty(), has_cpus);
  check("--pid", !options.include_pids.empty(), has_threads);
  check("--tid", !options.include_tids.empty(), has_threads);
  check("--exclude-pid", !options.exclude_pids.empty(), has_threads);
  check("--exclude-tid", !options.exclude_tids.empty(), has_threads);
  check("--include-process-name", !options.include_process_names.empty(), has_threads);
  check("--include-thread-name", !options.include_thread_names.empty(), has_threads);
  check("--exclude-process-name", !options.exclude_process_names.empty(), has_threads);
  check("--exclude-thread-name", !options.exclude_thread_names.empty(), has_threads);
  check("--begin-ns", options.begin_ns.has_value(), has_times);
  check("--end-ns", options.end_ns.has_value(), has_times);
  check("--filter-file", !options.filter_file.empty(), has_times);
  check("--min-duration-ns", options.min_duration_ns.has_value(),
        has_slices || (has_samples && writer.slices != nullptr));
  check("--max-depth", options.max_depth.has_value(), has_stacks);
  check("--remove-method", !options.remove_methods.empty(), has_stacks);
  check("--dso", !options.dsos.empty(), has_samples || makes_stacks);
  check("--max_chain_length", options.max_chain_length.has_value(), has_samples || makes_stacks);
  check("--aggregate-threads", !options.aggregate_threads.empty(), makes_stacks);
  check("--tagroot", !options.tag_roots.empty(), makes_stacks);
}

}  // namespace tracemill
