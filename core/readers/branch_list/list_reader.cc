#include "readers/branch_list/list_reader.h"

#include <algorithm>
#include <optional>

#include "absl/strings/str_cat.h"
#include "base/byte_reader.h"
#include "containers/decompressor.h"
#include "containers/unpack.h"
#include "model/branches/branch_list.pb.h"
#include "model/branches/list_layout.h"
#include "readers/branch_list/listed_binaries.h"
#include "readers/lbr/lbr_counter.h"

namespace tracemill {
namespace {

constexpr std::string_view kMagicFieldHeader = "\x0a\x18";
constexpr size_t kChunkedHeaderSize = kBranchListMagic.size() + sizeof(uint32_t) + 1;
constexpr size_t kBytesPerStep = size_t{1} << 20;

constexpr Problem kDamagedMessages{
    "list.damaged-messages", Severity::kWarning,
    "parts of the branch list are cut short or damaged, and were skipped",
    "A part counts as damaged if it unpacks past the limit of 2,000 times its size, or has a "
    "sequence past the limit of 67,108,864 branches. If the file was copied, copy it again in "
    "binary mode."};

bool IsChunked(Bytes head) { return AsText(head).starts_with(kBranchListMagic); }

bool IsBranchList(Bytes head) {
  return IsChunked(head) ||
         AsText(head).starts_with(absl::StrCat(kMagicFieldHeader, kBranchListMagic));
}

Failure MessageTooLarge() {
  return Fail("a message of the branch list is over the limit of 1 GiB",
              "Merge fewer recordings into one list, or write it with a recent simpleperf.");
}

// Drops the spare bytes and bits, so that equal sequences are equal. False if bits are missing.
bool Normalize(list_wire::Start::Outcomes& outcomes) {
  const uint32_t count = outcomes.bit_count();
  std::string& bits = *outcomes.mutable_bits();
  if (count > kMaxSequenceBits || bits.size() < (count + 7) / 8) return false;
  bits.resize((count + 7) / 8);
  if (count % 8 != 0) bits.back() = static_cast<char>(bits.back() & ((1 << count % 8) - 1));
  return true;
}

struct LbrFile {
  BinaryId binary{};
  bool has_file_offsets = false;
  BinaryImage* image = nullptr;  // Only where branches are counted.

  LbrPlace PlaceAt(uint64_t listed) const {
    if (!has_file_offsets || image == nullptr) {
      return {.binary = binary, .is_file_offset = has_file_offsets, .address = ElfAddress{listed}};
    }
    const std::optional<ElfAddress> address = image->AddressAt(FileOffset{listed});
    return address ? LbrPlace{.binary = binary, .address = *address} : LbrPlace{};
  }
};

// Reads one message at a time, and takes its innermost parts one at a time.
class ListReader final : public Reader {
 public:
  ListReader(const ReaderSetup& setup, etm::Coverage coverage, std::optional<bool> is_compressed)
      : setup_(setup),
        coverage_(std::move(coverage)),
        is_compressed_(is_compressed),
        next_{is_compressed ? kChunkedHeaderSize : 0},
        binaries_(setup_, coverage_),
        lbr_(setup.context.model, coverage_,
             setup.out.branches != nullptr ? *setup.out.branches : unwanted_) {}

  Result<Work> Step() override {
    for (size_t work = 0; work < kBytesPerStep;) {
      if (!starts_.empty()) {
        work += TakeStart(Pop(starts_));
      } else if (!samples_.empty()) {
        work += TakeSample(Pop(samples_));
      } else if (!etm_binaries_.empty()) {
        work += OpenEtmBinary(Pop(etm_binaries_));
      } else if (!lbr_parts_.empty()) {
        work += OpenLbrPart(Pop(lbr_parts_));
      } else if (Raw(next_) < setup_.source->size()) {
        work += TM_TRY(ReadMessage());
      } else {
        TM_TRY(Finish());
        return Work::kDone;
      }
    }
    return Work::kMore;
  }

