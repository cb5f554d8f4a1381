#include "compiler/handover/operand.h"

#include <algorithm>

#include "compiler/plan/temporaries.h"

namespace cudr::compiler {

bool is_array(SEXP value) { return Rf_inherits(value, "gpu_array") == TRUE; }

Operand Operand::stand_in(SEXP function) {
  Operand operand(function);
  operand.stands_in_ = true;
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
  return is_rs_ ? contents_of(value_) != nullptr || is_array(value_)
                : item_ != nullptr && !item_->in_r;
}

bool Operand::is_large() const {
  if (!is_rs_)
    return item_ != nullptr && item_->shape.length >= std::max<std::size_t>(smallest_large(), 2);
  SEXP value = value_;
  if (TYPEOF(value) == VECSXP && Rf_inherits(value, "data.frame") == TRUE && XLENGTH(value) > 0) {
    value = VECTOR_ELT(value, 0);
  }
  return Rf_isVector(value) == TRUE &&
         static_cast<std::size_t>(XLENGTH(value)) >= std::max<std::size_t>(smallest_large(), 2);
}

const Item& Operand::item() {
  if (item_ == nullptr) item_ = from_r(value_);
  return item_;
}

SEXP Operand::value() {
  if (!is_rs_) value_ = Root(expose(item_));
  is_rs_ = true;
  return value_;
}

}  // namespace cudr::compiler
