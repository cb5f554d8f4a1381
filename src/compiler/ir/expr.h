// Typed scalar expressions.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compiler/ir/operation.h"

namespace cudr::compiler {

struct Term;
struct Storage;
using Expr = std::shared_ptr<const Term>;
using Exprs = std::vector<Expr>;

struct Variable {
  mutable std::string name;
  mutable bool is_from_program = false;  // the name is one that the R code gave it
  Type type = Type::kDouble;
  Expr definition;  // its value, if that never changes
  Expr first;       // if set, the value lies between `first` and `last`, in either order
  Expr last;
  // If set, it is the quotient or the remainder of a whole number by a uniform one.
  Expr dividend;
  Expr divisor;
  bool is_remainder = false;
  Expr as_index;              // the same value as an Index, if that is at hand
  bool is_parameter = false;  // the host computes its definition
  bool per_thread = false;    // made within a gpu_threads() loop
};

struct Term {
  enum class Kind : unsigned char {
    kConstant,
    kInput,   // a scalar that the launch is given; axis 1 is its imaginary part
    kExtent,  // of an array that the launch is given; axis -1 is its length
    kVariable,
    kStorage,  // the address of element 0; it can be indexed
    kOperation,
  };

  Kind kind = Kind::kConstant;
  Type type = Type::kDouble;
  Meaning meaning = Meaning::kOpaque;
  bool uniform = false;  // the host can compute it before the launch
  bool weak = false;     // made only of scalars, so it does not widen a float to a double
  bool never_na = false;
  int size = 1;  // of the tree that the analyses walk, through variables
  double value = 0;
  int input = 0;
  int axis = 0;
  const Variable* variable = nullptr;
  Storage* storage = nullptr;
  const Operation* op = nullptr;
  std::vector<Expr> operands;

  bool is(Kind other) const { return kind == other; }
  bool is(const Operation& other) const { return op == &other; }
  bool is_constant() const { return is(Kind::kConstant); }
  bool is_constant(double other) const { return is_constant() && value == other; }
};

Expr constant(Type type, double value);
Expr missing(Type type);
inline Expr index(double value) { return constant(Type::kIndex, value); }
inline Expr boolean(bool value) { return constant(Type::kBool, value ? 1 : 0); }
Expr input(Type type, int number);
Expr extent(int number, int axis);
Expr read(const Variable& variable);
Expr address(Storage& storage);

Expr operation(Type type, const Operation& op, Exprs operands);
// The row has to outlast the expression: see row_for().
Expr operation(Type type, const Operation&& op, Exprs operands) = delete;
Expr known_present(const Expr& x);
Expr weakened(const Expr& x);
// A uniform expression in terms of the inputs alone.
Expr without_variables(const Expr& x);

// R's coercion between R's types. To Index it truncates, and to Bool it takes NA as true. It
// refuses to make anything else of a complex number.
Expr convert(const Expr& x, Type type);

// Unchecked arithmetic, on operands of one type that are never NA.
Expr plus(const Expr& a, const Expr& b);
Expr minus(const Expr& a, const Expr& b);
Expr times(const Expr& a, const Expr& b);
Expr quotient(const Expr& a, const Expr& b);
Expr remainder(const Expr& a, const Expr& b);
Expr smaller(const Expr& a, const Expr& b);
Expr larger(const Expr& a, const Expr& b);
Expr offset(const Expr& low, const Expr& low_extent, const Expr& high);

// Conditions, of type Bool.
Expr less(const Expr& a, const Expr& b);
Expr at_most(const Expr& a, const Expr& b);
Expr equal(const Expr& a, const Expr& b);
Expr below(const Expr& position, const Expr& length);  // 0 <= position < length
Expr both(const Expr& a, const Expr& b);
Expr either(const Expr& a, const Expr& b);
Expr negation(const Expr& a);
Expr is_na(const Expr& x);
Expr is_true(const Expr& x);  // neither zero nor NA

// R's & and |, of Logicals.
Expr logical_and(const Expr& a, const Expr& b);
Expr logical_or(const Expr& a, const Expr& b);

// Evaluates only the operand that it picks.
Expr select(const Expr& condition, const Expr& yes, const Expr& no);

// A constant, or a number that the launch supplies.
bool is_from_host(const Term& x);
bool is_conversion(const Term& x);

// Whether x is plain arithmetic on the variable, among others.
bool mentions(const Expr& x, const Variable* variable);
bool same(const Expr& a, const Expr& b);

}  // namespace cudr::compiler
