// The host's files as the core's Source, Output and Storage. worker/host.ts has their other side.
// Offsets cross as doubles, which are exact far beyond any file's size.
#pragma once

#include <emscripten/val.h>

#include <string>
#include <utility>

#include "base/scratch.h"
#include "base/sink.h"
#include "base/source.h"

namespace tracemill {

// A Uint8Array on the module's memory. It is void once the memory grows.
inline emscripten::val ViewOf(Bytes bytes) {
  return emscripten::val(
      emscripten::typed_memory_view(bytes.size(), reinterpret_cast<const uint8_t*>(bytes.data())));
}

class HostSource final : public Source {
 public:
  explicit HostSource(emscripten::val file)
      : file_(std::move(file)), size_(static_cast<uint64_t>(file_["size"].as<double>())) {}

  uint64_t size() const override { return size_; }

  size_t ReadAt(FileOffset offset, MutableBytes into) override {
    into = into.first(static_cast<size_t>(Available(offset, into.size())));
    if (into.empty()) return 0;
    return file_.call<uint32_t>("read", static_cast<double>(offset), ViewOf(into));
  }

 private:
  emscripten::val file_;
  uint64_t size_;
};

class HostOutput final : public Output {
 public:
  explicit HostOutput(emscripten::val output) : output_(std::move(output)) {}

  void Write(Bytes chunk) override { output_.call<void>("write", ViewOf(chunk)); }
  void BeginPart(std::string_view name) override {
    output_.call<void>("beginPart", std::string(name));
  }

 private:
  emscripten::val output_;
};

class HostStorage final : public Storage {
 public:
  explicit HostStorage(emscripten::val storage) : storage_(std::move(storage)) {}

  void WriteAt(FileOffset offset, Bytes bytes) override {
    storage_.call<void>("write", static_cast<double>(offset), ViewOf(bytes));
  }

  size_t ReadAt(FileOffset offset, MutableBytes into) override {
    return storage_.call<uint32_t>("read", static_cast<double>(offset), ViewOf(into));
  }

 private:
  emscripten::val storage_;
};

}  // namespace tracemill
