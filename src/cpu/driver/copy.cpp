// Copies of one to three dimensions. All become the three-dimensional kind.
#include <cstring>
#include <optional>

#include "cpu/driver/capture.h"
#include "cpu/driver/limits.h"
#include "cpu/driver/memory.h"

namespace cudr::cpu::driver {
namespace {

// A copy from pageable memory up to this size is staged, so that the caller need not wait.
constexpr size_t kMaxStagedBytes = 64 << 10;
constexpr uint64_t kLowestHostAddress = 1 << 16;

struct Shape {
  size_t width, height, depth;

  size_t bytes() const { return width * height * depth; }
  bool is_linear() const { return height == 1 && depth == 1; }
};

// One side of a copy, as the client describes it.
struct Operand {
  CUmemorytype type;
  const void* host;
  CUdeviceptr device;
  size_t x, y, z, pitch, height;
};

struct Side {
  uint64_t address = 0;
  size_t row_stride = 0, plane_stride = 0;
  AllocationPtr allocation;  // null for pageable memory

  bool on_host() const { return !allocation || allocation->is_host(); }
};

size_t offset_of(const Side& side, size_t x, size_t y, size_t z) {
  return checked_sum(
      x, checked_sum(checked_product(y, side.row_stride), checked_product(z, side.plane_stride)));
}

Side resolve(const Operand& operand, const Shape& shape) {
  require(operand.type != CU_MEMORYTYPE_ARRAY, CUDA_ERROR_NOT_SUPPORTED,
          {"the CPU device has no CUDA arrays"});
  require_value(operand.type >= CU_MEMORYTYPE_HOST && operand.type <= CU_MEMORYTYPE_UNIFIED,
                {"there is no memory type ", operand.type});
  if (shape.height > 1 || shape.depth > 1 || operand.pitch != 0) {
    require_value(
        operand.pitch >= checked_sum(shape.width, operand.x) && operand.pitch <= kMaxPitch,
        {"a pitch of ", operand.pitch, " is less than the width plus the offset, or over ",
         kMaxPitch});
  }
  require_value((shape.depth == 1 && operand.height == 0) ||
                    operand.height >= checked_sum(shape.height, operand.y),
                {"a plane of ", operand.height, " rows is less than the height plus the offset"});
  const bool said_host = operand.type == CU_MEMORYTYPE_HOST;
  const uint64_t start = said_host ? reinterpret_cast<uint64_t>(operand.host) : operand.device;
  require_value(!said_host || !is_device_address(start), {hex(start), " is not a host address"});
  Side side{0, operand.pitch, checked_product(operand.pitch, operand.height), nullptr};
  side.address = checked_sum(start, offset_of(side, operand.x, operand.y, operand.z));
  const size_t extent = offset_of(side, shape.width, shape.height - 1, shape.depth - 1);
  const bool on_device = operand.type == CU_MEMORYTYPE_DEVICE || is_device_address(start);
  side.allocation = on_device ? find_allocation(start) : try_find_allocation(start);
  if (side.allocation) {
    require_inside(*side.allocation, side.address, extent);
  } else {
    require_value(
        start >= kLowestHostAddress && !is_device_address(checked_sum(side.address, extent)),
        {extent, " bytes at ", hex(start), " are not host memory"});
  }
  return side;
}

std::byte* start_of(const Side& side, Storage* storage, bool overwrites_all) {
  if (storage == nullptr) return reinterpret_cast<std::byte*>(side.address);
  return storage->bytes(overwrites_all) + (side.address - side.allocation->base);
}

uint8_t* written_flags(const Side& side, const Storage* storage) {
  uint8_t* flags = storage ? storage->written() : nullptr;
  return flags ? flags + (side.address - side.allocation->base) : nullptr;
}

enum class Waiting { kNone, kForEarlierWork, kUntilDone };

class CopyWork : public Work {
 public:
  CopyWork(const CUDA_MEMCPY3D& p, CUcontext context)
      : params_{0, 0, context, p},
        shape_{p.WidthInBytes, p.Height, p.Depth},
        from_(resolve({p.srcMemoryType, p.srcHost, p.srcDevice, p.srcXInBytes, p.srcY, p.srcZ,
                       p.srcPitch, p.srcHeight},
                      shape_)),
        to_(resolve({p.dstMemoryType, p.dstHost, p.dstDevice, p.dstXInBytes, p.dstY, p.dstZ,
                     p.dstPitch, p.dstHeight},
                    shape_)) {
    require_value(p.srcLOD == 0 && p.dstLOD == 0, {"`srcLOD` and `dstLOD` must be 0"});
    if (to_.allocation) require_writable(*to_.allocation);
  }

  CUgraphNodeType type() const override { return CU_GRAPH_NODE_TYPE_MEMCPY; }
  void describe(CUgraphNodeParams& params) const override { params.memcpy = params_; }

