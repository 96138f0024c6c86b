#include <deque>
#include <memory>
#include <optional>

#include "absl/strings/str_cat.h"
#include "base/byte_reader.h"
#include "model/events/merge_heap.h"
#include "model/events/tid_map.h"
#include "readers/hitrace/hitrace_formats.h"
#include "readers/hitrace/merged_source.h"
#include "readers/hitrace/raw/cpu_records.h"
#include "readers/hitrace/raw/raw_tables.h"
#include "readers/hitrace/record_printer.h"

namespace tracemill {
namespace hitrace {
namespace {

constexpr uint16_t kMagic = 0xdf49;
constexpr size_t kEventsPerStep = 1 << 14;
constexpr double kIndexingShare = 0.05;

// A format, compiled when its first record comes.
struct EventKind {
  EventKind(const EventFormat& format, uint8_t long_size, EventOutput& out)
      : printer(format, long_size, out.keys()),
        number(out.KindOf(printer.name())),
        flags_at(OffsetOf(format, "common_flags", 2)),
        preempt_count_at(OffsetOf(format, "common_preempt_count", 3)),
        tid_at(OffsetOf(format, "common_pid", 4)) {}

  static uint16_t OffsetOf(const EventFormat& format, std::string_view name, uint16_t usual) {
    const Field* const field = format.Find(name);
    return field == nullptr ? usual : field->offset;
  }

  RecordPrinter printer;
  uint32_t number;
  uint16_t flags_at;
  uint16_t preempt_count_at;
  uint16_t tid_at;
};

// Merges the CPUs' records by time, and prints them.
class RawEvents {
 public:
  RawEvents(const ReaderSetup& setup, const RawIndex& index, PageKind kind, RawTables tables)
      : setup_(setup),
        tables_(std::move(tables)),
        interpreter_(tables_.kernel),
        out_(setup),
        source_(SourceForPlaces(setup.source, index.runs_by_cpu().size())),
        pages_{source_, kind, tables_.long_size, out_.losses(), setup.context.diagnostics} {
    for (const EventFormat& format : tables_.formats) {
      if (format.id >= by_id_.size()) by_id_.resize(format.id + 1U);
      by_id_[format.id].format = &format;
    }
    for (const std::deque<PageRun>& runs : index.runs_by_cpu()) {
      const auto cpu = static_cast<uint32_t>(cpus_.size());
      CpuRecords& records = *cpus_.emplace_back(std::make_unique<CpuRecords>(pages_, runs));
      if (records.TurnPage()) heap_.Add(cpu, records.time(), Raw(records.page_offset()));
    }
  }

  Result<Work> Step() {
    for (size_t count = 0; count < kEventsPerStep && !heap_.empty();) count += AddSome();
    if (!heap_.empty()) return Work::kMore;
    ReportUndescribed(undescribed_, setup_.context.diagnostics);
    for (const Slot& slot : by_id_) {
      if (slot.kind) slot.kind->printer.Report(setup_.context.diagnostics);
    }
    TM_TRY(out_.Finish());
    return Work::kDone;
  }

  uint64_t pages_read() const { return pages_.pages_read; }

 private:
  struct Slot {
    const EventFormat* format = nullptr;
    std::unique_ptr<EventKind> kind;
  };

  struct Merged {
    Bytes record;
    Nanoseconds time;
    uint32_t cpu;
  };

  // Takes the records up to the end of any CPU's page, and returns their count. Merging them first
  // keeps its chain of loads clear of the branches that printing gets wrong.
  [[gnu::noinline]] size_t AddSome() {
    size_t count = 0;
    bool is_within_page = true;
    while (is_within_page && count < merged_.size()) {
      CpuRecords& records = *cpus_[heap_.first()];
      merged_[count++] = {records.record(), records.time(), heap_.first()};
      is_within_page = records.Advance();
      if (is_within_page) heap_.MoveFirst(records.time(), Raw(records.page_offset()));
    }
    for (const auto& [record, time, cpu] : std::span(merged_).first(count)) Add(record, time, cpu);
    if (is_within_page) return count;
    if (CpuRecords& records = *cpus_[heap_.first()]; records.TurnPage()) {
      heap_.MoveFirst(records.time(), Raw(records.page_offset()));
    } else {
      heap_.RemoveFirst();
    }
    return count;
  }