  double progress() const override {
    return static_cast<double>(Raw(message_at_)) / static_cast<double>(setup_.source->size());
  }

 private:
  using Parts = google::protobuf::RepeatedPtrField<std::string>;

  // A job that only describes the list still wants to know which binaries it needs.
  class Unwanted final : public BranchSink {
    BranchForm form() const override { return BranchForm::kCounts; }
  };

  // The order of the parts does not matter.
  static std::string Pop(Parts& parts) {
    std::string part = std::move(*parts.rbegin());
    parts.RemoveLast();
    return part;
  }

  bool wants_list() const {
    return setup_.out.branches != nullptr && setup_.out.branches->form() == BranchForm::kList;
  }

  // These return a measure of the work that they did.
  Result<size_t> ReadMessage() {
    Source& source = *setup_.source;
    message_at_ = next_;
    uint64_t size = source.size();
    if (is_compressed_) {
      size = ReadField<uint32_t>(source.ReadBytes(next_, sizeof(uint32_t)), 0);
      next_ = next_ + sizeof(uint32_t);
    }
    const FileOffset at = std::exchange(next_, next_ + size);
    if (Raw(next_) > source.size()) return Skip();
    if (size > kMaxListMessageSize) return MessageTooLarge();
    std::vector<std::byte> bytes = source.ReadBytes(at, static_cast<size_t>(size));
    if (is_compressed_ == true) {
      const uint64_t limit =
          std::min<uint64_t>(kMaxListMessageSize, kBytesPerStep + size * kMaxUnpackRatio);
      auto unpacked = Decompress(Codec::kZstd, bytes, static_cast<size_t>(limit));
      if (!unpacked) return Skip();
      bytes = std::move(*unpacked);
    }
    list_wire::List list;
    // What comes before the damage in a message is whole, but for the part that it lies in.
    if (!list.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) Skip();
    etm_binaries_.Swap(list.mutable_etm_binaries());
    lbr_parts_.Swap(list.mutable_lbr_parts());
    return bytes.size() + kWorkPerPart;
  }

  size_t OpenEtmBinary(const std::string& bytes) {
    list_wire::EtmBinary binary;
    if (!binary.ParseFromString(bytes) || binary.kind() > Raw(CodeKind::kKernelModule))
      return Skip();
    owner_ = {Intern(binary.path(), binary.build_id()), static_cast<CodeKind>(binary.kind())};
    if (owner_.kind == CodeKind::kKernel) owner_.kernel_start = binary.kernel().start();
    owner_.has_file_offsets = binary.has_file_offsets();
    has_data_ |= !binary.starts().empty();
    if (coverage_.Keeps(owner_.binary)) starts_.Swap(binary.mutable_starts());
    return bytes.size() / 8 + kWorkPerPart;
  }

  size_t TakeStart(const std::string& bytes) {
    if (!start_.ParseFromString(bytes)) return Skip();
    sequences_.clear();
    for (list_wire::Start::Outcomes& outcomes : *start_.mutable_outcomes()) {
      if (!Normalize(outcomes)) {
        Skip();
      } else if (outcomes.bit_count() > 0 && outcomes.count() > 0) {
        sequences_.push_back(
            {start_.address(), AsBytes(outcomes.bits()), outcomes.bit_count(), outcomes.count()});
      }
    }
    if (wants_list()) {
      setup_.out.branches->OnSequences(owner_, sequences_);
      for (const Sequence& sequence : sequences_) {
        coverage_.AddFollowed(owner_.binary, SaturatingProduct(sequence.bit_count, sequence.count));
      }
    } else {
      binaries_.Walk(owner_, sequences_);
    }
    return bytes.size() + kWorkPerPart;
  }

