// The protected slot is the pairlist (fence, form, fence, namespace, parent).
//
// `form` is an ALTREP raw vector with no serialized state, so R writes it as a plain one in every
// format. Its bytes live in one snapshot, which R's visit to either fence discards: no save sees
// stale data, and none keeps a copy afterwards. The namespace makes R load cudr on reading.
#include <cudr/guard.h>
#include <cudr/platform.h>

#include <R_ext/Altrep.h>

#include <cstring>
#include <new>

#include "saving/saved_form.h"

namespace cudr {
namespace {

// An error here would abort the whole save, so it costs the one object instead. It may be news of
// earlier work that the device survived, hence the second try.
bool attempt(Handle& object, FunctionRef<void(Saveable&)> step) {
  for (int tries = 0; tries < 2; ++tries) {
    try {
      step(dynamic_cast<Saveable&>(object));
      return true;
    } catch (const Error& error) {
      if (tries == 0) REprintf("While saving a %s: %s\n", object.type(), error.what());
    }
  }
  REprintf("The %s is saved without its contents.\n", object.type());
  return false;
}

class Snapshot {
 public:
  explicit Snapshot(Handle& object) : object_(share(object)) {
    header_.lost = !attempt(object, [&](Saveable& source) {
      const Protected fields(source.saved_fields());
      fields_ = Root(call_r("base", "serialize", {fields, R_NilValue}));
      header_.data_size = source.saved_size();
      header_.fields_size = static_cast<std::uint64_t>(Rf_xlength(fields_));
    });
  }
  Snapshot(const Snapshot&) = delete;
  ~Snapshot() {
    if (bytes_ != nullptr) platform::unmap_pages(bytes_, size());
  }

  bool is_of(const Handle& object) const { return object_.lock().get() == &object; }
  std::size_t size() const { return header_.total_size(); }
  void* bytes_if_filled() const { return filled_ ? bytes_ : nullptr; }

  void* fill(Handle& object) {
    if (bytes_ == nullptr) bytes_ = static_cast<char*>(platform::map_pages(size()));
    if (bytes_ == nullptr) throw std::bad_alloc();
    if (header_.lost == 0) {
      std::memcpy(bytes_ + sizeof header_, RAW(fields_), header_.fields_size);
    }
    if (header_.lost == 0 && header_.data_size > 0) {
      header_.lost = !attempt(
          object, [&](Saveable& source) { source.save_bytes(bytes_ + header_.data_offset()); });
    }
    std::memcpy(bytes_, &header_, sizeof header_);
    filled_ = true;
    return bytes_;
  }

 private:
  std::weak_ptr<Handle> object_;
  SavedHeader header_;
  Root fields_;
  char* bytes_ = nullptr;
  bool filled_ = false;
};

// Never destroyed, as R may be gone by then.
std::shared_ptr<Snapshot>& current = *new std::shared_ptr<Snapshot>;
SEXP current_form = nullptr;
R_altrep_class_t form_class;
R_altrep_class_t fence_class;

Handle& object_of(SEXP form) {
  return as_handle<Handle>(R_altrep_data1(form), "x", "an object that can be saved");
}

std::shared_ptr<Snapshot> snapshot_of(SEXP form) {
  Handle& object = object_of(form);
  if (!current || !current->is_of(object)) current = std::make_shared<Snapshot>(object);
  current_form = form;
  return current;
}

R_xlen_t form_length(SEXP form) {
  std::size_t size = 0;
  guard([&] {
    size = snapshot_of(form)->size();
    return R_NilValue;
  });
  return static_cast<R_xlen_t>(size);
}

void* form_bytes(SEXP form, Rboolean /*writable*/) {
  // R asks again for every few kilobytes, and in text formats for every byte.
  void* bytes = current && current_form == form ? current->bytes_if_filled() : nullptr;
  if (bytes != nullptr) return bytes;
  guard([&] {
    const std::shared_ptr<Snapshot> snapshot = snapshot_of(form);
    bytes = snapshot->fill(object_of(form));
    // R code that ran during a wait may have saved something else.
    current = snapshot;
    current_form = form;
    return R_NilValue;
  });
  return bytes;
}

R_xlen_t fence_length(SEXP /*fence*/) {
  current.reset();
  return 0;
}

void* fence_bytes(SEXP /*fence*/, Rboolean /*writable*/) {
  static Rbyte none;
  return &none;
}

void define_saving_classes(DllInfo* dll) {
  form_class = R_make_altraw_class("saved_form", "cudr", dll);
  R_set_altrep_Length_method(form_class, form_length);
  R_set_altvec_Dataptr_method(form_class, form_bytes);
  fence_class = R_make_altraw_class("saved_fence", "cudr", dll);
  R_set_altrep_Length_method(fence_class, fence_length);
  R_set_altvec_Dataptr_method(fence_class, fence_bytes);
}
CUDR_ON_LOAD(define_saving_classes);

// (fence, namespace, NULL), shared by every object without a parent.
SEXP common_tail() {
  static SEXP tail = [] {
    const Protected fence(R_new_altrep(fence_class, R_NilValue, R_NilValue));
    const Protected package(R_FindNamespace(Root(r_string("cudr"))));
    SEXP made = Rf_list3(fence, package, R_NilValue);
    R_PreserveObject(made);
    return made;
  }();
  return tail;
}

SEXP boxed_symbol() {
  static SEXP symbol = Rf_install("value");
  return symbol;
}

// A module's list of kernels leads back to the module. object.size() would follow that cycle for
// ever, but it stops at an environment.
SEXP box(SEXP parent) {
  if (TYPEOF(parent) == EXTPTRSXP) return parent;
  const Protected environment(R_NewEnv(R_EmptyEnv, FALSE, 0));
  Rf_defineVar(boxed_symbol(), parent, environment);
  return environment;
}

}  // namespace

void make_saveable(SEXP pointer, SEXP parent) {
  SEXP common = common_tail();
  const Protected tail(parent == R_NilValue ? common
                                            : Rf_list3(CAR(common), CADR(common), box(parent)));
  const Protected form(R_new_altrep(form_class, pointer, R_NilValue));
  R_SetExternalPtrProtected(pointer, Rf_cons(CAR(common), Rf_cons(form, tail)));
}

SEXP saved_form_in(SEXP slot) {
  const bool ours = TYPEOF(slot) == LISTSXP && Rf_length(slot) == 5 && TYPEOF(CADR(slot)) == RAWSXP;
  return ours ? CADR(slot) : R_NilValue;
}

SEXP parent_in(SEXP slot) {
  SEXP parent = CAD4R(slot);
  return TYPEOF(parent) == ENVSXP ? evaluate(boxed_symbol(), parent) : parent;
}

SEXP wrap_saveable(std::shared_ptr<Handle> object, SEXP parent) {
  const Protected pointer(wrap_handle(std::move(object), parent));
  make_saveable(pointer, parent);
  return pointer;
}

}  // namespace cudr
