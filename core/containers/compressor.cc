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

class ZstdCompressor final : public Compressor {
 public:
  ZstdCompressor(Sink& out, uint64_t size) : out_(out) {
    if (!stream_) throw std::bad_alloc();
    Check(ZSTD_CCtx_setPledgedSrcSize(stream_.get(), size));
  }

  void Write(Bytes chunk) override {
    ZSTD_inBuffer input{chunk.data(), chunk.size(), 0};
    while (input.pos < input.size) Run(input, ZSTD_e_continue);
  }

  void Finish() override {
    ZSTD_inBuffer nothing{};
    while (Run(nothing, ZSTD_e_end) > 0) continue;
    out_.Flush();
  }

 private:
  static size_t Check(size_t result) {
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation) throw std::bad_alloc();
    TM_CHECK(ZSTD_isError(result) == 0);
    return result;
  }

  // Returns 0 if the library holds nothing more to write.
  size_t Run(ZSTD_inBuffer& input, ZSTD_EndDirective mode) {
    char* const room = out_.Reserve(ZSTD_CStreamOutSize());
    ZSTD_outBuffer output{room, ZSTD_CStreamOutSize(), 0};
    const size_t left = Check(ZSTD_compressStream2(stream_.get(), &output, &input, mode));
    out_.Commit(room + output.pos);
    return left;
  }

  SinkBuffer out_;
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> stream_{ZSTD_createCCtx(), ZSTD_freeCCtx};
};

}  // namespace

std::unique_ptr<Compressor> Compressor::Gzip(Sink& out) {
  return std::make_unique<GzipCompressor>(out);
}

std::unique_ptr<Compressor> Compressor::Zstd(Sink& out, uint64_t size) {
  return std::make_unique<ZstdCompressor>(out, size);
}

}  // namespace tracemill
