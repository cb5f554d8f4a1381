#include "module/compile/linkage.h"

#include <cudr/text.h>

#include <algorithm>
#include <map>
#include <set>

#include "module/signature/mangling.h"
#include "module/signature/ptx_outline.h"
#include "module/signature/signatures.h"

namespace cudr {
namespace {

// These symbols are in the device runtime, a library that cudr does not link.
bool is_for_device_launch(std::string_view symbol) {
  return starts_with(symbol, "__cudaCDP") || starts_with(symbol, "cudaLaunchDevice") ||
         starts_with(symbol, "cudaGetParameterBuffer");
}

bool is_from_driver(std::string_view symbol) {
  return symbol == "vprintf" || symbol == "malloc" || symbol == "free" ||
         starts_with(symbol, "__") || starts_with(symbol, "cuda");
}

std::string in_words(const PtxDeclaration& declaration) {
  const auto describe = [](const CType& type) {
    const bool is_integer = type.kind == CType::Kind::kInteger || type.kind == CType::Kind::kWord;
    return concat(type.size, type.size == 1 ? " byte" : " bytes",
                  type.kind == CType::Kind::kFloat ? " (floating)"
                  : is_integer                     ? " (integer or pointer)"
                                                   : "");
  };
  if (declaration.space != ".func") {
    return concat(declaration.space == ".const" ? "a `__constant__`" : "a `__device__`",
                  " variable of ", describe(declaration.types[0]));
  }
  std::vector<std::string> sizes;
  for (const CType& type : declaration.types) sizes.push_back(concat(type.size));
  return concat("a function that takes (", join(sizes, ", "), ") bytes and returns ",
                declaration.result_bytes);
}

// PTX has no more than a size for arrays, structs and parameters, and none for `extern T x[]`.
bool agree(const PtxDeclaration& declared, const PtxDeclaration& defined) {
  const auto is_alike = [](const CType& a, const CType& b) {
    return a.size == 0 || !contradicts(a, b);
  };
  return declared.space == defined.space && declared.result_bytes == defined.result_bytes &&
         std::equal(declared.types.begin(), declared.types.end(), defined.types.begin(),
                    defined.types.end(), is_alike);
}

}  // namespace

std::string conflicting_declarations(const Image& image) {
  if (image.objects.size() == 1) return "";
  std::vector<PtxOutline> outlines;
  for (const Object& object : image.objects) outlines.push_back(read_ptx_outline(object.ptx));
  std::vector<std::string> problems;
  for (std::size_t user = 0; user < outlines.size(); ++user) {
    for (const std::string& symbol : outlines[user].imports) {
      const auto home = std::find_if(outlines.begin(), outlines.end(), [&](const PtxOutline& each) {
        return each.exports.count(symbol) > 0 && each.declarations.count(symbol) > 0;
      });
      if (home == outlines.end()) continue;
      const PtxDeclaration& declared = outlines[user].declarations.at(symbol);
      const PtxDeclaration& defined = home->declarations.at(symbol);
      if (agree(declared, defined)) continue;
      problems.push_back(concat("`", full_name(symbol), "` is declared in ",
                                image.objects[user].name, " as ", in_words(declared),
                                ", but defined in ", image.objects[home - outlines.begin()].name,
                                " as ", in_words(defined), "."));
    }
  }
  return join(problems, "\n");
}

std::string link_problems(const Image& image) {
  std::vector<std::string> problems;
  std::set<std::string> defined;
  std::map<std::string, std::string> homes, users;
  for (const Object& object : image.objects) {
    const PtxOutline outline = read_ptx_outline(object.ptx);
    for (const std::string& symbol : outline.imports) users.emplace(symbol, object.name);
    for (const auto& [symbol, is_weak] : outline.exports) {
      defined.insert(symbol);
      if (is_weak || homes.emplace(symbol, object.name).second) continue;
      problems.push_back(concat("`", full_name(symbol), "` is defined in both ", homes[symbol],
                                " and ", object.name, "."));
    }
  }
  for (const auto& [symbol, file] : users) {
    if (defined.count(symbol) > 0) continue;
    if (is_for_device_launch(symbol)) {
      return concat(file, " launches a kernel, or calls the CUDA runtime, from device code. ",
                    "cudr does not support dynamic parallelism: launch each kernel from R.");
    }
    if (is_from_driver(symbol)) continue;
    problems.push_back(concat("`", full_name(symbol), "` is used in ", file,
                              " but not defined. If another file defines it, give the files ",
                              "together, as in c(\"a.cu\", \"b.cu\")."));
  }
  return problems.empty() ? conflicting_declarations(image) : join(problems, "\n");
}

}  // namespace cudr
