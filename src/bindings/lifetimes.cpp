#include "bindings/lifetimes.h"

#include "bindings/stream_work.h"
#include "device/graph.h"

namespace cudr::binding {
namespace {

// Tells apart the uses of one routine on one keeper: the node that it sets or makes.
std::uint64_t subject_of(const Call& call) {
  for (int i = 0; i < call.routine.fields.size(); ++i) {
    const Field& field = call.routine.fields[i];
    if (field.shape == Shape::kValue && field.type->is(kPeers)) return call.frame.number(i);
  }
  return 0;
}

void keep_arguments(Call& call) {
  const Resource::Purpose purpose{&call.routine, subject_of(call)};
  Handle* keeper = call.handle(call.routine.fields[call.routine.keeper]);
  Resource* owner = Resource::of(keeper) == nullptr ? nullptr : &Resource::of(keeper)->owner();
  // The result of gpu_graph(), or a node of it.
  if (auto* graph = dynamic_cast<Graph*>(owner == nullptr ? keeper : owner->parent())) {
    graph->additions[purpose] =
        std::make_shared<Kept>(call.uses(graph), [&] { return graph->anchor.get(); });
  } else if (owner != nullptr) {
    owner->keep(purpose, call.uses(owner));
    if (call.options != nullptr) owner->options = call.options;
  }
}

void settle_handle(const Call& call, const Field& field) {
  Resource* resource = call.resource(field);
  if (resource == nullptr) return;
  if (field.is(kReleases)) return resource->mark_released();
  const std::uint64_t address = resource->raw().value;
  const std::uint64_t bytes = field.count < 0 ? 1 : call.frame.number(field.count);
  if (field.is(kDetaches)) return resource->owner().detach(address, bytes);
  resource->owner().attach(*field.release, address, bytes, field.is(kScoped));
}

[[noreturn]] void refuse_release(const Call& call, const Field& field, const std::string& reason) {
  throw Error(
      {"cudr_ownership_error", kArgumentError},
      concat(call.routine.entry->routine(), " cannot release `", field.name, "`: ", reason, "."))
      .with("argument", std::string(field.name));
}

}  // namespace

bool begin_releases(Call& call) {
  for (const Field& field : call.routine.fields) {
    if (!field.is(kReleases)) continue;
    const Input* input = call.input_at(call.frame.target(field));
    if (input == nullptr) continue;
    if (is_answering_library()) refuse_release(call, field, "a callback may not release handles");
    Resource* resource = Resource::of(input->handle);
    if (resource == nullptr) {
      refuse_release(call, field, concat("it belongs to a ", input->handle->type()));
    }
    if (field.release == nullptr || resource->state() == Resource::State::kBare) continue;
    if (resource->state() == Resource::State::kBorrowed)
      refuse_release(call, field, "it is borrowed");
    const Ownership* ownership = resource->ownership();
    if (ownership == nullptr) refuse_release(call, field, "only the collector frees it");
    if (std::strcmp(ownership->routine(), field.release->routine) != 0) {
      refuse_release(call, field, concat("that is for ", ownership->routine(), "()"));
    }
    if (is_host(input->c_type)) drop_finished_work();
    if (resource->release_when_unpinned()) return false;
  }
  return true;
}

void settle_lifetimes(Call& call) {
  const Routine& routine = call.routine;
  if (!call.callbacks.empty()) hold_unkept(call.callbacks);
  if (routine.keeper >= 0) keep_arguments(call);
  if (routine.is(kUsesDriver)) keep_for_stream(call);
  for (const Field& field : routine.fields) {
    if ((field.traits & (kReleases | kAttaches | kDetaches)) != 0) settle_handle(call, field);
  }
  drop_finished_work();
}

}  // namespace cudr::binding
