// Translations, each with the conditions under which it can be used again.
#pragma once

#include <map>

#include "compiler/ir/print.h"
#include "compiler/plan/object.h"
#include "compiler/translate/translator.h"
#include "module/launch/launch.h"

namespace cudr::compiler {

// Answers the translator's questions from R's environments, and keeps what it found.
class Resolver final : public Outside {
 public:
  explicit Resolver(SEXP environment) : environment_(environment) {}

  // With `as_array`, even a single number counts as a vector.
  void give(Item item, std::string name, bool as_array = false);
  Found resolve(const Lookup& lookup) override;
  double resident_threads() const override;
  // Forgets all that was not given.
  void rewind();

  // Whether a kernel may write to the item's own memory, if it changes the variable.
  bool is_expendable(const Object& item) const;

  // A symbol, and the environment in which it was looked up.
  using Place = std::pair<SEXP, SEXP>;

  Items items;
  std::vector<Lookup> given;
  // Items whose variable is their only holder.
  std::vector<std::weak_ptr<Object>> expendable;
  // The variables that were arrays, or had one as a field.
  std::vector<Place> arrays_found;

 private:
  Item find(const Lookup& lookup);
  Item variable(const Lookup& lookup, SEXP environment);
  Item field(const Lookup& lookup);
  Item value_found(SEXP value, Place place);
  Found add(Item item, const std::string& name, bool as_array);

  SEXP environment_;
  // For each item that was looked up, the variable that it is or is a field of.
  std::vector<Place> places_;
};

struct Compiled {
  Source source;
  Device* device = nullptr;
  std::shared_ptr<Function> function;
};

struct Variant {
  std::vector<Lookup> lookups;
  std::unique_ptr<Kernel> kernel;
  std::map<Cares, Compiled> by_care;  // keyed by Verdict::care
  bool is_single = false;
  double room = 0;  // what its last launch needed: see Kernel::room

  // Of a fused operation's result.
  Type type = Type::kLogical;
  Expr length;
  std::vector<Expr> dims;
  Value::Cost cost = Value::Cost::kLoad;
  std::optional<Source> printed;
  // Where a pass stores the values that it keeps, and its job's results.
  std::vector<const Storage*> kept;
  std::vector<const Storage*> outputs;
};

class Variants {
 public:
  using Job = FunctionRef<void(Translator&, Variant&)>;

  // A translation that fits what `resolver` finds now; it is made by `job` if need be.
  std::shared_ptr<Variant> find(Resolver& resolver, Job job);

 private:
  std::vector<std::shared_ptr<Variant>> variants_;
};

}  // namespace cudr::compiler
