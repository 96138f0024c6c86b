// Indexes into the model's tables. In each, 0 is a real entry that stands for "none".
#pragma once

#include <cstdint>

namespace tracemill {

enum class StringId : uint32_t { kEmpty };
enum class BinaryId : uint32_t { kNone };
enum class MappingId : uint32_t { kNone };
enum class FunctionId : uint32_t { kNone };
enum class FrameId : uint32_t { kNone };
enum class ThreadId : uint32_t { kNone };  // Not a tid: see Thread.
enum class StackId : uint32_t { kNone };
enum class EventId : uint32_t { kNone };

}  // namespace tracemill
