#pragma once

#include <cstdint>

#include "views/labels.h"

namespace tracemill {

// The part of a chart's horizontal axis that is on screen.
struct Span {
  double begin = 0;
  double end = 0;
  double grain = 0;  // What is narrower than this is drawn together with its neighbours.
};

// The rows that are on screen.
struct RowRange {
  uint32_t first = 0;
  uint32_t count = 0;
};

// A rectangle of a chart.
struct Box {
  double begin = 0;
  double end = 0;
  double self = 0;  // Only in a flame graph.
  uint32_t row = 0;
  Call call;
  // How many functions or slices it stands for. Of several, `call` is one that stands out.
  uint32_t count = 1;
};

}  // namespace tracemill
