#include "compiler/translate/value.h"

#include <cudr/text.h>

#include <algorithm>
#include <cmath>

#include "compiler/ir/complex.h"
#include "compiler/translate/precision.h"

namespace cudr::compiler {
namespace {

using Kind = Value::Kind;
// Rebuilds arithmetic on whole numbers in 64 bits, where the analyses can follow it.
Expr whole_to_index(Builder& builder, const Expr& x) {
  if (x->uniform) return builder.let(convert(known_present(x), Type::kIndex));
  if (x->is(Term::Kind::kVariable) && x->variable->as_index != nullptr)
    return x->variable->as_index;
  const auto operand = [&](int k) { return whole_to_index(builder, x->operands[k]); };
  if (x->type != Type::kIndex) {
    if (x->meaning == Meaning::kAdd) return plus(operand(0), operand(1));
    if (x->meaning == Meaning::kSubtract) return minus(operand(0), operand(1));
    if (x->meaning == Meaning::kMultiply) return times(operand(0), operand(1));
    if (x->meaning == Meaning::kConvert) return operand(0);
  }
  return convert(known_present(x), Type::kIndex);
}

// The length of the result when a vector of one length is recycled with one of another.
Expr longer(Builder& builder, const Expr& a, const Expr& b) {
  if (builder.assume(less(index(0), smaller(a, b)))) return builder.assume(less(a, b)) ? b : a;
  return select(equal(smaller(a, b), index(0)), index(0), larger(a, b));
}

Expr divides(const Expr& part, const Expr& whole) {
  return either(equal(part, index(0)), equal(remainder(whole, part), index(0)));
}

// The length and dims of an elementwise result.
class CommonShape {
 public:
  CommonShape(Builder& builder, Recycling recycling) : builder_(builder), recycling_(recycling) {}

  void include(const Value& x) {
    if (x.is_scalar()) return;
    if (length == nullptr) {
      length = x.length;
      capacity = x.capacity;
    } else if (!builder_.assume(equal(length, x.length))) {
      const Expr both_lengths = builder_.let(longer(builder_, length, x.length));
      if (recycling_ != Recycling::kQuiet) {
        builder_.warn(negation(divides(smaller(length, x.length), both_lengths)),
                      recycling_ == Recycling::kArithmetic ? "kRecycling" : "kFractionalRecycling");
      }
      length = both_lengths;
      capacity =
          capacity != nullptr && x.capacity != nullptr ? larger(capacity, x.capacity) : Expr();
    }
    if (!x.dims.empty()) include_dims(x);
  }

  void finish() {
    if (dims.empty() || builder_.assume(equal(dims_length_, length))) return;
    // R lets a 1 by 1 matrix stand for a scalar.
    if (builder_.assume(equal(dims_length_, index(1)))) return dims.clear();
    builder_.expect(equal(dims_length_, length),
                    "the vector is empty, or longer than the matrix; give it a fitting length");
  }

  Expr length;
  Expr capacity;
  std::vector<Expr> dims;

 private:
  void include_dims(const Value& x) {
    if (dims.empty()) {
      dims = x.dims;
      dims_length_ = x.length;
    } else if (recycling_ == Recycling::kArithmetic) {
      Expr conform = boolean(dims.size() == x.dims.size());
      for (std::size_t k = 0; k < std::min(dims.size(), x.dims.size()); ++k) {
        conform = both(conform, equal(dims[k], x.dims[k]));
      }
      builder_.require(conform, "non-conformable arrays");
    }
  }

