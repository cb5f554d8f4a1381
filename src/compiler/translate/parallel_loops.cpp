// The loops that become the grid, and those that become a block's threads.

#include <algorithm>

#include "compiler/translate/translator.h"

namespace cudr::compiler {

using Kind = Value::Kind;

Header read_header(const Node& loop, FunctionRef<const Builtin*(const Node&)> resolve) {
  Header header{&bare(loop[1])};
  for (;;) {
    const Builtin* row =
        header.sequence->arguments.size() == 1 ? resolve(*header.sequence) : nullptr;
    if (row == nullptr) return header;
    header.blocks = row->name == "gpu_blocks";
    header.threads = row->name == "gpu_threads";
    if (row->name != "gpu_independent") return header;
    header.promised = true;
    header.sequence = &bare((*header.sequence)[0]);
  }
}

const Node* inner_loop(const Node& loop) {
  const Node& body = bare(loop[2]);
  return body.calls("for", 3) ? &body : nullptr;
}

Expr Translator::spread(const Expr& count) {
  if (shared_position_ != nullptr) return shared_position_;
  const Expr limit = let(count);
  const Variable& counter = new_counter(limit);
  kernel().grid.counters.push_back({&counter, limit});
  return read(counter);
}

Expr Translator::spread_over(const Exprs& extents) {
  if (shared_position_ != nullptr) return shared_position_;
  // The grid has three axes, so the first takes any extents that are left over.
  const std::size_t joined = std::max<std::size_t>(extents.size(), 3) - 2;
  Exprs counts = {index(1)};
  for (std::size_t k = 0; k < extents.size(); ++k) {
    if (k < joined) counts[0] = times(counts[0], extents[k]);
    if (k >= joined) counts.push_back(extents[k]);
  }
  Expr position = spread(counts.back());
  for (std::size_t k = counts.size() - 1; k-- > 0;)
    position = offset(spread(counts[k]), let(counts[k]), position);
  return shared_position_ = position;
}

Value Translator::given_sequence() {
  const Value first = given(0);
  if (!first.is_scalar()) return first;
  const Expr start = let(convert(first.scalar, Type::kIndex), "first");
  const Expr step = convert(given(1).scalar, Type::kIndex);
  const Expr stride = assume(equal(step, index(1))) ? index(1) : let(step, "step");
  const Expr count = let(convert(given(2).scalar, Type::kIndex), "count");
  const Expr last = plus(start, times(stride, minus(count, index(1))));
  return vector_value(*this, first.type, count,
                      [this, start, stride, last, type = first.type](const Expr& k) {
                        return range_element(plus(start, times(stride, k)), start, last, type);
                      });
}

void Translator::parallel_loop(const Node& loop, const Header& header, int depth,
                               const Names& live) {
  site = &loop;
  live_after_ = live;
  kernel().name = "loop_" + loop[0].text;
  kernel().by_blocks = header.blocks;
  kernel().grid.promised = header.promised;
  root_->body = &loop;
  root_->assigned = assigned_in(loop);
  start_loop();
  find_late_variables(loop);
  const Node* level = &loop;
  Value sequence = given_sequence();
  for (int done = 1;; ++done) {
    bind((*level)[0].text, scalar_value(sequence.at(spread(sequence.length))));
    note_private((*level)[0].text, *bound((*level)[0].text));
    kernel().grid.counters.back().element = bound((*level)[0].text)->scalar->variable;
    if (done == depth) break;
    level = inner_loop(*level);
    const Header inner = read_header(*level, [&](const Node& call) { return row_called(call); });
    sequence = as_data(*this, translate((*level)[1]));
    if (row_called(*level) == nullptr || inner.blocks != header.blocks ||
        !sequence.sources.empty() || !assume(less(index(0), sequence.length)) || doomed() ||
        draw_count_ != 0) {
      refuse("the inner loop cannot be part of the grid");
    }
    kernel().grid.promised &= inner.promised;
  }
  root_->body = &(*level)[2];
  emit({Statement::Kind::kScope,
        nullptr,
        {},
        nested([&] { translate(*root_->body, false); }),
        {},
        root_->label});
  finish_effects();
}

void Translator::whole_vector(const Value& x) {
  kernel().name = "elementwise";
  kernel().is_streaming = true;
  Storage& result = new_storage("result", x.type, Storage::Space::kOutput, x.length);
  result.dims = x.dims;
  kernel().result = &result;
  const Expr position = spread(x.length);
  store(result, position, x.at(position));
}

Value Translator::whole_summary(const Builtin& row, Values& arguments) {
  kernel().name = "reduce_" + row.name;
  kernel().is_streaming = true;
  const Setting<bool> setting(whole_vector_, true);
  return bind_arguments_and_lower(row, arguments);
}

// Gathers a nest of gpu_threads() loops, and gives the innermost.
const Node* Translator::open_threads(const Node& node, Team& team, Values& sequences) {
  const auto header_of = [&](const Node& loop) {
    return read_header(loop, [&](const Node& call) { return row_called(call); });
  };
  team.promised = true;
  for (const Node* level = &node;; level = inner_loop(*level)) {
    team.promised &= header_of(*level).promised;
    sequences.push_back(translate((*level)[1]));
    const Node* inner = inner_loop(*level);
    if (inner == nullptr || !header_of(*inner).threads) return level;
    const Assigned assigned = assigned_in(node);
    for (const std::string& name : read_first((*inner)[1])) {
      if (assigned.has(name)) return level;
    }
  }
}

void Translator::threads_loop(const Node& node) {
  Team team;
  Values sequences;
  const Node* innermost = open_threads(node, team, sequences);
  Names kept = read_first(node);
  kept.merge(read_after(node));
  for (const std::string& name : assigned_in(node).all()) {
    const Value* value = bound(name);
    if (value == nullptr || value->is_shared()) continue;
    // What the threads change for one another has to be in shared memory.
    scope_->bindings[name] = std::make_shared<Value>(
        kept.count(name) != 0 && value->is(Kind::kData)
            ? share(*value, name)
            : value_of(Kind::kUnset, concat("`", name, "` belongs to another thread")));
  }
  Expr count = index(1);
  for (const Value& sequence : sequences) count = let(times(count, sequence.length));
  const Bindings before = scope_->bindings;
  barrier();
  const Expr first_order = let(operation(Type::kIndex, op::kBeginRound, {}), "order");
  {
    const int number = static_cast<int>(kernel().teams.size());
    const Setting<int> in_team(team_, number);
    SerialLoop loop{{}, {}, false, true};
    const Setting<SerialLoop*> in_loop(scope_->loop, &loop);
    const Variable& rank = new_counter(count, "rank");
    emit({Statement::Kind::kShare, &rank, {count}, nested([&] {
            run(op::kBegin, {plus(first_order, read(rank))});
            bind_threads(node, sequences, read(rank), team);
            kernel().teams.push_back(team);
            translate((*innermost)[2], false);
          })});
  }
  run(op::kBegin, {plus(first_order, count)});
  barrier();
  reachable_ = true;
  Bindings after = before;
  for (const auto& [name, binding] : scope_->bindings) {
    if (before.count(name) != 0) continue;
    after[name] = std::make_shared<Value>(value_of(
        Kind::kUnset, concat("each thread had its own `", name, "`; keep it in gpu_shared()")));
  }
  scope_->bindings = after;
}

void Translator::bind_threads(const Node& node, const Values& sequences, const Expr& rank,
                              Team& team) {
  const Node* level = &node;
  for (std::size_t k = 0; k < sequences.size(); ++k, level = inner_loop(*level)) {
    Expr position = rank;
    for (std::size_t inner = k + 1; inner < sequences.size(); ++inner) {
      position = quotient(position, sequences[inner].length);
    }
    if (k > 0) position = remainder(position, sequences[k].length);
    const Variable& counter = new_counter(sequences[k].length);
    emit({Statement::Kind::kDefine, &counter, {position}});
    team.counters.push_back({&counter, sequences[k].length});
    bind((*level)[0].text, scalar_value(sequences[k].at(read(counter))));
    note_private((*level)[0].text, *bound((*level)[0].text));
  }
}

}  // namespace cudr::compiler
