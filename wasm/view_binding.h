#pragma once

#include <emscripten/val.h>

#include <optional>
#include <vector>

#include "job_binding.h"
#include "views/box.h"
#include "views/explorer.h"
#include "views/timeline_detail.h"
#include "views/view_writer.h"

namespace tracemill {

// Queries on a job of one of the "view" formats, which must outlive it. JavaScript knows it as
// View.
class ViewBinding {
 public:
  explicit ViewBinding(JobBinding& job);

  Model& model() { return model_; }
  ViewWriter& data() { return data_; }

  // Only once the job is done.
  Explorer& explorer();

  void KeepSlicesIn(emscripten::val storage);

  // A window from the archive takes the place of the last once it is done. False if there is no
  // archive.
  bool BeginDetail(uint64_t begin, uint64_t end);
  emscripten::val StepDetail();
  const Timeline& timeline(bool in_detail) {
    return in_detail && detail_ ? detail_->window() : data_.timeline();
  }

  // Queries gather boxes here. Taking them gives a view on the module's memory, to be copied.
  std::vector<Box>& boxes() { return boxes_; }
  emscripten::val TakeBoxes();

 private:
  JobBinding& job_;
  Model& model_;
  ViewWriter& data_;
  std::optional<Explorer> explorer_;
  std::unique_ptr<TimelineDetail> detail_;
  std::unique_ptr<TimelineDetail> next_detail_;
  std::vector<Box> boxes_;
  std::vector<double> numbers_;
};

// The view's measures, threads and tracks, as Outline of worker/browser/view_types.ts.
emscripten::val DescribeOutline(ViewBinding& view);

}  // namespace tracemill
