#include "tests/core/containers/packing.h"

#define ZLIB_CONST
#include <zlib.h>

#include <fstream>
#include <iterator>

#include "containers/compressor.h"

namespace tracemill {
namespace {

std::string Deflated(std::string_view text, int window_bits) {
  z_stream stream{};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<const Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace

std::string Gzipped(std::string_view text) { return Deflated(text, MAX_WBITS + 16); }
std::string Zlibbed(std::string_view text) { return Deflated(text, MAX_WBITS); }
std::string RawDeflated(std::string_view text) { return Deflated(text, -MAX_WBITS); }
std::string Zstded(std::string_view text) {
  StringSink frame;
  const auto zstd = Compressor::Zstd(frame, text.size());
  zstd->Write(AsBytes(text));
  zstd->Finish();
  return frame.text();
}

PackedFile PackedFileOf(std::string_view bytes) {
  return {"file", std::make_shared<MemorySource>(AsBytes(bytes))};
}

std::string ContainerFixture(const std::string& name) {
  std::ifstream file(TRACEMILL_FIXTURES_DIR "/containers/" + name, std::ios::binary);
  return {std::istreambuf_iterator(file), {}};
}

std::string NumberedLines(size_t count) {
  std::string text;
  for (size_t number = 0; number < count; ++number) text += "line " + std::to_string(number) + "\n";
  return text;
}

}  // namespace tracemill
