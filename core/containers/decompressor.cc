#include "containers/decompressor.h"

#define ZLIB_CONST
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <new>
#include <utility>

#include "absl/strings/str_cat.h"

namespace tracemill {
namespace {

// As `new` does. Were it taken for damage, a sound file would give only a part of its content.
void RequireMemory(bool has_memory) {
  if (!has_memory) throw std::bad_alloc();
}

class Inflater final : public Decompressor {
 public:
  explicit Inflater(Codec codec) : is_gzip_(codec == Codec::kGzip) {
    const int wrapped = is_gzip_ ? MAX_WBITS + 16 : MAX_WBITS;
    const int code = inflateInit2(&stream_, codec == Codec::kRawDeflate ? -MAX_WBITS : wrapped);
    RequireMemory(code != Z_MEM_ERROR);
    TM_CHECK(code == Z_OK);
  }
  ~Inflater() override { inflateEnd(&stream_); }

 private:
  Progress Decode(Bytes input, MutableBytes output) override {
    constexpr size_t kMaxPiece = size_t{1} << 30;  // zlib counts in 32 bits.
    const auto in_size = static_cast<uInt>(std::min(input.size(), kMaxPiece));
    const auto out_size = static_cast<uInt>(std::min(output.size(), kMaxPiece));
    stream_.next_in = reinterpret_cast<const Bytef*>(input.data());
    stream_.avail_in = in_size;
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = out_size;
    const int code = inflate(&stream_, Z_NO_FLUSH);
    RequireMemory(code != Z_MEM_ERROR);
    const bool is_sound = code == Z_OK || code == Z_STREAM_END || code == Z_BUF_ERROR;
    return {.taken = in_size - stream_.avail_in,
            .given = out_size - stream_.avail_out,
            .at_end = code == Z_STREAM_END,
            .fault = is_sound ? Fault::kNone : Fault::kCorrupt};
  }

  bool Restart(uint8_t first_byte) override {
    return is_gzip_ && first_byte == 0x1f && inflateReset(&stream_) == Z_OK;
  }

  bool is_gzip_;
  z_stream stream_{};
};

class ZstdDecompressor final : public Decompressor {
 public:
  ZstdDecompressor() : context_(ZSTD_createDCtx()) {
    RequireMemory(context_ != nullptr);
    ZSTD_DCtx_setParameter(context_, ZSTD_d_windowLogMax, kMaxWindowLog);
  }
  ~ZstdDecompressor() override { ZSTD_freeDCtx(context_); }

 private:
  // A call that fails does not say how much it had written. So none both gives out one block and
  // looks at the next, and what came before the damage is kept.
  Progress Decode(Bytes input, MutableBytes output) override {
    if (!is_drained_) {
      const Progress held = Call({}, output);
      if (held.given > 0 || held.at_end || held.fault != Fault::kNone) return held;
    }
    // Calls that do nothing are counted, and too many in a row are an error.
    if (input.empty()) return {};
    return Call(input.first(std::min(input.size(), wanted_)), output);
  }

  Progress Call(Bytes input, MutableBytes output) {
    ZSTD_inBuffer in{input.data(), input.size(), 0};
    ZSTD_outBuffer out{output.data(), output.size(), 0};
    const size_t code = ZSTD_decompressStream(context_, &out, &in);
    if (ZSTD_isError(code) != 0) return {.fault = FaultOf(ZSTD_getErrorCode(code))};
    // The library asks for a block together with the header of the next.
    constexpr size_t kBlockHeaderSize = 3;
    wanted_ = code > kBlockHeaderSize ? code - kBlockHeaderSize : std::max<size_t>(code, 1);
    is_drained_ = out.pos < out.size || code == 0;
    return {.taken = in.pos, .given = out.pos, .at_end = code == 0};
  }

  static Fault FaultOf(ZSTD_ErrorCode code) {
    RequireMemory(code != ZSTD_error_memory_allocation);
    if (code == ZSTD_error_frameParameter_windowTooLarge) return Fault::kLargeWindow;
    return code == ZSTD_error_dictionary_wrong ? Fault::kUnsupported : Fault::kCorrupt;
  }

  // A frame, or one of the sixteen kinds that are skipped.
  bool Restart(uint8_t first_byte) override { return first_byte == 0x28 || first_byte >> 4 == 5; }

  ZSTD_DCtx* context_;
  size_t wanted_ = 1;
  bool is_drained_ = true;
};

class XzDecompressor final : public Decompressor {
 public:
  XzDecompressor() { TM_CHECK(Start()); }
  ~XzDecompressor() override { lzma_end(&stream_); }

 private:
  bool Start() {
    constexpr uint64_t kBesideWindow = 1 << 20;
    constexpr uint64_t kMemoryLimit = (1U << kMaxWindowLog) + kBesideWindow;
    return FaultOf(lzma_stream_decoder(&stream_, kMemoryLimit, 0)) == Fault::kNone;
  }

