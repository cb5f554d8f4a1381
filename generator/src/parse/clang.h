// libclang's C interface, made safe to use from C++.
#pragma once

#include <clang-c/Index.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "failure.h"
#include "text.h"

namespace cudr::gen {

std::string text_of(CXString text);
std::string name_of(CXCursor cursor);
std::vector<CXCursor> children_of(CXCursor cursor);
std::vector<CXCursor> fields_of(CXType record);
Place place_of(CXSourceLocation location);

// Where a declaration's name was written, before any macro replaced it.
struct Origin {
  CXFile file = nullptr;
  unsigned offset = 0;
};
Origin origin_of(CXCursor cursor);

class TranslationUnit {
 public:
  // Parses C source, and fails on its first error.
  TranslationUnit(const std::string& source, const Strings& arguments);

  CXCursor root() const { return clang_getTranslationUnitCursor(unit_.get()); }
  CXFile file(const std::string& path) const { return clang_getFile(unit_.get(), path.c_str()); }
  std::string_view contents(CXFile file) const;
  Strings tokens(CXCursor cursor) const;

 private:
  std::unique_ptr<void, void (*)(CXIndex)> index_;
  std::unique_ptr<CXTranslationUnitImpl, void (*)(CXTranslationUnit)> unit_;
};

}  // namespace cudr::gen
