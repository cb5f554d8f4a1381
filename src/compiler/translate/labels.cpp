#include "compiler/translate/labels.h"

#include <algorithm>

namespace cudr::compiler {
namespace {

Expr code(double value) { return constant(Type::kDouble, value); }

Expr tag_code(Builder& builder, const std::string& tag) {
  auto& tags = builder.kernel().tags;
  if (tag.empty()) return code(0);
  const auto place = std::find(tags.begin(), tags.end(), tag) - tags.begin();
  if (static_cast<std::size_t>(place) == tags.size()) tags.push_back(tag);
  return code(static_cast<double>(place + 1) * kTagUnit);
}

Expr counted_from(const Expr& base, const Expr& k) {
  return plus(base, convert(plus(k, index(1)), Type::kDouble));
}

// What c(tag = part) calls the elements.
Value tagged(Builder& builder, const Value& part) {
  const Value inner = names_of(builder, part);
  if (part.tag.empty() && inner.is_given()) return inner;
  const auto element = [&builder, inner, tag = tag_code(builder, part.tag),
                        length = part.length](const Expr& k) {
    if (tag->is_constant(0)) return tag;
    // Beyond this, a double has no digits left for the other parts.
    if (tag->value >= 0x1p53)
      return select(both(equal(length, index(1)), boolean(!inner.is_given())), tag,
                    code(kUnknownLabel));
    const Expr plain = select(equal(length, index(1)), tag, counted_from(tag, k));
    if (!inner.is_given()) return plain;
    const Expr own = builder.let(inner.at(k));
    const Expr joined = select(both(at_most(code(kSourceUnit), own), less(own, code(kTagUnit))),
                               plus(tag, own), code(kUnknownLabel));
    return select(less(own, code(0)), own, select(less(code(0), own), joined, plain));
  };
  return vector_value(builder, Type::kDouble, part.length, element);
}

Values operand_labels(Builder& builder, const Builtin& row, const Values& operands,
                      const Value& result, std::size_t first) {
  for (std::size_t k = first; k < operands.size(); ++k) {
    const Value& x = operands[k];
    const bool may_count = (is_labelled(x) || row.labels == Labels::kLongest) &&
                           x.is(Value::Kind::kData) &&
                           (x.dims.size() == result.dims.size() || row.labels == Labels::kLongest);
    const bool counts = may_count && (is_as_long(builder, x, result) ||
                                      (!x.dims.empty() && x.dims.size() == result.dims.size()));
    // Only the running kernel knows which operand is as long as the result.
    if (may_count && !counts && !x.is_scalar() && !equal(x.length, result.length)->uniform &&
        result.dims.empty()) {
      const Values later = row.labels == Labels::kFirst
                               ? Values()
                               : operand_labels(builder, row, operands, result, k + 1);
      const Value own = names_of(builder, x);
      const Value other = later.empty() ? Value() : later[0];
      const Expr is_own = builder.let(equal(x.length, result.length));
      return {vector_value(
          builder, Type::kDouble, result.length, [&builder, own, other, is_own](const Expr& place) {
            const auto code_in = [&](const Value& labels) {
              return labels.is_given() ? labels.at(place) : code(0);
            };
            return builder.choose(
                is_own, [&] { return code_in(own); }, [&] { return code_in(other); });
          })};
    }
    if (counts && x.labels.empty() && is_labelled(x)) return {names_of(builder, x)};
    if (counts) return x.labels;
    if (row.labels == Labels::kFirst) break;
  }
  return {};
}

}  // namespace

bool is_labelled(const Value& x) { return !x.labels.empty() || !x.names.empty(); }

Value unknown_labels(Builder& builder, const Expr& length) {
  return vector_value(builder, Type::kDouble, length,
                      [](const Expr&) { return code(kUnknownLabel); });
}

Value with_unknown_labels(Builder& builder, Value x) {
  x.labels.clear();
  for (const Expr& extent : x.dims.empty() ? Exprs{x.length} : x.dims) {
    x.labels.push_back(unknown_labels(builder, extent));
  }
  return x;
}

Value input_labels(Builder& builder, int lookup, int axis, const Expr& length) {
  const int source = lookup * kSourcesPerInput + axis + 1;
  if (source * kSourceUnit >= kTagUnit) return unknown_labels(builder, length);
  Value labels = vector_value(builder, Type::kDouble, length, [source](const Expr& k) {
    return counted_from(code(source * kSourceUnit), k);
  });
  labels.lookup = source;
  return labels;
}

Value written_labels(Builder& builder, const std::vector<std::string>& names) {
  Values codes;
  for (const std::string& name : names) codes.push_back(scalar_value(tag_code(builder, name)));
  if (codes.empty()) return {};
  Value labels = concatenate(builder, codes);
  labels.names = names;
  return labels;
}

Value names_of(Builder& builder, const Value& x) {
  if (x.dims.size() > 1) return {};
  return x.labels.empty() ? written_labels(builder, x.names) : x.labels[0];
}

Value labels_along(const Value& x, std::size_t axis) {
  return axis < x.labels.size() ? x.labels[axis] : Value();
}

Value labels_at(Builder& builder, const Value& labels, const Value& positions) {
  if (!labels.is_given()) return {};
  // By the time that they are read, positions with sources may have changed.
  if (!positions.sources.empty()) return unknown_labels(builder, positions.length);
  const auto element = [&builder, labels, positions](const Expr& k) {
    const Expr position = builder.let(positions.at(k), "k");
    return builder.choose(
        below(position, labels.length), [&] { return labels.at(position); },
        [] { return missing(Type::kDouble); });
  };
  return vector_value(builder, Type::kDouble, positions.length, element);
}

Value joined_labels(Builder& builder, const Values& parts) {
  Values labels;
  for (const Value& part : parts) {
    if (part.is_given()) labels.push_back(tagged(builder, part));
  }
  return labels.size() == 1 ? labels[0] : concatenate(builder, labels);
}

Value with_labels(Value x, Values labels) {
  const bool has_any =
      std::any_of(labels.begin(), labels.end(), [](const Value& axis) { return axis.is_given(); });
  x.labels = has_any ? std::move(labels) : Values();
  return x;
}

Values dropped_labels(Builder& builder, const std::vector<Expr>& extents, const Values& labels) {
  Values kept;
  Values given;
  for (std::size_t axis = 0; axis < labels.size(); ++axis) {
    if (extents.size() < 2 || !builder.assume(equal(extents[axis], index(1))))
      kept.push_back(labels[axis]);
    if (labels[axis].is_given()) given.push_back(labels[axis]);
  }
  // A single element keeps a name only if there is no choice.
  return kept.empty() && given.size() == 1 ? given : kept;
}

bool have_fixed_labels(const Value& a, const Value& b) {
  return std::equal(
      a.labels.begin(), a.labels.end(), b.labels.begin(), b.labels.end(),
      [](const Value& one, const Value& other) {
        return one.lookup == other.lookup && one.names == other.names &&
               (one.lookup >= 0 || !one.names.empty() || (!one.is_given() && !other.is_given()));
      });
}

void pass_on_labels(Builder& builder, const Builtin& row, const Values& operands, Value& result) {
  if (row.labels == Labels::kNone || std::none_of(operands.begin(), operands.end(), is_labelled))
    return;
  if (row.labels == Labels::kUnknown) {
    // The other rows of this kind work out their own.
    if ((row.name == "sort" || row.name == "sample") && is_labelled(operands[0]) &&
        result.labels.empty()) {
      result = with_unknown_labels(builder, std::move(result));
    }
    return;
  }
  const Value& x = operands[0];
  const Value& y = operands[operands.size() > 1 && operands[1].is_given() ? 1 : 0];
  // In a product, the names of a vector count for nothing.
  const auto side = [](const Value& m, std::size_t axis) {
    return m.dims.size() == 2 ? labels_along(m, axis) : Value();
  };
  const auto labels = [&]() -> Values {
    switch (row.labels) {
      case Labels::kTransposed:
        return {side(x, 1), x.dims.size() == 2 ? side(x, 0) : names_of(builder, x)};
      case Labels::kDropped:
        return x.dims.empty() ? Values{names_of(builder, x)}
                              : dropped_labels(builder, x.dims, x.labels);
      case Labels::kProduct:
        return {side(x, 0), side(y, 1)};
      case Labels::kCrossProduct:
        return {side(x, 1), side(y, 1)};
      case Labels::kTransposedProduct:
        return {side(x, 0), side(y, 0)};
      case Labels::kOuter:
        return {names_of(builder, x), names_of(builder, y)};
      case Labels::kRows:
      case Labels::kColumns:
        return {side(x, row.labels == Labels::kRows ? 0 : 1)};
      default:
        // Options such as na.rm come before what `...` matched.
        return operand_labels(builder, row, operands, result,
                              row.formals[0].name == "..." ? row.formals.size() - 1 : 0);
    }
  }();
  // Written names stay only if they are those of the operand that R takes names from.
  if (!result.names.empty() && labels.size() == 1 && labels[0].names == result.names) return;
  result.names.clear();
  result = with_labels(std::move(result), labels);
}

}  // namespace cudr::compiler
