#include "compiler/translate/subscripts.h"

#include <algorithm>
#include <tuple>

#include "compiler/translate/lists.h"
#include "compiler/translate/text.h"
#include "compiler/translate/translator.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;
using Mode = Lookup::Mode;

Expr is_missing(const Expr& position) { return less(index(kMissingIndex / 2), position); }

// Absent unless the element is known now, or the host can look it up.
Value by_name(Translator& t, const Value& x, const Value& name, Mode mode) {
  if (!name.is(Kind::kString) || name.text.empty()) return {};
  if (const auto place = std::find(x.names.begin(), x.names.end(), name.text);
      place != x.names.end()) {
    return with_labels(scalar_value(x.at(index(place - x.names.begin()))),
                       {mode == Mode::kPart ? written_labels(t, {name.text}) : Value()});
  }
  const bool has_fields = x.is(Kind::kList) && mode == Mode::kElement && x.item == nullptr;
  const bool is_input = x.is(Kind::kData) && x.lookup >= 0 && x.sources.empty();
  return has_fields || is_input ? t.field(x, name.text, mode) : Value();
}

// A matrix with a column for each axis of x, as positions in x.
Value flat_positions(Translator& t, const Value& x, const Value& given) {
  const Value cells = reusable(t, given);
  const auto element = [&t, dims = x.dims, cells](const Expr& k) {
    Expr position = index(0);
    for (std::size_t axis = dims.size(); axis-- > 0;) {
      const Expr place = plus(k, times(cells.dims[0], index(static_cast<double>(axis))));
      const Expr along = t.let(minus(as_index(t, t.let(cells.at(place))), index(1)), "k");
      t.expect(below(along, dims[axis]), "a subscript is NA, zero or out of bounds");
      position = plus(along, times(dims[axis], position));
    }
    return t.let(convert(plus(position, index(1)), Type::kDouble));
  };
  Value positions = vector_value(t, Type::kDouble, cells.dims[0], element, {cells});
  if (positions.capacity == nullptr) positions.capacity = cells.capacity;
  return t.assume(equal(positions.length, index(1))) ? scalar_value(positions.at(index(0)))
                                                     : positions;
}

// x[0] is the vector, x[1] is `drop`, and the rest are subscripts.
Value subset(Translator& t, Values& x) {
  Values subscripts(x.begin() + 2, x.end());
  const Expr drop = as_flag(t, x[1]);
  if (!drop->is_constant()) t.refuse("`drop` varies between iterations");
  if (subscripts.empty() || (subscripts.size() == 1 && subscripts[0].is(Kind::kAbsent)))
    return x[0];
  if (x[0].is(Kind::kList)) {
    const bool is_column = subscripts.size() == 2 && subscripts[1].is(Kind::kString) &&
                           x[0].lookup >= 0 && !is_text(subscripts[0]) &&
                           subscripts[0].dims.empty() && drop->value != 0;
    if (!is_column) return subset_list(t, x[0], subscripts, drop->value != 0);
    return lower(t, "[", {t.field(x[0], subscripts[1].text, Mode::kFrameColumn), subscripts[0]});
  }
  if (!x[0].is(Kind::kData)) t.refuse("only numeric and logical vectors can be subscripted here");
  if (Value named = subscripts.size() == 1 ? by_name(t, x[0], subscripts[0], Mode::kPart) : Value();
      named.is_given())
    return named;
  const std::vector<std::string> names =
      subscripts.size() == 1 ? strings_in(t, subscripts[0]) : std::vector<std::string>();
  settle_subscripts(t, x[0], subscripts);
  Value result = Selection(t, x[0], subscripts).read(drop->value != 0);
  if (names.size() > 1) result = with_labels(result, {written_labels(t, names)});
  return result;
}

Value subset_one(Translator& t, Values& x) {
  if (x.size() == 1) t.refuse("it has no subscript");
  if (x.size() == 2 && x[1].is(Kind::kString)) {
    if (Value named = by_name(t, x[0], x[1], Mode::kElement); !named.is(Kind::kAbsent))
      return named;
  }
  if (x[0].is(Kind::kList)) {
    if (x.size() != 2) t.refuse("a list takes one subscript here");
    return element_of_list(t, x[0], x[1]);
  }
  Values subscripts(x.begin() + 1, x.end());
  resolve_names(t, x[0], subscripts);
  std::copy(subscripts.begin(), subscripts.end(), x.begin() + 1);
  for (std::size_t k = 1; k < x.size(); ++k) {
    x[k] = scalar_value(convert(t.let(as_scalar(t, x[k])), std::max(x[k].type, Type::kInteger)));
    t.expect(less(index(0), as_index(t, x[k].scalar)), "a subscript is below 1");
  }
  if (x.size() == 2 && x[0].is(Kind::kData)) {
    t.require(at_most(as_index(t, x[1].scalar), x[0].length), "subscript out of bounds");
  }
  x.insert(x.begin() + 1, scalar_value(boolean(true)));
  return with_labels(subset(t, x), {});
}

