#include "compiler/ir/complex.h"

#include "compiler/syntax/tree.h"

namespace cudr::compiler {
namespace {

constexpr Operation kOfParts = function("cudr::complex::of");
constexpr Operation kRealPart = function("cudr::complex::real_part").of_complex();
constexpr Operation kImaginaryPart = function("cudr::complex::imaginary_part").of_complex();
constexpr Operation kModulus = function("cudr::complex::modulus").of_complex();
constexpr Operation kModulusBeside = function("cudr::complex::modulus_beside").of_complex();

}  // namespace

Expr complex_of(const Expr& real, const Expr& imaginary) {
  return operation(Type::kComplex, kOfParts, {real, imaginary});
}

Expr as_complex(const Expr& x) {
  if (x->type == Type::kComplex) return x;
  const Expr zero = constant(Type::kDouble, 0);
  const bool spreads_na = !x->never_na && has_missing_imaginary_part(x->type);
  return complex_of(convert(x, Type::kDouble),
                    spreads_na ? select(is_na(x), missing(Type::kDouble), zero) : zero);
}

Expr real_part(const Expr& x) {
  const Expr z = as_complex(x);
  return z->is(kOfParts) ? z->operands[0] : operation(Type::kDouble, kRealPart, {z});
}

Expr imaginary_part(const Expr& x) {
  const Expr z = as_complex(x);
  return z->is(kOfParts) ? z->operands[1] : operation(Type::kDouble, kImaginaryPart, {z});
}

Expr modulus(const Expr& z) { return operation(Type::kDouble, kModulus, {z}); }

Expr for_comparing(const Expr& x, const Expr& bound) {
  if (!x->is(kModulus) || !bound->uniform) return x;
  return operation(Type::kDouble, kModulusBeside, {x->operands[0], bound});
}

}  // namespace cudr::compiler
