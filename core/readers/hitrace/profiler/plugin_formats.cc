#include "readers/hitrace/profiler/plugin_formats.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "base/proto_fields.h"
#include "base/scan.h"

namespace tracemill::hitrace {
namespace {

// Each field has a slot. The first stays zero, and is the text of every string that was left out.
constexpr uint16_t kSlotSize = 8;
constexpr size_t kMaxRecordSize = UINT16_MAX - 1;

struct PrintFormat {
  uint16_t first_number;
  uint16_t last_number;
  std::string_view text;
};

constexpr PrintFormat kPrintFormats[] = {
    {113, 113,
     R"("transaction=%d dest_node=%d dest_proc=%d dest_thread=%d reply=%d flags=0x%x code=0x%x",
        REC->debug_id, REC->target_node, REC->to_proc, REC->to_thread, REC->reply, REC->flags,
        REC->code)"},
    {119, 119, R"("transaction=%d", REC->debug_id)"},
    {210, 211,
     R"("%u,%u %s %u (%s) %llu + %u [%s]", REC->dev >> 20, REC->dev & 0xfffff, REC->rwbs,
        REC->bytes, REC->cmd, REC->sector, REC->nr_sector, REC->comm)"},
    {1500, 1500, R"("irq=%d name=%s", REC->irq, REC->name)"},
    {1501, 1501, R"("irq=%d ret=%s", REC->irq, REC->ret ? "handled" : "unhandled")"},
    {1502, 1504,
     R"("vec=%u [action=%s]", REC->vec, __print_symbolic(REC->vec, {0, "HI"}, {1, "TIMER"},
        {2, "NET_TX"}, {3, "NET_RX"}, {4, "BLOCK"}, {5, "IRQ_POLL"}, {6, "TASKLET"}, {7, "SCHED"},
        {8, "HRTIMER"}, {9, "RCU"}))"},
    {2000, 2002, R"("%s state=%lu cpu_id=%lu", REC->name, REC->state, REC->cpu_id)"},
    {2004, 2004, R"("min=%u max=%u cpu_id=%u", REC->min_freq, REC->max_freq, REC->cpu_id)"},
    {2417, 2417,
     R"("prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s%s ==> "
        "next_comm=%s next_pid=%d next_prio=%d", REC->prev_comm, REC->prev_pid, REC->prev_prio,
        REC->prev_state & 0xff ? __print_flags(REC->prev_state & 0xff, "|", {1, "S"}, {2, "D"},
        {4, "T"}, {8, "t"}, {16, "X"}, {32, "Z"}, {64, "P"}, {128, "I"}) : "R",
        REC->prev_state & 0x100 ? "+" : "", REC->next_comm, REC->next_pid, REC->next_prio)"},
    {2420, 2422,
     R"("comm=%s pid=%d prio=%d target_cpu=%03d", REC->comm, REC->pid, REC->prio,
        REC->target_cpu)"},
    {3101, 3101, R"("work struct %p", REC->work)"},
    {3102, 3102, R"("work struct %p: function %ps", REC->work, REC->function)"},
    {4002, 4002,
     R"("pid=%d iowait=%d caller=%s%.*pS", REC->pid, REC->io_wait, REC->caller_str,
        REC->caller_str[0] ? 0 : -1, REC->caller)"},
};

// Such as "pid:i32", "comm:str" or "args:u64[]".
Field FieldOf(std::string_view entry, size_t index) {
  Field field{.name = std::string(scan::TakeUntil(entry, ':')),
              .type = {.size = static_cast<uint8_t>(entry.contains("32") ? 4 : 8),
                       .is_signed = entry.starts_with('i')},
              .offset = static_cast<uint16_t>((index + 1) * kSlotSize),
              .size = kSlotSize};
  if (entry == "str") {
    field.type_name = "char";
    field.type = kByte;
  }
  if (entry == "str" || entry.ends_with("[]")) field.shape = Field::Shape::kDynamic;
  return field;
}

}  // namespace

std::optional<EventFormat> PluginEventFormat(uint64_t number) {
  const std::string key = absl::StrCat("\n", number, " ");
  const size_t at = kPluginEventTable.find(key);
  if (at == std::string_view::npos) return std::nullopt;
  std::string_view rest = kPluginEventTable.substr(at + key.size());
  std::string_view line = scan::TakeUntil(rest, '\n');
  EventFormat format{.name = std::string(scan::TakeUntil(line, ' '))};
  while (!line.empty())
    format.fields.push_back(FieldOf(scan::TakeUntil(line, ' '), format.fields.size()));
  for (const auto& [first_number, last_number, text] : kPrintFormats) {
    if (number >= first_number && number <= last_number) format.print_format = text;
  }
  return format;
}

RecordLayout::RecordLayout() : record_(kMaxRecordSize) {}

// Returns where it lies, as a dynamic field has it.
inline uint64_t RecordLayout::AppendArray(const Field& field, Bytes bytes) {
  const size_t begin = size_;
  if (field.type == kByte) {
    const std::string_view text = AsText(bytes).substr(0, kMaxRecordSize - begin);
    scan::Copy(record_.data() + begin, text);
    size_ += text.size();
  } else {
    for (ByteReader in(bytes); !in.empty() && size_ + kSlotSize <= kMaxRecordSize;
         size_ += kSlotSize) {
      const uint64_t element = ReadVarint(in);
      std::memcpy(&record_[size_], &element, sizeof element);
    }
  }
  return (size_ - begin) << 16 | begin;
}

std::optional<Bytes> RecordLayout::LayOut(std::span<const Field> fields, Bytes message) {
  constexpr size_t kUsualSize = 8 * kSlotSize;  // A constant size needs no call.
  size_ = (fields.size() + 1) * kSlotSize;
  std::memset(record_.data(), 0, kUsualSize);
  if (size_ > kUsualSize) std::memset(record_.data(), 0, size_);
  ProtoFields in(message);
  while (in.Advance()) {
    if (in.number() == 0 || in.number() > fields.size()) continue;
    const Field& field = fields[static_cast<size_t>(in.number() - 1)];
    const uint64_t value =
        field.shape == Field::Shape::kScalar ? in.value() : AppendArray(field, in.bytes());
    std::memcpy(&record_[field.offset], &value, sizeof value);
  }
  if (!in.ok()) return std::nullopt;
  return AsBytes({record_.data(), size_});
}

}  // namespace tracemill::hitrace
