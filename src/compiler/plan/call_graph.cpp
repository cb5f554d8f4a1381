#include "compiler/plan/call_graph.h"

#include <algorithm>

#include "compiler/plan/variant_cache.h"

namespace cudr::compiler {

namespace {

bool has_axes(const Call& call) {
  const std::string& name = call.row->name;
  return name == "t" || name == "outer" || name == "aperm" ||
         (name[0] == '[' && call.items.size() > 2 && call.items[0]->shape.dim.size() > 1);
}

// Like a number from R, it does not widen float32 data.
Value as_number(Translator& t, const Value& x) {
  return scalar_value(t.let(weakened(x.at(index(0))), "number"));
}

}  // namespace

struct CallGraph::Lowering {
  Translator& t;
  Variant& variant;
  std::size_t next_leaf = 0;
  std::map<const Object*, Value> values{};
};

CallGraph::CallGraph(const Call& call) : resolver(call.environment), call_(call), is_deep_(false) {
  key_.reserve(64);
  visit(call, 0);
}

CallGraph::CallGraph(const Call& call, double seed, Items kept)
    : resolver(call.environment), call_(call), is_deep_(true), kept_(std::move(kept)) {
  key_.reserve(256);
  visit(call, seed);
}

std::shared_ptr<Variant> CallGraph::variant(std::string_view purpose, Job job) {
  key_ += purpose;
  return variants_for(key_)->find(resolver, [&](Translator& t, Variant& variant) {
    variant.kept.assign(kept_.size(), nullptr);
    variant.outputs.clear();
    Lowering lowering{t, variant};
    Values arguments = operands(lowering, call_);
    job(t, variant, arguments);
  });
}

// A loop for each axis spares each slice its divisions.
Expr CallGraph::spread(Translator& t, const Value& x) const {
  const bool by_axes = has_axes_ && x.dims.size() > 1 && x.cost != Value::Cost::kLoop;
  return t.spread_over(by_axes ? x.dims : Exprs{x.length});
}

int CallGraph::single_out(const Item& item) {
  const int place = place_of(item);
  add_key(place);
  return place < static_cast<int>(resolver.items.size()) ? place : -1;
}

void CallGraph::visit(const Call& call, double seed) {
  add_key(call.row);
  has_axes_ |= has_axes(call);
  for (std::size_t k = 0; k < call.items.size(); ++k) {
    const Item& item = call.items[k];
    key_.append(call.tags[k]).push_back('\0');
    if (item->is_device_number()) key_ += '#';
    if (is_inner(*item)) {
      visit_inner(item);
    } else if (item->is_literal) {
      key_ += static_cast<char>(item->type);
      add_key(item->value);
    } else {
      key_ += '@';
      add_key(add_leaf(item));
    }
  }
  key_ += ')';
  if (call.row->role == Role::kDrawing) add_leaf(from_number(Type::kDouble, seed));
}

void CallGraph::visit_inner(const Item& item) {
  const auto seen = std::find(inner_.begin(), inner_.end(), item.get());
  if (seen != inner_.end()) {
    key_ += '^';
    return add_key(seen - inner_.begin());
  }
  inner_.push_back(item.get());
  const auto kept = std::find(kept_.begin(), kept_.end(), item);
  key_ += kept == kept_.end() ? '(' : '[';
  if (kept != kept_.end()) add_key(kept - kept_.begin());
  visit(item->call, item->value);
}

int CallGraph::place_of(const Item& item) const {
  const auto is_same = [&](const Item& old) {
    if (!item->is_vector() || old == item) return item->is_vector();
    if (item->array != nullptr)
      return old->array == item->array && old->shape.dim == item->shape.dim;
    return item->in_r && old->array == nullptr && old->r.get() == item->r.get();
  };
  const Items& items = resolver.items;
  return static_cast<int>(std::find_if(items.begin(), items.end(), is_same) - items.begin());
}

int CallGraph::add_leaf(const Item& item) {
  const int place = place_of(item);
  if (place == static_cast<int>(resolver.items.size()))
    resolver.give(item, item->name.empty() ? "x" : item->name);
  leaves_.push_back(place);
  return place;
}

Values CallGraph::operands(Lowering& lowering, const Call& call) const {
  Translator& t = lowering.t;
  const auto next_leaf = [&] { return t.given(leaves_[lowering.next_leaf++]); };
  Values values;
  for (std::size_t k = 0; k < call.items.size(); ++k) {
    const Object& x = *call.items[k];
    values.push_back(is_inner(x)            ? inner_value(lowering, call.items[k])
                     : x.is_literal         ? scalar_value(constant(x.type, x.value))
                     : x.is_device_number() ? as_number(t, next_leaf())
                                            : next_leaf());
    values.back().tag = call.tags[k];
  }
  t.give_seed(call.row->role == Role::kDrawing
                  ? t.let(convert(next_leaf().scalar, Type::kIndex), "seed")
                  : index(0));
  return values;
}

Value CallGraph::inner_value(Lowering& lowering, const Item& item) const {
  if (const auto known = lowering.values.find(item.get()); known != lowering.values.end())
    return known->second;
  Translator& t = lowering.t;
  Value value = t.bind_arguments_and_lower(*item->call.row, operands(lowering, item->call));
  if (item->is_device_number()) value = as_number(t, value);
  if (const auto kept = std::find(kept_.begin(), kept_.end(), item); kept != kept_.end()) {
    Storage& storage = t.new_storage("kept", value.type, Storage::Space::kOutput, value.length);
    storage.dims = value.dims;
    lowering.variant.kept[kept - kept_.begin()] = &storage;
    const Expr position = spread(t, value);
    const Expr element = t.let(value.at(position));
    t.store(storage, position, element);
    value.element = [position, element, elsewhere = value.element](const Expr& k) {
      return k == position ? element : elsewhere(k);
    };
  }
  return lowering.values[item.get()] = value;
}

bool is_same_value(const Item& a, const Item& b) {
  if (a == b) return true;
  if (a->type != b->type || a->shape.length != b->shape.length || a->shape.dim != b->shape.dim)
    return false;
  if (a->is_pending() && b->is_pending()) {
    const Call& x = a->call;
    const Call& y = b->call;
    return x.row == y.row && x.row->role != Role::kDrawing && x.tags == y.tags &&
           std::equal(x.items.begin(), x.items.end(), y.items.begin(), is_same_value);
  }
  if (a->array != nullptr || b->array != nullptr) return a->array == b->array;
  constexpr int kBitForBit = 3;
  return a->in_r && b->in_r && R_compute_identical(a->r, b->r, kBitForBit) == TRUE;
}

}  // namespace cudr::compiler
