#include "readers/perf/line_maker.h"

#include "readers/perf/java_names.h"
#include "symbols/demangle.h"
#include "symbols/proguard.h"

namespace tracemill::perf {

MappingId WholeMapping(Model& model, BinaryId binary) {
  return model.mappings.Intern({.binary = binary, .limit = RuntimeAddress{UINT64_MAX}});
}

Lines LineMaker::Native(BinaryId binary, std::string_view symbol,
                        std::span<const SourceLine> source) {
  if (symbol.empty() && !source.empty()) symbol = source.back().function;
  if (symbol.empty()) return {};
  if (source.empty()) return {{.function = FunctionOf(binary, symbol, {})}};
  Lines lines;
  lines.reserve(source.size());
  for (const SourceLine& inlined : source.first(source.size() - 1)) {
    if (!inlined.function.empty()) lines.push_back(LineOf(binary, inlined.function, inlined));
  }
  lines.push_back(LineOf(binary, symbol, source.back()));
  return lines;
}

Lines LineMaker::Java(BinaryId binary, std::string_view symbol, const ProguardMapping* mapping) {
  const auto original =
      mapping != nullptr ? mapping->OriginalName(PlainMethodName(symbol)) : std::nullopt;
  if (!original) return Native(binary, symbol, {});
  return {{.function = model_.functions.Intern({.name = model_.strings.Intern(*original),
                                                .system_name = model_.strings.Intern(symbol),
                                                .binary = binary})}};
}

Line LineMaker::LineOf(BinaryId binary, std::string_view symbol, const SourceLine& source) {
  const Origin origin(symbol.data(), symbol.size(), source.file.data(), source.start_line);
  const auto [entry, is_new] = functions_.try_emplace(std::pair(binary, origin));
  if (is_new) entry->second = FunctionOf(binary, symbol, source);
  return {.function = entry->second, .number = source.line};
}

FunctionId LineMaker::FunctionOf(BinaryId binary, std::string_view symbol,
                                 const SourceLine& source) {
  const StringId mangled = model_.strings.Intern(symbol);
  const auto [entry, is_new] = demangled_.try_emplace(mangled);
  if (is_new) entry->second = model_.strings.Intern(Demangle(symbol));
  return model_.functions.Intern({.name = entry->second,
                                  .system_name = mangled,
                                  .file = model_.strings.Intern(source.file),
                                  .start_line = source.start_line,
                                  .binary = binary});
}

}  // namespace tracemill::perf
