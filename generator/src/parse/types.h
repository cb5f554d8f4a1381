#pragma once

#include <unordered_map>

#include "model.h"
#include "parse/clang.h"

namespace cudr::gen {

// Copies libclang's types into a header's model, declaring each on its first use.
class TypeReader {
 public:
  explicit TypeReader(Header& header) : header_(header) {}

  // `declaration` supplies parameter names, and the place for an error.
  const Type* read(CXType type, CXCursor declaration);
  const Type* declare(CXCursor declaration);

 private:
  struct Hash {
    size_t operator()(CXCursor cursor) const { return clang_hashCursor(cursor); }
  };
  struct Equal {
    bool operator()(CXCursor a, CXCursor b) const { return clang_equalCursors(a, b) != 0; }
  };

  Type& make(Type::Kind kind, CXType layout, const Type* target = nullptr);
  const Type* read_unqualified(CXType type, CXCursor declaration);
  const Type* read_builtin(CXType type, CXCursor declaration);
  const Type* read_function(CXType type, CXCursor declaration);
  void read_fields(Type& record, CXType type);

  Header& header_;
  std::unordered_map<CXCursor, const Type*, Hash, Equal> declared_;
};

}  // namespace cudr::gen
