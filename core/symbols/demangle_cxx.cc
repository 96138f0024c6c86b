// LLVM's demangler, with the limits that it lacks: it recurses as deep as a name nests, and back
// references let a name of a few hundred bytes print terabytes.
#include "symbols/demangle_cxx.h"

#include <algorithm>
#include <cstdlib>
#include <memory_resource>

#include "symbols/demangle.h"

// Without it the header wants the rest of libc++abi.
#ifndef _LIBCPP_VERBOSE_ABORT
#define _LIBCPP_VERBOSE_ABORT(...) std::abort()  // NOLINT(readability-identifier-naming)
#endif
// Its assertions fail on some invalid names, which it goes on to refuse.
#define DEMANGLE_ASSERT(condition, message) static_cast<void>(0)
#include "demangle/ItaniumDemangle.h"

// The header leaves this to its user. It skips the number that tells local names apart: "_1",
// "__12_", or bare digits at the very end.
const char* itanium_demangle::parse_discriminator(const char* first, const char* last) {
  constexpr std::string_view kDigits = "0123456789";
  const std::string_view rest(first, last);
  if (rest.starts_with("__")) {
    const size_t end = rest.find_first_not_of(kDigits, 2);
    return end < rest.size() && rest[end] == '_' ? first + end + 1 : first;
  }
  if (rest.size() > 1 && rest[0] == '_' && kDigits.contains(rest[1])) return first + 2;
  return rest.find_first_not_of(kDigits) == std::string_view::npos ? last : first;
}

namespace tracemill {
namespace {

namespace llvm = ::itanium_demangle;
using llvm::Node;

// NOLINTBEGIN(readability-identifier-naming, misc-no-recursion): LLVM calls these by name.
class Arena {
 public:
  template <typename T, typename... Args>
  T* makeNode(Args&&... args) {
    return new (memory_.allocate(sizeof(T), alignof(T))) T(std::forward<Args>(args)...);
  }
  void* allocateNodeArray(size_t count) { return memory_.allocate((count + 1) * sizeof(Node*)); }

 private:
  std::pmr::monotonic_buffer_resource memory_{4096};
};

// Every cycle of the grammar passes through one of these productions.
class Parser : public llvm::AbstractManglingParser<Parser, Arena> {
  using Base = llvm::AbstractManglingParser<Parser, Arena>;

 public:
  using Base::Base;

  Node* parseType() { return Nest(&Base::parseType); }
  Node* parseQualifiedType() { return Nest(&Base::parseQualifiedType); }
  Node* parseExpr() { return Nest(&Base::parseExpr); }
  Node* parseBracedExpr() { return Nest(&Base::parseBracedExpr); }
  Node* parseTemplateArg() { return Nest(&Base::parseTemplateArg); }
  Node* parseEncoding(bool parameters = true) { return Nest(&Base::parseEncoding, parameters); }
  Node* parseName(NameState* state = nullptr) { return Nest(&Base::parseName, state); }
  Node* parseTemplateParamDecl(TemplateParamList* list) {
    return Nest(&Base::parseTemplateParamDecl, list);
  }

 private:
  template <typename... Args>
  Node* Nest(Node* (Base::*production)(Args...), Args... args) {
    if (depth_ == kMaxMangledDepth) return nullptr;
    ++depth_;
    Node* node = (this->*production)(args...);
    --depth_;
    return node;
  }

  int depth_ = 0;
};

// Walks a tree as printing would, to estimate the size of the text, and gives up at the limits.
class SizeEstimate {
 public:
  static bool Fits(const Node* root) { return SizeEstimate().Of(root) < kTooLarge; }

 private:
  static constexpr uint64_t kTooLarge = kMaxDemangledSize;

  uint64_t Of(const Node* node) {
    if (node == nullptr) return 0;
    if (depth_ == kMaxMangledDepth) steps_ = kTooLarge;
    if (++steps_ >= kTooLarge) return kTooLarge;
    uint64_t size = 0;
    ++depth_;
    node->visit([&](const auto* exact) { size = OfExact(*exact); });
    --depth_;
    return std::min(size + 1, kTooLarge);
  }

  uint64_t Of(llvm::NodeArray nodes) {
    uint64_t size = 0;
    for (const Node* node : nodes) size += Of(node);
    return size;
  }

  static uint64_t Of(std::string_view text) { return text.size(); }

  template <typename T>
    requires std::is_enum_v<T> || std::is_arithmetic_v<T>
  static uint64_t Of(T /*flag*/) {
    return 0;
  }

  template <typename T>
  uint64_t OfExact(const T& node) {
    const uint64_t outer_pack = std::exchange(longest_pack_, 1);
    uint64_t size = 0;
    node.match([&](const auto&... parts) { size = (uint64_t{0} + ... + Of(parts)); });
    // These print their pattern once for each element of the packs within.
    if constexpr (std::is_same_v<T, llvm::ParameterPackExpansion> ||
                  std::is_same_v<T, llvm::FoldExpr> ||
                  std::is_same_v<T, llvm::SizeofParamPackExpr>) {
      size *= std::exchange(longest_pack_, 1);
    }
    longest_pack_ = std::max(longest_pack_, outer_pack);
    return size;
  }

  uint64_t OfExact(const llvm::ParameterPack& pack) {
    uint64_t largest = 0;
    pack.match([&](llvm::NodeArray elements) {
      for (const Node* element : elements) largest = std::max(largest, Of(element));
      longest_pack_ = std::max<uint64_t>(longest_pack_, elements.size());
    });
    return largest;
  }

  uint64_t OfExact(const llvm::ForwardTemplateReference& reference) {
    if (reference.Printing) return 0;
    const llvm::ScopedOverride<bool> guard(reference.Printing, true);
    return Of(reference.Ref);
  }

  int depth_ = 0;
  uint64_t steps_ = 0;
  uint64_t longest_pack_ = 1;
};
// NOLINTEND(readability-identifier-naming, misc-no-recursion)

}  // namespace

std::optional<std::string> DemangleCxx(std::string_view mangled) {
  Parser parser(mangled.data(), mangled.data() + mangled.size());
  const Node* root = parser.parse();
  if (root == nullptr || !parser.ForwardTemplateRefs.empty() || !SizeEstimate::Fits(root)) {
    return std::nullopt;
  }
  llvm::OutputBuffer buffer;
  root->print(buffer);
  std::string plain{std::string_view(buffer)};
  std::free(buffer.getBuffer());
  if (plain.size() > kMaxDemangledSize) return std::nullopt;
  return plain;
}

}  // namespace tracemill
