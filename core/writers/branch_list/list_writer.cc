#include "writers/branch_list/list_writer.h"

#include "model/branches/branch_list.h"
#include "model/branches/list_layout.h"
#include "writers/branch_list/list_message.h"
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
        scratch_(setup.context.scratch),
        out_(setup.output),
        list_(setup.context),
        chunk_size_(chunk_size) {}

  Streams streams() override { return {.branches = &list_}; }

  Result<Work> Finish() override {
    if (!std::exchange(has_begun_, true)) TM_TRY(Begin());
    if (!is_sending_) TM_TRY(Fill());
    if (!is_sending_ || message_->Send(out_) == Work::kMore) return Work::kMore;
    message_.reset();
    is_sending_ = false;
    if (!is_all_added_) return Work::kMore;
    list_.WarnOfSaturation();
    out_.Flush();
    return Work::kDone;
  }

 private:
  size_t size() const { return static_cast<size_t>(message_->size()) + fields_.size(); }

  Status Fill() {
    if (!message_) BeginMessage();
    const size_t until = std::min(chunk_size_, size() + kBytesPerStep);
    is_all_added_ = list_.is_lbr() ? AddLbrSamples(until) : AddSequences(until);
    const bool is_full = size() >= chunk_size_;
    if (is_full && options_.old_layout) {
      return Fail("the list is over the limit of 1 GiB for the old layout",
                  "Leave out --old-layout.");
    }
    is_sending_ = is_all_added_ || is_full;
    if (is_sending_ && is_in_part_) EndPart();
    message_->Append(fields_.Take());
    return Ok();
  }

  void BeginMessage() {
    message_ = std::make_unique<ListMessage>(scratch_, options_.compress, !options_.old_layout);
    if (!options_.old_layout && !list_.is_lbr()) return;
    message_->Append(AsBytes(kBranchListMagic));
    message_->EndField(field::List::kMagic);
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
    if (!std::exchange(is_in_part_, true)) {
      fields_.Text(field::EtmBinary::kPath, file.path);
      if (!file.build_id.empty())
        fields_.Text(field::EtmBinary::kBuildId, file.build_id.PaddedHex());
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
    const size_t start = fields_.Begin(field::EtmBinary::kStart);
    fields_.Number(field::Start::kAddress, left_.front().address);
    do {
      const size_t outcomes = fields_.Begin(field::Start::kOutcomes);
      fields_.Text(field::Outcomes::kBits, AsText(left_.front().bits));
      fields_.Number(field::Outcomes::kBitCount, left_.front().bit_count);
      fields_.Number(field::Outcomes::kCount, left_.front().count);
      fields_.End(outcomes);
      left_ = left_.subspan(1);
    } while (!left_.empty() && size() < chunk_size_);
    fields_.End(start);
  }

  bool AddLbrSamples(size_t until) {
    const LbrTable& samples = list_.lbr_samples();
    is_in_part_ = true;
    do {
      if (copies_left_ == 0) {
        sample_ = EncodeLbrSample(samples, next_);
        copies_left_ = samples.CountAt(next_);
      }
      fields_.Append(sample_);
      if (--copies_left_ == 0) ++next_;
    } while (next_ < samples.size() && size() < until);
    return next_ == samples.size();
  }

  Bytes EncodeLbrSample(const LbrTable& samples, size_t index) {
    ProtoBuilder& out = sample_fields_;
    const LbrPlace ip = samples.SampleAt(index, entries_);
    const size_t sample = out.Begin(field::LbrPart::kSample);
    out.Number(field::LbrSample::kFile, Raw(ip.file));
    out.Number(field::LbrSample::kAddress, Raw(ip.address));
    for (const auto& [from, to] : entries_) {
      const size_t jump = out.Begin(field::LbrSample::kJump);
      out.Number(field::Jump::kFromFile, Raw(from.file));
      out.Number(field::Jump::kToFile, Raw(to.file));
      out.Number(field::Jump::kFromAddress, Raw(from.address));
      out.Number(field::Jump::kToAddress, Raw(to.address));
      out.End(jump);
    }
    out.End(sample);
    return out.Take();
  }

  void AddKernel(uint32_t number, const ListedFile& listed) {
    const size_t kernel = fields_.Begin(number);
    fields_.Number(field::Kernel::kStart, listed.kernel_start);
    fields_.Number(field::Kernel::kStartsAtHead, listed.starts_at_head);
    fields_.End(kernel);
  }

  void AddLbrFile(const BranchList::File& file) {
    const size_t start = fields_.Begin(field::LbrPart::kFile);
    fields_.Text(field::LbrFile::kPath, file.path);
    fields_.Text(field::LbrFile::kBuildId, file.build_id.PaddedHex());
    fields_.Number(field::LbrFile::kHasFileOffsets, file.listed.has_file_offsets);
    if (file.listed.kernel_start != 0) AddKernel(field::LbrFile::kKernel, file.listed);
    fields_.End(start);
  }

  void EndPart() {
    if (list_.is_lbr()) {
      for (const BranchList::File& file : list_.files()) AddLbrFile(file);
    } else {
      const ListedFile& listed = list_.files()[next_file_].listed;
      fields_.Number(field::EtmBinary::kKind, Raw(listed.kind));
      if (listed.kind == CodeKind::kKernel) AddKernel(field::EtmBinary::kKernel, listed);
      fields_.Number(field::EtmBinary::kHasFileOffsets, listed.has_file_offsets);
    }
    message_->Append(fields_.Take());
    message_->EndField(list_.is_lbr() ? field::List::kLbrPart : field::List::kEtmBinary);
    is_in_part_ = false;
  }

  const Options& options_;
  Scratch& scratch_;
  SinkBuffer out_;
  BranchList list_;
  size_t chunk_size_;
  bool has_begun_ = false;
  bool is_all_added_ = false;

  std::unique_ptr<ListMessage> message_;
  ProtoBuilder fields_;      // What is next to go into it.
  bool is_in_part_ = false;  // Whether an ETM binary or an LBR part is open in it.
  bool is_sending_ = false;

  size_t next_file_ = 0;
  std::vector<uint64_t> addresses_;  // Of that file.
  size_t next_ = 0;                  // Address or LBR sample.
  std::vector<Sequence> sequences_;  // At that address,
  std::span<const Sequence> left_;   // and those of them that are still to be added.
  std::vector<LbrEntry> entries_;
  ProtoBuilder sample_fields_;
  Bytes sample_;  // The LBR sample at hand, encoded.
  uint64_t copies_left_ = 0;
};

}  // namespace

Result<std::unique_ptr<Writer>> CreateBranchListWriter(const WriterSetup& setup) {
  return CreateChunkingListWriter(setup, kChunkSize);
}

std::unique_ptr<Writer> CreateChunkingListWriter(const WriterSetup& setup, size_t chunk_size) {
  return std::make_unique<ListWriter>(setup, chunk_size);
}

}  // namespace tracemill
