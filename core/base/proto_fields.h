// The wire format of protobuf, for the many small messages of a large file. Generated classes are
// slower there, and the ftrace plugin's 410 would outweigh its reader: docs/hitrace.md has figures.
#pragma once

#include <bit>

#include "base/byte_reader.h"
#include "base/bytes.h"

namespace tracemill {

// As ReadUleb, but with no branch on the size where eight bytes can be read at once.
[[gnu::always_inline]] inline uint64_t ReadVarint(ByteReader& in) {
  constexpr uint64_t kMoreBits = 0x8080'8080'8080'8080;
  if (in.remaining() < sizeof(uint64_t)) return in.ReadUleb();
  auto word = LoadUnchecked<uint64_t>(in.rest().data());
  const uint64_t last_bytes = ~word & kMoreBits;
  if (last_bytes == 0) [[unlikely]]
    return in.ReadUleb();
  in.Skip((static_cast<unsigned>(std::countr_zero(last_bytes)) + 1) / 8);
  word &= last_bytes ^ (last_bytes - 1);
  word = (word & 0x007f'007f'007f'007f) | (word & 0x7f00'7f00'7f00'7f00) >> 1;
  word = (word & 0x0000'3fff'0000'3fff) | (word & 0x3fff'0000'3fff'0000) >> 2;
  return (word & 0x0fff'ffff) | word >> 32 << 28;
}

// All of a field but the bytes of a delimited one.
struct ProtoHead {
  enum WireType : uint8_t { kVarint = 0, kFixed64 = 1, kDelimited = 2, kFixed32 = 5 };

  uint64_t number = 0;
  uint64_t value = 0;
  uint64_t size = 0;  // Of the bytes that follow.
  WireType type{};

  // Invalidates `in` if no field starts there.
  [[gnu::always_inline]] static ProtoHead Read(ByteReader& in) {
    const uint64_t tag = ReadMostlySmall(in);
    ProtoHead head{.number = tag >> 3, .type = static_cast<WireType>(tag & 7)};
    if (head.type == kVarint) {
      head.value = ReadMostlySmall(in);
    } else if (head.type == kDelimited) {
      head.size = ReadMostlySmall(in);
    } else if (head.type == kFixed64 || head.type == kFixed32) {
      head.value = head.type == kFixed64 ? in.Read<uint64_t>() : in.Read<uint32_t>();
    } else {
      in.Invalidate();
    }
    return head;
  }

 private:
  [[gnu::always_inline]] static uint64_t ReadMostlySmall(ByteReader& in) {
    return !in.empty() && Raw(in.rest()[0]) < 0x80 ? in.Read<uint8_t>() : ReadVarint(in);
  }
};

// Walks the fields of a message.
class ProtoFields {
 public:
  explicit ProtoFields(Bytes message) : in_(message) {}

  // False at the end, and at damage.
  [[gnu::always_inline]] bool Advance() {
    if (in_.empty()) return false;
    head_ = ProtoHead::Read(in_);
    bytes_ = in_.Take(head_.size);
    return in_.ok();
  }

  bool ok() const { return in_.ok(); }
  Bytes rest() const { return in_.rest(); }  // The fields after this one.

  // After damage, this tells a message that was cut from bytes that are no field.
  bool has_known_type() const {
    return head_.type <= ProtoHead::kDelimited || head_.type == ProtoHead::kFixed32;
  }

  ProtoHead::WireType type() const { return head_.type; }
  uint64_t number() const { return head_.number; }
  uint64_t value() const { return head_.value; }
  Bytes bytes() const { return bytes_; }
  std::string_view text() const { return AsText(bytes_); }

  // Of a repeated integer, packed or not. Returns whether it is sound.
  template <typename Visit>
  [[gnu::always_inline]] bool ForEachValue(Visit visit) const {
    if (head_.type != ProtoHead::kDelimited) visit(head_.value);
    ByteReader packed(bytes_);
    while (!packed.empty()) visit(ReadVarint(packed));
    return packed.ok();
  }

  // Stands on the first field of this number. If there is none, its value is 0 and its bytes empty.
  [[gnu::always_inline]] static ProtoFields Find(Bytes message, uint64_t number) {
    for (ProtoFields fields(message); fields.Advance();) {
      if (fields.number() == number) return fields;
    }
    return ProtoFields({});
  }

 private:
  ByteReader in_;
  ProtoHead head_;
  Bytes bytes_;
};

}  // namespace tracemill
