#include <gmock/gmock.h>

#include <random>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "containers/decompressor.h"
#include "model/pprof/profile.pb.h"
#include "readers/pprof/pprof_reader.h"
#include "tests/core/support/validity.h"
#include "tests/core/writers/written.h"
#include "writers/pprof/pprof_writer.h"

namespace tracemill {
namespace {

using std::string_view_literals::operator""sv;
using testing::ElementsAre;
using testing::HasSubstr;
using Weights = std::map<std::string, int64_t>;

std::string Unzipped(Written& written) {
  return std::string(
      AsText(Decompress(Codec::kGzip, AsBytes(written.Finish().value()), 1 << 28).value()));
}

struct Parsed {
  explicit Parsed(Written& written) { EXPECT_TRUE(file.ParseFromString(Unzipped(written))); }

  std::string Text(uint64_t index) const { return file.strings(static_cast<int>(index)); }
  std::string Text(const pprof::ValueType& type) const {
    return Text(type.type_text()) + "/" + Text(type.unit_text());
  }

  pprof::Profile file;
};

// A file, through the reader.
struct ReadBack : MadeInput {
  explicit ReadBack(std::string_view bytes, Options options = {}) : MadeInput(std::move(options)) {
    Connect({.profile = &profile, .listing = &listing});
    const auto reader = *kPprofFormat.open({std::make_shared<MemorySource>(AsBytes(bytes)), context,
                                            symbols, context.summaries.back(), plumbing->inlets()});
    while (work == Work::kMore) work = reader->Step();
    if (work) EXPECT_TRUE(Close());
    EXPECT_TRUE(IsValid(model, profile));
  }

