test_that("a device describes itself consistently", {
  cuInit()
  device <- cuDeviceGet(0)
  attribute <- function(name) cuDeviceGetAttribute(paste0("CU_DEVICE_ATTRIBUTE_", name), device)
  expect_gte(cuDriverGetVersion(), 12000)
  expect_identical(cuDeviceGetName(device), gpu_devices()$name[1L])
  expect_identical(cuDeviceGetCount(), nrow(gpu_devices()))
  expect_identical(cuDeviceGetByPCIBusId(cuDeviceGetPCIBusId(device)), device)
  expect_length(cuDeviceGetUuid(device)$bytes, 16L)
  expect_identical(cuDeviceTotalMem(device), cuMemGetInfo()$total)
  expect_identical(attribute("WARP_SIZE"), 32L)
  expect_identical(
    cuDeviceComputeCapability(device),
    list(
      major = attribute("COMPUTE_CAPABILITY_MAJOR"), minor = attribute("COMPUTE_CAPABILITY_MINOR")
    )
  )
  expect_status(cuDeviceGet(cuDeviceGetCount()), "INVALID_DEVICE")
})

test_that("the CPU device's attributes say what it lacks, and it refuses by name", {
  skip_on_gpu()
  expect_identical(cuDeviceComputeCapability(0), list(major = 8L, minor = 9L))
  expect_identical(cuDriverGetVersion(), 13000L)
  lacking <- c("MAXIMUM_TEXTURE2D_WIDTH", "CLUSTER_LAUNCH", "TENSOR_MAP_ACCESS_SUPPORTED")
  for (name in paste0("CU_DEVICE_ATTRIBUTE_", lacking)) {
    expect_identical(cuDeviceGetAttribute(name, 0), 0L)
  }
  expect_status(cuTexRefCreate(), "NOT_SUPPORTED", "does not have cuTexRefCreate")
})

test_that("statuses and routines are found by name and version", {
  expect_identical(cuGetErrorName(2), "CUDA_ERROR_OUT_OF_MEMORY")
  expect_identical(cuGetErrorString("CUDA_ERROR_OUT_OF_MEMORY"), "out of memory")
  outcome <- function(...) sub("CU_GET_PROC_ADDRESS_", "", cuGetProcAddress(...)$symbolStatus)
  expect_identical(outcome("cuMemAllocAsync", 11020), "SUCCESS")
  expect_identical(outcome("cuMemAllocAsync", 11010), "VERSION_NOT_SUFFICIENT")
  expect_identical(outcome("cuMemAllocLater", 12000), "SYMBOL_NOT_FOUND")
  expect_status(cuGetProcAddress("cuInit", cuDriverGetVersion() + 1000), "INVALID_VALUE")
})

test_that("contexts form a stack", {
  outer <- local_context()
  inner <- local_context()
  expect_handle(cuCtxGetCurrent(), inner)
  expect_handle(cuCtxPopCurrent(), inner)
  expect_handle(cuCtxGetCurrent(), outer)
  cuCtxPushCurrent(outer)
  cuCtxSetCurrent(inner)
  expect_identical(cuCtxGetId(), cuCtxGetId(inner))
  expect_false(cuCtxGetId(outer) == cuCtxGetId(inner))
  expect_identical(cuCtxGetDevice(), 0L)
  expect_gte(cuCtxGetApiVersion(outer), 3020)
})

test_that("a context lasts until each attachment, and its creation, is undone", {
  outer <- local_context()
  context <- cuCtxCreate(dev = 0)
  cuCtxDetach(cuCtxAttach())
  expect_handle(cuCtxGetCurrent(), context)
  cuCtxDetach(context)
  expect_handle(cuCtxGetCurrent(), outer)
})

test_that("a context keeps its own settings", {
  first <- local_context()
  cuCtxSetLimit("CU_LIMIT_STACK_SIZE", 4096)
  cuCtxSetCacheConfig("CU_FUNC_CACHE_PREFER_L1")
  cuCtxSetFlags("CU_CTX_SCHED_YIELD")
  settings <- function() {
    list(cuCtxGetLimit("CU_LIMIT_STACK_SIZE"), cuCtxGetCacheConfig(), cuCtxGetFlags())
  }
  expect_identical(settings(), list(4096, "CU_FUNC_CACHE_PREFER_L1", 2))
  local_context()
  expect_identical(settings(), list(1024, "CU_FUNC_CACHE_PREFER_NONE", 0))
  expect_identical(cuCtxGetDevice_v2(first), 0L)
  expect_null(cuCtxSynchronize_v2(first))
  expect_status(cuCtxSetFlags(c("CU_CTX_SCHED_YIELD", "CU_CTX_SCHED_SPIN")), "INVALID_VALUE")
  skip_on_gpu()
  expect_status(cuCtxGetLimit("CU_LIMIT_SHMEM_SIZE"), "UNSUPPORTED_LIMIT")
})

