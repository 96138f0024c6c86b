// What the user is told of symbol files, where more than one kind of file has the trouble.
#pragma once

#include <string_view>

#include "absl/strings/str_cat.h"
#include "base/diagnostics.h"

namespace tracemill {

inline constexpr Problem kDamagedSymbols{"symbols.damaged", Severity::kWarning,
                                         "a symbol file could not be read, or only in part",
                                         "Copy the file again, as binary data, or build it again."};
inline constexpr Problem kMatchedByName{
    "symbols.matched-by-name", Severity::kNote,
    "a file was matched by its name, as the recording has no build ID for it",
    "Make sure that it is the build that was recorded."};
inline constexpr Problem kAmbiguousSymbols{
    "symbols.ambiguous", Severity::kWarning,
    "several different files fit, and nothing tells which was recorded, so none was used",
    "Give only the one that was recorded."};

inline void ReportDamagedFile(std::string_view name, std::string_view why,
                              Diagnostics& diagnostics) {
  diagnostics.Add(kDamagedSymbols, {.count = 0, .detail = absl::StrCat(name, ": ", why)});
}

}  // namespace tracemill
