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

class RecordLayout {
 public:
  RecordLayout();

  // Nothing if the message is damaged. Valid until the next call.
  std::optional<Bytes> LayOut(std::span<const Field> fields, Bytes message);

 private:
  uint64_t AppendArray(const Field& field, Bytes bytes);

  std::vector<char> record_;  // Room for the largest.
  size_t size_ = 0;
};

}  // namespace tracemill::hitrace
