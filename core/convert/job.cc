#include "convert/job.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace tracemill {
namespace {

// Of the time that a compressed input takes, roughly.
constexpr double kUnpackingShare = 0.5;

std::string ListIds(std::span<const OutputFormat* const> formats) {
  return absl::StrJoin(formats, ", ", [](std::string* list, const OutputFormat* format) {
    absl::StrAppend(list, format->id);
  });
}

std::vector<const OutputFormat*> FileOutputsFrom(StreamKinds streams) {
  std::vector<const OutputFormat*> formats;
  for (const OutputFormat& format : OutputFormats()) {
    if (format.use == OutputUse::kFile && (format.made_from & streams) != 0)
      formats.push_back(&format);
  }
  return formats;
}

void WarnOfEmpty(const Error& error, Diagnostics& diagnostics) {
  diagnostics.Add({"empty", Severity::kWarning, "nothing to convert", error.remedy},
                  {.count = 0, .detail = error.message});
}

}  // namespace

Job::Job(Session& session, const OutputFormat& format, Options options)
    : session_(session),
      format_(format),
      context_{.scratch = session.scratch(), .options = std::move(options)} {}

Result<std::unique_ptr<Job>> Job::Create(Session& session, std::span<const uint32_t> recordings,
                                         std::string_view format, Options options, Output& output) {
  const OutputFormat* found = FindOutputFormat(format);
  if (found == nullptr) {
    return WrongUsage(absl::StrCat("there is no output format \"", format, "\""),
                      absl::StrCat("Choose from: ", ListIds(FileOutputsFrom(~StreamKinds{})), "."));
  }
  if (recordings.empty() && found->use != OutputUse::kStore)
    return WrongUsage("there is no recording to convert", "Give at least one.");

  std::unique_ptr<Job> job(new Job(session, *found, std::move(options)));
  for (const uint32_t id : recordings) {
    Recording* recording = session.FindRecording(id);
    TM_CHECK(recording != nullptr);
    job->inputs_.push_back(recording);
    job->context_.mixes_formats |= recording->format != job->inputs_.front()->format;
    job->whole_inputs_.bytes_total += recording->file.source->size();
  }
  job->writer_ = TM_TRY(found->create({job->context_, session.symbols(), output}));
  job->plumbing_ = TM_TRY(Plumbing::Connect(job->context_, job->writer_->streams()));
  return job;
}

Result<Work> Job::Step() {
  if (phase_ == Phase::kFinish) {
    const Result<Work> work = writer_->Finish();
    if (work) return work;
    TM_TRY(Tolerate(Failure(work.error())));
    return Work::kDone;
  }
  if (current_ == inputs_.size()) {
    phase_ = Phase::kFinish;
    TM_TRY(Tolerate(CloseInputs()));
  } else if (const Status status = StepInput(); !status) {
    Error error = InFile(input().file.name, status.error());
    if (error.kind != ErrorKind::kEmpty) return Failure(std::move(error));
    empty_inputs_.push_back(std::move(error));
    phase_ = Phase::kDrain;
  }
  return Work::kMore;
}

Status Job::StepInput() {
  if (phase_ == Phase::kOpen) return Open();
  if (phase_ == Phase::kUnpack) return Unpack();
  return phase_ == Phase::kRead ? Read() : Drain();
}

Status Job::Open() {
  if (!input().content) {
    input().unpacking = {};
    input().unpacking.SetFile(input().file.name);
    unpacker_ = Unpacker::Create(input().file, session_.scratch(), input().unpacking);
    phase_ = Phase::kUnpack;
    return Ok();
  }
  context_.diagnostics.SetFile(inputs_.size() > 1 ? input().file.name : "");
  Summary& summary = context_.summaries.emplace_back();
  summary.file = input().file.name;
  summary.format = input().format->label;
  reader_ = TM_TRY(input().format->open(
      {input().content, context_, session_.symbols(), summary, plumbing_->inlets()}));
  phase_ = Phase::kRead;
  return CheckApplies();
}

