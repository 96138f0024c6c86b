#include "js_value.h"

namespace tracemill {

emscripten::val JsError(const Error& error) {
  const std::string_view kind = error.kind == ErrorKind::kUsage   ? "usage"
                                : error.kind == ErrorKind::kEmpty ? "empty"
                                                                  : "input";
  const emscripten::val details = JsObject()
                                      .Set("kind", kind)
                                      .Set("message", Printable(error.message))
                                      .Set("remedy", Printable(error.remedy))
                                      .Build();
  return JsObject().Set("error", details).Build();
}

}  // namespace tracemill
