// A quick look at a loop that cannot be a grid. If its body plainly works on single numbers, it is
// refused before it has run at all.

#include <algorithm>

#include "compiler/plan/interpreter.h"
#include "compiler/plan/r_functions.h"

namespace cudr::compiler {
namespace {

constexpr int kDeepestHelper = 4;

const Names kLoops = {"for", "sapply", "vapply", "replicate"};
const Names kVectorMakers = {":",       "seq",     "seq_len", "seq_along", "rep",
                             "numeric", "integer", "matrix",  "sample",    "sample.int"};
// These take one element of their first argument, or only its shape.
const Names kElementTakers = {"[", "[[", "length", "dim", "nrow", "ncol"};

// Where names are looked up. A helper's own variables come from what its caller has been seen to
// pass.
struct Place {
  SEXP environment;
  int depth = 0;
  Names local{};
};

bool looks_whole(const Node& node, const Place& place);

Place inside(const Node& function, SEXP environment, const Place& caller) {
  Place place{environment, caller.depth + 1, assigned_in(*function.head).whole};
  for (const Branch& formal : function.arguments) place.local.insert(formal.name);
  return place;
}

bool is_vector_variable(const Node& name, const Place& place) {
  SEXP environment = place.environment;
  if (name.text == "..." || place.local.count(name.text) != 0 ||
      !Frame::exists(origin_of(name), environment))
    return false;
  const Item item = Frame::get(origin_of(name), environment);
  return item->is_data() ? item->shape.length > 1
                         : item->kind == Object::Kind::kList || TYPEOF(item->r) == VECSXP;
}

bool calls_whole(const Node& call, const Place& place) {
  SEXP environment = place.environment;
  if (kLoops.count(call.text) + kVectorMakers.count(call.text) != 0) return true;
  if (call.text.empty()) return !call.head->calls("::");
  if (!Frame::exists(origin_of(*call.head), environment)) return false;
  const Item function = Frame::get(origin_of(*call.head), environment);
  SEXP closure = original_of(function->r);
  if (const Builtin* row = row_of(closure)) {
    return row->role == Role::kDrawing && !call.arguments.empty() && call[0].number != 1;
  }
  if (TYPEOF(closure) != CLOSXP || R_IsNamespaceEnv(closure_environment(closure)) == TRUE ||
      place.depth == kDeepestHelper)
    return false;
  const Tree helper = read_closure(closure);
  return looks_whole(*helper->head, inside(*helper, closure_environment(closure), place));
}

bool looks_whole(const Node& node, const Place& place) {
  if (node.is(Node::Kind::kEmpty)) return true;
  if (node.is(Node::Kind::kName)) return is_vector_variable(node, place);
  if (node.is(Node::Kind::kFunction)) return looks_whole(*node.head, place);
  if (!node.is(Node::Kind::kCall)) return false;
  const bool skips_first = kElementTakers.count(node.text) != 0 && !node.arguments.empty() &&
                           (node[0].is(Node::Kind::kName) || node[0].calls("$"));
  return calls_whole(node, place) ||
         std::any_of(node.arguments.begin() + (skips_first ? 1 : 0), node.arguments.end(),
                     [&](const Branch& argument) { return looks_whole(*argument.value, place); });
}

}  // namespace

bool may_use_device(const Node& body, SEXP environment) { return looks_whole(body, {environment}); }

}  // namespace cudr::compiler
