// Running totals, sorting and counting within one iteration. Outside loops,
// plan/whole_statistics.cpp does the same work with the whole device.

#include <cstdio>

#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

constexpr const char* kOrdering = "cudr/stats/ordering.cuh";

Builtin in_thread(const char* name, const char* formals, Lower lower) {
  return {name, formals, Role::kInThread, Labels::kUnknown, std::move(lower)};
}

// A plain vector that device code may rearrange.
struct Copy {
  Value values;
  bool has_no_na = true;

  Expr where() const { return address(*values.storage); }
};

Copy copy_of(Translator& t, const Value& x, Type type, const char* name) {
  Copy copy;
  const Value data = as_data(t, x);
  Storage& storage = t.new_local(name, type, with_room(t, data).capacity);
  t.repeat(data.length, [&](const Expr& k) {
    const Expr element = data.at(k);
    copy.has_no_na &= element->never_na;
    t.store(storage, k, element);
  });
  copy.values = stored_value(t, storage, data.length);
  return copy;
}

Builtin cumulative(const char* name, const char* operation, Type at_least) {
  return in_thread(name, "x", [=](Translator& t, Values& x) {
    t.include("cudr/stats/cumulative.cuh");
    const Type type = common_type(x, at_least);
    Copy copy;
    if (needs_smooth_steps(t, x[0])) {
      copy.values = t.call_definition(concat("smooth_", name).c_str(), {with_dims(t, x[0], {})});
    } else {
      copy = copy_of(t, x[0], type, "running");
      t.warn(t.outcome(Type::kBool,
                       procedure(concat("cudr::stats::accumulate<cudr::stats::", operation, "<",
                                        cuda_name(type), ">>")),
                       {copy.where(), copy.values.length}),
             "kCumsumOverflow");
    }
    copy.values.names = x[0].names;
    if (x[0].dims.size() < 2) copy.values.labels = x[0].labels;
    return copy.values;
  });
}

bool is_constant_na(const Value& x) {
  return x.is_scalar() && x.scalar->is_constant() && !x.scalar->never_na;
}

Value sort(Translator& t, Values& x) {
  t.include(kOrdering);
  const bool drops_na = is_constant_na(x[2]);
  if (!drops_na) t.expect(as_flag(t, x[2]), "`na.last = FALSE` is not supported; use order()");
  if (drops_na && x[0].dims.empty() && is_labelled(x[0]))
    return t.call_definition("sort_with_names", {x[0], x[1]});
  if (needs_smooth_steps(t, x[0]))
    return t.call_definition("smooth_sort",
                             {with_dims(t, x[0], {}), x[1], scalar_value(boolean(drops_na))});
  const Copy copy = copy_of(t, x[0], x[0].type, "sorted");
  const Expr present = t.outcome(Type::kIndex, procedure("cudr::stats::sort"),
                                 {copy.where(), copy.values.length, as_flag(t, x[1])});
  return drops_na && !copy.has_no_na ? stored_value(t, *copy.values.storage, present) : copy.values;
}

// x[0] and x[1] are `na.last` and `decreasing`.
Value order(Translator& t, Values& x) {
  t.include(kOrdering);
  if (x.size() < 3 ||
      std::any_of(x.begin(), x.end(), [](const Value& key) { return !key.tag.empty(); }))
    t.refuse("it takes only keys, `na.last` and `decreasing`");
  if (x.size() > 3) {
    x[0].tag = "na.last";
    x[1].tag = "decreasing";
    return t.call_definition("order_by_keys", x);
  }
  x[2].is_factor = false;
  const Copy keys = copy_of(t, x[2], x[2].type, "keys");
  const Expr length = keys.values.length;
  Storage& positions = t.new_local("positions", Type::kInteger, keys.values.capacity);
  t.run(procedure("cudr::stats::order"),
        {address(positions), keys.where(), length, as_flag(t, x[1]), negation(as_flag(t, x[0]))});
  Value result =
      vector_value(t, Type::kInteger, length,
                   [&t, &positions, length](const Expr& k) {
                     return t.let_between(t.load(positions, k), index(1), larger(length, index(1)));
                   },
                   {keys.values});
  result.is_distinct = true;
  return result;
}

