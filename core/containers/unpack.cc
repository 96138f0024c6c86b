#include "containers/unpack.h"

#include <utf8/unchecked.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "base/byte_reader.h"
#include "containers/decompressor.h"
#include "containers/wrapping.h"

namespace tracemill {
namespace {

constexpr size_t kBulkWindow = size_t{1} << 20;
constexpr size_t kStepSize = size_t{4} << 20;

constexpr Problem kCut{"unpack.cut", Severity::kWarning,
                       "the compressed data is cut short, and was read as far as it goes",
                       "If the original is longer, copy it again."};
constexpr Problem kCorrupt{
    "unpack.damaged", Severity::kWarning,
    "the compressed data is damaged, so some of what was read may be missing or wrong",
    "Copy the file again, as binary data."};
constexpr Problem kStrayBytes{"unpack.stray-bytes", Severity::kWarning,
                              "what follows the end of the compressed data was left out", ""};

uint64_t AllowedFor(uint64_t packed_size) {
  return kUnpackAllowance + (kMaxUnpackRatio * packed_size);
}

// The bytes of a file with some of its wrappings off, read forward through a window.
class Layer {
 public:
  explicit Layer(size_t window_size) : window_size_(window_size) {}
  virtual ~Layer() = default;

  // All that is buffered, which is less than `at_least` only at the end.
  Bytes Peek(size_t at_least = 1) {
    if (buffered_.size() >= at_least || has_ended_) return buffered_;
    const size_t kept = buffered_.size();
    if (kept > 0) std::memmove(window_.data(), buffered_.data(), kept);
    window_.resize(std::max(at_least, window_size_) + kMinRoom);
    size_t size = kept;
    while (size < at_least && !has_ended_) {
      const size_t got = Produce(MutableBytes(window_).subspan(size));
      has_ended_ = got == 0;
      size += got;
    }
    buffered_ = Bytes(window_).first(size);
    return buffered_;
  }

  void Skip(size_t size) {
    buffered_ = buffered_.subspan(size);
    position_ += size;
  }

  uint64_t position() const { return position_; }

  // Once it has ended: fails if a limit ended it, and reports damage.
  virtual Status Conclude(Diagnostics& /*diagnostics*/) const { return Ok(); }

 protected:
  static constexpr size_t kMinRoom = 8;

 private:
  // Fills some of `room`, which has more than kMinRoom bytes. Returns 0 only at the end.
  virtual size_t Produce(MutableBytes room) = 0;

  size_t window_size_;
  std::vector<std::byte> window_;
  Bytes buffered_;
  uint64_t position_ = 0;
  bool has_ended_ = false;
};

class FileLayer final : public Layer {
 public:
  FileLayer(Source& source, size_t window_size)
      : Layer(static_cast<size_t>(source.Available({}, window_size))), source_(source) {}

 private:
  size_t Produce(MutableBytes room) override {
    if (source_.Available(next_, 1) == 0) return 0;
    const size_t got = source_.ReadAt(next_, room);
    next_ = next_ + got;
    return got;
  }

  Source& source_;
  FileOffset next_{};
};

class CodecLayer final : public Layer {
 public:
  CodecLayer(Codec codec, std::optional<uint32_t> crc, Layer& packed, const Layer& file,
             uint64_t max_size, size_t window_size)
      : Layer(window_size),
        codec_(codec),
        decompressor_(Decompressor::Create(codec)),
        expected_crc_(crc),
        packed_(packed),
        file_(file),
        max_size_(max_size) {}