const Rows kRows = {
    {"[", "x, ..., drop = TRUE", Role::kRearranging, Labels::kUnknown, subset},
    {"[[", "x, ...", Role::kRearranging, Labels::kNone, subset_one},
};

}  // namespace

std::pair<Expr, Expr> split_position(Builder& builder, const Expr& k, const Expr& extent) {
  if (k->meaning == Meaning::kOffset &&
      (same(k->operands[1], extent) || builder.assume(equal(k->operands[1], extent)))) {
    return {k->operands[0], k->operands[2]};
  }
  const Expr last =
      extent->uniform ? larger(minus(extent, index(1)), index(0)) : minus(extent, index(1));
  return {builder.let_between(remainder(k, extent), index(0), last, "i"),
          builder.let(quotient(k, extent), "j")};
}

void settle_subscripts(Translator& t, const Value& x, Values& subscripts) {
  resolve_names(t, x, subscripts);
  if (t.room == nullptr) return;
  for (std::size_t axis = 0; axis < subscripts.size(); ++axis) {
    Value& subscript = subscripts[axis] = narrowed(t, subscripts[axis]);
    if (!subscript.is(Kind::kData) || (subscripts.size() > 1 && subscripts.size() != x.dims.size()))
      continue;
    const Expr& extent = subscripts.size() == 1 ? x.length : x.dims[axis];
    if (subscript.type == Type::kLogical) {
      if (subscript.length->is_constant() && subscript.length->value > 0 &&
          t.assume(less(subscript.length, extent)))
        subscript = lower(t, "rep_len", {subscript, count_value(t, extent)});
    } else if (subscripts.size() == 1 && x.dims.size() > 1 && subscript.dims.size() == 2 &&
               t.assume(equal(subscript.dims[1], index(static_cast<double>(x.dims.size()))))) {
      subscript = flat_positions(t, x, subscript);
    }
  }
}

Value slice_at(Builder& builder, const Value& array, const std::vector<int>& margins,
               const Expr& k) {
  Values subscripts(array.dims.size());
  Expr rest = k;
  for (const int axis : margins) {
    const Expr& extent = array.dims[axis];
    const Expr position = axis == margins.back() ? rest : remainder(rest, extent);
    subscripts[axis] = scalar_value(
        builder.range_element(plus(position, index(1)), index(1), extent, Type::kInteger));
    if (axis != margins.back()) rest = builder.let(quotient(rest, extent));
  }
  Exprs dims;
  Values labels;
  for (std::size_t axis = 0; axis < subscripts.size(); ++axis) {
    if (subscripts[axis].is_given()) continue;
    dims.push_back(array.dims[axis]);
    labels.push_back(labels_along(array, axis));
  }
  const Value cells = Selection(builder, with_labels(array, {}), subscripts).read(false);
  return with_labels(with_dims(builder, cells, dims.size() > 1 ? dims : Exprs()), labels);
}

Selection::Selection(Builder& builder, const Value& x, const Values& subscripts)
    : builder_(builder), x_(x) {
  if (x_.is_scalar()) x_.scalar = builder.let(x_.scalar);
  const bool is_flat = subscripts.size() == 1;
  if (!is_flat && subscripts.size() != x.dims.size())
    builder.refuse("incorrect number of dimensions");
  if (is_flat && x.dims.size() > 1 && subscripts[0].dims.size() == 2 &&
      subscripts[0].type != Type::kLogical) {
    builder.expect(
        negation(equal(subscripts[0].dims[1], index(x.dims.size()))),
        "a matrix of subscripts is not supported; give one subscript for each dimension");
  }
  for (std::size_t k = 0; k < subscripts.size(); ++k) {
    axes_.push_back(axis_positions(subscripts[k], is_flat ? x.length : x.dims[k]));
    const Value& axis = axes_.back();
    const Value labels = is_flat ? names_of(builder, x) : labels_along(x, k);
    labels_.push_back(subscripts[k].is(Kind::kAbsent) ? labels : labels_at(builder, labels, axis));
    if (!axis.is_scalar()) length_ = builder.let(times(length(), axis.length));
  }
}

