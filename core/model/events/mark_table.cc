#include "model/events/mark_table.h"

namespace tracemill {
namespace {

// Names often hold a frame number or a time, and memory is not to grow with the trace.
constexpr size_t kMaxEntries = UINT16_MAX;
constexpr size_t kMaxTextSize = size_t{4} << 20;

uint64_t Mix(uint64_t hash, char c) { return (hash * 131) + static_cast<uint8_t>(c); }

// Without digits: the turns of a loop often differ only in those.
uint64_t HashName(const Mark& mark) {
  const size_t chain_end = mark.chain.empty() ? 0 : mark.full_name.find('#') + 1;
  std::string_view name = mark.full_name.substr(chain_end);
  scan::Skip(name, "H:");
  uint64_t hash = 0;
  for (const char c : name) hash = scan::IsDigit(c) ? hash : Mix(hash, c);
  return hash;
}

uint64_t HashTags(const Mark& mark) {
  uint64_t hash = 0;
  for (const char c : mark.level_and_tags) hash = Mix(hash, c);
  return hash;
}

}  // namespace

MarkOutline MarkTable::Outline(std::string_view body) {
  if (!IsBegin(body) && !IsEnd(body)) return {};
  const Mark mark = ParseMark(body);
  return {.kind = mark.kind, .pid = mark.pid, .name = HashName(mark), .tags = HashTags(mark)};
}

BodyId MarkTable::Add(std::string_view body, size_t key_size, Ids& ids) {
  if (entries_.size() == kMaxEntries || text_size_ + body.size() > kMaxTextSize)
    return BodyId::kNone;
  const MarkOutline outline = Outline(body);
  if (outline.kind == MarkKind::kText) return BodyId::kNone;
  text_size_ += body.size();
  const auto id = static_cast<BodyId>(entries_.size());
  entries_.push_back({.outline = outline, .body = bodies_.emplace_back(body)});
  return ids[entries_.back().body.substr(body.size() - key_size)] = id;
}

}  // namespace tracemill
