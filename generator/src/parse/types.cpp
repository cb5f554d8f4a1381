#include "parse/types.h"

namespace cudr::gen {
namespace {

// libclang 14 leaves `typedef struct {...} name` unnamed, and later releases call it `name`.
std::string tag_of(CXCursor declaration) {
  if (clang_Cursor_isAnonymous(declaration) != 0) return "";
  const std::string name = name_of(declaration);
  return name.empty() ? text_of(clang_getTypeSpelling(clang_getCursorType(declaration))) : name;
}

Type::Kind kind_of(CXCursor declaration) {
  switch (clang_getCursorKind(declaration)) {
    case CXCursor_EnumDecl:
      return Type::kEnum;
    case CXCursor_StructDecl:
      return Type::kStruct;
    case CXCursor_UnionDecl:
      return Type::kUnion;
    default:
      return Type::kAlias;
  }
}

void read_enumerators(Type& type, CXCursor declaration) {
  for (const CXCursor child : children_of(declaration)) {
    if (clang_getCursorKind(child) != CXCursor_EnumConstantDecl) continue;
    type.enumerators.push_back({name_of(child), clang_getEnumConstantDeclValue(child)});
  }
}

}  // namespace

Type& TypeReader::make(Type::Kind kind, CXType layout, const Type* target) {
  Type& type = header_.storage.emplace_back();
  type.kind = kind;
  type.target = target;
  if (kind != Type::kVoid && kind != Type::kFunction) {
    type.size = std::max(clang_Type_getSizeOf(layout), 0LL);
    type.alignment = std::max(clang_Type_getAlignOf(layout), 0LL);
  }
  return type;
}

const Type* TypeReader::read(CXType type, CXCursor declaration) {
  const Type* plain = read_unqualified(type, declaration);
  return clang_isConstQualifiedType(type) != 0 ? &make(Type::kConst, type, plain) : plain;
}

const Type* TypeReader::read_unqualified(CXType type, CXCursor declaration) {
  switch (type.kind) {
    case CXType_Elaborated:
      return read_unqualified(clang_Type_getNamedType(type), declaration);
    case CXType_Typedef: {
      const CXCursor alias = clang_getTypeDeclaration(type);
      if (clang_Location_isInSystemHeader(clang_getCursorLocation(alias)) == 0) {
        return declare(alias);
      }
      return read_builtin(type, declaration);
    }
    case CXType_Enum:
    case CXType_Record:
      return declare(clang_getTypeDeclaration(type));
    case CXType_Pointer:
      return &make(Type::kPointer, type, read(clang_getPointeeType(type), declaration));
    case CXType_IncompleteArray:
    case CXType_ConstantArray: {
      Type& array = make(Type::kArray, type, read(clang_getArrayElementType(type), declaration));
      array.length = std::max(clang_getArraySize(type), 0LL);
      return &array;
    }
    case CXType_FunctionNoProto:
    case CXType_FunctionProto:
      return read_function(type, declaration);
    default:
      return read_builtin(type, declaration);
  }
}

// The C library's integer typedefs count as built in, so that size_t stays size_t.
const Type* TypeReader::read_builtin(CXType type, CXCursor declaration) {
  const CXType canonical = clang_getCanonicalType(type);
  const CXTypeKind kind = canonical.kind;
  Type::Kind ours = Type::kVoid;
  if (kind == CXType_Char_S || kind == CXType_Char_U) {
    ours = Type::kChar;
  } else if (kind >= CXType_Bool && kind <= CXType_ULongLong) {
    ours = Type::kUnsigned;
  } else if (kind >= CXType_SChar && kind <= CXType_LongLong) {
    ours = Type::kSigned;
  } else if (kind == CXType_Float || kind == CXType_Double) {
    ours = Type::kFloat;
  } else if (kind != CXType_Void) {
    if (type.kind == CXType_Typedef) return read_unqualified(canonical, declaration);
    throw Failure(place_of(clang_getCursorLocation(declaration)),
                  "unsupported type '" + text_of(clang_getTypeSpelling(type)) + "'");
  }
  Type& builtin = make(ours, type);
  builtin.name = kind == CXType_Bool ? "bool" : text_of(clang_getTypeSpelling(type));
  if (starts_with(builtin.name, "const ")) builtin.name.erase(0, builtin.name.find(' ') + 1);
  return &builtin;
}

const Type* TypeReader::read_function(CXType type, CXCursor declaration) {
  Type& function = make(Type::kFunction, type, read(clang_getResultType(type), declaration));
  function.is_variadic =
      type.kind == CXType_FunctionProto && clang_isFunctionTypeVariadic(type) != 0;
  std::vector<CXCursor> named;
  for (const CXCursor child : children_of(declaration)) {
    if (clang_getCursorKind(child) == CXCursor_ParmDecl) named.push_back(child);
  }
  const auto count = static_cast<size_t>(std::max(clang_getNumArgTypes(type), 0));
  for (size_t i = 0; i < count; ++i) {
    const bool has_name = named.size() == count && !name_of(named[i]).empty();
    Member parameter;
    parameter.name = has_name ? name_of(named[i]) : fmt::format("arg{}", i + 1);
    parameter.type = read(clang_getArgType(type, i), has_name ? named[i] : declaration);
    if (parameter.type->kind == Type::kArray) {
      Type& pointer = make(Type::kPointer, type, parameter.type->target);
      pointer.size = pointer.alignment = sizeof(void*);
      parameter.type = &pointer;
    }
    function.members.push_back(parameter);
  }
  return &function;
}

void TypeReader::read_fields(Type& record, CXType type) {
  for (const CXCursor cursor : fields_of(type)) {
    const CXType field_type = clang_getCursorType(cursor);
    Member field;
    if (clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(field_type)) == 0) {
      field.name = name_of(cursor);
    }
    field.type = read(field_type, cursor);
    field.offset = clang_Cursor_getOffsetOfField(cursor) / 8;
    field.bit_width = std::max(clang_getFieldDeclBitWidth(cursor), 0);
    record.members.push_back(field);
  }
}

const Type* TypeReader::declare(CXCursor declaration) {
  const CXCursor key = clang_getCanonicalCursor(declaration);
  if (const auto known = declared_.find(key); known != declared_.end()) return known->second;
  const CXType layout = clang_getCursorType(declaration);
  Type& type = make(kind_of(declaration), layout);
  declared_[key] = &type;
  type.name = type.kind == Type::kAlias ? name_of(declaration) : tag_of(declaration);
  if (type.kind == Type::kAlias) {
    type.target = read(clang_getTypedefDeclUnderlyingType(declaration), declaration);
  } else if (type.kind == Type::kEnum) {
    read_enumerators(type, clang_getTypeDeclaration(layout));
  } else {
    read_fields(type, layout);
  }
  if (!type.name.empty()) header_.named[type.name] = &type;
  if (!type.name.empty() || type.kind == Type::kEnum) header_.declarations.push_back(&type);
  return &type;
}

}  // namespace cudr::gen
