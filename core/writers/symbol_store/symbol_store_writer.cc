#include "writers/symbol_store/symbol_store_writer.h"

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/source_cursor.h"
#include "symbols/elf/elf_object.h"
#include "symbols/problems.h"
#include "symbols/store/given_file.h"
#include "symbols/symbol_store.h"

namespace tracemill {
namespace {

constexpr Problem kNoBuildId{"store.no-build-id", Severity::kWarning,
                             "a binary was left out, as it has no build ID",
                             "Link it with -Wl,--build-id."};

constexpr std::string_view kStoredPrefix = "[store] ";
constexpr std::string_view kDebuginfo = ".debuginfo";
constexpr std::string_view kExecutable = ".executable";

// The best file so far for one role of one build.
struct Choice {
  using Rank = std::pair<bool, uint64_t>;

  void Offer(size_t candidate, Rank its_rank) {
    if (file && its_rank <= rank) return;
    file = candidate;
    rank = its_rank;
  }

  std::optional<size_t> file;
  Rank rank;
};

struct Build {
  Choice debuginfo;
  Choice executable;
};

class SymbolStoreWriter final : public Writer {
 public:
  explicit SymbolStoreWriter(const WriterSetup& setup)
      : context_(setup.context), output_(setup.output), files_(setup.symbols.ElfFiles()) {
    // Of equal files the first is chosen.
    std::ranges::stable_partition(files_, IsStored);
  }

  Streams streams() override { return {}; }

  Result<Work> Finish() override {
    if (examined_ < files_.size()) {
      Examine(examined_++);
    } else if (!has_new_file_) {
      return Empty("there is no ELF file with a build ID",
                   "Give the folders or archives that hold your programs and libraries.");
    } else if (!builds_.empty()) {
      NameParts();
    } else if (cursor_ && !cursor_->empty()) {
      TM_TRY(CopyMore());
    } else if (!parts_.empty()) {
      TM_TRY(BeginPart());
    } else {
      return Work::kDone;
    }
    return Work::kMore;
  }

 private:
  static bool IsStored(const GivenFile& file) { return file.name().starts_with(kStoredPrefix); }

  void Examine(size_t index) {
    GivenFile& given = files_[index];
    const std::shared_ptr<Source> source = given.Open(context_.scratch, context_.diagnostics);
    if (!source) return;
    auto file = ElfFile::Open(source);
    if (!file || file->is_cut()) {
      const std::string why = file ? "it is cut short" : file.error().message;
      ReportDamagedFile(given.name(), why, context_.diagnostics);
      return;
    }
    if (file->build_id().empty()) {
      // A build folder's object files have none, and are not missed.
      if (file->is_relocatable()) return;
      context_.diagnostics.Add(kNoBuildId, {.count = 0, .detail = given.name()});
      return;
    }
    has_new_file_ = has_new_file_ || !IsStored(given);
    Build& build = builds_[file->build_id()];
    const ElfObject object(given.name(), std::move(*file));
    const auto may_be = [&](std::string_view role) {
      return !IsStored(given) || given.name().ends_with(role);
    };
    if (may_be(kDebuginfo) && (object.has_lines() || object.has_all_names())) {
      build.debuginfo.Offer(index, {object.has_lines(), source->size()});
    }
    // Whoever wants only the code should not have to fetch the debug info with it.
    if (may_be(kExecutable) && object.has_code()) {
      build.executable.Offer(index, {!object.has_lines(), source->size()});
    }
  }

  void NameParts() {
    for (const auto& [id, build] : std::exchange(builds_, {})) {
      const auto add = [&](const Choice& choice, std::string_view role) {
        if (!choice.file || IsStored(files_[*choice.file])) return;
        parts_.try_emplace(*choice.file, id.Hex()).first->second += role;
      };
      add(build.debuginfo, kDebuginfo);
      add(build.executable, kExecutable);
    }
  }

  Status BeginPart() {
    const auto part = parts_.extract(parts_.begin());
    copied_ = &files_[part.key()];
    cursor_.reset();
    source_ = copied_->Open(context_.scratch, context_.diagnostics);
    if (!source_) return Changed();
    cursor_.emplace(*source_);
    left_ = source_->size();
    output_.BeginPart(part.mapped());
    return Ok();
  }

  Status CopyMore() {
    const Bytes chunk = cursor_->Take(SourceCursor::kDefaultWindow);
    output_.Write(chunk);
    left_ -= chunk.size();
    return cursor_->empty() && left_ > 0 ? Changed() : Ok();
  }

  Status Changed() const {
    return Fail(absl::StrCat(copied_->name(), ": the file changed while it was being read"),
                "Run the command again once the file is complete.");
  }

  Context& context_;
  Output& output_;
  std::vector<GivenFile> files_;
  size_t examined_ = 0;
  bool has_new_file_ = false;
  std::map<BuildId, Build> builds_;
  std::map<size_t, std::string> parts_;  // By the index of their file.

  GivenFile* copied_ = nullptr;
  std::shared_ptr<Source> source_;
  std::optional<SourceCursor> cursor_;
  uint64_t left_ = 0;
};

}  // namespace

Result<std::unique_ptr<Writer>> CreateSymbolStoreWriter(const WriterSetup& setup) {
  return std::make_unique<SymbolStoreWriter>(setup);
}

}  // namespace tracemill
