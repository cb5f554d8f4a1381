// Functions of names, levels and strings within one iteration.

#include "compiler/translate/lists.h"
#include "compiler/translate/text.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;

Builtin of_labels(const char* name, const char* formals, Lower lower) {
  return only_in_loops({name, formals, Role::kInThread, Labels::kNone, std::move(lower)});
}

Value labels_from(Translator& t, const Value& names, const Expr& extent) {
  if (!names.is_given()) return {};
  if (!is_text(names) && !names.is_factor) return unknown_labels(t, extent);
  const std::vector<std::string> written =
      names.lookup >= 0 ? strings_in(t, names) : std::vector<std::string>();
  const Value codes =
      written.empty() ? frozen(t, codes_of(t, names), "names") : written_labels(t, written);
  t.expect(equal(codes.length, extent), "there are too few or too many names");
  // Only the labels of a whole axis have a lookup.
  return names.fields.empty() && written.empty() && !names.is(Kind::kString)
             ? with_dims(t, codes, {})
             : codes;
}

Value relabelled(Translator& t, const Value& x, Values labels) {
  Value result = with_labels(with_dims(t, x, x.dims), std::move(labels));
  if (x.dims.empty() && !result.labels.empty() && !result.labels[0].names.empty()) {
    result.names = result.labels[0].names;
    result.labels.clear();
  }
  return result;
}

Value set_names(Translator& t, Values& x) {
  if (x[0].is(Kind::kList)) {
    Value list = expanded(t, x[0]);
    const std::vector<std::string> names = strings_in(t, x[1]);
    if (names.size() != list.fields.size())
      t.refuse("each field needs a name that is known at the launch");
    if (list.recipe != nullptr) list.recipe = recipe_for("with_names", {list, x[1]});
    for (std::size_t k = 0; k < names.size(); ++k) list.fields[k].tag = names[k];
    return list;
  }
  if (!x[0].is_given() || !as_data(t, x[0]).dims.empty())
    t.refuse("only a plain vector can be given names");
  return relabelled(t, x[0], {labels_from(t, x[1], x[0].length)});
}

Lower set_axis_names(std::size_t axis) {
  return [axis](Translator& t, Values& x) {
    if (axis == 1 && is_frame(t, x[0])) return set_names(t, x);
    if (x[0].dims.size() != 2) t.refuse("its operand must be a matrix");
    Values labels = {labels_along(x[0], 0), labels_along(x[0], 1)};
    labels[axis] = labels_from(t, x[1], x[0].dims[axis]);
    return relabelled(t, x[0], labels);
  };
}

Value set_dimnames(Translator& t, Values& x) {
  Values labels;
  for (const Value& names : x[1].is_given() ? expanded(t, x[1]).fields : Values()) {
    if (labels.size() == x[0].dims.size() || !names.tag.empty())
      t.refuse("it needs one vector of names for each axis, in a list without names");
    labels.push_back(labels_from(t, names, x[0].dims[labels.size()]));
  }
  labels.resize(x[0].dims.size());
  return x[0].dims.empty() ? x[0] : relabelled(t, x[0], labels);
}

Value set_dim(Translator& t, Values& x) {
  const Value values = with_dims(t, as_data(t, x[0]), {});
  if (!x[1].is_given()) return values;
  const Value shaped = lower(t, "array", {values, x[1]});
  t.expect(equal(shaped.length, values.length), "the extents do not fit the length");
  return shaped;
}

Value levels(Translator& t, Values& x) {
  if (x[0].is(Kind::kData) && !x[0].is_factor) return value_of(Kind::kNull);
  if (x[0].factor_lookup < 0 || !x[0].is_factor)
    t.refuse("its factor's levels are not known here; make the factor before the loop");
  return t.derived(t.given(x[0].factor_lookup), "levels_of");
}

// x, named by the whole numbers x[1].
Value numbered(Translator& t, Values& x) {
  const auto code = [&t](const Exprs& e) {
    const Expr number = t.let(convert(e[0], Type::kDouble));
    const Expr whole = t.let(convert(number, Type::kIndex));
    const Expr is_plain =
        both(below(whole, index(1e5)), equal(convert(whole, Type::kDouble), number));
    return select(is_plain, plus(number, constant(Type::kDouble, 1)),
                  constant(Type::kDouble, kUnknownLabel));
  };
  const Value numbers = with_dims(t, frozen(t, as_data(t, x[1]), "levels"), {});
  if (numbers.type == Type::kLogical) return with_unknown_labels(t, x[0]);
  return relabelled(t, x[0], {map_elements(t, {numbers}, Type::kDouble, Recycling::kQuiet, code)});
}

// The host applies R's function x[1] to an input, once for the launch. Other values give NULL.
Value before_loop(Translator& t, Values& x) {
  const bool is_input = x[0].lookup >= 0 && x[0].sources.empty() && !t.is_changed_later(x[0]);
  return is_input ? t.derived(x[0], "applied", x[1].text) : value_of(Kind::kNull);
}

const Rows kRows = {
    of_labels("names<-", "x, value", set_names),
    of_labels("setNames", "object, nm", set_names),
    of_labels("rownames<-", "x, value", set_axis_names(0)),
    of_labels("colnames<-", "x, value", set_axis_names(1)),
    of_labels("dimnames<-", "x, value", set_dimnames),
    of_labels("dim<-", "x, value", set_dim),
    of_labels("levels", "x", levels),
    of_labels("numbered", "x, numbers", numbered),
    of_labels("before_loop", "x, f", before_loop),
    of_labels("as.character", "x",
              [](Translator& t, Values& x) {
                return is_text(x[0]) ? x[0] : text_value(with_dims(t, codes_of(t, x[0]), {}));
              }),
    of_labels("codes_of_text", "x",
              [](Translator& t, Values& x) { return with_dims(t, comparable_codes(t, x[0]), {}); }),
    {"has_names", "x", Role::kShape, Labels::kNone,
     [](Translator&, Values& x) { return scalar_value(boolean(is_labelled(x[0]))); }},
    {"with_unknown_names", "x", Role::kMarker, Labels::kNone,
     [](Translator& t, Values& x) { return with_unknown_labels(t, x[0]); }},
};

}  // namespace
}  // namespace cudr::compiler
