#include "compiler/plan/fusion.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "compiler/plan/frame.h"
#include "compiler/plan/interpreter.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/labels.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/uploads.h"

namespace cudr::compiler {
namespace {

using Cost = Value::Cost;

constexpr int kMostFused = 64;
constexpr std::size_t kMostGraphs = 1024;

std::vector<WholeArrayRule>& whole_array_rules() {
  static std::vector<WholeArrayRule> rules;
  return rules;
}

Item try_whole_array_rules(const Call& call) {
  for (const WholeArrayRule& rule : whole_array_rules()) {
    if (call.row->name[0] != rule.name[0] || call.row->name != rule.name) continue;
    if (Item result = rule.rule(call)) return result;
  }
  return nullptr;
}

template <typename Rule>
bool any_item(const Call& call, Rule rule) {
  return std::any_of(call.items.begin(), call.items.end(),
                     [&](const Item& item) { return rule(*item); });
}

bool is_function(const Object& x) { return Rf_isFunction(x.r) == TRUE; }

// Something that only R knows what to do with.
bool is_foreign(const Object& x) {
  return !x.is_data() && !x.is_null() && !x.is_absent() && !is_one_string(x.r) && !is_function(x);
}

// When `recent` is full it becomes `older`, so what is in use stays and the rest goes.
std::shared_ptr<Variants> variants_for(const std::string& key) {
  using Cache = std::unordered_map<std::string, std::shared_ptr<Variants>>;
  static Cache& recent = *new Cache();
  static Cache& older = *new Cache();
  if (const auto found = recent.find(key); found != recent.end()) return found->second;
  const auto old = older.extract(key);
  if (recent.size() == kMostGraphs) older = std::exchange(recent, {});
  return recent[key] = old.empty() ? std::make_shared<Variants>() : old.mapped();
}

// A call, with the pending calls beneath it if it is `deep`.
class Graph {
 public:
  Graph(const Call& call, double seed, bool deep)
      : resolver(Frame::innermost() == nullptr ? R_GlobalEnv : Frame::innermost()->environment()),
        call_(call),
        deep_(deep) {
    key_.reserve(64);
    visit(call, seed);
  }

  // `purpose` tells apart the jobs that one graph may be given.
  std::shared_ptr<Variant> variant(char purpose,
                                   FunctionRef<void(Translator&, Variant&, Values&)> finish) {
    key_ += purpose;
    return variants_for(key_)->find(resolver, [&](Translator& t, Variant& variant) {
      std::size_t next = 0;
      Values arguments = operands(t, call_, next);
      finish(t, variant, arguments);
    });
  }

  // The place of `item` among the leaves, or -1. The job may then depend on it.
  int single_out(const Item& item) {
    const int place = place_of(item);
    add_key(place);
    return place < static_cast<int>(resolver.items.size()) ? place : -1;
  }

  Resolver resolver;

 private:
  template <typename T>
  void add_key(const T& part) {
    key_.append(reinterpret_cast<const char*>(&part), sizeof part);
  }

  bool is_inner(const Object& x) const { return deep_ && x.is_pending(); }

