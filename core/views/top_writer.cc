#include "views/top_writer.h"

#include <algorithm>
#include <array>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/share.h"
#include "base/text.h"
#include "model/adapters/measures.h"
#include "views/function_table.h"

namespace tracemill {
namespace {

constexpr uint64_t kDefaultRows = 40;

std::string Cell(int64_t part, int64_t whole) {
  if (whole == 0) return "-";
  return Percent(static_cast<double>(part) / static_cast<double>(whole), 2);
}

class TopWriter final : public Writer {
 public:
  explicit TopWriter(const WriterSetup& setup) : context_(setup.context), out_(setup.output) {}

  Streams streams() override { return {.profile = &profile_}; }

  Result<Work> Finish() override {
    const Measure& measure = *TM_TRY(ChooseMeasure(profile_, context_.options.measure));
    Labels labels(context_.model);
    const std::vector<FunctionRow> rows =
        RankFunctions(SumFunctions(context_.model.stacks, profile_, measure, labels),
                      FunctionColumn::kSelf, labels);
    if (rows.empty()) {
      return Empty(absl::StrCat("no function has any ", measure.name),
                   "Choose another measure, or filter less.");
    }

    const uint64_t limit = context_.options.rows.value_or(kDefaultRows);
    const auto count =
        static_cast<size_t>(limit == 0 ? rows.size() : std::min<uint64_t>(limit, rows.size()));
    const int64_t total = measure.Total();
    out_.Append(absl::StrCat(Printable(measure.name), " (", Printable(measure.unit), "): ", total,
                             " in all; ", count, " of ", rows.size(), " functions\n"));
    WriteRows(std::span(rows).first(count), total, labels);
    out_.Flush();
    return Work::kDone;
  }

 private:
  void WriteRows(std::span<const FunctionRow> rows, int64_t total, const Labels& labels) {
    const int width = std::max(5, static_cast<int>(absl::StrCat(total).size()));
    const auto write = [&](const std::array<std::string, 5>& cells) {
      out_.Append(absl::StrFormat("%*s %7s  %*s %7s  %s\n", width, cells[0], cells[1], width,
                                  cells[2], cells[3], cells[4]));
    };
    write({"self", "self%", "total", "total%", "function"});
    for (const FunctionRow& row : rows) {
      std::string name(labels.name(row.label));
      if (const std::string_view binary = BaseName(labels.binary(row.label)); !binary.empty()) {
        absl::StrAppend(&name, "  (", binary, ")");
      }
      write({absl::StrCat(row.self), Cell(row.self, total), absl::StrCat(row.total),
             Cell(row.total, total), Printable(name)});
    }
  }

  Context& context_;
  SinkBuffer out_;
  Profile profile_;
};

}  // namespace

Result<std::unique_ptr<Writer>> CreateTopWriter(const WriterSetup& setup) {
  return std::make_unique<TopWriter>(setup);
}

}  // namespace tracemill
