// A value while a plan runs. Data may be in R, on the device, in both, or still to be computed.
#pragma once

#include "array/array.h"
#include "compiler/translate/builtin.h"

namespace cudr::compiler {

struct Object;
using Item = std::shared_ptr<Object>;
using Items = std::vector<Item>;

// A function of the table with its arguments.
struct Call {
  const Builtin* row = nullptr;
  Items items;
  std::vector<std::string> tags;  // one for each item
  Root code{};                    // the call as the program has it, if there is one

  // For each formal but `...` its argument or null, and then the arguments that `...` matched.
  // Empty if the arguments do not fit the formals.
  Items matched() const;
};

struct Object {
  enum class Kind : unsigned char {
    kData,   // a logical, integer or real vector, or a factor
    kList,   // a list of `call.items`, some of them outside R
    kOther,  // anything else, which only R can work on
    kLost,   // a variable that a parallel loop has left without a value
  };

  Kind kind = Kind::kOther;
  bool in_r = false;
  Root r;
  ArrayPtr array;
  bool is_borrowed = false;  // others can see `array`, so it must not be written
  Call call;                 // how to compute it, while it is pending

  Type type = Type::kLogical;
  Shape shape;
  Root attributes;   // an empty vector that holds all but the shape's, or NULL
  double value = 0;  // of a scalar; of a pending draw, the seed
  bool is_factor = false;
  bool is_literal = false;
  bool is_constant = false;  // marked by gpu_constant()
  bool is_argument = false;
  bool may_change_in_place = false;  // as the columns of a data.table do
  bool may_be_function = false;      // though it is lost
  std::string name;

  // Of an argument that is yet to be evaluated. A running frame keeps the environment alive, and
  // later R does.
  const Node* promised = nullptr;
  SEXP promised_in = R_NilValue;

  // Of a pending value.
  Value::Cost cost = Value::Cost::kLoad;
  int operations = 0;
  bool was_fused = false;
  bool may_warn = false;

  bool is_data() const { return kind == Kind::kData; }
  bool is_pending() const { return is_data() && call.row != nullptr; }
  bool owes_warning() const { return is_pending() && may_warn && !was_fused; }
  bool is_scalar() const { return is_data() && in_r && shape.length == 1 && shape.dim.empty(); }
  bool is_vector() const { return is_data() && !is_scalar(); }
  bool is_null() const { return in_r && r.get() == R_NilValue; }
  bool is_absent() const { return in_r && r.get() == R_MissingArg; }
  bool has_labels() const {
    return shape.names.get() != R_NilValue || shape.dimnames.get() != R_NilValue;
  }
};

ElementType element_type_of(Type type);

// Takes any R value, arrays included.
Item from_r(SEXP value);
Item from_number(Type type, double value);
// The array is new, so the plan may write to it.
Item from_array(ArrayPtr array);
Item from_list(Items fields, std::vector<std::string> names);
// The elements of an R list, as the fields of a list.
Item from_arguments(SEXP list);

// Whether it is pending, but only moves R's own values around, as R does faster than a download.
bool is_cheap_in_r(const Object& object);

// The value of data that has one element, whatever its dims.
std::optional<double> single_value(const Item& item);

// These compute, download and upload as needed. The results live as long as `item`.
SEXP to_r(const Item& item);
// Its elements are of type element_type_of(item->type). Its shape may not be the item's.
const ArrayPtr& to_array(const Item& item);

// A gpu_array, if the item is of a type that one can hold.
SEXP to_gpu_array(const Item& item);
// The result of a call from R. With `as_arrays`, vectors stay on the device.
SEXP to_result(const Item& item, bool as_arrays);

}  // namespace cudr::compiler
