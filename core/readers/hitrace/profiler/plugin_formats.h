// The ftrace plugin turns each record into a protobuf message, and saves no formats. Here the
// message is laid out as a record again, so that the one interpreter prints it.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/types.h"
#include "readers/hitrace/print/event_format.h"

namespace tracemill::hitrace {

extern const std::string_view kPluginEventTable;

// Of the body with this field number. Only events that viewers parse have a print format.
std::optional<EventFormat> PluginEventFormat(uint64_t number);

// Refills `record`. Returns whether the message is sound.
bool LayOutRecord(const std::vector<Field>& fields, Bytes message, std::vector<std::byte>& record);

}  // namespace tracemill::hitrace