Value Selection::axis_positions(const Value& subscript, const Expr& extent) const {
  Builder& b = builder_;
  if (subscript.is(Kind::kAbsent)) {
    Value all = vector_value(b, Type::kIndex, extent, [](const Expr& k) { return k; });
    all.is_distinct = true;
    if (all.capacity == nullptr) all.capacity = x_.capacity;
    return all;
  }
  Value codes = subscript;
  codes.is_factor = false;
  codes = as_data(b, codes);
  if (subscript.may_be_logical)
    b.refuse("the subscript is a mask on some paths and positions on others; give it one type");
  if (codes.type == Type::kLogical) return where_true(codes, extent);
  if (codes.is_scalar()) {
    if (subscript.may_be_plain_na)
      b.expect(negation(is_na(codes.scalar)),
               "a subscript is a logical NA, which picks every element; write NA_integer_");
    const Expr position = as_index(b, codes.scalar);
    if (codes.negated != nullptr && !position->uniform) {
      return without(b.let(as_index(b, codes.negated->scalar)), extent);
    }
    if (b.assume(less(position, index(0))))
      return without(b.let(minus(index(0), position)), extent);
    return scalar_value(b.let_unless_plain(minus(position, index(1))));
  }
  if (codes.negated != nullptr) return where_true(all_but(*codes.negated, extent), extent);
  Value positions =
      vector_value(b, Type::kIndex, codes.length,
                   [&b, codes](const Expr& k) {
                     return b.let_unless_plain(minus(as_index(b, codes.at(k)), index(1)));
                   },
                   {codes});
  positions.is_distinct = codes.is_distinct;
  return positions;
}

Value Selection::without(const Expr& omitted, const Expr& extent) const {
  Builder& b = builder_;
  b.expect(below(minus(omitted, index(1)), index(kMissingIndex / 2)),
           "the subscript to drop is NA or below 1");
  const Expr length = minus(extent, convert(at_most(omitted, extent), Type::kIndex));
  Value positions = vector_value(b, Type::kIndex, length, [&b, omitted, extent](const Expr& k) {
    const Expr position = select(less(plus(k, index(1)), omitted), k, plus(k, index(1)));
    return b.let_between(position, index(0), larger(minus(extent, index(1)), index(0)));
  });
  if (positions.capacity == nullptr) positions.capacity = extent->uniform ? extent : x_.capacity;
  positions.is_distinct = true;
  return positions;
}

Value Selection::all_but(const Value& omitted, const Expr& extent) const {
  Builder& b = builder_;
  Storage& keep = b.new_local("keep", Type::kLogical,
                              extent->uniform ? extent : b.capacity_for(extent, x_.capacity));
  // R takes -integer() for an empty subscript, which keeps nothing.
  const Expr has_any = b.let(convert(less(index(0), omitted.length), Type::kLogical));
  b.repeat(extent, [&](const Expr& k) { b.store(keep, k, has_any); });
  b.repeat(omitted.length, [&](const Expr& k) {
    const Expr position = b.let(minus(as_index(b, omitted.at(k)), index(1)), "k");
    b.expect(below(position, index(kMissingIndex / 2)), "a subscript to drop is NA or below 1");
    b.when(less(position, extent), [&] { b.store(keep, position, boolean(false)); });
  });
  return stored_value(b, keep, extent);
}

Value Selection::where_true(const Value& mask, const Expr& extent) const {
  Builder& b = builder_;
  b.expect(equal(mask.length, extent),
           "a logical subscript must be as long as what it selects from");
  Storage& kept = b.new_local(
      "kept", Type::kIndex,
      b.capacity_for(mask.length, mask.capacity != nullptr ? mask.capacity : x_.capacity));
  const Variable& count = b.declare("count", index(0));
  b.repeat(mask.length, [&](const Expr& k) {
    const Expr keep = b.let(mask.at(k), "keep");
    b.when(convert(keep, Type::kBool), [&] {
      b.store(kept, compiler::read(count), select(is_na(keep), index(kMissingIndex), k));
      b.assign(count, plus(compiler::read(count), index(1)));
    });
  });
  Value positions = stored_value(b, kept, compiler::read(count));
  positions.element = [&b, &kept](const Expr& k) { return b.let(b.load(kept, k), "k"); };
  positions.is_distinct = true;
  return positions;
}

Exprs Selection::extents() const {
  Exprs lengths;
  for (const Value& axis : axes_) {
    if (!axis.is_scalar()) lengths.push_back(axis.length);
  }
  return lengths;
}

