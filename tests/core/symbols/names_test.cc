// Tables of names, and the text that they come from.
#include <gmock/gmock.h>

#include <random>

#include "absl/strings/str_cat.h"
#include "symbols/demangle.h"
#include "symbols/proguard.h"
#include "symbols/text_symbols.h"
#include "tests/core/symbols/given_files.h"

namespace tracemill {
namespace {

using ::testing::StartsWith;

std::string NameAt(const SymbolTable& table, uint64_t address) {
  return std::string(table.Find(address).value_or(Symbol{.name = "?"}).name);
}

std::string Repeated(std::string_view text, size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST(RangeTable, FindsWhatASearchOfEveryRangeFinds) {
  std::mt19937 random(1);
  for (int round = 0; round < 50; ++round) {
    RangeTable<int> table;
    std::vector<std::pair<uint64_t, uint64_t>> ranges;
    for (int i = 0; i < 20; ++i) {
      const uint64_t begin = random() % 100;
      ranges.emplace_back(begin, begin + (random() % 25));
      table.Add(begin, ranges.back().second, i);
    }
    table.Seal();
    for (uint64_t address = 0; address < 130; ++address) {
      int best = -1;
      for (int i = 0; i < 20; ++i) {
        const auto [begin, end] = ranges[i];
        if (begin <= address && address < end && (best < 0 || begin > ranges[best].first)) best = i;
      }
      const auto* found = table.Find(address);
      ASSERT_EQ(found != nullptr ? found->value : -1, best) << address;
    }
  }
}

TEST(SymbolTable, RunsASymbolOfNoSizeToTheNextOrToItsLimit) {
  SymbolTable table;
  table.Add(0x10, 0, "label");
  table.Add(0x20, 4, "sized");
  table.Add(0x30, 0, "last", 0x38);
  table.Seal();
  EXPECT_EQ(NameAt(table, 0x0f), "?");
  EXPECT_EQ(NameAt(table, 0x1f), "label");
  EXPECT_EQ(NameAt(table, 0x24), "?");
  EXPECT_EQ(NameAt(table, 0x37), "last");
  EXPECT_EQ(NameAt(table, 0x38), "?");
}

TEST(Kallsyms, NamesCodeOnly) {
  const SymbolTable table = ParseKallsyms(SymbolFixture("kallsyms"));
  EXPECT_EQ(NameAt(table, 0xffffffff8100017f), "idle_loop");
  EXPECT_EQ(NameAt(table, 0xffffffff81000180), "arch_idle");
  EXPECT_EQ(NameAt(table, 0xffffffff82000000), "?");
  EXPECT_EQ(NameAt(table, 0xffffffffc0000008), "pump_fill");
}

TEST(Kallsyms, IsNotWhatNmPrintsForAProgram) {
  EXPECT_TRUE(IsKallsyms(SymbolFixture("kallsyms")));
  EXPECT_FALSE(IsKallsyms("0000000000001460 T main\n0000000000001570 t helper\n"));
}

TEST(Demangle, GivesNamesAsPeopleReadThem) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"main", "main"},
      {"_ZN4mill5GrindEPVKjj@plt", "mill::Grind(unsigned int const volatile*, unsigned int)@plt"},
      {"_ZN1a1bIiEEvT_.cold", "void a::b<int>(int) (.cold)"},
      {"_ZZ1fvE1x_0", "f()::x"},
      {"__dl__Z4linkv", "[linker]link()"},
      {"_ZN4kiln13Oven$LT$T$GT$4fire17h0123456789abcdefE", "kiln::Oven<T>::fire"},
      {"_RNvCs1234_4kiln4fire", "kiln::fire"},
      {"_RNvCs1xDGV85I1S7_4kiln11CFGBuilder_", "kiln::CFGBuilder_"},
      {"_RINvC1a1fFG_RL0_hEuE", "a::f::<for<'a> fn(&'a u8)>"},
      {"_Znot valid", "_Znot valid"}};
  for (const auto& [mangled, plain] : cases) EXPECT_EQ(Demangle(mangled), plain);
}

