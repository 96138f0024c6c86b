#pragma once

#include "model/streams.h"

namespace tracemill {

constexpr bool IsEnter(SliceAction action) {
  return action == SliceAction::kEnter || action == SliceAction::kEnterUncounted;
}

constexpr bool IsExit(SliceAction action) {
  return action == SliceAction::kExit || action == SliceAction::kExitUnfinished;
}

}  // namespace tracemill
