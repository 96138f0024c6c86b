// Recordings together with binaries: the kernel, modules, and a program that Linux perf recorded.
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "tests/core/readers/perf/reading.h"
#include "tests/core/readers/perf/recording_builder.h"

namespace tracemill {
namespace {

using made::FileKind;
using made::kInKernel;
using made::Recorder;
using made::RecordingBuilder;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr uint64_t kText = 0xffffffff9a000000;  // vmlinux has it at 0xffffffff81000000.
constexpr uint64_t kModule = 0xffffffffc0100000;
constexpr std::string_view kLantern = "/opt/lantern/lantern";

NamedFiles Given(const Strings& names) {
  NamedFiles files;
  for (const std::string& name : names) files[name] = ReadFixture("symbols/" + name);
  return files;
}

std::string Kallsyms(uint64_t text = kText, uint64_t module = kModule) {
  return absl::StrFormat(
      "%016x T _stext\n%016x T enter_kernel\n%016x t read_file\n%016x T copy_pages\n%016x T "
      "_etext\n"
      "%016x t gadget_open\t[gadget]\n%016x t gadget_read\t[gadget]\n",
      text, text + 0x100, text + 0x200, text + 0x300, text + 0x400, module, module + 0x100);
}

RecordingBuilder KernelRecording(Recorder recorder = Recorder::kPerf) {
  RecordingBuilder out(recorder);
  out.features[6] = made::Sized("x86_64");
  if (recorder == Recorder::kPerf) {
    out.AddKernelMap({"[kernel.kallsyms]_stext", kText, 0x400, kText});
  } else {
    out.AddKernelMap({"[kernel.kallsyms]", kText, 0x400});
  }
  out.AddKernelMap({"/lib/modules/gadget.ko", kModule});
  out.AddName(100, 100, "app");
  out.AddSample({{kInKernel, kText + 0x310, kModule + 0x110, kText + 0x210, kText + 0x110}});
  return out;
}

std::string KernelStack(const RecordingBuilder& out, const NamedFiles& files) {
  return Reading(out.File(), files).Stacks().at(0);
}

constexpr std::string_view kWholeKernelStack = "enter_kernel;read_file;gadget_read;copy_pages";
constexpr std::string_view kStackWithoutModule = "enter_kernel;read_file;[gadget.ko];copy_pages";
constexpr std::string_view kNamelessStack =
    "[kernel.kallsyms];[kernel.kallsyms];[gadget.ko];[kernel.kallsyms]";

TEST(Kernel, IsNamedByKallsyms) {
  EXPECT_EQ(KernelStack(KernelRecording(), {{"kallsyms", Kallsyms()}}), kWholeKernelStack);
  ExpectFixture("kernel.data", KernelRecording().File());
  ExpectFixture("symbols/kallsyms", Kallsyms());
}

TEST(Kernel, KallsymsOfAnotherBootNamesTheKernelIfItsLengthProvesTheBuild) {
  Reading reading(KernelRecording().File(),
                  {{"kallsyms", Kallsyms(kText + 0x200000, kModule - 0x100)}});
  EXPECT_THAT(reading.Stacks(), ElementsAre(kStackWithoutModule));
  EXPECT_TRUE(reading.Has("perf.kallsyms-other-boot"));
}

TEST(Kernel, KallsymsNamesNoModuleThatItHasElsewhere) {
  EXPECT_EQ(KernelStack(KernelRecording(), {{"kallsyms", Kallsyms(kText, kModule - 0x3000)}}),
            kStackWithoutModule);
  const std::string other = absl::StrReplaceAll(Kallsyms(), {{"gadget", "widget"}});
  EXPECT_EQ(KernelStack(KernelRecording(), {{"kallsyms", other}}), kStackWithoutModule);
}

TEST(Kernel, KallsymsOfAnotherLengthNamesNothingWhereverItLies) {
  for (const uint64_t text : {kText, kText + 0x200000}) {
    const std::string longer = absl::StrReplaceAll(Kallsyms(text), {{"400 T", "480 T"}});
    Reading reading(KernelRecording().File(), {{"kallsyms", longer}});
    EXPECT_THAT(reading.Stacks(), ElementsAre(kNamelessStack));
    EXPECT_TRUE(reading.Has("perf.kallsyms-other-kernel"));
  }
}

TEST(Kernel, KallsymsThatNothingSupportsIsUsedOnlyOnRequest) {
  const auto expect_on_request = [](const made::Map& kernel, const std::string& kallsyms) {
    RecordingBuilder out;
    out.AddKernelMap(kernel);
    out.AddSample({{kInKernel, kText + 0x110}});
    Reading reading(out.File(), {{"kallsyms", kallsyms}});
    EXPECT_THAT(reading.Stacks(), ElementsAre("[kernel.kallsyms]"));
    EXPECT_TRUE(reading.Has("perf.kallsyms-unchecked"));
    Reading asked(out.File(), {{"kallsyms", kallsyms}}, {.allow_mismatched_build_id = true});
    EXPECT_THAT(asked.Stacks(), ElementsAre("enter_kernel"));
  };
  const std::string moved = Kallsyms(kText + 0x200000);
  expect_on_request({"[kernel.kallsyms]_stext", 0, 0, 0}, Kallsyms());
  expect_on_request({"[kernel.kallsyms]_stext", kText, ~kText, kText}, moved);
  expect_on_request({"[kernel.kallsyms]_stext", kText, 0x1000, kText},
                    absl::StrReplaceAll(moved, {{"0400 T", "1000 T"}}));
}

TEST(Kernel, TheRecordingsOwnSymbolsDecideOnKallsyms) {
  for (const uint64_t shift : {0, 0x20}) {
    RecordingBuilder out = KernelRecording(Recorder::kSimpleperf);
    out.AddSymbols(
        "[kernel.kallsyms]", FileKind::kKernel,
        {{kText + 0x100, 0x40, "enter_kernel"}, {kText + 0x200 - shift, 0x40, "read_file"}});
    EXPECT_THAT(KernelStack(out, {{"kallsyms", Kallsyms(kText + 0x200000)}}),
                testing::EndsWith(shift == 0 ? "copy_pages" : "[kernel.kallsyms]"));
  }
}

TEST(Kernel, IsNamedBySimpleperfsOwnCopyOfKallsyms) {
  RecordingBuilder out(Recorder::kSimpleperf);
  out.AddRecord(32769, 0, made::Sized(Kallsyms()));
  out.records += KernelRecording(Recorder::kSimpleperf).records;
  Reading reading(out.File());
  EXPECT_THAT(reading.Stacks(), ElementsAre(kWholeKernelStack));
  EXPECT_EQ(reading.ReportOn("[kernel.kallsyms]").status, BinaryStatus::kInRecording);
}

TEST(Kernel, IsNamedByVmlinuxAndModuleFilesWhereverTheyWereLoaded) {
  for (const Recorder recorder : {Recorder::kPerf, Recorder::kSimpleperf}) {
    EXPECT_EQ(KernelStack(KernelRecording(recorder), Given({"vmlinux"})), kStackWithoutModule);
    EXPECT_EQ(KernelStack(KernelRecording(recorder), Given({"vmlinux", "gadget.ko"})),
              kWholeKernelStack);
  }
}

TEST(Kernel, FilesOfAnotherBuildNameNothing) {
  RecordingBuilder out = KernelRecording();
  out.AddBuildId("[kernel.kallsyms]", "another kernel", true);
  out.AddBuildId("/lib/modules/gadget.ko", "another module", true);
  Reading reading(out.File(), Given({"vmlinux", "gadget.ko"}));
  EXPECT_THAT(reading.Stacks(), ElementsAre(kNamelessStack));
  EXPECT_EQ(reading.ReportOn("/lib/modules/gadget.ko").status, BinaryStatus::kWrongBuildId);
}

TEST(Kernel, VmlinuxIsNotUsedIfItsPlaceIsHidden) {
  RecordingBuilder out;
  out.AddKernelMap({"[kernel.kallsyms]_stext", 0, 0, 0});
  out.AddSample({{kInKernel, 0xffffffff81000110}});
  Reading reading(out.File(), Given({"vmlinux"}));
  EXPECT_THAT(reading.Stacks(), ElementsAre("[kernel.kallsyms]"));
  EXPECT_TRUE(reading.Has("perf.kernel-not-placed"));
}

TEST(Kernel, BpfProgramsAreNamedByTheirRecords) {
  RecordingBuilder out = KernelRecording();
  out.AddRecord(17, 0, made::U64(kModule + 0x8000) + made::U64(0x40) + made::Padded("bpf_prog_x"));
  out.AddSample({{kInKernel, kModule + 0x8010}});
  EXPECT_EQ(Reading(out.File()).Stacks().at(1), "bpf_prog_x");
}

// As make.py folds what `perf script` prints.
std::string Fold(Reading& reading) {
  std::map<std::string, int> counts;
  for (const Sample& sample : reading.samples) {
    ++counts[reading.Text(reading.ThreadOf(sample).name) + ";" +
             reading.StackOf(sample, &Function::system_name)];
  }
  std::string text;
  for (const auto& [stack, count] : counts) absl::StrAppend(&text, stack, " ", count, "\n");
  return text;
}

TEST(Lantern, PipeModeGivesTheStacksThatPerfGives) {
  Reading reading(ReadFixture("pipe.data"), Given({"lantern"}));
  EXPECT_EQ(Fold(reading), ReadFixture("pipe.folded"));
}

TEST(Lantern, UnwindingCompressedSamplesGivesTheStacksThatPerfGives) {
  Reading reading(ReadFixture("dwarf-zstd.data"), Given({"lantern"}));
  EXPECT_EQ(Fold(reading), ReadFixture("dwarf-zstd.folded"));
  EXPECT_THAT(reading.context.diagnostics.entries(), IsEmpty());
  EXPECT_THAT(reading.summary.facts.back().value, HasSubstr("of which 0% stop short"));
}

TEST(Lantern, SaysForWantOfWhichBinaryStacksStop) {
  Reading reading(ReadFixture("dwarf-zstd.data"));
  const BinaryReport report = reading.ReportOn(kLantern);
  EXPECT_EQ(report.status, BinaryStatus::kMissing);
  EXPECT_EQ(report.weight, reading.samples.size());
  EXPECT_EQ(report.stacks_cut, reading.samples.size());
  EXPECT_EQ(reading.Count("perf.unnamed-samples"), reading.samples.size());
  EXPECT_THAT(reading.summary.facts.back().value, HasSubstr("of which 100% stop short"));
}

TEST(Lantern, HasLinesAndInlinedFunctions) {
  Reading reading(ReadFixture("lantern.data"), Given({"lantern"}));
  const Model& model = reading.context.model;
  Strings chains;
  for (uint32_t index = 1; index < model.frames.size(); ++index) {
    std::string& chain = chains.emplace_back();
    for (const Line& line : model.frames[FrameId{index}].lines) {
      const Function& function = model.functions[line.function];
      absl::StrAppend(&chain, reading.Text(function.name), " < ");
    }
  }
  EXPECT_THAT(chains, Contains("lantern::Dot(lantern::Vec, lantern::Vec) < lantern::Tree::"
                               "IntersectBalls(lantern::Ray const&, int, lantern::Hit&) < "));
  EXPECT_EQ(reading.ReportOn(kLantern).status, BinaryStatus::kFound);
  EXPECT_EQ(reading.Text(model.binaries[reading.summary.main_binary].path), kLantern);
  EXPECT_EQ(reading.summary.thread_count, 3);
}

TEST(Lantern, AnotherFileOfItsNameNamesNothing) {
  Reading reading(ReadFixture("lantern.data"), {{"lantern", ReadFixture("symbols/vmlinux")}});
  EXPECT_EQ(reading.ReportOn(kLantern).status, BinaryStatus::kWrongBuildId);
  EXPECT_EQ(reading.Count("perf.unnamed-samples"), reading.samples.size());
}

TEST(Lantern, AFileFoundByNameMustFitTheRecordedSymbols) {
  RecordingBuilder out(Recorder::kSimpleperf);
  out.features[6] = made::Sized("x86_64");
  out.AddSymbols("/bin/lantern", FileKind::kElf, {{0x2001, 16, "from_another_build"}});
  out.AddMap({"/bin/lantern", 0x10000, 0x4000});
  out.AddSample({{0x12001}});
  Reading reading(out.File(), Given({"lantern"}));
  EXPECT_THAT(reading.Stacks(), ElementsAre("from_another_build"));
  EXPECT_TRUE(reading.Has("perf.other-build"));
}

}  // namespace
}  // namespace tracemill