  CUgraphExecUpdateResult check_update(const Work& fresh) const override {
    const auto& other = static_cast<const CopyWork&>(fresh);
    const CUDA_MEMCPY3D& before = params_.copyParams;
    const CUDA_MEMCPY3D& now = other.params_.copyParams;
    const bool same_memory = now.srcMemoryType == before.srcMemoryType &&
                             now.dstMemoryType == before.dstMemoryType &&
                             same_mapping(from_.allocation.get(), other.from_.allocation.get()) &&
                             same_mapping(to_.allocation.get(), other.to_.allocation.get());
    const bool can = same_memory && now.Height == before.Height && now.Depth == before.Depth &&
                     (shape_.is_linear() || now.WidthInBytes == before.WidthInBytes);
    return can ? CU_GRAPH_EXEC_UPDATE_SUCCESS : CU_GRAPH_EXEC_UPDATE_ERROR_PARAMETERS_CHANGED;
  }

  void run(Stream&, const Task& task) const override {
    const auto source =
        from_.allocation ? live_storage(*from_.allocation, task.submitted) : nullptr;
    const auto target = to_.allocation ? live_storage(*to_.allocation, task.submitted) : nullptr;
    const Unlocked unlocked;
    const std::byte* from = start_of(from_, source.get(), false);
    std::byte* to = start_of(to_, target.get(), target && shape_.bytes() == to_.allocation->size);
    const uint8_t* from_flags = written_flags(from_, source.get());
    uint8_t* to_flags = written_flags(to_, target.get());
    for (size_t z = 0; z < shape_.depth; ++z) {
      for (size_t y = 0; y < shape_.height; ++y) {
        const size_t from_row = z * from_.plane_stride + y * from_.row_stride;
        const size_t to_row = z * to_.plane_stride + y * to_.row_stride;
        std::memmove(to + to_row, from + from_row, shape_.width);
        if (to_flags && from_flags) {
          std::memmove(to_flags + to_row, from_flags + from_row, shape_.width);
        } else if (to_flags) {
          std::memset(to_flags + to_row, 1, shape_.width);
        }
      }
    }
    if (!to_flags || !from_flags) return;
    const size_t start = to_.address - to_.allocation->base;
    const size_t last_row =
        (shape_.depth - 1) * to_.plane_stride + (shape_.height - 1) * to_.row_stride;
    target->doubt_writes(start, start + last_row + shape_.width);
  }

  // By the rules of "API synchronization behavior" in CUDA's reference.
  Waiting waiting(const Context& context, bool asynchronous) const {
    if (!to_.allocation || (from_.on_host() && to_.on_host())) return Waiting::kUntilDone;
    const bool can_stage = shape_.is_linear() && shape_.width <= kMaxStagedBytes;
    if (!from_.allocation && !can_stage) return Waiting::kUntilDone;
    if (asynchronous) return Waiting::kNone;
    if (!is_device_address(to_.address) || syncs_memops(context, to_.allocation.get()) ||
        syncs_memops(context, from_.allocation.get())) {
      return Waiting::kUntilDone;
    }
    if (!from_.allocation) return Waiting::kForEarlierWork;
    return is_device_address(from_.address) ? Waiting::kNone : Waiting::kUntilDone;
  }

  // Reads a pageable source now, since the client may change it once the routine returns.
  void stage() {
    if (from_.allocation) return;
    const auto* from = reinterpret_cast<const std::byte*>(from_.address);
    staged_.assign(from, from + shape_.width);
    from_.address = reinterpret_cast<uint64_t>(staged_.data());
  }

