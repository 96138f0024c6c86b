#pragma once

#include <memory>
#include <string_view>

#include "base/error.h"
#include "base/source.h"
#include "model/context.h"
#include "model/streams.h"

namespace tracemill {

class SymbolStore;

// All that a reader needs for one input. It is cheap to copy.
struct ReaderSetup {
  std::shared_ptr<Source> source;  // Unpacked, and text is UTF-8 with no byte order mark.
  Context& context;
  SymbolStore& symbols;
  Summary& summary;
  Streams out;
};

// Turns one input into streams.
class Reader {
 public:
  virtual ~Reader() = default;

  // Does a few megabytes' worth, and has flushed its batches when it is done. Damage is a
  // diagnostic while anything can still be read; an input with nothing in it is an Empty error.
  virtual Result<Work> Step() = 0;

  // From 0 to 1.
  virtual double progress() const = 0;
};

struct InputFormat {
  std::string_view id;
  std::string_view label;
  // `head` is the unpacked file's first kHeadSize bytes, or all of a shorter one.
  bool (*recognize)(Bytes head);
  Result<std::unique_ptr<Reader>> (*open)(const ReaderSetup& setup);
};

}  // namespace tracemill
