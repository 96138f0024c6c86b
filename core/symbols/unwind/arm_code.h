// On 32-bit ARM, unwind tables describe only the body of a function. In the instructions that build
// its frame and take it down, the rule is read from the code.
#pragma once

#include <optional>

#include "base/types.h"
#include "symbols/unwind/rule.h"

namespace tracemill {

enum class InstructionSet : uint8_t { kArm, kThumb };

// `done` is the function from its start to the pc. Nothing unless all of it is prologue.
std::optional<UnwindRule> RuleInArmPrologue(Bytes done, InstructionSet set);

// `to_do` starts at the pc. Nothing unless it only takes the frame down.
std::optional<UnwindRule> RuleInArmEpilogue(Bytes to_do, InstructionSet set);

}  // namespace tracemill
