// The table of operations. A row says what passes may assume of an operation, how the host computes
// it, and what the device calls it. Only the printer knows how a form is spelt.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>

#include "compiler/type.h"

namespace cudr::compiler {

// Computes an operation on the host. Every type is held as a double, and NA as NaN.
using Fold = double (*)(const double* operands);

// What the analyses of whole numbers may assume that an operation does.
enum class Meaning : unsigned char {
  kOpaque,
  kAdd,
  kSubtract,
  kMultiply,
  kConvert,
  kOffset,  // operand 0 + operand 1 * operand 2, where operand 0 is below operand 1
};

struct Operation {
  enum class Form : unsigned char {
    kCall,
    kMethod,    // of operand 0
    kOfThread,  // a method of the cudr::Thread
    kSymbol,
    kPrefix,
    kInfix,
    kCast,  // to the type of the result
    kChoice,
    kIndexing,
    kOffset,
  };

  std::string_view name;
  Form form = Form::kCall;
  Fold fold = nullptr;
  Meaning meaning = Meaning::kOpaque;
  // It may raise a warning. A call or a method then gets the cudr::Thread first.
  bool warns = false;
  // It reads or changes a vector, an object or the thread, so it must run where and as it is
  // written.
  bool acts = false;
  // The host computes in doubles, so it folds a float only if no rounding is involved.
  bool is_exact = false;
  // Any other operation refuses a complex operand.
  bool takes_complex = false;
  // The operands' names, and then for each the slope of the result in it, as R code in which that
  // result is `value`: "x, y: y; x". A slope of NA says that there is none, and so does an empty
  // text.
  std::string_view slopes{};

  constexpr Operation warning() const { return with(&Operation::warns); }
  constexpr Operation acting() const { return with(&Operation::acts); }
  constexpr Operation exact() const { return with(&Operation::is_exact); }
  constexpr Operation of_complex() const { return with(&Operation::takes_complex); }
  constexpr Operation with_slopes(std::string_view text) const {
    Operation row = *this;
    row.slopes = text;
    return row;
  }

