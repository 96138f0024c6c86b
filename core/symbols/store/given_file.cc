#include "symbols/store/given_file.h"

#include "containers/unpack.h"
#include "symbols/problems.h"

namespace tracemill {

std::shared_ptr<Source> GivenFile::Open(Scratch& scratch, Diagnostics& diagnostics) const {
  // Kept apart, or the trouble would be put down to the recording.
  Diagnostics unpacking;
  const auto content = Unpack(packed, scratch, unpacking);
  if (!content) ReportDamagedFile(name(), content.error().message, diagnostics);
  for (const Diagnostic& entry : unpacking.entries()) {
    ReportDamagedFile(name(), entry.text, diagnostics);
  }
  return unpacking.Has("unpack.damaged") ? nullptr : content.value_or(nullptr);
}

std::string GivenFile::ReadAll(Scratch& scratch, Diagnostics& diagnostics) const {
  const std::shared_ptr<Source> source = Open(scratch, diagnostics);
  if (!source) return {};
  if (source->size() > kMaxWholeFileSize) {
    ReportDamagedFile(name(),
                      absl::StrCat("it is past the limit of ", kMaxWholeFileSize >> 20, " MiB"),
                      diagnostics);
    return {};
  }
  std::string content(static_cast<size_t>(source->size()), '\0');
  content.resize(source->ReadAt({}, std::as_writable_bytes(std::span(content))));
  return content;
}

}  // namespace tracemill
