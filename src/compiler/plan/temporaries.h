// What a region gives to R inside gpu_function(): a device vector with no class, which never
// changes. Once R has read all of one, it is an ordinary vector.
#pragma once

#include <cudr/function_ref.h>

#include "compiler/plan/object.h"

namespace cudr::compiler {

class Temporary final : public Contents {
 public:
  explicit Temporary(Item item)
      : Contents(item->masked != nullptr ? kUnknownLength : item->shape.length),
        item_(std::move(item)) {}

  const Item& item() const { return item_; }

  std::size_t find_length() override;
  std::shared_ptr<Contents> alias() override;
  void* ready_values(bool /*writable*/) noexcept override { return nullptr; }
  void* values(bool writable) override;
  const Array* source() override;
  SEXP saved_state() override { return nullptr; }

  // Code that cudr does not know may have put it where it outlives the call.
  bool may_be_kept = false;

 private:
  Item item_;
  // R copies a vector in order to change it.
  bool is_rs_copy_ = false;
};

// Null for any other value.
Temporary* temporary_of(SEXP value);

// The item as an R value: its own if it has one or is a single number that need not stay on the
// device, and otherwise a temporary.
SEXP expose(const Item& item);

// Whether one variable alone holds the temporary, so that an assignment to it may reuse its memory.
bool is_unshared_temporary(SEXP value);

// Keeps track of the temporaries that are made within its scope. R's collector would be late in
// giving back their memory.
class Temporaries {
 public:
  Temporaries();
  Temporaries(const Temporaries&) = delete;
  Temporaries& operator=(const Temporaries&) = delete;
  ~Temporaries();

  // A place in the order in which they are made.
  std::size_t mark() const { return made_.size(); }
  // Releases those since `mark` that no R object refers to. R must not be in the middle of an
  // expression that has one of them as a value.
  void release_unreferenced(std::size_t mark);

  bool has_any() const;
  // Computes the latest pending ones that the rule picks.
  static void compute_those(FunctionRef<bool(const Item&)> rule);
  // Runs code that cudr does not know, and sets `may_be_kept` on each temporary that gains a
  // holder. With `stores`, as for assign(), it sets it on all of them.
  void watch(bool stores, FunctionRef<void()> code);
  // Downloads those that `root` leads to, without entering the environment `boundary`.
  static void make_ordinary(SEXP root, SEXP boundary);
  // For a scope that gives `result` to the one around it, which then looks after what it holds.
  void pass_on(SEXP result);
  // Gives the warnings that the rest owe, and releases them if nothing can read them any more.
  void finish(bool are_dead);

 private:
  friend SEXP expose(const Item& item);

  Temporaries* outer_;
  std::vector<std::weak_ptr<Temporary>> made_;
};

}  // namespace cudr::compiler
