#include "compiler/ir/dependence.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compiler/ir/linear.h"

namespace cudr::compiler {
namespace {

// Far enough to stand for "any", near enough to keep products finite.
constexpr Interval kAnything = {-1e30, 1e30};

// Tries to show that two accesses meet only within one iteration of a team.
class Pair {
 public:
  Pair(const Team& team, bool within_block, const Inputs& inputs, const Variable* key)
      : team_(team), within_block_(within_block), inputs_(inputs), key_(key) {}

  bool is_safe(const Expr& a, const Expr& b) {
    // What one subscript settles can unlock another.
    for (int pass = 0; pass < 2; ++pass) {
      if (never_equal(a, b) || is_settled()) return true;
      undo_divisions();
      if (is_settled()) return true;
    }
    return false;
  }

 private:
  // factor * (an unknown within `range`), which may be the distance between two iterations.
  struct Unknown {
    double factor;
    Interval range;
    const Variable* counter;
  };

  bool is_settled() const {
    return std::all_of(team_.counters.begin(), team_.counters.end(), [&](const Counter& counter) {
      return is_equal(counter.variable) ||
             (key_ != nullptr && counter.element == key_ && is_equal(key_)) ||
             (counter.count->uniform && host_value(counter.count, inputs_) <= 1);
    });
  }

  // Equal remainders mean equal dividends if the quotients are equal too, or the dividends close.
  void undo_divisions() {
    for (const Variable* rest : std::vector(equal_)) {
      if (!rest->is_remainder) continue;
      const auto range = whole_range(rest->dividend, inputs_);
      const auto is_its_quotient = [&](const Variable* other) {
        return !other->is_remainder && same(other->dividend, rest->dividend) &&
               same(other->divisor, rest->divisor);
      };
      if ((range && range->high - range->low < host_value(rest->divisor, inputs_)) ||
          std::any_of(equal_.begin(), equal_.end(), is_its_quotient)) {
        never_equal(rest->dividend, rest->dividend);
      }
    }
  }

  bool is_equal(const Variable* variable) const {
    return (within_block_ && !variable->per_thread) ||
           std::count(equal_.begin(), equal_.end(), variable) != 0;
  }

  bool never_equal(const Expr& a, const Expr& b) {
    if (a->meaning == Meaning::kOffset && b->meaning == Meaning::kOffset &&
        same(a->operands[1], b->operands[1])) {
      return never_equal(a->operands[0], b->operands[0]) ||
             never_equal(a->operands[2], b->operands[2]);
    }
    Linear first{0, {}, key_};
    Linear second = first;
    if (!add_linear(a, 1, inputs_, first) || !add_linear(b, 1, inputs_, second)) return false;
    return has_no_solution(unknowns_of(first, second), first.constant - second.constant);
  }

  std::vector<Unknown> unknowns_of(const Linear& first, const Linear& second) const {
    std::vector<const Variable*> variables;
    for (const Linear* side : {&first, &second}) {
      for (const Linear::Part& part : side->parts) {
        if (std::count(variables.begin(), variables.end(), part.variable) == 0) {
          variables.push_back(part.variable);
        }
      }
    }
    std::vector<Unknown> unknowns;
    for (const Variable* variable : variables) {
      const Interval range = range_of(*variable);
      const double a = first.factor_of(variable);
      const double b = second.factor_of(variable);
      if (is_equal(variable)) {
        include({a - b, range, nullptr}, unknowns);
      } else if (a == b) {
        include({a, {range.low - range.high, range.high - range.low}, variable}, unknowns);
      } else {
        include({a, range, nullptr}, unknowns);
        include({-b, range, nullptr}, unknowns);
      }
    }
    return unknowns;
  }

  Interval range_of(const Variable& variable) const {
    return variable_range(variable, inputs_).value_or(kAnything);
  }

  // Keeps factors positive, distinct and in falling order.
  static void include(Unknown unknown, std::vector<Unknown>& unknowns) {
    if (unknown.factor == 0) return;
    if (unknown.factor < 0) {
      unknown = {-unknown.factor, {-unknown.range.high, -unknown.range.low}, unknown.counter};
    }
    auto place = unknowns.begin();
    while (place != unknowns.end() && place->factor > unknown.factor) ++place;
    if (place == unknowns.end() || place->factor < unknown.factor) {
      unknowns.insert(place, unknown);
      return;
    }
    const auto is_fixed = [](const Unknown& u) { return u.range.low == 0 && u.range.high == 0; };
    place->counter = is_fixed(*place)    ? unknown.counter
                     : is_fixed(unknown) ? place->counter
                                         : nullptr;
    place->range = {place->range.low + unknown.range.low, place->range.high + unknown.range.high};
  }

