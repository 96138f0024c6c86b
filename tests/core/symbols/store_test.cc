// Which files are used for a binary, and what a bad one costs.
#include <gmock/gmock.h>

#include <cstring>

#include "model/branches/branch_stream.h"
#include "symbols/dex.h"
#include "tests/core/containers/packing.h"
#include "tests/core/symbols/given_files.h"

namespace tracemill {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr std::string_view kGrind = "_ZN4mill5GrindEPVKjj";
constexpr std::string_view kSift = "_ZN4millL4SiftEPVKjj";

template <typename T>
void Put(std::string& bytes, uint64_t offset, T value) {
  std::memcpy(&bytes.at(offset), &value, sizeof value);
}

std::string WithoutBuildId(std::string elf) {
  Put<uint32_t>(elf, Raw(ElfOf(elf).Find(".note.gnu.build-id")->offset) + 8, 0);
  return elf;
}

class Store : public ::testing::Test, public GivenFiles {
 protected:
  const std::string library = SymbolFixture("libmill-x86_64.so");
  const std::string other_build = SymbolFixture("dwz/libmill.so");
  const std::string stripped = SymbolFixture("split/libmill.so");
  const std::string debug_file = SymbolFixture("split/libmill.so.debug");
  const BuildId id = ElfOf(library).build_id();
};

TEST_F(Store, TellsFilesApartByContent) {
  EXPECT_EQ(Add("a", library), "ELF file");
  EXPECT_EQ(Add("b", Gzipped(SymbolFixture("classes.dex"))), "DEX file");
  EXPECT_EQ(Add("c", SymbolFixture("app.apk")), "archive of symbol files");
  EXPECT_EQ(Add("d", SymbolFixture("kallsyms")), "kallsyms");
  EXPECT_EQ(Add("e", SymbolFixture("mapping.txt")), "ProGuard mapping");
  EXPECT_EQ(Add("tmp/perf-7.map", SymbolFixture("perf-7.map")), "perf map");
  EXPECT_EQ(Add("libmill.so", SymbolFixture("src/mill.cc")), "");
  EXPECT_EQ(Add("empty", ""), "");
  EXPECT_THAT(diagnostics.entries(), IsEmpty());
}

TEST_F(Store, FindsByBuildIdWhateverTheName) {
  Add("libmill.so", other_build);
  Add("renamed", Zstded(library));
  EXPECT_NE(Find({"/lib/libmill.so", id}), nullptr);
  EXPECT_EQ(report.status, BinaryStatus::kFound);
  EXPECT_EQ(report.found_at, "renamed");
  EXPECT_THAT(diagnostics.entries(), IsEmpty());
}

TEST_F(Store, FindsADebugFileWhoseNotesAreNotWhereItsSegmentsSay) {
  std::string moved = debug_file;
  for (uint64_t header = 64; header < 64 + (56 * ReadField<uint16_t>(AsBytes(moved), 56));
       header += 56) {
    Put<uint64_t>(moved, header + 8, 0);
  }
  Add("moved", moved);
  EXPECT_NE(Find({"/lib/libmill.so", id}), nullptr);
}

TEST_F(Store, RefusesAnotherBuildUnlessAsked) {
  Add("libmill.so", other_build);
  EXPECT_EQ(Find({"/lib/libmill.so", id}), nullptr);
  EXPECT_EQ(report.status, BinaryStatus::kWrongBuildId);
  EXPECT_EQ(report.found_build_id, ElfOf(other_build).build_id());
  EXPECT_THAT(diagnostics.entries().at(0).detail, HasSubstr(id.Hex()));

  EXPECT_NE(Find({"/lib/libmill.so", id, /*allow_mismatched_build_id=*/true}), nullptr);
  EXPECT_TRUE(diagnostics.Has("symbols.mismatch-allowed"));
}

TEST_F(Store, RefusesAFileWithNoBuildIdWhenTheRecordingHasOne) {
  Add("libmill.so", WithoutBuildId(library));
  EXPECT_EQ(Find({"/lib/libmill.so", id}), nullptr);
}

TEST_F(Store, ChoosesAmongFilesOfOneNameByCpuAndFolder) {
  Add("out/one/libmill.so", library);
  Add("out/two/libmill.so", other_build);
  Add("out/three/libmill.so", SymbolFixture("libmill-arm.so"));
  EXPECT_EQ(Find({"/lib/libmill.so"}), nullptr);
  EXPECT_TRUE(diagnostics.Has("symbols.ambiguous"));

  EXPECT_NE(Find({"/device/two/libmill.so"}), nullptr);
  EXPECT_EQ(report.found_at, "out/two/libmill.so");
  EXPECT_NE(Find({.path = "/lib/libmill.so", .machine = Machine::kArm}), nullptr);
  EXPECT_EQ(report.found_at, "out/three/libmill.so");
  EXPECT_EQ(report.status, BinaryStatus::kFoundByName);
  EXPECT_TRUE(diagnostics.Has("symbols.matched-by-name"));
}

TEST_F(Store, JoinsAStrippedFileWithItsTwinAndPassesOverCopies) {
  Add("a/libmill.so", stripped);
  Add("b/libmill.so", stripped);
  EXPECT_EQ(Find({"/libmill.so"})->SymbolAddress(kSift), std::nullopt);
  EXPECT_FALSE(report.has_lines);

  Add(".build-id/58/e99e.debug", debug_file);
  EXPECT_NE(Find({"/libmill.so"})->SymbolAddress(kSift), std::nullopt);
  EXPECT_EQ(report.found_at, "a/libmill.so, .build-id/58/e99e.debug");
  EXPECT_TRUE(report.has_lines && report.has_code && report.has_unwind_tables);
}

TEST_F(Store, JoinsTwinsWithNoBuildIdByTheirLayout) {
  Add("libmill.so", WithoutBuildId(stripped));
  Add("libmill.so.debug", WithoutBuildId(debug_file));
  EXPECT_NE(Find({"/libmill.so"}), nullptr);
  EXPECT_TRUE(report.has_lines && report.has_code);
}

TEST_F(Store, PlacesADebugFileOnlyInAMappingOfAllItsCode) {
  Add("debug", debug_file);
  const auto image = Find({"/libmill.so", id});
  EXPECT_FALSE(image->has_file_offsets() || image->has_code());
  EXPECT_EQ(image->AddressInMapping({}, 0x1000, 0x460), ElfAddress{0x1460});
  EXPECT_EQ(image->AddressInMapping({}, 0x2000, 0x460), std::nullopt);
}

TEST_F(Store, FindsALibraryInAnArchiveOnlyWhereItsCodeStarts) {
  Add("app.apk", SymbolFixture("app.apk"));
  EXPECT_EQ(store.FindEmbeddedLibrary("/base.apk", FileOffset{0x1000}).value().path,
            "/base.apk!/lib/arm64-v8a/libmill.so");
  EXPECT_EQ(store.FindEmbeddedLibrary("/base.apk", FileOffset{0x2000}), std::nullopt);
}

TEST_F(Store, RelocatesTheBranchesOfAModule) {
  Add("pump.ko.gz", Gzipped(SymbolFixture("pump.ko")));
  const auto image = Find({"[pump]"});
  const Code code = image->CodeAt(image->SymbolAddress("pump_run").value());
  std::vector<std::string> callees;
  for (uint64_t at = 0; at < code.bytes.size(); at += 4) {
    const auto instruction = ReadField<uint32_t>(code.bytes, at);
    if (instruction >> 26 != 0x25) continue;  // bl
    const ElfAddress target = code.start + at + (static_cast<int32_t>(instruction << 6) >> 4);
    callees.emplace_back(
        image->ExternalBranchAt(code.start + at).value_or(image->SymbolAt(target).value().name));
  }
  EXPECT_THAT(callees, ::testing::ElementsAre("pump_fill", "printk", "pump_leak"));
  EXPECT_GT(image->CodeSegments().at(0).size, code.bytes.size());
}

TEST_F(Store, UsesDexFilesOnlyWhereTheRecordingHasThem) {
  const std::string apk = SymbolFixture("app.apk");
  Add("app.apk", apk);
  const auto find = [&](std::string_view path, std::vector<uint64_t> offsets) {
    return store.FindDexMethods(path, offsets, report, diagnostics);
  };
  const uint64_t first = apk.find("dex\n035");
  EXPECT_NE(find("/base.apk", {first, apk.rfind("dex\n035")}), nullptr);
  EXPECT_NE(find("/app.apk!/classes2.dex", {}), nullptr);
  EXPECT_EQ(find("/base.apk", {first}), nullptr);
  EXPECT_EQ(find("/other.apk!/classes2.dex", {}), nullptr);
  EXPECT_FALSE(diagnostics.Has("symbols.other-dex"));
  EXPECT_EQ(find("/app.apk", {first + 4}), nullptr);
  EXPECT_TRUE(diagnostics.Has("symbols.other-dex"));
}

TEST(Dex, ReadsTheShortCodeItemsOfACompactFile) {
  std::string dex = SymbolFixture("classes.dex");
  SymbolTable standard;
  ASSERT_TRUE(AddDexMethods(AsBytes(dex), 0, 0, standard));
  standard.Seal();
  dex.replace(0, 7, "cdex001");
  Put<uint32_t>(dex, 0x6c, 0);  // The data starts with the file.
  for (size_t i = 0; i < standard.size(); ++i) {
    Put(dex, standard[i].start - 14, static_cast<uint16_t>(standard[i].size / 2 << 5));
  }
  SymbolTable compact;
  ASSERT_TRUE(AddDexMethods(AsBytes(dex), 0, 12, compact));
  compact.Seal();
  EXPECT_EQ(compact.size(), 4U);
  EXPECT_TRUE(compact == standard);
}

TEST_F(Store, SaysWhyKallsymsIsNotUsed) {
  Add("hidden", "0000000000000000 T _text\n0000000000000000 t idle\n");
  EXPECT_EQ(store.FindKallsyms(diagnostics), nullptr);
  EXPECT_TRUE(diagnostics.Has("symbols.kallsyms-hidden"));
  Add("kallsyms", SymbolFixture("kallsyms"));
  Add("copy", SymbolFixture("kallsyms"));
  EXPECT_NE(store.FindKallsyms(diagnostics), nullptr);
  Add("another", "ffffffff81000000 T other\n");
  EXPECT_EQ(store.FindKallsyms(diagnostics), nullptr);
  EXPECT_TRUE(diagnostics.Has("symbols.ambiguous"));
}

TEST_F(Store, WantsTheSharedDebugFileOnlyForAFileWithDebugInfo) {
  std::string without_info = other_build;
  without_info.at(without_info.rfind(".debug_info") + 1) = 'x';
  for (const std::string& file : {other_build, without_info}) {
    GivenFiles given;
    given.Add("libmill.so", file);
    EXPECT_NE(given.Find({"/libmill.so"}), nullptr);
    EXPECT_EQ(given.diagnostics.Has("symbols.no-supplement"), file == other_build);
  }
}

TEST_F(Store, TellsEachJobOfADamagedFile) {
  const std::string dex = SymbolFixture("classes.dex");
  Add("classes.dex", dex.substr(0, dex.size() / 2));
  for (const std::string name : {"kallsyms", "perf-7.map", "mapping.txt"}) {
    const std::string packed = Gzipped(SymbolFixture(name));
    Add(name, packed.substr(0, packed.size() - 4));
  }
  for (int job = 0; job < 2; ++job) {
    Diagnostics told;
    store.FindDexMethods("classes.dex", {}, report, told);
    store.FindKallsyms(told);
    store.FindPerfMap(7, told);
    store.FindProguardMapping(told);
    EXPECT_EQ(std::ranges::count(told.entries(), "symbols.damaged", &Diagnostic::id), 4);
  }
}

TEST_F(Store, UsesAWholeCopyBesideOneThatIsCut) {
  Add("cut", library.substr(0, library.size() / 2));
  Add("whole", library);
  const auto image = Find({"/libmill.so", id});
  EXPECT_THAT(image->LinesAt(image->SymbolAddress(kGrind).value()), ::testing::Not(IsEmpty()));
  EXPECT_EQ(diagnostics.entries().at(0).detail, "cut: it is cut short");
}

TEST_F(Store, KeepsTheNamesOfAFileWhoseDebugInfoIsDamaged) {
  std::string damaged = library;
  Put<uint32_t>(damaged, Raw(ElfOf(library).Find(".debug_info")->offset), 1 << 30);
  Add("damaged", damaged);
  const auto image = Find({"/libmill.so", id});
  EXPECT_THAT(image->LinesAt(image->SymbolAddress(kGrind).value()), IsEmpty());
  EXPECT_EQ(diagnostics.entries().at(0).detail, "damaged: its debug info is damaged");
}

// A file followed by a gigabyte of zeros.
class HugeSource final : public Source {
 public:
  explicit HugeSource(std::string start) : start_(std::move(start)) {}

