#include "compiler/ir/operation.h"

#include <map>
#include <tuple>

namespace cudr::compiler {
namespace {

std::string_view part(std::string_view text, char separator, std::size_t k) {
  for (; k > 0; --k) text.remove_prefix(std::min(text.find(separator), text.size() - 1) + 1);
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find(separator));
}

}  // namespace

const Operation& row_for(const Operation& row) {
  using Key = std::tuple<std::string, std::string, Operation::Form, bool, bool>;
  static auto& rows = *new std::map<Key, Operation>();
  auto& [key, kept] =
      *rows.try_emplace(Key(row.name, row.slopes, row.form, row.warns, row.acts), row).first;
  kept.name = std::get<0>(key);
  kept.slopes = std::get<1>(key);
  return kept;
}

std::string_view operand_name(const Operation& op, std::size_t k) {
  return part(part(op.slopes, ':', 0), ',', k);
}

std::string_view slope_formula(const Operation& op, std::size_t k) {
  return part(part(op.slopes, ':', 1), ';', k);
}

}  // namespace cudr::compiler
