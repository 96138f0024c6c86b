// Trouble that ends a job. Trouble that does not is in diagnostics.h.
#pragma once

#include <expected>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "base/types.h"

namespace tracemill {

enum class ErrorKind : uint8_t {
  kInput,  // The input cannot be converted.
  kEmpty,  // The input is sound, but holds nothing to convert.
  kUsage,  // An option is wrong.
};

struct Error {
  ErrorKind kind;
  std::string
      message;  // The cause: a clause in lower case with no full stop. The file's name is added.
  std::string remedy;  // What to do: whole sentences that suit both the page and the command.
};

template <typename T>
using Result = std::expected<T, Error>;
using Status = Result<void>;
using Failure = std::unexpected<Error>;

inline Status Ok() { return {}; }

Failure Fail(std::string message, std::string remedy);
Failure Empty(std::string message, std::string remedy);
Failure WrongUsage(std::string message, std::string remedy);
Failure Damaged(FileOffset at, std::string_view what);

[[noreturn]] void CheckFailed(const char* condition, const char* file, int line);

template <typename T>
T TakeValue(Result<T>& result) {
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

}  // namespace tracemill

// The value of a Result; on an error, returns that from the calling function.
#define TM_TRY(expression)                                       \
  ({                                                             \
    auto tm_result = (expression);                               \
    if (!tm_result) [[unlikely]]                                 \
      return ::tracemill::Failure(std::move(tm_result).error()); \
    ::tracemill::TakeValue(tm_result);                           \
  })

// For faults of our own. No input may be able to make it fail.
#define TM_CHECK(condition) \
  ((condition) ? void() : ::tracemill::CheckFailed(#condition, __FILE_NAME__, __LINE__))
