#pragma once

#include <emscripten/val.h>

#include <optional>
#include <vector>

#include "job_binding.h"
#include "views/box.h"
#include "views/explorer.h"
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

  // Queries gather boxes here. Taking them gives a view on the module's memory, to be copied.
  std::vector<Box>& boxes() { return boxes_; }
  emscripten::val TakeBoxes();

 private:
  Model& model_;
  ViewWriter& data_;
  std::optional<Explorer> explorer_;
  std::vector<Box> boxes_;
  std::vector<double> numbers_;
};

// The view's measures, threads and tracks, as Outline of worker/browser/view_types.ts.
emscripten::val DescribeOutline(ViewBinding& view);

}  // namespace tracemill