  size_t OpenLbrPart(const std::string& bytes) {
    list_wire::LbrPart part;
    if (!part.ParseFromString(bytes)) return Skip();
    files_.assign(1, LbrFile{});
    for (const list_wire::LbrPart::File& listed : part.files()) {
      LbrFile file{.binary = Intern(listed.path(), listed.build_id()),
                   .has_file_offsets = listed.has_file_offsets()};
      if (!wants_list() && coverage_.Keeps(file.binary)) {
        file.image = binaries_.ImageOf(file.binary);
        lbr_.SetImage(file.binary, file.image);
      }
      files_.push_back(file);
    }
    has_data_ |= !part.samples().empty();
    samples_.Swap(part.mutable_samples());
    return bytes.size() / 8 + kWorkPerPart;
  }

  size_t TakeSample(const std::string& bytes) {
    bool is_valid = sample_.ParseFromString(bytes);
    const auto place = [&](uint32_t file, uint64_t address) {
      is_valid &= file < files_.size();
      return is_valid ? files_[file].PlaceAt(address) : LbrPlace{};
    };
    const LbrPlace ip = place(sample_.file(), sample_.address());
    entries_.clear();
    for (const list_wire::LbrSample::Jump& jump : sample_.jumps()) {
      entries_.push_back(
          {place(jump.from_file(), jump.from_address()), place(jump.to_file(), jump.to_address())});
    }
    if (!is_valid) return Skip();
    lbr_.Add(ip, entries_);
    return bytes.size() + kWorkPerPart;
  }

  size_t Skip() {
    if (damage_.count++ == 0) damage_.at = message_at_;
    return kWorkPerPart;
  }

  BinaryId Intern(std::string_view path, std::string_view build_id) {
    Model& model = setup_.context.model;
    return model.binaries.Intern({model.strings.Intern(path), BuildId::FromHex(build_id)});
  }

  Status Finish() {
    if (!has_data_ && damage_.count > 0)
      return Damaged(*damage_.at, "the branch list cannot be read");
    if (!has_data_)
      return Empty("the branch list holds no branch", "Make it again from its recording.");
    if (damage_.count > 0) setup_.context.diagnostics.Add(kDamagedMessages, damage_);
    binaries_.Finish();
    lbr_.Finish();
    return coverage_.Report(setup_.summary);
  }

  static constexpr size_t kWorkPerPart = 64;

  ReaderSetup setup_;
  etm::Coverage coverage_;
  std::optional<bool> is_compressed_;  // Nothing for the old layout.
  FileOffset next_;
  FileOffset message_at_{};
  Unwanted unwanted_;
  ListedBinaries binaries_;
  lbr::LbrCounter lbr_;
  Occurrence damage_{.count = 0};
  bool has_data_ = false;

  // What is left of the message at hand, and of its part at hand.
  Parts etm_binaries_;
  Parts lbr_parts_;
  Parts starts_;
  Parts samples_;
  SequenceOwner owner_;
  std::vector<LbrFile> files_;

  list_wire::Start start_;
  list_wire::LbrSample sample_;
  std::vector<Sequence> sequences_;
  std::vector<LbrEntry> entries_;
};

Result<std::unique_ptr<Reader>> OpenList(const ReaderSetup& setup) {
  setup.summary.streams = kBranchStream;
  const std::vector<std::byte> head = setup.source->ReadBytes({}, kChunkedHeaderSize);
  if (!IsBranchList(head)) return Damaged({}, "the branch list lacks its magic");
  std::optional<bool> is_compressed;
  if (IsChunked(head)) {
    ByteReader in(Bytes(head).subspan(kBranchListMagic.size()));
    const auto version = in.Read<uint32_t>();
    is_compressed = in.Read<uint8_t>() != 0;
    if (!in.ok()) return Damaged({}, "the branch list ends within its header");
    if (version != kBranchListVersion) {
      return Fail(
          absl::StrCat("this branch list is of version ", version, ", and only version 1 is known"),
          "Convert the recording that it was made from.");
    }
  }
  return std::make_unique<ListReader>(setup, TM_TRY(etm::Coverage::Create(setup.context)),
                                      is_compressed);
}

}  // namespace

const InputFormat kBranchListFormat{"branch-list", "simpleperf branch list", IsBranchList,
                                    OpenList};

}  // namespace tracemill
