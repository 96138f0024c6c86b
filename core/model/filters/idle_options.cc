#include "model/filters/idle_options.h"

namespace tracemill {
namespace {

constexpr Problem kIdle{.id = "filter.idle",
                        .severity = Severity::kWarning,
                        .text = "an option has no effect on this input and output"};

}  // namespace

void WarnOfIdleOptions(Context& context, const Streams& writer) {
  const Options& options = context.options;
  const StreamKinds input = context.summaries.back().streams;
  if ((input & kStackStreams) == 0 || writer.branches != nullptr) return;
  const auto check = [&context](std::string_view option, bool is_set, bool acts) {
    if (is_set && !acts) context.diagnostics.Add(kIdle, {.count = 0, .detail = option});
  };
  const bool has_cpus = (input & (kSampleStream | kEventStream | kBranchStream)) != 0;
  const bool has_times = (input & kTimedStreams) != 0;
  const bool has_slices = (input & (kSliceStream | kEventStream)) != 0;
  const bool has_samples = (input & kSampleStream) != 0;
  const bool makes_stacks = writer.profile != nullptr || writer.samples != nullptr;

  check("--cpu", !options.cpus.empty(), has_cpus);
  check("--begin-ns", options.begin_ns.has_value(), has_times);
  check("--end-ns", options.end_ns.has_value(), has_times);
  check("--filter-file", !options.filter_file.empty(), has_times);
  check("--min-duration-ns", options.min_duration_ns.has_value(),
        has_slices || (has_samples && writer.slices != nullptr));
  check("--dso", !options.dsos.empty(), has_samples || makes_stacks);
  check("--max_chain_length", options.max_chain_length.has_value(), has_samples || makes_stacks);
  check("--aggregate-threads", !options.aggregate_threads.empty(), makes_stacks);
  check("--tagroot", !options.tag_roots.empty(), makes_stacks);
}

}  // namespace tracemill
