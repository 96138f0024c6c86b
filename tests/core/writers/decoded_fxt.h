#pragma once

#include <gtest/gtest.h>

#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/byte_reader.h"
#include "base/error.h"
#include "base/text.h"

namespace tracemill {

inline uint64_t Bits(uint64_t word, unsigned first, unsigned count) {
  return word >> first & ((uint64_t{1} << count) - 1);
}

// Reads a file by the format's specification, and fails the test on any fault.
class Decoded {
 public:
  explicit Decoded(const Result<std::string>& file) {
    ByteReader in(AsBytes(file.value()));
    EXPECT_EQ(in.Read<uint64_t>(), 0x0016547846040010U);
    while (!in.empty()) {
      const auto head = in.Read<uint64_t>();
      ByteReader body(in.Take(Bits(head, 4, 12) - 1, 8));
      ReadRecord(head, body);
      EXPECT_TRUE(in.ok() && body.ok());
    }
  }

  std::vector<std::string> events;  // "pid/tid B name@time", "pid/tid E@time key=value".
  std::vector<std::string> names;   // "koid name key=value".
  std::vector<uint64_t> ids;        // Of counters and async events.

 private:
  // Those with a last word have a longer name.
  static constexpr std::string_view kEventKinds[] = {"I",        "counter", "B",    "E",
                                                     "complete", "start",   "step", "finish"};

  void ReadRecord(uint64_t head, ByteReader& body) {
    const uint64_t type = Bits(head, 0, 4);
    if (type == 2) strings_[Bits(head, 16, 15)] = Text(0x8000 | Bits(head, 32, 15), body);
    if (type == 3) {
      const auto pid = body.Read<uint64_t>();
      threads_[Bits(head, 16, 8)] = absl::StrCat(pid, "/", body.Read<uint64_t>());
    }
    if (type == 4) {
      const auto time = body.Read<uint64_t>();
      Text(Bits(head, 32, 16), body);
      const std::string name = Text(Bits(head, 48, 16), body);
      const std::string_view kind = kEventKinds[Bits(head, 16, 3)];
      events.push_back(absl::StrCat(threads_.at(Bits(head, 24, 8)), " ", kind,
                                    name.empty() ? "" : " ", name, "@", time,
                                    Arguments(Bits(head, 20, 4), body)));
      if (kind.size() > 1) ids.push_back(body.Read<uint64_t>());
    }
    if (type == 8) ReadScheduling(head, body);
    if (type == 7) {
      const auto koid = body.Read<uint64_t>();
      const std::string name = Text(Bits(head, 24, 16), body);
      names.push_back(absl::StrCat(koid, " ", name, Arguments(Bits(head, 40, 4), body)));
    }
    if (type > 1) EXPECT_TRUE(body.empty());
  }

  void ReadScheduling(uint64_t head, ByteReader& body) {
    const auto time = body.Read<uint64_t>();
    std::string tids = absl::StrCat(body.Read<uint64_t>());
    const bool is_switch = Bits(head, 60, 4) == 1;
    if (is_switch) absl::StrAppend(&tids, ":", Bits(head, 36, 4), ">", body.Read<uint64_t>());
    events.push_back(absl::StrCat("cpu", Bits(head, 20, 16), is_switch ? " switch " : " wake ",
                                  tids, "@", time, Arguments(Bits(head, 16, 4), body)));
  }

  std::string Value(uint64_t head, ByteReader& in) {
    const uint64_t type = Bits(head, 0, 4);
    if (type == 1) return absl::StrCat(static_cast<int32_t>(head >> 32));
    if (type == 6) return absl::StrCat("'", Text(Bits(head, 32, 16), in), "'");
    return absl::StrCat(type == 2 ? head >> 32 : in.Read<uint64_t>());
  }

  std::string Text(uint64_t reference, ByteReader& in) {
    if (reference < 0x8000) return reference == 0 ? "" : strings_.at(reference);
    const uint64_t size = reference & 0x7fff;
    const std::string_view text = in.TakeText((size + 7) / 8 * 8).substr(0, size);
    EXPECT_TRUE(IsValidUtf8(text));
    return std::string(text);
  }

  std::string Arguments(uint64_t count, ByteReader& in) {
    std::string text;
    for (; count > 0; --count) {
      const auto head = in.Read<uint64_t>();
      const std::string name = Text(Bits(head, 16, 16), in);
      absl::StrAppend(&text, " ", name, "=", Value(head, in));
    }
    return text;
  }

  std::map<uint64_t, std::string> strings_;
  std::map<uint64_t, std::string> threads_;
};

}  // namespace tracemill
