// The design matrix of a model's formula, within one iteration.
#pragma once

#include "compiler/translate/translator.h"

namespace cudr::compiler {

// Gives the value of a part of the formula.
using ModelVariable = FunctionRef<Value(const Node&)>;

struct Design {
  Value matrix;
  Value terms;   // for each column, the number of its term; the intercept's is 0
  Value offset;  // NULL if the formula has none
};

// `data` has the columns that a dot stands for, and `rows` is how many each variable must have.
// R leaves out of a fit any level that does not occur, so there all must.
Design design_of(Translator& t, const Node& formula, const Values& data, const Expr& rows,
                 bool is_for_fit, ModelVariable value_of_variable);

}  // namespace cudr::compiler
