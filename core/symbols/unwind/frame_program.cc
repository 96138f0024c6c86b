#include "symbols/unwind/frame_program.h"

#include <dwarf.h>

#include <array>
#include <vector>

#include "base/byte_reader.h"
#include "symbols/unwinder.h"

namespace tracemill {
namespace {

using Kind = Formula::Kind;

constexpr size_t kMaxRememberedRows = 64;
constexpr uint8_t kNegateReturnAddressState = 0x2d;  // Signatures are always taken off.
constexpr uint8_t kNegateReturnAddressStateWithPc = 0x2c;

struct Row {
  Formula cfa;
  std::array<Formula, Registers::kCount> registers;
};

class Interpreter {
 public:
  Interpreter(const FramePrologue& prologue, uint64_t distance)
      : prologue_(prologue), distance_(distance) {}

  const Row* Run(Bytes program) {
    if (!RunToDistance(prologue_.program)) return nullptr;
    initial_ = row_;
    return RunToDistance(program) ? &row_ : nullptr;
  }

 private:
  bool RunToDistance(Bytes program) {
    in_ = ByteReader(program);
    while (!in_.empty() && location_ <= distance_) Step(in_.Read<uint8_t>());
    return in_.ok();
  }

  void Advance(uint64_t steps) { location_ += steps * prologue_.code_step; }

  // Vector registers and the like are not followed.
  void Set(uint64_t number, const Formula& formula) {
    if (number < Registers::kCount) row_.registers[static_cast<size_t>(number)] = formula;
  }

  void Restore(uint64_t number) {
    if (number < Registers::kCount) Set(number, initial_.registers[static_cast<size_t>(number)]);
  }

  uint8_t ReadBase() {
    return static_cast<uint8_t>(std::min<uint64_t>(in_.ReadUleb(), Registers::kCount));
  }
  int32_t ReadOffset() { return static_cast<int32_t>(in_.ReadUleb()); }
  int32_t ReadSteps() { return static_cast<int32_t>(in_.ReadUleb() * prologue_.data_step); }

  int32_t ReadSignedSteps() {
    return static_cast<int32_t>(static_cast<uint64_t>(in_.ReadSleb()) * prologue_.data_step);
  }

  Formula ReadExpression(bool is_address) {
    return {.kind = Kind::kExpression,
            .is_address = is_address,
            .expression = in_.TakeText(in_.ReadUleb())};
  }

  // The operand of an instruction that gives a register a rule.
  Formula ReadFormula(uint8_t op) {
    switch (op) {
      case DW_CFA_offset_extended:
        return Formula::StoredAt(Formula::kCfa, ReadSteps());
      case DW_CFA_offset_extended_sf:
        return Formula::StoredAt(Formula::kCfa, ReadSignedSteps());
      case DW_CFA_val_offset:
        return Formula::Sum(Formula::kCfa, ReadSteps());
      case DW_CFA_val_offset_sf:
        return Formula::Sum(Formula::kCfa, ReadSignedSteps());
      case DW_CFA_register:
        return Formula::Sum(ReadBase(), 0);
      case DW_CFA_expression:
        return ReadExpression(true);
      case DW_CFA_val_expression:
        return ReadExpression(false);
      case DW_CFA_undefined:
        return {.kind = Kind::kUndefined};
      case DW_CFA_same_value:
        return {};
      default:
        in_.Invalidate();
        return {};
    }
  }

  void DefineCfa(uint8_t op) {
    Formula& cfa = row_.cfa;
    if (op == DW_CFA_def_cfa || op == DW_CFA_def_cfa_sf || op == DW_CFA_def_cfa_register) {
      cfa = Formula::Sum(ReadBase(), cfa.offset);
    }
    if (op == DW_CFA_def_cfa || op == DW_CFA_def_cfa_offset) cfa.offset = ReadOffset();
    if (op == DW_CFA_def_cfa_sf || op == DW_CFA_def_cfa_offset_sf) cfa.offset = ReadSignedSteps();
    if (op == DW_CFA_def_cfa_expression) {
      cfa.kind = Kind::kExpression;  // Hand-written code goes back to the earlier offset.
      cfa.expression = in_.TakeText(in_.ReadUleb());
    }
  }

  void Step(uint8_t op) {
    const uint8_t operand = op & 0x3f;
    switch (op == operand ? op : op & 0xc0) {
      case DW_CFA_nop:
      case kNegateReturnAddressState:
      case kNegateReturnAddressStateWithPc:
        return;
      case DW_CFA_GNU_args_size:
        return static_cast<void>(in_.ReadUleb());
      case DW_CFA_advance_loc:
        return Advance(operand);
      case DW_CFA_advance_loc1:
        return Advance(in_.Read<uint8_t>());
      case DW_CFA_advance_loc2:
        return Advance(in_.Read<uint16_t>());
      case DW_CFA_advance_loc4:
        return Advance(in_.Read<uint32_t>());
      case DW_CFA_offset:
        return Set(operand, ReadFormula(DW_CFA_offset_extended));
      case DW_CFA_restore:
        return Restore(operand);
      case DW_CFA_restore_extended:
        return Restore(in_.ReadUleb());
      case DW_CFA_def_cfa:
      case DW_CFA_def_cfa_sf:
      case DW_CFA_def_cfa_register:
      case DW_CFA_def_cfa_offset:
      case DW_CFA_def_cfa_offset_sf:
      case DW_CFA_def_cfa_expression:
        return DefineCfa(op);
      case DW_CFA_remember_state:
        if (remembered_.size() == kMaxRememberedRows) return in_.Invalidate();
        return remembered_.push_back(row_);
      case DW_CFA_restore_state:
        if (remembered_.empty()) return in_.Invalidate();
        row_ = remembered_.back();
        return remembered_.pop_back();
      default:
        break;
    }
    const uint64_t number = in_.ReadUleb();
    Set(number, ReadFormula(op));
  }

  const FramePrologue& prologue_;
  uint64_t distance_;
  uint64_t location_ = 0;
  ByteReader in_{{}};
  Row row_;
  Row initial_;
  std::vector<Row> remembered_;
};

}  // namespace

std::optional<UnwindRule> RunFrameProgram(const FramePrologue& prologue, Bytes program,
                                          uint64_t distance, const CallingConvention& convention) {
  Interpreter interpreter(prologue, distance);
  const Row* row = interpreter.Run(program);
  if (row == nullptr || prologue.return_address >= Registers::kCount) return std::nullopt;
  const auto return_address = static_cast<uint8_t>(prologue.return_address);
  UnwindRule rule{.cfa = row->cfa,
                  .return_address = row->registers[return_address],
                  .is_signal_frame = prologue.is_signal_frame};
  if (rule.return_address.kind == Kind::kUnchanged) {
    if (!convention.has_link_register && return_address == convention.return_address)
      return std::nullopt;
    rule.return_address = Formula::Sum(return_address, 0);
  }
  for (uint8_t number = 0; number < Registers::kCount; ++number) {
    const Formula& formula = row->registers[number];
    if (formula.kind != Kind::kUnchanged && number != return_address) {
      rule.Restore(number, formula);
    }
  }
  return rule;
}

}  // namespace tracemill
