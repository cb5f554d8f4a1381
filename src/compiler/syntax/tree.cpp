#include "compiler/syntax/tree.h"

#include <cudr/error.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace cudr::compiler {
namespace {

using Kind = Node::Kind;

void collect_assigned(const Node& node, bool outside, Assigned& assigned) {
  if (!node.is(Kind::kCall)) return;
  if (outside ? node.calls("<<-", 2) : node.is_assignment() || node.calls("for", 3)) {
    (node[0].is(Kind::kCall) ? assigned.part : assigned.whole)
        .insert(assigned_variable(node[0]).text);
  }
  for (const Branch& argument : node.arguments)
    collect_assigned(*argument.value, outside, assigned);
}

// Walks code backwards, keeping the names whose present value may yet be read.
class Liveness {
 public:
  // Without `notes`, it only finds what is read first.
  explicit Liveness(LaterReads* notes) : notes_(notes) {}

  void visit(const Node& node, Names& live) {
    if (notes_ != nullptr && node.is(Kind::kCall))
      notes_->after_calls[&node].insert(live.begin(), live.end());
    if (node.calls("for")) open_loops_.push_back(&node);
    visit_parts(node, live);
    if (node.calls("for")) open_loops_.pop_back();
  }

 private:
  void visit_parts(const Node& node, Names& live) {
    if (node.is(Kind::kName)) live.insert(node.text);
    if (node.is(Kind::kFunction)) visit_function(node, live);
    if (!node.is(Kind::kCall)) return;
    if (node.is_assignment() && !node[0].is(Kind::kCall)) {
      live.erase(node[0].text);
      visit(node[1], live);
    } else if (node.calls("for", 3) || node.calls("while", 2) || node.calls("repeat", 1)) {
      visit_loop(node, live);
    } else if (node.calls("if", 3)) {
      Names otherwise = live;
      visit(node[1], live);
      visit(node[2], otherwise);
      live.merge(otherwise);
      visit(node[0], live);
    } else if (node.calls("break") || node.calls("next")) {
      live.insert(around_loop_.begin(), around_loop_.end());
    } else if (node.calls("$", 2)) {
      visit(node[0], live);
    } else {
      visit_call(node, live);
    }
  }

  void visit_call(const Node& call, Names& live) {
    for (auto argument = call.arguments.rbegin(); argument != call.arguments.rend(); ++argument) {
      const Node& operand = *argument->value;
      const bool may_assign = operand.is_assignment() || operand.calls("{") || operand.calls("if");
      if (call.calls("{") || !may_assign) {
        visit(operand, live);
      } else {
        visit_optional(operand, live);
      }
    }
    if (!call.head->is(Kind::kName)) visit(*call.head, live);
  }

  void visit_optional(const Node& node, Names& live) {
    Names within = live;
    visit(node, within);
    live.merge(within);
  }

  void visit_function(const Node& function, Names& live) {
    Names free = read_first(*function.head);
    for (const Branch& formal : function.arguments) free.merge(read_first(*formal.value));
    for (const Branch& formal : function.arguments) free.erase(formal.name);
    if (notes_ != nullptr) notes_->by_functions.emplace_back(free, open_loops_);
    live.merge(free);
  }

  void visit_loop(const Node& loop, Names& live) {
    const Node& body = loop[loop.arguments.size() - 1];
    Names next = read_first(body);
    if (loop.calls("for")) next.erase(loop[0].text);
    if (loop.calls("while")) next.merge(read_first(loop[0]));
    live.merge(next);
    if (notes_ != nullptr) {
      Names within = live;
      const Names outer = std::exchange(around_loop_, live);
      visit(body, within);
      around_loop_ = outer;
    }
    if (loop.calls("for")) visit(loop[1], live);
  }

  LaterReads* notes_;
  Names around_loop_;
  std::vector<const Node*> open_loops_;
};

class Matcher {
 public:
  Matcher(const std::vector<Branch>& formals, const std::vector<std::string>& names)
      : formals_(formals), names_(names), used_(names.size()) {
    result_.formals.assign(formals.size(), -1);
    while (dots_ < formals.size() && formals[dots_].name != "...") ++dots_;
  }