  static Fault FaultOf(lzma_ret code) {
    RequireMemory(code != LZMA_MEM_ERROR);
    if (code == LZMA_OK || code == LZMA_STREAM_END || code == LZMA_BUF_ERROR) return Fault::kNone;
    if (code == LZMA_MEMLIMIT_ERROR) return Fault::kLargeWindow;
    return code == LZMA_OPTIONS_ERROR ? Fault::kUnsupported : Fault::kCorrupt;
  }

  Progress Decode(Bytes input, MutableBytes output) override {
    stream_.next_in = reinterpret_cast<const uint8_t*>(input.data());
    stream_.avail_in = input.size();
    stream_.next_out = reinterpret_cast<uint8_t*>(output.data());
    stream_.avail_out = output.size();
    const lzma_ret code = lzma_code(&stream_, LZMA_RUN);
    return {.taken = input.size() - stream_.avail_in,
            .given = output.size() - stream_.avail_out,
            .at_end = code == LZMA_STREAM_END,
            .fault = FaultOf(code)};
  }

  bool Restart(uint8_t first_byte) override { return first_byte == 0xfd && Start(); }

  lzma_stream stream_{};
};

Failure Unreadable(Codec codec, std::string_view why) {
  return Fail(absl::StrCat("the ", CodecName(codec), " data ", why),
              "The file is damaged. Copy it again, as binary data.");
}

}  // namespace

std::string_view CodecName(Codec codec) {
  switch (codec) {
    case Codec::kGzip:
      return "gzip";
    case Codec::kZlib:
      return "zlib";
    case Codec::kRawDeflate:
      return "deflate";
    case Codec::kZstd:
      return "zstd";
    case Codec::kXz:
      return "xz";
  }
  std::unreachable();
}

std::unique_ptr<Decompressor> Decompressor::Create(Codec codec) {
  if (codec == Codec::kZstd) return std::make_unique<ZstdDecompressor>();
  if (codec == Codec::kXz) return std::make_unique<XzDecompressor>();
  return std::make_unique<Inflater>(codec);
}

size_t Decompressor::Run(Bytes& input, MutableBytes output) {
  size_t filled = 0;
  while (fault_ == Fault::kNone && filled < output.size()) {
    if (state_ == State::kBetween) {
      input = input.subspan(std::min(AsText(input).find_first_not_of('\0'), input.size()));
      if (input.empty()) break;
      if (!Restart(static_cast<uint8_t>(input.front()))) {
        fault_ = Fault::kStrayBytes;
        break;
      }
    }
    const Progress progress = Decode(input, output.subspan(filled));
    input = input.subspan(progress.taken);
    filled += progress.given;
    fault_ = progress.fault;
    state_ = progress.at_end ? State::kBetween : State::kOpen;
    if (progress.taken == 0 && progress.given == 0 && !progress.at_end) break;
  }
  return filled;
}

Status CheckSupported(Codec codec, Decompressor::Fault fault) {
  if (fault == Decompressor::Fault::kUnsupported) {
    return Fail(absl::StrCat("the ", CodecName(codec),
                             " data needs a dictionary or a filter that Tracemill does not have"),
                "Decompress the file first.");
  }
  if (fault != Decompressor::Fault::kLargeWindow) return Ok();
  return Fail(absl::StrCat("the ", CodecName(codec), " data needs a window over the limit of ",
                           1U << (Decompressor::kMaxWindowLog - 20), " MiB"),
              "Decompress the file first, or compress it with the default window.");
}

Result<std::vector<std::byte>> Decompress(Codec codec, Bytes input, size_t max_size) {
  const auto decompressor = Decompressor::Create(codec);
  std::vector<std::byte> bytes;
  size_t filled = 0;
  const uint64_t first_guess = (uint64_t{input.size()} * 4) + 4096;
  while (filled == bytes.size() && filled < max_size) {
    const uint64_t room = std::max(first_guess, uint64_t{filled} * 2);
    bytes.resize(static_cast<size_t>(std::min<uint64_t>(room, max_size)));
    filled += decompressor->Run(input, MutableBytes(bytes).subspan(filled));
  }
  if (std::byte more{}; decompressor->Run(input, {&more, 1}) > 0) {
    return Unreadable(codec, absl::StrCat("holds more than the limit of ", max_size, " bytes"));
  }
  TM_TRY(CheckSupported(codec, decompressor->fault()));
  if (decompressor->fault() == Decompressor::Fault::kCorrupt) {
    return Unreadable(codec, "is damaged");
  }
  if (decompressor->state() == Decompressor::State::kOpen) return Unreadable(codec, "is cut short");
  bytes.resize(filled);
  return bytes;
}

}  // namespace tracemill
