#include "model/branches/sequence_table.h"

#include <algorithm>

namespace tracemill {
namespace {

constexpr uint32_t kWordBits = 64;
constexpr size_t kMostScanned = 96;

}  // namespace

inline bool SequenceTable::Entry::operator<(const Entry& other) const {
  if (bit_count != other.bit_count) return bit_count < other.bit_count;
  if (word != other.word) return word < other.word;
  return long_bits != other.long_bits && *long_bits < *other.long_bits;
}

[[gnu::always_inline]] inline size_t SequenceTable::Start::Find(const Entry& entry) const {
  const Entry* const first = entries.data();
  const Entry* const end = first + entries.size();
  const Entry* found = first;
  if (entries.size() <= kMostScanned) {
    while (found != end && !found->HasBitsOf(entry)) ++found;
  } else {
    found = std::lower_bound(first, first + sorted, entry);
    if (found != end && !found->HasBitsOf(entry)) found = end;
  }
  return static_cast<size_t>(found - first);
}

[[gnu::always_inline]] inline void SequenceTable::Start::Add(const Entry& entry, size_t& guess) {
  if (guess >= entries.size() || !entries[guess].HasBitsOf(entry)) {
    const bool is_last = sorted == entries.size() && (sorted == 0 || entries.back() < entry);
    guess = is_last ? sorted++ : Find(entry);
  }
  if (guess == entries.size()) {
    entries.push_back(entry);
  } else {
    entries[guess].count = SaturatingAdd(entries[guess].count, entry.count);
  }
  ++guess;
}

void SequenceTable::Start::Sort() {
  if (sorted == entries.size()) return;
  const auto first_new = entries.begin() + static_cast<ptrdiff_t>(sorted);
  std::sort(first_new, entries.end());
  std::inplace_merge(entries.begin(), first_new, entries.end());
  sorted = 0;
  for (const Entry& entry : entries) {
    if (sorted > 0 && entries[sorted - 1].HasBitsOf(entry)) {
      entries[sorted - 1].count = SaturatingAdd(entries[sorted - 1].count, entry.count);
    } else {
      entries[sorted++] = entry;
    }
  }
  entries.resize(sorted);
}

inline SequenceTable::Entry SequenceTable::EntryOf(const Sequence& sequence) {
  Entry entry{.count = sequence.count, .bit_count = sequence.bit_count};
  for (size_t index = std::min(sequence.bits.size(), sizeof entry.word); index-- > 0;) {
    entry.word = entry.word << 8 | std::to_integer<uint64_t>(sequence.bits[index]);
  }
  if (entry.bit_count < kWordBits) entry.word &= (uint64_t{1} << entry.bit_count) - 1;
  if (entry.bit_count > kWordBits) [[unlikely]] {
    scratch_ = AsText(sequence.bits);
    scratch_.back() = static_cast<char>(scratch_.back() & 0xff >> (-entry.bit_count % 8));
    entry.long_bits = &*long_bits_.insert(scratch_).first;
  }
  return entry;
}

void SequenceTable::Add(std::span<const Sequence> batch) {
  for (size_t next = 0; next < batch.size();) {
    const uint64_t address = batch[next].address;
    Start& start = starts_[address];
    if (start.entries.empty() && batch.back().address == address) {
      start.entries.reserve(batch.size() - next);
    }
    for (size_t guess = 0; next < batch.size() && batch[next].address == address; ++next) {
      start.Add(EntryOf(batch[next]), guess);
    }
    if (start.entries.size() > std::max(kMostScanned, start.sorted + start.sorted / 2))
      start.Sort();
  }
}

std::vector<uint64_t> SequenceTable::SortedAddresses() const {
  std::vector<uint64_t> addresses;
  addresses.reserve(starts_.size());
  for (const auto& [address, start] : starts_) addresses.push_back(address);
  std::ranges::sort(addresses);
  return addresses;
}

void SequenceTable::SequencesAt(uint64_t address, std::vector<Sequence>& sequences) {
  Start& start = starts_.at(address);
  start.Sort();
  sequences.clear();
  for (const Entry& entry : start.entries) {
    const Bytes bits = entry.long_bits != nullptr ? AsBytes(*entry.long_bits)
                                                  : Bytes(std::as_bytes(std::span(&entry.word, 1)));
    sequences.push_back(
        {address, bits.first((entry.bit_count + 7) / 8), entry.bit_count, entry.count});
    is_saturated_ |= entry.count == kMaxBranchCount;
  }
}

}  // namespace tracemill
