// Calls of the functions that gpu_gradient() and gpu_hessian() make.

#include "compiler/gradient/gradient.h"
#include "compiler/translate/lists.h"
#include "compiler/translate/slopes.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;

// The fields of such a function. Those from kWrt on give the formals to differentiate in.
enum Field : std::size_t { kFunction, kOrder, kWrt };

const std::vector<Branch>& formals_of(Translator& t, const Value& function) {
  if (!function.is(Kind::kFunction) || (function.function == nullptr && function.fields.empty()))
    t.refuse(function.is(Kind::kUnset) ? function.text : "`f` must be a function written in R");
  return function.fields.empty() ? function.function->arguments
                                 : formals_of(t, function.fields[kFunction]);
}

std::size_t formal_for(Translator& t, const std::vector<Branch>& formals, const Value& wrt) {
  const std::optional<double> position = wrt.is_scalar() ? t.known(wrt.scalar) : std::nullopt;
  for (std::size_t k = 0; k < formals.size(); ++k) {
    const bool is_it = wrt.is(Kind::kString) ? formals[k].name == wrt.text
                                             : position == static_cast<double>(k + 1);
    if (is_it && formals[k].name != "...") return k;
  }
  t.refuse("`wrt` must be the position or the name of an argument of `f`");
}

// The numbers of a vector or a list, in the order of unlist().
void gather_parts(Translator& t, Value& x, Values& parts) {
  if (x.is(Kind::kList)) {
    const std::string tag = x.tag;
    x = expanded(t, x);
    x.tag = tag;
    x.recipe = nullptr;
    for (Value& field : x.fields) gather_parts(t, field, parts);
  } else if (!x.is(Kind::kNull)) {
    if (x.type == Type::kComplex) t.refuse("`wrt` must be real, not complex");
    parts.push_back(x = as_data(t, x));
  }
}

// A value like `model`, whose numbers are those of `all` from `first` on. That moves past them.
Value shaped_like(Translator& t, Value model, Storage& all, Expr& first) {
  if (!model.is(Kind::kData)) {
    for (Value& field : model.fields) {
      const std::string tag = field.tag;
      field = shaped_like(t, field, all, first);
      field.tag = tag;
    }
    return model;
  }
  const auto element = [&t, &all, first](const Expr& k) { return t.load(all, plus(first, k)); };
  Value part = model.is_scalar() ? scalar_value(t.let(element(index(0))))
                                 : vector_value(t, all.type, model.length, element);
  part.capacity = model.capacity;
  part.dims = model.dims;
  part.names = model.names;
  part.labels = model.labels;
  first = t.let(plus(first, model.length));
  return part;
}

Value derivative_function(Translator& t, const Value& function, int order, const Values& wrt) {
  formals_of(t, function);
  Value made = value_of(Kind::kFunction);
  made.builtin = &builtin_named(".derivative");
  made.fields = {function, scalar_value(constant(Type::kInteger, order))};
  for (const Value& given : wrt) {
    const Expr count = given.is(Kind::kData) ? t.short_length(given.length) : index(1);
    if (!count->is_constant())
      t.refuse("`wrt` must name a few arguments, the same in each iteration");
    for (int k = 0; k < static_cast<int>(count->value); ++k)
      made.fields.push_back(given.is(Kind::kData) ? scalar_value(given.at(index(k))) : given);
  }
  return made;
}

Builtin maker(const char* name, int order) {
  return only_in_loops(
      {name, "f, wrt = 1", Role::kInThread, Labels::kNone,
       [order](Translator& t, Values& x) { return derivative_function(t, x[0], order, {x[1]}); }});
}

// The whole body of a function that R has made. x is `f`, `order` and the positions.
Value in_made_function(Translator& t, Values& x) {
  const int order = static_cast<int>(t.known(as_scalar(t, x[1])).value_or(1));
  return t.call(derivative_function(t, x[0], order, Values(x.begin() + 2, x.end())),
                t.own_arguments());
}

// A value that the derivative takes to be a constant.
Value without_derivative(Translator& t, Values& x) {
  static constexpr Operation kFixed = Operation{"+", Operation::Form::kPrefix}.with_slopes("x: 0");
  return map_elements(t, x, x[0].type, Recycling::kQuiet,
                      [](const Exprs& e) { return operation(e[0]->type, kFixed, e); });
}

const Rows kRows = {
    maker("gpu_gradient", 1),
    maker("gpu_hessian", 2),
    only_in_loops(
        {".derivative", "f, order, ...", Role::kInThread, Labels::kNone, in_made_function}),
    {"without_derivative", "x", Role::kInThread, Labels::kFirst, without_derivative},
};

}  // namespace

Values Translator::own_arguments() {
  if (scope_->function == nullptr) refuse("it is not within a function");
  Values arguments;
  for (const Branch& formal : scope_->function->arguments) {
    if (scope_->left_out.count(formal.name) != 0) continue;
    Value value = find(formal.name, Lookup::Mode::kVariable);
    value.owned = false;
    value.tag = formal.name;
    const Values& given = formal.name == "..." ? value.fields : Values{value};
    arguments.insert(arguments.end(), given.begin(), given.end());
  }
  return arguments;
}

