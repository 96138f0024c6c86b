#include "model/events/event_sorter.h"

#include <algorithm>
#include <cstring>

#include "base/scan.h"

namespace tracemill {
namespace {

// The prefix, name and body follow it. A mark's name is left out.
struct [[gnu::packed]] Header {
  Nanoseconds time;
  ThreadId thread;
  uint32_t cpu;
  std::array<char, 4> flags;
  uint16_t prefix_size;
  uint16_t name_size;
  uint16_t body_size;
  bool is_mark;
  bool is_added;
};
static_assert(kMaxEventSize <= UINT16_MAX);

// Shared among the runs, so that a badly disordered input needs no more memory.
constexpr size_t kReadMemory = size_t{16} << 20;
constexpr size_t kLeastWindow = size_t{8} << 10;

}  // namespace

void EventSorter::Add(const TraceEvent& event) {
  const std::string_view name = event.is_mark ? "" : event.name;
  const Header header{.time = event.time,
                      .thread = event.thread,
                      .cpu = event.cpu,
                      .flags = event.flags,
                      .prefix_size = static_cast<uint16_t>(event.prefix.size()),
                      .name_size = static_cast<uint16_t>(name.size()),
                      .body_size = static_cast<uint16_t>(event.body.size()),
                      .is_mark = event.is_mark,
                      .is_added = event.is_added};
  const size_t size = sizeof header + event.prefix.size() + name.size() + event.body.size();
  if (chunk_used_ + size > chunk_.size()) chunk_.resize(2 * (chunk_used_ + size));
  char* at = &chunk_[chunk_used_];
  std::memcpy(at, &header, sizeof header);
  at += sizeof header;
  scan::Copy(scan::Copy(scan::Copy(at, event.prefix), name), event.body);
  entries_.push_back({.time = event.time,
                      .offset = static_cast<uint32_t>(chunk_used_),
                      .size = static_cast<uint32_t>(size)});
  chunk_used_ += size;
  ++count_;
  if (chunk_used_ >= chunk_size_) WriteChunk();
}

void EventSorter::OnEvents(std::span<const TraceEvent> events) {
  for (const TraceEvent& event : events) Add(event);
}

void EventSorter::WriteChunk() {
  if (entries_.empty()) return;
  if (!std::ranges::is_sorted(entries_, {}, &Entry::time)) {
    std::ranges::stable_sort(entries_, {}, &Entry::time);
    std::vector<char> sorted(chunk_.size());
    char* at = sorted.data();
    for (const Entry& entry : entries_) at = scan::Copy(at, {&chunk_[entry.offset], entry.size});
    chunk_ = std::move(sorted);
  }
  if (runs_.empty() || entries_.front().time < runs_.back().last_time) {
    runs_.push_back({.begin = FileOffset{file_->size()}, .size = 0, .last_time = {}});
  }
  runs_.back().size += chunk_used_;
  runs_.back().last_time = entries_.back().time;
  file_->Write(AsBytes({chunk_.data(), chunk_used_}));
  entries_.clear();
  chunk_used_ = 0;
}

bool EventSorter::RunReader::Advance() {
  Header header{};
  const Bytes head = cursor.Take(sizeof header);
  if (head.size() < sizeof header) return false;
  std::memcpy(&header, head.data(), sizeof header);
  const size_t size = size_t{header.prefix_size} + header.name_size + header.body_size;
  const std::string_view text = AsText(cursor.Take(size));
  if (text.size() < size) return false;
  event = {.time = header.time,
           .thread = header.thread,
           .cpu = header.cpu,
           .flags = header.flags,
           .is_mark = header.is_mark,
           .is_added = header.is_added,
           .name = header.is_mark ? kMarkEvent : text.substr(header.prefix_size, header.name_size),
           .body = text.substr(size - header.body_size),
           .prefix = text.substr(0, header.prefix_size)};
  return true;
}

void EventSorter::Rewind() {
  WriteChunk();
  chunk_ = {};
  readers_.clear();
  readers_.reserve(runs_.size());
  heap_ = {};
  has_current_ = false;
  for (const Run& run : runs_) {
    const size_t window =
        std::clamp(kReadMemory / runs_.size(), kLeastWindow, SourceCursor::kDefaultWindow);
    readers_.push_back({.cursor = SourceCursor(*file_, run.begin, run.size, window), .event = {}});
    const auto index = static_cast<uint32_t>(readers_.size() - 1);
    if (readers_[index].Advance()) heap_.Add(index, readers_[index].event.time, index);
  }
}

const TraceEvent* EventSorter::Next() {
  if (has_current_) {
    RunReader& reader = readers_[heap_.first()];
    if (reader.Advance()) {
      heap_.MoveFirst(reader.event.time, heap_.first());
    } else {
      heap_.RemoveFirst();
    }
  }
  has_current_ = !heap_.empty();
  return has_current_ ? &readers_[heap_.first()].event : nullptr;
}

}  // namespace tracemill
