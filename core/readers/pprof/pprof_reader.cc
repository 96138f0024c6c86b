#include "readers/pprof/pprof_reader.h"

#include "absl/strings/str_cat.h"
#include "readers/pprof/importer.h"
#include "readers/pprof/listing.h"
#include "readers/pprof/pprof_file.h"

namespace tracemill {
namespace pprof {
namespace {

constexpr uint64_t kBytesPerStep = 4 << 20;

constexpr Problem kBroken{
    .id = "pprof.broken",
    .severity = Severity::kWarning,
    .text = "the profile is cut off or damaged, and the rest was not read",
    .remedy = "An entry over the limit of 16 MiB counts as damage. Copy or export it again."};
constexpr Problem kUnreadable{.id = "pprof.unreadable",
                              .severity = Severity::kWarning,
                              .text = "entries of the profile could not be read"};

class PprofReader final : public Reader {
 public:
  explicit PprofReader(const ReaderSetup& setup) : setup_(setup), file_(*setup.source) {
    setup.summary.streams = kProfileStream;
  }

  Result<Work> Step() override {
    if (!has_tables_) {
      has_tables_ = file_.ReadTables() == Work::kDone;
      if (has_tables_) TM_TRY(Start());
      return Work::kMore;
    }
    const uint64_t stop = bytes_done() + kBytesPerStep;
    while (const std::optional<Bytes> sample = file_.NextSample()) {
      const bool is_imported = !importer_ || importer_->Add(*sample);
      const bool is_listed = !listing_ || listing_->Add(*sample);
      if (!is_imported || !is_listed) ++unreadable_samples_;
      if (bytes_done() > stop) return Work::kMore;
    }
    TM_TRY(Finish());
    return Work::kDone;
  }

  double progress() const override {
    constexpr double kTablesShare = 0.2;
    const double read =
        static_cast<double>(Raw(file_.offset())) / static_cast<double>(setup_.source->size());
    return has_tables_ ? kTablesShare + ((1 - kTablesShare) * read) : kTablesShare * read;
  }

 private:
  uint64_t bytes_done() const { return Raw(file_.offset()) + (listing_ ? listing_->size() : 0); }

  Status Start() {
    const Profile& tables = file_.tables();
    if (tables.strings_size() == 0) {
      return Damaged(file_.broken_at().value_or(FileOffset{setup_.source->size()}),
                     "the profile ends before its table of names");
    }
    if (setup_.out.listing != nullptr) listing_.emplace(file_, *setup_.out.listing);
    if (setup_.out.profile == nullptr) return Ok();
    if (tables.sample_types_size() == 0) {
      return Empty("the profile has no sample types", "Profile again while the program is busy.");
    }
    if (tables.sample_types_size() > Importer::kMaxSampleTypes) {
      return Fail(absl::StrCat("the profile has ", tables.sample_types_size(),
                               " sample types, and the limit is ", Importer::kMaxSampleTypes),
                  "Export fewer of them.");
    }
    importer_.emplace(file_, setup_);
    return Ok();
  }

  Status Finish() {
    Diagnostics& diagnostics = setup_.context.diagnostics;
    if (file_.broken_at()) diagnostics.Add(kBroken, {.count = 0, .at = file_.broken_at()});
    const uint64_t unreadable = file_.unreadable_count() + unreadable_samples_;
    if (unreadable > 0) diagnostics.Add(kUnreadable, {.count = unreadable});
    if (listing_) listing_->Finish();
    return importer_ ? importer_->Finish() : Ok();
  }

  ReaderSetup setup_;
  File file_;
  bool has_tables_ = false;
  uint64_t unreadable_samples_ = 0;
  std::optional<Importer> importer_;
  std::optional<Listing> listing_;
};

Result<std::unique_ptr<Reader>> Open(const ReaderSetup& setup) {
  return std::make_unique<PprofReader>(setup);
}

}  // namespace
}  // namespace pprof

const InputFormat kPprofFormat{.id = "pprof",
                               .label = "pprof profile",
                               .recognize = pprof::LooksLikeAProfile,
                               .open = pprof::Open};

}  // namespace tracemill
