#include "tests/core/readers/perf/recording_builder.h"

#include <zstd.h>

#include <utility>

namespace tracemill::made {
namespace {

constexpr uint64_t kCommonFields = 1 << 16 | 1 | 1 << 1 | 1 << 2 | 1 << 7 | 1 << 5;
constexpr uint64_t kSampleIdAll = 1 << 18;
constexpr uint32_t kAttrSize = 128;
constexpr uint16_t kKernelMode = 1;
constexpr uint16_t kUserMode = 2;

std::string Varint(uint64_t value) {
  std::string bytes;
  for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
  return bytes + static_cast<char>(value);
}

std::string Whole(uint32_t type, uint16_t misc, std::string_view body) {
  return U32(type) + U16(misc) + U16(static_cast<uint16_t>(body.size() + 8)) + std::string(body);
}

std::string Counted(std::string_view bytes) {
  return U32(static_cast<uint32_t>(bytes.size())) + std::string(bytes);
}

}  // namespace

std::string U16(uint16_t value) { return U64(value).substr(0, 2); }
std::string U32(uint32_t value) { return U64(value).substr(0, 4); }

std::string U64(uint64_t value) {
  std::string bytes;
  for (int shift = 0; shift < 64; shift += 8) bytes += static_cast<char>(value >> shift);
  return bytes;
}

std::string U64s(const std::vector<uint64_t>& values) {
  std::string bytes;
  for (const uint64_t value : values) bytes += U64(value);
  return bytes;
}

std::string Padded(std::string_view text) {
  return std::string(text) + std::string(8 - text.size() % 8, '\0');
}

std::string Sized(std::string_view text) { return Counted(Padded(text)); }

std::string NumberField(unsigned field, uint64_t value) {
  return Varint(field << 3) + Varint(value);
}

std::string BytesField(unsigned field, std::string_view bytes) {
  return Varint(field << 3 | 2) + Varint(bytes.size()) + std::string(bytes);
}

RecordingBuilder::RecordingBuilder(Recorder recorder, std::vector<Event> events)
    : recorder_(recorder), events_(std::move(events)) {
  features[6] = Sized(recorder == Recorder::kPerf ? "x86_64" : "aarch64");
  if (recorder == Recorder::kSimpleperf) AddMeta("clockid", "monotonic");
  if (recorder == Recorder::kHiperf) features[192] = U32(0);
}

RecordingBuilder& RecordingBuilder::At(uint64_t time) {
  time_ = time;
  return *this;
}

void RecordingBuilder::AddRecord(uint32_t type, uint16_t misc, std::string_view body,
                                 uint32_t tid) {
  const bool has_trailer = type < 64 && type != 9 && recorder_ != Recorder::kHiperf;
  const std::string trailer = U32(100) + U32(tid) + U64s({time_++, 0, 1});
  records += Whole(type, misc, std::string(body) + (has_trailer ? trailer : ""));
}

void RecordingBuilder::AddName(uint32_t pid, uint32_t tid, std::string_view name, bool is_exec) {
  AddRecord(3, is_exec ? 0x2000 : 0, U32(pid) + U32(tid) + Padded(name));
}

void RecordingBuilder::AddFork(uint32_t pid, uint32_t tid, uint32_t parent) {
  AddRecord(7, 0, U32(pid) + U32(parent) + U32(tid) + U32(parent) + U64(time_));
}

void RecordingBuilder::AddMap(const Map& map) { AddMap(map, kUserMode); }

void RecordingBuilder::AddKernelMap(const Map& map) {
  Map shared = map;
  shared.pid = ~0U;
  AddMap(shared, kKernelMode);
}

void RecordingBuilder::AddMap(const Map& map, uint16_t misc) {
  AddRecord(10, misc,
            U32(map.pid) + U32(map.pid) + U64s({map.start, map.length, map.offset, 0, 0, 0}) +
                U32(map.is_jit ? 0x4005 : 5) + U32(2) + Padded(map.path));
}

void RecordingBuilder::AddSample(const Sample& sample) {
  const uint64_t first = sample.chain.at(0);
  const uint64_t ip = sample.ip.value_or(sample.chain.at(first >= kInGuest ? 1 : 0));
  std::string body = U64s({sample.event + 1, ip}) + U32(sample.pid) +
                     U32(sample.tid.value_or(sample.pid)) + U64s({time_, 0});
  if ((events_.at(sample.event).fields & kPeriodField) != 0) body += U64(sample.period);
  body += sample.counters;
  body += sample.omits_chain ? U64(0) : U64(sample.chain.size()) + U64s(sample.chain);
  AddRecord(9,
            first == kInKernel  ? kKernelMode
            : first == kInGuest ? 5
                                : kUserMode,
            body + sample.tail);
}

// As Linux perf does, it flushes the stream and never ends it.
void RecordingBuilder::Compress(uint32_t type, size_t piece) {
  std::string stream(ZSTD_compressBound(records.size()) + 64, '\0');
  ZSTD_CCtx* const zstd = ZSTD_createCCtx();
  ZSTD_inBuffer in{records.data(), records.size(), 0};
  ZSTD_outBuffer out{stream.data(), stream.size(), 0};
  ZSTD_compressStream2(zstd, &out, &in, ZSTD_e_flush);
  ZSTD_freeCCtx(zstd);
  stream.resize(out.pos);
  records.clear();
  for (size_t at = 0; at < stream.size(); at += piece) {
    const std::string part = stream.substr(at, piece);
    records += Whole(type, 0, type == 81 ? part : U64(part.size()) + Padded(part));
  }
}

void RecordingBuilder::AddSymbols(std::string_view path, FileKind kind,
                                  const std::vector<Symbol>& symbols) {
  const auto number = static_cast<uint32_t>(kind);
  const std::string count = U32(static_cast<uint32_t>(symbols.size()));
  if (recorder_ == Recorder::kHiperf) {
    std::string& feature = features[192];
    feature.replace(0, 4, U32(++hiperf_files_));
    feature += Sized(path) + U32(number) + U64s({0, 0}) + Sized("") + count;
    for (const auto& [at, length, name] : symbols) feature += U64(at) + U32(length) + Sized(name);
  } else if (uses_old_file_feature) {
    std::string entry = std::string(path) + '\0' + U32(number) + U64(0) + count;
    for (const auto& [at, length, name] : symbols) entry += U64(at) + U32(length) + name + '\0';
    features[128] += Counted(entry + (kind == FileKind::kDex ? U32(0) : U64(0)));
  } else {
    std::string entry = BytesField(1, path) + NumberField(2, number);
    for (const auto& [at, length, name] : symbols) {
      entry += BytesField(4, NumberField(1, at) + NumberField(2, length) + BytesField(3, name));
    }
    features[132] += Counted(entry);
  }
}

void RecordingBuilder::AddBuildId(std::string_view path, std::string_view id, bool is_kernel) {
  std::string field(id);
  field.resize(24);
  features[2] += Whole(67, is_kernel ? kKernelMode : kUserMode, U32(~0U) + field + Padded(path));
}

void RecordingBuilder::AddMeta(std::string_view key, std::string_view value) {
  features[129] += std::string(key) + '\0' + std::string(value) + '\0';
}

std::string RecordingBuilder::AttrOf(const Event& event) const {
  std::string attr =
      U32(event.type) + U32(kAttrSize) +
      U64s({event.config, 1000, kCommonFields | event.fields, event.read_format,
            recorder_ == Recorder::kHiperf ? 0 : kSampleIdAll, 0, 0, 0, event.branch_type});
  attr.resize(kAttrSize);
  return attr;
}

std::string RecordingBuilder::File() const {
  constexpr uint64_t kHeaderSize = 104;
  std::string ids;
  std::string attrs;
  for (const Event& event : events_) {
    attrs += AttrOf(event) + U64s({kHeaderSize + ids.size(), 8});
    ids += U64(ids.size() / 8 + 1);
  }
  const uint64_t data_at = kHeaderSize + ids.size() + attrs.size();
  std::vector<uint64_t> bits(4);
  std::string table;
  std::string bodies;
  for (const auto& [number, body] : features) {
    bits[number / 64] |= uint64_t{1} << number % 64;
    table += U64s({data_at + records.size() + 16 * features.size() + bodies.size(), body.size()});
    bodies += body;
  }
  return "PERFILE2" +
         U64s({kHeaderSize, kAttrSize + 16, kHeaderSize + ids.size(), attrs.size(), data_at,
               records.size(), 0, 0}) +
         U64s(bits) + ids + attrs + records + table + bodies;
}

std::string RecordingBuilder::Pipe() const {
  std::string file = "PERFILE2" + U64(16);
  uint64_t id = 0;
  for (const Event& event : events_) file += Whole(64, 0, AttrOf(event) + U64(++id));
  for (const auto& [number, body] : features) file += Whole(80, 0, U64(number) + body);
  return file + records;
}

}  // namespace tracemill::made
