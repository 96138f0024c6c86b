#include "readers/simpleperf_report/stack_entry.h"

#include "base/proto_fields.h"

namespace tracemill::simpleperf_report {
namespace {

bool ParsePlace(Bytes message, Place& place) {
  enum : uint8_t { kAddress = 1, kFile, kName };
  ProtoFields fields(message);
  while (fields.Advance()) {
    if (fields.number() == kAddress) place.address = ElfAddress{fields.value()};
    if (fields.number() == kFile) place.file = static_cast<uint32_t>(fields.value());
    if (fields.number() == kName) place.name = static_cast<int32_t>(fields.value());
  }
  return fields.ok();
}

}  // namespace

bool StackEntry::Parse(Bytes entry) {
  enum : uint8_t { kTime = 1, kTid, kPlace, kWeight, kEvent };
  ProtoFields outer(entry);
  if (!outer.Advance() || outer.type() != ProtoHead::kDelimited) return false;
  places.clear();
  *this = {.places = std::move(places)};
  ProtoFields fields(outer.bytes());
  while (fields.Advance()) {
    if (fields.number() == kPlace && !ParsePlace(fields.bytes(), places.emplace_back()))
      return false;
    if (fields.number() == kTime) time = Nanoseconds{fields.value()};
    if (fields.number() == kTid) tid = static_cast<int32_t>(fields.value());
    if (fields.number() == kWeight) weight = fields.value();
    if (fields.number() == kEvent) event = fields.value();
  }
  return fields.ok();
}

}  // namespace tracemill::simpleperf_report