 private:
  CUDA_MEMCPY_NODE_PARAMS params_;
  Shape shape_;
  Side from_, to_;
  std::vector<std::byte> staged_;
};

bool is_empty(const CUDA_MEMCPY3D& p) {
  return p.WidthInBytes == 0 || p.Height == 0 || p.Depth == 0;
}

// Absent for the routines without Async in their names.
using AsyncStream = std::optional<CUstream>;

void copy(const CUDA_MEMCPY3D& params, AsyncStream handle) {
  const auto stream = share(find_stream(handle.value_or(nullptr)));
  if (!handle) forbid_capture(*stream, "a synchronous copy");
  if (is_empty(params)) return;
  const auto work = std::make_shared<CopyWork>(params, handle_of(*stream->context));
  if (stream->capture) return submit(*stream, work);
  const Waiting waiting = work->waiting(*stream->context, handle.has_value());
  if (waiting == Waiting::kForEarlierWork) synchronize(*stream);
  if (waiting != Waiting::kUntilDone) work->stage();
  submit(*stream, work);
  if (waiting == Waiting::kUntilDone) synchronize(*stream);
}

struct Pointer {
  CUmemorytype type;
  CUdeviceptr address;
};

Pointer host(const void* pointer) {
  return {CU_MEMORYTYPE_HOST, reinterpret_cast<uint64_t>(pointer)};
}
Pointer device(CUdeviceptr address) { return {CU_MEMORYTYPE_DEVICE, address}; }
Pointer unified(CUdeviceptr address) { return {CU_MEMORYTYPE_UNIFIED, address}; }

CUDA_MEMCPY3D linear(Pointer to, Pointer from, size_t bytes) {
  CUDA_MEMCPY3D params{};
  params.dstMemoryType = to.type;
  params.srcMemoryType = from.type;
  if (to.type == CU_MEMORYTYPE_HOST) {
    params.dstHost = reinterpret_cast<void*>(to.address);
  } else {
    params.dstDevice = to.address;
  }
  if (from.type == CU_MEMORYTYPE_HOST) {
    params.srcHost = reinterpret_cast<const void*>(from.address);
  } else {
    params.srcDevice = from.address;
  }
  params.WidthInBytes = bytes;
  params.Height = params.Depth = 1;
  return params;
}

CUresult copy_linear(Pointer to, Pointer from, size_t bytes, AsyncStream stream = {}) {
  return api([&] { copy(linear(to, from, bytes), stream); });
}

CUresult copy_peer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from, CUcontext from_context,
                   size_t bytes, AsyncStream stream) {
  return api([&] {
    usable(find<Context>(to_context));
    usable(find<Context>(from_context));
    copy(linear(device(to), device(from), bytes), stream);
  });
}

// The fields that the structs for two and three dimensions share.
template <class Params>
CUDA_MEMCPY3D planar(const Params& p) {
  CUDA_MEMCPY3D params{};
  params.srcXInBytes = p.srcXInBytes;
  params.srcY = p.srcY;
  params.srcMemoryType = p.srcMemoryType;
  params.srcHost = p.srcHost;
  params.srcDevice = p.srcDevice;
  params.srcPitch = p.srcPitch;
  params.dstXInBytes = p.dstXInBytes;
  params.dstY = p.dstY;
  params.dstMemoryType = p.dstMemoryType;
  params.dstHost = p.dstHost;
  params.dstDevice = p.dstDevice;
  params.dstPitch = p.dstPitch;
  params.WidthInBytes = p.WidthInBytes;
  params.Height = p.Height;
  params.Depth = 1;
  return params;
}

CUresult copy_2d(const CUDA_MEMCPY2D* params, AsyncStream stream) {
  return api([&] { copy(planar(deref(params)), stream); });
}

CUresult copy_3d_peer(const CUDA_MEMCPY3D_PEER* peer, AsyncStream stream) {
  return api([&] {
    CUDA_MEMCPY3D params = planar(deref(peer));
    context_or_current(peer->srcContext);
    context_or_current(peer->dstContext);
    params.srcZ = peer->srcZ;
    params.dstZ = peer->dstZ;
    params.srcLOD = peer->srcLOD;
    params.dstLOD = peer->dstLOD;
    params.srcHeight = peer->srcHeight;
    params.dstHeight = peer->dstHeight;
    params.Depth = peer->Depth;
    copy(params, stream);
  });
}

}  // namespace

WorkPtr make_copy_work(const CUDA_MEMCPY3D& params, CUcontext context) {
  require_value(!is_empty(params), {"a copy node must copy something"});
  return std::make_shared<CopyWork>(params, handle_of(context_or_current(context)));
}

CUDR_BEGIN_EXPORTS

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy_linear(unified(to), unified(from), bytes);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_linear(unified(to), unified(from), bytes, stream);
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, size_t bytes) {
  return copy_linear(device(to), host(from), bytes);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void* from, size_t bytes, CUstream stream) {
  return copy_linear(device(to), host(from), bytes, stream);
}

CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr from, size_t bytes) {
  return copy_linear(host(to), device(from), bytes);
}

CUresult cuMemcpyDtoHAsync_v2(void* to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_linear(host(to), device(from), bytes, stream);
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return copy_linear(device(to), device(from), bytes);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return copy_linear(device(to), device(from), bytes, stream);
}

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                      CUcontext from_context, size_t bytes) {
  return copy_peer(to, to_context, from, from_context, bytes, {});
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
                           CUcontext from_context, size_t bytes, CUstream stream) {
  return copy_peer(to, to_context, from, from_context, bytes, stream);
}

CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D* params) { return copy_2d(params, {}); }

CUresult cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D* params) { return copy_2d(params, {}); }

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D* params, CUstream stream) {
  return copy_2d(params, stream);
}

CUresult cuMemcpy3D_v2(const CUDA_MEMCPY3D* params) {
  return api([&] { copy(deref(params), {}); });
}

CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D* params, CUstream stream) {
  return api([&] { copy(deref(params), stream); });
}

CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER* params) { return copy_3d_peer(params, {}); }

CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER* params, CUstream stream) {
  return copy_3d_peer(params, stream);
}

CUDR_END_EXPORTS

}  // namespace cudr::cpu::driver