Expr count_present(Translator& t, const Copy& copy) {
  if (copy.has_no_na) return copy.values.length;
  return t.outcome(Type::kIndex, procedure("cudr::stats::set_missing_aside"),
                   {copy.where(), copy.values.length});
}

Expr quantile_of(Translator& t, const Copy& copy, const Expr& count, const Expr& probability) {
  return t.outcome(Type::kDouble, procedure("cudr::stats::quantile"),
                   {copy.where(), count, probability});
}

Value median(Translator& t, Values& x) {
  t.include(kOrdering);
  const Expr skip_na = as_flag(t, x[1]);
  if (needs_smooth_steps(t, x[0])) {
    const Value half = scalar_value(constant(Type::kDouble, 0.5));
    return scalar_value(t.let(
        t.call_definition("smooth_quantile", {with_dims(t, x[0], {}), half, x[1]}).at(index(0))));
  }
  const Copy copy = copy_of(t, x[0], x[0].type, "values");
  const Expr present = count_present(t, copy);
  const Expr count = select(either(skip_na, equal(present, copy.values.length)), present, index(0));
  const Expr middle = quantile_of(t, copy, count, constant(Type::kDouble, 0.5));
  // The middle of an odd number of integers is one of them.
  const bool keeps_type =
      is_real(x[0].type) || (skip_na->is_constant(0) &&
                             t.assume(equal(remainder(copy.values.length, index(2)), index(1))));
  return scalar_value(t.let(convert(middle, keeps_type ? x[0].type : Type::kDouble)));
}

Value quartiles(Translator& t) {
  Values parts;
  for (int quarter = 0; quarter <= 4; ++quarter) {
    parts.push_back(scalar_value(constant(Type::kDouble, quarter / 4.0)));
  }
  return concatenate(t, parts);
}

// "2.5%" and the like, if the probabilities are known at the launch.
std::vector<std::string> percentages(Translator& t, const Value& probs) {
  std::vector<std::string> names;
  const Expr count = t.specialized(probs.length, 64);
  for (int k = 0; count->is_constant() && k < count->value; ++k) {
    const std::optional<double> probability = t.known(probs.at(index(k)));
    if (!probability) return {};
    char text[32];
    std::snprintf(text, sizeof text, "%.7g%%", 100 * *probability);
    // R writes a tiny percentage without an exponent.
    if (contains(text, "e")) return {};
    names.emplace_back(text);
  }
  return names;
}

Value interpolated_quantiles(Translator& t, const Values& x, const Value& probs) {
  constexpr double kSlack = 100 * 0x1p-52;
  t.include(kOrdering);
  const Copy copy = copy_of(t, x[0], x[0].type, "values");
  const Expr present = count_present(t, copy);
  t.require(either(as_flag(t, x[2]), equal(present, copy.values.length)),
            "missing values and NaN's not allowed if 'na.rm' is FALSE");
  const bool is_smooth = needs_smooth_steps(t, x[0]) || needs_smooth_steps(t, probs);
  Storage& quantiles =
      t.new_local("quantiles", common_type({x[0]}, Type::kDouble), with_room(t, probs).capacity);
  t.repeat(probs.length, [&](const Expr& k) {
    const Expr p = t.let(convert(probs.at(k), Type::kDouble));
    t.require(negation(either(less(p, constant(Type::kDouble, -kSlack)),
                              less(constant(Type::kDouble, 1 + kSlack), p))),
              "'probs' outside [0,1]");
    if (!is_smooth) t.store(quantiles, k, quantile_of(t, copy, present, p));
  });
  if (is_smooth) return t.call_definition("smooth_quantile", {with_dims(t, x[0], {}), probs, x[2]});
  return stored_value(t, quantiles, probs.length);
}

