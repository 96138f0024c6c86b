#include "readers/hitrace/profiler/ftrace_plugin.h"

#include "base/text.h"
#include "readers/hitrace/profiler/plugin_formats.h"
#include "base/proto_fields.h"

namespace tracemill::hitrace {
namespace {

enum MessageField : uint8_t { kStatistics = 1, kBatch = 2, kSymbol = 5, kThreadName = 8 };
enum EntryField : uint8_t { kKey = 1, kText = 2 };  // Of a symbol and of a thread's name.
enum StatisticsField : uint8_t { kIsEnd = 1, kOfCpu = 2, kClockName = 3 };
enum CpuStatisticsField : uint8_t { kOverrun = 3, kDropped = 8 };
enum BatchField : uint8_t { kCpu = 1, kEvent = 2, kHasLostEvents = 3 };
enum EventField : uint8_t { kTime = 1, kTgid = 2, kComm = 3, kCommon = 50, kFirstBody = 100 };
enum CommonField : uint8_t { kFlags = 2, kPreemptCount = 3, kTid = 4 };

constexpr uint64_t kLastBody = 9999;
constexpr uint8_t kLongSize = 8;

}  // namespace

void FtracePlugin::Survey(Bytes message) {
  for (ProtoFields in(message); in.Advance();) {
    const auto part = [&in](uint64_t number) { return ProtoFields::Find(in.bytes(), number); };
    if (in.number() == kStatistics) {
      SurveyStatistics(in.bytes());
    } else if (in.number() == kBatch) {
      has_events_ = has_events_ || part(kEvent).number() == kEvent;
    } else if (in.number() == kSymbol && !part(kText).text().empty()) {
      kernel_.symbols.Add(part(kKey).value(), 0, part(kText).text());
    } else if (in.number() == kThreadName && !part(kText).text().empty()) {
      kernel_.thread_names[static_cast<int32_t>(part(kKey).value())] = part(kText).text();
    }
  }
}

void FtracePlugin::SurveyStatistics(Bytes statistics) {
  uint64_t lost = 0;
  for (ProtoFields in(statistics); in.Advance();) {
    if (in.number() == kClockName && !in.text().empty()) clock_ = Printable(in.text());
    if (in.number() != kOfCpu) continue;
    lost += ProtoFields::Find(in.bytes(), kOverrun).value() +
            ProtoFields::Find(in.bytes(), kDropped).value();
  }
  (ProtoFields::Find(statistics, kIsEnd).value() == 0 ? lost_at_start_ : lost_at_end_) = lost;
}

bool FtracePlugin::Decode(Bytes message) {
  bool is_sound = true;
  ProtoFields in(message);
  while (in.Advance()) {
    if (in.number() == kBatch && !DecodeBatch(in.bytes())) is_sound = false;
  }
  return is_sound && in.ok();
}

bool FtracePlugin::DecodeBatch(Bytes batch) {
  const auto cpu = static_cast<uint16_t>(ProtoFields::Find(batch, kCpu).value());
  bool is_sound = true;
  ProtoFields in(batch);
  while (in.Advance()) {
    if (in.number() == kEvent && !DecodeEvent(in.bytes(), cpu)) is_sound = false;
    if (in.number() == kHasLostEvents && in.value() != 0) ++gaps_;
  }
  return is_sound && in.ok();
}

bool FtracePlugin::DecodeEvent(Bytes message, uint32_t cpu) {
  TraceEvent event{.cpu = cpu};
  int32_t tgid = 0;
  std::string_view name;
  std::array<uint64_t, kTid + 1> common{};
  ProtoFields payload({});
  ProtoFields in(message);
  while (in.Advance()) {
    if (in.number() == kTime) event.time = Nanoseconds{in.value()};
    if (in.number() == kTgid) tgid = static_cast<int32_t>(in.value());
    if (in.number() == kComm) name = in.text();
    if (in.number() >= kFirstBody) payload = in;
    if (in.number() != kCommon) continue;
    for (ProtoFields field(in.bytes()); field.Advance();) {
      if (field.number() < common.size())
        common[static_cast<size_t>(field.number())] = field.value();
    }
  }
  if (!in.ok()) return false;
  Body* const body = BodyNumbered(payload.number());
  if (body == nullptr) {
    ++undescribed_;
    return true;
  }
  if (!LayOutRecord(body->fields, payload.bytes(), record_)) return false;
  event.thread = ThreadOf(tgid, static_cast<int32_t>(common[kTid]), name);
  event.flags = FlagColumns(common[kFlags], common[kPreemptCount]);
  body->printer.Name(event);
  body->printer.Print(record_, interpreter_, out_, event);
  out_.Add(event);
  return true;
}

FtracePlugin::Body* FtracePlugin::BodyNumbered(uint64_t number) {
  if (number > kLastBody) return nullptr;
  const auto [entry, is_new] = bodies_.try_emplace(number);
  if (!is_new) return entry->second.get();
  if (const std::optional<EventFormat> format = PluginEventFormat(number)) {
    entry->second = std::make_unique<Body>(format->fields, RecordPrinter(*format, kLongSize));
  }
  return entry->second.get();
}

ThreadId FtracePlugin::ThreadOf(int32_t tgid, int32_t tid, std::string_view name) {
  if (name.empty() || name == kUnknownThreadName) {
    const auto listed = kernel_.thread_names.find(tid);
    name = listed == kernel_.thread_names.end() ? std::string_view() : listed->second;
  }
  if (tid == 0) name = kIdleThreadName;
  if (tid == 0 || tgid < 0) tgid = 0;
  ThreadId& last = last_threads_[tid];
  const Thread& thread = model_.threads[last];
  if (thread.pid != tgid || thread.tid != tid || !scan::Equal(model_.strings[thread.name], name)) {
    last = model_.threads.Intern({.pid = tgid, .tid = tid, .name = model_.strings.Intern(name)});
  }
  return last;
}

void FtracePlugin::Finish(Losses& losses, Diagnostics& diagnostics) {
  out_.Flush();
  if (lost_at_end_ > lost_at_start_) {
    losses.events += lost_at_end_ - lost_at_start_;
  } else {
    losses.gaps += gaps_;
  }
  ReportUndescribed(undescribed_, diagnostics);
  for (const auto& [number, body] : bodies_) {
    if (body) body->printer.Report(diagnostics);
  }
}

}  // namespace tracemill::hitrace