  Matching match() {
    by_name(formals_.size(), false);
    by_name(dots_, true);
    std::size_t formal = 0;
    for (std::size_t argument = 0; argument < names_.size(); ++argument) {
      if (used_[argument]) continue;
      while (formal < dots_ && result_.formals[formal] >= 0) ++formal;
      if (names_[argument].empty() && formal < dots_) {
        result_.formals[formal] = static_cast<int>(argument);
      } else if (dots_ < formals_.size()) {
        result_.dots.push_back(static_cast<int>(argument));
      } else {
        result_.problem = names_[argument].empty()
                              ? "it has too many arguments"
                              : concat("the argument `", names_[argument], "` is not supported");
      }
    }
    return result_;
  }

 private:
  void by_name(std::size_t limit, bool partly) {
    for (std::size_t argument = 0; argument < names_.size(); ++argument) {
      const std::string& name = names_[argument];
      if (name.empty() || used_[argument]) continue;
      for (std::size_t formal = 0; formal < limit; ++formal) {
        const std::string& full = formals_[formal].name;
        if (partly ? !starts_with(full, name) || result_.formals[formal] >= 0 : full != name) {
          continue;
        }
        if (used_[argument] || result_.formals[formal] >= 0) {
          result_.problem = concat("the argument name `", name, "` is ambiguous");
        }
        result_.formals[formal] = static_cast<int>(argument);
        used_[argument] = true;
      }
    }
  }

  const std::vector<Branch>& formals_;
  const std::vector<std::string>& names_;
  std::vector<bool> used_;
  std::size_t dots_ = 0;
  Matching result_;
};

}  // namespace

void refuse_at(const Node* node, std::string_view why) {
  const std::string subject = node == nullptr ? "this" : concat("`", quote(*node), "`");
  cudr::fail(kTranslateError, "Cannot run ", subject, " on the device: ", why, ".");
}

std::string reason_in(const std::string& refusal) {
  std::size_t start = 0;
  for (const std::string_view mark : {" on the device: ", "` in parallel: "}) {
    if (const std::size_t place = refusal.find(mark); place != std::string::npos)
      start = place + mark.size();
  }
  return refusal.substr(start, refusal.size() - start - (ends_with(refusal, ".") ? 1 : 0));
}

const Node& bare(const Node& node) {
  return node.calls("(", 1) || node.calls("{", 1) ? bare(node[0]) : node;
}

std::vector<const Node*> statements_of(const Node& body) {
  if (!body.calls("{")) return {&body};
  std::vector<const Node*> statements;
  for (const Branch& statement : body.arguments) statements.push_back(statement.value.get());
  return statements;
}

bool same(const Node& first, const Node& second) {
  const Node& a = bare(first);
  const Node& b = bare(second);
  if (a.kind != b.kind || a.is(Kind::kOther) || a.text != b.text || a.type != b.type) return false;
  if (std::memcmp(&a.number, &b.number, sizeof a.number) != 0) return false;
  if (std::memcmp(&a.imaginary, &b.imaginary, sizeof a.imaginary) != 0) return false;
  if (a.head != nullptr && !same(*a.head, *b.head)) return false;
  return std::equal(a.arguments.begin(), a.arguments.end(), b.arguments.begin(), b.arguments.end(),
                    [](const Branch& x, const Branch& y) {
                      return x.name == y.name && same(*x.value, *y.value);
                    });
}

const Node& assigned_variable(const Node& target) {
  return target.is(Kind::kCall) && !target.arguments.empty() ? assigned_variable(target[0])
                                                             : target;
}

const Node* find_assignment(const Node& node, std::string_view name) {
  if (!node.is(Kind::kCall)) return nullptr;
  if ((node.is_assignment() || node.calls("for", 3)) && assigned_variable(node[0]).text == name) {
    return &node;
  }
  for (const Branch& argument : node.arguments) {
    if (const Node* found = find_assignment(*argument.value, name)) return found;
  }
  return nullptr;
}

