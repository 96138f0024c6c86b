#include "readers/branch_list/list_reader.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/proto_cursor.h"
#include "model/branches/list_layout.h"
#include "readers/branch_list/list_messages.h"
#include "readers/branch_list/listed_binaries.h"
#include "readers/lbr/lbr_counter.h"

namespace tracemill {
namespace {

namespace field = list_fields;

constexpr size_t kBytesPerStep = size_t{1} << 20;

constexpr Problem kDamagedMessages{
    "list.damaged-messages", Severity::kWarning,
    "parts of the branch list are cut short or damaged, and were skipped",
    "A part counts as damaged if it unpacks past the limit of 2,000 times its size, or has a "
    "sequence past the limit of 67,108,864 branches. If the file was copied, copy it again in "
    "binary mode."};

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

// Holds one ETM binary at a time, or one LBR sample.
class ListReader final : public Reader {
 public:
  ListReader(const ReaderSetup& setup, etm::Coverage coverage, ListMessages messages)
      : setup_(setup),
        coverage_(std::move(coverage)),
        messages_(std::move(messages)),
        binaries_(setup_, coverage_),
        lbr_(setup.context.model, coverage_,
             setup.out.branches != nullptr ? *setup.out.branches : unwanted_) {}

  Result<Work> Step() override {
    for (size_t work = 0; work < kBytesPerStep;) {
      if (!starts_.empty()) {
        work += TakeNextStart();
      } else if (lbr_part_) {
        work += lbr_part_->has_files ? TakeLbrSample(*lbr_part_) : FindLbrFile(*lbr_part_);
      } else if (message_) {
        work += OpenPart(*message_);
      } else if (const Found found = TM_TRY(messages_.Step()); found != Found::kEnd) {
        work += OpenMessage(found);
      } else {
        TM_TRY(Finish());
        return Work::kDone;
      }
    }
    return Work::kMore;
  }

  double progress() const override {
    auto read = static_cast<double>(Raw(messages_.begin()));
    if (message_) {
      const bool is_in_samples = lbr_part_ && lbr_part_->has_files;
      const FileOffset at = is_in_samples ? lbr_part_->fields.offset() : message_->offset();
      read += static_cast<double>(messages_.end() - messages_.begin()) *
              static_cast<double>(Raw(at)) / static_cast<double>(messages_.message().size());
    }
    return read / static_cast<double>(setup_.source->size());
  }

 private:
  using Found = ListMessages::Found;

  // The sequences of one ETM address.
  struct Start {
    Bytes bytes;
    uint64_t address = 0;
  };

  // It is read twice, since its files come after the samples that refer to them.
  struct LbrPart {
    FileOffset begin;
    uint64_t size;
    ProtoCursor fields;
    bool has_files = false;
  };

  // A job that only describes the list still wants to know which binaries it needs.
  class Unwanted final : public BranchSink {
    BranchForm form() const override { return BranchForm::kCounts; }
  };

  bool wants_list() const {
    return setup_.out.branches != nullptr && setup_.out.branches->form() == BranchForm::kList;
  }

  // These return a measure of the work that they did.
  size_t OpenMessage(Found found) {
    if (found == Found::kNothingYet) return ListMessages::kUnpackedAtOnce;
    if (found == Found::kDamage) return Skip();
    message_.emplace(messages_.message());
    return kWorkPerPart;
  }

  size_t OpenPart(ProtoCursor& message) {
    if (!message.Advance()) {
      // What comes before the damage in a message is whole.
      if (!message.ok()) Skip();
      message_.reset();
    } else if (message.number() == field::List::kLbrPart) {
      files_.assign(1, OpenFile{});
      lbr_part_ = LbrPart{message.bytes_offset(), message.size(),
                          ProtoCursor(messages_.message(), message.bytes_offset(), message.size())};
    } else if (message.number() == field::List::kEtmBinary) {
      const Bytes bytes = message.ReadBytes();
      if (OpenEtmBinary(bytes)) return (bytes.size() / 8) + kWorkPerPart;
      starts_.clear();
      Skip();
    }
    return kWorkPerPart;
  }

  size_t TakeNextStart() {
    const Start start = starts_.back();
    starts_.pop_back();
    return start.bytes.size() + (TakeStart(start) ? kWorkPerPart : Skip());
  }

  size_t FindLbrFile(LbrPart& part) {
    if (part.fields.Advance()) {
      if (part.fields.number() == field::LbrPart::kFile) OpenLbrFile(part.fields.ReadBytes());
      return (static_cast<size_t>(part.fields.size()) / 8) + kWorkPerPart;
    }
    if (!part.fields.ok()) {
      lbr_part_.reset();
      return Skip();
    }
    part.fields = ProtoCursor(messages_.message(), part.begin, part.size);
    part.has_files = true;
    return kWorkPerPart;
  }

  size_t TakeLbrSample(LbrPart& part) {
    if (!part.fields.Advance()) {
      lbr_part_.reset();
      return kWorkPerPart;
    }
    if (part.fields.number() != field::LbrPart::kSample) return kWorkPerPart;
    has_data_ = true;
    const Bytes sample = part.fields.ReadBytes();
    return sample.size() + (TakeSample(sample) ? kWorkPerPart : Skip());
  }

  void OpenLbrFile(Bytes message) {
    const auto find = [&](uint64_t number) { return ProtoFields::Find(message, number); };
    ListedFile file{
        .binary = Intern(find(field::LbrFile::kPath).text(), find(field::LbrFile::kBuildId).text()),
        .has_file_offsets = find(field::LbrFile::kHasFileOffsets).value() != 0};
    ParseKernel(find(field::LbrFile::kKernel).bytes(), file);
    lbr_.SetImage(file.binary, files_.emplace_back(Open(file)).placed.image);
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
        starts_.push_back(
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
    has_data_ |= !starts_.empty();
    if (!coverage_.Keeps(file.binary)) starts_.clear();
    // Walks from addresses that are near each other go over the same code.
    if (!wants_list()) std::ranges::sort(starts_, {}, &Start::address);
    return true;
  }

  bool TakeStart(const Start& start) {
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
    if (damage_.count++ == 0) damage_.at = messages_.begin();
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
  ListMessages messages_;
  Unwanted unwanted_;
  ListedBinaries binaries_;
  lbr::LbrCounter lbr_;
  Occurrence damage_{.count = 0};
  bool has_data_ = false;

  std::optional<ProtoCursor> message_;
  std::vector<Start> starts_;  // What is left of its ETM binary, in no order that matters.
  std::optional<LbrPart> lbr_part_;
  std::vector<OpenFile> files_;

  std::vector<Sequence> sequences_;
  std::vector<LbrEntry> entries_;
};

Result<std::unique_ptr<Reader>> OpenList(const ReaderSetup& setup) {
  setup.summary.streams = kBranchStream;
  ListMessages messages = TM_TRY(ListMessages::Open(setup.source, setup.context.scratch));
  return std::make_unique<ListReader>(setup, TM_TRY(etm::Coverage::Create(setup.context)),
                                      std::move(messages));
}

}  // namespace

const InputFormat kBranchListFormat{"branch-list", "simpleperf branch list",
                                    ListMessages::Recognize, OpenList};

}  // namespace tracemill
