#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>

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
  void Add(std::string text);

  // For a frame named "package.Class.method". Nothing if the class is not listed.
  std::optional<std::string> OriginalName(std::string_view qualified_name) const;

  // Tells overloads apart by the signature, whose classes are restored too. What is not listed
  // stays as it is.
  JavaMethod OriginalMethod(const JavaMethod& method) const;

  // The source file that R8 recorded for a class, by its short name; empty if it recorded none.
  std::string_view SourceFile(std::string_view class_name) const;

 private:
  struct Class {
    std::string_view original;
    std::string_view members;  // The lines under the class's own.
    bool is_ambiguous = false;  // Two mappings disagree on it.
  };

  const Class* FindClass(std::string_view name) const;
  std::string OriginalSignature(std::string_view signature) const;

  std::deque<std::string> texts_;
  absl::flat_hash_map<std::string_view, Class> classes_;
};

}  // namespace tracemill
