// for, while and repeat outside loops: on the grid if they can be, and otherwise on the host.

#include <cmath>
#include <numeric>

#include "compiler/plan/descriptions.h"
#include "compiler/plan/fusion.h"
#include "compiler/plan/interpreter.h"
#include "compiler/plan/journal.h"
#include "compiler/plan/labels.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/placement.h"
#include "compiler/plan/r_functions.h"
#include "compiler/plan/sequence.h"

namespace cudr::compiler {
namespace {

constexpr int kDeepestNest = 3;
// A loop on the host that has given the device nothing by now is a serial loop.
constexpr std::size_t kMostIdleIterations = 1000;

struct LoopNotes {
  Variants by_depth[kDeepestNest];
  std::optional<Names> live;
  Names only_called;  // of its variables, those that are not live and share a name with a function
  std::optional<std::vector<const Node*>> growing;
};

// One way of making a grid of a nest.
struct Attempt {
  Resolver resolver;
  std::shared_ptr<Variant> variant{};
  Verdict verdict{};
  std::string refusal{};
};

Attempt attempt_grid(const Node& loop, const Header& header, const Item& sequence, int depth,
                     SEXP environment) {
  auto& notes = notes_on<LoopNotes>(loop);
  Attempt attempt{Resolver(environment)};
  give_sequence(attempt.resolver, sequence);
  attempt.variant = notes.by_depth[depth - 1].find(attempt.resolver, [&](Translator& t, Variant&) {
    t.parallel_loop(loop, header, depth, *notes.live);
  });
  const Kernel& kernel = *attempt.variant->kernel;
  attempt.refusal = kernel.refusal;
  if (!attempt.refusal.empty()) return attempt;
  attempt.verdict = analyse_dependence(kernel, attempt.resolver.inputs);
  if (attempt.verdict.write == nullptr) return attempt;
  Verdict if_distinct = analyse_dependence(kernel, attempt.resolver.inputs, true);
  if (if_distinct.write == nullptr &&
      Rf_asLogical(call_r("cudr", "are_distinct", {to_r(sequence)})) == TRUE) {
    attempt.verdict = std::move(if_distinct);
  } else {
    attempt.refusal = describe_conflict(loop, attempt.verdict);
  }
  return attempt;
}

// The deepest grid that needs no atomics, or else the deepest of all, or else the last refusal.
Attempt best_grid(const Node& loop, const Header& header, const Item& sequence, SEXP environment) {
  int depth = 1;
  for (const Node* inner = inner_loop(loop); inner != nullptr && depth < kDeepestNest;
       inner = inner_loop(*inner))
    ++depth;
  std::optional<Attempt> best;
  for (; depth > 0; --depth) {
    Attempt attempt = attempt_grid(loop, header, sequence, depth, environment);
    if (attempt.refusal.empty() && (header.blocks || !has_care(attempt.verdict, kAtomic)))
      return attempt;
    if (!best || !best->refusal.empty()) best.emplace(std::move(attempt));
  }
  return std::move(*best);
}

// The vectors whose only use in the loop is an unconditional v[i] <- ...
std::vector<const Node*> assigned_at_each_step(const Node& loop) {
  std::vector<const Node*> names;
  if (calls_any(loop[2], {"next", "break", "return"}) ||
      assigned_in(loop[2]).whole.count(loop[0].text) != 0)
    return names;
  for (const Node* statement : statements_of(loop[2])) {
    if (!statement->is_assignment()) continue;
    const Node& place = (*statement)[0];
    if (place.calls("[", 2) && place[0].is(Node::Kind::kName) && place[1].is_name(loop[0].text) &&
        count_mentions(loop[2], place[0].text) == 1) {
      names.push_back(&place[0]);
    }
  }
  return names;
}

// R looks at a variable called `c` on its way to c(), so that one must not raise an error.
Item lost(const Effect& effect, const LoopNotes& notes) {
  if (!effect.may_be_function && notes.only_called.count(effect.name) != 0)
    return from_r(R_NilValue);
  auto item = std::make_shared<Object>();
  item->kind = Object::Kind::kLost;
  item->name = effect.name;
  item->may_be_function = effect.may_be_function;
  return item;
}

const Names& live_after(const Node& loop, const Node& body) {
  auto& notes = notes_on<LoopNotes>(loop);
  if (notes.live) return *notes.live;
  notes.live = read_after(body, loop);
  for (const std::string& name : assigned_in(loop).whole) {
    if (notes.live->count(name) == 0 && calls_any(body, {name})) notes.only_called.insert(name);
  }
  return *notes.live;
}

Item reduced(const Node& loop, const Reduction& reduction, double value) {
  if (starts_with(reduction.reducer, "Integer") && std::isinf(value)) {
    fail(kTranslateError, "Cannot run `", loop_title(loop), "` in parallel: whether the integer `",
         reduction.name,
         "` overflows depends on the order of the iterations. Start it as a double.");
  }
  const Item number = from_number(reduction.type, value);
  return reduction.is_matrix ? apply("matrix", {number}) : number;
}

Item joined(const Item& before, const Item& values, Type type) {
  const char* coercion = is_real(type)            ? "as.double"
                         : type == Type::kInteger ? "as.integer"
                                                  : "as.logical";
  return apply("c", {before, apply(coercion, {values})});
}

// x, with the names that the loop has given it.
Item named(const Item& x, const Effect& effect, const Kernel& kernel, const Launch& launch,
           const Resolver& resolver) {
  const bool appends = effect.kind == Effect::Kind::kAppended;
  if (!x->is_data() || x->shape.length == 0) return x;
  const std::size_t count = x->shape.dim.empty() ? x->shape.length : x->shape.dim[effect.axis];
  const Item codes = appends ? launch.appended(*effect.storage, effect.reduction)
                             : from_r(new_vector(REALSXP, static_cast<R_xlen_t>(count)));
  if (!appends) std::iota(REAL(codes->r), REAL(codes->r) + count, launch.result(effect.reduction));
  Root names = decoded(codes, kernel, resolver);
  if (names.get() == R_NilValue) return x;
  if (appends)
    names = Root(call_r("cudr", "with_last_names", {Protected(position_vector(x->shape)), names}));
  if (x->in_r && x->shape.dim.empty()) return from_r(call_r("stats", "setNames", {x->r, names}));
  const Item result = from_array(to_array(x));
  result->is_borrowed = x->is_borrowed;
  result->shape = x->shape;
  result->attributes = x->attributes;
  set_labels(*result, effect.axis, names);
  return result;
}

}  // namespace

void Interpreter::note_grid(const Node& loop, Variant& variant, const Verdict& verdict,
                            const Inputs& inputs) {
  const Kernel& kernel = *variant.kernel;
  if (Journal::is_active())
    Journal::note_step(loop_title(loop), "device", describe_grid(kernel, verdict, inputs));
  workload.add(kernel.by_blocks ? Workload::kWide : std::max(iterations_of(kernel, inputs), 2.0));
  if (!can_launch()) printed(variant, verdict.care);
}

void Interpreter::apply_effects(const Node& node, const Kernel& kernel, const Launch& launch,
                                const Resolver& resolver) {
  for (const Effect& effect : kernel.effects) {
    SEXP symbol = symbol_named(effect.name);
    if (effect.kind == Effect::Kind::kWritten) {
      frame_.set(symbol, launch.written(*effect.storage));
    } else if (effect.kind == Effect::Kind::kLost) {
      frame_.set(symbol, lost(effect, notes_on<LoopNotes>(node)));
    } else if (const Reduction& reduction = kernel.reductions[effect.reduction];
               !launch.is_flagged(reduction.flag)) {
      continue;
    } else if (effect.axis >= 0) {
      frame_.set(symbol,
                 named(Frame::get(symbol, frame_.environment()), effect, kernel, launch, resolver));
    } else if (effect.kind == Effect::Kind::kAppended) {
      frame_.set(symbol,
                 joined(Frame::get(symbol, frame_.environment()),
                        launch.appended(*effect.storage, effect.reduction), reduction.type));
    } else {
      frame_.set(symbol, reduced(node, reduction, launch.result(effect.reduction)));
    }
  }
}

std::optional<Interpreter::Reason> Interpreter::try_parallel(const Node& node, const Header& header,
                                                             const Item& sequence) {
  const Names& live = live_after(node, *frame_.function().head);
  Attempt grid = best_grid(node, header, sequence, frame_.environment());
  if (!grid.refusal.empty()) return Reason{grid.refusal, true};
  const Kernel& kernel = *grid.variant->kernel;
  const Inputs& inputs = grid.resolver.inputs;
  if (const char* why = reason_for_host(kernel, grid.verdict, inputs)) return Reason{why};
  if (looks_like_steps(kernel, inputs, live) && may_use_device(node[2], frame_.environment())) {
    return Reason{"its iterations are steps, whose vectors are needed afterwards"};
  }
  note_grid(node, *grid.variant, grid.verdict, inputs);
  if (can_launch()) {
    Launch launch(*grid.variant, grid.verdict.care, grid.resolver, origin_of(node));
    launch.run();
    apply_effects(node, kernel, launch, grid.resolver);
  } else {
    frame_.adopt_arrays(node);
    Frame::evaluate_in_r(
        Rf_lang4(origin_of(*node.head), origin_of(node[0]), to_r(sequence), origin_of(node[2])),
        frame_.environment());
  }
  return std::nullopt;
}

void Interpreter::on_host(const Node& loop, std::size_t count, const Reason& reason,
                          FunctionRef<bool()> may_work, FunctionRef<bool(std::size_t)> step) {
  const auto& [why, was_refused] = reason;
  if (was_refused && !may_work()) fail(kTranslateError, why);
  if (Journal::is_active()) Journal::note_step(loop_title(loop), "host", gist_of(why));
  const Workload before = workload;
  bool goes_on = true;
  for (std::size_t k = 0; k < count && goes_on; ++k) {
    if (k == kMostIdleIterations && was_refused && workload.wide_pieces == before.wide_pieces) {
      if (workload.pieces == before.pieces) break;
      inform(concat(
          "`", loop_title(loop),
          "` runs on the host, and gives the device little to do at a time: ", gist_of(why), "."));
    }
    try {
      goes_on = step(k);
    } catch (Error& error) {
      if (was_refused && error.is(kTranslateError) && why != error.what()) {
        error.append(concat("\nThe loop around it, `", loop_title(loop),
                            "`, is not parallel either. ", why));
      }
      throw;
    }
  }
  if (was_refused && workload.pieces == before.pieces) fail(kTranslateError, why);
}

void Interpreter::conditional_loop(const Node& node) {
  if (Journal::is_active())
    Journal::note_step(loop_title(node), "host", "its iterations are not known in advance");
  const Names carried = carried_by(node);
  const std::size_t last = node.arguments.size() - 1;
  while ((last == 0 || is_true(node[0])) && iterate(node[last], carried)) continue;
}

// R lets `out[i] <- ...` grow a vector. Where every iteration does just that, it can grow first.
void Interpreter::make_room(const Node& loop, const Item& sequence) {
  auto& growing = notes_on<LoopNotes>(loop).growing;
  if (!growing) growing = assigned_at_each_step(loop);
  if (!sequence->in_r && !progression(*sequence)) return;
  for (const Node* name : *growing) {
    const Item vector = Frame::get(origin_of(*name), frame_.environment());
    const bool is_plain =
        vector->is_null() || (vector->is_data() && !vector->is_factor && vector->shape.dim.empty());
    if (!is_plain) continue;
    const double end = item_at(sequence, sequence->shape.length - 1)->value;
    if (!(static_cast<double>(vector->shape.length) < end)) continue;
    const auto even = progression(*sequence);
    if (!even || even->first < 1 || even->step < 1) return;
    const Item last = from_number(Type::kDouble, end);
    frame_.set(
        origin_of(*name),
        from_r(call_r("base", "[<-", {to_r(vector), last->r, Rf_ScalarLogical(NA_LOGICAL)})));
  }
}

void Interpreter::for_loop(const Node& node) {
  const Header header = read_header(node, [&](const Node& call) { return row_called(call); });
  Item sequence = run(*header.sequence);
  const bool is_numeric = sequence->is_data() && !sequence->is_factor;
  if (!is_numeric) sequence = from_r(call_r("cudr", "elements_of", {to_r(sequence)}));
  const std::size_t count = is_numeric ? sequence->shape.length : Rf_xlength(sequence->r);
  if (count == 0) return frame_.set(origin_of(node[0]), from_r(R_NilValue));
  if (is_numeric) make_room(node, sequence);
  const auto reason =
      is_numeric ? try_parallel(node, header, sequence) : Reason{"it is not over numbers"};
  if (!reason) return;
  const Names carried = carried_by(node);
  on_host(
      node, count, *reason,
      [&] { return !header.blocks && may_use_device(node[2], frame_.environment()); },
      [&](std::size_t k) {
        frame_.set(origin_of(node[0]),
                   is_numeric ? item_at(sequence, k)
                              : from_r(VECTOR_ELT(sequence->r, static_cast<R_xlen_t>(k))));
        return iterate(node[2], carried);
      });
}

}  // namespace cudr::compiler
