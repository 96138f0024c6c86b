#include "containers/compressor.h"

#include <zstd.h>
#include <zstd_errors.h>

#include <array>
#include <new>

#include "base/error.h"
#include "containers/deflater.h"

namespace tracemill {
namespace {

class GzipCompressor final : public Compressor {
 public:
  explicit GzipCompressor(Sink& out) : out_(out), deflater_(out) {}

  void Write(Bytes chunk) override {
    Begin();
    deflater_.Write(chunk);
  }

  void Finish() override {
    Begin();
    deflater_.Finish();
    const std::array trailer{deflater_.crc(), static_cast<uint32_t>(deflater_.bytes_in())};
    out_.Write(std::as_bytes(std::span(trailer)));
  }

 private:
  // Not in the constructor: a job that fails before it writes must leave standard output empty.
  void Begin() {
    // Deflate; no name and no time; the fastest method; an unknown system.
    static constexpr std::array<uint8_t, 10> kHeader{0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 4, 0xff};
    if (!has_begun_) out_.Write(std::as_bytes(std::span(kHeader)));
    has_begun_ = true;
  }

  Sink& out_;
  Deflater deflater_;
  bool has_begun_ = false;
};

}  // namespace

std::unique_ptr<Compressor> Compressor::Gzip(Sink& out) {
  return std::make_unique<GzipCompressor>(out);
}

std::vector<std::byte> CompressZstd(Bytes input) {
  std::vector<std::byte> frame(ZSTD_compressBound(input.size()));
  const size_t size =
      ZSTD_compress(frame.data(), frame.size(), input.data(), input.size(), ZSTD_CLEVEL_DEFAULT);
  if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation) throw std::bad_alloc();
  TM_CHECK(ZSTD_isError(size) == 0);
  frame.resize(size);
  return frame;
}

}  // namespace tracemill
