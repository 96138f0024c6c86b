#include "model/branches/branch_list.h"

#include <algorithm>

namespace tracemill {
namespace {

template <typename Visit>
void ForEachPlace(std::vector<BranchList::LbrSample>& samples, const Visit& visit) {
  for (BranchList::LbrSample& sample : samples) {
    visit(sample.ip);
    for (LbrEntry& entry : sample.entries) {
      visit(entry.from);
      visit(entry.to);
    }
  }
}

}  // namespace

std::vector<Sequence> BranchList::EtmBinary::Sorted() const {
  std::vector<Sequence> sequences;
  sequences.reserve(counts_.size());
  for (const auto& [key, count] : counts_) {
    const auto& [address, bit_count, bits] = key;
    sequences.push_back({address, AsBytes(bits), bit_count, count});
  }
  std::ranges::sort(sequences, [](const Sequence& a, const Sequence& b) {
    if (a.address != b.address) return a.address < b.address;
    return a.bit_count != b.bit_count ? a.bit_count < b.bit_count : AsText(a.bits) < AsText(b.bits);
  });
  return sequences;
}

BranchList::Key BranchList::KeyOf(BinaryId binary, uint64_t kernel_start) const {
  const Binary& file = context_.model.binaries[binary];
  return {context_.model.strings[file.path],
          context_.options.allow_mismatched_build_id ? BuildId() : file.build_id, kernel_start};
}

void BranchList::OnSequences(const SequenceOwner& owner, std::span<const Sequence> batch) {
  if (batch.empty()) return;
  const std::tuple fields(owner.binary, owner.kind, owner.kernel_start, owner.has_file_offsets);
  if (std::exchange(last_owner_, fields) != fields || last_binary_ == nullptr) {
    Key key = KeyOf(owner.binary, owner.kernel_start);
    key.has_file_offsets = owner.has_file_offsets;
    last_binary_ = &etm_binaries_[key];
    last_binary_->kind = std::max(last_binary_->kind, owner.kind);
    last_binary_->build_id =
        std::max(last_binary_->build_id, context_.model.binaries[owner.binary].build_id);
  }
  for (const Sequence& sequence : batch) {
    uint64_t& count =
        last_binary_
            ->counts_[{sequence.address, sequence.bit_count, std::string(AsText(sequence.bits))}];
    count = SaturatingAdd(count, sequence.count);
    is_saturated_ |= count == kMaxBranchCount;
  }
}

void BranchList::OnLbrSample(LbrPlace ip, std::span<const LbrEntry> newest_first) {
  lbr_samples_.push_back({ip, {newest_first.begin(), newest_first.end()}});
}

Status BranchList::Close() {
  if (empty()) return Empty("there is no branch data to write", "Record with `-e cs-etm` or `-b`.");
  if (!etm_binaries_.empty() && !lbr_samples_.empty()) {
    return Fail("a branch list cannot hold both ETM and LBR data", "Merge each kind by itself.");
  }
  if (is_saturated_) context_.diagnostics.Add(kSaturatedCounts, {.count = 0});
  NumberLbrFiles();
  std::ranges::sort(lbr_samples_, [](const LbrSample& a, const LbrSample& b) {
    return std::tie(a.ip, a.entries) < std::tie(b.ip, b.entries);
  });
  return Ok();
}

// A binary is listed twice if some inputs have its addresses and others its file offsets.
void BranchList::NumberLbrFiles() {
  const auto index_of = [](const LbrPlace& place) {
    return (2 * Raw(place.binary)) + (place.is_file_offset ? 1U : 0U);
  };
  std::vector<bool> is_used(size_t{2} * context_.model.binaries.size());
  ForEachPlace(lbr_samples_, [&](const LbrPlace& place) { is_used[index_of(place)] = true; });
  std::map<Key, std::vector<uint32_t>> files;
  for (uint32_t index = 2; index < is_used.size(); ++index) {
    if (!is_used[index]) continue;
    Key key = KeyOf(BinaryId{index / 2}, 0);
    key.has_file_offsets = index % 2 == 1;
    files[key].push_back(index);
  }
  std::vector<BinaryId> numbers(is_used.size());
  for (const auto& [key, indexes] : files) {
    LbrFile& file = lbr_files_.emplace_back(key.path);
    file.has_file_offsets = key.has_file_offsets;
    for (const uint32_t index : indexes) {
      file.build_id =
          std::max(file.build_id, context_.model.binaries[BinaryId{index / 2}].build_id);
      numbers[index] = static_cast<BinaryId>(lbr_files_.size());
    }
  }
  ForEachPlace(lbr_samples_, [&](LbrPlace& place) { place.binary = numbers[index_of(place)]; });
}

}  // namespace tracemill
