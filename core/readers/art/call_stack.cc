#include "readers/art/call_stack.h"

namespace tracemill::art {

size_t CallStack::FollowPlain(std::span<const Record> records) {
  if (const size_t needed = fresh_count_ + records.size() + 1; fresh_.size() < needed) {
    fresh_.resize(needed);
  }
  // Entries and exits come in no order that a CPU could predict, so nothing branches on which.
  uint64_t* top = &fresh_[fresh_count_];
  size_t taken = 0;
  for (const Record& record : records) {
    if (((*top ^ record.method) & -uint64_t{record.is_exit}) != 0) break;
    top[1] = record.method;
    top += 1 - (2 * static_cast<ptrdiff_t>(record.is_exit));
    ++taken;
  }
  fresh_count_ = static_cast<size_t>(top - fresh_.data());
  return taken;
}

CallStack::Exit CallStack::Resolve(uint64_t method) {
  if (depth() == 0) return {Exit::Kind::kWithoutEntry};
  if (method == Record::kUnnamed && fresh_count_ > 0) {
    --fresh_count_;
    return {Exit::Kind::kMatched};
  }
  IndexFresh();
  if (!open_counts_.contains(method)) return {Exit::Kind::kIgnored};
  size_t skipped = 0;
  while (PopIndexed() != method) ++skipped;
  return {Exit::Kind::kMatched, skipped};
}

void CallStack::IndexFresh() {
  for (const uint64_t method : std::span(fresh_).subspan(1, fresh_count_)) {
    indexed_.push_back(method);
    ++open_counts_[method];
  }
  fresh_count_ = 0;
}

uint64_t CallStack::PopIndexed() {
  const uint64_t method = indexed_.back();
  indexed_.pop_back();
  if (--open_counts_[method] == 0) open_counts_.erase(method);
  return method;
}

}  // namespace tracemill::art
