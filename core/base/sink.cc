#include "base/sink.h"

namespace tracemill {

void SinkBuffer::Flush() {
  if (next_ != buffer_.data()) sink_->Write(AsBytes({buffer_.data(), next_}));
  next_ = buffer_.data();
}

void SinkBuffer::MakeRoom(size_t size) {
  Flush();
  if (buffer_.size() < size) buffer_.resize(size);
  next_ = buffer_.data();
  end_ = next_ + buffer_.size();
}

}  // namespace tracemill
