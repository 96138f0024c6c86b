#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "base/error.h"
#include "base/source_cursor.h"

namespace tracemill::art {

// The options of the key text that matter here. Any can be missing.
struct Settings {
  std::string clock;
  std::string vm;
  bool has_overflowed = false;
  std::optional<uint64_t> elapsed_us;
  std::optional<uint64_t> elapsed_ns;
  std::optional<uint64_t> record_count;
  std::optional<int32_t> pid;
};

// What a trace says beside its records, from its key text and from its packets.
class Declarations {
 public:
  // Reads from "*version" through "*end". False if the input ends first.
  Result<bool> ReadKeyText(SourceCursor& in);

  Status AddThread(uint32_t id, std::string_view name);
  Status AddMethodLine(std::string_view line);
  // `columns` are class, name, signature, and perhaps file and line, between tabs.
  Status AddMethod(uint64_t id, std::string_view columns);

  // Empty if the method is not declared, or is declared as two different ones.
  std::string_view MethodColumns(uint64_t id) const;

  const absl::flat_hash_map<uint32_t, std::string_view>& threads() const { return threads_; }
  const Settings& settings() const { return settings_; }
  bool has_key_text() const { return has_key_text_; }
  uint64_t unreadable_lines() const { return unreadable_lines_; }

 private:
  void AddSetting(std::string_view line);
  Status AddThreadLine(std::string_view line);
  Result<std::string_view> Keep(std::string_view text);

  Settings settings_;
  absl::flat_hash_map<uint32_t, std::string_view> threads_;
  absl::flat_hash_map<uint64_t, std::string_view> methods_;
  std::deque<std::string> texts_;
  uint64_t text_size_ = 0;
  bool has_key_text_ = false;
  uint64_t unreadable_lines_ = 0;
};

}  // namespace tracemill::art
