#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/types.h"

namespace tracemill {

// Takes output in chunks. A host that cannot write remembers it, and ends the job after the step.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual void Write(Bytes chunk) = 0;
};

// The output of a job: one file, or several if it begins parts.
class Output : public Sink {
 public:
  // What follows goes to a file of this name, which is a plain name with no folder.
  virtual void BeginPart(std::string_view name) = 0;
};

class StringSink final : public Sink {
 public:
  void Write(Bytes chunk) override { text_ += AsText(chunk); }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

// Gathers small writes into chunks. Call Flush() at the end.
class SinkBuffer {
 public:
  static constexpr size_t kDefaultChunk = size_t{1} << 20;

  explicit SinkBuffer(Sink& sink, size_t chunk_size = kDefaultChunk)
      : sink_(&sink), buffer_(chunk_size), next_(buffer_.data()), end_(next_ + chunk_size) {}
  SinkBuffer(SinkBuffer&&) = default;

  // Room for `size` bytes. Fill some of it, then Commit the end of what was filled.
  char* Reserve(size_t size) {
    if (static_cast<size_t>(end_ - next_) < size) [[unlikely]]
      MakeRoom(size);
    return next_;
  }
  void Commit(char* end) { next_ = end; }

  void Append(std::string_view text) {
    char* const at = Reserve(text.size());
    Commit(at + text.copy(at, text.size()));
  }
  void Append(Bytes bytes) { Append(AsText(bytes)); }

  // The value's own bytes, little-endian.
  template <typename T>
    requires std::is_trivially_copyable_v<T>
  void Put(T value) {
    char* const at = Reserve(sizeof value);
    std::memcpy(at, &value, sizeof value);
    Commit(at + sizeof value);
  }

  void Flush();

 private:
  void MakeRoom(size_t size);

  Sink* sink_;
  std::vector<char> buffer_;
  char* next_;
  char* end_;
};

}  // namespace tracemill
