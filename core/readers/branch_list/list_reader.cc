#include "readers/branch_list/list_reader.h"

#include <algorithm>
#include <array>
#include <optional>

#include "absl/strings/str_cat.h"
#include "base/byte_reader.h"
#include "base/proto_fields.h"
#include "containers/decompressor.h"
#include "containers/unpack.h"
#include "model/branches/list_layout.h"
#include "readers/branch_list/listed_binaries.h"
#include "readers/lbr/lbr_counter.h"

namespace tracemill {
namespace {

namespace field = list_fields;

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

// False if it is damaged, or has fewer bits than it claims.
bool ParseOutcomes(Bytes message, Sequence& sequence) {
  uint64_t bit_count = 0;
  ProtoFields fields(message);
  while (fields.Advance()) {
    if (fields.number() == field::Outcomes::kBits) sequence.bits = fields.bytes();
    if (fields.number() == field::Outcomes::kBitCount) bit_count = fields.value();
    if (fields.number() == field::Outcomes::kCount) sequence.count = fields.value();
  }
  if (!fields.ok() || bit_count > kMaxSequenceBits || sequence.bits.size() < (bit_count + 7) / 8) {
    return false;
  }
  sequence.bit_count = static_cast<uint32_t>(bit_count);
  sequence.bits = sequence.bits.first((sequence.bit_count + 7) / 8);
  return true;
}

void ParseKernel(Bytes message, ListedFile& file) {
  file.kernel_start = ProtoFields::Find(message, field::Kernel::kStart).value();
  file.starts_at_head = ProtoFields::Find(message, field::Kernel::kStartsAtHead).value() != 0;
}

// A file of the part at hand. It has an id if a list is made, and is placed if branches are
// counted.
struct OpenFile {
  BinaryId binary{};
  ListedFileId id{};
  ListedBinaries::Placed placed;

