#include "writers/branch_list/list_writer.h"

#include <optional>

#include "containers/compressor.h"
#include "model/branches/branch_list.h"
#include "model/branches/list_layout.h"
#include "writers/branch_list/proto_builder.h"

namespace tracemill {
namespace {

namespace field = list_fields;

constexpr size_t kChunkSize = size_t{8} << 20;
// Readers take LBR data in one message if they can, so it is only split to stay clear of the limit.
constexpr size_t kLbrChunksPerMessage = 64;
constexpr size_t kBytesPerStep = size_t{1} << 19;

class ListWriter final : public Writer {
 public:
  ListWriter(const WriterSetup& setup, size_t chunk_size)
      : options_(setup.context.options),
        out_(setup.output),
        list_(setup.context),
        chunk_size_(chunk_size) {}

  Streams streams() override { return {.branches = &list_}; }

  Result<Work> Finish() override {
    if (!std::exchange(has_begun_, true)) TM_TRY(Begin());
    if (size() == 0 && (options_.old_layout || list_.is_lbr())) {
      message_.Text(field::List::kMagic, kBranchListMagic);
    }
    const size_t until = std::min(chunk_size_, size() + kBytesPerStep);
    const bool is_done = list_.is_lbr() ? AddLbrSamples(until) : AddSequences(until);
    const bool is_full = size() >= chunk_size_;
    if (is_full && options_.old_layout) {
      return Fail("the list is over the limit of 1 GiB for the old layout",
                  "Leave out --old-layout.");
    }
    EndPiece();
    if (is_done || is_full) WriteMessage();
    if (!is_done) return Work::kMore;
    list_.WarnOfSaturation();
    out_.Flush();
    return Work::kDone;
  }

 private:
  struct OpenPart {
    size_t head;   // Among the pieces.
    size_t start;  // Of its bytes, in the message.
  };

  size_t size() const { return size_of_pieces_ + message_.size(); }

  void EndPiece() {
    size_of_pieces_ += message_.size();
    pieces_.push_back(message_.Take());
  }

  // Its head is left for when its length is known.
  void BeginPart() {
    EndPiece();
    part_ = {.head = pieces_.size(), .start = size()};
    pieces_.emplace_back();
  }

  Status Begin() {
    TM_TRY(list_.Close());
    if (list_.is_lbr()) chunk_size_ *= kLbrChunksPerMessage;
    if (options_.old_layout) {
      chunk_size_ = kMaxListMessageSize;
    } else {
      out_.Append(kBranchListMagic);
      out_.Put(kBranchListVersion);
      out_.Put(uint8_t{options_.compress});
    }
    return Ok();
  }

  // These add something, stop at about `until` bytes, and are true once all has been added.
  bool AddSequences(size_t until) {
    BranchList::File& file = list_.files()[next_file_];
    if (addresses_.empty()) addresses_ = file.sequences.SortedAddresses();
    if (!part_) {
      BeginPart();
      message_.Text(field::EtmBinary::kPath, file.path);
      if (!file.build_id.empty())
        message_.Text(field::EtmBinary::kBuildId, file.build_id.PaddedHex());
    }
    do {
      if (left_.empty()) {
        file.sequences.SequencesAt(addresses_[next_], sequences_);
        left_ = sequences_;
      }
      AddStart();
      if (left_.empty()) ++next_;
    } while (next_ < addresses_.size() && size() < until);
    if (next_ < addresses_.size()) return false;
    EndPart();
    addresses_.clear();
    next_ = 0;
    return ++next_file_ == list_.files().size();
  }

  // An address goes on in the next message if this one fills up.
  void AddStart() {
    const size_t start = message_.Begin(field::EtmBinary::kStart);
    message_.Number(field::Start::kAddress, left_.front().address);
    do {
      const size_t outcomes = message_.Begin(field::Start::kOutcomes);
      message_.Text(field::Outcomes::kBits, AsText(left_.front().bits));
      message_.Number(field::Outcomes::kBitCount, left_.front().bit_count);
      message_.Number(field::Outcomes::kCount, left_.front().count);
      message_.End(outcomes);
      left_ = left_.subspan(1);
    } while (!left_.empty() && size() < chunk_size_);
    message_.End(start);
  }

