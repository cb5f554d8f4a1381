#include "compiler/handover/operand.h"

#include <algorithm>

#include "compiler/plan/matrix_classes.h"
#include "compiler/plan/temporaries.h"

namespace cudr::compiler {

bool is_array(SEXP value) { return Rf_inherits(value, "gpu_array") == TRUE; }

Operand Operand::stand_in(SEXP function) {
  Operand operand(function);
  operand.stands_in_ = true;
  return operand;
}

Operand Operand::unseen(SEXP object) {
  Operand operand(object);
  operand.is_unseen_ = true;
  return operand;
}

bool Operand::is_object() const {
  if (!is_rs_ || Rf_isObject(value_) != TRUE) return false;
  SEXP classes = Rf_getAttrib(value_, R_ClassSymbol);
  const std::string_view first = Rf_xlength(classes) == 0 ? "" : CHAR(STRING_ELT(classes, 0));
  const R_xlen_t usual = first == "ordered" || TYPEOF(value_) == EXTPTRSXP ? 2 : 1;
  return (first != "gpu_array" && first != "factor" && first != "ordered") ||
         XLENGTH(classes) != usual;
}

bool Operand::is_on_device() const {
  if (!is_rs_) return item_ != nullptr && !item_->in_r && !item_->stays_on_device;
  if (const Temporary* temporary = temporary_of(value_)) return !temporary->item()->stays_on_device;
  return contents_of(value_) != nullptr || is_array(value_);
}

bool Operand::is_large() const {
  if (!is_rs_) {
    if (item_ != nullptr && item_->masked != nullptr) settled(item_);
    return item_ != nullptr && item_->shape.length >= std::max<std::size_t>(smallest_large(), 2);
  }
  SEXP value = value_;
  if (TYPEOF(value) == VECSXP && Rf_inherits(value, "data.frame") == TRUE && XLENGTH(value) > 0) {
    value = VECTOR_ELT(value, 0);
  }
  const std::size_t length = !matrix_class_of(value).empty() ? stored_entries(value)
                             : Rf_isVector(value) == TRUE    ? XLENGTH(value)
                                                             : 0;
  return length >= std::max<std::size_t>(smallest_large(), 2);
}

const Item& Operand::item() { return settled(item_as_is()); }

const Item& Operand::item_as_is() {
  if (item_ == nullptr) item_ = from_r_as_is(value_);
  return item_;
}

SEXP Operand::value() {
  if (!is_rs_) settled(item_);
  return value_as_is();
}

SEXP Operand::value_as_is() {
  if (!is_rs_) value_ = Root(expose(item_));
  is_rs_ = true;
  return value_;
}

void drop_array_classes(const Node& call, Operands& operands) {
  for (std::size_t k = 0; k < operands.size(); ++k) {
    Operand& operand = operands[k];
    if (!operand.is_rs() || operand.is_object() || !is_array(operand.value()) ||
        !operand.item()->is_data)
      continue;
    if (call[k].is(Node::Kind::kName)) operand.item()->name = call[k].text;
    operand = Operand(operand.item());
  }
}

}  // namespace cudr::compiler