  void Add(Bytes record, Nanoseconds time, uint32_t cpu) {
    const auto id = ReadField<uint16_t>(record, 0);
    if (id >= by_id_.size() || by_id_[id].format == nullptr) {
      ++undescribed_;
      return;
    }
    Slot& slot = by_id_[id];
    if (!slot.kind) slot.kind = std::make_unique<EventKind>(*slot.format, tables_.long_size, out_);
    EventKind& kind = *slot.kind;
    const auto tid = ReadField<int32_t>(record, kind.tid_at);
    ThreadId& thread = threads_[tid];
    if (thread == ThreadId::kNone) [[unlikely]]
      thread = ThreadOf(tid);
    TraceEvent& event = out_.batch().Next() = {.time = time, .thread = thread, .cpu = cpu};
    kind.printer.Name(event);
    const Detail detail = out_.Count(event, kind.number);
    if (detail == Detail::kNothing) return;
    event.flags = FlagColumns(ReadField<uint8_t>(record, kind.flags_at),
                              ReadField<uint8_t>(record, kind.preempt_count_at));
    kind.printer.Print(record, interpreter_, out_.batch(), event, detail);
    out_.batch().Commit();
  }

  ThreadId ThreadOf(int32_t tid) {
    Model& model = setup_.context.model;
    Thread thread{.tid = tid};
    if (const auto tgid = tables_.tgids.find(tid); tgid != tables_.tgids.end())
      thread.pid = tgid->second;
    const auto name = tables_.kernel.thread_names.find(tid);
    if (name != tables_.kernel.thread_names.end()) thread.name = model.strings.Intern(name->second);
    if (tid == 0) thread.name = model.strings.Intern(kIdleThreadName);
    return model.threads.Intern(thread);
  }

  ReaderSetup setup_;
  RawTables tables_;
  Interpreter interpreter_;
  EventOutput out_;
  CachedSource source_;
  PageContext pages_;
  std::vector<Slot> by_id_;
  std::vector<std::unique_ptr<CpuRecords>> cpus_;
  MergeHeap heap_;
  std::array<Merged, 256> merged_{};
  TidMap<ThreadId> threads_;
  uint64_t undescribed_ = 0;
};

class RawReader final : public Reader {
 public:
  RawReader(const ReaderSetup& setup, PageKind kind, bool is_32_bit)
      : setup_(setup),
        kind_(kind),
        is_32_bit_(is_32_bit),
        index_(*setup.source, kind, setup.context.diagnostics) {
    setup.summary.streams = kEventStream;
    setup.summary.system = "OpenHarmony";
    setup.summary.facts.push_back({"Kernel", kind == PageKind::kHongMeng ? "HongMeng" : "Linux"});
  }

  Result<Work> Step() override {
    if (events_) {
      if (TM_TRY(events_->Step()) == Work::kMore) return Work::kMore;
      DescribeDevice(index_, setup_.summary);
      return Work::kDone;
    }
    if (index_.Step() == Work::kMore) return Work::kMore;
    RawTables tables = ReadTables(index_, is_32_bit_);
    if (tables.formats.empty()) {
      return Fail("the trace has no event formats, without which its records cannot be read",
                  "Copy the file from the device again. If it is whole, record as text instead.");
    }
    events_.emplace(setup_, index_, kind_, std::move(tables));
    return Work::kMore;
  }

  double progress() const override {
    const auto share = [](uint64_t part, uint64_t whole) {
      return static_cast<double>(part) / static_cast<double>(whole);
    };
    if (!events_) return kIndexingShare * share(Raw(index_.offset()), setup_.source->size());
    return kIndexingShare +
           ((1 - kIndexingShare) * share(events_->pages_read(), index_.page_count()));
  }

 private:
  ReaderSetup setup_;
  PageKind kind_;
  bool is_32_bit_;
  RawIndex index_;
  std::optional<RawEvents> events_;
};

bool Recognize(Bytes head) { return ReadField<uint16_t>(head, 0) == kMagic; }

// The magic, the kind of pages, a pad byte, the version, two pad bytes, and flags.
Result<std::unique_ptr<Reader>> Open(const ReaderSetup& setup) {
  const std::vector<std::byte> header = setup.source->ReadBytes({}, kRawHeaderSize);
  if (header.size() < kRawHeaderSize) return Damaged({}, "the file ends inside its header");
  const auto kind = ReadField<PageKind>(header, 2);
  if (kind != PageKind::kLinux && kind != PageKind::kHongMeng) {
    return Fail(absl::StrCat("this raw trace has pages of an unknown kind, ", Raw(kind)),
                "Record as text instead, by leaving out `--raw`.");
  }
  return std::make_unique<RawReader>(setup, kind, (ReadField<uint32_t>(header, 8) & 1) != 0);
}

}  // namespace
}  // namespace hitrace

const InputFormat kRawHitraceFormat{"hitrace-raw", "raw hitrace", hitrace::Recognize,
                                    hitrace::Open};

}  // namespace tracemill
