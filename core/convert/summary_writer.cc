#include "convert/summary_writer.h"

#include "model/branches/branch_counts.h"
#include "model/profile.h"

namespace tracemill {
namespace {

class SummaryWriter final : public Writer {
 public:
  Streams streams() override { return {.branches = &branches_, .profile = &profile_}; }
  Result<Work> Finish() override { return Work::kDone; }

 private:
  BranchCounts branches_{BranchForm::kCounts};
  Profile profile_;
};

}  // namespace

Result<std::unique_ptr<Writer>> CreateSummaryWriter(const WriterSetup& /*setup*/) {
  return std::make_unique<SummaryWriter>();
}

}  // namespace tracemill
