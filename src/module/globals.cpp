// gpu_global().
#include <cudr/guard.h>

#include <algorithm>

#include "array/array.h"
#include "array/r_vector.h"
#include "module/arguments/element_types.h"
#include "module/module.h"
#include "module/raw_modules.h"
#include "module/signature/names.h"

namespace cudr {
namespace {

std::string resolve_global(const Module& module, const std::string& name) {
  std::vector<std::string> names;
  for (const Module::Unit& unit : module.units()) {
    const Interface& interface = unit.images[0]->interface;
    for (const std::size_t index : find_globals(interface, name)) {
      names.push_back(interface.globals[index].name);
    }
    // A symbol finds one of several that share a name.
    if (names.size() == 1 && find_globals(interface, names[0]).size() == 1) return names[0];
    if (!names.empty() && std::equal(names.begin() + 1, names.end(), names.begin())) {
      fail(kNameError, "`", name, "` is ambiguous: several files of ", module.name(),
           " each have their own variable of that name. Rename one, or load the files apart.");
    }
    if (!names.empty()) {
      fail(kNameError, "`", name, "` names several variables: ", list_names(names), ".");
    }
  }
  for (const GlobalInfo* global : module.own_globals()) names.push_back(global->name);
  const bool is_unlisted = names.empty() && !module.image().has_ptx();
  fail(kNameError, "There is no `__device__` or `__constant__` variable `", name, "` in ",
       module.name(), ". ",
       is_unlisted ? "One in a namespace goes by its mangled symbol there."
                   : concat("It has ", names.empty() ? "none" : list_names(names), "."));
}

// R's first index runs fastest and C's last, so t[4][2] is 2 by 4.
Shape shape_of(const CType& type, std::size_t element_size) {
  std::vector<int> dim;
  const CType* element = &type;
  for (; element->kind == CType::Kind::kArray && element->size > 0; element = &element->target()) {
    dim.insert(dim.begin(), static_cast<int>(element->size / element->target().size));
  }
  if (element->size > element_size) {
    dim.insert(dim.begin(), static_cast<int>(element->size / element_size));
  }
  const bool fits = type.size % element_size == 0 && element->size % element_size == 0;
  return fits && dim.size() > 1 ? Shape::with_dim(dim) : Shape(type.size / element_size);
}

const CType& element_of(const CType& type) {
  return type.kind == CType::Kind::kArray ? element_of(type.target()) : type;
}

// Compilers write .u32 in PTX for int and unsigned alike.
bool hides_sign(const CType& type) {
  return type.kind == CType::Kind::kWord ||
         (type.kind == CType::Kind::kInteger && type.enumerators.empty() &&
          type.spelling == concat("u", 8 * type.size));
}

std::string type_advice(const std::string& name, const CType& type) {
  const std::string call = concat("gpu_global(mod, \"", name, "\", type = \"");
  if (!hides_sign(element_of(type))) {
    return concat(call, type.size % 4 == 0 ? "float32" : "uint8", "\")");
  }
  const std::uint64_t bits = 8 * element_of(type).size;
  return concat(call, "int", bits, "\") or \"uint", bits, "\"");
}

SEXP module_global(SEXP value, SEXP name_value, SEXP type_value) {
  const Protected adopted(adopt_module(value, "mod"));
  Module& module = as_module(adopted, "mod");
  std::string name = as_string(name_value, "name");
  Device& device = current_device();
  // The driver lists no variables of a fatbin, but finds one by its symbol.
  GlobalInfo unlisted{name, name, {}};
  Module::Global global{&module.on(device), &unlisted};
  if (!module.image().has_ptx() && find_globals(module.image().interface, name).empty()) {
    unlisted.type = unknown_bytes(global.image->find_global(name).bytes);
  }
  if (unlisted.type.size == 0) global = module.find_global(resolve_global(module, name), device);
  if (global.image == nullptr) {
    fail(kNameError, "The compiler left `", name, "` out of the module, as no kernel uses it.");
  }
  const std::optional<ElementType> type =
      type_value != R_NilValue ? as_element_type(type_value, "type") : global.element_type();
  const std::uint64_t size = global.info->type.size;
  if (!type) {
    fail(kArgumentError, "The image does not reveal the type of `", name, "`, which has ", size,
         " bytes. Give it, as in ", type_advice(name, global.info->type),
         ", or load the image with its `source`.");
  }
  if (size % element_size(*type) != 0) {
    fail(kArgumentError, "`", name, "` has ", size, " bytes, which is not a whole number of ",
         element_name(*type), " elements.");
  }
  return wrap_array(global.array(*type));
}
CUDR_EXPORT(module_global);

}  // namespace

std::optional<ElementType> Module::Global::element_type() const {
  const CType& element = element_of(info->type);
  if (element.kind == CType::Kind::kOpaque || hides_sign(element)) return std::nullopt;
  if (element.kind == CType::Kind::kPointer) return ElementType::kUint64;
  return element_type_of(info->type).value_or(ElementType::kUint8);
}

ArrayPtr Module::Global::array(ElementType type) const {
  return std::make_shared<Array>(image->lend_global(*info), 0, type,
                                 shape_of(info->type, element_size(type)), image->lender());
}

}  // namespace cudr