  Status Conclude(Diagnostics& diagnostics) const override {
    using Fault = Decompressor::Fault;
    if (is_over_ratio_) {
      return Fail(
          absl::StrCat("it unpacks to more than the limit of ", kMaxUnpackRatio, " times its size"),
          "If the file is sound, decompress it first.");
    }
    const Fault fault = decompressor_->fault();
    TM_TRY(CheckSupported(codec_, fault));
    if (!has_finished_) return Ok();
    const bool is_cut = decompressor_->state() == Decompressor::State::kOpen;
    if (produced_ == 0 && (is_cut || fault == Fault::kCorrupt)) {
      return Fail(absl::StrCat("the ", CodecName(codec_), " data is ",
                               is_cut ? "cut short" : "damaged", " before any of its content"),
                  "Copy the file again, as binary data.");
    }
    const Occurrence where{
        .count = 0, .at = FileOffset{packed_.position()}, .detail = CodecName(codec_)};
    if (is_cut) {
      diagnostics.Add(kCut, where);
    } else if (fault == Fault::kCorrupt || expected_crc_.value_or(crc_) != crc_) {
      diagnostics.Add(kCorrupt, where);
    } else if (fault == Fault::kStrayBytes) {
      diagnostics.Add(kStrayBytes, where);
    }
    return Ok();
  }

 private:
  size_t Produce(MutableBytes room) override {
    is_over_ratio_ = produced_ > std::min(max_size_, AllowedFor(file_.position()));
    size_t size = 0;
    while (size == 0 && !has_finished_ && !is_over_ratio_) {
      Bytes input = packed_.Peek();
      const size_t offered = input.size();
      size = decompressor_->Run(input, room);
      packed_.Skip(offered - input.size());
      has_finished_ =
          decompressor_->state() == Decompressor::State::kDamaged || (offered == 0 && size == 0);
    }
    produced_ += size;
    if (expected_crc_) {
      crc_ = static_cast<uint32_t>(crc32_z(crc_, reinterpret_cast<Bytef*>(room.data()), size));
    }
    return size;
  }

  Codec codec_;
  std::unique_ptr<Decompressor> decompressor_;
  std::optional<uint32_t> expected_crc_;
  Layer& packed_;
  const Layer& file_;
  uint64_t max_size_;
  uint32_t crc_ = 0;
  uint64_t produced_ = 0;
  bool has_finished_ = false;
  bool is_over_ratio_ = false;
};

class Utf16Layer final : public Layer {
 public:
  Utf16Layer(std::endian order, Layer& packed, size_t window_size)
      : Layer(window_size), is_swapped_(order != std::endian::native), packed_(packed) {}

 private:
  size_t Produce(MutableBytes room) override {
    constexpr size_t kMaxUtf8PerUnit = 3;
    const Bytes input = packed_.Peek(2 * sizeof(char16_t));
    units_.resize(std::min(input.size() / sizeof(char16_t), room.size() / kMaxUtf8PerUnit));
    ByteReader in(input);
    for (char16_t& unit : units_) {
      unit = in.Read<char16_t>();
      if (is_swapped_) unit = std::byteswap(unit);
    }
    // The two halves of a pair go to the library together.
    const auto is_lead = [](char16_t unit) { return unit >> 10 == 0xd800 >> 10; };
    if (units_.size() > 1 && is_lead(units_.back()) && !is_lead(units_.end()[-2]))
      units_.pop_back();
    packed_.Skip(units_.size() * sizeof(char16_t));
    auto* const begin = reinterpret_cast<char*>(room.data());
    return static_cast<size_t>(utf8::unchecked::utf16to8(units_.begin(), units_.end(), begin) -
                               begin);
  }

  bool is_swapped_;
  Layer& packed_;
  std::vector<char16_t> units_;
};

// A file and a layer for each of its wrappings.
class Layers {
 public:
  Layers(const PackedFile& file, size_t window_size)
      : max_size_(MaxUnpackedSize(file)), window_size_(window_size) {
    layers_.push_back(std::make_unique<FileLayer>(*file.source, window_size));
    if (file.is_raw_deflate) AddCodec(Codec::kRawDeflate, file.crc);
  }

  Status Unwrap() {
    for (size_t count = 0;; ++count) {
      const Bytes buffered = content().Peek(Wrapping::kProbeSize);
      const auto wrapping =
          FindWrapping(buffered.first(std::min(buffered.size(), Wrapping::kProbeSize)));
      if (!wrapping) return Ok();
      if (count == kMaxWrappings) {
        return Fail(absl::StrCat("it is compressed or wrapped more than the limit of ",
                                 kMaxWrappings, " times"),
                    "If the file is sound, decompress it first.");
      }
      content().Skip(wrapping->prefix_size);
      if (wrapping->codec) AddCodec(*wrapping->codec, std::nullopt);
      if (wrapping->utf16) {
        layers_.push_back(std::make_unique<Utf16Layer>(*wrapping->utf16, content(), window_size_));
      }
    }
  }

