// Names for events that a recording does not name outright.
#pragma once

#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "readers/perf/attrs.h"

namespace tracemill::perf {

using TracepointNames = absl::flat_hash_map<uint64_t, std::string>;  // By config.

// Adds the "system:name" of each tracepoint that tracing data describes.
void ReadTracepointNames(Bytes tracing_data, TracepointNames& names);

// From simpleperf's lines of "name,type,config"; empty if none fits.
std::string_view NameInEventTypeInfo(const Attr& attr, std::string_view lines);

// From the type and config alone.
std::string StandardEventName(const Attr& attr, const TracepointNames& tracepoints);

// ":u" or ":k" for an event that counts only there.
std::string_view ModeSuffix(const Attr& attr);

// Whether its periods are nanoseconds.
bool IsClock(const Attr& attr);

}  // namespace tracemill::perf