test_that("a context takes its memory with it, but not a pool's", {
  skip_on_gpu()
  cuCtxSynchronize()
  context <- cuCtxCreate(dev = 0)
  plain <- cu_handle(cu_address(kept <- cuMemAlloc(64)), "CUdeviceptr", 64)
  pooled <- cuMemAllocAsync(8)
  cuMemsetD32(pooled, 5, 2)
  cuCtxDestroy(context)
  expect_status(cuMemcpyDtoH(plain, 4), "INVALID_VALUE", "has been freed")
  expect_identical(read_ints(pooled), c(5L, 5L))
})

test_that("the primary context is counted, and starts afresh after a reset", {
  expect_in_new_r({
    cuDevicePrimaryCtxSetFlags(0, "CU_CTX_SCHED_SPIN")
    primary <- cuDevicePrimaryCtxRetain(0)
    expect_identical(cuDevicePrimaryCtxGetState(0), list(flags = 1, active = 1L))
    before <- cuCtxGetId(primary)
    memory <- cuMemAlloc(2^20)
    used <- cuMemGetInfo()$free
    cuDevicePrimaryCtxReset(0)
    cuDevicePrimaryCtxRelease(0)
    expect_false(cuCtxGetId(cuDevicePrimaryCtxRetain(0)) == before)
    expect_gte(cuMemGetInfo()$free, used + 2^20)
  })
})

test_that("devices copy between each other, and kernels need peer access", {
  expect_in_new_r(env = c(CUDR_CPU_DEVICES = "2"), {
    far <- local_context(1L)
    there <- ints_at(1:4)
    near <- local_context(0L)
    here <- ints_at(rep(0, 4))
    expect_true(cuDeviceCanAccessPeer(0, 1))
    expect_false(cuDeviceCanAccessPeer(0, 0))
    expect_identical(cuDeviceGetP2PAttribute("CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED", 0, 1), 1L)
    expect_false(identical(cuDeviceGetUuid(0), cuDeviceGetUuid(1)))

    cuMemcpyPeer(here, near, there, far, 4)
    cuMemcpyPeerAsync(here + 4, near, there + 12, far, 4)
    one_int <- list(
      srcMemoryType = "CU_MEMORYTYPE_DEVICE", srcDevice = there + 4, srcContext = far,
      dstMemoryType = "CU_MEMORYTYPE_DEVICE", dstDevice = here, dstContext = near,
      WidthInBytes = 4, Height = 1, Depth = 1, srcPitch = 16, dstPitch = 16
    )
    cuMemcpy3DPeer(c(one_int, dstXInBytes = 8))
    cuMemcpy3DPeerAsync(c(one_int, dstXInBytes = 12, srcXInBytes = 4))
    expect_identical(read_ints(here), c(1L, 4L, 2L, 3L))

    launch_add(there, 10)
    expect_status(cuCtxSynchronize(), "ILLEGAL_ADDRESS")
    cuCtxEnablePeerAccess(far)
    expect_status(cuCtxEnablePeerAccess(far), "PEER_ACCESS_ALREADY_ENABLED")
    expect_status(cuCtxEnablePeerAccess(near), "INVALID_CONTEXT")
    launch_add(there, 10)
    expect_identical(read_ints(there), 11:14)
    cuCtxDisablePeerAccess(far)
    expect_status(cuCtxDisablePeerAccess(far), "PEER_ACCESS_NOT_ENABLED")
  })
})

test_that("a pool's memory is reached from another device only when allowed", {
  expect_in_new_r(env = c(CUDR_CPU_DEVICES = "2"), {
    pool <- cuMemPoolCreate(pool_properties())
    local_context(1L)
    x <- cuMemAllocFromPoolAsync(4, pool)
    cuMemsetD32(x, 1, 1)
    expect_identical(cuMemPoolGetAccess(pool, device_location(1)), "CU_MEM_ACCESS_FLAGS_PROT_NONE")
    launch_add(x, 1)
    expect_status(cuCtxSynchronize(), "ILLEGAL_ADDRESS")
    cuMemPoolSetAccess(
      pool, list(location = device_location(1), flags = "CU_MEM_ACCESS_FLAGS_PROT_READWRITE")
    )
    launch_add(x, 1)
    expect_identical(read_ints(x), 2L)
  })
})

test_that("functions and events do not cross contexts", {
  local_context()
  add <- driver_kernel("add")
  event <- cuEventCreate()
  local_context()
  stream <- side_stream()
  expect_error(launch_add(ints_at(0), 1, stream, add = add), class = "cuda_error")
  expect_status(cuEventRecord(event, stream), "INVALID_HANDLE")
  expect_null(cuStreamWaitEvent(stream, event))
})