  uint64_t size() const override { return uint64_t{1} << 30; }
  size_t ReadAt(FileOffset offset, MutableBytes into) override {
    std::ranges::fill(into, std::byte{});
    if (Raw(offset) < start_.size())
      start_.copy(reinterpret_cast<char*>(into.data()), into.size(), Raw(offset));
    bytes_read += into.size();
    return into.size();
  }

  uint64_t bytes_read = 0;

 private:
  std::string start_;
};

TEST_F(Store, ReadsOnlyTheHeadOfAFileThatIsNotWanted) {
  const auto unrelated = std::make_shared<HugeSource>(other_build);
  store.Add({"unrelated", unrelated}, diagnostics);
  Add("wanted", library);
  EXPECT_NE(Find({"/libmill.so", id}), nullptr);
  EXPECT_EQ(Find({"/missing.so", BuildId::FromHex("1234")}), nullptr);
  EXPECT_LT(unrelated->bytes_read, 64U << 10);
}

TEST_F(Store, ReadsOnlyThePartsOfLargeDebugSectionsThatAreWanted) {
  Add("whole", library);
  const auto whole = Find({"/libmill.so", id});
  const ElfAddress address = whole->SymbolAddress(kSift).value() + 0x40;

  const ElfFile file = ElfOf(library);
  std::string grown = library;
  for (const char* name : {".debug_line", ".debug_str", ".debug_addr", ".debug_rnglists"}) {
    const auto index = static_cast<uint64_t>(file.Find(name) - file.sections().data());
    Put<uint64_t>(grown, ReadField<uint64_t>(AsBytes(library), 0x28) + (64 * index) + 32, 1 << 29);
  }
  GivenFiles others;
  const auto source = std::make_shared<HugeSource>(grown);
  others.store.Add({"grown", source}, others.diagnostics);
  EXPECT_EQ(others.Find({"/libmill.so", id})->LinesAt(address), whole->LinesAt(address));
  EXPECT_LT(source->bytes_read, 1U << 20);
}

}  // namespace
}  // namespace tracemill
