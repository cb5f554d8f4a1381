#include "cpu/driver/handles.h"

#include <unordered_map>

namespace cudr::cpu::driver {
namespace {

struct Handles {
  std::unordered_map<uint64_t, std::shared_ptr<Object>> objects;
  uint64_t last_id = uint64_t{1} << 32;  // far from small numbers and the special streams
};

Handles& handles() { return immortal<Handles>(); }

}  // namespace

Object::Object() : id(handles().last_id += 16) {}

void publish(std::shared_ptr<Object> object, const char* noun) {
  object->noun = noun;
  const uint64_t id = object->id;
  handles().objects.emplace(id, std::move(object));
}

Object* find_published(const void* handle, const char* noun) {
  const auto found = handles().objects.find(reinterpret_cast<uint64_t>(handle));
  const bool matches = found != handles().objects.end() && found->second->noun == noun;
  return matches ? found->second.get() : nullptr;
}

void withdraw(Object& object) {
  // Its destructor may withdraw others, so it must not run inside erase().
  const std::shared_ptr<Object> last_owner = object.shared_from_this();
  object.noun = nullptr;
  handles().objects.erase(object.id);
}

void withdraw_objects_of(const Context& context) {
  std::vector<std::shared_ptr<Object>> owned;
  for (const auto& [id, object] : handles().objects) {
    if (object->context.get() == &context) owned.push_back(object);
  }
  for (const auto& object : owned) withdraw(*object);
}

}  // namespace cudr::cpu::driver
