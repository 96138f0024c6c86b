#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "model/events/event_stream.h"
#include "model/events/mark.h"
#include "model/events/text_map.h"

namespace tracemill {

// What the pairing of begins and ends needs to know of a mark.
struct MarkOutline {
  MarkKind kind = MarkKind::kText;  // kText for all but begins and ends.
  int32_t pid = 0;
  uint64_t name = 0;  // Hashes. That of no tags is 0.
  uint64_t tags = 0;
};

// Most begins and ends repeat an earlier one. Each that finds room here is kept and parsed once.
class MarkTable {
 public:
  // kNone for a mark of another kind, and for a new one once the table is full.
  BodyId Intern(std::string_view body) {
    const bool is_begin = scan::StartsWith(body, "B|");
    if (!is_begin && !scan::StartsWith(body, "E|") && !scan::Equal(body, "E")) return BodyId::kNone;
    std::string_view rest = body.substr(std::min<size_t>(2, body.size()));
    const size_t digits =
        scan::FindFirst(rest, [](auto bytes) { return (bytes < '0') | (bytes > '9'); });
    if (digits == 0 && body.size() > 1) return BodyId::kNone;
    rest.remove_prefix(digits);
    Ids& ids = is_begin ? begins_ : ends_;
    const auto known = ids.find(rest);
    return known != ids.end() ? known->second : Add(body, rest.size(), ids);
  }

  std::string_view body(BodyId id) const { return entries_[Raw(id)].body; }

  MarkOutline OutlineOf(const TraceEvent& mark) const {
    return mark.body_id != BodyId::kNone ? entries_[Raw(mark.body_id)].outline : Outline(mark.body);
  }

 private:
  // By what follows the pid.
  using Ids = absl::flat_hash_map<std::string_view, BodyId, TextHash, TextEqual>;

  struct Entry {
    MarkOutline outline;
    std::string_view body;
  };

  static MarkOutline Outline(std::string_view body);
  BodyId Add(std::string_view body, size_t key_size, Ids& ids);

  std::vector<Entry> entries_{1};
  std::deque<std::string> bodies_;
  size_t text_size_ = 0;
  Ids begins_;
  Ids ends_;
};

}  // namespace tracemill
