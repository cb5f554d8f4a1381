#include "compiler/plan/reader.h"

#include <Rversion.h>

#include <map>
#include <unordered_map>

namespace cudr::compiler {
namespace {

using Kind = Node::Kind;

constexpr int kDeepestTree = 2000;
constexpr std::size_t kLongestQuote = 160;
constexpr std::size_t kRecentTrees = 32;

#if R_VERSION < R_Version(4, 5, 0)
SEXP R_ClosureFormals(SEXP closure) { return FORMALS(closure); }
SEXP R_ClosureEnv(SEXP closure) { return CLOENV(closure); }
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
    node.kind = Kind::kString;
    node.text = utf8(STRING_ELT(code, 0));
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
  } else if (type == REALSXP || type == INTSXP || type == LGLSXP || type == STRSXP) {
    read_constant(code, *node);
  }
  return node;
}

// The code of a tree lives as long as its top node.
struct OwningNode : Node {
  Root code;
};

SEXP namespace_named(const char* name) {
  return call_r("base", "asNamespace", {Protected(r_string(name))});
}

SEXP stats_namespace() {
  static SEXP space = namespace_named("stats");
  return space;
}

SEXP cudr_namespace() {
  static SEXP space = namespace_named("cudr");
  return space;
}

SEXP find_standard(const std::string& name) {
  SEXP symbol = Rf_install(name.c_str());
  for (SEXP space : {R_BaseNamespace, stats_namespace()}) {
    if (R_existsVarInFrame(space, symbol) == TRUE) return evaluate(symbol, space);
  }
  return evaluate(symbol, cudr_namespace());
}

struct Functions {
  Functions() {
    for (const Builtin& row : all_builtins()) {
      SEXP function = find_standard(row.name);
      rows.emplace(function, &row);
      functions.emplace(&row, Root(function));
    }
  }
  std::unordered_map<SEXP, const Builtin*> rows;
  std::unordered_map<const Builtin*, Root> functions;
};

const Functions& standard_functions() {
  static const auto* functions = new Functions();
  return *functions;
}

// Serialization, and testthat's clone of a namespace, make copies of functions.
const Builtin* row_of_copy(SEXP function) {
  if (TYPEOF(function) != CLOSXP) return nullptr;
  SEXP home = R_ClosureEnv(function);
  if (home != cudr_namespace() && !is_standard_environment(home)) return nullptr;
  constexpr int kAsIdenticalDoes = 16;
  for (const auto& [standard, row] : standard_functions().rows) {
    if (TYPEOF(standard) == CLOSXP && R_ClosureEnv(standard) == home &&
        R_compute_identical(R_ClosureExpr(standard), R_ClosureExpr(function), kAsIdenticalDoes) &&
        R_compute_identical(standard, function, kAsIdenticalDoes)) {
      return row;
    }
  }
  return nullptr;
}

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

SEXP closure_environment(SEXP closure) { return R_ClosureEnv(closure); }

bool is_standard_environment(SEXP environment) {
  static SEXP utils = namespace_named("utils");
  return environment == R_BaseNamespace || environment == stats_namespace() || environment == utils;
}

SEXP symbol_named(const std::string& name) { return Rf_installTrChar(Protected(r_char(name))); }

SEXP find_function(SEXP symbol, SEXP environment) {
  return call_safely([&] { return Rf_findFun(symbol, environment); });
}

SEXP quoted(SEXP value) {
  const bool is_code =
      TYPEOF(value) == LANGSXP || (TYPEOF(value) == SYMSXP && value != R_MissingArg);
  return is_code ? Rf_lang2(Rf_install("quote"), value) : value;
}

const Builtin* row_of(SEXP function) {
  const auto& rows = standard_functions().rows;
  if (const auto row = rows.find(function); row != rows.end()) return row->second;
  if (const Builtin* row = row_of_copy(function)) return row;
  if (Rf_isS4(function) == FALSE || Rf_inherits(function, "standardGeneric") != TRUE)
    return nullptr;
  // A base function that a package has made generic still does the same with plain vectors.
  SEXP name = Rf_getAttrib(function, Rf_install("generic"));
  const std::string package = utf8(Rf_asChar(Rf_getAttrib(name, Rf_install("package"))));
  for (const Builtin& row : all_builtins()) {
    if (row.name == utf8(Rf_asChar(name)) && (package == "base" || package == "stats")) return &row;
  }
  return nullptr;
}

SEXP function_of(const Builtin& row) { return standard_functions().functions.at(&row); }

SEXP macro_of(const Builtin& row) { return internal_function(row.macro); }

SEXP internal_function(const char* name) { return evaluate(Rf_install(name), cudr_namespace()); }

SEXP original_of(SEXP function) {
  static SEXP original = Rf_install("original");
  if (Rf_isObject(function) != TRUE || Rf_inherits(function, "gpu_function") != TRUE)
    return function;
  SEXP given = Rf_getAttrib(function, original);
  return Rf_isFunction(given) == TRUE ? given : function;
}

}  // namespace cudr::compiler
