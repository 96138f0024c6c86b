#include "symbols/dwarf/sections.h"

#include <algorithm>

#include "base/bytes.h"

namespace tracemill::dwarf {
namespace {

constexpr uint64_t kPieceSize = uint64_t{128} << 10;
constexpr uint64_t kLargestReadAtOnce = uint64_t{2} << 20;
constexpr size_t kUsualTextSize = 1024;
constexpr uint64_t kLeastBudget = uint64_t{1} << 20;
constexpr uint64_t kBudgetPerByte = 16;

}  // namespace

Section::Section(Sections& owner, std::string_view name)
    : owner_(owner), header_(owner.file().FindWithBytes(name)) {
  if (header_ == nullptr) {
    whole_.emplace();
  } else {
    owner.budget_ +=
        kBudgetPerByte * owner.file().source()->Available(header_->offset, header_->size);
  }
}

void Section::LoadWhole() {
  auto bytes = owner_.read_(*header_);
  if (!bytes) owner_.error_ = bytes.error();
  whole_ = bytes ? Bytes(pieces_.emplace_back(std::move(*bytes))) : Bytes();
  if (header_->is_compressed()) owner_.budget_ += kBudgetPerByte * whole_->size();
}

uint64_t Section::size() {
  if (!whole_) {
    const ElfFile& file = owner_.file();
    // Pieces overlap, and so could come to much more than the section.
    if (header_->size <= kLargestReadAtOnce || loaded_ / 2 > header_->size ||
        header_->is_compressed() || file.is_relocatable() ||
        file.source()->Available(header_->offset, header_->size) < header_->size) {
      LoadWhole();
    }
  }
  return whole_ ? whole_->size() : header_->size;
}

Bytes Section::Load(uint64_t offset, uint64_t size) {
  if (offset >= this->size()) return {};
  if (whole_) return BytesFrom(*whole_, offset);
  const uint64_t begin = offset - (offset % kPieceSize);
  const uint64_t end = offset + std::min(size, header_->size - offset);
  Bytes& piece = piece_at_[begin];
  if (piece.size() < end - begin) {
    const uint64_t length =
        std::min(header_->size - begin, std::max(end - begin, kPieceSize) + kUsualTextSize);
    if (length > kMaxElfSectionSize) {
      LoadWhole();  // Which is refused, with the limit.
      return {};
    }
    piece = pieces_.emplace_back(
        owner_.file().source()->ReadBytes(header_->offset + begin, static_cast<size_t>(length)));
    loaded_ += length;
  }
  return BytesFrom(piece, offset - begin);
}

std::string_view Section::TextAt(uint64_t offset) {
  const Bytes near = Load(offset, kUsualTextSize);
  if (near.empty()) owner_.NoteDamage();
  const std::string_view text = StringAt(near, 0);
  return text.size() < near.size() ? text : StringAt(Load(offset, kMaxElfNameSize), 0);
}

Bytes Section::Peek(uint64_t offset, size_t size) {
  if (offset >= this->size()) return {};
  if (whole_) return BytesFrom(*whole_, offset);
  if (offset < window_offset_ || offset + size > window_offset_ + window_.size()) {
    const uint64_t length = std::min<uint64_t>(header_->size - offset, size + (kPieceSize / 4));
    window_ =
        owner_.file().source()->ReadBytes(header_->offset + offset, static_cast<size_t>(length));
    window_offset_ = offset;
  }
  return BytesFrom(window_, offset - window_offset_);
}

Sections::Sections(const ElfFile& file, ReadSection read)
    : file_(file), read_(std::move(read)), lowest_code_(file.LowestCode()), budget_(kLeastBudget) {}

void Sections::NoteDamage(std::string_view what) {
  if (!error_) error_ = Fail(std::string(what), "").error();
}

bool Sections::Spend(uint64_t bytes) {
  const bool has_enough = bytes <= budget_;
  budget_ -= std::min(bytes, budget_);
  if (!has_enough) NoteDamage();
  return has_enough;
}

}  // namespace tracemill::dwarf
