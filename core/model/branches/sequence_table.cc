#include "model/branches/sequence_table.h"

#include <algorithm>

namespace tracemill {
namespace {

constexpr uint32_t kWordBits = 64;
// A batch is taken to reach most cache lines of an array that has fewer entries for each of its
// own.
constexpr size_t kEntriesWorthFetching = 16;

}  // namespace

inline bool SequenceTable::Entry::operator<(const Entry& other) const {
  const bool is_as_long = bit_count == other.bit_count;
  if (other.long_bits != nullptr && is_as_long && word == other.word) [[unlikely]]
    return *long_bits < *other.long_bits;
  // With no branch, as the outcome cannot be predicted.
  return (int{bit_count < other.bit_count} | (int{is_as_long} & int{word < other.word})) != 0;
}

// Wasm has no instruction for it. These loads overlap, where those of a search wait for each other.
inline void SequenceTable::Start::Prefetch() const {
  for (size_t index = 0; index < sorted; index += 2) {
    [[maybe_unused]] const uint32_t loaded =
        *static_cast<const volatile uint32_t*>(&entries[index].bit_count);
  }
}

// As std::lower_bound, which branches on each comparison. Some entry is sorted.
inline size_t SequenceTable::Start::LowerBound(const Entry& entry) const {
  size_t first = 0;
  for (size_t left = sorted; left > 1; left -= left / 2) {
    first += left / 2 * size_t{entries[first + left / 2 - 1] < entry};
  }
  return first + size_t{entries[first] < entry};
}

inline void SequenceTable::Start::Add(const Entry& entry, size_t& guess) {
  if (guess >= sorted || !entries[guess].HasBitsOf(entry)) {
    if (sorted == entries.size() && (sorted == 0 || entries.back() < entry)) {
      guess = ++sorted;
      return entries.push_back(entry);
    }
    guess = LowerBound(entry);
    if (guess == sorted || !entries[guess].HasBitsOf(entry)) return entries.push_back(entry);
  }
  entries[guess].count = SaturatingAdd(entries[guess].count, entry.count);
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
    if (start.sorted < batch.size() * kEntriesWorthFetching) start.Prefetch();
    for (size_t guess = 0; next < batch.size() && batch[next].address == address; ++next) {
      start.Add(EntryOf(batch[next]), guess);
    }
    if (start.entries.size() > start.sorted + start.sorted / 2) start.Sort();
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
