// What the rows of functions that work on one element at a time have in common.
#pragma once

#include "compiler/translate/translator.h"

namespace cudr::compiler {

inline Type real_type(const Values& x) { return common_type(x, Type::kDouble); }

// Applies `rule` to operands of type `from`.
Value map_as(Translator& t, const Values& x, Type from, Type to, std::function<Expr(Exprs)> rule,
             Recycling recycling = Recycling::kArithmetic);

Builtin elementwise(const char* name, const char* formals, Lower lower,
                    Labels labels = Labels::kOperands);

// A function of scalars that applies to each element. Formals with a logical default are flags,
// which come last and reach `op` as bools. A NaN from operands that are not NA gives R's warning.
// `slopes` are as in Operation.
enum class Precision { kEither, kDouble };
Builtin scalar_function(const char* name, const char* formals, Precision precision,
                        const Operation& op, std::string_view slopes, const char* header = nullptr);
// The rule of such a row.
Value map_scalar_function(Translator& t, const Values& x, std::size_t flag_count,
                          Precision precision, const Operation& op);

// A slope that has no closed form, by central differences of the sixth order. `call` is the
// function with `shift` added to the operand, and changes little over a 256th of `scale`.
std::string differenced(const std::string& call, const std::string& scale);

// The larger or the smaller of two numbers of one type.
Expr extreme_of_pair(Builder& builder, bool largest, const Expr& a, const Expr& b,
                     const Expr& skip_na);

}  // namespace cudr::compiler
