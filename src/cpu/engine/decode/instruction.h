// One instruction while it is lowered to steps: its modifiers, and its operands with their checks.
#pragma once

#include <array>

#include "cpu/engine/decode/context.h"

namespace cudr::cpu::decode {

using ptx::Operand;

struct Address {
  Value base;
  uint64_t offset = 0;
  Space space = Space::kGeneric;
  const Symbol* symbol = nullptr;  // a parameter, which may need no memory and has no base
};

// ld, st and cvt accept registers that are wider than their type.
enum class Fit : uint8_t { kExact, kWider };

// A .b128 value is two of 64 bits, the low one first.
using Halves = std::array<Value, 2>;

class Instruction {
 public:
  Instruction(FunctionContext& context, const ptx::Instruction& text, const Match& match)
      : context(context), build(context.build), text(text), match_(match) {}

  void lower();

  std::string_view opcode() const { return match_.opcode; }
  bool is(std::string_view name) const { return match_.opcode == name; }
  bool has(std::string_view modifier) const;
  // The position among "a|b|c" of the modifier that is present, or -1.
  int choice(std::string_view choices) const;
  const Type& type(size_t index = 0) const { return *match_.types[index]; }
  size_t type_count() const { return match_.types.size(); }
  const std::vector<std::string_view>& modifiers() const { return match_.modifiers; }
  Rounding rounding() const;
  Space space() const;
  unsigned vector_size() const { return has("v4") ? 4 : has("v2") ? 2 : 1; }

  size_t operand_count() const { return text.operands.size(); }
  const Operand& operand(size_t index) const;
  void expect_operands(size_t count) const;
  void expect_result(const Operand& operand) const;
  void require(bool condition, const char* rule) const;
  void require_since(Since since, std::string_view what) const;
  [[noreturn]] void fail(const std::string& message) const;
  // For valid PTX that needs what the device has not.
  [[noreturn]] void lack(const std::string& feature) const;

  Value guard();
  Value source(const Operand& operand, const Type& type, Fit fit = Fit::kExact);
  Value source(size_t index, std::string_view type) {
    return source(operand(index), ptx::type_named(type));
  }
  // For mov and cvt, which can also read special registers, and for mov, addresses.
  Value any_source(const Operand& operand, const Type& type, Fit fit);
  uint64_t constant(size_t index) const;
  // No value for the sink, "_".
  Value dest(const Operand& operand, const Type& type, Fit fit = Fit::kExact);
  // `last_use` says that nothing else will read `value`.
  void assign(const Operand& operand, Value value, const Type& type, Fit fit = Fit::kExact,
              bool last_use = true);
  Halves source_halves(const Operand& operand);
  Halves dest_halves(const Operand& operand);
  // The items of a vector, or the operand itself if `count` is 1.
  std::vector<Operand> elements(const Operand& operand, size_t count);
  // The two sides of "a|b"; the second may be missing.
  std::pair<const Operand*, const Operand*> pair(size_t index) const;

  const Symbol& symbol(std::string_view name);
  const ptx::Label& label(std::string_view name, ptx::Label::Kind kind, uint32_t* index = nullptr);
  Address address(const Operand& operand, Space space);
  // Of "name", "name + bytes" or "name[index]".
  Address named_address(const Operand& operand);
  Address variable_address(const Symbol& symbol, uint64_t offset);
  Value value_of(const Address& address, Width width);

  FunctionContext& context;
  Builder& build;
  const ptx::Instruction& text;
  Value a, b, c, d;  // the sources, where the form lists them

 private:
  const Type& listed_type(char code) const;
  Value register_for(const Operand& operand, const Type& type, Fit fit);

  const Match& match_;
};

// 0 to 3 for "x" to "w" or "r" to "a", and otherwise -1.
int component_index(std::string_view component);
Value read_special_register(Instruction& x, const Operand& operand, const Type& type, Fit fit);

inline uint64_t words_in(const ptx::Declaration& declaration) {
  return declaration.size == 0 ? 1 : (declaration.size + 7) / 8;
}
// NVIDIA's assembler accepts such arguments, but its machine code loses their value.
constexpr const char* kWideArguments = "128-bit registers as arguments or results (use .v2.b64)";

inline uint32_t registers_in(const ptx::Declaration& declaration) {
  return declaration.type->bits == 128 ? 2 : declaration.vector;
}
// The elements of a register lie in its words as they would in memory. A sink takes nothing.
std::vector<Value> pack_words(Builder& build, const std::vector<Value>& elements, const Type& type);
void assign_from_words(Builder& build, const std::vector<Value>& elements,
                       const std::vector<Value>& words, const Type& type);

// A cache policy is a last operand that changes no result.
void expect_operands_and_policy(Instruction& x, size_t count);
Value emit_atomic(Builder& build, const Address& address, unsigned bits, ScalarFunction update,
                  uint32_t mode, Value b, Value c = {});
void set_access(Op& op, const Address& address, Access access, unsigned bytes);
Step& emit_load(Builder& build, const Address& address, unsigned bytes);
Step& emit_store(Builder& build, const Address& address, unsigned bytes, Value value);

}  // namespace cudr::cpu::decode
