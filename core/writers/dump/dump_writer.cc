#include "writers/dump/dump_writer.h"

#include "writers/branch_list/list_dump.h"

namespace tracemill {
namespace {

// A dump shows the file as it is, with all that the model has no place for, so its reader prints.
// Branch data is printed as the list that it merges to.
class DumpWriter final : public Writer {
 public:
  explicit DumpWriter(const WriterSetup& setup) : out_(setup.output), list_(setup.context) {}

  Streams streams() override { return {.branches = &list_, .listing = &out_}; }

  Result<Work> Finish() override {
    if (list_.empty()) return Work::kDone;
    TM_TRY(list_.Close());
    DumpBranchList(list_, out_);
    return Work::kDone;
  }

 private:
  Sink& out_;
  BranchList list_;
};

}  // namespace

Result<std::unique_ptr<Writer>> CreateDumpWriter(const WriterSetup& setup) {
  return std::make_unique<DumpWriter>(setup);
}

}  // namespace tracemill
