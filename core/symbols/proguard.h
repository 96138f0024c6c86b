#pragma once

#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace tracemill {

struct JavaMethod {
  std::string class_name;  // With dots: "java.util.Map$Entry".
  std::string name;
  std::string signature;  // As the JVM writes it: "(ILjava/lang/String;)V".

  bool operator==(const JavaMethod&) const = default;
};

// The mapping.txt files of ProGuard and R8, from short names back to the original ones.
class ProguardMapping {
 public:
  static bool Recognize(std::string_view head);

  // Indexes the classes; a class's methods are parsed when it is asked for.
  // Returns how many classes an earlier mapping lists otherwise. Those are left as they are.
  size_t Add(std::string text);

  // For a frame named "package.Class.method". Nothing if the class is not listed. A frame has no
  // signature, so methods that share the short name are all given, between bars. Past a few, the
  // short name stays.
  std::optional<std::string> OriginalName(std::string_view qualified_name) const;

  // Tells overloads apart by the signature, whose classes are restored too. What is not listed
  // stays as it is.
  JavaMethod OriginalMethod(const JavaMethod& method) const;

  // The source file that R8 recorded for a class, by its short name; empty if it recorded none.
  std::string_view SourceFile(std::string_view class_name) const;

 private:
  struct Method {
    std::string_view short_name;
    std::string_view return_type;
    std::string_view name;                // With its class, if it was moved here from another.
    std::string_view parameters;          // "int,java.lang.String"
    std::string_view lines;               // Of the compiled code: "12:15:", or empty.
    std::string_view residual_signature;  // Stated where R8 changed more than names.
    bool is_synthesized = false;
  };
  struct Class {
    std::string_view original;
    std::string_view members;                            // The lines under the class's own.
    bool is_ambiguous = false;                           // Two mappings disagree on it.
    mutable std::optional<std::vector<Method>> methods;  // Sorted by short name.
  };

  static std::optional<Method> ParseMethod(std::string_view line);
  static std::vector<Method> ParseMethods(std::string_view members);
  static std::span<const Method> MethodsNamed(const Class& type, std::string_view short_name);

  const Class* FindClass(std::string_view name) const;
  std::string OriginalSignature(std::string_view signature) const;

  std::deque<std::string> texts_;
  absl::flat_hash_map<std::string_view, Class> classes_;
};

}  // namespace tracemill
