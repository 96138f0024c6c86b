#include "model/events/async_pairs.h"

#include <algorithm>

namespace tracemill {

uint64_t AsyncId(const Mark& mark) {
  uint64_t hash = 0xcbf29ce484222325;  // FNV-1a.
  const auto mix = [&hash](Bytes bytes) {
    for (const std::byte byte : bytes) hash = (hash ^ Raw(byte)) * 0x100000001b3;
  };
  const std::array<int64_t, 3> numbers = {mark.pid, mark.value, mark.track.empty() ? 0 : 1};
  mix(std::as_bytes(std::span(numbers)));
  std::string buffer;
  mix(AsBytes(mark.track.empty() ? mark.Name(buffer) : mark.track));
  return hash;
}

AsyncPairs::Start* AsyncPairs::Open(const Mark& mark, const TraceEvent& event) {
  if (is_full()) return nullptr;
  const auto [entry, is_new] = open_.try_emplace(AsyncId(mark));
  if (!is_new) return nullptr;
  Start& start = entry->second;
  start = {.order = opened_++, .event = event, .body = std::string(event.body)};
  start.event.prefix = start.event.body = {};
  return &start;
}

std::optional<AsyncPairs::Start> AsyncPairs::Close(const Mark& mark) {
  auto entry = open_.extract(AsyncId(mark));
  if (entry.empty()) return std::nullopt;
  return std::move(entry.mapped());
}

std::vector<AsyncPairs::Start> AsyncPairs::CloseAll() {
  std::vector<Start> starts;
  starts.reserve(open_.size());
  for (auto& [id, start] : open_) starts.push_back(std::move(start));
  open_.clear();
  std::ranges::sort(starts, {}, &Start::order);
  return starts;
}

}  // namespace tracemill
