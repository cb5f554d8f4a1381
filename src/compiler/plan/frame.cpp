#include "compiler/plan/frame.h"

#include <cudr/guard.h>

#include <algorithm>

#include "compiler/plan/fusion.h"
#include "compiler/plan/interpreter.h"
#include "compiler/plan/r_functions.h"

namespace cudr::compiler {

class Cell final : public Handle {
 public:
  const char* type() const override { return "cudr_variable"; }

  Item item;
  bool is_exposed = false;
};

namespace {

Frame* innermost_frame = nullptr;

SEXP variable_get(SEXP cell) { return to_r(as_handle<Cell>(cell, "cell", "a variable").item); }
CUDR_EXPORT(variable_get);

void variable_set(SEXP cell, SEXP value) {
  as_handle<Cell>(cell, "cell", "a variable").item = from_r(value);
}
CUDR_EXPORT(variable_set);

// R would have given the warning whether or not the value was used.
void give_up(const Item& item) {
  if (item.use_count() == 1 && item->is_pending() && item->may_warn && !item->was_fused)
    compute(*item);
}

bool reads_captured(const Object& x) {
  if (x.is_borrowed) return !x.in_r && !x.is_argument;
  return std::any_of(x.call.items.begin(), x.call.items.end(),
                     [](const Item& item) { return reads_captured(*item); });
}

}  // namespace

Frame::Frame(SEXP environment, SEXP enclosure, const Node& function)
    : environment_(environment),
      function_(function),
      enclosing_(of(enclosure)),
      caller_(innermost_frame) {
  innermost_frame = this;
}

Frame::~Frame() { innermost_frame = caller_; }

Frame* Frame::innermost() { return innermost_frame; }

Frame* Frame::of(SEXP environment) {
  Frame* frame = innermost_frame;
  while (frame != nullptr && frame->environment_ != environment) frame = frame->caller_;
  return frame;
}

void Frame::expose() {
  for (const auto& [symbol, cell] : cells_) {
    if (cell->is_exposed) continue;
    call_r("cudr", "expose_variable", {symbol, Protected(wrap_handle(cell)), environment_});
    cell->is_exposed = true;
  }
  for (const auto& [symbol, code] : std::exchange(defaults, {})) {
    call_r("cudr", "delay_default", {symbol, origin_of(*code), environment_});
  }
}

SEXP Frame::evaluate_in_r(SEXP code, SEXP environment) {
  const Protected kept(code);
  for (Frame* frame = innermost_frame; frame != nullptr; frame = frame->caller_) {
    frame->compute_from_captured();
    frame->expose();
  }
  const Protected value(evaluate(code, environment));
  for (Frame* frame = innermost_frame; frame != nullptr; frame = frame->caller_) {
    frame->forget_removed();
  }
  return value;
}

// R code may write to an array that the function captures, and what was made of it must not change.
void Frame::compute_from_captured() {
  for (const auto& [symbol, cell] : cells_) {
    if (const Item item = cell->item; item->is_pending() && reads_captured(*item)) compute(*item);
  }
}

// By rm().
void Frame::forget_removed() {
  const auto is_removed = [&](const auto& entry) {
    return entry.second->is_exposed && R_existsVarInFrame(environment_, entry.first) != TRUE;
  };
  cells_.erase(std::remove_if(cells_.begin(), cells_.end(), is_removed), cells_.end());
}

const Node* Frame::pending_default(SEXP symbol) const {
  for (const auto& [name, code] : defaults) {
    if (name == symbol) return code;
  }
  return nullptr;
}

Item Frame::in_cell(SEXP symbol) const {
  for (const auto& [name, cell] : cells_) {
    if (name == symbol) return cell->item;
  }
  return nullptr;
}

const Node* Frame::default_of(SEXP symbol) const {
  const Node* fallback = nullptr;
  SEXP formals = CADR(origin_of(function_));
  for (const Branch& formal : function_.arguments) {
    if (TAG(formals) == symbol) fallback = formal.value.get();
    formals = CDR(formals);
  }
  return fallback;
}

Item Frame::get(SEXP symbol, SEXP environment) {
  for (Frame* frame = of(environment); frame != nullptr; frame = frame->enclosing_) {
    if (Item item = frame->in_cell(symbol)) return item;
    if (const Node* code = frame->pending_default(symbol)) {
      frame->forget_default(symbol);
      Item item = Interpreter(*frame).run(*code);
      frame->set(symbol, item);
      frame->left_out.push_back(symbol);
      return item;
    }
    const Node* fallback = frame->default_of(symbol);
    if (fallback == nullptr && R_existsVarInFrame(frame->environment_, symbol) != TRUE) continue;
    // A default may read the function's variables.
    if (fallback != nullptr && (fallback->is(Node::Kind::kCall) || fallback->is(Node::Kind::kName)))
      frame->expose();
    Item item = from_r(evaluate(symbol, environment));
    item->is_argument = fallback != nullptr && !frame->is_helper;
    frame->has_array_argument |= item->is_argument && item->array != nullptr;
    return item;
  }
  return from_r(evaluate(symbol, environment));
}

bool Frame::exists(SEXP symbol, SEXP environment) {
  for (Frame* frame = of(environment); frame != nullptr; frame = frame->enclosing_) {
    if (frame->in_cell(symbol) != nullptr || frame->pending_default(symbol) != nullptr) return true;
  }
  return Rf_asLogical(call_r("cudr", "has_value", {symbol, environment})) == TRUE;
}

SEXP Frame::function_named(SEXP symbol, SEXP environment) {
  for (Frame* frame = of(environment); frame != nullptr; frame = frame->enclosing_) {
    if (frame->pending_default(symbol) != nullptr) get(symbol, frame->environment_);
    if (const Item item = frame->in_cell(symbol)) {
      if (item->may_be_function || Rf_isFunction(item->r) == TRUE) return to_r(item);
      // R would download the data, to see that it is not a function.
      environment = parent_environment(frame->environment_);
    } else if (frame->enclosing_ != nullptr &&
               R_existsVarInFrame(frame->environment_, symbol) == TRUE) {
      break;
    }
  }
  return call_safely([&] { return Rf_findFun(symbol, environment); });
}

void Frame::forget_default(SEXP symbol) {
  defaults.erase(std::remove_if(defaults.begin(), defaults.end(),
                                [&](const auto& pending) { return pending.first == symbol; }),
                 defaults.end());
}

void Frame::set(SEXP symbol, Item item) {
  forget_default(symbol);
  left_out.erase(std::remove(left_out.begin(), left_out.end(), symbol), left_out.end());
  if (item->name.empty() && !item->is_scalar()) item->name = CHAR(PRINTNAME(symbol));
  for (const auto& [name, cell] : cells_) {
    if (name == symbol) return give_up(std::exchange(cell->item, std::move(item)));
  }
  if (item->in_r && !item->is_constant && (item->array == nullptr || item->is_borrowed)) {
    call_safely([&] {
      Rf_defineVar(symbol, item->r, environment_);
      return R_NilValue;
    });
    return;
  }
  cells_.emplace_back(symbol, std::make_shared<Cell>());
  cells_.back().second->item = std::move(item);
}

bool Frame::is_missing(SEXP symbol) const {
  if (is_helper) return std::count(left_out.begin(), left_out.end(), symbol) != 0;
  static SEXP missing = function_of(builtin_named("missing"));
  return in_cell(symbol) == nullptr &&
         Rf_asLogical(evaluate(Rf_lang2(missing, symbol), environment_)) == TRUE;
}

bool Frame::lacks(const Node& code) const {
  const Node* fallback = code.is(Node::Kind::kName) ? default_of(origin_of(code)) : nullptr;
  return fallback != nullptr && fallback->is(Node::Kind::kEmpty) && is_missing(origin_of(code));
}

void Frame::adopt_arrays(const Node& code) {
  if (code.is(Node::Kind::kName) && !is_helper) {
    SEXP symbol = origin_of(code);
    if (default_of(symbol) == nullptr || in_cell(symbol) != nullptr || code.text == "...") return;
    if (is_missing(symbol)) return;
    const Item item = get(symbol, environment_);
    if (item->array != nullptr) set(symbol, item);
  }
  for (const Branch& argument : code.arguments) adopt_arrays(*argument.value);
  if (code.is(Node::Kind::kFunction)) adopt_arrays(*code.head);
}

void Frame::compute_carried(const Names& carried) {
  for (const auto& [symbol, cell] : cells_) {
    const Item item = cell->item;
    if (item->is_pending() && carried.count(CHAR(PRINTNAME(symbol))) != 0) compute(*item);
  }
}

void Frame::close() {
  if (may_be_kept) return expose();
  for (const auto& [symbol, cell] : cells_) give_up(cell->item);
}

}  // namespace cudr::compiler
