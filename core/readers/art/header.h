#pragma once

#include "base/error.h"
#include "base/source_cursor.h"

namespace tracemill::art {

enum class Layout : uint8_t {
  kClassic,      // Versions 1 to 3: key text, then records of one size.
  kStreaming,    // Versions 2 and 3: those records, with packets among them and the key text last.
  kMethodFirst,  // Versions 4 and 5: packets, with blocks of deltas.
  kTimeFirst,    // The same, where times are counter values and exits name no method.
};

// The binary header, which starts with "SLOW".
struct Header {
  Layout layout{};
  unsigned version = 0;
  bool has_two_clocks = false;
  size_t record_size = 0;  // For versions 1 to 3.
  uint64_t start_time = 0;
  uint64_t start_counter = 0;
  uint64_t counter_frequency = 0;
  FileOffset data_offset{};

  bool has_fixed_records() const { return version <= 3; }
  bool counter_is_thread_cpu() const { return counter_frequency == 1; }
};

bool StartsWithHeader(Bytes head);

Result<Header> ReadHeader(SourceCursor& in, bool follows_key_text);

}  // namespace tracemill::art
