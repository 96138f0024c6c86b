#include "readers/perf/record_scanner.h"

#include <cstring>
#include <utility>

#include "base/byte_reader.h"

namespace tracemill::perf {
namespace {

constexpr uint32_t kZstdMagic = 0xfd2fb528;
constexpr std::string_view kCopyAgain =
    "The records before it were read. If the file was copied, copy it again in binary mode.";

constexpr Problem kCutRecord{"perf.cut-record", Severity::kWarning, "the data ends within a record",
                             kCopyAgain};
constexpr Problem kBadRecordSize{"perf.bad-record-size", Severity::kWarning,
                                 "reading stopped at a record that is smaller than its header",
                                 kCopyAgain};
constexpr Problem kRecordTooLarge{"perf.record-too-large", Severity::kWarning,
                                  "reading stopped at a record over the limit of 64 MiB",
                                  kCopyAgain};
constexpr Problem kBadCompression{"perf.bad-compression", Severity::kWarning,
                                  "reading stopped at a compressed record that is damaged",
                                  kCopyAgain};
constexpr Problem kRatioTooHigh{
    "perf.compression-ratio", Severity::kWarning,
    "reading stopped where the records expand past the limit of 5,000 times their size",
    "Record again without -z."};
constexpr Problem kBadSplit{"perf.bad-split", Severity::kWarning,
                            "records that came in parts are incomplete and were skipped", ""};

// Of the record that `bytes` start with, which hold at least its header.
size_t SizeOfRecord(Bytes bytes) {
  const size_t low = ReadField<uint16_t>(bytes, 6);
  if (!IsSimpleperfType(ReadField<RecordType>(bytes, 0))) [[likely]]
    return low;
  return size_t{ReadField<uint16_t>(bytes, 4)} << 16 | low;
}

const Problem* CheckSize(size_t size) {
  if (size < Record::kHeaderSize) return &kBadRecordSize;
  return size > RecordScanner::kMaxRecordSize ? &kRecordTooLarge : nullptr;
}

Record RecordOf(Bytes whole, FileOffset offset) {
  return {.type = ReadField<RecordType>(whole, 0),
          .misc = ReadField<uint16_t>(whole, 4),
          .body = whole.subspan(Record::kHeaderSize),
          .offset = offset};
}

Bytes CompressedBytes(const Record& record) {
  if (record.type == RecordType::kCompressed) return record.body;
  ByteReader in(record.body);
  return in.Take(in.Read<uint64_t>());
}

}  // namespace

bool RecordScanner::Next(Record& record) {
  if (done_) return false;
  const bool was_inflating = is_inflating_;
  if (!(was_inflating ? NextInflated(record) : NextInFile(record))) return false;
  if (IsKernelType(record.type)) [[likely]]
    return true;
  if (record.type == RecordType::kSplit || record.type == RecordType::kSplitEnd) {
    return Join(record);
  }
  return was_inflating || Unwrap(record);
}

bool RecordScanner::NextInFile(Record& record) {
  const FileOffset at = cursor_.offset();
  const Bytes head = cursor_.Peek(Record::kHeaderSize);
  if (head.size() < Record::kHeaderSize) [[unlikely]] {
    if (!head.empty() || !inflated_.empty() || !parts_.empty()) return Stop(kCutRecord, at);
    done_ = true;
    return false;
  }
  const size_t size = SizeOfRecord(head);
  if (const Problem* problem = CheckSize(size)) return Stop(*problem, at);
  const Bytes whole = cursor_.Take(size);
  if (whole.size() < size) return Stop(kCutRecord, at);
  record = RecordOf(whole, at);
  return true;
}

bool RecordScanner::NextInflated(Record& record) {
  if (inflated_.size() >= Record::kHeaderSize) {
    const size_t size = SizeOfRecord(inflated_);
    if (const Problem* problem = CheckSize(size)) return Stop(*problem, compressed_at_);
    if (size <= inflated_.size()) {
      record = RecordOf(inflated_.first(size), compressed_at_);
      inflated_ = inflated_.subspan(size);
      return true;
    }
  }
  Inflate();
  return false;
}

// Keeps the start of a record that goes on in what comes next.
void RecordScanner::Inflate() {
  const size_t kept = inflated_.size();
  if (kept > 0 && inflated_.data() != window_.data()) {
    std::memmove(window_.data(), inflated_.data(), kept);
  }
  if (window_.size() <= 2 * kept) window_.resize(2 * kept + window_size_);
  const size_t got = zstd_->Run(compressed_, MutableBytes(window_).subspan(kept));
  inflated_ = Bytes(window_).first(kept + got);
  inflated_total_ += got;
  if (inflated_total_ > kMaxRecordSize + compressed_total_ * kMaxCompressionRatio) {
    Stop(kRatioTooHigh, compressed_at_);
  } else if (got == 0 && zstd_->state() == Decompressor::State::kDamaged) {
    Stop(kBadCompression, compressed_at_);
  }
  is_inflating_ = got > 0;
}

// Deals with what only a record of the file itself can do. False if it was a mere wrapping.
bool RecordScanner::Unwrap(Record& record) {
  if (record.type != RecordType::kCompressed && record.type != RecordType::kCompressed2) {
    SkipPayload(record);
    return true;
  }
  compressed_ = CompressedBytes(record);
  // Each file of a recording made with --threads starts a frame, and none is ended.
  if (!zstd_ || (inflated_.empty() && ReadField<uint32_t>(compressed_, 0) == kZstdMagic)) {
    zstd_ = Decompressor::Create(Codec::kZstd);
  }
  compressed_total_ += compressed_.size();
  compressed_at_ = record.offset;
  is_inflating_ = true;
  return false;
}

void RecordScanner::SkipPayload(const Record& record) {
  uint64_t size = 0;
  if (record.type == RecordType::kAuxtrace) size = ReadField<uint64_t>(record.body, 0);
  // Old simpleperf keeps the data within the record; Linux perf's holds only the size.
  if (record.type == RecordType::kTracingData && record.body.size() <= sizeof(uint64_t)) {
    size = ReadField<uint32_t>(record.body, 0);
  }
  if (size > cursor_.remaining()) Stop(kCutRecord, record.offset);
  cursor_.Skip(size);
}

bool RecordScanner::Join(Record& record) {
  if (record.type == RecordType::kSplit) {
    if (parts_.size() + record.body.size() > kMaxRecordSize) {
      return Stop(kRecordTooLarge, record.offset);
    }
    parts_.insert(parts_.end(), record.body.begin(), record.body.end());
    return false;
  }
  joined_ = std::exchange(parts_, {});
  if (joined_.size() < Record::kHeaderSize) {
    diagnostics_.Add(kBadSplit, {.at = record.offset});
    return false;
  }
  record = RecordOf(joined_, record.offset);
  return true;
}

bool RecordScanner::Stop(const Problem& problem, FileOffset at) {
  diagnostics_.Add(problem, {.count = 0, .at = at});
  done_ = true;
  return false;
}

}  // namespace tracemill::perf