// x[2] to x[4] are `na.rm`, `names` and `type`.
Value quantile(Translator& t, Values& x) {
  if (x[1].is(Value::Kind::kNull)) t.refuse("`probs` is NULL");
  const Value probs = x[1].is_given() ? as_data(t, x[1]) : quartiles(t);
  const bool is_usual =
      t.assume(equal(convert(as_scalar(t, x[4]), Type::kDouble), constant(Type::kDouble, 7)));
  Value result = is_usual ? interpolated_quantiles(t, x, probs)
                          : t.call_definition("quantile_of_type", {x[0], probs, x[2], x[4]});
  if (probs.is_scalar()) result = scalar_value(t.let(result.at(index(0))));
  const Expr has_names = as_flag(t, x[3]);
  if (!has_names->is_constant()) t.refuse("`names` varies between iterations");
  if (has_names->value == 0) return result;
  if (probs.lookup >= 0 && probs.sources.empty())
    return with_labels(result, {input_labels(t, probs.lookup, kPercentages, probs.length)});
  result.names = percentages(t, probs);
  return result.names.empty() ? with_unknown_labels(t, result) : result;
}

Value which(Translator& t, Values& x) {
  const Expr gives_cells = x[0].dims.size() > 1 ? as_flag(t, x[1]) : boolean(false);
  if (!gives_cells->is_constant()) t.refuse("`arr.ind` varies between iterations");
  if (gives_cells->value != 0) return t.call_definition("cells_where", {x[0]});
  const Value mask = as_data(t, x[0]);
  if (mask.may_be_logical) t.refuse("the value's type depends on a branch; give it one type");
  t.require(boolean(mask.type == Type::kLogical), "argument to 'which' is not logical");
  Storage& positions = t.new_local("positions", Type::kInteger, with_room(t, mask).capacity);
  const Variable& count = t.declare("count", index(0));
  t.repeat(mask.length, [&](const Expr& k) {
    t.when(is_true(t.let(mask.at(k))), [&] {
      t.store(positions, read(count), plus(k, index(1)));
      t.assign(count, plus(read(count), index(1)));
    });
  });
  Value result = stored_value(t, positions, read(count));
  result.is_distinct = true;
  const Value names = names_of(t, mask);
  return names.is_given() ? with_labels(result, {lower(t, "[", {names, result})}) : result;
}

Value tabulate(Translator& t, Values& x) {
  x[0].is_factor = false;
  if (!x[1].is_given())
    x[1] = t.call_definition("largest_bin", {x[0] = reusable(t, as_data(t, x[0]))});
  const Value bins = as_data(t, x[0]);
  t.require(boolean(bins.type != Type::kLogical), "'bin' must be numeric or a factor");
  const Value codes = lower(t, "as.integer", {bins});
  const Copy counts = copy_of(t, lower(t, "integer", {x[1]}), Type::kInteger, "counts");
  t.repeat(bins.length, [&](const Expr& k) {
    const Expr bin = t.let(minus(convert(codes.at(k), Type::kIndex), index(1)), "bin");
    t.when(below(bin, counts.values.length), [&] {
      Storage& cells = *counts.values.storage;
      t.store(cells, bin, plus(t.load(cells, bin), constant(Type::kInteger, 1)));
    });
  });
  return counts.values;
}

const Rows kRows = {
    cumulative("cumsum", "Cumsum", Type::kInteger),
    cumulative("cumprod", "Cumprod", Type::kDouble),
    cumulative("cummax", "Cummax", Type::kInteger),
    cumulative("cummin", "Cummin", Type::kInteger),
    in_thread("sort", "x, decreasing = FALSE, na.last = NA", sort),
    in_thread("order", "..., na.last = TRUE, decreasing = FALSE", order),
    in_thread("median", "x, na.rm = FALSE", median),
    in_thread("quantile", "x, probs?, na.rm = FALSE, names = TRUE, type = 7", quantile),
    in_thread("which", "x, arr.ind = FALSE", which),
    in_thread("tabulate", "bin, nbins?", tabulate),
    macro("rank", "macro_rank"),
};

}  // namespace
}  // namespace cudr::compiler