  Status Conclude(Diagnostics& diagnostics) const {
    for (const auto& layer : layers_) TM_TRY(layer->Conclude(diagnostics));
    return Ok();
  }

  bool is_plain() const { return layers_.size() == 1; }
  const Layer& file() const { return *layers_.front(); }
  Layer& content() { return *layers_.back(); }

 private:
  void AddCodec(Codec codec, std::optional<uint32_t> crc) {
    layers_.push_back(
        std::make_unique<CodecLayer>(codec, crc, content(), file(), max_size_, window_size_));
  }

  uint64_t max_size_;
  size_t window_size_;
  std::vector<std::unique_ptr<Layer>> layers_;
};

class LayerUnpacker final : public Unpacker {
 public:
  LayerUnpacker(PackedFile file, Scratch& scratch, Diagnostics& diagnostics)
      : file_(std::move(file)), scratch_(scratch), diagnostics_(diagnostics) {}

  Result<Work> Step() override {
    if (!content_) TM_TRY(Start());
    if (!layers_) return Work::kDone;
    for (size_t done = 0; done < kStepSize;) {
      const Bytes bytes = layers_->content().Peek();
      if (bytes.empty()) {
        TM_TRY(layers_->Conclude(diagnostics_));
        layers_.reset();
        return Work::kDone;
      }
      unpacked_->Write(bytes);
      layers_->content().Skip(bytes.size());
      done += bytes.size();
    }
    return Work::kMore;
  }

  double progress() const override {
    if (!layers_) return content_ ? 1 : 0;
    return static_cast<double>(layers_->file().position()) /
           static_cast<double>(std::max<uint64_t>(file_.source->size(), 1));
  }

  std::shared_ptr<Source> content() const override { return content_; }

 private:
  Status Start() {
    Layers probe(file_, Wrapping::kProbeSize);
    TM_TRY(probe.Unwrap());
    if (probe.is_plain()) {
      const FileOffset start{probe.file().position()};
      content_ = start == FileOffset{}
                     ? file_.source
                     : std::make_shared<SliceSource>(file_.source, start, file_.source->size());
      return Ok();
    }
    // Most members of an archive are small, and a window costs as much as its size to clear.
    const uint64_t window = std::clamp<uint64_t>(file_.source->size(), kHeadSize, kBulkWindow);
    content_ = unpacked_ = scratch_.Create();
    return layers_.emplace(file_, static_cast<size_t>(window)).Unwrap();
  }

  PackedFile file_;
  Scratch& scratch_;
  Diagnostics& diagnostics_;
  std::optional<Layers> layers_;  // While there is more to unpack.
  std::shared_ptr<ScratchFile> unpacked_;
  std::shared_ptr<Source> content_;
};

}  // namespace

uint64_t MaxUnpackedSize(const PackedFile& file) {
  return file.share.value_or(AllowedFor(file.source->size()));
}

Result<std::vector<std::byte>> ReadUnpackedHead(const PackedFile& file) {
  Layers layers(file, kHeadSize);
  TM_TRY(layers.Unwrap());
  const Bytes head = layers.content().Peek(kHeadSize);
  Diagnostics left_to_the_unpacker;
  TM_TRY(layers.Conclude(left_to_the_unpacker));
  const Bytes kept = head.first(std::min(head.size(), kHeadSize));
  return std::vector(kept.begin(), kept.end());
}

std::unique_ptr<Unpacker> Unpacker::Create(const PackedFile& file, Scratch& scratch,
                                           Diagnostics& diagnostics) {
  return std::make_unique<LayerUnpacker>(file, scratch, diagnostics);
}

Result<std::shared_ptr<Source>> Unpack(const PackedFile& file, Scratch& scratch,
                                       Diagnostics& diagnostics) {
  LayerUnpacker unpacker(file, scratch, diagnostics);
  while (TM_TRY(unpacker.Step()) == Work::kMore) {
  }
  return unpacker.content();
}

}  // namespace tracemill
