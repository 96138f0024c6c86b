#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "containers/unpack.h"
#include "convert/formats.h"
#include "convert/session.h"
#include "model/adapters/plumbing.h"
#include "model/context.h"

namespace tracemill {

struct Progress {
  uint64_t bytes_read = 0;  // Of the inputs as they were given.
  uint64_t bytes_total = 0;
};

// One conversion: each input in turn through its reader, all into one writer.
class Job {
 public:
  static Result<std::unique_ptr<Job>> Create(Session& session, std::span<const uint32_t> recordings,
                                             std::string_view format, Options options,
                                             Output& output);

  // After an error or kDone, only the results may be asked for. To cancel, destroy the job.
  Result<Work> Step();

  Progress progress() const;
  Context& context() { return context_; }
  const OutputFormat& format() const { return format_; }
  Writer& writer() { return *writer_; }

  // Those of the session's files and of this job.
  std::vector<Diagnostic> diagnostics() const;

  // What the inputs read so far can be converted to.
  std::vector<const OutputFormat*> ApplicableOutputs() const;

 private:
  enum class Phase : uint8_t { kOpen, kUnpack, kRead, kDrain, kFinish };

  Job(Session& session, const OutputFormat& format, Options options);

  Recording& input() const { return *inputs_[current_]; }
  Status StepInput();
  Status Open();
  Status Unpack();
  Status Read();
  Status Drain();
  Status CheckApplies() const;
  Status CloseInputs();
  Status Tolerate(Status status);

  Session& session_;
  const OutputFormat& format_;
  std::vector<Recording*> inputs_;
  Context context_;
  std::unique_ptr<Writer> writer_;
  std::unique_ptr<Plumbing> plumbing_;
  std::unique_ptr<Unpacker> unpacker_;
  std::unique_ptr<Reader> reader_;

  size_t current_ = 0;
  Phase phase_ = Phase::kOpen;
  bool was_unpacked_ = false;
  Progress whole_inputs_;
  std::vector<Error> empty_inputs_;
};

}  // namespace tracemill
