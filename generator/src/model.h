// What a C header declares, free of libclang's types.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <vector>

namespace cudr::gen {

struct Type;

// A parameter or a field. An anonymous member of a record has no name.
struct Member {
  std::string name;
  const Type* type = nullptr;
  size_t offset = 0;
  int bit_width = 0;
  std::string doc;  // Evidence for the rules; never copied to the output.
};

struct Enumerator {
  std::string name;
  int64_t value = 0;
};

struct Type {
  enum Kind {
    kVoid,
    kChar,
    kSigned,
    kUnsigned,
    kFloat,
    kEnum,
    kStruct,
    kUnion,
    kAlias,
    kConst,
    kPointer,
    kArray,
    kFunction
  };

  Kind kind = kVoid;
  std::string name;              // Of a built-in type, a tag or a typedef.
  const Type* target = nullptr;  // What is aliased, qualified, pointed to, repeated or returned.
  size_t size = 0;               // 0 for an incomplete type.
  size_t alignment = 0;
  size_t length = 0;
  bool is_variadic = false;
  std::vector<Member> members;
  std::vector<Enumerator> enumerators;

  // The type without typedefs and const.
  const Type& bare() const { return kind == kAlias || kind == kConst ? target->bare() : *this; }
  bool is_const() const { return kind == kConst || (kind == kAlias && target->is_const()); }
  bool is_record() const { return kind == kStruct || kind == kUnion; }
  bool is_integer() const { return kind == kSigned || kind == kUnsigned; }
};

// An object-like macro with an integer value, perhaps cast to a type.
struct Constant {
  std::string name;
  std::string definition;
  int64_t value = 0;
  std::string cast;
};

struct Routine {
  std::string name;    // As a C programmer writes it.
  std::string symbol;  // As the library exports it.
  const Type* type = nullptr;
  bool deprecated = false;
  int version = 0;        // The first release with this symbol; 0 if unknown.
  int first_version = 0;  // The first release with this signature under any symbol.
  std::string group;      // The section of the vendor's reference.
};

struct Header {
  std::deque<Type> storage;
  std::vector<const Type*> declarations;  // Each after those that it needs.
  std::map<std::string, const Type*> named;
  std::vector<Constant> constants;
  std::vector<Routine> routines;
  // Every signature that a routine has had, by its name and then by release.
  std::map<std::string, std::map<int, const Type*>> history;
  int release = 0;
};

// The C declaration of `name` with this type; with no name, the type's own spelling.
std::string spell(const Type& type, const std::string& name = "");

// Whether two types are the same once typedefs are resolved.
bool same_type(const Type& first, const Type& second);

}  // namespace cudr::gen