int count_mentions(const Node& node, std::string_view name) {
  int count = node.is_name(name) ? 1 : 0;
  if (node.head != nullptr) count += count_mentions(*node.head, name);
  for (const Branch& argument : node.arguments) count += count_mentions(*argument.value, name);
  return count;
}

bool calls_any(const Node& node, const Names& functions) {
  if (node.is(Kind::kCall) && functions.count(node.text) != 0) return true;
  if (node.head != nullptr && calls_any(*node.head, functions)) return true;
  return std::any_of(node.arguments.begin(), node.arguments.end(),
                     [&](const Branch& argument) { return calls_any(*argument.value, functions); });
}

const Node* switch_case(const Node& call, std::string_view choice) {
  const Node* fallback = nullptr;
  bool matched = false;
  for (std::size_t k = 1; k < call.arguments.size(); ++k) {
    matched |= call.arguments[k].name == choice;
    if (matched && !call[k].is(Kind::kEmpty)) return &call[k];
    if (call.arguments[k].name.empty()) fallback = &call[k];
  }
  return matched ? nullptr : fallback;
}

std::string failed_claim(const Branch& claim, bool is_single) {
  if (!claim.name.empty()) return claim.name;
  return quote(*claim.value) + (is_single ? " is not TRUE" : " are not all TRUE");
}

Names Assigned::all() const {
  Names names = whole;
  names.insert(part.begin(), part.end());
  return names;
}

Assigned assigned_in(const Node& node) {
  Assigned assigned;
  collect_assigned(node, false, assigned);
  return assigned;
}

Assigned assigned_outside(const Node& node) {
  Assigned assigned;
  collect_assigned(node, true, assigned);
  return assigned;
}

bool is_discarded(const Node& body, const Node& call) {
  if (!body.is(Kind::kCall)) return false;
  for (std::size_t k = 0; k < body.arguments.size(); ++k) {
    const Node& part = body[k].calls("invisible", 1) ? body[k][0] : body[k];
    if (&part == &call) return body.calls("{") && k + 1 < body.arguments.size();
    if (is_discarded(part, call)) return true;
  }
  return false;
}

Names read_first(const Node& node) {
  Names live;
  Liveness(nullptr).visit(node, live);
  return live;
}

bool surely_reads(const Node& node, std::string_view name) {
  if (!node.is(Kind::kCall)) return count_mentions(node, name) != 0;
  if (node.calls("missing") || node.calls("suppressWarnings") || node.arguments.empty())
    return false;
  if (node.calls("if", 3) || node.calls("ifelse", 3))
    return surely_reads(node[0], name) ||
           (surely_reads(node[1], name) && surely_reads(node[2], name));
  if (node.calls("if") || node.calls("&&") || node.calls("||") || node.calls("switch"))
    return surely_reads(node[0], name);
  for (const Branch& argument : node.arguments) {
    if (surely_reads(*argument.value, name)) return true;
    if (node.calls("{") && calls_any(*argument.value, {"return"})) return false;
  }
  return false;
}

Names carried_by(const Node& loop) {
  const Names assigned = assigned_in(loop).whole;
  Names carried;
  for (const std::string& name : read_first(loop)) {
    if (assigned.count(name) != 0) carried.insert(name);
  }
  return carried;
}

LaterReads::LaterReads(const Node& body) {
  Names live;
  Liveness(this).visit(body, live);
}

Names LaterReads::after(const Node& call) const {
  const auto found = after_calls.find(&call);
  Names names = found == after_calls.end() ? Names() : found->second;
  // A function may be called at any later time, unless it is made within this loop: no function
  // outlasts that on the device.
  for (const auto& [free, loops] : by_functions) {
    if (std::count(loops.begin(), loops.end(), &call) == 0) names.insert(free.begin(), free.end());
  }
  return names;
}

Matching match_arguments(const std::vector<Branch>& formals,
                         const std::vector<std::string>& names) {
  return Matcher(formals, names).match();
}

std::vector<std::string> argument_names(const Node& call) {
  std::vector<std::string> names;
  for (const Branch& argument : call.arguments) names.push_back(argument.name);
  return names;
}

bool has_named_arguments(const Node& call) { return !join(argument_names(call), "").empty(); }

}  // namespace cudr::compiler
