#include "convert/option_table.h"

#include <algorithm>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace tracemill {
namespace {

constexpr std::string_view kFilters = "Filters";
constexpr std::string_view kStacks = "Stacks";
constexpr std::string_view kBranches = "Branch data";
constexpr std::string_view kOutput = "Output";

constexpr OptionSpec kOptions[] = {
    {.name = "cpu",
     .field = &Options::cpus,
     .group = kFilters,
     .placeholder = "LIST",
     .help = "Keep these CPUs, such as 0-3,6.",
     .inputs = kSampleStream | kEventStream},
    {.name = "pid",
     .field = &Options::include_pids,
     .group = kFilters,
     .placeholder = "LIST",
     .help = "Keep these processes.",
     .aliases = "include-pid"},
    {.name = "tid",
     .field = &Options::include_tids,
     .group = kFilters,
     .placeholder = "LIST",
     .help = "Keep these threads.",
     .aliases = "include-tid"},
    {.name = "exclude-pid",
     .field = &Options::exclude_pids,
     .group = kFilters,
     .placeholder = "LIST",
     .help = "Leave out these processes."},
    {.name = "exclude-tid",
     .field = &Options::exclude_tids,
     .group = kFilters,
     .placeholder = "LIST",
     .help = "Leave out these threads."},
    {.name = "include-process-name",
     .field = &Options::include_process_names,
     .group = kFilters,
     .placeholder = "REGEX",
     .help = "Keep processes whose name has a match."},
    {.name = "include-thread-name",
     .field = &Options::include_thread_names,
     .group = kFilters,
     .placeholder = "REGEX",
     .help = "Keep threads whose name has a match.",
     .aliases = "comm"},
    {.name = "exclude-process-name",
     .field = &Options::exclude_process_names,
     .group = kFilters,
     .placeholder = "REGEX",
     .help = "Leave out processes whose name has a match."},
    {.name = "exclude-thread-name",
     .field = &Options::exclude_thread_names,
     .group = kFilters,
     .placeholder = "REGEX",
     .help = "Leave out threads whose name has a match."},
    {.name = "filter-file",
     .field = &Options::filter_file,
     .group = kFilters,
     .placeholder = "FILE",
     .help = "Keep the time ranges of a simpleperf filter file.",
     .inputs = kTimedStreams},
    {.name = "begin-ns",
     .field = &Options::begin_ns,
     .group = kFilters,
     .placeholder = "NS",
     .help = "Keep what happens from this time on, by the recording's clock.",
     .inputs = kTimedStreams},
    {.name = "end-ns",
     .field = &Options::end_ns,
     .group = kFilters,
     .placeholder = "NS",
     .help = "Keep what happens before this time.",
     .inputs = kTimedStreams},
    {.name = "max-depth",
     .field = &Options::max_depth,
     .group = kFilters,
     .placeholder = "N",
     .help = "Keep the N outermost levels of each stack.",
     .inputs = kStackStreams},
    {.name = "min-duration-ns",
     .field = &Options::min_duration_ns,
     .group = kFilters,
     .placeholder = "NS",
     .help = "Leave out slices shorter than this.",
     .inputs = kTimedStreams},

    {.name = "dso",
     .field = &Options::dsos,
     .group = kStacks,
     .placeholder = "PATH",
     .help = "Keep stacks whose innermost frame is in one of these binaries.",
     .inputs = kSampleStream | kProfileStream},
    {.name = "max_chain_length",
     .field = &Options::max_chain_length,
     .group = kStacks,
     .placeholder = "N",
     .help = "Keep the innermost frame and its N nearest callers.",
     .inputs = kSampleStream | kProfileStream},
    {.name = "remove-method",
     .field = &Options::remove_methods,
     .group = kStacks,
     .placeholder = "REGEX",
     .help = "Drop frames whose name has a match.",
     .inputs = kStackStreams},
    {.name = "aggregate-threads",
     .field = &Options::aggregate_threads,
     .group = kStacks,
     .placeholder = "REGEX",
     .help = "Join the threads whose whole name matches.",
     .inputs = kStackStreams},
    {.name = "tagroot",
     .field = &Options::tag_roots,
     .group = kStacks,
     .placeholder = "TAG",
     .help = "Add a root frame for the process's name (comm) or the thread's (thread_comm).",
     .inputs = kStackStreams,
     .choices = "comm thread_comm"},
    {.name = "show-art-frames",
     .field = &Options::show_art_frames,
     .group = kStacks,
     .help = "Keep the frames of ART's interpreter.",
     .inputs = kSampleStream,
     .aliases = "show_art_frames"},
    {.name = "show_event_counters",
     .field = &Options::show_event_counters,
     .group = kStacks,
     .help = "Add the counters that were read with each sample.",
     .inputs = kSampleStream},
    {.name = "trace-offcpu",
     .field = &Options::trace_offcpu,
     .group = kStacks,
     .placeholder = "MODE",
     .help = "What to show of a recording made with --trace-offcpu.",
     .inputs = kSampleStream,
     .choices = "on-cpu off-cpu on-off-cpu mixed-on-off-cpu"},

    {.name = "binary",
     .field = &Options::binary_pattern,
     .group = kBranches,
     .placeholder = "REGEX",
     .help = "Keep binaries whose path has a match.",
     .inputs = kBranchStream},
    {.name = "exclude-perf",
     .field = &Options::exclude_perf,
     .group = kBranches,
     .help = "Leave out the recorder's own process.",
     .inputs = kBranchStream},
    {.name = "allow-mismatched-build-id",
     .field = &Options::allow_mismatched_build_id,
     .group = kBranches,
     .help = "Match binaries by name whatever their build ID, and merge lists of different builds.",
     .inputs = kSampleStream | kBranchStream},
    {.name = "ticks-per-second",
     .field = &Options::ticks_per_second,
     .group = kBranches,
     .placeholder = "N",
     .help = "The rate of ETM timestamps, where the recording does not say.",
     .inputs = kBranchStream},

    {.name = "split",
     .field = &Options::split,
     .group = kOutput,
     .help = "Write one file for each binary, as AutoFDO's tools need.",
     .inputs = kBranchStream,
     .outputs = "autofdo bolt"},
    {.name = "zip",
     .field = &Options::zip,
     .group = kOutput,
     .help = "Put the files of --split in one zip.",
     .inputs = kBranchStream,
     .outputs = "autofdo bolt"},
    {.name = "compress",
     .field = &Options::compress,
     .group = kOutput,
     .help = "Compress the branch list with zstd.",
     .inputs = kBranchStream,
     .outputs = "branch-list",
     .aliases = "z"},
    {.name = "old-layout",
     .field = &Options::old_layout,
     .group = kOutput,
     .help = "Write the one-message branch list that older simpleperf builds read.",
     .inputs = kBranchStream,
     .outputs = "branch-list"},
    {.name = "wakeup-as-waking",
     .field = &Options::wakeup_as_waking,
     .group = kOutput,
     .help = "Write sched_wakeup as sched_waking if the trace has none, so that Perfetto shows "
             "runnable time.",
     .inputs = kEventStream,
     .outputs = "systrace"},
    {.name = "remove-gaps",
     .field = &Options::remove_gaps,
     .group = kOutput,
     .placeholder = "N",
     .help = "Leave out runs of up to N samples with broken Android stacks.",
     .inputs = kSampleStream,
     .outputs = "gecko"},
    {.name = "percpu-samples",
     .field = &Options::percpu_samples,
     .group = kOutput,
     .help = "Show a track for each CPU, not each thread.",
     .inputs = kSampleStream,
     .outputs = "gecko"},
    {.name = "measure",
     .field = &Options::measure,
     .group = kOutput,
     .placeholder = "NAME",
     .help = "What to count, such as calls or cpu-cycles.",
     .inputs = kStackStreams,
     .outputs = "folded top"},
    {.name = "rows",
     .field = &Options::rows,
     .group = kOutput,
     .placeholder = "N",
     .help = "How many functions to list; 0 for all.",
     .inputs = kStackStreams,
     .outputs = "top"},
};

std::vector<std::string_view> SplitWords(std::string_view list) {
  return absl::StrSplit(list, ' ', absl::SkipEmpty());
}

const OptionSpec* FindOption(std::string_view name) {
  for (const OptionSpec& spec : kOptions) {
    if (spec.name == name || std::ranges::contains(SplitWords(spec.aliases), name)) return &spec;
  }
  return nullptr;
}

Status CheckValues(const OptionSpec& spec, std::span<const std::string> values) {
  const bool count_fits = spec.kind() == "flag"    ? values.empty()
                          : spec.kind() == "words" ? !values.empty()
                                                   : values.size() == 1;
  if (!count_fits) {
    return WrongUsage(absl::StrCat("--", spec.name, " cannot take ", values.size(), " values"),
                      absl::StrCat("Write it as --", spec.name, spec.placeholder.empty() ? "" : " ",
                                   spec.placeholder, "."));
  }
  const auto choices = SplitWords(spec.choices);
  for (const std::string& value : values) {
    if (choices.empty() || std::ranges::contains(choices, value)) continue;
    return WrongUsage(absl::StrCat("--", spec.name, " cannot be \"", value, "\""),
                      absl::StrCat("Choose from: ", absl::StrJoin(choices, ", "), "."));
  }
  return Ok();
}

}  // namespace

