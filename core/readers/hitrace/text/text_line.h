// One line of ftrace text. The tgid and the flags can be missing.
//
//     render_service-996   (  996) [004] d.h1  2500.404554: irq_handler_entry: irq=11
//   |------------ label ----------|
//   |------------------------ prefix ----------------------|
#pragma once

#include <optional>
#include <string_view>

#include "model/events/event_stream.h"
#include "model/events/text_map.h"
#include "model/model.h"

namespace tracemill::hitrace {

class LineParser {
 public:
  explicit LineParser(Model& model) : model_(model) {}

  // `line` is clean text. The event points into it, and has a prefix only if viewers can read that.
  // Returns whether the line is an event.
  bool Parse(std::string_view line, TraceEvent& event);

 private:
  struct Label {
    ThreadId thread;
    bool is_standard;
  };

  const Label* FindLabel(std::string_view text);

  Model& model_;
  TextMap<Label> labels_;
};

}  // namespace tracemill::hitrace
