#include "readers/hitrace/raw/cpu_records.h"

#include <algorithm>

namespace tracemill::hitrace {
namespace {

constexpr Problem kDamagedPage{
    "hitrace.damaged-pages", Severity::kWarning,
    "pages have a record that runs past their end, and were read up to it",
    "Copy the file from the device again, as binary data."};

// The low five bits of a Linux record's first word. 1 to 28 give the size in words.
enum LinuxKind : uint8_t { kLongEvent = 0, kPadding = 29, kTimeExtension = 30, kTimeStamp = 31 };
constexpr int kKindBits = 5;
constexpr int kDeltaBits = 27;

constexpr uint64_t kEventsWereLost = uint64_t{1} << 31;
constexpr uint64_t kLostCountFollows = uint64_t{1} << 30;

uint64_t ReadLong(ByteReader& in, uint8_t size) {
  return size == 4 ? in.Read<uint32_t>() : in.Read<uint64_t>();
}

}  // namespace

bool CpuRecords::Advance() {
  return context_.kind == PageKind::kHongMeng ? TakeHongMengRecord() : TakeLinuxRecord();
}

bool CpuRecords::TurnPage() {
  do {
    if (!rest_.ok()) context_.diagnostics.Add(kDamagedPage, {.at = page_offset_});
    if (!LoadPage()) return false;
  } while (!Advance());
  return true;
}

bool CpuRecords::LoadPage() {
  if (run_ == runs_.size()) return false;
  page_offset_ = FileOffset{runs_[run_].offset + (page_in_run_ * kPageSize)};
  if (++page_in_run_ == runs_[run_].count) {
    ++run_;
    page_in_run_ = 0;
  }
  ++context_.pages_read;
  ByteReader in(Bytes(page_).first(context_.source.ReadAt(page_offset_, page_)));
  time_ = page_time_ = in.Read<Nanoseconds>();
  if (context_.kind == PageKind::kLinux) {
    OpenLinuxPage(in);
    return true;
  }
  // Only an upper bound: stale bytes can follow the record of size 0 that ends the page.
  const auto length = in.Read<uint64_t>();
  in.Skip(1);  // The CPU.
  rest_ = ByteReader(in.Take(std::min<uint64_t>(length, in.remaining())));
  return true;
}

void CpuRecords::OpenLinuxPage(ByteReader in) {
  const uint64_t commit = ReadLong(in, context_.long_size);
  rest_ = ByteReader(in.Take(commit & (kLostCountFollows - 1)));
  if (!in.ok()) return rest_.Invalidate();
  if ((commit & kEventsWereLost) == 0) return;
  const uint64_t lost = (commit & kLostCountFollows) != 0 ? ReadLong(in, context_.long_size) : 0;
  context_.losses.events += lost;
  if (lost == 0) ++context_.losses.gaps;
}

// 32 bits of time since the page's, 16 bits of size, and the record, padded to 4 bytes.
bool CpuRecords::TakeHongMengRecord() {
  constexpr size_t kHeaderSize = 6;
  if (rest_.remaining() < kHeaderSize) return false;
  time_ = page_time_ + rest_.Read<uint32_t>();
  const auto size = rest_.Read<uint16_t>();
  record_ = rest_.Take(size);
  rest_.Skip(std::min<size_t>((0U - size) % 4, rest_.remaining()));
  return !record_.empty();
}

bool CpuRecords::TakeLinuxRecord() {
  while (!rest_.empty()) {
    const auto header = rest_.Read<uint32_t>();
    const uint32_t kind = header & ((1U << kKindBits) - 1);
    const uint32_t delta = header >> kKindBits;
    if (kind == kPadding && delta == 0) return false;
    if (kind == kTimeStamp) time_ = {};
    time_ = time_ + delta;
    if (kind >= kTimeExtension) {
      time_ = time_ + (uint64_t{rest_.Read<uint32_t>()} << kDeltaBits);
      continue;
    }
    // A stated length counts its own four bytes. Padding is a record that was discarded.
    record_ =
        rest_.Take(kind == kLongEvent || kind == kPadding ? rest_.Read<uint32_t>() - 4 : 4 * kind);
    if (kind != kPadding) return rest_.ok();
  }
  return false;
}

}  // namespace tracemill::hitrace
