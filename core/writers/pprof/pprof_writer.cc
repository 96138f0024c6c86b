#include "writers/pprof/pprof_writer.h"

#include "base/put_varint.h"
#include "base/scan.h"
#include "containers/compressor.h"
#include "google/protobuf/io/coded_stream.h"
#include "model/adapters/measures.h"
#include "writers/paths/paths.h"
#include "writers/pprof/pprof_tables.h"

namespace tracemill {
namespace {

using google::protobuf::io::CodedOutputStream;

constexpr size_t kChunkSize = 256 << 10;  // Still in the cache when it is compressed.
constexpr size_t kBytesPerStep = 16 << 20;
constexpr size_t kMaxIdSize = 5;

// Writes samples by hand, since each path is its parent's and one more location: a message for
// each would encode every frame of every path again.
class SampleEncoder {
 public:
  SampleEncoder(const StackTable& stacks, const Profile& profile, PprofTables& tables)
      : stacks_(stacks),
        profile_(profile),
        paths_(stacks, profile),
        tables_(tables),
        values_(profile.measures.size() * kMaxVarintSize) {}

  // Returns a measure of the work that it did, which is 0 once all are written.
  [[gnu::noinline]] size_t WriteSome(SinkBuffer& out) {
    const std::span<const PathList::Path> paths = paths_.Next();
    size_t work = paths.size();
    for (const PathList::Path& path : paths) {
      const std::span<const uint8_t> locations = Extend(path);
      if (path.row != RowId::kNone && profile_.HasWeightIn(path.row)) {
        work += Write(locations, path.row, out);
      }
    }
    return work;
  }

 private:
  static constexpr uint8_t kSampleField = 2;
  static constexpr uint8_t kLocationsField = 1;
  static constexpr uint8_t kValuesField = 2;

  size_t Write(std::span<const uint8_t> path, RowId row, SinkBuffer& out) {
    uint8_t* end = values_.data();
    for (const Measure& measure : profile_.measures) {
      end = PutVarint(static_cast<uint64_t>(measure.Of(row)), end);
    }
    const std::span<const uint8_t> values(values_.data(), end);
    const size_t size = FieldSize(path.size()) + FieldSize(values.size()) + labels_.size();
    char* const start = out.Reserve(FieldSize(size));
    uint8_t* at = BeginField(kSampleField, size, reinterpret_cast<uint8_t*>(start));
    at = Copy(std::as_bytes(path), BeginField(kLocationsField, path.size(), at));
    at = Copy(std::as_bytes(values), BeginField(kValuesField, values.size(), at));
    Copy(AsBytes(labels_), at);
    out.Commit(start + FieldSize(size));
    return size;
  }

  static uint8_t* Copy(Bytes bytes, uint8_t* at) {
    scan::Copy(reinterpret_cast<char*>(at), AsText(bytes));
    return at + bytes.size();
  }

  static size_t FieldSize(size_t size) {
    return 1 + CodedOutputStream::VarintSize32(static_cast<uint32_t>(size)) + size;
  }

  static uint8_t* BeginField(uint8_t number, size_t size, uint8_t* at) {
    constexpr uint8_t kLengthDelimited = 2;
    *at = static_cast<uint8_t>(number << 3 | kLengthDelimited);
    return CodedOutputStream::WriteVarint32ToArray(static_cast<uint32_t>(size), at + 1);
  }

  // The innermost location comes first, so a path grows from the end of its buffer.
  std::span<const uint8_t> Extend(const PathList::Path& path) {
    const uint32_t depth = path.depth;
    if (depth == 0) {
      labels_ = tables_.EncodeLabels(stacks_.thread(path.stack));
      starts_[0] = path_.size();
    } else {
      const uint32_t location = tables_.LocationOf(path.frame);
      starts_[depth] = starts_[depth - 1] - CodedOutputStream::VarintSize32(location);
      CodedOutputStream::WriteVarint32ToArray(location, &path_[starts_[depth]]);
    }
    return std::span(path_).subspan(starts_[depth]);
  }

  const StackTable& stacks_;
  const Profile& profile_;
  PathList paths_;
  PprofTables& tables_;
  std::vector<uint8_t> values_;
  std::string labels_;
  std::vector<uint8_t> path_ = std::vector<uint8_t>(kMaxPathDepth * kMaxIdSize);
  std::vector<size_t> starts_ = std::vector<size_t>(kMaxPathDepth + 1);  // In `path_`, by depth.
};

class PprofWriter final : public Writer {
 public:
  explicit PprofWriter(const WriterSetup& setup)
      : context_(setup.context),
        gzip_(Compressor::Gzip(setup.output)),
        out_(*gzip_, kChunkSize),
        tables_(context_, out_) {}

  Streams streams() override { return {.profile = &profile_}; }

  Result<Work> Finish() override {
    if (!samples_) TM_TRY(Start());
    for (size_t written = 0; const size_t work = samples_->WriteSome(out_);) {
      written += work;
      if (written > kBytesPerStep) return Work::kMore;
    }
    if (tables_.WriteTables() == Work::kMore) return Work::kMore;
    out_.Flush();
    gzip_->Finish();
    return Work::kDone;
  }

 private:
  Status Start() {
    TM_TRY(ChooseMeasure(profile_, ""));
    StackTable& stacks = context_.model.stacks;
    TruncateDeepPaths(context_, stacks, profile_);
    tables_.WriteHead(profile_);
    samples_.emplace(stacks, profile_, tables_);
    return Ok();
  }

  Context& context_;
  std::unique_ptr<Compressor> gzip_;
  SinkBuffer out_;
  PprofTables tables_;
  Profile profile_;
  std::optional<SampleEncoder> samples_;
};

}  // namespace

Result<std::unique_ptr<Writer>> CreatePprofWriter(const WriterSetup& setup) {
  return std::make_unique<PprofWriter>(setup);
}

}  // namespace tracemill