 private:
  constexpr Operation with(bool Operation::*trait) const {
    Operation row = *this;
    row.*trait = true;
    return row;
  }
};

constexpr Operation function(std::string_view name, Fold fold = nullptr,
                             Meaning meaning = Meaning::kOpaque) {
  return {name, Operation::Form::kCall, fold, meaning};
}
constexpr Operation infix(std::string_view name, Fold fold = nullptr,
                          Meaning meaning = Meaning::kOpaque) {
  return {name, Operation::Form::kInfix, fold, meaning};
}
// A function that works on the vectors whose addresses it is given.
constexpr Operation procedure(std::string_view name) { return function(name).acting(); }
constexpr Operation method(std::string_view name) {
  return Operation{name, Operation::Form::kMethod}.acting();
}
constexpr Operation of_thread(std::string_view name) {
  return Operation{name, Operation::Form::kOfThread}.acting();
}
constexpr Operation symbol(std::string_view name) { return {name, Operation::Form::kSymbol}; }

// A row is known by its address. This gives the lasting copy of one that is made at run time, as a
// family of functions makes them: row_for(function(concat("cudr::stats::", name))).
const Operation& row_for(const Operation& row);

// The parts of `slopes`. They are empty for an operand that it leaves out.
std::string_view operand_name(const Operation& op, std::size_t k);
std::string_view slope_formula(const Operation& op, std::size_t k);

// The rows that passes know, or that several functions use. Others stand beside their one use.
namespace op {

using Operands = const double*;

// Equal operands share the slope. So max(x, 0) + log1p(exp(-abs(x))) has its true one at 0.
inline constexpr const char* kSlopesOfMax = "x, y: (x > y) + (x == y) / 2; (y > x) + (x == y) / 2";
inline constexpr const char* kSlopesOfMin = "x, y: (x < y) + (x == y) / 2; (y < x) + (x == y) / 2";

// Of reals, or of whole numbers that are not NA and cannot overflow.
inline constexpr Operation kAdd = infix(
                                      "+", [](Operands x) { return x[0] + x[1]; }, Meaning::kAdd)
                                      .with_slopes("x, y: 1; 1");
inline constexpr Operation kSubtract =
    infix(
        "-", [](Operands x) { return x[0] - x[1]; }, Meaning::kSubtract)
        .with_slopes("x, y: 1; -1");
inline constexpr Operation kMultiply =
    infix(
        "*", [](Operands x) { return x[0] * x[1]; }, Meaning::kMultiply)
        .with_slopes("x, y: y; x");
inline constexpr Operation kSmaller =
    function("cudr::smaller", [](Operands x) { return std::min(x[0], x[1]); })
        .exact()
        .with_slopes(kSlopesOfMin);
inline constexpr Operation kLarger =
    function("cudr::larger", [](Operands x) { return std::max(x[0], x[1]); })
        .exact()
        .with_slopes(kSlopesOfMax);

// R's pmax() and pmin(), for which NA wins.
inline constexpr Operation kPairMax =
    function("cudr::pair_max",
             [](Operands x) { return std::isnan(x[1]) || x[1] > x[0] ? x[1] : x[0]; })
        .exact()
        .with_slopes(kSlopesOfMax);
inline constexpr Operation kPairMin =
    function("cudr::pair_min",
             [](Operands x) { return std::isnan(x[1]) || x[1] < x[0] ? x[1] : x[0]; })
        .exact()
        .with_slopes(kSlopesOfMin);

// Of reals.
inline constexpr Operation kDivide =
    infix("/", [](Operands x) { return x[0] / x[1]; }).with_slopes("x, y: 1 / y; -value * (1 / y)");
inline constexpr Operation kNegate =
    Operation{"-", Operation::Form::kPrefix, [](Operands x) { return -x[0]; }}.exact().with_slopes(
        "x: -1");
inline constexpr Operation kAbsolute =
    function("fabs", [](Operands x) { return std::fabs(x[0]); }).exact().with_slopes("x: sign(x)");
inline constexpr Operation kSquareRoot =
    function("sqrt", [](Operands x) { return std::sqrt(x[0]); }).with_slopes("x: 0.5 / value");
// A maths function's result, operand 0, with R's warning if it is NaN and operand 1 is not.
inline constexpr Operation kChecked = function("cudr::checked", [](Operands x) { return x[0]; })
                                          .warning()
                                          .with_slopes("result, x: 1; 0");
inline constexpr Operation kMultiplyAdd =
    function("fma").of_complex().with_slopes("x, y, z: y; x; 1");

// Of whole numbers that are not negative.
inline constexpr Operation kQuotient =
    infix("/", [](Operands x) { return x[1] == 0 ? 0 : std::trunc(x[0] / x[1]); });
inline constexpr Operation kRemainder =
    infix("%", [](Operands x) { return x[1] == 0 ? 0 : std::fmod(x[0], x[1]); });
inline constexpr Operation kOffset = {
    "", Operation::Form::kOffset, [](Operands x) { return x[0] + x[1] * x[2]; }, Meaning::kOffset};

// Conditions.
inline constexpr Operation kLess = infix("<", [](Operands x) -> double { return x[0] < x[1]; });
inline constexpr Operation kAtMost = infix("<=", [](Operands x) -> double { return x[0] <= x[1]; });
inline constexpr Operation kGreater = infix(">", [](Operands x) -> double { return x[0] > x[1]; });
inline constexpr Operation kAtLeast =
    infix(">=", [](Operands x) -> double { return x[0] >= x[1]; });
inline constexpr Operation kEqual = infix("==", [](Operands x) -> double { return x[0] == x[1]; });
inline constexpr Operation kUnequal =
    infix("!=", [](Operands x) -> double { return x[0] != x[1]; });
inline constexpr Operation kBelow =
    function("cudr::below", [](Operands x) -> double { return x[0] >= 0 && x[0] < x[1]; });
inline constexpr Operation kBoth = infix("&&", [](Operands x) { return x[0] * x[1]; });
inline constexpr Operation kEither = infix("||", [](Operands x) { return std::max(x[0], x[1]); });
inline constexpr Operation kNot = {"!", Operation::Form::kPrefix,
                                   [](Operands x) { return 1 - x[0]; }};
inline constexpr Operation kIsNa =
    function("cudr::is_na", [](Operands x) -> double { return std::isnan(x[0]); }).of_complex();
inline constexpr Operation kIsTrue =
    function("cudr::is_true", [](Operands x) -> double { return x[0] != 0 && !std::isnan(x[0]); });
inline constexpr Operation kIsFinite = function("cudr::is_finite");

// Evaluates only the operand that it picks.
inline constexpr Operation kSelect =
    Operation{"", Operation::Form::kChoice, [](Operands x) { return x[0] != 0 ? x[1] : x[2]; }}
        .exact()
        .of_complex()
        .with_slopes("test, yes, no: 0; if (test) 1 else 0; if (test) 0 else 1");
// Of a storage's address and a position.
inline constexpr Operation kLoad = Operation{"", Operation::Form::kIndexing}.of_complex();

// Of the reducers in cudr/reduce.cuh, and their like.
inline constexpr Operation kAccumulate = method("add");
inline constexpr Operation kTotal = method("result").warning();
// Of a log's address, its reduction and a value.
inline constexpr Operation kAppend = method("append").warning();

// See cudr::Thread.
inline constexpr Operation kWarn = of_thread("warn").warning();
inline constexpr Operation kFlag = of_thread("flag");
inline constexpr Operation kDetail = of_thread("detail");
inline constexpr Operation kOrder = of_thread("order");
inline constexpr Operation kResult = of_thread("result");
inline constexpr Operation kBegin = of_thread("begin");
inline constexpr Operation kBeginRound = of_thread("begin_round");
inline constexpr Operation kNewSeed = of_thread("new_seed");
inline constexpr Operation kReseed = of_thread("reseed");
inline constexpr Operation kSetDraws = of_thread("set_draws");
inline constexpr Operation kMuteWarnings = of_thread("mute_warnings");
inline constexpr Operation kRestoreWarnings = of_thread("restore_warnings");
// Does nothing, but a derivative is refused if the operand depends on what it is taken in.
inline constexpr Operation kRequireFixed = of_thread("require_fixed");

// A cudr::stats::Random, of a seed and the position of an element. No variable can hold one.
inline constexpr Operation kStream = function("cudr::stats::Random");

}  // namespace op
}  // namespace cudr::compiler
