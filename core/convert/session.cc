#include "convert/session.h"

#include "absl/strings/str_cat.h"
#include "containers/unpack.h"
#include "containers/zip.h"
#include "convert/foreign_formats.h"
#include "convert/formats.h"
#include "symbols/text_symbols.h"

namespace tracemill {

Error InFile(std::string_view name, Error error) {
  if (error.kind != ErrorKind::kUsage) error.message = absl::StrCat(name, ": ", error.message);
  return error;
}

Result<FileContents> Session::Add(const PackedFile& file, FileRole role) {
  diagnostics_.SetFile(file.name);
  auto contents = Identify(file, role);
  if (!contents) return Failure(InFile(file.name, contents.error()));
  if (role == FileRole::kRecording && contents->recordings.empty()) {
    return Fail(
        absl::StrCat(file.name, ": this holds symbols (", contents->symbols, "), not a recording"),
        "Give the recording as the input, and this file with --symbols.");
  }
  return contents;
}

Result<FileContents> Session::Identify(const PackedFile& file, FileRole role) {
  FileContents contents;
  std::vector<std::byte> head;
  if (role != FileRole::kSymbols) {
    head = TM_TRY(ReadUnpackedHead(file));
    if (IsZip(head)) return IdentifyArchive(file);
    if (AddRecording(file, head, contents)) return contents;
  }
  contents.symbols = symbols_.Add(file, diagnostics_);
  if (!contents.symbols.empty()) return contents;
  if (role == FileRole::kSymbols) head = TM_TRY(ReadUnpackedHead(file));
  if (role != FileRole::kRecording && IsPerfMap(AsText(head))) {
    return Fail("this looks like a perf map, but its name does not say of which process",
                "Name it perf-PID.map, as the runtime did.");
  }
  if (role != FileRole::kSymbols) return Failure(ExplainUnreadable(head));
  TM_TRY(CheckHowSaved(head));
  return Fail("this is no symbol file that Tracemill knows",
              "Give an ELF or DEX file, an APK, AAB, HAP or zip, kallsyms, a mapping.txt or a "
              "perf-PID.map.");
}

Result<FileContents> Session::IdentifyArchive(const PackedFile& file) {
  const PackedFile archive{.name = file.name,
                           .source = TM_TRY(Unpack(file, scratch_, diagnostics_)),
                           .share = MaxUnpackedSize(file)};
  const size_t known_trouble = diagnostics_.entries().size();
  const std::vector<ZipMember> members = TM_TRY(ListZip(archive, archive.source, diagnostics_));
  FileContents contents;
  for (const ZipMember& member : members) {
    PackedFile inner = member.file;
    inner.name = absl::StrCat(file.name, "!/", inner.name);
    if (const auto head = ReadUnpackedHead(inner)) AddRecording(inner, *head, contents);
  }
  if (contents.recordings.size() < members.size())
    contents.symbols = symbols_.Add(archive, diagnostics_);
  if (contents.recordings.empty() && contents.symbols.empty()) {
    if (diagnostics_.entries().size() > known_trouble) {
      const Diagnostic& cause = diagnostics_.entries()[known_trouble];
      return Fail(cause.text, cause.remedy);
    }
    return Fail("this archive holds no recording and no symbols",
                "Unpack it, and give the file that you mean: Tracemill then says what that is.");
  }
  return contents;
}

bool Session::AddRecording(const PackedFile& file, Bytes head, FileContents& contents) {
  const InputFormat* format = RecognizeInputFormat(head);
  if (format == nullptr) return false;
  recordings_.push_back(
      {.id = static_cast<uint32_t>(recordings_.size()), .file = file, .format = format});
  contents.recordings.push_back(&recordings_.back());
  return true;
}

Result<std::string> Session::ReadText(const PackedFile& file) {
  diagnostics_.SetFile(file.name);
  const auto content = Unpack(file, scratch_, diagnostics_);
  if (!content) return Failure(InFile(file.name, content.error()));
  if ((*content)->size() > kMaxTextSize) {
    return Fail(absl::StrCat(file.name, ": this is over the limit of ", kMaxTextSize >> 20,
                             " MiB for an option's file"),
                "Check that it is the file that you mean.");
  }
  const std::vector<std::byte> bytes = (*content)->ReadBytes({}, kMaxTextSize);
  if (IsZip(bytes) || !CheckNoForeignArchive(bytes)) {
    return Fail(absl::StrCat(file.name, ": this is an archive, and the option takes one file"),
                "Unpack it first.");
  }
  if (const Status saved = CheckHowSaved(bytes); !saved) {
    return Failure(InFile(file.name, saved.error()));
  }
  return std::string(AsText(bytes));
}

}  // namespace tracemill
