// Sums, products and running totals of complex numbers.

#include "compiler/functions/complex.h"
#include "compiler/ir/complex.h"

namespace cudr::compiler {
namespace {

// A reducer of cudr/reduce.cuh for each part of the result.
struct Reducers {
  const char* real;
  const char* imaginary;
  bool take_both_parts = false;
};

// Outside loops, the kernel has the real part's reduction and then the imaginary part's.
Value reduce_parts(Translator& t, const Reducers& reducers, const Value& x, const Value& na_rm) {
  t.include("cudr/reduce.cuh");
  const Expr skip_na = as_flag(t, na_rm);
  const auto start = [&](const char* reducer) {
    return t.is_whole_vector() ? read(*t.new_reduction("result", reducer, Type::kDouble).variable)
                               : t.declare_object("reducer", concat("cudr::", reducer));
  };
  const Expr real = start(reducers.real);
  const Expr imaginary = start(reducers.imaginary);
  const auto add = [&](const Expr& k) {
    const Expr z = t.let(x.at(k));
    t.when(negation(both(skip_na, is_na(z))), [&] {
      const Expr a = real_part(z);
      const Expr b = imaginary_part(z);
      t.run(op::kAccumulate, reducers.take_both_parts ? Exprs{real, a, b} : Exprs{real, a});
      t.run(op::kAccumulate,
            reducers.take_both_parts ? Exprs{imaginary, a, b} : Exprs{imaginary, b});
    });
  };
  if (t.is_whole_vector()) {
    add(t.spread(x.length));
    return scalar_value(missing(Type::kComplex));
  }
  t.repeat(x.length, add);
  const auto total = [&](const Expr& state) {
    return t.let(operation(Type::kDouble, op::kTotal, {state}));
  };
  const Expr real_total = total(real);
  return scalar_value(complex_of(real_total, total(imaginary)));
}

// x[0] is na.rm. R takes each further operand by itself, in its own type.
Value sole_operand(Translator& t, const Values& x) {
  if (x.size() != 2) t.refuse("it takes only one complex vector; join them with c()");
  return as_data(t, x[1]);
}

Value sum(Translator& t, Values& x) {
  return reduce_parts(t, {"Sum", "Sum"}, sole_operand(t, x), x[0]);
}

// An infinite factor gives NaN beside it, unless R has all the factors as real numbers.
Value unless_real_and_infinite(Translator& t, const Value& products) {
  if (!t.kernel().widens_to_complex) return products;
  return map_as(t, {products}, Type::kComplex, Type::kComplex, [&t](const Exprs& e) {
    Expr z = t.let(e[0]);
    t.expect(negation(is_na(z)), kMayBeReal);
    return z;
  });
}

Value product(Translator& t, Values& x) {
  t.include("cudr/complex/product.cuh");
  const Reducers parts = {"ComplexProduct<true>", "ComplexProduct<false>", true};
  return unless_real_and_infinite(t, reduce_parts(t, parts, sole_operand(t, x), x[0]));
}

Lower matrix_product(const char* name) {
  return [name](Translator& t, Values& x) {
    t.include(kComplexArithmetic);
    return unless_real_and_infinite(t, builtin_named(name).lower(t, x));
  };
}

Value mean(Translator& t, Values& x) {
  t.expect(equal(convert(as_scalar(t, x[1]), Type::kDouble), constant(Type::kDouble, 0)),
           "complex numbers cannot be trimmed");
  return reduce_parts(t, {"Mean", "Mean"}, as_data(t, x[0]), x[2]);
}

// The row's results for the real and for the imaginary parts of its first operand.
Values by_parts(Translator& t, const char* name, Values x) {
  const Value z = reusable(t, x[0]);
  Values results;
  for (const char* part : {"Re", "Im"}) {
    x[0] = lower(t, part, {z});
    results.push_back(lower(t, name, x));
  }
  return results;
}

Value running_total(Translator& t, Values& x) {
  const Values parts = by_parts(t, "cumsum", x);
  Value result = map_as(t, parts, Type::kDouble, Type::kComplex,
                        [](const Exprs& e) { return complex_of(e[0], e[1]); });
  result.labels = parts[0].labels;
  return result;
}

// R defines these as real + 1i * imaginary, in which an infinity spreads.
Lower margin(const char* name) {
  return [name](Translator& t, Values& x) {
    x[1] = scalar_value(as_flag(t, x[1]));
    const Values parts = by_parts(t, name, x);
    const Value i =
        scalar_value(complex_of(constant(Type::kDouble, 0), constant(Type::kDouble, 1)));
    return lower(t, "+", {parts[0], lower(t, "*", {i, parts[1]})});
  };
}

const ComplexRules kRules = {
    {"sum", sum},
    {"prod", product},
    {"mean", mean},
    {"cumsum", running_total},
    {"rowSums", margin("rowSums")},
    {"colSums", margin("colSums")},
    {"rowMeans", margin("rowMeans")},
    {"colMeans", margin("colMeans")},
    {"%*%", matrix_product("%*%")},
    {"crossprod", matrix_product("crossprod")},
    {"tcrossprod", matrix_product("tcrossprod")},
};

}  // namespace
}  // namespace cudr::compiler
