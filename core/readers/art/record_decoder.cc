#include "readers/art/record_decoder.h"

namespace tracemill::art {

std::unique_ptr<RecordDecoder> RecordDecoder::Create(Source& source, const Header& header,
                                                     Declarations* declarations) {
  return header.has_fixed_records() ? CreateFixedDecoder(source, header, declarations)
                                    : CreatePacketDecoder(source, header, declarations);
}

Status RecordDecoder::TakeThread(size_t head_size, uint16_t size, uint32_t id) {
  const auto name = TakeBody(head_size, size);
  return name && declarations_ != nullptr ? declarations_->AddThread(id, *name) : Ok();
}

Status RecordDecoder::TakeMethod(size_t head_size, uint16_t size, std::optional<uint64_t> id) {
  const auto text = TakeBody(head_size, size);
  if (!text || declarations_ == nullptr) return Ok();
  return id ? declarations_->AddMethod(*id, *text) : declarations_->AddMethodLine(*text);
}

Status RecordDecoder::TakeKeyText(size_t head_size, uint32_t size) {
  const uint64_t total = uint64_t{head_size} + size;
  if (in_.remaining() < total) findings_.is_cut = true;
  SourceCursor text(source_, in_.offset() + head_size, size);
  in_.Skip(total);
  if (declarations_ != nullptr) TM_TRY(declarations_->ReadKeyText(text));
  return Ok();
}

std::optional<std::string_view> RecordDecoder::TakeBody(size_t head_size, uint16_t size) {
  if (in_.Peek(head_size + size).size() < head_size + size) {
    StopAtCut();
    return std::nullopt;
  }
  return AsText(in_.Take(head_size + size).subspan(head_size));
}

void RecordDecoder::StopAtCut() {
  // Editors end a file with a newline.
  const std::string_view rest = AsText(in_.Peek(3));
  if (rest != "\n" && rest != "\r\n") findings_.is_cut = true;
  in_.Skip(in_.remaining());
}

void RecordDecoder::SkipUnreadable(uint64_t size) {
  if (findings_.unreadable_size == 0) findings_.first_unreadable = in_.offset();
  findings_.unreadable_size += std::min(size, in_.remaining());
  in_.Skip(size);
}

}  // namespace tracemill::art
