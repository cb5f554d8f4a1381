#include "module/binding_arguments.h"

#include "module/kernel.h"

namespace cudr {
namespace {

using Kind = CType::Kind;

const CType kPointer = simple_type(Kind::kWord, 8, "pointer");
const CType kLongLong = simple_type(Kind::kSigned, 8, "long long");
const CType kInt = simple_type(Kind::kSigned, 4, "int");
const CType kDouble = simple_type(Kind::kFloat, 8, "double");

const CType* type_by_value(SEXP value, const Argument& where) {
  const int type = TYPEOF(value);
  if (type == NILSXP || type == EXTPTRSXP) return &kPointer;
  const bool has_class = Rf_isObject(value) == TRUE;
  if (has_class && Rf_inherits(value, "gpu_array") == TRUE) return &kPointer;
  switch (type) {
    case INTSXP:
    case REALSXP:
      if (XLENGTH(value) != 1) {
        reject(where, "one number or, for a pointer, memory from cuMemAlloc() or gpu_array()",
               value);
      }
      return type == INTSXP ? &kInt : has_class && is_integer64(value) ? &kLongLong : &kDouble;
    case RAWSXP:
      return nullptr;
    default:
      reject(where, "an integer, a double, an integer64, a raw vector, a handle or NULL", value);
  }
}

}  // namespace

void pack_for_binding(const Handle* function, SEXP list, const Argument& where,
                      PackedArguments& packed) {
  if (list != R_NilValue && TYPEOF(list) != VECSXP) reject(where, "a list", list);
  // Kernel is final, so this is a dynamic_cast without its search.
  if (function != nullptr && typeid(*function) == typeid(Kernel)) {
    const auto& kernel = static_cast<const Kernel&>(*function);
    if (kernel.info().has_parameters) return kernel.pack(list, packed);
  }
  packed.pack(type_by_value, list);
}

}  // namespace cudr
