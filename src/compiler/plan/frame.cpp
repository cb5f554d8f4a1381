#include "compiler/plan/frame.h"

#include <cudr/guard.h>

#include <algorithm>

#include "compiler/plan/fusion.h"
#include "compiler/plan/interpreter.h"
#include "compiler/plan/launch.h"
#include "compiler/plan/r_functions.h"

namespace cudr::compiler {

class Cell final : public Handle {
 public:
  const char* type() const override { return "cudr_variable"; }

  Cell(SEXP symbol, SEXP home, Item item) : item(std::move(item)), symbol_(symbol), home_(home) {}

  // Evaluates a promise.
  Item value();

  Item item;
  bool is_exposed = false;

 private:
  SEXP symbol_;
  SEXP home_;
  bool is_being_forced_ = false;
};

Item Cell::value() {
  if (item->promised == nullptr) return item;
  const auto self = share(*this);
  const Item promise = item;
  if (is_being_forced_) {
    stop_in_r(concat("the argument `", promise->name, "` depends on itself"), promise->call.code);
  }
  const Setting<bool> setting(is_being_forced_, true);
  Frame* owner = Frame::of(promise->promised_in);
  item = owner != nullptr ? Interpreter(*owner).run(*promise->promised)
                          : from_r(evaluate(promise->call.code, promise->promised_in));
  if (!item->in_r || item->is_data()) return item;
  // In a cell, a closure would keep the environments around it alive for ever.
  if (Frame* frame = Frame::of(home_)) frame->forget(symbol_);
  call_safely([&] {
    R_removeVarFromFrame(symbol_, home_);
    Rf_defineVar(symbol_, item->r, home_);
    return R_NilValue;
  });
  return item;
}

namespace {

Frame* innermost_frame = nullptr;

SEXP variable_get(SEXP cell) { return to_r(as_handle<Cell>(cell, "cell", "a variable").value()); }
CUDR_EXPORT(variable_get);

void variable_set(SEXP cell, SEXP value) {
  as_handle<Cell>(cell, "cell", "a variable").item = from_r(value);
}
CUDR_EXPORT(variable_set);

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
    call_r("cudr", "expose_variable",
           {symbol, Protected(wrap_handle(cell)), environment_, cell->item->promised_in});
    cell->is_exposed = true;
  }
}

SEXP Frame::evaluate_in_r(SEXP code, SEXP environment) {
  const Protected kept(code);
  for (Frame* frame = innermost_frame; frame != nullptr; frame = frame->caller_) {
    for (const Node* closure : std::exchange(frame->closures_, {})) frame->adopt_arrays(*closure);
    frame->compute_from_captured();
    frame->expose();
  }
  const Protected value(evaluate(code, environment));
  for (Frame* frame = innermost_frame; frame != nullptr; frame = frame->caller_) {
    frame->forget_removed();
  }
  return value;
}

