#pragma once

#include "compiler/plan/object.h"

namespace cudr::compiler {

// What a piece of code gave: R's own value, or work for the device.
class Operand {
 public:
  // Not evaluated.
  Operand() = default;
  explicit Operand(SEXP value) : value_(value), is_rs_(true) {}
  explicit Operand(Item item) : item_(std::move(item)) {}

  // What R is to be given in the place of a function, even where the call has that written out.
  static Operand stand_in(SEXP function);

  // An object that the device has made, and that no R code has seen.
  static Operand unseen(SEXP object);

  bool is_unseen() const { return is_unseen_; }
  bool stands_in() const { return stands_in_; }
  bool is_evaluated() const { return is_rs_ || item_ != nullptr; }
  bool is_rs() const { return is_rs_; }
  // Whether it has a class that may have methods. Arrays and factors do not count.
  bool is_object() const;
  // Whether it is an array, or a temporary that R has not read. Single numbers do not count.
  bool is_on_device() const;
  bool is_large() const;

  const Item& item();
  SEXP value();
  // These two leave a value unsettled.
  const Item& item_as_is();
  SEXP value_as_is();

 private:
  Root value_;
  bool is_rs_ = false;
  bool stands_in_ = false;
  bool is_unseen_ = false;
  Item item_;
};
using Operands = std::vector<Operand>;

bool is_array(SEXP value);

// R is to see no class that its own result might take on.
void drop_array_classes(const Node& call, Operands& operands);

}  // namespace cudr::compiler
