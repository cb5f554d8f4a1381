// Loops that run within one thread.

#include <algorithm>

#include "compiler/translate/lists.h"
#include "compiler/translate/text.h"
#include "compiler/translate/translator.h"

namespace cudr::compiler {

using Kind = Value::Kind;

namespace {

// Whether a loop only sums numbers and writes elements by its own variable.
bool is_plainly_parallel(const Node& loop) {
  const auto sums = [&](const std::string& name) {
    const Node& update = *find_assignment(loop, name);
    return count_mentions(loop, name) == 2 && update[1].calls("+", 2) && update[1][0].is_name(name);
  };
  const auto writes_own = [&](const std::string& name) {
    const auto& subscripts = (*find_assignment(loop, name))[0].arguments;
    const auto is_own = [&](const Branch& subscript) {
      return subscript.value->is_name(loop[0].text);
    };
    return count_mentions(loop, name) == 1 &&
           std::any_of(subscripts.begin(), subscripts.end(), is_own);
  };
  const Names carried = carried_by(loop);
  const Names written = assigned_in(loop).part;
  return !calls_any(loop, {"break", "return"}) &&
         std::all_of(carried.begin(), carried.end(), sums) &&
         std::all_of(written.begin(), written.end(), writes_own);
}

constexpr int kMostUnrolled = 16;

// Whether the code has x[[counter]] for an x that passes the test.
bool picks_by_counter(const Node& code, const std::string& counter,
                      FunctionRef<bool(const Node&)> test) {
  if (code.calls("[[", 2) && count_mentions(code[1], counter) != 0 &&
      test(code[0].calls("$", 2) ? code[0][0] : code[0]))
    return true;
  return code.is(Node::Kind::kCall) &&
         std::any_of(code.arguments.begin(), code.arguments.end(), [&](const Branch& argument) {
           return picks_by_counter(*argument.value, counter, test);
         });
}

}  // namespace

void Translator::jump(bool is_break) {
  const bool is_parallel = scope_->loop == nullptr || scope_->loop->is_parallel;
  if (scope_->loop == nullptr && !at_root()) refuse("it is not in a loop");
  if (is_parallel && is_break) {
    refuse(
        "whether an iteration runs would depend on those before it; test every element, or "
        "use `next`");
  }
  if (!is_parallel) end_iteration(is_break);
  if (scope_->loop == nullptr) {
    emit({Statement::Kind::kLeave, nullptr, {}, {}, {}, root_->label});
  } else {
    emit({is_break ? Statement::Kind::kBreak : Statement::Kind::kContinue});
  }
  reachable_ = false;
}

Statement Translator::counted_loop(const Node& node, const Value& sequence, const Expr& count) {
  return for_statement(count, [&](const Expr& position) {
    bind(node[0].text, item_at(*this, sequence, position));
    note_private(node[0].text, *bound(node[0].text));
    translate(node[2], false);
    if (reachable_) end_iteration(false);
  });
}

Statement Translator::conditional_loop(const Node& node, bool tests_last) {
  const auto test = [&] {
    const Expr ends = negation(condition(node[0]));
    when(ends, [&] { jump(true); });
    reachable_ = !ends->is_constant(1);
  };
  return {Statement::Kind::kForever, nullptr, {}, nested([&] {
            if (node.calls("while", 2) && !tests_last) test();
            if (reachable_) translate(node[node.arguments.size() - 1], false);
            if (reachable_ && tests_last) test();
            if (reachable_) end_iteration(false);
          })};
}

// A few turns over a list are written out, so that its elements may differ in their shapes.
bool Translator::try_unrolling(const Node& node, const Value& sequence, const Expr& count) {
  const auto is_list = [&](const Node& name) {
    const Value* value = name.is(Node::Kind::kName) ? bound(name.text) : nullptr;
    return value != nullptr && value->is(Kind::kList) && value->item == nullptr &&
           !is_frame(*this, *value);
  };
  const bool is_over_list = (sequence.is(Kind::kList) && sequence.item == nullptr) ||
                            picks_by_counter(node[2], node[0].text, is_list);
  if (derivative_order_ == 0 || !is_over_list || calls_any(node[2], {"break", "next"}))
    return false;
  const Expr turns = specialized(count, kMostUnrolled);
  if (!turns->is_constant()) return false;
  for (int turn = 0; turn < turns->value && reachable_; ++turn) {
    bind(node[0].text, item_at(*this, sequence, index(turn)));
    translate(node[2], false);
  }
  return true;
}

void Translator::serial_loop(const Node& node) {
  const bool counts = node.calls("for", 3);
  Value sequence;
  Expr count;
  if (counts) {
    const Header header = read_header(node, [&](const Node& call) { return row_called(call); });
    if (header.threads && at_block_level()) return threads_loop(node);
    if (header.blocks) refuse("gpu_blocks() loops must be outermost, with nothing between them");
    sequence = narrowed(*this, translate(node[1]));
    if (sequence.is_factor) sequence = lower(*this, "as.character", {sequence});
    if (!sequence.is(Kind::kList) && !is_text(sequence)) sequence = as_data(*this, sequence);
    sequence = frozen(*this, sequence, "over");
    count = sequence.is(Kind::kData) ? sequence.length : places_in(*this, sequence).length;
    if (try_unrolling(node, sequence, count)) return;
  }
  kernel().has_serial_loops = true;
  const bool is_parallel = counts && count->uniform && is_plainly_parallel(node);
  if (counts && count->uniform) kernel().serial_lengths.push_back(count);
  const bool has_carried = kernel().has_carried_loops || !is_parallel;
  const Names live = read_after(node);
  if (counts && live.count(node[0].text) != 0) {
    expect(less(index(0), count), concat("the loop is empty, so it leaves `", node[0].text,
                                         "` NULL; use another variable after it"));
  }
  // A variable that only the loop assigns, and that is read after it, needs one turn to have run.
  std::string made;
  for (const std::string& name : assigned_in(node).whole) {
    const bool is_new = bound(name) == nullptr || bound(name)->is(Kind::kUnset);
    if (is_new && live.count(name) != 0 && carried_by(node).count(name) == 0) made = name;
  }
  const bool tests_last = !made.empty() && node.calls("while", 2) && !calls_any(node, {"next"}) &&
                          assigned_in(node[0]).all().empty();
  if (tests_last)
    expect(condition(node[0]),
           concat("the loop is empty, so it leaves `", made, "` unassigned; assign it first"));
  SerialLoop loop = open_slots(node, live);
  const Bindings before = scope_->bindings;
  for (const std::string& name : assigned_in(node).whole) {
    const bool is_new = bound(name) == nullptr || bound(name)->is(Kind::kUnset);
    loop.ends_are_exits |= counts && is_new && live.count(name) != 0;
  }
  const auto declarations = placeholder();
  const Setting<SerialLoop*> setting(scope_->loop, &loop);
  emit(counts ? counted_loop(node, sequence, count) : conditional_loop(node, tests_last));
  kernel().has_carried_loops = has_carried;
  reachable_ = counts || !loop.exits.empty();
  if (counts && !loop.ends_are_exits) loop.exits.clear();
  merge_bindings(loop.exits, before, *declarations, live);
  for (const auto& [name, binding] : scope_->bindings) {
    const auto old = before.find(name);
    if (!counts || binding->is(Kind::kUnset) || (old != before.end() && old->second == binding))
      continue;
    expect(less(index(0), count),
           concat("the loop is empty, so it leaves `", name, "` unassigned; assign it first"));
  }
  const bool has_run = counts && !calls_any(node, {"break", "next"}) &&
                       std::any_of(loop.slots.begin(), loop.slots.end(),
                                   [](const Slot& slot) { return slot.was_updated != nullptr; }) &&
                       assume(less(index(0), count));
  for (const Slot& slot : loop.slots) {
    if (slot.was_updated != nullptr && live.count(slot.name) != 0 && reachable_)
      finish_slot(slot, has_run);
  }
}

}  // namespace cudr::compiler
