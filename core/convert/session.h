#pragma once

#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostics.h"
#include "base/error.h"
#include "base/scratch.h"
#include "containers/packed_file.h"
#include "readers/reader.h"
#include "symbols/symbol_store.h"

namespace tracemill {

enum class FileRole : uint8_t { kRecording, kSymbols, kAny };

struct Recording {
  uint32_t id;
  PackedFile file;
  const InputFormat* format;
  // Kept from the first job that reads it, so that a file is unpacked once.
  std::shared_ptr<Source> content;
  Diagnostics unpacking;
};

// What a file turned out to be. An archive can hold recordings and symbols at once.
struct FileContents {
  std::vector<const Recording*> recordings;
  std::string_view symbols;  // Their kind, for people; empty if there are none.
};

// The files that a user has given. Any number of jobs can run on them, and it outlives those.
class Session {
 public:
  static constexpr size_t kMaxTextSize = size_t{64} << 20;

  explicit Session(Storage* storage = nullptr) : scratch_(storage), symbols_(scratch_) {}

  // Tells by content what a file is. Fails if it has nothing for the role.
  Result<FileContents> Add(const PackedFile& file, FileRole role);

  // The whole of a small text file, unpacked.
  Result<std::string> ReadText(const PackedFile& file);

  Recording* FindRecording(uint32_t id) {
    return id < recordings_.size() ? &recordings_[id] : nullptr;
  }
  Scratch& scratch() { return scratch_; }
  SymbolStore& symbols() { return symbols_; }
  const Diagnostics& diagnostics() const { return diagnostics_; }

 private:
  Result<FileContents> Identify(const PackedFile& file, FileRole role);
  Result<FileContents> IdentifyArchive(const PackedFile& file);
  bool AddRecording(const PackedFile& file, Bytes head, FileContents& contents);

  Scratch scratch_;
  SymbolStore symbols_;
  Diagnostics diagnostics_;
  std::deque<Recording> recordings_;
};

// Puts a file's name before the cause.
Error InFile(std::string_view name, Error error);

}  // namespace tracemill
