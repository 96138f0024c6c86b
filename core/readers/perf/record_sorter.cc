#include "readers/perf/record_sorter.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/sink.h"
#include "base/source_cursor.h"

namespace tracemill::perf {
namespace {

constexpr size_t kBlocksInBudget = 96;
constexpr size_t kSpillWindow = size_t{128} << 10;

// What a block keeps beside a record's body, and what precedes the body in scratch storage.
struct Entry {
  Nanoseconds time;
  FileOffset offset;
  uint32_t place;  // In the block.
  uint32_t size;
  RecordType type;
  uint32_t misc;

  Record With(Bytes body) const { return {type, static_cast<uint16_t>(misc), body, offset}; }
};

}  // namespace

// Records in order. It is never empty: it ends when Advance returns false.
class RecordSorter::Run {
 public:
  virtual ~Run() = default;
  virtual const Entry& entry() const = 0;
  virtual Bytes body() = 0;
  virtual bool Advance() = 0;
};

class RecordSorter::Block final : public Run {
 public:
  explicit Block(MutableBytes room) : room_(room) {}

  MutableBytes room() const { return room_; }

  // Entries count too, or tiny records would outgrow the budget.
  bool Fits(const Record& record) const {
    return used_ + entries_.size() * sizeof(Entry) + record.body.size() <= room_.size();
  }

  void Add(const Record& record, Nanoseconds time) {
    entries_.push_back({.time = time,
                        .offset = record.offset,
                        .place = static_cast<uint32_t>(used_),
                        .size = static_cast<uint32_t>(record.body.size()),
                        .type = record.type,
                        .misc = record.misc});
    std::ranges::copy(record.body, room_.subspan(used_).begin());
    used_ += record.body.size();
  }

  void Sort() {
    if (std::ranges::is_sorted(entries_, {}, &Entry::time)) return;
    std::ranges::stable_sort(entries_, {}, &Entry::time);
  }

  const Entry& entry() const override { return entries_[next_]; }
  Bytes body() override { return room_.subspan(entry().place, entry().size); }
  bool Advance() override { return ++next_ < entries_.size(); }

 private:
  MutableBytes room_;
  size_t used_ = 0;
  std::vector<Entry> entries_;
  size_t next_ = 0;
};

// Takes no window until its turn comes, so a long file with no rounds has few open at once.
class RecordSorter::SpilledRun final : public Run {
 public:
  SpilledRun(std::shared_ptr<ScratchFile> file, const Entry& first)
      : file_(std::move(file)),
        cursor_(*file_, FileOffset{sizeof first}, SourceCursor::kToEnd, kSpillWindow),
        entry_(first) {}

  const Entry& entry() const override { return entry_; }

  Bytes body() override {
    const Bytes buffered = cursor_.Peek(entry_.size);
    return buffered.first(std::min<size_t>(entry_.size, buffered.size()));
  }

  bool Advance() override {
    cursor_.Skip(entry_.size);
    const Bytes next = cursor_.Take(sizeof entry_);
    if (next.size() < sizeof entry_) return false;
    std::memcpy(&entry_, next.data(), sizeof entry_);
    return true;
  }

 private:
  std::shared_ptr<ScratchFile> file_;
  SourceCursor cursor_;
  Entry entry_;
};

void RecordSorter::Merger::Add(std::unique_ptr<Run> run, uint64_t age) {
  if (free_places_.empty()) {
    free_places_.push_back(static_cast<uint32_t>(runs_.size()));
    runs_.emplace_back();
  }
  const uint32_t place = free_places_.back();
  free_places_.pop_back();
  heap_.Add(place, run->entry().time, age);
  runs_[place] = {std::move(run), age};
}

std::unique_ptr<RecordSorter::Run> RecordSorter::Merger::Advance() {
  Held& first = runs_[heap_.first()];
  if (first.run->Advance()) {
    heap_.MoveFirst(first.run->entry().time, first.age);
    return nullptr;
  }
  free_places_.push_back(heap_.first());
  heap_.RemoveFirst();
  return std::move(first.run);
}

RecordSorter::RecordSorter(Scratch& scratch, size_t memory_budget)
    : scratch_(scratch), arena_(std::make_unique_for_overwrite<std::byte[]>(memory_budget)) {
  const size_t block_size = memory_budget / kBlocksInBudget;
  for (size_t index = kBlocksInBudget; index > 0; --index) {
    spare_.emplace_back(&arena_[(index - 1) * block_size], block_size);
  }
}

RecordSorter::~RecordSorter() = default;

void RecordSorter::Add(const Record& record, Nanoseconds time) {
  if (open_ && !open_->Fits(record)) Seal();
  if (!open_) {
    open_ = std::make_unique<Block>(spare_.back());
    spare_.pop_back();
    TM_CHECK(open_->Fits(record));
  }
  open_->Add(record, time);
  held_bytes_ += record.body.size();
}

void RecordSorter::Release(Nanoseconds time) {
  if (open_) Seal();
  released_ = time;
}

bool RecordSorter::Next(Record& record) {
  if (!released_) return false;
  if (given_from_ != nullptr) {
    std::unique_ptr<Run> ended = given_from_->Advance();
    if (ended && given_from_ == &blocks_) Retire(std::move(ended));
  }
  const bool is_spilled =
      !spilled_.empty() && (blocks_.empty() || spilled_.time() <= blocks_.time());
  given_from_ = is_spilled ? &spilled_ : &blocks_;
  if (given_from_->empty() || given_from_->time() > *released_) {
    given_from_ = nullptr;
    released_.reset();
    return false;
  }
  Run& run = given_from_->top();
  record = run.entry().With(run.body());
  held_bytes_ -= run.entry().size;
  return true;
}

void RecordSorter::Seal() {
  open_->Sort();
  blocks_.Add(std::move(open_), run_count_++);
  if (spare_.empty()) Spill();
}

void RecordSorter::Spill() {
  const std::shared_ptr<ScratchFile> file = scratch_.Create();
  const Entry first = blocks_.top().entry();
  SinkBuffer out(*file);
  while (!blocks_.empty()) {
    out.Put(blocks_.top().entry());
    out.Append(blocks_.top().body());
    if (std::unique_ptr<Run> ended = blocks_.Advance()) Retire(std::move(ended));
  }
  out.Flush();
  spilled_.Add(std::make_unique<SpilledRun>(file, first), run_count_++);
}

void RecordSorter::Retire(std::unique_ptr<Run> run) {
  spare_.push_back(static_cast<Block&>(*run).room());
}

}  // namespace tracemill::perf