  // Solves sum + constant = 0 from the largest factor down, as one reads off the digits of a
  // number. It gives up at the first unknown that could take more than one value.
  bool has_no_solution(const std::vector<Unknown>& unknowns, double constant) {
    for (auto top = unknowns.begin(); top != unknowns.end(); ++top) {
      auto divisor = static_cast<Count>(top->factor);
      Interval rest = {constant, constant};
      for (auto lower = top + 1; lower != unknowns.end(); ++lower) {
        rest = {rest.low + lower->factor * lower->range.low,
                rest.high + lower->factor * lower->range.high};
        divisor = std::gcd(divisor, static_cast<Count>(lower->factor));
      }
      const double low = std::max(top->range.low, std::ceil(-rest.high / top->factor));
      const double high = std::min(top->range.high, std::floor(-rest.low / top->factor));
      if (low > high || std::fmod(constant, static_cast<double>(divisor)) != 0) return true;
      if (low < high) return false;
      if (low == 0 && top->counter != nullptr) equal_.push_back(top->counter);
      constant += top->factor * low;
    }
    return constant != 0;
  }

  const Team& team_;
  bool within_block_;
  const Inputs& inputs_;
  const Variable* key_;  // differs between any two iterations of the outermost loop
  std::vector<const Variable*> equal_;
};

void analyse_team(const Kernel& kernel, int number, const Inputs& inputs, const Variable* key,
                  Verdict& verdict) {
  const bool within_block = number >= 0;
  const Team& team = within_block ? kernel.teams[number] : kernel.grid;
  const auto counts = [&](const Access& access) {
    return access.storage->written &&
           (within_block ? access.team == number
                         : access.storage->space != Storage::Space::kShared);
  };
  const auto& accesses = kernel.accesses;
  for (std::size_t i = 0; i < accesses.size(); ++i) {
    const Access& a = accesses[i];
    if (a.kind == Access::Kind::kRead || !counts(a)) continue;
    for (std::size_t j = 0; j < accesses.size(); ++j) {
      const Access& b = accesses[j];
      if (b.storage != a.storage || !counts(b) || (j < i && b.kind != Access::Kind::kRead))
        continue;
      const bool commute = a.kind >= Access::Kind::kIncrement && b.kind == a.kind;
      if ((team.promised && !commute) ||
          Pair(team, within_block, inputs, key).is_safe(a.position, b.position)) {
        continue;
      }
      if (!commute && !kernel.by_blocks) {
        verdict.write = &a;
        verdict.other = &b;
        return;
      }
      const Care care = commute ? kAtomic : within_block ? kCheckThreads : kCheckBlocks;
      verdict.care[i] |= care;
      verdict.care[j] |= care;
    }
  }
}

// Atomics on a few cells queue up, so each block keeps totals of its own for short targets.
void choose_tallies(const Kernel& kernel, const Inputs& inputs, Verdict& verdict) {
  constexpr double kFewestIterations = 32768;
  constexpr int kMostTallies = 4;
  if (kernel.by_blocks || !has_care(verdict, kAtomic) ||
      iterations_of(kernel, inputs) < kFewestIterations)
    return;
  int tallies = 0;
  for (const Storage& storage : kernel.storages) {
    if (storage.space != Storage::Space::kInput || inputs[storage.input].length > kTallyCells)
      continue;
    Cares care = verdict.care;
    bool suits = storage.type != Type::kComplex;
    for (std::size_t k = 0; k < care.size(); ++k) {
      if (kernel.accesses[k].storage != &storage) continue;
      suits &= kernel.accesses[k].kind == Access::Kind::kIncrement && (care[k] & kAtomic) != 0;
      care[k] |= kTallied;
    }
    if (suits && care != verdict.care && ++tallies <= kMostTallies) verdict.care = care;
  }
}

}  // namespace

bool has_care(const Verdict& verdict, Care care) {
  return std::any_of(verdict.care.begin(), verdict.care.end(),
                     [&](unsigned char bits) { return (bits & care) != 0; });
}

Verdict analyse_dependence(const Kernel& kernel, const Inputs& inputs, bool is_distinct) {
  const Variable* key = is_distinct ? kernel.grid.counters[0].element : nullptr;
  Verdict verdict{Cares(kernel.accesses.size(), 0)};
  for (int team = -1; team < static_cast<int>(kernel.teams.size()); ++team) {
    analyse_team(kernel, team, inputs, key, verdict);
  }
  if (verdict.write == nullptr) choose_tallies(kernel, inputs, verdict);
  return verdict;
}

}  // namespace cudr::compiler