TEST(Demangle, LeavesANameThatWouldNeverEnd) {
  // Each parameter is a template of the last one, twice.
  std::string doubling = "_Z1f1AIiiE";
  for (const char last : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")) {
    const std::string type{'S', last, '_'};
    absl::StrAppend(&doubling, "S_I", type, type, "E");
  }
  EXPECT_THAT(Demangle(doubling.substr(0, 10 + 20)), StartsWith("f(A<int, int>, A<A<int, int>, "));
  for (const std::string& name :
       {doubling, "_Z1f" + Repeated("P", 10'000) + "i", "_Z20000" + Repeated("a", 20'000) + "v",
        std::string("_RNvMINvC1a1fFGzzzzzzzzzz_EuEu1g")}) {
    EXPECT_EQ(Demangle(name), name);
  }
}

class Proguard : public ::testing::Test {
 protected:
  Proguard() { mapping.Add(SymbolFixture("mapping.txt")); }

  ProguardMapping mapping;
};

TEST_F(Proguard, RestoresAFramesName) {
  EXPECT_EQ(mapping.OriginalName("a.b.d"), "shop.Till.open");
  EXPECT_EQ(mapping.OriginalName("a.b.e"), "shop.Cart.pay");
  EXPECT_EQ(mapping.OriginalName("a.c.toString"), "shop.Till.toString");
  EXPECT_EQ(mapping.OriginalName("a.z.c"), std::nullopt);
  EXPECT_EQ(mapping.SourceFile("a.b"), "Cart.kt");
}

TEST_F(Proguard, DoesNotGuessAmongMethodsThatShareAShortName) {
  EXPECT_EQ(mapping.OriginalName("a.b.c"), "shop.Cart.resize|shop.Cart.merge");
  mapping.Add(R"(shop.Bag -> a.d:
    1:2:void fill(int):5:6 -> a
    3:4:void fill(long):8:9 -> a
    void one(byte) -> b
    void two(char) -> b
    void three(short) -> b
    void four(int) -> b
    void five(long) -> b
)");
  EXPECT_EQ(mapping.OriginalName("a.d.a"), "shop.Bag.fill");
  EXPECT_EQ(mapping.OriginalName("a.d.b"), "shop.Bag.b");
}

TEST_F(Proguard, NamesASynthesizedMethodByWhatItWraps) {
  mapping.Add(R"(shop.Bag$$Lambda -> a.e:
    1:1:void shop.Bag.weigh():7 -> run
    1:1:void run():0 -> run
      # {"id":"com.android.tools.r8.synthesized"}
    2:2:void shop.Bag.weigh():8 -> run
    2:2:void run():0 -> run
)");
  EXPECT_EQ(mapping.OriginalName("a.e.run"), "shop.Bag.weigh");
}

TEST_F(Proguard, TellsOverloadsApartByTheirSignatures) {
  EXPECT_EQ(mapping.OriginalMethod({"a.b", "c", "(I)V"}),
            (JavaMethod{"shop.Cart", "resize", "(I)V"}));
  EXPECT_EQ(mapping.OriginalMethod({"a.b", "c", "(La/b;[Ljava/lang/String;)V"}),
            (JavaMethod{"shop.Cart", "merge", "(Lshop/Cart;[Ljava/lang/String;)V"}));
  EXPECT_EQ(mapping.OriginalMethod({"a.b", "e", "(I)V"}),
            (JavaMethod{"shop.Cart", "pay", "(IZ)V"}));
  EXPECT_EQ(mapping.OriginalMethod({"a.b", "c", "(J)I"}).name, "c") << "round was only inlined";
}

TEST_F(Proguard, LeavesAClassOnWhichMappingsDisagree) {
  EXPECT_EQ(mapping.Add(SymbolFixture("mapping.txt")), 0U);
  EXPECT_EQ(mapping.Add("other.Thing -> a.b:\n"), 1U);
  EXPECT_EQ(mapping.OriginalName("a.b.c"), std::nullopt);
  EXPECT_EQ(mapping.OriginalName("a.c.run"), "shop.Till.run");
}

}  // namespace
}  // namespace tracemill
