#include "compiler/ir/operation.h"

#include <map>
#include <tuple>

namespace cudr::compiler {

const Operation& row_for(const Operation& row) {
  using Key = std::tuple<std::string, Operation::Form, bool, bool>;
  static auto& rows = *new std::map<Key, Operation>();
  auto& [key, kept] = *rows.try_emplace(Key(row.name, row.form, row.warns, row.acts), row).first;
  kept.name = std::get<0>(key);
  return kept;
}

}  // namespace cudr::compiler
