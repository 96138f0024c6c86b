#include "writers/gecko/gecko_stacks.h"

#include "absl/strings/str_cat.h"
#include "base/error.h"
#include "base/text.h"

namespace tracemill::gecko {
namespace {

constexpr std::string_view kKernel = "[kernel.kallsyms]";

Category CategoryOf(std::string_view symbol, std::string_view file) {
  if (file == kKernel || file.ends_with(".ko")) {
    return symbol == "__schedule" ? Category::kOffCpu : Category::kKernel;
  }
  if (file == "[JIT app cache]") return Category::kJit;
  const std::string_view extension = file.substr(std::min(file.rfind('.'), file.size()));
  if (extension == ".so") return Category::kNative;
  if (extension == ".vdex" || extension == ".apk" || extension == ".jar") return Category::kDex;
  return extension == ".oat" || extension == ".odex" ? Category::kOat : Category::kUser;
}

uint64_t AddressInFile(const Frame& frame, const Mapping& mapping, std::string_view file) {
  if (frame.file_address != ElfAddress{}) return Raw(frame.file_address);
  if (file == kKernel) return Raw(frame.address);
  return Raw(mapping.offset) + (frame.address - mapping.start);
}

}  // namespace

StackId Stacks::BeginTrack() {
  ++track_;
  table_ = {};
  is_complete_ = {};
  const StackId root = table_.Root(ThreadId::kNone);
  TM_CHECK(table_.size() == kFirstStack);
  is_complete_.GrowTo(kFirstStack);
  return root;
}

StackId Stacks::Push(StackId parent, FrameId location) {
  const StackId stack = table_.Child(parent, location);
  if (Raw(stack) == is_complete_.size()) {
    is_complete_.Append(IsComplete(parent) || locations_[Raw(location)].starts_thread);
  }
  return stack;
}

StackId Stacks::PushAll(StackId base, StackId model_stack) {
  const StackTable& stacks = model_.stacks;
  by_frame_.resize(model_.frames.size());
  bases_.resize(model_.threads.size());
  known_.GrowTo(stacks.size());
  Base& usual_base = bases_[Raw(stacks.thread(model_stack))];
  if (usual_base == Base{}) usual_base = {track_, base};
  const bool is_usual = usual_base == Base{track_, base};

  StackId made = base;
  for (StackId stack = model_stack; !stacks.IsRoot(stack); stack = stacks.parent(stack)) {
    if (is_usual && known_[Raw(stack)] != StackId::kNone) {
      made = known_[Raw(stack)];
      break;
    }
    unknown_.push_back(stack);
  }
  for (; !unknown_.empty(); unknown_.pop_back()) {
    const FrameId frame = stacks.frame(unknown_.back());
    if (by_frame_[Raw(frame)] == FrameId::kNone) by_frame_[Raw(frame)] = LocationOf(frame);
    made = Push(made, by_frame_[Raw(frame)]);
    if (is_usual) known_[Raw(unknown_.back())] = made;
  }
  return made;
}

FrameId Stacks::LocationOf(std::string_view symbol, std::string_view file) {
  const StringId text = model_.strings.Intern(absl::StrCat(symbol, " (in ", file, ")"));
  const auto [entry, is_new] = by_text_.try_emplace(text, static_cast<FrameId>(locations_.size()));
  if (is_new) {
    locations_.push_back({.text = text,
                          .category = CategoryOf(symbol, file),
                          .starts_thread = symbol == "__libc_init" || symbol == "__start_thread"});
  }
  return entry->second;
}

FrameId Stacks::LocationOf(FrameId id) {
  const Frame& frame = model_.frames[id];
  const Mapping& mapping = model_.mappings[frame.mapping];
  const Function& function = model_.functions[model_.FunctionOf(id)];
  const BinaryId binary = function.binary != BinaryId::kNone ? function.binary : mapping.binary;
  std::string_view file = model_.strings[model_.binaries[binary].path];
  if (file.empty()) file = "unknown";
  if (!frame.lines.empty()) return LocationOf(model_.strings[function.name], file);
  return LocationOf(
      absl::StrCat(BaseName(file), "[+", absl::Hex(AddressInFile(frame, mapping, file)), "]"),
      file);
}

}  // namespace tracemill::gecko
