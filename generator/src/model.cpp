#include "model.h"

#include "text.h"

namespace cudr::gen {
namespace {

std::string beside(const std::string& type, const std::string& declarator) {
  const size_t stars = std::min(declarator.find_first_not_of('*'), declarator.size());
  const std::string rest = declarator.substr(stars);
  const bool tight = rest.empty() || rest[0] == ' ' || (rest[0] == '(' && rest[1] != '*');
  return type + declarator.substr(0, stars) + (tight ? "" : " ") + rest;
}

std::string grouped(const std::string& declarator) {
  return starts_with(declarator, "*") ? "(" + declarator + ")" : declarator;
}

}  // namespace

std::string spell(const Type& type, const std::string& name) {
  switch (type.kind) {
    case Type::kConst:
      if (type.target->kind != Type::kPointer) return "const " + spell(*type.target, name);
      return spell(*type.target, beside(" const", name));
    case Type::kPointer:
      return spell(*type.target, "*" + name);
    case Type::kArray:
      return spell(*type.target, fmt::format("{}[{}]", grouped(name), type.length));
    case Type::kFunction: {
      Strings parameters;
      for (const Member& m : type.members) parameters.push_back(spell(*m.type, m.name));
      if (type.is_variadic) parameters.emplace_back("...");
      return spell(*type.target, grouped(name) + "(" + join(parameters) + ")");
    }
    case Type::kStruct:
      return beside("struct " + type.name, name);
    case Type::kUnion:
      return beside("union " + type.name, name);
    default:
      return beside(type.name, name);
  }
}

bool same_type(const Type& first, const Type& second) {
  const Type& a = first.bare();
  const Type& b = second.bare();
  if (a.kind != b.kind || a.size != b.size) return false;
  if (a.is_record() || a.kind == Type::kEnum) return &a == &b;
  if (a.target != nullptr && !same_type(*a.target, *b.target)) return false;
  return std::equal(a.members.begin(), a.members.end(), b.members.begin(), b.members.end(),
                    [](const Member& x, const Member& y) { return same_type(*x.type, *y.type); });
}

}  // namespace cudr::gen
