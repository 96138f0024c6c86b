#include "containers/deflater.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "base/bytes.h"

namespace tracemill {
namespace {

// RFC 1951, sections 3.2.5 and 3.2.6.
constexpr size_t kMaxLength = 258;
constexpr size_t kMaxDistance = 32768;
constexpr unsigned kEndOfBlock = 256;

constexpr size_t kMinLength = 4;
constexpr unsigned kHashBits = 14;
constexpr size_t kPieceSize = size_t{256} << 10;  // Still in the cache when its CRC is taken.

struct Code {
  uint16_t bits;
  uint16_t count;
};

constexpr Code kBlockHeader{0b010, 3};
constexpr Code kLastBlockHeader{0b011, 3};

// Huffman codes go out from their highest bit, and all else from its lowest.
constexpr Code Huffman(unsigned value, unsigned count) {
  return {static_cast<uint16_t>(__builtin_bitreverse32(value) >> (32 - count)),
          static_cast<uint16_t>(count)};
}

constexpr Code SymbolCode(unsigned symbol) {
  if (symbol < 144) return Huffman(0x30 + symbol, 8);
  if (symbol < 256) return Huffman(0x190 + symbol - 144, 9);
  if (symbol < 280) return Huffman(symbol - 256, 7);
  return Huffman(0xc0 + symbol - 280, 8);
}

constexpr Code LengthCode(unsigned length) {
  if (length == kMaxLength) return SymbolCode(285);
  const unsigned value = length - 3;
  const unsigned extra = value < 8 ? 0 : static_cast<unsigned>(std::bit_width(value)) - 3;
  const Code code = SymbolCode(257 + (4 * extra) + (value >> extra));
  return {static_cast<uint16_t>(code.bits | (value & ((1U << extra) - 1)) << code.count),
          static_cast<uint16_t>(code.count + extra)};
}

template <size_t kSize>
constexpr std::array<Code, kSize> Tabulate(unsigned first, auto code_of) {
  std::array<Code, kSize> codes{};
  for (unsigned index = first; index < kSize; ++index) codes[index] = code_of(index);
  return codes;
}

constexpr auto kLiteralCodes = Tabulate<256>(0, SymbolCode);
constexpr auto kLengthCodes = Tabulate<kMaxLength + 1>(3, LengthCode);
constexpr auto kDistanceCodes = Tabulate<30>(0, [](unsigned code) { return Huffman(code, 5); });

uint32_t Hash(uint32_t word) { return (word * 0x9e37'79b1U) >> (32 - kHashBits); }

// How far two places agree, given that they do for kMinLength.
size_t MatchLength(const std::byte* earlier, const std::byte* here, size_t limit) {
  size_t length = kMinLength;
  for (; length + 8 <= limit; length += 8) {
    const uint64_t difference =
        LoadUnchecked<uint64_t>(earlier + length) ^ LoadUnchecked<uint64_t>(here + length);
    if (difference != 0) return length + (static_cast<size_t>(std::countr_zero(difference)) / 8);
  }
  while (length < limit && earlier[length] == here[length]) ++length;
  return length;
}

}  // namespace

// A value of its own, so that the hot loop keeps it in registers.
class Deflater::BitWriter {
 public:
  BitWriter(char* start, uint64_t bits, unsigned count)
      : start_(start), next_(start), bits_(bits), count_(count) {}

  void Put(Code code) { Put(code.bits, code.count); }

  void PutMatch(size_t length, size_t distance) {
    const auto value = static_cast<uint32_t>(distance - 1);
    const auto extra = static_cast<unsigned>(std::bit_width(value | 2)) - 2;
    const uint32_t place =
        kDistanceCodes[(2 * extra) + (value >> extra)].bits | (value & ((1U << extra) - 1)) << 5;
    const Code code = kLengthCodes[length];
    Put(code.bits | place << code.count, code.count + 5 + extra);
  }

  void Put(uint32_t bits, unsigned count) {
    bits_ |= uint64_t{bits} << count_;
    count_ += count;
    std::memcpy(next_, &bits_, sizeof bits_);
    next_ += count_ / 8;
    bits_ >>= count_ & ~7U;
    count_ %= 8;
  }

 private:
  friend class Deflater;

  char* start_;
  char* next_;
  uint64_t bits_;
  unsigned count_;
};

Deflater::Deflater(Sink& out)
    : out_(out),
      last_seen_(size_t{1} << kHashBits),
      spare_bits_(kBlockHeader.bits),
      spare_count_(kBlockHeader.count) {}

void Deflater::Write(Bytes chunk) {
  bytes_in_ += chunk.size();
  while (!chunk.empty()) {
    const Bytes piece = chunk.first(std::min(chunk.size(), kPieceSize));
    BitWriter bits = Resume(piece.size());
    Compress(piece, bits);
    Suspend(bits);
    crc_ = static_cast<uint32_t>(
        crc32_z(crc_, reinterpret_cast<const Bytef*>(piece.data()), piece.size()));
    chunk = chunk.subspan(piece.size());
  }
}

void Deflater::Finish() {
  BitWriter bits = Resume(0);
  bits.Put(SymbolCode(kEndOfBlock));
  bits.Put(kLastBlockHeader);
  bits.Put(SymbolCode(kEndOfBlock));
  bits.Put(0, 7);
  Suspend(bits);
  out_.Flush();
}

[[gnu::always_inline]] void Deflater::Compress(Bytes piece, BitWriter& bits) {
  const std::byte* const text = piece.data();
  uint16_t* const last_seen = last_seen_.data();
  size_t at = 0;
  while (at + kMinLength <= piece.size()) {
    const auto word = LoadUnchecked<uint32_t>(text + at);
    // The entry may be stale. It is only a guess, which the bytes then confirm.
    const uint16_t seen = std::exchange(last_seen[Hash(word)], static_cast<uint16_t>(at));
    const size_t distance = static_cast<uint16_t>(at - seen);
    if (distance - 1 >= std::min(at, kMaxDistance) ||
        LoadUnchecked<uint32_t>(text + at - distance) != word) {
      bits.Put(kLiteralCodes[word & 0xff]);
      ++at;
      continue;
    }
    const size_t length =
        MatchLength(text + at - distance, text + at, std::min(piece.size() - at, kMaxLength));
    bits.PutMatch(length, distance);
    at += length;
  }
  for (const std::byte byte : piece.subspan(at)) bits.Put(kLiteralCodes[Raw(byte)]);
}

Deflater::BitWriter Deflater::Resume(size_t input_size) {
  // No byte takes over nine bits, and each Put stores a whole word.
  return {out_.Reserve(input_size + (input_size / 8) + 32), spare_bits_, spare_count_};
}

void Deflater::Suspend(const BitWriter& bits) {
  out_.Commit(bits.next_);
  bytes_out_ += static_cast<size_t>(bits.next_ - bits.start_);
  spare_bits_ = bits.bits_;
  spare_count_ = bits.count_;
}

}  // namespace tracemill
