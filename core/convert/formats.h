// The tables of formats. The command, the page and the API all derive from them.
#pragma once

#include <span>
#include <string_view>

#include "readers/reader.h"
#include "writers/writer.h"

namespace tracemill {

enum class OutputUse : uint8_t {
  kFile,     // A file for another tool.
  kText,     // A listing for the terminal.
  kInspect,  // No bytes: the job's report or writer is the result. An empty input is no error.
  kStore,    // Copies of the symbol files, as parts. It takes no recording.
};

struct OutputFormat {
  std::string_view id;
  std::string_view label;
  OutputUse use;
  StreamKinds made_from;
  WriterFactory create;
  std::string_view extensions;  // Parted by blanks, the usual one first.
  std::string_view opens_with;
};

std::span<const OutputFormat> OutputFormats();

// Null if there is none.
const OutputFormat* FindOutputFormat(std::string_view id);
const InputFormat* RecognizeInputFormat(Bytes head);

}  // namespace tracemill
