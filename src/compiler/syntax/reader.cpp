#include "compiler/syntax/reader.h"

#include <Rversion.h>

#include <deque>
#include <map>

namespace cudr::compiler {
namespace {

using Kind = Node::Kind;

constexpr int kDeepestTree = 2000;
constexpr std::size_t kLongestQuote = 160;
constexpr std::size_t kRecentTrees = 32;

#if R_VERSION < R_Version(4, 5, 0)
SEXP R_ClosureFormals(SEXP closure) { return FORMALS(closure); }
SEXP R_ClosureEnv(SEXP closure) { return CLOENV(closure); }
SEXP R_ParentEnv(SEXP environment) { return ENCLOS(environment); }
#endif

Tree read(SEXP code, int depth);

std::vector<Branch> read_branches(SEXP list, int depth) {
  std::vector<Branch> branches;
  for (; list != R_NilValue; list = CDR(list)) {
    branches.push_back(
        {TAG(list) == R_NilValue ? "" : utf8(PRINTNAME(TAG(list))), read(CAR(list), depth + 1)});
  }
  return branches;
}

void read_constant(SEXP code, Node& node) {
  if (Rf_xlength(code) != 1 || Rf_isObject(code) == TRUE || Rf_isArray(code) == TRUE ||
      Rf_getAttrib(code, R_NamesSymbol) != R_NilValue) {
    return;
  }
  if (TYPEOF(code) == STRSXP) {
    if (!is_one_string(code)) return;
    node.kind = Kind::kString;
    node.text = utf8(STRING_ELT(code, 0));
    return;
  }
  if (TYPEOF(code) == CPLXSXP) {
    node.kind = Kind::kComplex;
    node.number = COMPLEX_ELT(code, 0).r;
    node.imaginary = COMPLEX_ELT(code, 0).i;
    return;
  }
  node.kind = Kind::kNumber;
  node.type = TYPEOF(code) == REALSXP  ? Type::kDouble
              : TYPEOF(code) == INTSXP ? Type::kInteger
                                       : Type::kLogical;
  node.number = Rf_asReal(code);
}

void read_call(SEXP code, Node& node, int depth) {
  if (CAR(code) == Rf_install("function") && Rf_isList(CADR(code)) == TRUE) {
    node.kind = Kind::kFunction;
    node.arguments = read_branches(CADR(code), depth);
    node.head = read(CADDR(code), depth + 1);
    return;
  }
  node.kind = Kind::kCall;
  node.head = read(CAR(code), depth + 1);
  node.arguments = read_branches(CDR(code), depth);
  if (node.head->is(Kind::kName)) node.text = node.head->text;
}

Tree read(SEXP code, int depth) {
  if (depth > kDeepestTree)
    fail(kTranslateError, "The function's code is nested more than ", kDeepestTree, " deep.");
  auto node = std::make_shared<Node>();
  node->origin = code;
  const int type = TYPEOF(code);
  if (code == R_NilValue) {
    node->kind = Kind::kNull;
  } else if (code == R_MissingArg) {
    node->kind = Kind::kEmpty;
  } else if (type == SYMSXP) {
    node->kind = Kind::kName;
    node->text = utf8(PRINTNAME(code));
  } else if (type == LANGSXP) {
    read_call(code, *node, depth);
  } else if (type == REALSXP || type == INTSXP || type == LGLSXP || type == CPLXSXP ||
             type == STRSXP) {
    read_constant(code, *node);
  }
  return node;
}

// The code of a tree lives as long as its top node.
struct OwningNode : Node {
  Root code;
};

}  // namespace

std::string quote(const Node& node) {
  const Protected lines(call_r("base", "deparse", {origin_of(node), Root(Rf_ScalarInteger(500))}));
  std::string text;
  for (R_xlen_t k = 0; k < Rf_xlength(lines) && text.size() <= kLongestQuote; ++k) {
    const std::string line = utf8(STRING_ELT(lines, k));
    const std::string_view code =
        std::string_view(line).substr(std::min(line.find_first_not_of(' '), line.size()));
    const bool continues = text.empty() || text.back() == ' ';
    text += continues                                                                   ? ""
            : text.back() == '{' || starts_with(code, "}") || starts_with(code, "else") ? " "
                                                                                        : "; ";
    text += code;
  }
  if (text.size() <= kLongestQuote) return text;
  return text.substr(0, text.find_last_of(" (,", kLongestQuote)) + " ...";
}

const Node& parsed(std::string_view code) {
  static auto& trees = *new std::map<std::string, std::pair<Root, Tree>, std::less<>>();
  auto found = trees.find(code);
  if (found == trees.end()) {
    const Root call(call_r("base", "str2lang", {Protected(r_string(std::string(code)))}));
    found = trees.try_emplace(std::string(code), call, read(call, 0)).first;
  }
  return *found->second.second;
}

bool has_missing_imaginary_part(Type type) {
  const Protected na(is_real(type) ? Rf_ScalarReal(NA_REAL) : Rf_ScalarInteger(NA_INTEGER));
  return ISNAN(COMPLEX_ELT(Protected(Rf_coerceVector(na, CPLXSXP)), 0).i);
}

Tree read_closure(SEXP closure) {
  static auto& trees = *new std::map<std::pair<SEXP, SEXP>, std::weak_ptr<const Node>>();
  static auto& recent = *new std::deque<Tree>();
  const std::pair key(R_ClosureFormals(closure), R_ClosureExpr(closure));
  if (const auto old = trees.find(key); old != trees.end() && !old->second.expired())
    return old->second.lock();
  auto function = std::make_shared<OwningNode>();
  function->code = Root(Protected(Rf_lang3(Rf_install("function"), key.first, key.second)));
  function->origin = function->code.get();
  read_call(function->code, *function, 0);
  recent.push_back(function);
  if (recent.size() > kRecentTrees) recent.pop_front();
  for (auto old = trees.begin(); old != trees.end();)
    old = old->second.expired() ? trees.erase(old) : ++old;
  trees[key] = function;
  return function;
}

Tree read_closure_if_shallow(SEXP closure) {
  try {
    return read_closure(closure);
  } catch (const Error& error) {
    if (!error.is(kTranslateError)) throw;
    return nullptr;
  }
}

Tree read_code(SEXP code) { return read(code, 0); }

bool is_one_string(SEXP value) {
  return TYPEOF(value) == STRSXP && Rf_xlength(value) == 1 && STRING_ELT(value, 0) != NA_STRING;
}

SEXP closure_environment(SEXP closure) { return R_ClosureEnv(closure); }

SEXP parent_environment(SEXP environment) { return R_ParentEnv(environment); }

}  // namespace cudr::compiler
