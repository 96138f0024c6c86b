#include "readers/branch_list/list_messages.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/byte_reader.h"
#include "containers/unpack.h"
#include "model/branches/list_layout.h"

namespace tracemill {
namespace {

constexpr std::string_view kMagicFieldHeader = "\x0a\x18";
constexpr size_t kChunkedHeaderSize = kBranchListMagic.size() + sizeof(uint32_t) + 1;
constexpr uint64_t kAllowanceOfAMessage = uint64_t{1} << 20;

bool IsChunked(Bytes head) { return AsText(head).starts_with(kBranchListMagic); }

}  // namespace

bool ListMessages::Recognize(Bytes head) {
  return IsChunked(head) ||
         AsText(head).starts_with(absl::StrCat(kMagicFieldHeader, kBranchListMagic));
}

Result<ListMessages> ListMessages::Open(std::shared_ptr<Source> file, Scratch& scratch) {
  const std::vector<std::byte> head = file->ReadBytes({}, kChunkedHeaderSize);
  if (!Recognize(head)) return Damaged({}, "the branch list lacks its magic");
  if (!IsChunked(head)) return ListMessages(std::move(file), scratch, Layout::kOneMessage, {});

  ByteReader in(Bytes(head).subspan(kBranchListMagic.size()));
  const auto version = in.Read<uint32_t>();
  const Layout layout = in.Read<uint8_t>() != 0 ? Layout::kCompressed : Layout::kChunked;
  if (!in.ok()) return Damaged({}, "the branch list ends within its header");
  if (version != kBranchListVersion) {
    return Fail(
        absl::StrCat("this branch list is of version ", version, ", and only version 1 is known"),
        "Convert the recording that it was made from.");
  }
  return ListMessages(std::move(file), scratch, layout, FileOffset{kChunkedHeaderSize});
}

Result<ListMessages::Found> ListMessages::Step() {
  if (unpacking_) {
    const Found found = Unpack(*unpacking_);
    if (found != Found::kNothingYet) unpacking_.reset();
    return found;
  }
  message_.reset();
  if (Raw(end_) >= file_->size()) return Found::kEnd;

  begin_ = end_;
  FileOffset at = begin_;
  uint64_t size = file_->size();
  if (layout_ != Layout::kOneMessage) {
    size = ReadField<uint32_t>(file_->ReadBytes(at, sizeof(uint32_t)), 0);
    at = at + sizeof(uint32_t);
  }
  end_ = at + size;
  if (Raw(end_) > file_->size()) return Found::kDamage;
  if (size > kMaxListMessageSize) {
    return Fail("a message of the branch list is over the limit of 1 GiB",
                "Merge fewer recordings into one list, or write it with a recent simpleperf.");
  }
  if (layout_ != Layout::kCompressed) {
    message_ = std::make_shared<SliceSource>(file_, at, size);
    return Found::kMessage;
  }
  unpacking_ = Unpacking{.packed = SourceCursor(*file_, at, size),
                         .limit = std::min<uint64_t>(
                             kMaxListMessageSize, kAllowanceOfAMessage + (size * kMaxUnpackRatio)),
                         .zstd = Decompressor::Create(Codec::kZstd),
                         .unpacked = scratch_->Create()};
  return Found::kNothingYet;
}

ListMessages::Found ListMessages::Unpack(Unpacking& unpacking) {
  auto& [packed, limit, zstd, unpacked] = unpacking;
  buffer_.resize(kUnpackedAtOnce);
  Bytes input = packed.Peek();
  const size_t offered = input.size();
  const size_t given = zstd->Run(input, buffer_);
  packed.Skip(offered - input.size());
  unpacked->Write(Bytes(buffer_).first(given));

  if (unpacked->size() > limit) return Found::kDamage;
  const bool has_more = given == buffer_.size() || !packed.empty();
  if (has_more && zstd->fault() == Decompressor::Fault::kNone) return Found::kNothingYet;
  const bool is_whole = zstd->state() == Decompressor::State::kBetween ||
                        zstd->fault() == Decompressor::Fault::kStrayBytes;
  if (!is_whole) return Found::kDamage;
  message_ = unpacked;
  return Found::kMessage;
}

}  // namespace tracemill
