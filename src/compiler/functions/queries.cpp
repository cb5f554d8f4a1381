// Functions that ask about the shape or the type of a value.

#include "compiler/translate/lists.h"
#include "compiler/translate/text.h"
#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;

Builtin query(const char* name, Lower lower) {
  const auto rule = [name, lower = std::move(lower)](Translator& t, Values& x) {
    // R answers for a list or a data frame, at each launch.
    if (x[0].is(Kind::kList) && x[0].lookup >= 0 && !starts_with(name, "is."))
      return t.field(x[0], name, Lookup::Mode::kQuery);
    if (is_frame(t, x[0]) && !starts_with(name, "is.") && !ends_with(name, "names") &&
        std::string_view(name) != "length") {
      const Expr columns = index(static_cast<double>(x[0].fields.size()));
      x[0] = with_dims(t, vector_value(t, Type::kLogical, times(x[0].length, columns), nullptr),
                       {x[0].length, columns});
    }
    return lower(t, x);
  };
  return {name, "x", Role::kShape, Labels::kNone, rule};
}

Value dim(Translator& t, Values& x) {
  Values extents;
  for (const Expr& extent : x[0].dims) extents.push_back(count_value(t, extent));
  if (!x[0].is(Kind::kData)) as_data(t, x[0]);
  return concatenate(t, extents);
}

Lower extent_along(std::size_t axis, bool vector_is_column) {
  return [=](Translator& t, Values& x) {
    const Expr length = length_of(t, x[0]);
    if (axis < x[0].dims.size()) return count_value(t, x[0].dims[axis]);
    return vector_is_column ? count_value(t, axis == 0 ? length : index(1)) : value_of(Kind::kNull);
  };
}

Value length(Translator& t, Values& x) {
  if (x[0].is(Kind::kOptional)) {
    if (!x[0].text.empty() && x[0].text != kNullOrEmpty)
      return lower(t, "length", {narrowed(t, x[0])});
    const Expr there = lower(t, "length", {x[0].fields[0]}).scalar;
    return scalar_value(select(is_true(x[0].fields[1].scalar), constant(there->type, 0), there));
  }
  return count_value(t, x[0].is(Kind::kList) ? places_in(t, x[0]).length : length_of(t, x[0]));
}

Value names(Translator& t, Values& x) {
  return text_value(names_of(t, x[0].is(Kind::kList) ? places_in(t, x[0]) : x[0]));
}

Lower names_along(std::size_t axis) {
  return [axis](Translator& t, Values& x) {
    if (axis == 1 && is_frame(t, x[0])) return names(t, x);
    return text_value(as_data(t, x[0]).dims.size() > axis ? labels_along(x[0], axis) : Value());
  };
}

Value dimnames(Translator& t, Values& x) {
  if (as_data(t, x[0]).dims.empty() || x[0].labels.empty()) return value_of(Kind::kNull);
  Value list = value_of(Kind::kList);
  for (const Value& labels : x[0].labels) list.fields.push_back(text_value(labels));
  return list;
}

Value is_null(Translator& /*t*/, Values& x) {
  const bool may_be = x[0].is(Kind::kOptional) && (x[0].text.empty() || x[0].text == kNullOrEmpty);
  return may_be ? x[0].fields[1] : scalar_value(boolean(x[0].is(Kind::kNull)));
}

Builtin test(const char* name, bool (*rule)(const Value&)) {
  return query(name, [rule](Translator& t, Values& x) {
    if (x[0].recipe != nullptr && x[0].recipe->text == "called_later")
      t.refuse("it cannot ask about a string that the loop makes");
    if (x[0].text == "factor" && x[0].is(Kind::kList))
      t.refuse("it cannot ask about a factor that the loop makes");
    // R's answer may depend on the path that gave the value its type.
    Value narrower = x[0];
    narrower.type = x[0].may_be_logical   ? Type::kLogical
                    : x[0].may_be_integer ? Type::kInteger
                                          : x[0].type;
    if (rule(narrower) != rule(x[0]))
      t.refuse("the value's type depends on a branch; give it one type");
    return scalar_value(boolean(rule(x[0])));
  });
}

bool is_number(const Value& x) { return x.is(Kind::kData) && !x.is_factor; }

const Rows kRows = {
    query("length", length),
    query("dim", dim),
    query("nrow", extent_along(0, false)),
    query("ncol", extent_along(1, false)),
    query("NROW", extent_along(0, true)),
    query("NCOL", extent_along(1, true)),
    query("names", names),
    query("dimnames", dimnames),
    query("rownames", names_along(0)),
    query("colnames", names_along(1)),
    query("is.null", is_null),
    only_in_loops(test("is.character", is_text)),
    only_in_loops(test("is.list", [](const Value& x) { return x.is(Kind::kList); })),
    test("is.function", [](const Value& x) { return x.is(Kind::kFunction); }),
    test("is.factor", [](const Value& x) { return x.is_factor; }),
    test("is.matrix", [](const Value& x) { return x.dims.size() == 2; }),
    test("is.numeric", [](const Value& x) { return is_number(x) && x.type != Type::kLogical; }),
    test("is.double", [](const Value& x) { return is_number(x) && is_real(x.type); }),
    test("is.integer", [](const Value& x) { return is_number(x) && x.type == Type::kInteger; }),
    test("is.logical", [](const Value& x) { return is_number(x) && x.type == Type::kLogical; }),
};

}  // namespace
}  // namespace cudr::compiler
