#include <tuple>

#include "bindings/stream_work.h"
#include "module/compile/image.h"

namespace cudr::binding {
namespace {

Invocation& call() { return Invocation::current(); }

// The resource that the call took or gave for a handle, or null.
Resource* resource(CUcontext handle) { return call().resource("CUcontext", to_bits(handle)); }
Resource* resource(CUgraph handle) { return call().resource("CUgraph", to_bits(handle)); }

std::shared_ptr<Resource> share_if_any(Resource* resource) {
  return resource == nullptr ? nullptr : share(*resource);
}

[[noreturn]] void refuse_to_go_on(const std::string& reason) {
  throw Error({"cudr_ownership_error", kArgumentError},
              concat(call().routine(), " cannot go on: ", reason, "."));
}

constexpr Release kReportDestroyed{"", [](std::uint64_t context, std::uint64_t) noexcept {
                                     context_destroyed(from_bits<CUcontext>(context));
                                   }};

class Steps final : public DriverSteps {
 public:
  // ---- Contexts

  void create_context(CUcontext context) override {
    if (Resource* made = resource(context)) {
      made->attach(kReportDestroyed, to_bits(context), 0, false);
    }
    push_context(context);
  }

  void destroy_context(CUcontext context) override {
    context_destroyed(context);
    if (!contexts_.empty() && contexts_.back().get() == resource(context)) pop_context();
  }

  void push_context(CUcontext context) override {
    contexts_.push_back(share_if_any(resource(context)));
  }

  void pop_context() override {
    if (!contexts_.empty()) contexts_.pop_back();
  }

  void set_context(CUcontext context) override {
    pop_context();
    if (context != nullptr) push_context(context);
  }

  // An owned context's detail counts the calls of cuCtxAttach that are yet to be undone.
  void attach_context(CUcontext handle) override {
    const Resource* context = resource(handle);
    if (context != nullptr && context->ownership() != nullptr) ++context->ownership()->detail();
  }

  void detach_context(CUcontext handle) override {
    Resource* context = resource(handle);
    if (context == nullptr || context->ownership() == nullptr) return;
    if (context->ownership()->detail()-- > 0) return;
    destroy_context(handle);
    context->mark_released();
  }

  void convert_green_context(CUcontext handle, CUgreenCtx green_handle) override {
    Resource* context = resource(handle);
    Resource* green = call().resource("CUgreenCtx", to_bits(green_handle));
    if (context == nullptr || green == nullptr) return;
    context->depend_on(share(*green), green->c_type());
    green->detach(to_bits(handle), 1);
    green->attach(kReportDestroyed, to_bits(handle), 0, false);
  }

  void retain_primary(CUdevice device) override {
    primary_context(device);
    ++primary_retains_[device];
  }

  void require_primary(CUdevice device) override {
    if (primary_retains_[device] > 0) return;
    refuse_to_go_on(
        "every call of cuDevicePrimaryCtxRetain() on this device has been undone already");
  }

  void release_primary(CUdevice device) override { --primary_retains_[device]; }

  // A reset leaves the context current but unusable until somebody retains it again.
  void reset_primary(CUdevice device) override { primary_context(device); }

  // ---- Waiting

  void await_stream(CUstream stream) override {
    const CallbackPause pause;
    wait_for_stream(stream);
  }

  void await_event(CUevent event) override {
    const CallbackPause pause;
    wait_for_event(event);
  }

  void await_context(CUcontext context) override {
    const CallbackPause pause;
    const ContextScope scope(*(context != nullptr ? context_of(context) : current_context()));
    wait_for_context();
  }

  // ---- Modules and pools

  void load_code(const void* image) override {
    const Input* input = call().input_with(kHostNatives[0], to_bits(image));
    const bool is_known = input != nullptr && input->native.extent;
    if (is_known && !may_print({static_cast<const char*>(image), *input->native.extent})) return;
    expect_kernel_output();
  }

  void set_device_pool(CUdevice device, CUmemoryPool pool) override {
    CUmemLocation location{};
    location.type = CU_MEM_LOCATION_TYPE_DEVICE;
    location.id = device;
    set_pool(location, CU_MEM_ALLOCATION_TYPE_PINNED, pool);
  }

  void set_pool(const CUmemLocation& location, int type, CUmemoryPool pool) override {
    pools_[{location.type, location.id, type}] =
        share_if_any(call().resource("CUmemoryPool", to_bits(pool)));
  }

  // ---- Streams and graphs

  void keep_for_stream(CUstream stream) override { binding::keep_for_stream(call(), stream); }
  void forget_stream(CUstream stream) override { binding::forget_stream(stream); }

  void begin_capture(CUstream stream, CUgraph graph) override {
    binding::begin_capture(call(), stream, resource(graph));
  }

  void end_capture(CUstream stream, CUgraph graph) override {
    binding::end_capture(stream, resource(graph));
  }

  void add_free_node(std::uint64_t address) override {
    Resource* memory = call().resource("CUdeviceptr", address);
    if (memory != nullptr && memory->ownership() != nullptr) memory->disown();
  }

  void add_node(CUgraph graph, const CUgraphNodeParams& node) override {
    if (node.type == CU_GRAPH_NODE_TYPE_MEM_FREE) add_free_node(node.free.dptr);
    if (node.type != CU_GRAPH_NODE_TYPE_GRAPH) return;
    if (node.graph.ownership != CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE) return;
    // The node now owns the child, which lives on as a borrowed graph.
    Resource* child = resource(node.graph.graph);
    Resource* parent = resource(graph);
    if (child != nullptr && parent != nullptr) child->hand_over_to(*parent);
  }

  // ---- User objects. The ownership's detail counts the references that R holds.

  void require_references(CUuserObject object, unsigned count, unsigned flags) override {
    const std::uint64_t held = owned(object).ownership()->detail();
    if ((flags & CU_GRAPH_USER_OBJECT_MOVE) == 0 || count <= held) return;
    refuse_to_go_on(concat("R holds only ", held, " references to `object`"));
  }

  void take_references(CUuserObject object, unsigned count) override {
    owned(object).ownership()->detail() += count;
  }

  void give_references(CUuserObject object, unsigned count, unsigned flags) override {
    if ((flags & CU_GRAPH_USER_OBJECT_MOVE) == 0) return;
    Resource& given = owned(object);
    if ((given.ownership()->detail() -= count) == 0) given.disown();
  }

 private:
  static Resource& owned(CUuserObject handle) {
    Resource* object = call().resource("CUuserObject", to_bits(handle));
    if (object == nullptr || object->ownership() == nullptr) {
      refuse_to_go_on("R holds no reference to `object`");
    }
    return *object;
  }

  std::vector<std::shared_ptr<Resource>> contexts_;
  std::map<CUdevice, int> primary_retains_;
  std::map<std::tuple<int, int, int>, std::shared_ptr<Resource>> pools_;
};

// Never destroyed: at exit the driver may already be gone.
Steps& driver_steps = *new Steps;

}  // namespace

DriverSteps& Invocation::steps() {
  took_steps_ = true;
  return driver_steps;
}

}  // namespace cudr::binding