  LbrPlace PlaceAt(uint64_t listed) const {
    if (placed.image == nullptr) return {binary, id, ElfAddress{listed}};
    const std::optional<ElfAddress> address = placed.AddressOf(listed);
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
      if (!items_.empty()) {
        work += TakeItem();
      } else if (message_.Advance()) {
        work += OpenPart();
      } else if (!message_.ok()) {
        // What comes before the damage in a message is whole.
        message_ = ProtoFields({});
        work += Skip();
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
  // The sequences of one ETM address, or an LBR sample.
  struct Item {
    Bytes bytes;
    uint64_t address = 0;
  };

  // A job that only describes the list still wants to know which binaries it needs.
  class Unwanted final : public BranchSink {
    BranchForm form() const override { return BranchForm::kCounts; }
  };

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
    bytes_ = std::vector<std::byte>();  // Freed before the next is read. `= {}` would keep it.
    bytes_ = source.ReadBytes(at, static_cast<size_t>(size));
    if (is_compressed_ == true) {
      const uint64_t limit =
          std::min<uint64_t>(kMaxListMessageSize, kBytesPerStep + size * kMaxUnpackRatio);
      auto unpacked = Decompress(Codec::kZstd, bytes_, static_cast<size_t>(limit));
      if (!unpacked) return Skip();
      bytes_ = std::move(*unpacked);
    }
    message_ = ProtoFields(bytes_);
    return bytes_.size() + kWorkPerPart;
  }

  size_t OpenPart() {
    is_lbr_ = message_.number() == field::List::kLbrPart;
    if (!is_lbr_ && message_.number() != field::List::kEtmBinary) return kWorkPerPart;
    const Bytes bytes = message_.bytes();
    const bool is_whole = is_lbr_ ? OpenLbrPart(bytes) : OpenEtmBinary(bytes);
    if (!is_whole) items_.clear();
    return bytes.size() / 8 + (is_whole ? kWorkPerPart : Skip());
  }

  size_t TakeItem() {
    const Item item = items_.back();
    items_.pop_back();
    const bool is_whole = is_lbr_ ? TakeSample(item.bytes) : TakeStart(item);
    return item.bytes.size() + (is_whole ? kWorkPerPart : Skip());
  }

  // These are false for a message that is damaged.
  bool OpenEtmBinary(Bytes message) {
    std::string_view path;
    std::string_view build_id;
    uint64_t kind = 0;
    Bytes kernel;
    ListedFile file;
    ProtoFields fields(message);
    while (fields.Advance()) {
      const uint64_t number = fields.number();
      if (number == field::EtmBinary::kPath) path = fields.text();
      if (number == field::EtmBinary::kBuildId) build_id = fields.text();
      if (number == field::EtmBinary::kStart) {
        items_.push_back(
            {fields.bytes(), ProtoFields::Find(fields.bytes(), field::Start::kAddress).value()});
      }
      if (number == field::EtmBinary::kKind) kind = fields.value();
      if (number == field::EtmBinary::kKernel) kernel = fields.bytes();
      if (number == field::EtmBinary::kHasFileOffsets) file.has_file_offsets = fields.value() != 0;
    }
    if (!fields.ok() || kind > Raw(CodeKind::kKernelModule)) return false;
    file.binary = Intern(path, build_id);
    file.kind = static_cast<CodeKind>(kind);
    if (file.kind == CodeKind::kKernel) ParseKernel(kernel, file);
    files_.assign(1, Open(file));
    has_data_ |= !items_.empty();
    if (!coverage_.Keeps(file.binary)) items_.clear();
    // Walks from addresses that are near each other go over the same code.
    if (!wants_list()) std::ranges::sort(items_, {}, &Item::address);
    return true;
  }

  bool TakeStart(const Item& start) {
    sequences_.clear();
    ProtoFields fields(start.bytes);
    while (fields.Advance()) {
      if (fields.number() != field::Start::kOutcomes) continue;
      if (Sequence sequence; !ParseOutcomes(fields.bytes(), sequence)) {
        Skip();
      } else if (sequence.bit_count > 0 && sequence.count > 0) {
        sequences_.push_back(sequence);
      }
    }
    if (!fields.ok()) return false;
    uint64_t branches = 0;
    for (Sequence& sequence : sequences_) {
      sequence.address = start.address;
      branches = SaturatingAdd(branches, SaturatingProduct(sequence.bit_count, sequence.count));
    }
    const OpenFile& file = files_.front();
    if (wants_list()) {
      setup_.out.branches->OnSequences(file.id, sequences_);
      coverage_.AddFollowed(file.binary, branches);
    } else {
      binaries_.Walk(file.placed, sequences_);
    }
    return true;
  }

  bool OpenLbrPart(Bytes message) {
    files_.assign(1, OpenFile{});
    ProtoFields fields(message);
    while (fields.Advance()) {
      if (fields.number() == field::LbrPart::kSample) items_.push_back({fields.bytes()});
      if (fields.number() != field::LbrPart::kFile) continue;
      const auto find = [&](uint64_t number) { return ProtoFields::Find(fields.bytes(), number); };
      ListedFile file{.binary = Intern(find(field::LbrFile::kPath).text(),
                                       find(field::LbrFile::kBuildId).text()),
                      .has_file_offsets = find(field::LbrFile::kHasFileOffsets).value() != 0};
      ParseKernel(find(field::LbrFile::kKernel).bytes(), file);
      lbr_.SetImage(file.binary, files_.emplace_back(Open(file)).placed.image);
    }
    has_data_ |= !items_.empty() && fields.ok();
    return fields.ok();
  }

  bool TakeSample(Bytes message) {
    bool is_whole = true;
    const auto place = [&](uint64_t file, uint64_t address) {
      is_whole &= file < files_.size();
      return is_whole ? files_[static_cast<size_t>(file)].PlaceAt(address) : LbrPlace{};
    };
    uint64_t file = 0;
    uint64_t address = 0;
    entries_.clear();
    ProtoFields fields(message);
    while (fields.Advance()) {
      if (fields.number() == field::LbrSample::kFile) file = fields.value();
      if (fields.number() == field::LbrSample::kAddress) address = fields.value();
      if (fields.number() != field::LbrSample::kJump) continue;
      std::array<uint64_t, field::Jump::kToAddress + 1> values{};
      ProtoFields jump(fields.bytes());
      while (jump.Advance()) {
        if (jump.number() < values.size())
          values[static_cast<size_t>(jump.number())] = jump.value();
      }
      is_whole &= jump.ok();
      entries_.push_back({place(values[field::Jump::kFromFile], values[field::Jump::kFromAddress]),
                          place(values[field::Jump::kToFile], values[field::Jump::kToAddress])});
    }
    const LbrPlace ip = place(file, address);
    if (!is_whole || !fields.ok()) return false;
    lbr_.Add(ip, entries_);
    return true;
  }

  OpenFile Open(const ListedFile& file) {
    if (!coverage_.Keeps(file.binary)) return {file.binary};
    if (wants_list()) return {file.binary, setup_.out.branches->IdOf(file)};
    return {.binary = file.binary, .placed = binaries_.Place(file)};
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

  std::vector<std::byte> bytes_;  // Of the message at hand.
  ProtoFields message_{Bytes()};
  std::vector<Item> items_;  // What is left of its part at hand, in no order that matters.
  bool is_lbr_ = false;
  std::vector<OpenFile> files_;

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
