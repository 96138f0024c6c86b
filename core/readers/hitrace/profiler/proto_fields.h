#pragma once

#include "base/byte_reader.h"

namespace tracemill::hitrace {

// Walks the fields of a protobuf message. Generated classes for the ftrace plugin's 410 messages
// would outweigh the whole reader, and would still need code to print each.
class ProtoFields {
 public:
  explicit ProtoFields(Bytes message) : in_(message) {}

  // False at the end, and at damage.
  bool Advance() {
    enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };
    if (in_.empty()) return false;
    const uint64_t tag = in_.ReadUleb();
    number_ = tag >> 3;
    value_ = 0;
    bytes_ = {};
    switch (tag & 7) {
      case kVarint:
        value_ = in_.ReadUleb();
        break;
      case kFixed64:
        value_ = in_.Read<uint64_t>();
        break;
      case kBytes:
        bytes_ = in_.Take(in_.ReadUleb());
        break;
      case kFixed32:
        value_ = in_.Read<uint32_t>();
        break;
      default:
        in_.Invalidate();
    }
    return in_.ok();
  }

  bool ok() const { return in_.ok(); }
  uint64_t number() const { return number_; }
  uint64_t value() const { return value_; }
  Bytes bytes() const { return bytes_; }
  std::string_view text() const { return AsText(bytes_); }

  // Stands on the first field of this number. If there is none, its value is 0 and its bytes empty.
  static ProtoFields Find(Bytes message, uint64_t number) {
    for (ProtoFields fields(message); fields.Advance();) {
      if (fields.number() == number) return fields;
    }
    return ProtoFields({});
  }

 private:
  ByteReader in_;
  uint64_t number_ = 0;
  uint64_t value_ = 0;
  Bytes bytes_;
};

}  // namespace tracemill::hitrace
