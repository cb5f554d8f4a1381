// Handles are serial numbers, never reused, so a stale or foreign one is always caught.
#pragma once

#include <memory>
#include <vector>

#include "cpu/driver/api.h"

namespace cudr::cpu::driver {

struct Context;

// What a handle stands for. A subclass names its `Handle` type, and has a `kNoun` for messages and
// a `kInvalid` status for bad handles.
struct Object : std::enable_shared_from_this<Object> {
  Object();
  virtual ~Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  const uint64_t id;
  const char* noun = nullptr;        // set while the handle is valid
  std::shared_ptr<Context> context;  // if any, its end ends the handle too
};

template <class T>
std::shared_ptr<T> share(T& object) {
  return std::static_pointer_cast<T>(object.shared_from_this());
}

template <class T>
typename T::Handle handle_of(const T& object) {
  return reinterpret_cast<typename T::Handle>(object.id);
}

void publish(std::shared_ptr<Object> object, const char* noun);
Object* find_published(const void* handle, const char* noun);

// Ends the handle. The object lasts while queued work or a graph refers to it.
void withdraw(Object& object);
void withdraw_objects_of(const Context& context);

template <class T>
T& create() {
  auto object = std::make_shared<T>();
  publish(object, T::kNoun);
  return *object;
}

template <class T>
T* try_find(const void* handle) {
  return static_cast<T*>(find_published(handle, T::kNoun));
}

template <class T>
T& find(typename T::Handle handle) {
  T* object = try_find<T>(handle);
  if (object == nullptr) fail(T::kInvalid, {"the handle is not that of a live ", T::kNoun});
  return *object;
}

}  // namespace cudr::cpu::driver
