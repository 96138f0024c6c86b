#pragma once

#include <emscripten/val.h>

#include <memory>
#include <optional>
#include <utility>

#include "convert/job.h"
#include "host.h"

namespace tracemill {

// A job, with the output that it writes to. JavaScript knows it as Job.
struct JobBinding {
  explicit JobBinding(emscripten::val host_output) : output(std::move(host_output)) {}

  HostOutput output;
  std::optional<HostStorage> slice_storage;  // Of a view.
  Options options;                           // Gathered before the start.
  std::unique_ptr<Job> job;                  // Null until then.
};

}  // namespace tracemill
