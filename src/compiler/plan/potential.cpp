// A quick look at a loop that cannot be a grid. If its body plainly works on single numbers, it is
// refused before it has run at all.

#include <algorithm>

#include "compiler/plan/interpreter.h"
#include "compiler/plan/reader.h"

namespace cudr::compiler {
namespace {

constexpr int kDeepestHelper = 4;

const Names kLoops = {"for", "sapply", "vapply", "replicate"};
const Names kVectorMakers = {":",       "seq",     "seq_len", "seq_along", "rep",
                             "numeric", "integer", "matrix",  "sample",    "sample.int"};
// These take one element of their first argument, or only its shape.
const Names kElementTakers = {"[", "[[", "length", "dim", "nrow", "ncol"};

bool looks_whole(const Node& node, SEXP environment, int depth);

bool is_vector_variable(const Node& name, SEXP environment) {
  if (name.text == "..." || !Frame::exists(origin_of(name), environment)) return false;
  const Item item = Frame::get(origin_of(name), environment);
  return item->is_data() ? item->shape.length > 1
                         : item->kind == Object::Kind::kList || TYPEOF(item->r) == VECSXP;
}

bool calls_whole(const Node& call, SEXP environment, int depth) {
  if (kLoops.count(call.text) + kVectorMakers.count(call.text) != 0) return true;
  if (call.text.empty()) return !call.head->calls("::");
  if (!Frame::exists(origin_of(*call.head), environment)) return false;
  const Item function = Frame::get(origin_of(*call.head), environment);
  SEXP closure = original_of(function->r);
  if (const Builtin* row = row_of(closure)) {
    return row->role == Role::kDrawing && !call.arguments.empty() && call[0].number != 1;
  }
  return TYPEOF(closure) == CLOSXP && R_IsNamespaceEnv(closure_environment(closure)) != TRUE &&
         depth < kDeepestHelper &&
         looks_whole(*read_closure(closure)->head, closure_environment(closure), depth + 1);
}

bool looks_whole(const Node& node, SEXP environment, int depth) {
  if (node.is(Node::Kind::kEmpty)) return true;
  if (node.is(Node::Kind::kName)) return is_vector_variable(node, environment);
  if (node.is(Node::Kind::kFunction)) return looks_whole(*node.head, environment, depth);
  if (!node.is(Node::Kind::kCall)) return false;
  const bool skips_first = kElementTakers.count(node.text) != 0 && !node.arguments.empty() &&
                           (node[0].is(Node::Kind::kName) || node[0].calls("$"));
  return calls_whole(node, environment, depth) ||
         std::any_of(node.arguments.begin() + (skips_first ? 1 : 0), node.arguments.end(),
                     [&](const Branch& argument) {
                       return looks_whole(*argument.value, environment, depth);
                     });
}

}  // namespace

bool may_use_device(const Node& body, SEXP environment) {
  return looks_whole(body, environment, 0);
}

}  // namespace cudr::compiler
