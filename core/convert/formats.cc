#include "convert/formats.h"

#include <algorithm>
#include <initializer_list>

#include "convert/summary_writer.h"
#include "readers/art/art_reader.h"
#include "readers/branch_list/list_reader.h"
#include "readers/hitrace/hitrace_formats.h"
#include "readers/perf/perf_reader.h"
#include "readers/pprof/pprof_reader.h"
#include "readers/simpleperf_report/report_reader.h"
#include "views/top_writer.h"
#include "views/view_writer.h"
#include "writers/autofdo/count_text.h"
#include "writers/branch_list/list_writer.h"
#include "writers/dump/dump_writer.h"
#include "writers/folded/folded_writer.h"
#include "writers/fxt/fxt_writer.h"
#include "writers/gecko/gecko_writer.h"
#include "writers/pprof/pprof_writer.h"
#include "writers/symbol_store/symbol_store_writer.h"
#include "writers/systrace/systrace_writer.h"

namespace tracemill {
namespace {

// The first that recognizes a file reads it, so those with a magic number come before text.
constexpr std::initializer_list<const InputFormat*> kInputFormats = {
    &kPerfFormat,       &kSimpleperfReportFormat, &kBranchListFormat, &kArtFormat,
    &kRawHitraceFormat, &kHiprofilerFormat,       &kFtraceTextFormat, &kPprofFormat,
};

constexpr OutputFormat kOutputFormats[] = {
    {"pprof", "pprof", OutputUse::kFile, kStackStreams, CreatePprofWriter, ".pb.gz .pprof .profile",
     "pprof, Pyroscope, speedscope and Tracemill"},
    {"fxt", "FXT", OutputUse::kFile, kTimedStreams, CreateFxtWriter, ".fxt", "Perfetto"},
    {"systrace", "Systrace", OutputUse::kFile, kTimedStreams, CreateSystraceWriter, ".systrace",
     "Perfetto and SmartPerf"},
    {"folded", "Folded stacks", OutputUse::kFile, kStackStreams, CreateFoldedWriter, ".folded",
     "flamegraph.pl, inferno and speedscope"},
    {"gecko", "Gecko JSON", OutputUse::kFile, kSampleStream, CreateGeckoWriter, ".gecko.json .json",
     "the Firefox Profiler"},

    {"autofdo", "AutoFDO text", OutputUse::kFile, kBranchStream, CreateAutoFdoWriter,
     ".autofdo.txt", "create_llvm_prof and create_gcov"},
    {"bolt", "BOLT text", OutputUse::kFile, kBranchStream, CreateBoltWriter, ".bolt.txt",
     "perf2bolt --pa"},
    {"branch-list", "Branch list", OutputUse::kFile, kBranchStream, CreateBranchListWriter,
     ".branch-list.data", "simpleperf inject and Tracemill"},

    {"top", "Function table", OutputUse::kText, kStackStreams, CreateTopWriter},
    {"dump", "Dump", OutputUse::kText, kProfileStream | kBranchStream, CreateDumpWriter},

    {"view", "All views", OutputUse::kInspect, kStackStreams | kBranchStream,
     CreateViewWriter<kProfileStream | kSliceStream | kBranchStream>},
    {"view-stacks", "Views but the timeline", OutputUse::kInspect, kStackStreams | kBranchStream,
     CreateViewWriter<kProfileStream | kBranchStream>},
    {"view-timeline", "Timeline", OutputUse::kInspect, kStackStreams | kBranchStream,
     CreateViewWriter<kSliceStream>},

    {"summary", "Summary", OutputUse::kInspect, kStackStreams | kBranchStream, CreateSummaryWriter},
    {"symbol-store", "Symbol store", OutputUse::kStore, 0, CreateSymbolStoreWriter},
};

}  // namespace

std::span<const OutputFormat> OutputFormats() { return kOutputFormats; }

const OutputFormat* FindOutputFormat(std::string_view id) {
  const auto* found = std::ranges::find(kOutputFormats, id, &OutputFormat::id);
  return found == std::end(kOutputFormats) ? nullptr : found;
}

const InputFormat* RecognizeInputFormat(Bytes head) {
  for (const InputFormat* format : kInputFormats) {
    if (format->recognize(head)) return format;
  }
  return nullptr;
}

}  // namespace tracemill