  SymbolStore symbols{scratch};
  Profile profile;
  StringSink listing;
  Result<Work> work = Work::kMore;
};

// As another tool might write it: sparse ids, a number for a label, and no default type.
pprof::Profile Foreign() {
  pprof::Profile file;
  for (const char* text : {"", "alloc", "bytes", "inuse", "tid", "_Z1fv", "size"})
    file.add_strings(text);
  for (const uint64_t name : {1, 3}) {
    file.add_sample_types()->set_type_text(name);
    file.mutable_sample_types()->rbegin()->set_unit_text(2);
  }
  file.add_functions()->set_id(77);
  file.mutable_functions(0)->set_system_name_text(5);
  file.add_locations()->set_id(uint64_t{1} << 40);
  file.mutable_locations(0)->add_lines()->set_function_id(77);
  pprof::Sample& sample = *file.add_samples();
  sample.add_location_ids(uint64_t{1} << 40);
  sample.add_values(5);
  sample.add_values(-3);
  for (const uint64_t key : {4, 6}) {
    sample.add_labels()->set_key_text(key);
    sample.mutable_labels()->rbegin()->set_number(42);
  }
  return file;
}

TEST(Pprof, SaysWhatWasRecordedAndWhen) {
  Written written(CreatePprofWriter);
  written.context.summaries.back() = {.format = "simpleperf recording",
                                      .architecture = "arm64",
                                      .command = "record\nArchitecture:",
                                      .app_version = "12",
                                      .unix_time = Nanoseconds{5000},
                                      .first_time = Nanoseconds{100},
                                      .last_time = Nanoseconds{130}};
  written.AddSamples("a@100 a@130", written.ui);
  const Parsed parsed(written);
  const pprof::Profile& file = parsed.file;
  std::vector<std::string> comments;
  for (const uint64_t comment : file.comments_text()) comments.push_back(parsed.Text(comment));
  EXPECT_THAT(comments, ElementsAre("Simpleperf Record Command:\nrecord Architecture:",
                                    "Converted to pprof with:\ntracemill", "Architecture:\narm64",
                                    "App Version Code:\n12"));
  EXPECT_EQ(parsed.Text(0), "");
  EXPECT_EQ(parsed.Text(file.sample_types(0)), "cpu-clock_samples/samples");
  EXPECT_EQ(parsed.Text(file.sample_types(1)), "cpu-clock/nanoseconds");
  EXPECT_EQ(parsed.Text(file.period_type()), "cpu-clock/nanoseconds");
  EXPECT_EQ(parsed.Text(file.default_sample_type_text()), "cpu-clock");
  EXPECT_EQ(file.period(), 10);
  EXPECT_EQ(file.time_nanos(), 5000);
  EXPECT_EQ(file.duration_nanos(), 30);
}

TEST(Pprof, LabelsEachSampleWithItsThread) {
  Written written(CreatePprofWriter);
  written.AddSamples("a@0", written.ThreadNamed(7, "Binder:812_3\n"));
  const Parsed parsed(written);
  std::vector<std::string> labels;
  for (const pprof::Label& label : parsed.file.samples(0).labels()) {
    labels.push_back(parsed.Text(label.key_text()) + "=" + parsed.Text(label.value_text()));
  }
  EXPECT_THAT(labels,
              ElementsAre("thread=Binder:812_3 ", "threadpool=Binder:%d_%d ", "pid=1", "tid=7"));
}

TEST(Pprof, PutsTheMainProgramFirstAndClaimsOnlyWhatAMappingHas) {
  Written written(CreatePprofWriter);
  Model& model = written.model;
  const auto text = [&](std::string_view one) { return model.strings.Intern(one); };
  const auto map = [&](std::string_view path) {
    return model.mappings.Intern({.binary = model.binaries.Intern({.path = text(path)}),
                                  .limit = RuntimeAddress{~uint64_t{0}}});
  };
  const FunctionId inner = model.functions.Intern({text("g<1>()"), text("g<1>()"), text("g.h")});
  const FunctionId outer = model.functions.Intern({text("f()"), text("_Z1fv"), text("f.cc"), 3});
  Sample sample{.weight = 1, .stack = model.stacks.Root(written.ui)};
  for (const Frame& frame :
       {Frame{map("/bin/loader"), RuntimeAddress{0xffff'0000'0000'0001}},
        Frame{map("/bin/mill"), RuntimeAddress{2}, {{inner, 9}, {outer, 4}}}}) {
    sample.stack = model.stacks.Child(sample.stack, model.frames.Intern(frame));
  }
  written.context.summaries.back().main_binary = model.mappings[map("/bin/mill")].binary;
  written.plumbing->inlets().samples->OnSamples({&sample, 1});

  const Parsed parsed(written);
  const pprof::Profile& file = parsed.file;
  const pprof::Mapping& main = file.mappings(0);
  EXPECT_EQ(parsed.Text(main.file_text()), "/bin/mill");
  EXPECT_TRUE(main.has_functions() && main.has_filenames() && main.has_line_numbers() &&
              main.has_inline_frames());
  EXPECT_FALSE(file.mappings(1).has_functions() || file.mappings(1).has_filenames());
  EXPECT_THAT(file.samples(0).location_ids(), ElementsAre(2, 1));
  EXPECT_EQ(file.locations(0).address(), 0xffff'0000'0000'0001);
  EXPECT_EQ(file.locations(0).lines_size(), 0);
  EXPECT_EQ(file.locations(1).lines(0).number(), 9);
  EXPECT_EQ(parsed.Text(file.functions(0).system_name_text()), "");
  EXPECT_EQ(parsed.Text(file.functions(1).system_name_text()), "_Z1fv");
  EXPECT_EQ(file.functions(1).start_line(), 3);
}

TEST(Pprof, FindsTheMainProgramByItsNameIfTheRecordingDoesNotSay) {
  Written written(CreatePprofWriter);
  Model& model = written.model;
  Sample sample{.weight = 1, .stack = model.stacks.Root(written.ui)};
  for (const std::string_view path :
       {"/lib/libc.so.6", "/system/boot.art", "/memfd:jit", "/bin/python3.11"}) {
    const BinaryId binary = model.binaries.Intern({.path = model.strings.Intern(path)});
    sample.stack =
        model.stacks.Child(sample.stack, model.frames.Intern({model.mappings.Intern({binary})}));
  }
  written.plumbing->inlets().samples->OnSamples({&sample, 1});
  const Parsed parsed(written);
  EXPECT_EQ(parsed.Text(parsed.file.mappings(0).file_text()), "/bin/python3.11");
}

TEST(Pprof, Stacks50000DeepStopAt4096WithExactTotals) {
  Written written(CreatePprofWriter);
  std::string words = "~f@0";
  for (int depth = 1; depth < 50'000; ++depth) words += depth < 4090 ? " ~f@0" : " +f@0";
  for (int depth = 0; depth < 50'000; ++depth) words += " -@5";
  written.AddSlices(words, written.ui);
  const Parsed parsed(written);
  ASSERT_EQ(parsed.file.samples_size(), 7);
  const pprof::Sample& deepest = parsed.file.samples(6);
  EXPECT_EQ(deepest.location_ids_size(), 4096);
  EXPECT_THAT(deepest.values(), ElementsAre(50'000 - 4096, 5));
  EXPECT_EQ(parsed.Text(parsed.file.functions(1).name_text()), "[truncated]");
}

TEST(Pprof, IsNotWrittenEmpty) {
  EXPECT_EQ(Written(CreatePprofWriter).Finish().error().kind, ErrorKind::kEmpty);
}

TEST(PprofReader, GivesBackRandomStacks) {
  std::mt19937 random(4);
  Written written(CreatePprofWriter);
  Weights wanted;
  for (int sample = 0; sample < 2000; ++sample) {
    std::string path;
    for (size_t depth = random() % 7; depth > 0; --depth) {
      absl::StrAppend(&path, random() % (depth > 1 ? 3 : 300), depth > 1 ? ";" : "");
    }
    const auto tid = static_cast<int32_t>(7 + (random() % 3));
    const uint64_t weight = 1 + (uint64_t{random()} << 8);
    written.AddSamples(path + "@0", written.ThreadNamed(tid), {.weight = weight});
    wanted[absl::StrCat(tid, ":", path)] += static_cast<int64_t>(weight);
  }
  const std::string bytes = Unzipped(written);
  EXPECT_TRUE(kPprofFormat.recognize(AsBytes(bytes).first(4096)));
  ReadBack read(bytes);
  EXPECT_EQ(read.Describe(read.profile, "cpu-clock"), wanted);
  EXPECT_EQ(read.context.summaries.back().thread_count, 3U);
  EXPECT_TRUE(read.context.diagnostics.entries().empty());

  ReadBack filtered(bytes, {.include_tids = {"8"}});
  std::erase_if(wanted, [](const auto& entry) { return entry.first[0] != '8'; });
  EXPECT_EQ(filtered.Describe(filtered.profile, "cpu-clock"), wanted);
}

TEST(PprofReader, TakesAnotherToolsFile) {
  ReadBack read(Foreign().SerializeAsString());
  EXPECT_EQ(read.Describe(read.profile, "inuse"), (Weights{{"42:f()", -3}}));
  EXPECT_EQ(read.profile.measures[read.profile.default_measure].name, "inuse");
  EXPECT_TRUE(read.context.diagnostics.Has("pprof.other-labels"));
}

// Each path is a sample that weighs 1. Its locations are outermost first, as "outer+inlined".
Weights Pruned(std::string_view drop, std::string_view keep,
               std::initializer_list<std::vector<std::string_view>> paths) {
  pprof::Profile file;
  for (const std::string_view text : {""sv, "n"sv, drop, keep}) file.add_strings(std::string(text));
  file.add_sample_types()->set_type_text(1);
  file.set_drop_frames_text(2);
  file.set_keep_frames_text(3);
  std::map<std::string_view, uint64_t> ids;
  for (const std::vector<std::string_view>& path : paths) {
    pprof::Sample& sample = *file.add_samples();
    sample.add_values(1);
    for (auto place = path.rbegin(); place != path.rend(); ++place) {
      const auto [id, is_new] = ids.try_emplace(*place, ids.size() + 1);
      sample.add_location_ids(id->second);
      if (!is_new) continue;
      pprof::Location& location = *file.add_locations();
      location.set_id(id->second);
      const std::vector<std::string> names = absl::StrSplit(*place, '+');
      for (auto name = names.rbegin(); name != names.rend(); ++name) {
        pprof::Function& function = *file.add_functions();
        function.set_id(file.functions_size());
        function.set_name_text(file.strings_size());
        file.add_strings(*name);
        location.add_lines()->set_function_id(function.id());
      }
    }
  }
  ReadBack read(file.SerializeAsString());
  EXPECT_EQ(read.context.diagnostics.Has("pprof.bad-pattern"), drop == "(" || keep == "(");
  return read.Describe(read.profile, "n");
}

TEST(PprofReader, DropsTheFramesThatTheFileNamesAndTheirCallees) {
  EXPECT_EQ(
      Pruned("new|.*alloc", "my_alloc",
             {{"main", "malloc(unsigned long)", "brk"},
              {"main", "malloc(unsigned long)", "mmap"},
              {"main", "my_alloc", "renew"},
              {"main", "grow+new+inner", "brk"},
              {"new", "start", "new"}}),
      (Weights{
          {"0:main", 2}, {"0:main;my_alloc;renew", 1}, {"0:main;grow", 1}, {"0:new;start", 1}}));
  EXPECT_EQ(Pruned(R"(.*::f|A::operator\(\))", "",
                   {{"a", "(anonymous namespace)::f(int)"}, {"b", "A::operator()(int)"}}),
            (Weights{{"0:a", 1}, {"0:b", 1}}));
  EXPECT_EQ(Pruned("(", "", {{"a", "b"}}), (Weights{{"0:a;b", 1}}));
  EXPECT_EQ(Pruned("b", "(", {{"a", "b"}}), (Weights{{"0:a;b", 1}}));
}

TEST(PprofReader, TakesIntegersThatAreNotPacked) {
  pprof::Profile file = Foreign();
  file.clear_samples();
  const std::string_view sample = "\x12\x0b\x10\x07\x08\x80\x80\x80\x80\x80\x20\x10\x09";
  const std::string_view cut_varint = "\x12\x03\x0a\x01\x80";
  ReadBack read(absl::StrCat(file.SerializeAsString(), sample, cut_varint));
  EXPECT_EQ(read.Describe(read.profile, "inuse"), (Weights{{"0:f()", 9}}));
  EXPECT_EQ(read.context.diagnostics.Count("pprof.unreadable"), 1U);
}

TEST(PprofReader, CountsWhatItCannotRead) {
  pprof::Profile file = Foreign();
  file.add_samples()->add_values(1);
  file.mutable_samples(0)->add_location_ids(9);
  ReadBack read(file.SerializeAsString() + "\x12\x7f");
  EXPECT_EQ(read.Describe(read.profile, "alloc"), (Weights{{"42:[unknown];f()", 5}}));
  EXPECT_EQ(read.context.diagnostics.Count("pprof.wrong-value-count"), 1U);
  EXPECT_EQ(read.context.diagnostics.Count("pprof.undefined"), 1U);
  EXPECT_TRUE(read.context.diagnostics.Has("pprof.broken"));
}

TEST(PprofReader, RefusesAFileWithNoNamesOrTooManyTypes) {
  pprof::Profile file = Foreign();
  while (file.sample_types_size() <= 256) file.add_sample_types();
  EXPECT_THAT(ReadBack(file.SerializeAsString()).work.error().message, HasSubstr("limit is 256"));
  file.clear_strings();
  EXPECT_THAT(ReadBack(file.SerializeAsString()).work.error().message, HasSubstr("table of names"));
}

TEST(PprofReader, TakesNoOtherProtobufOrText) {
  for (const std::string_view head : {""sv, "\n\nhello\n"sv, "2024 was a year"sv,
                                      "\x0a\x04\x40\x01\x50\x01\x0a\x04\x40\x02\x50\x01"sv}) {
    EXPECT_FALSE(kPprofFormat.recognize(AsBytes(head))) << head;
  }
}

TEST(PprofDump, ShowsTheFileAsItIs) {
  pprof::Profile file = Foreign();
  file.set_strings(5, "f\nsample[1]:");
  const ReadBack read(file.SerializeAsString());
  EXPECT_THAT(read.listing.text(),
              HasSubstr(R"(sample_type[1] = ValueType(typeID=3, unitID=2, type=inuse, unit=bytes)
1 samples
sample[0]:
  location_id[0]: id 1099511627776
    id: 1099511627776
    mapping_id: 0
    address: 0
    line[0]:
      function_id: 77
        id: 77
)"));
  EXPECT_THAT(read.listing.text(),
              HasSubstr("  value[1] = -3\n  label[0] = tid:42\n  label[1] = size:42\n"));
  EXPECT_THAT(read.listing.text(), HasSubstr("string[5]: f sample[1]:\n"));
}

}  // namespace
}  // namespace tracemill