  void visit(const Call& call, double seed) {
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

  int place_of(const Item& item) const {
    const auto is_same = [&](const Item& old) {
      return item->is_vector() &&
             (old == item || (item->in_r ? old->r.get() == item->r.get()
                                         : item->array != nullptr && old->array == item->array));
    };
    const Items& items = resolver.items;
    return static_cast<int>(std::find_if(items.begin(), items.end(), is_same) - items.begin());
  }

  int add_leaf(const Item& item) {
    const int place = place_of(item);
    if (place == static_cast<int>(resolver.items.size()))
      resolver.give(item, item->name.empty() ? "x" : item->name);
    leaves_.push_back(place);
    return place;
  }

  Values operands(Translator& t, const Call& call, std::size_t& next) const {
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

  const Call& call_;
  bool deep_;
  std::string key_;
  std::vector<int> leaves_;
};

// A value that a second kernel needs is worth keeping.
void prepare_to_fuse(const Call& call) {
  for (const Item& item : call.items) {
    if (item->is_pending() && item->was_fused && item->cost != Cost::kLoad) compute(*item);
    if (item->is_pending()) prepare_to_fuse(item->call);
  }
}

void mark_fused(const Call& call) {
  for (const Item& item : call.items) {
    item->was_fused = true;
    if (item->is_pending()) mark_fused(item->call);
  }
}

// Translates the call alone, to learn the form of its result. A refusal leaves the call to R.
void examine(const Builtin& row, Translator& t, Variant& variant, Values& arguments) {
  const bool summarizes = row.role == Role::kSummary;
  const Value result =
      summarizes ? t.whole_summary(row, arguments) : t.bind_arguments_and_lower(row, arguments);
  const Kernel& kernel = t.kernel();
  if (t.doomed() || !result.is(Value::Kind::kData) || !result.length->uniform || result.is_factor ||
      (!summarizes && !result.is_scalar() && !kernel.serial_lengths.empty()) ||
      (t.draw_count() != 0 && row.role != Role::kDrawing)) {
    t.refuse("R is to do it");
  }
  if (!summarizes) t.whole_vector(result);
  for (const Storage& storage : kernel.storages) {
    if (storage.space == Storage::Space::kScratch) t.refuse("R is to do it");
  }
  variant.type = result.type;
  variant.length = result.length;
  variant.dims = result.dims;
  variant.cost = result.cost;
}

std::shared_ptr<Variant> fused(Graph& graph, const Builtin& row) {
  auto variant = graph.variant('f', [&](Translator& t, Variant&, Values& arguments) {
    if (row.role != Role::kSummary)
      return t.whole_vector(t.bind_arguments_and_lower(row, arguments));
    t.whole_summary(row, arguments);
  });
  if (!variant->kernel->refusal.empty()) fail(kTranslateError, variant->kernel->refusal);
  return variant;
}

Launch run_fused(Variant& variant, Graph& graph, const Call& call) {
  mark_fused(call);
  note_call(call, "device", "fused");
  Launch launch(variant, "", graph.resolver, call.code);
  launch.run();
  return launch;
}

Item summary_of(const Call& call, Type type) {
  prepare_to_fuse(call);
  Graph graph(call, 0, true);
  const auto variant = fused(graph, *call.row);
  const double value = run_fused(*variant, graph, call).result(0);
  if (std::isnan(value) && starts_with(call.row->name, "which"))
    return from_r(new_vector(INTSXP, 0));
  return from_number(std::fabs(value) > kLargestInteger ? Type::kDouble : type, value);
}

Item pending_result(const Call& call, Variant& form, const Inputs& inputs) {
  auto result = std::make_shared<Object>();
  result->kind = Object::Kind::kData;
  result->type = form.type;
  const double length = host_value(form.length, inputs);
  if (!(length < 0x1p52)) return nullptr;
  result->shape.length = static_cast<std::size_t>(length);
  for (const Expr& extent : form.dims) {
    if (host_value(extent, inputs) > kLargestInteger) return nullptr;
    result->shape.dim.push_back(static_cast<int>(host_value(extent, inputs)));
  }
  result->call = call;
  result->cost = form.cost;
  if (!form.may_warn) form.may_warn = print_kernel(*form.kernel, "").may_warn;
  result->may_warn = *form.may_warn;
  result->operations = 1;
  return result;
}

// Operands stay pending only if each of their elements is needed once.
void settle_operands(Object& result) {
  const Role role = result.call.row->role;
  for (const Item& item : result.call.items) {
    if (!item->is_pending()) continue;
    const bool is_reread =
        role == Role::kCombining || item->shape.length < result.shape.length ||
        (role == Role::kRearranging && item->shape.length != result.shape.length);
    if ((is_reread && item->cost != Cost::kLoad) ||
        result.operations + item->operations > kMostFused) {
      compute(*item);
      continue;
    }
    result.operations += item->operations;
    result.cost = std::max(result.cost, item->cost);
    result.may_warn |= item->may_warn;
  }
}

// Whether R has a rule of its own for the operands' attributes.
bool has_odd_attributes(const Call& call) {
  const Builtin& row = *call.row;
  int attributed = 0;
  for (const Item& item : call.items) {
    attributed += item->attributes.get() != R_NilValue ? 1 : 0;
    const Shape& shape = item->shape;
    const bool is_odd = row.labels == Labels::kUnknown ||
                        (row.role == Role::kCombining && shape.dim.size() == 1) ||
                        (shape.dim.size() > 1 && shape.names.get() != R_NilValue);
    if (is_odd && item->has_labels()) return true;
  }
  return attributed > 1;
}

// R objects where a 1 by 1 matrix is recycled, and is given small operands to say so.
void object_to_recycling(Call call) {
  for (Item& item : call.items)
    item = from_r(position_vector(item->shape.dim.empty() ? Shape(2) : item->shape));
  apply_in_r(call);
}

// Constant memory is filled from the host, with the kernel's other arguments.
Item as_constant(const Item& x) {
  if (!x->is_vector() || x->type == Type::kFloat ||
      x->shape.length * size_of(x->type) > kConstantBytes ||
      (!x->in_r && current_stream().capture() != nullptr)) {
    return x;
  }
  to_r(x);
  auto marked = std::make_shared<Object>(*x);
  marked->is_constant = true;
  return marked;
}

// What R can ask about shape or type without the elements.
Item stand_in(const Builtin& row, const Object& x) {
  if (!starts_with(row.name, "is.") || row.name == "is.matrix")
    return from_r(position_vector(x.shape));
  return from_r(new_vector(is_real(x.type)            ? REALSXP
                           : x.type == Type::kInteger ? INTSXP
                                                      : LGLSXP,
                           0));
}

}  // namespace

void note_call(const Call& call, const char* where, const char* why) {
  const bool is_internal = call.code.get() == R_NilValue && Frame::innermost() != nullptr;
  if (!Journal::is_active() || is_internal) return;
  Node node;
  node.origin = call.code.get();
  Journal::note_step(call.code.get() == R_NilValue ? call.row->name + "()" : quote(node), where,
                     why);
}

void note_download(const Call& call, const char* why) {
  if (Journal::is_active() &&
      any_item(call, [](const Object& x) { return x.is_data() && !x.in_r; })) {
    note_call(call, "R", why);
  }
}

WholeArrayRules::WholeArrayRules(std::initializer_list<WholeArrayRule> rules) {
  whole_array_rules().insert(whole_array_rules().end(), rules);
}

void compute(Object& pending) {
  const Call& call = pending.call;
  if (pending.shape.length == 0) {
    pending.array = Array::create(current_stream(), element_type_of(pending.type), pending.shape);
  } else {
    prepare_to_fuse(call);
    Graph graph(call, pending.value, true);
    const auto variant = fused(graph, *call.row);
    pending.array = run_fused(*variant, graph, call).written(*variant->kernel->result)->array;
  }
  pending.call = {};
}

void give_up(const Item& item) {
  if (item.use_count() != 1) return;
  if (item->owes_warning()) compute(*item);
  if (item->kind != Object::Kind::kList) return;
  for (const Item& field : item->call.items) give_up(field);
}

ArrayPtr compute_with(Object& pending, const Item& leaf, char purpose, SideJob job) {
  const Call& call = pending.call;
  prepare_to_fuse(call);
  Graph graph(call, pending.value, true);
  const int place = graph.single_out(leaf);
  if (place < 0) return nullptr;
  const auto variant = graph.variant(purpose, [&](Translator& t, Variant&, Values& arguments) {
    job(t, t.bind_arguments_and_lower(*call.row, arguments), t.given(place));
  });
  const Kernel& kernel = *variant->kernel;
  if (!kernel.refusal.empty()) return nullptr;
  const Launch launch = run_fused(*variant, graph, call);
  pending.array = launch.written(*kernel.result)->array;
  pending.call = {};
  return launch.written(*kernel.side_result)->array;
}

Item apply_in_r(const Call& call) {
  note_download(call, "the device has no rule for these arguments");
  const Frame* frame = Frame::innermost();
  Item result = call_in_r(function_of(*call.row), call,
                          frame == nullptr ? R_GlobalEnv : frame->environment());
  const bool was_float =
      any_item(call, [](const Object& x) { return x.type == Type::kFloat; }) &&
      !any_item(call, [](const Object& x) { return x.is_vector() && x.type == Type::kDouble; });
  if (was_float && result->is_vector() && result->type == Type::kDouble) {
    result->type = Type::kFloat;
    result->array = upload_afresh(*result, Type::kFloat);
    result->in_r = false;
    result->r = {};
  }
  return result;
}

Item apply_fused(const Call& call) {
  const Builtin& row = *call.row;
  if (row.lower == nullptr || row.role == Role::kInThread || has_odd_attributes(call))
    return nullptr;
  Graph graph(call, 0, false);
  const auto form = graph.variant('e', [&](Translator& t, Variant& variant, Values& arguments) {
    examine(row, t, variant, arguments);
  });
  if (!form->kernel->refusal.empty()) return nullptr;
  if (row.role == Role::kSummary) return summary_of(call, form->type);
  Item result = pending_result(call, *form, graph.resolver.inputs);
  if (result == nullptr) return nullptr;
  const bool is_all_in_r = !any_item(call, [](const Object& x) { return !x.in_r; });
  const std::size_t shortest = row.role == Role::kRearranging ? kShortestLazy
                               : row.role == Role::kDrawing   ? 2
                                                              : 0;
  if (is_all_in_r && result->shape.length < shortest) return nullptr;
  if (row.role == Role::kDrawing) result->value = draw_seed();
  if (row.role == Role::kDrawing) workload.add(static_cast<double>(result->shape.length));
  if (row.labels == Labels::kOperands && result->shape.dim.empty() &&
      any_item(call, [](const Object& x) { return !x.shape.dim.empty(); })) {
    if (any_item(call, [](const Object& x) { return x.has_labels(); })) return nullptr;
    object_to_recycling(call);
  }
  copy_labels(call, *result);
  settle_operands(*result);
  // A function may read variables, which may change.
  if (any_item(call, is_function)) compute(*result);
  return result;
}

Item apply(Call call) {
  const Builtin& row = *call.row;
  if (row.role == Role::kMarker && call.items.size() == 1) {
    return row.name == "gpu_constant" ? as_constant(call.items[0]) : call.items[0];
  }
  if (row.role == Role::kShape && call.items.size() == 1 && call.items[0]->is_data() &&
      !call.items[0]->in_r) {
    give_up(std::exchange(call.items[0], stand_in(row, *call.items[0])));
  }
  const bool has_vector = any_item(call, [](const Object& x) { return x.is_vector(); });
  if (row.role == Role::kShape || row.role == Role::kMarker || any_item(call, is_foreign))
    return apply_in_r(call);
  for (const Item& item : call.items) {
    if (row.role != Role::kRearranging) workload.add(static_cast<double>(item->shape.length));
  }
  if (!can_launch()) return apply_in_r(call);
  Item result = try_whole_array_rules(call);
  // R has many rules of its own for empty vectors, and loses no time on them.
  const bool is_worthwhile =
      (has_vector || row.role == Role::kRearranging || row.role == Role::kDrawing) &&
      !any_item(call, [](const Object& x) { return x.is_data() && x.shape.length == 0; });
  if (result == nullptr && is_worthwhile) {
    const bool expands =
        row.role == Role::kMacro && !any_item(call, [](const Object& x) { return x.is_factor; });
    result = expands ? call_helper(macro_of(row), call) : apply_fused(call);
    // A macro gives NULL for options that it leaves to R.
    if (result != nullptr && result->is_null()) result = nullptr;
  }
  return result == nullptr ? apply_in_r(call) : result;
}

Item apply(std::string_view name, Items items, std::vector<std::string> tags) {
  tags.resize(items.size());
  return apply(Call{&builtin_named(name), std::move(items), std::move(tags)});
}

}  // namespace cudr::compiler
