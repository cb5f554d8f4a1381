// An R value as the translator sees it. A vector is a rule from a position to an element, so
// operations on vectors fuse, and memory is used only where materialize() asks for it.
#pragma once

#include <functional>

#include "compiler/ir/builder.h"

namespace cudr::compiler {

struct Builtin;
struct Scope;

struct Value {
  enum class Kind : unsigned char {
    kAbsent,  // an argument that was left out
    kNull,
    kData,
    kString,
    kText,  // strings that may vary: see text.h
    kFunction,
    kList,  // see lists.h
    // fields[0], unless fields[1] is true. Then it is NULL, or a failure of the class `text`.
    kOptional,
    kUnset,  // a variable that cannot be read here, for the reason in `text`
  };
  // What computing an element again would cost.
  enum class Cost : unsigned char { kLoad, kArithmetic, kLoop };
  // Emits what it needs at the builder's present place. The position is from 0, and in range.
  using Element = std::function<Expr(const Expr& position)>;
  using Item = std::function<Value(const Expr& position)>;

  // Out of line, because they are long and nearly every function needs them.
  Value();
  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  Kind kind = Kind::kAbsent;
  Type type = Type::kLogical;
  Expr scalar;  // set if there is certainly one element
  Element element;
  Expr length;
  Expr capacity;  // a uniform bound on the length, or null
  std::vector<Expr> dims;
  Cost cost = Cost::kLoad;
  Storage* storage = nullptr;           // holds exactly these elements, if set
  std::vector<const Storage*> sources;  // what it reads that may yet change
  bool owned = false;                   // `storage` is this variable's own, to write to
  bool is_cell = false;                 // a scalar in shared memory
  bool is_factor = false;
  bool may_be_integer = false;           // a double here that R holds as an integer on some paths
  bool may_be_logical = false;           // a number here that R holds as a logical on some paths
  bool may_be_plain_na = false;          // the same, only where it is NA
  bool may_be_function = false;          // though it is unset
  bool is_distinct = false;              // no element occurs twice
  bool is_cheap_draw = false;            // drawing it twice costs less than keeping it in memory
  std::shared_ptr<const Value> negated;  // x, if this is -x

  std::string text;
  std::string tag;                 // its name as an argument
  std::vector<std::string> names;  // if they are written out in the code
  std::vector<Value> labels;       // none, or one for each axis: see labels.h
  std::vector<Value> fields;
  Item item;
  std::shared_ptr<const Value> recipe;  // see recipe_for()
  // A function whose result has attributes in R, and so may have passed them on to this.
  std::string attributes_of;
  const Builtin* builtin = nullptr;
  const Node* function = nullptr;
  Scope* scope = nullptr;  // where `function` was made, if that was within the loop
  int lookup = -1;         // how it was found, if that was outside the loop
  int factor_lookup = -1;  // of the factor that it is a part of, or of a recipe's input

  bool is(Kind other) const { return kind == other; }
  bool is_scalar() const { return scalar != nullptr; }
  bool is_shared() const { return owned && storage->space == Storage::Space::kShared; }
  // An argument that is still to be translated: `function` is its code, and `scope` its caller's.
  bool is_promise() const { return is(Kind::kUnset) && function != nullptr; }
  bool is_given() const { return !is(Kind::kAbsent) && !is(Kind::kNull); }
  Expr at(const Expr& position) const { return is_scalar() ? scalar : element(position); }
};
using Values = std::vector<Value>;

// The `text` of an optional value whose fields[0] is empty wherever the value is NULL. Code that
// treats NULL as an empty vector can then read fields[0] without a check.
inline constexpr const char* kNullOrEmpty = "NULL";

Value value_of(Value::Kind kind, std::string text = "");
std::vector<std::string> tags_of(const Values& values);
// A number, a string or NULL; for any other node, an absent argument.
Value literal(const Node& node);
Value scalar_value(const Expr& x);
// Elements are to have type `type`. `operands` are the values that `element` reads.
Value vector_value(Builder& builder, Type type, const Expr& length, Value::Element element,
                   const Values& operands = {});
Value stored_value(Builder& builder, Storage& storage, const Expr& length);
Value with_dims(Builder& builder, Value x, std::vector<Expr> dims);

// drop()
Value dropped(Builder& builder, const Value& x);

// Of an optional value, the one that is there. R runs the loop if it is not.
Value narrowed(Builder& builder, const Value& x);
// Gives `to` what is known of the kind of `from`'s elements.
void copy_traits(const Value& from, Value& to);
// x, with a bound on its length.
Value with_room(Builder& builder, Value x);
// Refuses all but numbers and logicals. NULL counts as empty.
Value as_data(Builder& builder, const Value& x);
// Of a vector, a factor or NULL.
Expr length_of(Builder& builder, const Value& x);
// Whether x is known to be as long as `other`.
bool is_as_long(Builder& builder, const Value& x, const Value& other);
// The one element of x. The length is checked at run time if need be.
Expr as_scalar(Builder& builder, const Value& x);
// A Bool for an argument such as na.rm.
Expr as_flag(Builder& builder, const Value& x);
// An Index for a length or an extent. `complaint` is R's error for NA or a negative number.
Expr as_count(Builder& builder, const Value& x, const std::string& complaint);
// A subscript as an Index, still counting from 1.
Expr as_index(Builder& builder, const Expr& x);
// An Index as the integer that R would give.
Value count_value(Builder& builder, const Expr& count);

// The type in which R combines values. Scalars do not widen float32 data.
Type common_type(const Values& values, Type at_least = Type::kLogical);

bool may_be_integer(const Value& x);
bool may_be_logical(const Value& x);
bool may_be_plain_na(const Value& x);
// For a value that is to be held as `type` here, though R leaves it as it is.
void hold_as(Builder& builder, const Value& x, Type type);

// Copies x to a new vector of the thread.
Value materialize(Builder& builder, const Value& x, const std::string& name, Type type);
void copy_elements(Builder& builder, const Value& from, Storage& to);
// x, in memory if its elements are dear and there is room. For operands that are read repeatedly.
Value reusable(Builder& builder, const Value& x);

// x repeated to `length`. It must not be empty unless `length` is 0.
Value recycled(Builder& builder, const Value& x, const Expr& length);

enum class Recycling { kArithmetic, kExtremes, kQuiet };
// Applies `rule` to the elements of `operands`, which it gets in their own types.
Value map_elements(Builder& builder, Values operands, Type type, Recycling recycling,
                   std::function<Expr(std::vector<Expr>)> rule);

// c()
Value concatenate(Builder& builder, Values parts);

}  // namespace cudr::compiler
