// Builds plain JavaScript values.
#pragma once

#include <emscripten/val.h>

#include <concepts>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/error.h"
#include "base/text.h"

namespace tracemill {

inline emscripten::val ToJs(emscripten::val value) { return value; }
inline emscripten::val ToJs(std::string_view text) { return emscripten::val(ValidUtf8(text)); }

// Counts become numbers. Times and addresses, which need all 64 bits, go as text.
template <typename T>
  requires std::is_arithmetic_v<T>
emscripten::val ToJs(T number) {
  if constexpr (std::same_as<T, bool>) return emscripten::val(number);
  return emscripten::val(static_cast<double>(number));
}

class JsObject {
 public:
  template <typename T>
  JsObject& Set(const char* key, const T& value) {
    object_.set(key, ToJs(value));
    return *this;
  }

  emscripten::val Build() const { return object_; }

 private:
  emscripten::val object_ = emscripten::val::object();
};

template <typename Range, typename Convert>
emscripten::val JsArray(const Range& items, Convert convert) {
  emscripten::val array = emscripten::val::array();
  for (const auto& item : items) array.call<void>("push", ToJs(convert(item)));
  return array;
}

// {error: {kind, message, remedy}}, which worker/core.ts throws.
emscripten::val JsError(const Error& error);

}  // namespace tracemill
