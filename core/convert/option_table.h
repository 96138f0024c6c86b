// The table of options. Flags, --help, the page's form and the reference in the docs derive from
// it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "base/error.h"
#include "model/options.h"
#include "model/streams.h"

namespace tracemill {

struct OptionSpec {
  using Field = std::variant<bool Options::*, Options::Number Options::*, std::string Options::*,
                             Options::Words Options::*>;

  std::string_view name;  // The flag without its dashes.
  Field field;
  std::string_view group;
  std::string_view placeholder;  // "FILE" marks an option whose value is a file's text.
  std::string_view help;
  StreamKinds inputs = kStackStreams | kBranchStream;  // It bears on inputs that hold one of these.
  // The lists are parted by blanks.
  std::string_view outputs;  // The formats that it bears on; empty for all.
  std::string_view choices;  // The only values that it takes; empty for any.
  std::string_view aliases;

  // "flag", "number", "text", "file" or "words".
  std::string_view kind() const;
};

std::span<const OptionSpec> OptionSpecs();

// A flag takes no value. Words add to those given before; other values replace.
Status SetOption(Options& options, std::string_view name, std::span<const std::string> values);

}  // namespace tracemill
