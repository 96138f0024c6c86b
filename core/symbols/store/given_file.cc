#include "symbols/store/given_file.h"

#include <algorithm>

#include "containers/unpack.h"
#include "symbols/problems.h"

namespace tracemill {

std::shared_ptr<Source> GivenFile::Open(Scratch& scratch, Diagnostics& diagnostics) {
  // Kept apart, or the trouble would be put down to the recording.
  Diagnostics unpacking;
  const auto content = Unpack(packed, scratch, unpacking);
  if (!content) NoteDamage(content.error().message, diagnostics);
  for (const Diagnostic& entry : unpacking.entries()) {
    NoteDamage(entry.text, diagnostics);
  }
  return unpacking.Has("unpack.damaged") ? nullptr : content.value_or(nullptr);
}

std::string GivenFile::ReadAll(Scratch& scratch, Diagnostics& diagnostics) {
  const std::shared_ptr<Source> source = Open(scratch, diagnostics);
  if (!source) return {};
  if (source->size() > kMaxWholeFileSize) {
    NoteDamage(absl::StrCat("it is past the limit of ", kMaxWholeFileSize >> 20, " MiB"),
               diagnostics);
    return {};
  }
  std::string content(static_cast<size_t>(source->size()), '\0');
  content.resize(source->ReadAt({}, std::as_writable_bytes(std::span(content))));
  return content;
}

void GivenFile::NoteDamage(std::string_view why, Diagnostics& diagnostics) {
  if (!std::ranges::contains(damage, why)) damage.emplace_back(why);
  ReportDamagedFile(name(), why, diagnostics);
}

void GivenFile::RepeatDamage(Diagnostics& diagnostics) const {
  for (const std::string& why : damage) ReportDamagedFile(name(), why, diagnostics);
}

}  // namespace tracemill
