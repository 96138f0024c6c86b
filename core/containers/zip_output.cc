// The records are those of PKWARE's APPNOTE, section 4.3. minizip cannot write them here: it goes
// back to fill in each member's sizes, and a Sink cannot seek.
#include "containers/zip_output.h"

#include <algorithm>
#include <optional>
#include <string>

#include "base/error.h"
#include "containers/deflater.h"

namespace tracemill {
namespace {

constexpr uint32_t kLocalHeader = 0x04034b50;
constexpr uint32_t kDataDescriptor = 0x08074b50;
constexpr uint32_t kDirectoryEntry = 0x02014b50;
constexpr uint32_t kEnd64 = 0x06064b50;
constexpr uint32_t kEnd64Locator = 0x07064b50;
constexpr uint32_t kEnd = 0x06054b50;

constexpr uint16_t kVersion = 20;
constexpr uint16_t kVersion64 = 45;
constexpr uint16_t kSizesFollowAndNameIsUtf8 = 0x0808;
constexpr uint16_t kDeflate = 8;
// A fixed time, so that the same input gives the same bytes.
constexpr uint32_t kStartOf1980 = 0x0021'0000;
constexpr uint32_t kMax32 = 0xffff'ffff;  // Also means "see the 64-bit field".
constexpr uint16_t kMax16 = 0xffff;

struct Member {
  std::string name;
  uint64_t offset = 0;
  uint32_t crc = 0;
  uint64_t packed_size = 0;
  uint64_t size = 0;

  bool is_large() const { return std::max(size, packed_size) >= kMax32; }
};

template <typename... Fields>
std::string Record(Fields... fields) {
  std::string bytes;
  (bytes.append(AsText(std::as_bytes(std::span(&fields, 1)))), ...);
  return bytes;
}

uint32_t Clamp32(uint64_t value) {
  return static_cast<uint32_t>(std::min<uint64_t>(value, kMax32));
}

std::string DirectoryEntry(const Member& member) {
  const bool is_64 = member.is_large() || member.offset >= kMax32;
  const auto narrow = [&](uint64_t value) { return is_64 ? kMax32 : Clamp32(value); };
  const std::string extra =
      is_64 ? Record(uint16_t{1}, uint16_t{24}, member.size, member.packed_size, member.offset)
            : "";
  return Record(kDirectoryEntry, kVersion64, is_64 ? kVersion64 : kVersion,
                kSizesFollowAndNameIsUtf8, kDeflate, kStartOf1980, member.crc,
                narrow(member.packed_size), narrow(member.size),
                static_cast<uint16_t>(member.name.size()), static_cast<uint16_t>(extra.size()),
                /*comment size*/ uint16_t{0}, /*disk*/ uint16_t{0}, /*attributes*/ uint16_t{0},
                uint32_t{0}, narrow(member.offset)) +
         member.name + extra;
}

std::string EndRecords(uint64_t count, uint64_t offset, uint64_t size) {
  constexpr uint32_t kFirstDisk = 0;
  std::string records;
  if (count >= kMax16 || offset >= kMax32 || size >= kMax32) {
    records = Record(kEnd64, uint64_t{44}, kVersion64, kVersion64, kFirstDisk, kFirstDisk, count,
                     count, size, offset, kEnd64Locator, kFirstDisk, offset + size, uint32_t{1});
  }
  const auto count16 = static_cast<uint16_t>(std::min<uint64_t>(count, kMax16));
  return records + Record(kEnd, kFirstDisk, count16, count16, Clamp32(size), Clamp32(offset),
                          /*comment size*/ uint16_t{0});
}

class ZipWriter final : public ZipOutput {
 public:
  explicit ZipWriter(Sink& out) : out_(out) {}

  void BeginPart(std::string_view name) override {
    EndPart();
    member_ = {.name = std::string(name.substr(0, kMax16)), .offset = offset_};
    Emit(Record(kLocalHeader, kVersion, kSizesFollowAndNameIsUtf8, kDeflate, kStartOf1980,
                /*crc*/ uint32_t{0}, /*both sizes*/ uint64_t{0},
                static_cast<uint16_t>(member_.name.size()), /*extra size*/ uint16_t{0}) +
         member_.name);
    deflater_.emplace(out_);
  }

  void Write(Bytes chunk) override {
    TM_CHECK(deflater_.has_value());
    deflater_->Write(chunk);
  }

  void Finish() override {
    EndPart();
    Emit(directory_ + EndRecords(count_, offset_, directory_.size()));
  }

 private:
  void EndPart() {
    if (!deflater_) return;
    deflater_->Finish();
    member_.crc = deflater_->crc();
    member_.size = deflater_->bytes_in();
    member_.packed_size = deflater_->bytes_out();
    deflater_.reset();
    offset_ += member_.packed_size;
    Emit(Record(kDataDescriptor, member_.crc) +
         (member_.is_large() ? Record(member_.packed_size, member_.size)
                             : Record(Clamp32(member_.packed_size), Clamp32(member_.size))));
    directory_ += DirectoryEntry(member_);
    ++count_;
  }

  void Emit(std::string_view bytes) {
    out_.Write(AsBytes(bytes));
    offset_ += bytes.size();
  }

  Sink& out_;
  uint64_t offset_ = 0;
  Member member_;
  std::optional<Deflater> deflater_;
  std::string directory_;
  uint64_t count_ = 0;
};

}  // namespace

std::unique_ptr<ZipOutput> ZipOutput::Create(Sink& out) { return std::make_unique<ZipWriter>(out); }

}  // namespace tracemill
