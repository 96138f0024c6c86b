#pragma once

#include <deque>

#include "base/diagnostics.h"
#include "base/scratch.h"
#include "model/model.h"
#include "model/options.h"
#include "model/summary.h"

namespace tracemill {

// What the readers, adapters and writer of one job share. It outlives them all.
struct Context {
  Scratch& scratch;
  Options options;
  Model model;
  Diagnostics diagnostics;
  bool mixes_formats = false;     // Among its inputs, so samples may come to lie beside marks.
  std::deque<Summary> summaries;  // One for each input so far; the last is the one being read.
};

}  // namespace tracemill
