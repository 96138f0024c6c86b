// Writes perf.data files as the three recorders do. It shares no code with the reader.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tracemill::made {

std::string U16(uint16_t value);
std::string U32(uint32_t value);
std::string U64(uint64_t value);
std::string U64s(const std::vector<uint64_t>& values);
std::string Padded(std::string_view text);  // With a NUL, to a multiple of 8.
std::string Sized(std::string_view text);   // The same, after its size.

// Protobuf fields.
std::string NumberField(unsigned field, uint64_t value);
std::string BytesField(unsigned field, std::string_view bytes);

inline constexpr uint64_t kInKernel = -uint64_t{128};
inline constexpr uint64_t kInUser = -uint64_t{512};
inline constexpr uint64_t kDeferred = -uint64_t{640};
inline constexpr uint64_t kInGuest = -uint64_t{2560};

inline constexpr uint64_t kReadField = 1 << 4;
inline constexpr uint64_t kPeriodField = 1 << 8;
inline constexpr uint64_t kBranchField = 1 << 11;

enum class Recorder : uint8_t { kPerf, kSimpleperf, kHiperf };

// Its id is its index plus one.
struct Event {
  uint32_t type = 1;  // With config 0, cpu-clock.
  uint64_t config = 0;
  uint64_t fields = kPeriodField;  // Beside identifier, IP, tid, time, CPU and chain.
  uint64_t read_format = 0;
  uint64_t branch_type = 0;
};

struct Sample {
  std::vector<uint64_t> chain;  // Its first address is also the IP, and its first marker the mode.
  uint32_t pid = 100;
  std::optional<uint32_t> tid;
  uint64_t period = 1000;
  size_t event = 0;
  std::optional<uint64_t> ip;
  std::string counters;
  std::string tail;  // What follows the chain.
  bool omits_chain = false;
};

struct Map {
  std::string path;
  uint64_t start;
  uint64_t length = 0x1000;
  uint64_t offset = 0;
  uint32_t pid = 100;
  bool is_jit = false;
};

struct Symbol {
  uint64_t address;
  uint32_t length;
  std::string name;
};

// simpleperf's numbers.
enum class FileKind : uint8_t { kKernel, kModule, kElf, kDex, kSymbolMap };

class RecordingBuilder {
 public:
  explicit RecordingBuilder(Recorder recorder = Recorder::kPerf, std::vector<Event> events = {{}});

  // Sets the time of the next record. Each record adds one.
  RecordingBuilder& At(uint64_t time);

  void AddRecord(uint32_t type, uint16_t misc, std::string_view body, uint32_t tid = 100);
  void AddName(uint32_t pid, uint32_t tid, std::string_view name, bool is_exec = false);
  void AddFork(uint32_t pid, uint32_t tid, uint32_t parent);
  void AddMap(const Map& map);
  void AddKernelMap(const Map& map);
  void AddSample(const Sample& sample);
  void EndRound() { AddRecord(68, 0, ""); }

  // Replaces the records so far with records of `type`, 81 or 83, that hold `piece` bytes each.
  void Compress(uint32_t type, size_t piece);

  void AddSymbols(std::string_view path, FileKind kind, const std::vector<Symbol>& symbols);
  void AddBuildId(std::string_view path, std::string_view id, bool is_kernel = false);
  void AddMeta(std::string_view key, std::string_view value);

  std::string File() const;
  std::string Pipe() const;

  std::string records;
  std::map<unsigned, std::string> features;
  bool uses_old_file_feature = false;

 private:
  std::string AttrOf(const Event& event) const;
  void AddMap(const Map& map, uint16_t misc);

  Recorder recorder_;
  std::vector<Event> events_;
  uint64_t time_ = 1;
  uint32_t hiperf_files_ = 0;
};

}  // namespace tracemill::made