bool Selection::is_distinct() const {
  return std::all_of(axes_.begin(), axes_.end(), [](const Value& a) { return a.is_distinct; });
}

bool Selection::reads(const Storage* storage) const {
  return std::any_of(axes_.begin(), axes_.end(), [&](const Value& axis) {
    return std::count(axis.sources.begin(), axis.sources.end(), storage) != 0;
  });
}

bool Selection::is_within(const Expr& position, const Expr& extent) const {
  return builder_.assume_within(position, index(0), minus(extent, index(1)));
}

void Selection::reject_unless_past_end(const Expr& position) const {
  builder_.expect(at_most(index(0), position),
                  "a subscript is zero or negative, so it does not pick one element");
}

Expr Selection::checked(const Expr& position, const Expr& extent) const {
  if (is_within(position, extent)) return position;
  builder_.when(negation(below(position, extent)), [&] {
    reject_unless_past_end(position);
    builder_.expect(negation(is_missing(position)), "a subscript is NA");
    if (axes_.size() > 1) return builder_.require(boolean(false), "subscript out of bounds");
    builder_.expect(boolean(false),
                    "it writes past the end; make the vector at its full length first");
  });
  return builder_.let_between(position, index(0), minus(extent, index(1)));
}

Expr Selection::matrix_position(const Expr& k) const {
  std::size_t last_vector = 0;
  for (std::size_t a = 0; a < axes_.size(); ++a)
    last_vector = axes_[a].is_scalar() ? last_vector : a;
  std::vector<Expr> positions;
  Expr rest = k;
  for (std::size_t a = 0; a < axes_.size(); ++a) {
    const Value& axis = axes_[a];
    Expr along = rest;
    if (!axis.is_scalar() && a != last_vector)
      std::tie(along, rest) = split_position(builder_, along, axis.length);
    positions.push_back(checked(axis.at(along), x_.dims[a]));
  }
  Expr position = positions.back();
  for (std::size_t a = axes_.size() - 1; a-- > 0;)
    position = offset(positions[a], x_.dims[a], position);
  return position;
}

Expr Selection::element(const Expr& k) const {
  if (axes_.size() > 1) return x_.at(matrix_position(k));
  const Expr position = axes_[0].at(k);
  if (is_within(position, x_.length)) return x_.at(position);
  return builder_.choose(
      below(position, x_.length),
      [&] { return x_.at(builder_.let_between(position, index(0), minus(x_.length, index(1)))); },
      [&] {
        reject_unless_past_end(position);
        return missing(x_.type);
      });
}

Value Selection::read(bool drop) const {
  std::vector<Expr> dims;
  Expr capacity = index(1);
  Values operands = axes_;
  for (const Value& axis : axes_) {
    if (!axis.is_scalar() || !drop) dims.push_back(axis.length);
    capacity =
        capacity != nullptr && axis.capacity != nullptr ? times(capacity, axis.capacity) : Expr();
  }
  operands.push_back(x_);
  Value result = is_single()
                     ? scalar_value(element(index(0)))
                     : vector_value(
                           builder_, x_.type, length_,
                           [self = *this](const Expr& k) { return self.element(k); }, operands);
  if (result.capacity == nullptr) result.capacity = capacity;
  if (result.capacity == nullptr && is_distinct() && x_.capacity != nullptr) {
    result.capacity = x_.capacity;
    builder_.expect(at_most(length_, x_.length), "the slice is longer than the vector");
  }
  if (axes_.size() > 1 && dims.size() > 1) {
    result = with_dims(builder_, result, dims);
    if (drop) result = dropped(builder_, result);
  }
  std::vector<Expr> extents;
  for (const Value& axis : axes_) extents.push_back(axis.length);
  if (!x_.labels.empty() || !x_.names.empty())
    result = with_labels(result, drop ? dropped_labels(builder_, extents, labels_) : labels_);
  result.is_factor = x_.is_factor;
  result.may_be_logical = x_.may_be_logical;
  result.factor_lookup = x_.factor_lookup;
  return result;
}

void Selection::locate(const Expr& k, bool may_skip, FunctionRef<void(const Expr&)> write) const {
  if (axes_.size() > 1) return write(matrix_position(k));
  const Expr position = axes_[0].at(k);
  if (is_within(position, x_.length)) return write(position);
  builder_.when(may_skip && !is_single() ? negation(is_missing(position)) : boolean(true),
                [&] { write(checked(position, x_.length)); });
}

}  // namespace cudr::compiler
