#include "model/events/event_sorter.h"

#include <algorithm>
#include <cstring>

#include "base/scan.h"

namespace tracemill {
namespace {

struct Header {
  Nanoseconds time;
  ThreadId thread;
  uint16_t cpu;
  BodyId body_id;
};

// Follows a header with no body id, and is followed by the prefix, name and body. A mark's name is
// left out.
struct Details {
  std::array<char, 4> flags;
  uint16_t prefix_size;
  uint16_t name_size;
  uint16_t body_size;
  bool is_mark;
  bool is_added;

  size_t text_size() const { return size_t{prefix_size} + name_size + body_size; }
};
static_assert(kMaxEventSize <= UINT16_MAX);

// Events that come in order leave while they are still in the cache.
constexpr size_t kOrderedChunk = size_t{256} << 10;

// Shared among the runs, so that a badly disordered input needs no more memory.
constexpr size_t kReadMemory = size_t{16} << 20;
constexpr size_t kLeastWindow = size_t{8} << 10;

char* WriteDetails(const TraceEvent& event, char* at) {
  const std::string_view name = event.is_mark ? "" : event.name;
  const Details details{.flags = event.flags,
                        .prefix_size = static_cast<uint16_t>(event.prefix.size()),
                        .name_size = static_cast<uint16_t>(name.size()),
                        .body_size = static_cast<uint16_t>(event.body.size()),
                        .is_mark = event.is_mark,
                        .is_added = event.is_added};
  std::memcpy(at, &details, sizeof details);
  return scan::Copy(scan::Copy(scan::Copy(at + sizeof details, event.prefix), name), event.body);
}

size_t SizeOfEventAt(const char* at) {
  if (LoadUnchecked<Header>(at).body_id != BodyId::kNone) return sizeof(Header);
  return sizeof(Header) + sizeof(Details) + LoadUnchecked<Details>(at + sizeof(Header)).text_size();
}

}  // namespace

// Returns its end, after which there is room for `more`.
inline char* EventSorter::AddHeader(const TraceEvent& event, BodyId id, size_t more) {
  const size_t needed = chunk_used_ + sizeof(Header) + more;
  if (needed > chunk_.size()) chunk_.resize(2 * needed);
  const Header header{event.time, event.thread, static_cast<uint16_t>(event.cpu), id};
  std::memcpy(&chunk_[chunk_used_], &header, sizeof header);
  return chunk_.data() + chunk_used_ + sizeof header;
}

inline void EventSorter::EndEvent(Nanoseconds time, const char* end) {
  chunk_used_ = static_cast<size_t>(end - chunk_.data());
  is_in_order_ &= time >= last_time_;
  last_time_ = std::max(last_time_, time);
  if (chunk_used_ >= (is_in_order_ ? std::min(chunk_size_, kOrderedChunk) : chunk_size_))
    WriteChunk();
}

void EventSorter::Add(const TraceEvent& event) {
  const size_t more = sizeof(Details) + event.prefix.size() + event.name.size() + event.body.size();
  EndEvent(event.time, WriteDetails(event, AddHeader(event, BodyId::kNone, more)));
}

void EventSorter::AddKnownMark(const TraceEvent& mark, BodyId id) {
  EndEvent(mark.time, AddHeader(mark, id, 0));
}

void EventSorter::OnEvents(std::span<const TraceEvent> events) {
  for (const TraceEvent& event : events) Add(event);
}

void EventSorter::SortChunk() {
  struct Entry {
    Nanoseconds time;
    std::string_view bytes;
  };
  std::vector<Entry> entries;
  for (size_t at = 0; at < chunk_used_; at += entries.back().bytes.size()) {
    entries.push_back(
        {LoadUnchecked<Header>(&chunk_[at]).time, {&chunk_[at], SizeOfEventAt(&chunk_[at])}});
  }
  std::ranges::stable_sort(entries, {}, &Entry::time);
  std::vector<char> sorted(chunk_.size());
  char* at = sorted.data();
  for (const Entry& entry : entries) at = scan::Copy(at, entry.bytes);
  chunk_ = std::move(sorted);
}

void EventSorter::WriteChunk() {
  if (chunk_used_ == 0) return;
  if (!is_in_order_) SortChunk();
  if (runs_.empty() || LoadUnchecked<Header>(chunk_.data()).time < runs_.back().last_time) {
    runs_.push_back({.begin = FileOffset{file_->size()}, .size = 0, .last_time = {}});
  }
  runs_.back().size += chunk_used_;
  runs_.back().last_time = last_time_;
  file_->Write(AsBytes({chunk_.data(), chunk_used_}));
  chunk_used_ = 0;
  is_in_order_ = true;
  last_time_ = {};
}

[[gnu::always_inline]] inline bool EventSorter::RunReader::Advance() {
  const Bytes bytes = cursor.Take(sizeof(Header));
  if (bytes.size() < sizeof(Header)) return false;
  const auto header = LoadUnchecked<Header>(bytes.data());
  event = {.time = header.time,
           .thread = header.thread,
           .cpu = header.cpu,
           .is_mark = true,
           .body_id = header.body_id,
           .name = kMarkEvent};
  return header.body_id != BodyId::kNone || ReadDetails();
}

bool EventSorter::RunReader::ReadDetails() {
  const Bytes bytes = cursor.Take(sizeof(Details));
  if (bytes.size() < sizeof(Details)) return false;
  const auto details = LoadUnchecked<Details>(bytes.data());
  const std::string_view text = AsText(cursor.Take(details.text_size()));
  if (text.size() < details.text_size()) return false;
  event.flags = details.flags;
  event.is_mark = details.is_mark;
  event.is_added = details.is_added;
  event.prefix = text.substr(0, details.prefix_size);
  if (!details.is_mark) event.name = text.substr(details.prefix_size, details.name_size);
  event.body = text.substr(text.size() - details.body_size);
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
    const size_t window = std::clamp(kReadMemory / runs_.size(), kLeastWindow, kOrderedChunk);
    readers_.push_back({.cursor = SourceCursor(*file_, run.begin, run.size, window), .event = {}});
    const auto index = static_cast<uint32_t>(readers_.size() - 1);
    if (readers_[index].Advance()) heap_.Add(index, readers_[index].event.time, index);
  }
}

TraceEvent* EventSorter::Next() {
  if (has_current_ && readers_.size() == 1) [[likely]]
    return readers_[0].Advance() ? &readers_[0].event : nullptr;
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
