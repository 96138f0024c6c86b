#pragma once

#include "base/proto_fields.h"
#include "base/source_cursor.h"

namespace tracemill {

// Walks the fields of a protobuf message that may be too large to hold. It reads only the fields
// whose bytes are asked for, and those last until the next call.
class ProtoCursor {
 public:
  explicit ProtoCursor(Source& source, FileOffset begin = {},
                       uint64_t length = SourceCursor::kToEnd)
      : cursor_(source, begin, length) {}

  // False at the end, and at damage.
  bool Advance() {
    constexpr size_t kMaxHeadSize = 20;
    cursor_.Skip(head_size_ + std::exchange(head_, {}).size);
    head_size_ = 0;
    if (!ok_ || cursor_.empty()) return false;
    const Bytes ahead = cursor_.Peek(kMaxHeadSize);
    ByteReader in(ahead);
    const ProtoHead head = ProtoHead::Read(in);
    const size_t head_size = ahead.size() - in.remaining();
    ok_ = in.ok() && head.size <= cursor_.remaining() - head_size;
    if (!ok_) return false;
    head_ = head;
    head_size_ = head_size;
    return true;
  }

  bool ok() const { return ok_; }
  FileOffset offset() const { return cursor_.offset(); }  // Of this field, or of the damage.
  uint64_t number() const { return head_.number; }

  // Where the bytes of a delimited field are.
  FileOffset bytes_offset() const { return offset() + head_size_; }
  uint64_t size() const { return head_.size; }

  // The field with its head. Bound size() first. If the source fails, it has only the head.
  Bytes ReadWhole() {
    const size_t size = head_size_ + static_cast<size_t>(head_.size);
    const Bytes ahead = cursor_.Peek(size);
    ok_ = ahead.size() >= size;
    return ahead.first(ok_ ? size : head_size_);
  }

  Bytes ReadBytes() { return ReadWhole().subspan(head_size_); }

 private:
  SourceCursor cursor_;
  ProtoHead head_;
  size_t head_size_ = 0;
  bool ok_ = true;
};

}  // namespace tracemill
