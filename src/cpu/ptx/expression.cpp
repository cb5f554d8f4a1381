// Literals and constant expressions, which have C's operators on 64-bit values.
#include <charconv>
#include <locale>
#include <sstream>

#include "cpu/ptx/bits.h"
#include "cpu/ptx/grammar.h"

namespace cudr::cpu::ptx {
namespace {

struct Precedence {
  std::string_view symbol;
  int level;
};

constexpr Precedence kBinaryOperators[] = {
    {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
    {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
    {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10},
};

Constant truth(bool value) { return {Constant::kSigned, value}; }
Constant real(double value) { return {Constant::kDouble, bit_cast<uint64_t>(value)}; }

double real_value(const Constant& constant) {
  return constant.kind == Constant::kSingle ? bit_cast<float>(static_cast<uint32_t>(constant.bits))
                                            : bit_cast<double>(constant.bits);
}

std::optional<uint64_t> read_digits(std::string_view digits, int base) {
  uint64_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto result = std::from_chars(digits.data(), end, value, base);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

std::optional<Constant> read_decimal_real(std::string_view text) {
  std::istringstream stream{std::string(text)};
  stream.imbue(std::locale::classic());
  double value = 0;
  if (!(stream >> value) || !stream.eof()) return std::nullopt;
  return real(value);
}

std::optional<Constant> read_literal(std::string_view text) {
  const int prefix = text.size() > 2 && text[0] == '0' ? text[1] | ' ' : 0;
  if (prefix == 'f' || prefix == 'd') {
    const auto bits = read_digits(text.substr(2), 16);
    if (!bits || text.size() != (prefix == 'f' ? 10 : 18)) return std::nullopt;
    return Constant{prefix == 'f' ? Constant::kSingle : Constant::kDouble, *bits};
  }
  if (prefix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    return read_decimal_real(text);
  }
  const bool suffixed = text.back() == 'U';
  if (suffixed) text.remove_suffix(1);
  const auto value = prefix == 'x'   ? read_digits(text.substr(2), 16)
                     : prefix == 'b' ? read_digits(text.substr(2), 2)
                                     : read_digits(text, text[0] == '0' ? 8 : 10);
  if (!value) return std::nullopt;
  return Constant{suffixed || *value > INT64_MAX ? Constant::kUnsigned : Constant::kSigned, *value};
}

Constant parse_literal(Lexer& lexer, const char* what) {
  if (!lexer.at(Token::kNumber)) lexer.fail_expecting(what);
  const auto literal = read_literal(lexer.peek().text);
  if (!literal) lexer.fail(quoted(lexer.peek().text) + " is not a valid 64-bit number");
  lexer.take();
  return *literal;
}

uint64_t integer_value(const Lexer& lexer, const Constant& constant) {
  if (!constant.is_integer()) lexer.fail("expected an integer, found a real constant");
  return constant.bits;
}

Constant parse_unary(Lexer& lexer) {
  const Lexer::Nested nested(lexer);
  if (lexer.accept("WARP_SZ")) return {Constant::kSigned, 32};
  if (!lexer.at(Token::kPunctuation)) return parse_literal(lexer, "a constant");
  if (lexer.accept("+")) return parse_unary(lexer);
  if (lexer.accept("!")) return truth(integer_value(lexer, parse_unary(lexer)) == 0);
  if (lexer.accept("~")) return {Constant::kUnsigned, ~integer_value(lexer, parse_unary(lexer))};
  if (lexer.accept("-")) {
    const Constant value = parse_unary(lexer);
    const uint64_t sign = uint64_t{1} << (value.kind == Constant::kSingle ? 31 : 63);
    return {value.kind, value.is_integer() ? 0 - value.bits : value.bits ^ sign};
  }
  if (!lexer.accept("(")) lexer.fail_expecting("a constant");
  if (lexer.at(".s64") || lexer.at(".u64")) {
    const auto kind = lexer.take().text == ".s64" ? Constant::kSigned : Constant::kUnsigned;
    lexer.expect(")");
    return {kind, integer_value(lexer, parse_unary(lexer))};
  }
  const Constant value = parse_expression(lexer);
  lexer.expect(")");
  return value;
}

template <typename T>
std::optional<Constant> compare(std::string_view symbol, T a, T b) {
  if (symbol == "==") return truth(a == b);
  if (symbol == "!=") return truth(a != b);
  if (symbol == "<") return truth(a < b);
  if (symbol == ">") return truth(a > b);
  if (symbol == "<=") return truth(a <= b);
  if (symbol == ">=") return truth(a >= b);
  return std::nullopt;
}

Constant combine_reals(const Lexer& lexer, std::string_view symbol, double a, double b) {
  if (const auto result = compare(symbol, a, b)) return *result;
  if (symbol == "+") return real(a + b);
  if (symbol == "-") return real(a - b);
  if (symbol == "*") return real(a * b);
  if (symbol != "/") lexer.fail(quoted(symbol) + " does not apply to real constants");
  return real(a / b);
}

Constant combine(const Lexer& lexer, std::string_view symbol, Constant left, Constant right) {
  if (!left.is_integer() && !right.is_integer()) {
    return combine_reals(lexer, symbol, real_value(left), real_value(right));
  }
  const uint64_t a = integer_value(lexer, left), b = integer_value(lexer, right);
  const auto signed_a = static_cast<int64_t>(a), signed_b = static_cast<int64_t>(b);
  const bool is_signed = left.kind == Constant::kSigned && right.kind == Constant::kSigned;
  const auto kind = is_signed ? Constant::kSigned : Constant::kUnsigned;
  if (auto result = is_signed ? compare(symbol, signed_a, signed_b) : compare(symbol, a, b)) {
    return *result;
  }
  if (symbol == "||") return truth(a || b);
  if (symbol == "&&") return truth(a && b);
  if (symbol == "|") return {kind, a | b};
  if (symbol == "^") return {kind, a ^ b};
  if (symbol == "&") return {kind, a & b};
  if (symbol == "+") return {kind, a + b};
  if (symbol == "-") return {kind, a - b};
  if (symbol == "*") return {kind, a * b};
  if (symbol == "<<") return {left.kind, a << (b & 63)};
  if (symbol == ">>") {
    return {left.kind, left.kind == Constant::kSigned ? signed_a >> (b & 63) : a >> (b & 63)};
  }
  if (b == 0) lexer.fail("a constant expression divides by zero");
  if (symbol == "%") return {Constant::kUnsigned, a % b};
  if (!is_signed) return {kind, a / b};
  return {kind, signed_b == -1 ? 0 - a : signed_a / signed_b};
}

int precedence(const Token& token) {
  if (token.text == "," || token.text == ";") return 0;
  for (const Precedence& entry : kBinaryOperators) {
    if (entry.symbol == token.text) return entry.level;
  }
  return 0;
}

Constant parse_binary(Lexer& lexer, int lowest) {
  Constant left = parse_unary(lexer);
  for (int level = 0; (level = precedence(lexer.peek())) >= lowest;) {
    const std::string_view symbol = lexer.take().text;
    left = combine(lexer, symbol, left, parse_binary(lexer, level + 1));
  }
  return left;
}

}  // namespace

std::optional<uint64_t> Constant::as(const Type& type) const {
  if (is_integer()) {
    if (type.is_float()) return std::nullopt;
    return type.is_predicate() ? bits != 0 : bits & low_bits(type.bits);
  }
  if (type.kind == Type::kBits) {
    if (type.bits != (kind == kSingle ? 32 : 64)) return std::nullopt;
    return bits;
  }
  if (type.name == "f64") return bit_cast<uint64_t>(real_value(*this));
  if (type.name != "f32") return std::nullopt;
  return kind == kSingle ? bits : bit_cast<uint32_t>(static_cast<float>(real_value(*this)));
}

Constant parse_expression(Lexer& lexer) {
  const Lexer::Nested nested(lexer);
  const Constant condition = parse_binary(lexer, 1);
  if (!lexer.accept("?")) return condition;
  const Constant if_true = parse_expression(lexer);
  lexer.expect(":");
  const Constant if_false = parse_expression(lexer);
  return integer_value(lexer, condition) ? if_true : if_false;
}

uint64_t parse_integer_expression(Lexer& lexer) {
  return integer_value(lexer, parse_expression(lexer));
}

uint64_t parse_count(Lexer& lexer, const char* what, uint64_t largest) {
  const uint64_t count = integer_value(lexer, parse_literal(lexer, what));
  if (count > largest) {
    lexer.fail(std::string(what) + " of " + std::to_string(count) + " is past the limit of " +
               std::to_string(largest));
  }
  return count;
}

}  // namespace cudr::cpu::ptx