  Builder& builder_;
  Recycling recycling_;
  Expr dims_length_;
};

// The element of the parts from `first` to below `end`, which start at `starts`. Halving the range
// keeps the code's depth small.
Expr pick_part(Builder& builder, const Values& parts, const Exprs& starts, std::size_t first,
               std::size_t end, const Expr& position, Type type) {
  if (first + 1 == end) return convert(parts[first].at(minus(position, starts[first])), type);
  const std::size_t middle = (first + end) / 2;
  return builder.choose(
      less(position, starts[middle]),
      [&] { return pick_part(builder, parts, starts, first, middle, position, type); },
      [&] { return pick_part(builder, parts, starts, middle, end, position, type); });
}

// Null unless they are many, and all constants.
Storage* table_of(Builder& builder, const Values& parts, Type type) {
  constexpr std::size_t kShortestTable = 9;
  const auto is_constant = [](const Value& x) { return x.is_scalar() && x.scalar->is_constant(); };
  if (parts.size() < kShortestTable || !std::all_of(parts.begin(), parts.end(), is_constant))
    return nullptr;
  std::vector<double> values;
  for (const Value& part : parts) {
    const Expr x = convert(part.scalar, type);
    if (!x->is_constant() || !std::isfinite(x->value)) return nullptr;
    values.push_back(x->value);
  }
  return &builder.new_table(type, std::move(values));
}

}  // namespace

Value::Value() = default;
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

Value value_of(Kind kind, std::string text) {
  Value value;
  value.kind = kind;
  value.text = std::move(text);
  return value;
}

std::vector<std::string> tags_of(const Values& values) {
  std::vector<std::string> tags;
  for (const Value& value : values) tags.push_back(value.tag);
  return tags;
}

Value literal(const Node& node) {
  if (node.is(Node::Kind::kNumber)) return scalar_value(constant(node.type, node.number));
  if (node.is(Node::Kind::kComplex)) {
    return scalar_value(
        complex_of(constant(Type::kDouble, node.number), constant(Type::kDouble, node.imaginary)));
  }
  if (node.is(Node::Kind::kString)) return value_of(Kind::kString, node.text);
  return value_of(node.is(Node::Kind::kNull) ? Kind::kNull : Kind::kAbsent);
}

Value scalar_value(const Expr& x) {
  Value value = value_of(Kind::kData);
  value.scalar = x->type == Type::kBool ? convert(x, Type::kLogical) : x;
  value.type = value.scalar->type;
  value.length = value.capacity = index(1);
  value.is_distinct = true;
  return value;
}

Value vector_value(Builder& builder, Type type, const Expr& length, Value::Element element,
                   const Values& operands) {
  Value value = value_of(Kind::kData);
  value.type = type;
  value.length = builder.let(length);
  if (value.length->uniform) value.capacity = value.length;
  // Whenever the elements are computed, messages are about the expression that made them.
  value.element = [&builder, site = builder.site, catcher = builder.catcher,
                   rule = std::make_shared<Value::Element>(std::move(element))](const Expr& k) {
    const Setting<const Node*> setting(builder.site, site);
    const Setting<Builder::Catcher> around(builder.catcher, catcher);
    return (*rule)(k);
  };
  for (const Value& operand : operands) {
    value.cost = std::max(value.cost, operand.cost);
    value.sources.insert(value.sources.end(), operand.sources.begin(), operand.sources.end());
    if (value.capacity == nullptr && same(operand.length, length))
      value.capacity = operand.capacity;
  }
  std::sort(value.sources.begin(), value.sources.end());
  value.sources.erase(std::unique(value.sources.begin(), value.sources.end()), value.sources.end());
  return value;
}

Value stored_value(Builder& builder, Storage& storage, const Expr& length) {
  Value value = vector_value(builder, storage.type, length, nullptr);
  value.element = [&builder, &storage](const Expr& k) { return builder.load(storage, k); };
  value.storage = &storage;
  if (value.capacity == nullptr) value.capacity = storage.capacity;
  if (storage.written) value.sources = {&storage};
  return value;
}

Value with_dims(Builder& builder, Value x, std::vector<Expr> dims) {
  for (Expr& extent : dims) extent = builder.let(extent);
  x.dims = std::move(dims);
  x.owned = false;
  x.lookup = -1;
  x.names.clear();
  x.labels.clear();
  x.negated = nullptr;
  return x;
}

Value dropped(Builder& builder, const Value& x) {
  std::vector<Expr> kept;
  for (const Expr& extent : x.dims) {
    if (!builder.assume(equal(extent, index(1)))) kept.push_back(extent);
  }
  if (kept.size() == 1 && x.dims.size() > 1) kept.clear();
  for (const Expr& extent : kept) {
    builder.expect(negation(equal(extent, index(1))),
                   "an extent is 1 only in some iterations; use drop = FALSE");
  }
  return with_dims(builder, x, kept);
}

Value narrowed(Builder& builder, const Value& x) {
  if (!x.is(Kind::kOptional)) return x;
  if (!x.fields[0].is_given()) builder.refuse("only R can look into an error");
  if (x.text != kNullOrEmpty)
    builder.expect(negation(is_true(x.fields[1].scalar)),
                   "it uses a value that is NULL or an error");
  Value there = x.fields[0];
  there.tag = x.tag;
  there.owned = false;
  return there;
}

void copy_traits(const Value& from, Value& to) {
  to.may_be_logical = from.may_be_logical;
  to.is_factor = from.is_factor;
  to.factor_lookup = from.factor_lookup;
  to.attributes_of = from.attributes_of;
}

Value with_room(Builder& builder, Value x) {
  x.capacity = builder.capacity_for(x.length, x.capacity);
  if (x.capacity == nullptr)
    builder.refuse("the vector's length has no bound that is known at the launch");
  return x;
}

Value as_data(Builder& builder, const Value& x) {
  if (x.is(Kind::kOptional)) return as_data(builder, narrowed(builder, x));
  if (x.is(Kind::kNull)) {
    return vector_value(builder, Type::kLogical, index(0),
                        [](const Expr&) { return missing(Type::kLogical); });
  }
  if (x.is(Kind::kUnset)) builder.refuse(x.text);
  if (x.is(Kind::kAbsent)) builder.refuse("an argument is missing");
  if (!x.is(Kind::kData)) builder.refuse("only numbers and logicals can be computed with");
  if (x.is_factor)
    builder.refuse("a factor can only be a subscript; use as.integer() for its codes");
  return x;
}

Expr length_of(Builder& builder, const Value& x) {
  return x.is(Kind::kData) ? x.length : as_data(builder, x).length;
}

bool is_as_long(Builder& builder, const Value& x, const Value& other) {
  return x.is(Kind::kData) &&
         (same(x.length, other.length) || builder.assume(equal(x.length, other.length)));
}

Expr as_scalar(Builder& builder, const Value& x) {
  const Value data = as_data(builder, x);
  builder.expect(equal(data.length, index(1)), "one value is needed here, not a vector");
  return data.at(index(0));
}

Expr as_flag(Builder& builder, const Value& x) {
  const Expr flag = builder.let(as_scalar(builder, x));
  builder.expect(negation(is_na(flag)), "a flag is NA; give TRUE or FALSE");
  const Expr set = is_true(flag);
  return set->uniform ? boolean(builder.assume(set)) : set;
}

Expr as_index(Builder& builder, const Expr& x) {
  constexpr double kExact = 0x1p52;
  if (x->uniform) return builder.let(convert(x, Type::kIndex));
  if ((x->never_na && is_whole(x->type)) ||
      (x->type != Type::kFloat && builder.assume_within(x, index(-kExact), index(kExact)))) {
    return whole_to_index(builder, x);
  }
  if (!builder.is_single || x->type != Type::kFloat) return convert(x, Type::kIndex);
  const Expr number = builder.let(x);
  builder.expect(
      negation(at_most(constant(Type::kFloat, kWholeFloats),
                       operation(Type::kFloat, op::kAbsolute, {number}))),
      "a subscript or a count is too large for single precision; compute it from integers");
  return convert(number, Type::kIndex);
}

Expr as_count(Builder& builder, const Value& x, const std::string& complaint) {
  const Expr count = builder.let(as_index(builder, as_scalar(builder, x)));
  builder.require(below(count, index(0x1p52)), complaint);
  return count;
}

Value count_value(Builder& builder, const Expr& count) {
  const bool is_long = builder.assume(less(index(kLargestInteger), count));
  return scalar_value(convert(count, is_long ? Type::kDouble : Type::kInteger));
}

Type common_type(const Values& values, Type at_least) {
  Type widest = at_least;
  bool has_float = false;
  bool has_double_data = false;
  for (const Value& x : values) {
    widest = std::max(widest, x.type);
    has_float |= x.type == Type::kFloat;
    has_double_data |= x.type == Type::kDouble && !(x.is_scalar() && x.scalar->weak);
  }
  return has_float && !has_double_data && widest != Type::kComplex ? Type::kFloat : widest;
}

bool may_be_integer(const Value& x) {
  const bool is_missing = x.is_scalar() && x.scalar->is_constant() && !x.scalar->never_na;
  return x.may_be_integer || (is_whole(x.type) && !is_missing);
}

bool may_be_logical(const Value& x) {
  const bool is_missing = x.is_scalar() && x.scalar->is_constant() && !x.scalar->never_na;
  const bool is_empty = x.length != nullptr && x.length->is_constant(0);
  return x.may_be_logical || (x.type == Type::kLogical && !is_missing && !is_empty);
}

bool may_be_plain_na(const Value& x) { return x.may_be_plain_na || x.type == Type::kLogical; }

void hold_as(Builder& builder, const Value& x, Type type) {
  // Neither 0L nor NA can overflow before it turns complex.
  const bool is_constant = x.is_scalar() && x.scalar->is_constant();
  if (is_constant && !x.scalar->never_na) return;
  builder.note_widening(is_constant ? Type::kDouble : x.type, type);
}

void copy_elements(Builder& builder, const Value& from, Storage& to) {
  builder.repeat(from.length, [&](const Expr& k) { builder.store(to, k, from.at(k)); });
}

Value materialize(Builder& builder, const Value& x, const std::string& name, Type type) {
  Storage& storage = builder.new_local(name, type, with_room(builder, x).capacity);
  copy_elements(builder, x, storage);
  Value result = stored_value(builder, storage, x.length);
  result.dims = x.dims;
  result.names = x.names;
  result.labels = x.labels;
  copy_traits(x, result);
  return result;
}

Value reusable(Builder& builder, const Value& x) {
  const bool in_loop = !builder.kernel().grid.counters.empty();
  if (x.is_scalar() || x.cost == Value::Cost::kLoad || x.capacity == nullptr || !in_loop) return x;
  return materialize(builder, x, "v", x.type);
}

Value recycled(Builder& builder, const Value& x, const Expr& length) {
  if (x.is_scalar() || builder.assume(equal(x.length, length))) return x;
  return vector_value(
      builder, x.type, length,
      [&builder, x](const Expr& k) {
        return x.at(builder.let(select(less(k, x.length), k, remainder(k, x.length)), "k"));
      },
      {x});
}

Value map_elements(Builder& builder, Values operands, Type type, Recycling recycling,
                   std::function<Expr(std::vector<Expr>)> rule) {
  CommonShape shape(builder, recycling);
  for (Value& x : operands) shape.include(x = as_data(builder, x));
  auto element = [type, rule = std::move(rule)](const Values& values, const Expr& k) {
    std::vector<Expr> elements;
    for (const Value& x : values) elements.push_back(x.at(k));
    return convert(rule(std::move(elements)), type);
  };
  if (shape.length == nullptr) {
    Value result = scalar_value(element(operands, index(0)));
    for (const Value& x : operands) result.dims = result.dims.empty() ? x.dims : result.dims;
    return result;
  }
  shape.finish();
  std::vector<std::string> names;
  for (Value& x : operands) {
    if (x.is_scalar()) x.scalar = builder.let(x.scalar);
    if (names.empty() && same(x.length, shape.length)) names = x.names;
    x = recycled(builder, x, shape.length);
  }
  Value result = vector_value(
      builder, type, shape.length,
      [&builder, element, operands](const Expr& k) { return builder.let(element(operands, k)); },
      operands);
  if (result.capacity == nullptr) result.capacity = shape.capacity;
  result.cost = std::max(result.cost, Value::Cost::kArithmetic);
  result.dims = shape.dims;
  result.names = std::move(names);
  return result;
}

Value concatenate(Builder& builder, Values parts) {
  parts.erase(std::remove_if(parts.begin(), parts.end(),
                             [](const Value& part) { return part.is(Kind::kNull); }),
              parts.end());
  if (parts.empty()) return value_of(Kind::kNull);
  Expr length = index(0);
  Expr capacity = index(0);
  Exprs starts;
  for (Value& part : parts) {
    part = as_data(builder, part);
    if (part.is_scalar()) part.scalar = builder.let(part.scalar);
    starts.push_back(length);
    length = builder.let(plus(length, part.length), "n");
    capacity =
        capacity != nullptr && part.capacity != nullptr ? plus(capacity, part.capacity) : Expr();
  }
  if (parts.size() == 1) return with_dims(builder, parts[0], {});
  const Type type = common_type(parts);
  if (Storage* table = table_of(builder, parts, type)) {
    return vector_value(builder, type, length, [&builder, table](const Expr& k) {
      return known_present(builder.load(*table, k));
    });
  }
  Value result = vector_value(
      builder, type, length,
      [&builder, parts, starts, type](const Expr& k) {
        return pick_part(builder, parts, starts, 0, parts.size(), builder.let_unless_plain(k),
                         type);
      },
      parts);
  if (result.capacity == nullptr) result.capacity = capacity;
  return result;
}

}  // namespace cudr::compiler