void Frame::give_warnings() {
  for (Frame* frame = innermost_frame; frame != nullptr; frame = frame->caller_) {
    for (const auto& [symbol, cell] : frame->cells_) {
      if (const Item item = cell->item; item->owes_warning()) compute(*item);
    }
  }
  collect_warnings();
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

Item Frame::promise(const Node& code) const {
  auto item = std::make_shared<Object>();
  item->promised_in = environment_;
  item->promised = &code;
  item->call.code = Root(origin_of(code));
  return item;
}

Item Frame::forced(SEXP symbol) {
  for (const auto& [name, cell] : cells_) {
    if (name == symbol) return cell->value();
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
    if (Item item = frame->forced(symbol)) return item;
    const Node* fallback = frame->default_of(symbol);
    if (fallback == nullptr && R_existsVarInFrame(frame->environment_, symbol) != TRUE) continue;
    // A default may read the function's variables, and R would have to download the arrays.
    if (fallback != nullptr &&
        (fallback->is(Node::Kind::kCall) || fallback->is(Node::Kind::kName))) {
      if (frame->is_first_sight(symbol) && frame->adopt_arrays(*fallback)) {
        frame->set(symbol, frame->promise(*fallback));
        frame->left_out.push_back(symbol);
        return frame->forced(symbol);
      }
      frame->expose();
    }
    Item item = from_r(evaluate(symbol, environment));
    item->is_argument = fallback != nullptr && !frame->is_helper;
    frame->has_array_argument |= item->is_argument && item->array != nullptr;
    return item;
  }
  return from_r(evaluate(symbol, environment));
}

bool Frame::exists(SEXP symbol, SEXP environment) {
  for (Frame* frame = of(environment); frame != nullptr; frame = frame->enclosing_) {
    if (frame->in_cell(symbol) != nullptr) return true;
  }
  return Rf_asLogical(call_r("cudr", "has_value", {symbol, environment})) == TRUE;
}

SEXP Frame::function_named(SEXP symbol, SEXP environment) {
  for (Frame* frame = of(environment); frame != nullptr; frame = frame->enclosing_) {
    if (const Item item = frame->forced(symbol)) {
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

bool Frame::is_first_sight(SEXP symbol) {
  if (is_helper || std::count(seen_by_r_.begin(), seen_by_r_.end(), symbol) != 0) return false;
  seen_by_r_.push_back(symbol);
  return is_missing(symbol);
}

void Frame::set(SEXP symbol, Item item) {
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
  cells_.emplace_back(symbol, std::make_shared<Cell>(symbol, environment_, std::move(item)));
}

void Frame::forget(SEXP symbol) {
  const auto is_it = [&](const auto& entry) { return entry.first == symbol; };
  cells_.erase(std::remove_if(cells_.begin(), cells_.end(), is_it), cells_.end());
}

bool Frame::is_missing(SEXP symbol) const {
  if (std::count(left_out.begin(), left_out.end(), symbol) != 0) return true;
  static SEXP missing = function_of(builtin_named("missing"));
  return !is_helper && in_cell(symbol) == nullptr &&
         Rf_asLogical(evaluate(Rf_lang2(missing, symbol), environment_)) == TRUE;
}

bool Frame::lacks(const Node& code) const {
  const Node* fallback = code.is(Node::Kind::kName) ? default_of(origin_of(code)) : nullptr;
  return fallback != nullptr && fallback->is(Node::Kind::kEmpty) && is_missing(origin_of(code));
}

bool Frame::adopt_arrays(const Node& code) {
  // A helper's own variables are in cells already.
  if (is_helper) return enclosing_ != nullptr && enclosing_->adopt_arrays(code);
  bool has_any = code.is(Node::Kind::kFunction) && adopt_arrays(*code.head);
  for (const Branch& argument : code.arguments) has_any |= adopt_arrays(*argument.value);
  if (!code.is(Node::Kind::kName) || code.text == "...") return has_any;
  SEXP symbol = origin_of(code);
  if (const Item item = in_cell(symbol)) return !item->in_r;
  const Node* fallback = default_of(symbol);
  if (fallback == nullptr) return false;
  if (is_missing(symbol)) return is_first_sight(symbol) && adopt_arrays(*fallback);
  const Item item = get(symbol, environment_);
  if (item->array != nullptr) set(symbol, item);
  return item->array != nullptr;
}

void Frame::note_closure(const Node& code) {
  may_be_kept = true;
  closures_.insert(&code);
}

void Frame::compute_carried(const Names& carried) {
  for (const auto& [symbol, cell] : cells_) {
    const Item item = cell->item;
    if (item->is_pending() && carried.count(CHAR(PRINTNAME(symbol))) != 0) compute(*item);
  }
}

void Frame::close() {
  // A promise that outlives this frame needs the caller's.
  if (may_be_kept && is_helper && caller_ != nullptr) caller_->may_be_kept = true;
  if (may_be_kept) return expose();
  for (const auto& [symbol, cell] : cells_) give_up(cell->item);
}

}  // namespace cudr::compiler
