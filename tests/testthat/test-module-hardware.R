# What only a GPU can do. Elsewhere, each test compiles its kernel and then skips.

capability <- function() {
  part <- function(name) {
    cuDeviceGetAttribute(paste0("CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_", name), 0L)
  }
  10L * part("MAJOR") + part("MINOR")
}

skip_without_gpu <- function(at_least = 0L) {
  skip_if_not(gpu_available(), "needs a GPU")
  skip_if(capability() < at_least, "needs a newer GPU")
}

skip_without_feature <- function(attribute) {
  skip_without_gpu()
  supported <- cuDeviceGetAttribute(paste0("CU_DEVICE_ATTRIBUTE_", attribute), 0L)
  skip_if(supported == 0L, paste("the GPU lacks", attribute))
}

cubin_of <- function(code, options = NULL, architecture = 90L) {
  skip_without_nvrtc()
  skip_if_not(architecture %in% nvrtcGetSupportedArchs(), "NVRTC does not know the architecture")
  program <- nvrtcCreateProgram(code, "test.cu")
  nvrtcCompileProgram(program, c(paste0("-arch=sm_", architecture), options))
  nvrtcGetCUBIN(program)
}

expect_compiles <- function(...) expect_identical(cubin_of(...)[2:4], charToRaw("ELF"))

test_that("a cubin loads, with the types in its mangled names", {
  expect_compiles(saxpy_code)
  skip_without_gpu()
  mod <- gpu_load(cubin_of(saxpy_code, architecture = capability()))
  expect_identical(mod$saxpy(2, 3, 1:2, c(1, 1), .threads = 2)[[1]], c(4, 7))
})

test_that("a compressed fatbin loads", {
  skip_without_gpu(75L)
  mod <- gpu_load(module_fixture("foreign.fatbin"))
  plain <- gpu_kernel(mod, "plain", "int n, float a, const float *x, float *y, size_t stride")
  expect_identical(plain(2, 3, 1:2, c(0, 0), 1, .threads = 2)$y, c(3, 6))
})

test_that("the JIT linker joins two images", {
  parts <- c(
    "__device__ int triple(int a) { return 3 * a; }",
    "__device__ int triple(int); __global__ void k(int *x) { *x = triple(*x); }"
  )
  for (part in parts) expect_compiles(part, "-rdc=true")
  skip_without_gpu()
  state <- cuLinkCreate()
  for (part in parts) {
    cuLinkAddData(state, "CU_JIT_INPUT_CUBIN", cubin_of(part, "-rdc=true", capability()))
  }
  expect_identical(gpu_load(cuLinkComplete(state))$k(7L, .threads = 1, .block = 1)[[1]], 21L)
})

test_that("a kernel reads a texture", {
  code <- "__global__ void fetch(cudaTextureObject_t texture, float *out) {
    out[threadIdx.x] = tex1Dfetch<float>(texture, 3 - threadIdx.x);
  }"
  expect_compiles(code)
  skip_without_gpu()
  memory <- cuMemAlloc(16)
  cuMemcpyHtoD(memory, writeBin(c(1, 2, 3, 4), raw(), size = 4))
  linear <- list(devPtr = memory, format = "CU_AD_FORMAT_FLOAT", numChannels = 1, sizeInBytes = 16)
  resource <- list(resType = "CU_RESOURCE_TYPE_LINEAR", res = list(linear = linear))
  texture <- cuTexObjectCreate(resource, list())
  out <- gpu_compile(code)$fetch(texture, numeric(4), .grid = 1, .block = 4)$out
  expect_identical(out, c(4, 3, 2, 1))
})

test_that("another process writes through an IPC handle", {
  skip_without_gpu()
  memory <- cuMemAlloc(8)
  cuMemcpyHtoD(memory, 1:2)
  cuCtxSynchronize()
  in_new_r(data = list(handle = cuIpcGetMemHandle(memory)), {
    shared <- cuIpcOpenMemHandle(handle, "CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS")
    cuMemcpyHtoD(shared, 10L * readBin(cuMemcpyDtoH(shared, 8), "integer", 2))
    cuCtxSynchronize()
    cuIpcCloseMemHandle(shared)
  })
  expect_identical(readBin(cuMemcpyDtoH(memory, 8), "integer", 2), c(10L, 20L))
})

