#include "compiler/plan/call_graph.h"

#include <algorithm>

#include "compiler/plan/variant_cache.h"

namespace cudr::compiler {

CallGraph::CallGraph(const Call& call, double seed, bool deep)
    : resolver(call.environment), call_(call), deep_(deep) {
  key_.reserve(64);
  visit(call, seed);
}

std::shared_ptr<Variant> CallGraph::variant(
    char purpose, FunctionRef<void(Translator&, Variant&, Values&)> finish) {
  key_ += purpose;
  return variants_for(key_)->find(resolver, [&](Translator& t, Variant& variant) {
    std::size_t next = 0;
    Values arguments = operands(t, call_, next);
    finish(t, variant, arguments);
  });
}

int CallGraph::single_out(const Item& item) {
  const int place = place_of(item);
  add_key(place);
  return place < static_cast<int>(resolver.items.size()) ? place : -1;
}

void CallGraph::visit(const Call& call, double seed) {
  add_key(call.row);
  for (std::size_t k = 0; k < call.items.size(); ++k) {
    const Item& item = call.items[k];
    key_.append(call.tags[k]).push_back('\0');
    if (is_inner(*item)) {
      key_ += '(';
      visit(item->call, item->value);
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

Values CallGraph::operands(Translator& t, const Call& call, std::size_t& next) const {
  Values values;
  for (std::size_t k = 0; k < call.items.size(); ++k) {
    const Object& x = *call.items[k];
    values.push_back(is_inner(x)
                         ? t.bind_arguments_and_lower(*x.call.row, operands(t, x.call, next))
                     : x.is_literal ? scalar_value(constant(x.type, x.value))
                                    : t.given(leaves_[next++]));
    values.back().tag = call.tags[k];
  }
  t.give_seed(call.row->role == Role::kDrawing
                  ? t.let(convert(t.given(leaves_[next++]).scalar, Type::kIndex), "seed")
                  : index(0));
  return values;
}

}  // namespace cudr::compiler