std::string_view OptionSpec::kind() const {
  if (std::holds_alternative<bool Options::*>(field)) return "flag";
  if (std::holds_alternative<Options::Number Options::*>(field)) return "number";
  if (std::holds_alternative<Options::Words Options::*>(field)) return "words";
  return placeholder == "FILE" ? "file" : "text";
}

std::span<const OptionSpec> OptionSpecs() { return kOptions; }

Status SetOption(Options& options, std::string_view name, std::span<const std::string> values) {
  const OptionSpec* spec = FindOption(name);
  if (spec == nullptr) {
    return WrongUsage(absl::StrCat("there is no option --", name),
                      "The command reference lists the options.");
  }
  TM_TRY(CheckValues(*spec, values));

  if (const auto* flag = std::get_if<bool Options::*>(&spec->field)) {
    options.** flag = true;
  } else if (const auto* text = std::get_if<std::string Options::*>(&spec->field)) {
    options.** text = values.front();
  } else if (const auto* words = std::get_if<Options::Words Options::*>(&spec->field)) {
    (options.**words).insert((options.**words).end(), values.begin(), values.end());
  } else if (uint64_t number = 0; absl::SimpleAtoi(values.front(), &number)) {
    options.*std::get<Options::Number Options::*>(spec->field) = number;
  } else {
    return WrongUsage(absl::StrCat("--", spec->name, " cannot be \"", values.front(), "\""),
                      "Give a whole number, 0 or more, with no unit.");
  }
  return Ok();
}

}  // namespace tracemill
