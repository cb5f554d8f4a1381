// The variables of one running function. R's values live in its R environment. The others live in
// cells, which R sees as active bindings, so they are downloaded only if R code reads them.
#pragma once

#include "compiler/plan/object.h"

namespace cudr::compiler {

class Cell;

class Frame {
 public:
  Frame(SEXP environment, SEXP enclosure, const Node& function);
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame();

  static Frame* innermost();
  // The running frame whose environment that is, or null.
  static Frame* of(SEXP environment);
  // Evaluates R code, which may see the variables of any running frame.
  static SEXP evaluate_in_r(SEXP code, SEXP environment);
  // Gives the warnings that are owed, so that a handler that is set up later does not get them.
  static void give_warnings();
  // What a symbol stands for, seen from an environment. Raises R's error if there is nothing.
  static Item get(SEXP symbol, SEXP environment);
  static bool exists(SEXP symbol, SEXP environment);
  // The same for a symbol that is called.
  static SEXP function_named(SEXP symbol, SEXP environment);

  SEXP environment() const { return environment_; }
  const Node& function() const { return function_; }

  void set(SEXP symbol, Item item);
  // Drops the variable's cell, for R to hold it.
  void forget(SEXP symbol);
  // An argument or a default, for set(). It is evaluated in this frame when it is first read.
  Item promise(const Node& code) const;
  // Null if the variable is not in a cell.
  Item in_cell(SEXP symbol) const;
  bool is_missing(SEXP symbol) const;
  // Whether `code` is an argument that was left out and has no default.
  bool lacks(const Node& code) const;
  // Gives cells to those arguments among the names in `code` that are arrays, if there are any.
  bool adopt_arrays(const Node& code);
  // R may run that code later, and is then to see values in the place of arrays.
  void note_closure(const Node& code);
  // Ends the chains that an iteration has left, so that each iteration uses the same kernels.
  void compute_carried(const Names& carried);
  // Computes what nothing has used but might warn, or lets R see it if the frame may be kept.
  void close();

  bool has_array_argument = false;
  bool may_be_kept = false;  // by a closure, say, after the call
  // Of a helper; R itself keeps track of these for the outermost function.
  bool is_helper = false;
  Root stands_for;  // of a macro: the call that messages should quote
  std::vector<SEXP> left_out;
  Item dots;

 private:
  void expose();
  void forget_removed();
  void compute_from_captured();
  // Like in_cell(), but evaluates a promise.
  Item forced(SEXP symbol);
  // True once for an argument of the outermost function that was left out.
  bool is_first_sight(SEXP symbol);
  // Null if the symbol is not a formal.
  const Node* default_of(SEXP symbol) const;

  SEXP environment_;
  const Node& function_;
  Frame* enclosing_;
  Frame* caller_;
  std::set<const Node*> closures_;
  std::vector<SEXP> seen_by_r_;  // formals whose defaults R may have evaluated
  std::vector<std::pair<SEXP, std::shared_ptr<Cell>>> cells_;
};

}  // namespace cudr::compiler
