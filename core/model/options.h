// The user's choices, as values. convert/option_table.cc names and describes them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tracemill {

struct Options {
  using Words = std::vector<std::string>;
  using Number = std::optional<uint64_t>;

  // Which events are kept. Lists of numbers may hold commas and ranges; names are RE2 patterns.
  Words cpus;
  Words include_pids;
  Words include_tids;
  Words exclude_pids;
  Words exclude_tids;
  Words include_process_names;
  Words include_thread_names;
  Words exclude_process_names;
  Words exclude_thread_names;
  std::string filter_file;  // Its text.
  Number begin_ns;
  Number end_ns;
  Number max_depth;
  Number min_duration_ns;

  // How stacks are shown.
  Words dsos;
  Number max_chain_length;
  Words remove_methods;
  Words aggregate_threads;
  Words tag_roots;
  bool show_art_frames = false;
  bool show_event_counters = false;
  std::string trace_offcpu;  // Empty for the default.

  // Branch data.
  std::string binary_pattern;
  bool exclude_perf = false;
  bool allow_mismatched_build_id = false;
  Number ticks_per_second;

  // Outputs.
  bool split = false;
  bool zip = false;
  bool compress = false;
  bool old_layout = false;
  bool wakeup_as_waking = false;
  Number remove_gaps;
  bool percpu_samples = false;
  std::string measure;  // Empty for the profile's default.
  Number rows;
};

}  // namespace tracemill
