#include "model/branches/branch_list.h"

#include <algorithm>

namespace tracemill {

ListedFileId BranchList::IdOf(const ListedFile& listed) {
  const Binary& binary = context_.model.binaries[listed.binary];
  const Key key{context_.model.strings[binary.path],
                context_.options.allow_mismatched_build_id ? BuildId() : binary.build_id,
                listed.kernel_start, listed.starts_at_head, listed.has_file_offsets};
  const auto [entry, is_new] = ids_.try_emplace(key, static_cast<ListedFileId>(files_.size()));
  if (is_new) files_.push_back({.path = key.path, .listed = listed});
  File& file = files_[Raw(entry->second)];
  file.listed.kind = std::max(file.listed.kind, listed.kind);
  file.build_id = std::max(file.build_id, binary.build_id);
  return entry->second;
}

void BranchList::OnSequences(ListedFileId file, std::span<const Sequence> batch) {
  has_sequences_ |= !batch.empty();
  files_[Raw(file)].sequences.Add(batch);
}

Status BranchList::Close() {
  if (empty()) return Empty("there is no branch data to write", "Record with `-e cs-etm` or `-b`.");
  if (has_sequences_ && is_lbr()) {
    return Fail("a branch list cannot hold both ETM and LBR data", "Merge each kind by itself.");
  }
  const std::vector<bool> is_sampled = lbr_samples_.FilesInUse(files_.size());
  std::vector<ListedFileId> numbers(files_.size());
  std::vector<File> used;
  for (const auto& [key, id] : ids_) {
    if (!is_sampled[Raw(id)] && files_[Raw(id)].sequences.empty()) continue;
    used.push_back(std::move(files_[Raw(id)]));
    numbers[Raw(id)] = static_cast<ListedFileId>(used.size());
  }
  files_ = std::move(used);
  lbr_samples_.Sort(numbers);
  return Ok();
}

void BranchList::WarnOfSaturation() {
  if (std::ranges::any_of(files_, &SequenceTable::is_saturated, &File::sequences)) {
    context_.diagnostics.Add(kSaturatedCounts, {.count = 0});
  }
}

}  // namespace tracemill
