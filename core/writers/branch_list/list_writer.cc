#include "writers/branch_list/list_writer.h"

#include <optional>

#include "containers/compressor.h"
#include "model/branches/branch_list.h"
#include "model/branches/branch_list.pb.h"
#include "model/branches/list_layout.h"

namespace tracemill {
namespace {

constexpr size_t kChunkSize = size_t{8} << 20;
// Readers take LBR data in one message if they can, so it is only split to stay clear of the limit.
constexpr size_t kLbrChunksPerMessage = 64;
constexpr size_t kItemsPerStep = 50'000;
constexpr size_t kBytesAroundOutcomes = 24;

class ListWriter final : public Writer {
 public:
  ListWriter(const WriterSetup& setup, size_t chunk_size)
      : options_(setup.context.options),
        out_(setup.output),
        list_(setup.context),
        chunk_size_(options_.old_layout ? kMaxListMessageSize : chunk_size),
        lbr_chunk_size_(options_.old_layout ? kMaxListMessageSize
                                            : chunk_size * kLbrChunksPerMessage) {}

  Streams streams() override { return {.branches = &list_}; }

  Result<Work> Finish() override {
    if (!next_binary_) {
      TM_TRY(list_.Close());
      next_binary_ = list_.etm_binaries().begin();
      if (!options_.old_layout) WriteHeader();
    }
    const bool is_lbr = list_.etm_binaries().empty();
    const bool is_done = is_lbr ? AddLbrSamples() : AddSequences();
    const bool is_full = size_ >= (is_lbr ? lbr_chunk_size_ : chunk_size_);
    if (is_full && options_.old_layout) {
      return Fail("the list is over the limit of 1 GiB for the old layout",
                  "Leave out --old-layout.");
    }
    if (is_done || is_full) WriteMessage();
    if (!is_done) return Work::kMore;
    out_.Flush();
    return Work::kDone;
  }

 private:
  void WriteHeader() {
    out_.Append(kBranchListMagic);
    out_.Put(kBranchListVersion);
    out_.Put(uint8_t{options_.compress});
  }

  // Each is true once all have been added.
  bool AddSequences() {
    if (sequences_.empty()) sequences_ = (*next_binary_)->second.Sorted();
    const size_t end = std::min(sequences_.size(), next_ + kItemsPerStep);
    for (; next_ < end && size_ < chunk_size_; ++next_) {
      const Sequence& sequence = sequences_[next_];
      if (sequence.address != start_.address()) EndStart();
      start_.set_address(sequence.address);
      list_wire::Start::Outcomes& outcomes = *start_.add_outcomes();
      outcomes.mutable_bits()->assign(AsText(sequence.bits));
      outcomes.set_bit_count(sequence.bit_count);
      outcomes.set_count(sequence.count);
      size_ += sequence.bits.size() + kBytesAroundOutcomes;
    }
    if (next_ < sequences_.size()) return false;
    EndEtmBinary();
    sequences_.clear();
    next_ = 0;
    return ++*next_binary_ == list_.etm_binaries().end();
  }

  bool AddLbrSamples() {
    const std::vector<BranchList::LbrSample>& samples = list_.lbr_samples();
    const size_t end = std::min(samples.size(), next_ + kItemsPerStep / 8);
    list_wire::LbrSample sample;
    for (; next_ < end && size_ < lbr_chunk_size_; ++next_) {
      sample.Clear();
      sample.set_file(Raw(samples[next_].ip.binary));
      sample.set_address(Raw(samples[next_].ip.address));
      for (const auto& [from, to] : samples[next_].entries) {
        list_wire::LbrSample::Jump& jump = *sample.add_jumps();
        jump.set_from_file(Raw(from.binary));
        jump.set_to_file(Raw(to.binary));
        jump.set_from_address(Raw(from.address));
        jump.set_to_address(Raw(to.address));
      }
      lbr_part_.add_samples(sample.SerializeAsString());
      size_ += lbr_part_.samples().rbegin()->size() + kBytesAroundOutcomes;
    }
    return next_ == samples.size();
  }

  void EndStart() {
    if (!start_.outcomes().empty()) binary_.add_starts(start_.SerializeAsString());
    start_.Clear();
  }

  void EndEtmBinary() {
    EndStart();
    if (binary_.starts().empty()) return;
    const auto& [key, binary] = **next_binary_;
    binary_.mutable_path()->assign(key.path);
    if (!binary.build_id.empty()) binary_.set_build_id(binary.build_id.PaddedHex());
    binary_.set_has_file_offsets(key.has_file_offsets);
    binary_.set_kind(Raw(binary.kind));
    if (binary.kind == CodeKind::kKernel) binary_.mutable_kernel()->set_start(key.kernel_start);
    message_.add_etm_binaries(std::exchange(binary_, {}).SerializeAsString());
  }

  void EndLbrPart() {
    if (lbr_part_.samples().empty()) return;
    for (const auto& [path, build_id, has_file_offsets] : list_.lbr_files()) {
      list_wire::LbrPart::File& file = *lbr_part_.add_files();
      file.mutable_path()->assign(path);
      file.set_build_id(build_id.PaddedHex());
      file.set_has_file_offsets(has_file_offsets);
    }
    message_.add_lbr_parts(std::exchange(lbr_part_, {}).SerializeAsString());
  }

  void WriteMessage() {
    EndEtmBinary();
    EndLbrPart();
    if (options_.old_layout || !message_.lbr_parts().empty()) {
      message_.mutable_magic()->assign(kBranchListMagic);
    }
    const std::string plain = std::exchange(message_, {}).SerializeAsString();
    std::vector<std::byte> packed;
    if (options_.compress) packed = CompressZstd(AsBytes(plain));
    const Bytes bytes = options_.compress ? Bytes(packed) : AsBytes(plain);
    if (!options_.old_layout) out_.Put(static_cast<uint32_t>(bytes.size()));
    out_.Append(bytes);
    size_ = 0;
  }

  const Options& options_;
  SinkBuffer out_;
  BranchList list_;
  size_t chunk_size_;
  size_t lbr_chunk_size_;

  std::optional<std::map<BranchList::Key, BranchList::EtmBinary>::const_iterator> next_binary_;
  std::vector<Sequence> sequences_;  // Of that binary.
  size_t next_ = 0;                  // Sequence or LBR sample.

  // What is being filled, from the outside in, and a bound on its size.
  list_wire::List message_;
  list_wire::LbrPart lbr_part_;
  list_wire::EtmBinary binary_;
  list_wire::Start start_;
  size_t size_ = 0;
};

}  // namespace

Result<std::unique_ptr<Writer>> CreateBranchListWriter(const WriterSetup& setup) {
  return CreateChunkingListWriter(setup, kChunkSize);
}

std::unique_ptr<Writer> CreateChunkingListWriter(const WriterSetup& setup, size_t chunk_size) {
  return std::make_unique<ListWriter>(setup, chunk_size);
}

}  // namespace tracemill
