#include "tests/core/readers/art/trace_encoder.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "absl/strings/str_cat.h"

namespace tracemill::art {
namespace {

constexpr uint64_t kStartCounter = 987'654'321'000;

std::string Fixed(uint64_t value, size_t size) {
  std::string bytes;
  for (; bytes.size() < size; value >>= 8) bytes += static_cast<char>(value);
  return bytes;
}

std::string Sized(const std::string& text, size_t size_bytes) {
  return Fixed(text.size(), size_bytes) + text;
}

// Both write `value` as its distance from `last`, and move that on.
std::string UnsignedDelta(uint64_t value, uint64_t& last) {
  std::string bytes;
  uint64_t rest = value - std::exchange(last, value);
  for (; rest >= 0x80; rest >>= 7) bytes += static_cast<char>(rest | 0x80);
  return bytes + static_cast<char>(rest);
}

std::string SignedDelta(uint64_t value, uint64_t& last) {
  std::string bytes;
  auto rest = static_cast<int64_t>(value - std::exchange(last, value));
  for (; rest < -0x40 || rest >= 0x40; rest >>= 7) bytes += static_cast<char>(rest | 0x80);
  return bytes + static_cast<char>(rest & 0x7f);
}

class Encoder {
 public:
  Encoder(const MadeTrace& trace, const Encoding& encoding) : trace_(trace), encoding_(encoding) {}

  std::string Classic() const {
    std::string file = KeyText(/*has_tables=*/true) + FixedHeader();
    for (const MadeRecord& record : trace_.records) file += FixedRecord(record);
    return file;
  }

  std::string Streaming() const {
    std::string file = FixedHeader();
    std::set<uint32_t> threads;
    std::set<uint64_t> methods;
    for (const MadeRecord& record : trace_.records) {
      if (trace_.threads.contains(record.thread) && threads.insert(record.thread).second) {
        file += Fixed(0, 2) + '\2' + Fixed(record.thread, 2) +
                Sized(trace_.threads.at(record.thread), 2);
      }
      if (trace_.methods.contains(record.method) && methods.insert(record.method).second) {
        file += Fixed(0, 2) + '\1' + Sized(MethodLine(record.method), 2);
      }
      file += FixedRecord(record);
    }
    if (encoding_.has_summary) file += Fixed(0, 2) + '\3' + Sized(KeyText(/*has_tables=*/true), 4);
    return file;
  }

  // Every other method is declared after its use.
  std::string Packets() const {
    const uint64_t unit = encoding_.counts_nanoseconds || encoding_.frequency != 0 ? 1000 : 1;
    std::string file = Magic() + Fixed(trace_.start_us * unit, 8) +
                       Fixed(encoding_.frequency != 0 ? kStartCounter : 0, 8) +
                       Fixed(encoding_.frequency, 8) + Fixed(0, 2);
    for (const auto& [id, name] : trace_.threads) file += '\0' + Fixed(id, 4) + Sized(name, 2);
    std::string late;
    for (bool is_late = false; const auto& [id, columns] : trace_.methods) {
      (is_late ? late : file) += '\1' + Fixed(id, 8) + Sized(columns + "\n", 2);
      is_late = !is_late;
    }
    for (std::span rest = trace_.records; !rest.empty();) {
      size_t count = 1;
      while (count < rest.size() && rest[count].thread == rest[0].thread) ++count;
      file += '\2' + Fixed(rest[0].thread, 4) + Fixed(count & 0xffff, 3) +
              Sized(Payload(rest.first(count), unit), 4);
      rest = rest.subspan(count);
    }
    file += late;
    if (encoding_.has_summary) file += '\3' + Sized(KeyText(/*has_tables=*/false), 2);
    return file;
  }

 private:
  bool is_dual() const { return encoding_.clock == "dual"; }

  uint64_t MainTime(const MadeRecord& record) const {
    return encoding_.clock == "thread-cpu" ? record.cpu_us : record.wall_us;
  }

  std::string Magic() const {
    return "SLOW" + Fixed(encoding_.version | (encoding_.is_streaming ? 0xf0 : 0), 2);
  }

