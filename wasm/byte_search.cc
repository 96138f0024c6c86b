// memchr and memcmp with SIMD, in place of the C library's, which go by bytes or words. Every
// string_view search and comparison ends in one of them.
#include <wasm_simd128.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace {

constexpr size_t kVector = sizeof(v128_t);

template <typename Word>
Word Load(const uint8_t* at) {
  Word word;
  std::memcpy(&word, at, sizeof word);
  return word;
}

// The index of the first byte that differs in one Word or vector; its size if none does.
template <typename Word>
size_t FirstDifference(const uint8_t* a, const uint8_t* b) {
  if constexpr (sizeof(Word) == kVector) {
    return std::countr_one(wasm_i8x16_bitmask(wasm_i8x16_eq(wasm_v128_load(a), wasm_v128_load(b))));
  } else {
    return std::countr_zero(static_cast<Word>(Load<Word>(a) ^ Load<Word>(b))) / 8;
  }
}

// `size` is at least one Word. The last Word overlaps the one before, so nothing is read beyond.
template <typename Word>
int CompareBy(const uint8_t* a, const uint8_t* b, size_t size) {
  const size_t last = size - sizeof(Word);
  for (size_t at = 0;; at += sizeof(Word)) {
    if (at > last) at = last;
    const size_t index = FirstDifference<Word>(a + at, b + at);
    if (index < sizeof(Word)) return a[at + index] - b[at + index];
    if (at == last) return 0;
  }
}

}  // namespace

extern "C" [[clang::noinline]] int memcmp(const void* left, const void* right, size_t size) {
  const auto* a = static_cast<const uint8_t*>(left);
  const auto* b = static_cast<const uint8_t*>(right);
  if (size >= kVector) return CompareBy<v128_t>(a, b, size);
  if (size >= 8) return CompareBy<uint64_t>(a, b, size);
  if (size >= 4) return CompareBy<uint32_t>(a, b, size);
  return size > 0 ? CompareBy<uint8_t>(a, b, size) : 0;
}

extern "C" [[clang::noinline]] void* memchr(const void* bytes, int wanted, size_t size) {
  auto* at = static_cast<uint8_t*>(const_cast<void*>(bytes));
  const auto byte = static_cast<uint8_t>(wanted);
  const v128_t pattern = wasm_u8x16_splat(byte);
  for (; size >= kVector; at += kVector, size -= kVector) {
    const uint32_t matches = wasm_i8x16_bitmask(wasm_i8x16_eq(wasm_v128_load(at), pattern));
    if (matches != 0) return at + std::countr_zero(matches);
  }
  for (; size > 0; ++at, --size) {
    if (*at == byte) return at;
  }
  return nullptr;
}