  bool AddLbrSamples(size_t until) {
    const LbrTable& samples = list_.lbr_samples();
    if (!part_) BeginPart();
    do {
      const LbrPlace ip = samples.SampleAt(next_, entries_);
      const size_t sample = message_.Begin(field::LbrPart::kSample);
      message_.Number(field::LbrSample::kFile, Raw(ip.file));
      message_.Number(field::LbrSample::kAddress, Raw(ip.address));
      for (const auto& [from, to] : entries_) {
        const size_t jump = message_.Begin(field::LbrSample::kJump);
        message_.Number(field::Jump::kFromFile, Raw(from.file));
        message_.Number(field::Jump::kToFile, Raw(to.file));
        message_.Number(field::Jump::kFromAddress, Raw(from.address));
        message_.Number(field::Jump::kToAddress, Raw(to.address));
        message_.End(jump);
      }
      message_.End(sample);
    } while (++next_ < samples.size() && size() < until);
    return next_ == samples.size();
  }

  void AddKernel(uint32_t number, const ListedFile& listed) {
    const size_t kernel = message_.Begin(number);
    message_.Number(field::Kernel::kStart, listed.kernel_start);
    message_.Number(field::Kernel::kStartsAtHead, listed.starts_at_head);
    message_.End(kernel);
  }

  void AddLbrFile(const BranchList::File& file) {
    const size_t start = message_.Begin(field::LbrPart::kFile);
    message_.Text(field::LbrFile::kPath, file.path);
    message_.Text(field::LbrFile::kBuildId, file.build_id.PaddedHex());
    message_.Number(field::LbrFile::kHasFileOffsets, file.listed.has_file_offsets);
    if (file.listed.kernel_start != 0) AddKernel(field::LbrFile::kKernel, file.listed);
    message_.End(start);
  }

  void EndPart() {
    if (list_.is_lbr()) {
      for (const BranchList::File& file : list_.files()) AddLbrFile(file);
    } else {
      const ListedFile& listed = list_.files()[next_file_].listed;
      message_.Number(field::EtmBinary::kKind, Raw(listed.kind));
      if (listed.kind == CodeKind::kKernel) AddKernel(field::EtmBinary::kKernel, listed);
      message_.Number(field::EtmBinary::kHasFileOffsets, listed.has_file_offsets);
    }
    EndPiece();
    message_.Head(list_.is_lbr() ? field::List::kLbrPart : field::List::kEtmBinary,
                  size() - part_->start);
    size_of_pieces_ += message_.size();
    pieces_[part_->head] = message_.Take();
    part_.reset();
  }

  void WriteMessage() {
    if (part_) EndPart();
    if (options_.compress) {
      std::vector<std::byte> plain;
      plain.reserve(size());
      for (const auto& piece : std::exchange(pieces_, {})) plain.append_range(piece);
      size_of_pieces_ = pieces_.emplace_back(CompressZstd(plain)).size();
    }
    if (!options_.old_layout) out_.Put(static_cast<uint32_t>(size()));
    for (const auto& piece : std::exchange(pieces_, {})) out_.Append(piece);
    size_of_pieces_ = 0;
  }

  const Options& options_;
  SinkBuffer out_;
  BranchList list_;
  size_t chunk_size_;
  bool has_begun_ = false;

  // The message at hand is held in pieces, which fit into the memory that the readers gave back.
  std::vector<std::vector<std::byte>> pieces_;
  size_t size_of_pieces_ = 0;
  ProtoBuilder message_;          // Its next piece.
  std::optional<OpenPart> part_;  // The ETM binary or LBR part that is open in it.

  size_t next_file_ = 0;
  std::vector<uint64_t> addresses_;  // Of that file.
  size_t next_ = 0;                  // Address or LBR sample.
  std::vector<Sequence> sequences_;  // At that address,
  std::span<const Sequence> left_;   // and those of them that are still to be added.
  std::vector<LbrEntry> entries_;
};

}  // namespace

Result<std::unique_ptr<Writer>> CreateBranchListWriter(const WriterSetup& setup) {
  return CreateChunkingListWriter(setup, kChunkSize);
}

std::unique_ptr<Writer> CreateChunkingListWriter(const WriterSetup& setup, size_t chunk_size) {
  return std::make_unique<ListWriter>(setup, chunk_size);
}

}  // namespace tracemill
