"""The host cost of cuda.bindings, cuda.core and PyCUDA, on the idle driver that is named."""

import ctypes
import sys
from typing import Callable

from harness import best_time, optional, record

IDLE_DRIVER = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL)
N = 1000
with open("bench/peers/saxpy.ptx", "rb") as source:
    PTX = source.read()


def idle_time(call: Callable[[], object]) -> float:
    IDLE_DRIVER.set_idle(ctypes.byref(ctypes.c_int(1)))
    # Python has no macros, so the cost of the wrapping lambda is taken off.
    seconds = best_time(call) - best_time(lambda: None)
    IDLE_DRIVER.set_idle(ctypes.byref(ctypes.c_int(0)))
    return seconds


class Saxpy:
    """Two vectors in the current context, and a check that a launch adds one to the other."""

    def __init__(self) -> None:
        self.x, self.y = self.ones(), self.ones()
        self.expected = 1.0

    @staticmethod
    def ones() -> int:
        address = ctypes.c_uint64()
        assert IDLE_DRIVER.cuMemAlloc_v2(ctypes.byref(address), ctypes.c_size_t(4 * N)) == 0
        values = (ctypes.c_float * N)(*[1] * N)
        assert IDLE_DRIVER.cuMemcpyHtoD_v2(address, values, ctypes.c_size_t(4 * N)) == 0
        # The copy may not have landed yet, and cuda.core's streams do not wait for it.
        assert IDLE_DRIVER.cuCtxSynchronize() == 0
        return address.value

    def time(self, launch: Callable[[], object]) -> float:
        launch()
        self.expected += 2
        values = (ctypes.c_float * N)()
        IDLE_DRIVER.cuCtxSynchronize()
        IDLE_DRIVER.cuMemcpyDtoH_v2(values, ctypes.c_uint64(self.y), ctypes.c_size_t(4 * N))
        assert list(values) == [self.expected] * N
        return idle_time(launch)


def time_bindings(cu) -> None:
    cu.cuInit(0)
    device = cu.cuDeviceGet(0)[1]
    cu.cuCtxSetCurrent(cu.cuDevicePrimaryCtxRetain(device)[1])
    get, warp_size = cu.cuDeviceGetAttribute, cu.CUdevice_attribute.CU_DEVICE_ATTRIBUTE_WARP_SIZE
    assert get(warp_size, device)[1] == 32
    record("binding call", "cuda.bindings", idle_time(lambda: get(warp_size, device)))

    kernel = cu.cuModuleGetFunction(cu.cuModuleLoadData(PTX + b"\0")[1], b"saxpy")[1]
    job, launch, stream = Saxpy(), cu.cuLaunchKernel, cu.CUstream(0)
    types = (ctypes.c_int, ctypes.c_float, ctypes.c_void_p, ctypes.c_void_p)
    seconds = job.time(
        lambda: launch(kernel, 4, 1, 1, 256, 1, 1, 0, stream, ((N, 2.0, job.x, job.y), types), 0)
    )
    record("saxpy launch", "cuda.bindings", seconds)
    record("raw launch", "cuda.bindings", seconds)
    values = [kind(value) for kind, value in zip(types, (N, 2.0, job.x, job.y))]
    packed = (ctypes.c_void_p * 4)(*map(ctypes.addressof, values))
    address = ctypes.addressof(packed)
    seconds = job.time(lambda: launch(kernel, 4, 1, 1, 256, 1, 1, 0, stream, address, 0))
    record("prepared launch", "cuda.bindings", seconds)


def time_core(core) -> None:
    import numpy

    device = core.Device()
    device.set_current()
    kernel = core.ObjectCode.from_ptx(PTX).get_kernel("saxpy")
    job, launch, stream = Saxpy(), core.launch, device.create_stream()
    config, int32, float32 = core.LaunchConfig, numpy.int32, numpy.float32
    seconds = job.time(
        lambda: launch(
            stream, config(grid=4, block=256), kernel, int32(N), float32(2), job.x, job.y
        )
    )
    record("saxpy launch", "cuda.core", seconds)
    record("small x + y", "cuda.core launch", seconds)
    record("cached gpu_function", "cuda.core launch", seconds)
    shape, n, a, x, y = config(grid=4, block=256), int32(N), float32(2), job.x, job.y
    record("prepared launch", "cuda.core", job.time(lambda: launch(stream, shape, kernel, n, a, x, y)))


def time_pycuda(cuda) -> None:
    import numpy

    cuda.init()
    device = cuda.Device(0)
    context = device.retain_primary_context()
    context.push()
    get, warp_size = device.get_attribute, cuda.device_attribute.WARP_SIZE
    assert get(warp_size) == 32
    record("binding call", "PyCUDA", idle_time(lambda: get(warp_size)))

    kernel = cuda.module_from_buffer(PTX).get_function("saxpy")
    job, int32, float32 = Saxpy(), numpy.int32, numpy.float32
    x, y, grid, block = numpy.uintp(job.x), numpy.uintp(job.y), (4, 1), (256, 1, 1)
    seconds = job.time(lambda: kernel(int32(N), float32(2), x, y, block=block, grid=grid))
    record("saxpy launch", "PyCUDA", seconds)
    call = kernel.prepare("ifPP").prepared_call
    record("prepared launch", "PyCUDA", job.time(lambda: call(grid, block, N, 2.0, job.x, job.y)))
    context.pop()


for name, time_peer in [
    ("cuda.bindings.driver", time_bindings),
    ("cuda.core", time_core),
    ("pycuda.driver", time_pycuda),
]:
    if module := optional(name):
        time_peer(module)
