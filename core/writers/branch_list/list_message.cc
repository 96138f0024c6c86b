#include "writers/branch_list/list_message.h"

#include "writers/branch_list/proto_builder.h"

namespace tracemill {
namespace {

constexpr size_t kBytesPerStep = size_t{4} << 20;

}  // namespace

void ListMessage::Append(Bytes bytes) {
  bodies_->Write(bytes);
  size_ += bytes.size();
}

void ListMessage::EndField(uint32_t number) {
  const FileOffset start = std::exchange(field_start_, FileOffset{bodies_->size()});
  ProtoBuilder head;
  head.Head(number, field_start_ - start);
  size_ += head.size();
  pieces_.push_back(std::make_shared<MemorySource>(head.Take()));
  pieces_.push_back(std::make_shared<SliceSource>(bodies_, start, field_start_ - start));
}

Work ListMessage::Send(SinkBuffer& out) {
  if (is_to_be_packed_ && Pack() == Work::kMore) return Work::kMore;
  if (std::exchange(is_length_due_, false)) out.Put(static_cast<uint32_t>(size_));
  return Pour(out);
}

Work ListMessage::Pack() {
  if (!zstd_) {
    packed_ = scratch_.Create();
    zstd_ = Compressor::Zstd(*packed_, size_);
  }
  SinkBuffer plain(*zstd_);
  const Work work = Pour(plain);
  plain.Flush();
  if (work == Work::kMore) return work;
  zstd_->Finish();
  pieces_.push_back(packed_);
  size_ = packed_->size();
  is_to_be_packed_ = false;
  return work;
}

Work ListMessage::Pour(SinkBuffer& out) {
  for (size_t done = 0; !pieces_.empty();) {
    if (done >= kBytesPerStep) return Work::kMore;
    Source& piece = *pieces_.front();
    const auto size = static_cast<size_t>(piece.Available(poured_, SinkBuffer::kDefaultChunk));
    const std::span room(out.Reserve(size), size);
    piece.ReadAt(poured_, std::as_writable_bytes(room));
    out.Commit(room.data() + size);
    done += size;
    poured_ = poured_ + size;
    if (Raw(poured_) < piece.size()) continue;
    pieces_.pop_front();
    poured_ = {};
  }
  return Work::kDone;
}

}  // namespace tracemill