Translator::Derivatives Translator::differentiate(const Value& made, Values arguments) {
  if (room == nullptr) refuse("a derivative is taken only within a parallel loop");
  const Value& function = made.fields[kFunction];
  const std::vector<Branch>& formals = formals_of(*this, function);
  const std::vector<std::string> tags = tags_of(arguments);
  const Matching matching = match_arguments(formals, tags);
  if (!matching.problem.empty()) refuse(matching.problem);

  Derivatives result;
  std::vector<int> places;
  Values parts;
  for (std::size_t k = kWrt; k < made.fields.size(); ++k) {
    const std::size_t formal = formal_for(*this, formals, made.fields[k]);
    const int place = matching.formals[formal];
    if (place < 0 || arguments[place].is(Kind::kAbsent))
      refuse(concat("the argument `", formals[formal].name, "` is `wrt`, so it must be given"));
    if (std::count(places.begin(), places.end(), place) != 0) refuse("`wrt` has an argument twice");
    places.push_back(place);
    gather_parts(*this, result.models.emplace_back(arguments[place]), parts);
    result.models.back().tag = formals[formal].name;
  }
  const Value all = as_data(*this, concatenate(*this, parts));
  Storage& point =
      *materialize(*this, all, "point", is_real(all.type) ? all.type : Type::kDouble).storage;
  result.length = all.length;

  const Variable& value = declare("value", constant(Type::kDouble, 0));
  const auto slopes = [this](const Operation& op, const Exprs& operands, const Expr& x,
                             std::size_t k) { return slope_of(*this, op, operands, x, k); };
  const auto gradient = [&]() -> Storage& {
    const Setting<int> depth(derivative_order_, derivative_order_ + 1);
    const auto code = nested([&] {
      Expr first = index(0);
      for (std::size_t k = 0; k < places.size(); ++k) {
        Value& argument = arguments[places[k]];
        argument = shaped_like(*this, result.models[k], point, first);
        argument.tag = tags[places[k]];
      }
      const Value given = call(function, arguments);
      if (!std::exchange(reachable_, true)) return;
      if (given.type == Type::kComplex || (!given.is(Kind::kData) && !given.is(Kind::kOptional)))
        refuse("`f` must give one real number");
      const Value number = as_data(*this, given);
      require(equal(number.length, index(1)), "`f` must give one number to be differentiated");
      assign(value, number.at(index(0)));
    });
    return emit_gradient(*this, *code, point, value, slopes);
  };
  result.value = read(value);
  if (made.fields[kOrder].scalar->is_constant(1)) {
    result.numbers = &gradient();
    return result;
  }

  // Column j of the Hessian is the rate at which the gradient changes along axis j.
  const Setting<int> depth(derivative_order_, derivative_order_ + 1);
  const Expr& size = point.capacity;
  result.numbers = &new_local("hessian", Type::kDouble, let(times(size, size)));
  const Variable& column = new_counter(all.length);
  emit({Statement::Kind::kFor, &column, {all.length}, nested([&] {
          Storage& axis = new_like(point, "axis");
          repeat(all.length, [&](const Expr& k) { store(axis, k, equal(k, read(column))); });
          Storage* first_order = nullptr;
          const auto code = nested([&] { first_order = &gradient(); });
          Storage& rates = emit_tangent(*this, *code, point, axis, *first_order, slopes);
          repeat(all.length, [&](const Expr& k) {
            store(*result.numbers, offset(k, all.length, read(column)), load(rates, k));
          });
        })});
  return result;
}

Value Translator::call_derivative(const Value& made, Values arguments) {
  const Derivatives found = differentiate(made, std::move(arguments));
  Storage& numbers = *found.numbers;
  const Expr& length = found.length;
  // Nothing changes them from here on.
  numbers.written = false;
  if (made.fields[kOrder].scalar->is_constant(2))
    return with_dims(*this, symmetric(numbers, length), {length, length});
  Value all = value_of(Kind::kList);
  all.fields = found.models;
  Expr first = index(0);
  all = shaped_like(*this, all, numbers, first);
  return all.fields.size() == 1 ? all.fields[0] : all;
}

// The two halves may differ by rounding.
Value Translator::symmetric(Storage& matrix, const Expr& order) {
  Value result = vector_value(*this, Type::kDouble, times(order, order),
                              [this, &matrix, order](const Expr& k) {
                                const Expr i = let(remainder(k, order));
                                const Expr j = let(quotient(k, order));
                                return load(matrix, offset(larger(i, j), order, smaller(i, j)));
                              });
  result.capacity = matrix.capacity;
  return result;
}

void Translator::whole_derivative(const Value& function, int order, const Values& wrt,
                                  Values arguments) {
  kernel().name = order == 1 ? "gradient" : "hessian";
  start_loop();
  spread(index(1));
  const Derivatives found =
      differentiate(derivative_function(*this, function, order, wrt), std::move(arguments));
  const Value all = concatenate(
      *this,
      {scalar_value(found.value), order == 1 ? stored_value(*this, *found.numbers, found.length)
                                             : symmetric(*found.numbers, found.length)});
  kernel().result = &new_storage("result", Type::kDouble, Storage::Space::kOutput, all.length);
  copy_elements(*this, all, *kernel().result);
}

}  // namespace cudr::compiler
