// The numbers that get confused, each with a type of its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

namespace tracemill {

using Bytes = std::span<const std::byte>;
using MutableBytes = std::span<std::byte>;

enum class FileOffset : uint64_t {};      // In the file being read.
enum class RuntimeAddress : uint64_t {};  // In the recorded process.
enum class ElfAddress : uint64_t {};      // As a binary's symbols and debug info have it.
enum class Nanoseconds : uint64_t {};

template <typename Enum>
  requires std::is_enum_v<Enum>
constexpr auto Raw(Enum value) {
  return static_cast<std::underlying_type_t<Enum>>(value);
}

template <typename T>
concept Position = std::is_same_v<T, FileOffset> || std::is_same_v<T, RuntimeAddress> ||
                   std::is_same_v<T, ElfAddress> || std::is_same_v<T, Nanoseconds>;

// A position moves by a plain distance, and two of one kind differ by one. Both wrap.
template <Position T>
constexpr T operator+(T position, uint64_t distance) {
  return T{Raw(position) + distance};
}
template <Position T>
constexpr T operator-(T position, uint64_t distance) {
  return T{Raw(position) - distance};
}
template <Position T>
constexpr uint64_t operator-(T later, T earlier) {
  return Raw(later) - Raw(earlier);
}

inline Bytes AsBytes(std::string_view text) { return std::as_bytes(std::span(text)); }

inline std::string_view AsText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// What one step of a long job leaves. A step takes some tens of milliseconds at most.
enum class Work : uint8_t { kMore, kDone };

}  // namespace tracemill
