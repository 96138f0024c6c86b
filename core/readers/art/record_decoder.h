// Turns each layout's bytes into records of one kind.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "base/error.h"
#include "base/source_cursor.h"
#include "readers/art/declarations.h"
#include "readers/art/header.h"

namespace tracemill::art {

struct Record {
  static constexpr uint64_t kUnnamed = ~uint64_t{1};  // The method of a time-first exit.

  uint64_t method;
  uint64_t time;  // Wall time if the trace has it, in the layout's unit.
  uint64_t cpu;   // Zero unless there are two clocks.
  uint32_t is_exit;
};

// Records of one thread that follow one another in the file. It may have none.
struct Run {
  static constexpr size_t kMaxSize = 256;

  uint32_t thread = 0;
  std::span<const Record> records;
};

// What a decoder met on its way.
struct Findings {
  bool has_unwinds = false;
  uint64_t unused_records = 0;
  bool is_cut = false;           // The file ends inside a record or packet.
  uint64_t unreadable_size = 0;  // Bytes that were left out for making no sense.
  FileOffset first_unreadable{};
};

class RecordDecoder {
 public:
  // Packets that name things go to `declarations`, or are skipped if that is null.
  static std::unique_ptr<RecordDecoder> Create(Source& source, const Header& header,
                                               Declarations* declarations);
  virtual ~RecordDecoder() = default;

  // Always moves on. The run is valid until the next call.
  virtual Result<Run> Next() = 0;

  bool done() const { return in_.empty(); }
  FileOffset offset() const { return in_.offset(); }
  const Findings& findings() const { return findings_; }

 protected:
  // The low two bits of a method word.
  static constexpr unsigned kActionMask = 3;
  static constexpr unsigned kEnter = 0;
  static constexpr unsigned kUnwind = 2;
  static constexpr unsigned kUnused = 3;

  RecordDecoder(Source& source, const Header& header, Declarations* declarations)
      : source_(source),
        header_(header),
        declarations_(declarations),
        in_(source, header.data_offset) {}

  const Header& header() const { return header_; }
  SourceCursor& in() { return in_; }
  Findings& found() { return findings_; }
  std::span<Record> records() { return records_; }

  // Each takes a packet of `head_size` and then `size` bytes, or stops at a cut.
  Status TakeThread(size_t head_size, uint16_t size, uint32_t id);
  Status TakeMethod(size_t head_size, uint16_t size, std::optional<uint64_t> id);
  Status TakeKeyText(size_t head_size, uint32_t size);

  void StopAtCut();
  void SkipUnreadable(uint64_t size);

 private:
  std::optional<std::string_view> TakeBody(size_t head_size, uint16_t size);

  Source& source_;
  Header header_;
  Declarations* declarations_;
  SourceCursor in_;
  Findings findings_;
  std::array<Record, Run::kMaxSize> records_{};
};

std::unique_ptr<RecordDecoder> CreateFixedDecoder(Source& source, const Header& header,
                                                  Declarations* declarations);
std::unique_ptr<RecordDecoder> CreatePacketDecoder(Source& source, const Header& header,
                                                   Declarations* declarations);

}  // namespace tracemill::art
