// A function on its way from instructions to Ops: steps over as many registers as it likes.
#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "cpu/engine/code.h"
#include "cpu/engine/ops/ops.h"

namespace cudr::cpu::decode {

using ptx::Type;

struct Value {
  enum Kind : uint8_t { kNone, kRegister, kLiteral, kFixed };

  Kind kind = kNone;
  Width width = Width::kNone;
  Bank bank = kRegisterBank;  // of a fixed row
  uint64_t number = 0;        // a register's index, a literal's bits, or a row's index

  explicit operator bool() const { return kind != kNone; }
  bool is_register() const { return kind == kRegister; }
  bool is_literal() const { return kind == kLiteral; }
};

Width width_of(const Type& type);
Value literal(uint64_t bits, Width width = Width::k32);
Value real_literal(double value, const Type& type);
Value fixed_row(Bank bank, unsigned row, Width width = Width::k32);

struct Step {
  enum Flow : uint8_t {
    kPure,     // only computes its result
    kCopy,     // only copies its source
    kEffect,   // must run even if its result is unused
    kSuspend,  // other lanes may run in the frame before it goes on
    kLabel,
    kJump,
    kBranch,
    kEnd,
  };

  Op op;
  Value dest, sources[4];
  std::vector<Value> listed;  // further operands, which it may read or write
  Flow flow = kPure;
  uint32_t label = 0;
};

using Values = std::initializer_list<Value>;

struct Draft {
  std::vector<Step> steps;
  std::vector<Width> registers;
  std::vector<Value> parameter_words, result_words;
  uint32_t labels = 0;
};

// Bounds the time and memory that a module may take, in proportion to its text. A register, a step
// and a listed operand each cost one.
class Allowance {
 public:
  static constexpr size_t kNameBytes = 128;  // so does this much of a name, each time it is used

  explicit Allowance(size_t text_bytes) : left_((size_t{1} << 21) + text_bytes) {}
  void spend(size_t amount, int line);

 private:
  size_t left_;
};

class Builder {
 public:
  // `line` is the function's.
  Builder(Allowance& allowance, int line) : allowance_(allowance), line_(line) {}
  void spend(size_t amount) { allowance_.spend(amount, line_); }

  Draft draft;
  uint32_t site = 0;

  Value new_register(Width width);
  uint32_t new_label() { return draft.labels++; }

  // Adds a step, with a new register for its result unless that is of no width.
  Step& emit(Handler run, Step::Flow flow, Width result = Width::kNone, Values sources = {});
  // Sets `dest`, by redirecting the last step if that computed `value` for no other use.
  void assign(Value dest, Value value, bool last_use);
  void place(uint32_t label);
  void jump_to(uint32_t label);
  void branch_to(uint32_t label, Value predicate, bool negated = false);

  // The vectorised handler called "name.type", or else that for untyped bits of the type's width.
  static Handler handler(std::string_view name, const Type& type);
  Value op(std::string_view name, const Type& type, Values sources, Width result = Width::kNone);
  // The same, on untyped bits as wide as the first source.
  Value op(std::string_view name, Values sources, Width result = Width::kNone);
  Value rounded(Rounding rounding, std::string_view name, const Type& type, Values sources,
                Width result = Width::kNone);
  void round_last_step(Rounding rounding);
  Value scalar(ScalarFunction function, Width result, Values sources, unsigned bits = 0,
               uint32_t mode = 0);

  Value test(std::string_view name, const Type& type, Value a, Value b, bool inverted = false);
  Value is_nonzero(Value value);
  Value invert(Value value);
  Value select(Value predicate, Value if_true, Value if_false);
  Value mask(Value value, uint64_t bits) { return op("and", {value, literal(bits, value.width)}); }
  Value shift_left(Value value, unsigned count);
  Value shift_right(Value value, unsigned count, bool is_signed = false);
  // Fills what lies above the low `bits` with zeros or their sign.
  Value extend(Value value, unsigned bits, bool is_signed);
  Value extend(Value value, const Type& type) { return extend(value, type.bits, type.is_signed()); }
  // `whole`, with the low `bits` of `part` in place of those from bit `at` up.
  Value insert(Value whole, Value part, unsigned at, unsigned bits);
  Value resize(Value value, Width width, bool is_signed = false);

 private:
  Value shift(std::string_view name, Type::Kind kind, Value value, unsigned count);

  Allowance& allowance_;
  int line_;
  uint64_t latest_result_ = UINT64_MAX;
};

}  // namespace cudr::cpu::decode
