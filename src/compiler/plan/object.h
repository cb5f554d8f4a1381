// A value as the compiler sees it. Data may be in R, on the device, in both, or still to be
// computed.
#pragma once

#include "array/array_vector.h"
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
  // Where the names in a function that is an argument are looked up.
  SEXP environment = R_GlobalEnv;
  // Whether a result that is one number may stay on the device: see device_numbers.h.
  bool keeps_numbers = false;
  // Whether it is in a serial loop that gives the device work, where a wait costs most.
  bool is_in_loop = false;
  // An operand that can be fused whatever its length, as no element of it is needed twice.
  int read_once = -1;

  // For each formal but `...` its argument or null, and then the arguments that `...` matched.
  // Empty if the arguments do not fit the formals.
  Items matched() const;
};

// What is known of a value that is still to be computed.
struct Pending {
  Value::Cost cost = Value::Cost::kLoad;
  Device* device = nullptr;
  // The call to name in a warning. NULL if there is none to name.
  Root blamed{};
  bool may_warn = false;
  bool is_operand = false;
  // A kernel has computed its elements without keeping them, and has given its warnings.
  bool was_fused = false;
  // R has it as a value, so the call that made it has returned.
  bool is_exposed = false;
  // It must be computed before that call returns.
  bool cannot_wait = false;
  // Its kernel may raise an error.
  bool may_fail = false;
  // Work that is about to run reads it, and so does a summary that has to run first.
  bool is_wanted = false;
  // The next kernel that fuses it is to store it too.
  bool must_be_stored = false;
};

struct Range {
  double lowest;
  double highest;
};

// What has been learnt of a vector's elements.
struct Facts {
  std::optional<Range> range;  // none lies outside it; it is NaN if one is
  bool is_distinct = false;
  // The rest are known only of masks.
  bool has_no_na = false;
  bool is_checked = false;  // see late_checks.h
  Item chosen;              // the positions where it is not FALSE
};

// See masks.h.
struct Masked {
  Item mask;
  Item values{};  // null for which(mask)
  Item source{};  // x, if it is just x[mask]
  Root origin{};
};

struct Object final : Deferred, LateReader, std::enable_shared_from_this<Object> {
  bool is_data = false;  // a vector of numbers or logicals, or a factor
  bool in_r = false;
  Root r;
  ArrayPtr array;
  bool is_borrowed = false;  // others can see `array`, so it must not be written
  Call call;                 // how to compute it, while it is pending
  Pending pending;
  std::shared_ptr<Masked> masked;  // if set, only `type` is known yet
  bool stays_on_device = false;    // a single number that need not come to R
  Facts facts;

  Type type = Type::kLogical;
  Shape shape;
  Root attributes;   // an empty vector that holds all but the shape's, or NULL
  double value = 0;  // of a scalar, and NA if that is complex; of a pending draw, the seed
  bool is_factor = false;
  bool is_literal = false;
  bool is_constant = false;  // marked by gpu_constant()
  bool is_from_capture = false;
  std::string name;

  bool is_pending() const { return call.row != nullptr; }
  bool is_summary() const { return is_pending() && call.row->role == Role::kSummary; }
  bool is_device_number() const { return stays_on_device && !in_r; }
  // R would have to wait to learn its length or its one value. Only a few rules take such a value,
  // and from_r() gives none.
  bool is_unsettled() const { return masked != nullptr || is_device_number(); }
  bool owes_warning() const { return is_pending() && pending.may_warn && !pending.was_fused; }
  bool is_scalar() const { return is_data && in_r && shape.length == 1 && shape.dim.empty(); }
  bool is_vector() const { return is_data && !is_scalar(); }
  bool is_null() const { return in_r && r.get() == R_NilValue; }
  bool is_absent() const { return in_r && r.get() == R_MissingArg; }
  bool has_labels() const {
    return shape.names.get() != R_NilValue || shape.dimnames.get() != R_NilValue;
  }

  ArrayPtr take_array() override;
  bool was_used() const override { return pending.is_operand; }
};

ElementType element_type_of(Type type);
// The type of the R vector that holds such elements.
SEXPTYPE vector_type_of(Type type);

// options(cudr.small): R does whole-vector work on its own values below this length.
std::size_t smallest_large();

// Takes any R value, arrays and temporaries included.
Item from_r(SEXP value);
// The same, but a temporary may be unsettled.
Item from_r_as_is(SEXP value);
// Makes the item an ordinary one, if it is unsettled.
const Item& settled(const Item& item);
Item from_number(Type type, double value);
Item from_complex(double real, double imaginary);
// The array is new, so the plan may write to it.
Item from_array(ArrayPtr array);
// The elements of an R list, as the arguments of a call.
Call from_arguments(SEXP list);

// Of data that is in R and is not complex. NA is NaN.
double element_in_r(const Object& x, std::size_t k);

// An empty vector with the attributes of `vector` but its shape and the class gpu_array, or NULL.
Root other_attributes(SEXP vector);

// Whether it is pending, but only moves R's own values around, as R does faster than a download.
bool is_cheap_in_r(const Object& object);
// Whether R can have its value without the device.
inline bool is_at_hand_in_r(const Item& item) { return item->in_r || is_cheap_in_r(*item); }

// Makes sure that the item keeps its present values, whatever is later written to its source.
// False if it reads memory that may change without notice.
bool preserve(const Item& item);

// These compute, download and upload as needed. The results of the last two live as long as `item`.
SEXP fresh_r_value(const Item& item);
SEXP to_r(const Item& item);
// Its elements are of type element_type_of(item->type). Its shape may not be the item's.
const ArrayPtr& to_array(const Item& item);

// A gpu_array, if the item is of a type that one can hold. It is pending if the item is.
SEXP to_gpu_array(const Item& item);

}  // namespace cudr::compiler
