#include "model/model.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace tracemill {
namespace {

TEST(StringTable, DropsACharacterThatWasCutInTwo) {
  StringTable strings;
  EXPECT_EQ(strings.Intern("worker\xe7\xba"), strings.Intern("worker"));
  EXPECT_EQ(strings.Intern(""), StringId::kEmpty);
}

TEST(StringTable, CutsAnOverlongName) {
  StringTable strings;
  const StringId id = strings.Intern(std::string(StringTable::kMaxSize + 1, 'x'));
  EXPECT_EQ(strings[id].size(), StringTable::kMaxSize);
}

TEST(StackTable, GivesEachPathOneIdAfterItsParent) {
  std::mt19937 random(1);
  StackTable stacks;
  std::map<std::pair<ThreadId, std::vector<FrameId>>, StackId> seen;
  std::vector<FrameId> unfolded;
  for (int round = 0; round < 2000; ++round) {
    const auto thread = static_cast<ThreadId>(1 + (random() % 3));
    std::vector<FrameId> path;
    StackId stack = stacks.Root(thread);
    for (size_t depth = random() % 6; depth > 0; --depth) {
      path.insert(path.begin(), static_cast<FrameId>(1 + (random() % (depth == 1 ? 40 : 3))));
      if (round % 2 == 0) stack = stacks.Child(stack, path.front());
    }
    if (round % 2 == 1) stack = stacks.Descendant(stack, path);
    ASSERT_EQ(seen.try_emplace({thread, path}, stack).first->second, stack);
    stacks.Unfold(stack, unfolded);
    ASSERT_EQ(unfolded, path);
    ASSERT_EQ(stacks.thread(stack), thread);
    ASSERT_EQ(stacks.depth(stack), path.size());
    ASSERT_LT(stacks.parent(stack), stack);
  }
}

TEST(Model, NamesAnUnnamedFrameAfterItsBinary) {
  Model model;
  const BinaryId libc =
      model.binaries.Intern({.path = model.strings.Intern("/system/lib64/libc.so")});
  EXPECT_EQ(model.NameOf(model.frames.Intern({.mapping = model.mappings.Intern({.binary = libc})})),
            "[libc.so]");
}

TEST(Model, KeepsAFrameAtAddressZero) {
  Model model;
  const FrameId frame = model.frames.Intern({});
  EXPECT_NE(frame, FrameId::kNone);
  EXPECT_EQ(model.NameOf(frame), "[unknown]");
}

}  // namespace
}  // namespace tracemill
