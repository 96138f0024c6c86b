#include "view_binding.h"

#include <functional>

#include "absl/strings/str_cat.h"
#include "js_value.h"

namespace tracemill {
namespace {

using emscripten::val;

ViewWriter& WriterOf(JobBinding& binding) {
  TM_CHECK(binding.job && binding.job->format().id.starts_with("view"));
  return static_cast<ViewWriter&>(binding.job->writer());  // NOLINT(*-static-cast-downcast)
}

JsObject DescribeThread(const Model& model, ThreadId id) {
  const Thread& thread = model.threads[id];
  return JsObject()
      .Set("pid", thread.pid)
      .Set("tid", thread.tid)
      .Set("name", model.strings[thread.name])
      .Set("process", model.strings[thread.process_name]);
}

val DescribeTrack(const Model& model, const Timeline::Track& track) {
  size_t entry_count = 0;
  for (const Timeline::Row& row : track.rows) entry_count += row.size();
  return DescribeThread(model, track.thread)
      .Set("lane", model.strings[model.threads[track.thread].lane])
      .Set("rowCount", track.rows.size())
      .Set("entryCount", entry_count)
      .Build();
}

val DescribeMeasure(const Measure& measure) {
  return JsObject().Set("name", measure.name).Set("unit", measure.unit).Build();
}

}  // namespace

ViewBinding::ViewBinding(JobBinding& job)
    : job_(job), model_(job.job->context().model), data_(WriterOf(job)) {}

Explorer& ViewBinding::explorer() {
  if (!explorer_) explorer_.emplace(model_, data_.profile());
  return *explorer_;
}

void ViewBinding::KeepSlicesIn(val storage) {
  data_.KeepSlicesIn(job_.slice_storage.emplace(std::move(storage)));
}

bool ViewBinding::BeginDetail(uint64_t begin, uint64_t end) {
  if (data_.archive() == nullptr) return false;
  next_detail_ = std::make_unique<TimelineDetail>(data_.timeline(), *data_.archive(),
                                                  Nanoseconds{begin}, Nanoseconds{end});
  return true;
}

val ViewBinding::StepDetail() {
  using enum TimelineDetail::State;
  const TimelineDetail::State state = next_detail_->Step();
  const uint64_t passed = next_detail_->bytes_passed();
  if (state == kDone) detail_ = std::move(next_detail_);
  return JsObject()
      .Set("done", state == kDone)
      .Set("isLost", state == kLost)
      .Set("bytesRead", passed)
      .Set("bytesTotal", data_.archive()->size())
      .Build();
}

// The order is that of BoxField in worker/browser/view_types.ts.
val ViewBinding::TakeBoxes() {
  numbers_.clear();
  for (const Box& box : boxes_) {
    const bool matches = explorer().search().Matches(box.call.label);
    const unsigned flags = (box.call.is_inlined ? 1U : 0U) | (matches ? 2U : 0U);
    numbers_.insert(numbers_.end(), {box.begin, box.end, box.self, static_cast<double>(box.row),
                                     static_cast<double>(box.call.label),
                                     static_cast<double>(box.count), static_cast<double>(flags)});
  }
  boxes_.clear();
  return val(emscripten::typed_memory_view(numbers_.size(), numbers_.data()));
}

val DescribeOutline(ViewBinding& view) {
  const Model& model = view.model();
  const Timeline& timeline = view.data().timeline();
  const auto describe_thread = [&](const ThreadTotals& totals) {
    return DescribeThread(model, totals.thread)
        .Set("weights", JsArray(totals.weights, std::identity()))
        .Build();
  };
  const auto describe_track = [&](const Timeline::Track& track) {
    return DescribeTrack(model, track);
  };
  return JsObject()
      .Set("measures", JsArray(view.data().profile().measures, DescribeMeasure))
      .Set("defaultMeasure", view.data().profile().default_measure)
      .Set("threads", JsArray(view.explorer().SumThreads(), describe_thread))
      .Set("tracks", JsArray(timeline.tracks(), describe_track))
      .Set("firstTimeNs", absl::StrCat(Raw(timeline.first_time())))
      .Set("durationNs", timeline.duration())
      .Set("timeIsCpu", timeline.time_is_cpu())
      .Set("hasBranches", !view.data().branches().binaries().empty())
      .Build();
}

}  // namespace tracemill