Status Job::Unpack() {
  if (TM_TRY(unpacker_->Step()) == Work::kMore) {
    was_unpacked_ = true;
    return Ok();
  }
  input().content = unpacker_->content();
  unpacker_.reset();
  phase_ = Phase::kOpen;
  return Ok();
}

Status Job::Read() {
  const Result<Work> work = reader_->Step();
  // A reader that has no use for the streams wanted may well find nothing.
  if (work || work.error().kind == ErrorKind::kEmpty) TM_TRY(CheckApplies());
  if (TM_TRY(Result<Work>(work)) == Work::kDone) phase_ = Phase::kDrain;
  return Ok();
}

Status Job::Drain() {
  reader_.reset();
  const Result<Work> work = plumbing_->Drain();
  if (work == Work::kMore) return Ok();
  if (!work && work.error().kind != ErrorKind::kEmpty) return Failure(work.error());
  if (!work) empty_inputs_.push_back(InFile(input().file.name, work.error()));
  whole_inputs_.bytes_read += input().file.source->size();
  ++current_;
  phase_ = Phase::kOpen;
  was_unpacked_ = false;
  return Ok();
}

Status Job::CheckApplies() const {
  const Summary& summary = context_.summaries.back();
  if (summary.streams == 0 || (summary.streams & format_.made_from) != 0) return Ok();
  const bool wants_branches = format_.made_from == kBranchStream;
  return Fail(
      absl::StrCat("this ", summary.format, wants_branches ? " has no branch data, so it" : "",
                   " cannot give ", format_.id, " output"),
      absl::StrCat("It converts to: ", ListIds(FileOutputsFrom(summary.streams)), ".",
                   wants_branches ? " For branch data, record with `-e cs-etm` or `-b`." : ""));
}

// One empty input among others is only a warning.
Status Job::CloseInputs() {
  context_.diagnostics.SetFile("");
  if (inputs_.empty()) return Ok();
  if (empty_inputs_.size() >= inputs_.size()) return Failure(empty_inputs_.front());
  for (const Error& error : empty_inputs_) WarnOfEmpty(error, context_.diagnostics);
  return plumbing_->Close();
}

Status Job::Tolerate(Status status) {
  if (status || status.error().kind != ErrorKind::kEmpty || format_.use != OutputUse::kInspect) {
    return status;
  }
  WarnOfEmpty(status.error(), context_.diagnostics);
  return Ok();
}

Progress Job::progress() const {
  if (current_ == inputs_.size()) return whole_inputs_;
  const double before_reading = was_unpacked_ ? kUnpackingShare : 0;
  double share = phase_ == Phase::kDrain ? 1 : before_reading;
  if (phase_ == Phase::kUnpack) share = before_reading * unpacker_->progress();
  if (phase_ == Phase::kRead) share += (1 - before_reading) * reader_->progress();
  // An empty file's progress can be 0 / 0.
  share = share >= 0 ? std::min(share, 1.0) : 0;
  const auto size = static_cast<double>(input().file.source->size());
  return {whole_inputs_.bytes_read + static_cast<uint64_t>(share * size),
          whole_inputs_.bytes_total};
}

std::vector<Diagnostic> Job::diagnostics() const {
  std::vector<Diagnostic> all = session_.diagnostics().entries();
  const auto append = [&all](const Diagnostics& more) {
    all.insert(all.end(), more.entries().begin(), more.entries().end());
  };
  for (const Recording* recording : inputs_) append(recording->unpacking);
  append(context_.diagnostics);
  return all;
}

std::vector<const OutputFormat*> Job::ApplicableOutputs() const {
  StreamKinds any = 0;
  for (const Summary& summary : context_.summaries) any |= summary.streams;
  std::vector<const OutputFormat*> formats = FileOutputsFrom(any);
  for (const Summary& summary : context_.summaries) {
    std::erase_if(formats, [&summary](const OutputFormat* format) {
      return summary.streams != 0 && (format->made_from & summary.streams) == 0;
    });
  }
  return formats;
}

}  // namespace tracemill
