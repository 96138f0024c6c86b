#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "model/model.h"
#include "model/profile.h"
#include "views/function_table.h"

namespace tracemill {

// A profile with one measure, built from folded stacks.
struct MadeProfile {
  Model model;
  Profile profile;

  MadeProfile() { profile.MeasureNamed("samples", "count"); }

  void Add(StackId stack, uint64_t weight) {
    profile.measures[0].Add(profile.RowOf(stack), weight);
  }

  StackId RootOf(int32_t tid) {
    return model.stacks.Root(model.threads.Intern({.pid = 1, .tid = tid}));
  }

  void Add(std::string_view folded, uint64_t weight, int32_t tid = 1) {
    StackId stack = RootOf(tid);
    for (const std::string_view name : absl::StrSplit(folded, ';')) {
      stack = model.stacks.Child(stack, model.FrameNamed(name));
    }
    Add(stack, weight);
  }
};

// Each as "name self/total".
inline std::vector<std::string> Describe(const std::vector<FunctionRow>& rows,
                                         const Labels& labels) {
  std::vector<std::string> lines;
  lines.reserve(rows.size());
  for (const FunctionRow& row : rows) {
    lines.push_back(absl::StrCat(labels.name(row.label), " ", row.self, "/", row.total));
  }
  return lines;
}

}  // namespace tracemill
