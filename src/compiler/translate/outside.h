// How the translator learns about names that a loop does not define. It asks only for what kind of
// thing each is, and the kernel serves for as long as the answers stay the same.
#pragma once

#include "compiler/translate/value.h"

namespace cudr::compiler {

struct Found {
  static constexpr int kScalar = -1;

  Value::Kind kind = Value::Kind::kAbsent;  // kUnset: something that loops cannot use
  Type type = Type::kLogical;
  int rank = kScalar;     // the number of dims; 0 for a plain vector
  unsigned labelled = 0;  // a bit for each axis that has names
  bool is_factor = false;
  bool is_constant = false;
  // A function that was made in the loop's own function, or an absent name that is to be looked up
  // there.
  bool in_frame = false;
  bool is_cudrs = false;  // a function of cudr's own
  std::string text;
  const Builtin* builtin = nullptr;
  Tree function;

  bool operator==(const Found& other) const {
    return kind == other.kind && type == other.type && rank == other.rank &&
           labelled == other.labelled && is_factor == other.is_factor &&
           is_constant == other.is_constant && in_frame == other.in_frame && text == other.text &&
           builtin == other.builtin && function == other.function;
  }
};

struct Lookup {
  enum class Mode : unsigned char {
    kGiven,  // supplied by the caller, not looked up
    kVariable,
    kArray,  // a variable, as an array even if it has one element
    kFunction,
    kField,        // parent$name
    kElement,      // parent[["name"]]
    kPart,         // parent["name"]
    kFrameColumn,  // what parent[i, "name"] takes its elements from
    kLevel,        // the code of the level `name` in the factor `parent`, or 0
    kQuery,        // name(parent), for a function such as nrow()
    kExported,     // "package::name"
    kInternal,     // a function of cudr's
    kDerived,      // what cudr's function `name` makes of `parent` and `argument`
    kRoom,         // see Kernel::room
  };
  static constexpr int kFrame = -1;

  Mode mode;
  std::string name;
  // The lookup of the list that holds the field, or of the function in whose environment to look.
  int parent = kFrame;
  Found found{};
  std::string argument{};
  mutable void* symbol = nullptr;  // for the use of Outside
};

class Outside {
 public:
  virtual ~Outside() = default;
  // Looks it up, and adds an entry to `inputs`.
  virtual Found resolve(const Lookup& lookup) = 0;

  // As many as fill the device.
  virtual double resident_threads() const = 0;

  Inputs inputs;
  bool is_single = false;  // see precision.h
};

}  // namespace cudr::compiler
