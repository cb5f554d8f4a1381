#include "bindings/hooks.h"

#include <tuple>

#include "bindings/callbacks.h"
#include "bindings/stream_work.h"
#include "driver/waiting.h"
#include "module/compile/image.h"

namespace cudr::binding {
namespace {

template <typename Value>
Value first_argument(const Call& call) {
  return from_bits<Value>(call.frame.number(0));
}

Resource* first_resource(const Call& call) { return call.resource(call.routine.fields[0]); }

[[noreturn]] void refuse(const Call& call, const std::string& reason) {
  throw Error({"cudr_ownership_error", kArgumentError},
              concat(call.routine.entry->routine(), " cannot go on: ", reason, "."));
}

// ---- Contexts

// A context that is current is in use, whether or not an R value holds it.
auto& context_stack = *new std::vector<std::shared_ptr<Resource>>;
std::map<CUdevice, int> primary_retains;

constexpr Release kReportDestroyed{"", [](std::uint64_t context, std::uint64_t) noexcept {
                                     context_destroyed(from_bits<CUcontext>(context));
                                   }};

void push_context(Call& call) {
  Resource* context = first_resource(call);
  context_stack.push_back(context == nullptr ? nullptr : share(*context));
}

void pop_context(Call&) {
  if (!context_stack.empty()) context_stack.pop_back();
}

void set_context(Call& call) {
  pop_context(call);
  if (call.frame.number(0) != 0) push_context(call);
}

void create_context(Call& call) {
  if (Resource* context = first_resource(call)) {
    context->attach(kReportDestroyed, context->raw().value, 0, false);
  }
  push_context(call);
}

void destroy_context(Call& call) {
  context_destroyed(first_argument<CUcontext>(call));
  if (!context_stack.empty() && context_stack.back().get() == first_resource(call))
    pop_context(call);
}

void convert_green_context(Call& call) {
  Resource* context = first_resource(call);
  Resource* green = call.resource(call.field("hCtx"));
  if (context == nullptr || green == nullptr) return;
  context->depend_on(share(*green), green->c_type());
  green->detach(context->raw().value, 1);
  green->attach(kReportDestroyed, context->raw().value, 0, false);
}

// An owned context's detail counts the calls of cuCtxAttach that are yet to be undone.
void attach_context(Call& call) {
  const Resource* context = first_resource(call);
  if (context != nullptr && context->ownership() != nullptr) ++context->ownership()->detail();
}

void detach_context(Call& call) {
  Resource* context = first_resource(call);
  if (context == nullptr || context->ownership() == nullptr) return;
  if (context->ownership()->detail()-- > 0) return;
  destroy_context(call);
  context->mark_released();
}

// cudr holds a reference of its own, through which it notices a reset.
void retain_primary(Call& call) {
  const auto device = from_bits<CUdevice>(call.number("dev"));
  primary_context(device);
  ++primary_retains[device];
}

void require_primary(Call& call) {
  if (primary_retains[first_argument<CUdevice>(call)] > 0) return;
  refuse(call, "every call of cuDevicePrimaryCtxRetain() on this device has been undone already");
}

void release_primary(Call& call) { --primary_retains[first_argument<CUdevice>(call)]; }

// A reset leaves the context current but unusable until somebody retains it again.
void reset_primary(Call& call) { primary_context(first_argument<CUdevice>(call)); }

// ---- Waiting, which Ctrl-C can interrupt. The routine itself then returns at once.

void await_stream(Call& call) {
  const CallbackPause pause;
  wait_for_stream(first_argument<CUstream>(call));
}

// A copy to or from the host waits for the default stream's earlier work.
void await_default_stream(Call&) {
  const CallbackPause pause;
  wait_for_stream(nullptr);
}

void await_event(Call& call) {
  const CallbackPause pause;
  wait_for_event(first_argument<CUevent>(call));
}

void await_context(Call& call) {
  const CallbackPause pause;
  const bool is_named = !call.routine.fields.empty() && call.frame.number(0) != 0;
  const ContextScope scope(
      *(is_named ? context_of(first_argument<CUcontext>(call)) : current_context()));
  wait_for_context();
}

// ---- Modules

void load_code(Call& call) {
  const Field& source = call.routine.fields[1];
  const Input* image = call.input_at(call.frame.slot(source));
  if (image != nullptr && image->native.extent) {
    const std::string_view code(from_bits<const char*>(image->native.value), *image->native.extent);
    if (!may_print(code)) return;
  }
  expect_kernel_output();
}

// ---- Pools

// A pool that is current is in use too.
void set_pool(Call& call) {
  static auto& current =
      *new std::map<std::tuple<int, int, std::uint64_t>, std::shared_ptr<Resource>>;
  const Field& first = call.routine.fields[0];
  const bool has_location = first.is(kIndirect);
  CUmemLocation location{};
  if (has_location) {
    location = load<CUmemLocation>(call.frame.target(first));
  } else {
    location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    location.id = first_argument<CUdevice>(call);
  }
  const std::uint64_t type =
      has_location ? call.number("type") : std::uint64_t{CU_MEM_ALLOCATION_TYPE_PINNED};
  Resource* pool = call.resource(call.field("pool"));
  current[{location.type, location.id, type}] = pool == nullptr ? nullptr : share(*pool);
}

// ---- Graphs

void disown(const Input* input) {
  Resource* resource = input == nullptr ? nullptr : Resource::of(input->handle);
  if (resource != nullptr && resource->ownership() != nullptr) resource->disown();
}

void add_free_node(Call& call) { disown(call.input_at(call.frame.slot(call.field("dptr")))); }

void add_node(Call& call) {
  const auto& node = *load<CUgraphNodeParams*>(call.frame.slot(call.field("nodeParams")));
  if (node.type == CU_GRAPH_NODE_TYPE_MEM_FREE) disown(call.input_at(&node.free.dptr));
  if (node.type != CU_GRAPH_NODE_TYPE_GRAPH) return;
  const Input* input = call.input_at(&node.graph.graph);
  Resource* child = input == nullptr ? nullptr : Resource::of(input->handle);
  if (child == nullptr || node.graph.ownership != CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE) return;
  // The node now owns the child, which lives on as a borrowed graph.
  Resource* parent = first_resource(call);
  if (parent != nullptr) child->hand_over_to(*parent);
}

// ---- User objects. The ownership's detail counts the references that R holds.

std::uint64_t& references(const Call& call) {
  const Resource* object = call.resource(call.field("object"));
  if (object == nullptr || object->ownership() == nullptr) {
    refuse(call, "R holds no reference to `object`");
  }
  return object->ownership()->detail();
}

bool gives_references(const Call& call) {
  return call.routine.fields.size() == 2 || (call.number("flags") & CU_GRAPH_USER_OBJECT_MOVE) != 0;
}

void require_references(Call& call) {
  const std::uint64_t held = references(call);
  if (!gives_references(call) || call.number("count") <= held) return;
  refuse(call, concat("R holds only ", held, " references to `object`"));
}

void give_references(Call& call) {
  if (!gives_references(call)) return;
  if ((references(call) -= call.number("count")) == 0)
    call.resource(call.field("object"))->disown();
}

constexpr Hook kHooks[] = {
    {"await_stream", await_stream, nullptr},
    {"await_default_stream", await_default_stream, nullptr},
    {"await_event", await_event, nullptr},
    {"await_context", await_context, nullptr},
    {"create_context", nullptr, create_context},
    {"destroy_context", nullptr, destroy_context},
    {"push_context", nullptr, push_context},
    {"pop_context", nullptr, pop_context},
    {"set_context", nullptr, set_context},
    {"attach_context", nullptr, attach_context},
    {"detach_context", nullptr, detach_context},
    {"convert_green_context", nullptr, convert_green_context},
    {"retain_primary", nullptr, retain_primary},
    {"release_primary", require_primary, release_primary},
    {"reset_primary", nullptr, reset_primary},
    {"load_code", nullptr, load_code},
    {"set_pool", nullptr, set_pool},
    {"begin_capture", nullptr, begin_capture},
    {"end_capture", nullptr, end_capture, end_capture},
    {"add_node", nullptr, add_node},
    {"add_free_node", nullptr, add_free_node},
    {"take_references", [](Call& call) { references(call); },
     [](Call& call) { references(call) += call.number("count"); }},
    {"give_references", require_references, give_references},
};

}  // namespace

const Hook& find_hook(std::string_view name) {
  for (const Hook& hook : kHooks) {
    if (hook.name == name) return hook;
  }
  fail("cudr_internal_error", "The type map names a hook, ", name, ", that cudr lacks.");
}

}  // namespace cudr::binding
