#include "writers/dump/dump_writer.h"

namespace tracemill {
namespace {

// A dump shows the file as it is, with all that the model has no place for, so its reader prints.
class DumpWriter final : public Writer {
 public:
  explicit DumpWriter(Sink& out) : out_(out) {}

  Streams streams() override { return {.listing = &out_}; }
  Result<Work> Finish() override { return Work::kDone; }

 private:
  Sink& out_;
};

}  // namespace

Result<std::unique_ptr<Writer>> CreateDumpWriter(const WriterSetup& setup) {
  return std::make_unique<DumpWriter>(setup.output);
}

}  // namespace tracemill
