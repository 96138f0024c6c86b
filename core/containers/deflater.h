#pragma once

#include <vector>

#include "base/sink.h"
#include "base/types.h"

namespace tracemill {

// Writes one raw deflate stream, giving up some size for speed: it tries one earlier place for
// each match, and uses the fixed Huffman codes. docs/dependencies.md compares it with libraries.
class Deflater {
 public:
  explicit Deflater(Sink& out);

  // Matches do not reach back into earlier calls.
  void Write(Bytes chunk);
  void Finish();

  uint32_t crc() const { return crc_; }
  uint64_t bytes_in() const { return bytes_in_; }
  uint64_t bytes_out() const { return bytes_out_; }

 private:
  class BitWriter;

  void Compress(Bytes piece, BitWriter& bits);
  BitWriter Resume(size_t input_size);
  void Suspend(const BitWriter& bits);

  SinkBuffer out_;
  std::vector<uint16_t> last_seen_;  // By hash: the low bits of a position.
  uint64_t spare_bits_;              // Too few to make a byte.
  unsigned spare_count_;
  uint32_t crc_ = 0;
  uint64_t bytes_in_ = 0;
  uint64_t bytes_out_ = 0;
};

}  // namespace tracemill