  std::string FixedHeader() const {
    return Magic() + Fixed(32, 2) + Fixed(trace_.start_us, 8) + Fixed(is_dual() ? 14 : 0, 16);
  }

  std::string FixedRecord(const MadeRecord& record) const {
    return Fixed(record.thread, encoding_.version == 1 ? 1 : 2) +
           Fixed(record.method | std::to_underlying(record.action), 4) +
           (is_dual() ? Fixed(record.cpu_us, 4) : "") + Fixed(MainTime(record), 4);
  }

  std::string MethodLine(uint64_t id) const {
    return absl::StrCat(id == 0 ? "" : "0x", absl::Hex(id), "\t", trace_.methods.at(id), "\n");
  }

  std::string KeyText(bool has_tables) const {
    uint64_t elapsed = 0;
    for (const MadeRecord& record : trace_.records) elapsed = std::max(elapsed, record.wall_us);
    std::string text =
        absl::StrCat("*version\n", encoding_.version, "\nclock=", encoding_.clock, "\n");
    text += encoding_.counts_nanoseconds ? absl::StrCat("elapsed-time-nsec=", elapsed * 1000, "\n")
                                         : absl::StrCat("elapsed-time-usec=", elapsed, "\n");
    if (!encoding_.is_streaming)
      absl::StrAppend(&text, "num-method-calls=", trace_.records.size(), "\n");
    text += trace_.settings;
    if (has_tables) {
      text += "*threads\n";
      for (const auto& [id, name] : trace_.threads) absl::StrAppend(&text, id, "\t", name, "\n");
      text += "*methods\n";
      for (const auto& [id, columns] : trace_.methods) text += MethodLine(id);
    }
    return text + "*end\n";
  }

  std::string Payload(std::span<const MadeRecord> records, uint64_t unit) const {
    std::string bytes;
    uint64_t method = 0;
    uint64_t time = 0;
    uint64_t cpu = 0;
    for (const MadeRecord& record : records) {
      const unsigned action = std::to_underlying(record.action);
      if (encoding_.frequency == 0) {
        bytes += SignedDelta(record.method | action, method);
        bytes += UnsignedDelta(MainTime(record) * unit, time);
      } else {
        bytes += SignedDelta(Counter(MainTime(record)) << 2 | action, time);
      }
      if (is_dual()) bytes += UnsignedDelta(record.cpu_us * unit, cpu);
      if (encoding_.frequency != 0 && action == 0) bytes += SignedDelta(record.method, method);
    }
    return bytes;
  }

  uint64_t Counter(uint64_t microseconds) const {
    if (encoding_.frequency == 1) return microseconds * 1000;
    return kStartCounter + (microseconds * (encoding_.frequency / 1'000'000));
  }

  const MadeTrace& trace_;
  const Encoding& encoding_;
};

}  // namespace

const std::vector<Encoding>& AllEncodings() {
  static const std::vector<Encoding> kEncodings = {
      {"v1-cpu", 1, "thread-cpu"},
      {"v2-wall", 2, "wall"},
      {"v3", 3, "dual"},
      {"v2-streaming-wall", 2, "wall", true},
      {"v2-streaming-cpu", 2, "thread-cpu", true},
      {"v3-streaming", 3, "dual", true},
      {"v4-method-first-us-cpu", 4, "thread-cpu"},
      {"v4-method-first-ns-wall", 4, "wall", true, true},
      {"v5-method-first-us", 5, "dual"},
      {"v5-method-first-ns", 5, "dual", true, true},
      {"v4-time-first-wall", 4, "wall", false, true, 2'500'000'000},
      {"v4-time-first-cpu", 4, "thread-cpu", false, true, 1},
      {"v5-time-first", 5, "dual", true, true, 26'000'000},
  };
  return kEncodings;
}

Encoding EncodingNamed(const std::string& name) {
  return *std::ranges::find(AllEncodings(), name, &Encoding::name);
}

std::string Encode(const MadeTrace& trace, const Encoding& encoding) {
  const Encoder encoder(trace, encoding);
  if (encoding.version >= 4) return encoder.Packets();
  return encoding.is_streaming ? encoder.Streaming() : encoder.Classic();
}

}  // namespace tracemill::art