test_that("a kernel writes to mapped virtual memory", {
  skip_without_feature("VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED")
  location <- list(type = "CU_MEM_LOCATION_TYPE_DEVICE", id = 0)
  properties <- list(type = "CU_MEM_ALLOCATION_TYPE_PINNED", location = location)
  size <- cuMemGetAllocationGranularity(properties, "CU_MEM_ALLOC_GRANULARITY_MINIMUM")
  address <- cuMemAddressReserve(size, 0)
  memory <- cuMemCreate(size, properties)
  cuMemMap(address, size, 0, memory)
  access <- list(location = location, flags = "CU_MEM_ACCESS_FLAGS_PROT_READWRITE")
  cuMemSetAccess(address, size, list(access))
  gpu_load(module_fixture("foreign.ptx"))$mangled(2, c(1, 2), address, .threads = 2)
  expect_identical(readBin(cuMemcpyDtoH(address, 16), "double", 2), c(2, 4))
  cuMemUnmap(address, size)
  cuMemRelease(memory)
  cuMemAddressFree(address, size)
})

test_that("a tensor map copies a tile", {
  code <- r"--(
    struct alignas(64) TensorMap { unsigned long long opaque[16]; };
    __global__ void tile(const __grid_constant__ TensorMap map, float *out) {
      __shared__ alignas(128) float cells[8];
      __shared__ alignas(8) unsigned long long barrier;
      const unsigned to = __cvta_generic_to_shared(cells);
      const unsigned done = __cvta_generic_to_shared(&barrier);
      asm volatile("mbarrier.init.shared.b64 [%0], 1;" ::"r"(done) : "memory");
      asm volatile("fence.proxy.async;" ::: "memory");
      asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], 32;" ::"r"(done) : "memory");
      asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes"
                   " [%0], [%1, {%3, %4}], [%2];"
                   ::"r"(to), "l"(&map), "r"(done), "r"(4), "r"(1) : "memory");
      for (unsigned ready = 0; !ready;) {
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 0;"
                     " selp.u32 %0, 1, 0, p; }" : "=r"(ready) : "r"(done) : "memory");
      }
      for (int i = 0; i < 8; ++i) out[i] = cells[i];
    })--"
  expect_compiles(code)
  skip_without_gpu(90L)
  values <- matrix(as.double(1:64), 8)
  x <- gpu_array(values, "float32")
  map <- cuTensorMapEncodeTiled(
    "CU_TENSOR_MAP_DATA_TYPE_FLOAT32", 2, x, c(8, 8), 32, c(4, 2), c(1, 1),
    "CU_TENSOR_MAP_INTERLEAVE_NONE", "CU_TENSOR_MAP_SWIZZLE_NONE",
    "CU_TENSOR_MAP_L2_PROMOTION_NONE", "CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE"
  )
  out <- gpu_compile(code)$tile(map, matrix(0, 4, 2), .grid = 1, .block = 1)$out
  expect_identical(out, values[5:8, 2:3])
})

test_that("blocks run in clusters", {
  code <- '__global__ void rank(unsigned *out) {
    asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(out[blockIdx.x]));
  }'
  expect_compiles(code)
  skip_without_gpu(90L)
  launch <- gpu_prepare(gpu_compile(code)$rank, numeric(8), .grid = 8, .block = 1, .cluster = 4)
  expect_equal(launch()$out, rep(0:3, 2))
})

# The CPU device can be told to fail as a GPU does, so this one runs everywhere.
test_that("after a sticky error, every call names the kernel and says to restart", {
  skip_without_nvrtc()
  messages <- in_new_r(env = c(CUDR_CPU_CHECK = "sticky"), {
    crash <- gpu_compile("__global__ void crash(int *x) { *x = 1; }")$crash
    message_of <- function(call) tryCatch(call, error = conditionMessage)
    crash(NULL, .threads = 1)
    c(message_of(gpu_sync()), message_of(gpu_zeros(1)), message_of(crash(NULL, .threads = 1)))
  })
  expect_length(messages, 3L)
  expect_match(messages, "restart R.*`crash`")
})
