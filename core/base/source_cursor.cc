#include "base/source_cursor.h"

#include <cstring>

namespace tracemill {

void SourceCursor::Refill(size_t at_least) {
  if (unread_ == 0) return;
  const size_t kept = buffered_.size();
  const auto size =
      static_cast<size_t>(std::min<uint64_t>(std::max(at_least, window_size_), remaining()));
  if (kept > 0) std::memmove(window_.data(), buffered_.data(), kept);
  if (window_.size() < size) window_.resize(size);

  const MutableBytes room = MutableBytes(window_).subspan(kept, size - kept);
  const size_t got = source_->ReadAt(next_, room);
  next_ = next_ + got;
  unread_ = got < room.size() ? 0 : unread_ - got;
  buffered_ = Bytes(window_).first(kept + got);
}

}  // namespace tracemill
