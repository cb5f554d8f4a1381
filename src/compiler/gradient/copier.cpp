#include "compiler/gradient/copier.h"

#include "compiler/ir/walk.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;

Block repeated(const Block& block, int label, std::set<int>& scopes, bool is_in_loop) {
  Block out;
  for (Statement s : block) {
    const bool tells_thread = s.kind == Kind::kRun && own_uses(s).written.size() == 0;
    if (s.kind == Kind::kFail || s.kind == Kind::kAccess || tells_thread) continue;
    if (s.kind == Kind::kScope) scopes.insert(s.number);
    if (s.kind == Kind::kLeave ? scopes.count(s.number) == 0 : is_jump(s) && !is_in_loop)
      s = {Kind::kLeave, nullptr, {}, {}, {}, label};
    for (auto* part : {&s.body, &s.otherwise}) {
      if (*part != nullptr)
        *part = std::make_shared<Block>(repeated(**part, label, scopes, is_in_loop || is_loop(s)));
    }
    out.push_back(std::move(s));
  }
  return out;
}

// Goes backwards through the statements. A jump stays if any statement stays that it passes over.
class Pruner {
 public:
  explicit Pruner(Places& live) : live_(live) {}

  void mark_until_settled(const Block& block) {
    for (std::size_t before = SIZE_MAX; before != kept_.size() + live_.size();) {
      before = kept_.size() + live_.size();
      mark(block);
    }
  }

  bool mark(const Block& block) {
    bool any = false;
    for (auto s = block.rbegin(); s != block.rend(); ++s) any |= mark(*s);
    return any;
  }

  void sweep(Block& block) const {
    Block out;
    for (Statement& s : block) {
      if (kept_.count(&s) == 0) continue;
      if (s.body != nullptr) sweep(*s.body);
      if (s.otherwise != nullptr) sweep(*s.otherwise);
      out.push_back(s);
    }
    block = std::move(out);
  }

 private:
  bool mark_parts(const Statement& s) {
    const Setting<const Statement*> loop(loop_, is_loop(s) ? &s : loop_);
    if (s.kind == Kind::kScope) scopes_[s.number] = {&s, kept_.size()};
    if (is_loop(s)) {
      const std::size_t before = kept_.size();
      loop_starts_[&s] = before;
      mark_until_settled(*s.body);
      return kept_.size() != before;
    }
    const bool has_body = mark(*s.body);
    return (s.otherwise != nullptr && mark(*s.otherwise)) || has_body;
  }

  bool passes_over_kept(const Statement& jump) const {
    const auto [around, start] = jump.kind == Kind::kLeave
                                     ? scopes_.at(jump.number)
                                     : std::pair(loop_, loop_starts_.at(loop_));
    return kept_.count(around) != 0 || kept_.size() != start;
  }

  bool mark(const Statement& s) {
    const Uses uses = own_uses(s);
    const bool is_needed = s.body != nullptr ? mark_parts(s)
                           : is_jump(s)      ? passes_over_kept(s)
                                        : live_.meets(uses.written) || live_.meets(uses.declared);
    if (!is_needed && kept_.count(&s) == 0) return false;
    kept_.insert(&s);
    live_.add(uses.read);
    return true;
  }

  Places& live_;
  std::set<const Statement*> kept_;
  const Statement* loop_ = nullptr;
  // With how many statements had been kept when the walk came to each.
  std::map<int, std::pair<const Statement*, std::size_t>> scopes_;
  std::map<const Statement*, std::size_t> loop_starts_;
};

}  // namespace

Copier::Copier(Builder& builder, const Block& code) : b_(builder) {
  std::map<const Block*, const Variable*> loops = {{nullptr, nullptr}};
  any_statement(code, [&](const Statement& s) {
    if (is_loop(s)) loops[s.body.get()] = s.variable;
    return false;
  });
  const auto homes = homes_of_vectors(code);
  for (const Place& place : uses_in(code).written) {
    if (const auto home = homes.find(place.storage); home != homes.end())
      own_vectors_[loops.at(home->second)].push_back(place.storage);
  }
}

Storage& Copier::operator()(Storage& vector) const {
  const auto found = vectors_.find(&vector);
  return found == vectors_.end() ? vector : *found->second;
}

const Variable& Copier::operator()(const Variable& variable) const {
  const auto found = values_.find(&variable);
  return found == values_.end() ? variable : *found->second->variable;
}

Expr Copier::operator()(const Expr& x) const {
  if (x->uniform) return x;
  if (x->storage != nullptr) return address((*this)(*x->storage));
  if (x->variable != nullptr) {
    const auto found = values_.find(x->variable);
    if (found == values_.end()) return x;
    return x->never_na && !found->second->never_na ? known_present(found->second) : found->second;
  }
  auto term = std::make_shared<Term>(*x);
  for (Expr& operand : term->operands) operand = (*this)(operand);
  return term;
}

void Copier::start_turn(const Statement& loop) {
  for (Storage* vector : own_vectors_[loop.variable])
    vectors_[vector] = &b_.kernel().storages.emplace_back(*vector);
}

void Copier::emit(const Statement& s) {
  Statement copy = s;
  for (Expr& value : copy.values) value = (*this)(value);
  if (s.kind == Kind::kAssign) {
    copy.variable = &(*this)(*s.variable);
  } else if (s.kind == Kind::kForever) {
    copy.variable = nullptr;
  } else if (s.variable != nullptr) {
    Variable& variable = b_.new_variable(s.variable->name, s.variable->type);
    if (s.kind == Kind::kDefine) variable.definition = copy.values[0];
    if (s.variable->first != nullptr) {
      variable.first = (*this)(s.variable->first);
      variable.last = (*this)(s.variable->last);
    }
    replace(*s.variable, read(*(copy.variable = &variable)));
  }
  if (is_loop(s)) start_turn(s);
  for (auto* part : {&copy.body, &copy.otherwise}) {
    if (*part != nullptr) *part = b_.nested([&] { emit(**part); });
  }
  b_.emit(std::move(copy));
}

void Copier::emit(const Block& block) {
  for (const Statement& s : block) emit(s);
}

Block as_repeated_turn(Builder& builder, const Block& body) {
  // The translator's labels are never negative. Counting the variables, with one more each time,
  // gives a label that no other copy has.
  builder.new_variable("turn", Type::kIndex);
  const int label = Program::kPaused - static_cast<int>(builder.kernel().variables.size());
  std::set<int> scopes;
  const auto turn = std::make_shared<Block>(repeated(body, label, scopes, false));
  return leaves(*turn) ? Block{{Kind::kScope, nullptr, {}, turn, {}, label}} : *turn;
}

void keep_what_leads_to(Places& live, Block& block, bool repeats) {
  Pruner pruner(live);
  if (repeats) {
    pruner.mark_until_settled(block);
  } else {
    pruner.mark(block);
  }
  pruner.sweep(block);
}

}  // namespace cudr::compiler
