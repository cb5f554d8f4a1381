#include "compiler/gradient/activity.h"

#include <cudr/text.h>

#include "compiler/gradient/normal_form.h"
#include "compiler/ir/walk.h"

namespace cudr::compiler {
namespace {

using Kind = Statement::Kind;

constexpr Operation kChained = function("cudr::chained").with_slopes("a, b: b; a");

struct Link {
  Place from;
  Place to;
  const Statement* statement;
  const Operation* op;  // null for a plain copy
  std::size_t operand;
};

std::optional<Place> place_of(const Expr& x) {
  if (!is_continuous(x->type) || x->uniform) return std::nullopt;
  if (x->storage != nullptr) return Place(x->storage);
  return x->variable != nullptr ? std::optional(Place(x->variable)) : std::nullopt;
}

// Whatever a procedure or a reducer is given may reach all that it writes.
void link_opaque(const Statement& s, std::vector<Link>& links) {
  const Uses uses = own_uses(s);
  Places changed = uses.written;
  changed.add(uses.declared);
  const auto continuous = [](const Place& place) {
    return is_continuous(place.variable != nullptr ? place.variable->type : place.storage->type);
  };
  for (const Place& from : uses.read) {
    for (const Place& to : changed) {
      if (continuous(from) && continuous(to))
        links.push_back({from, to, &s, s.values.back()->op, 0});
    }
  }
}

void link(const Statement& s, std::vector<Link>& links) {
  if (s.values.empty() || s.body != nullptr) return;
  const Expr& x = s.values.back();
  if (x->op != nullptr && x->op->acts) return link_opaque(s, links);
  if ((s.variable == nullptr && target_of(s) == nullptr) || !is_continuous(x->type)) return;
  const Place to = s.variable != nullptr ? Place(s.variable) : Place(target_of(s));
  if (const auto from = place_of(x->is(op::kLoad) ? x->operands[0] : x))
    return links.push_back({*from, to, &s, nullptr, 0});
  for (std::size_t k = 0; k < x->operands.size(); ++k) {
    const auto from = place_of(x->operands[k]);
    if (from && passes_derivative(*x, k)) links.push_back({*from, to, &s, x->op, k});
  }
}

Places reached(const std::vector<Link>& links, const Place& start, bool goes_back) {
  std::unordered_multimap<const void*, const Link*> next;
  for (const Link& each : links) next.emplace((goes_back ? each.to : each.from).key(), &each);
  Places found;
  found.add(start);
  for (std::size_t k = 0; k < found.size(); ++k) {
    const auto [first, end] = next.equal_range(found[k].key());
    for (auto each = first; each != end; ++each)
      found.add(goes_back ? each->second->from : each->second->to);
  }
  return found;
}

[[noreturn]] void refuse_derivative(const Statement& s, std::string_view why) {
  refuse_at(s.site, concat(why, ", and its value depends on `wrt`"));
}

void require_slope(const Link& link) {
  const Statement& s = *link.statement;
  if (s.search != nullptr)
    refuse_derivative(s, concat("the steps of ", s.search, "() have no derivative"));
  if (link.op == nullptr) return;
  if (link.op->slopes.empty()) refuse_derivative(s, "it has no derivative");
  if (slope_formula(*link.op, link.operand) == "NA") {
    refuse_at(s.site, concat("it has no derivative in `", operand_name(*link.op, link.operand),
                             "`, which depends on `wrt`"));
  }
}

}  // namespace

bool passes_derivative(const Term& x, std::size_t k) {
  return x.op->slopes.empty() || slope_formula(*x.op, k) != "0";
}

Places active_places(const Block& code, const Place& from, const Place& to) {
  std::vector<Link> links;
  any_statement(code, [&](const Statement& s) { return link(s, links), false; });
  const Places varied = reached(links, from, false);
  const Places useful = reached(links, to, true);
  any_statement(code, [&](const Statement& s) {
    if (s.kind == Kind::kRun && s.values[0]->is(op::kRequireFixed) &&
        varied.meets(own_uses(s).read))
      refuse_at(s.site, "its draws have no derivative in a parameter that depends on `wrt`");
    return false;
  });
  Places active;
  active.add(from);
  active.add(to);
  for (const Link& each : links) {
    if (!varied.has(each.from) || !useful.has(each.to)) continue;
    require_slope(each);
    active.add(each.from);
    active.add(each.to);
  }
  return active;
}

Expr sum_of(const Expr& total, const Expr& part) {
  if (total->is_constant(0)) return part;
  if (!part->is(op::kMultiply)) return operation(Type::kDouble, op::kAdd, {total, part});
  return operation(Type::kDouble, op::kMultiplyAdd, {part->operands[0], part->operands[1], total});
}

Expr chained(const Builder& builder, const Expr& derivative, const Expr& slope) {
  if (slope->is_constant(1)) return derivative;
  if (slope->is_constant(-1)) return operation(Type::kDouble, op::kNegate, {derivative});
  if (slope->is(op::kSelect) && slope->operands[1]->is_constant() &&
      slope->operands[2]->is_constant()) {
    return select(slope->operands[0], chained(builder, derivative, slope->operands[1]),
                  chained(builder, derivative, slope->operands[2]));
  }
  // NVRTC drops an addition of -0, but must keep one of +0.
  if (slope->is_constant(0)) return constant(Type::kDouble, -0.0);
  const auto is_plain = [](const Expr& x) {
    return x->is_constant() && std::isfinite(x->value) && x->value != 0;
  };
  const bool guards = builder.guards_zeros && !is_plain(slope) && !is_plain(derivative);
  return operation(Type::kDouble, guards ? kChained : op::kMultiply, {derivative, slope});
}

}  // namespace cudr::compiler
