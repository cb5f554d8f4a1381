test_that("the collector releases an owned handle, but not while a part of it is held", {
  p <- cuMemAlloc(64)
  address <- cu_address(p)
  part <- p + 8
  rm(p)
  gc()
  expect_true(is_allocated(address))
  rm(part)
  gc()
  expect_false(is_allocated(address))
})

test_that("a handle that the user released is not released again", {
  p <- cuMemAlloc(64)
  cuMemFree(p)
  successor <- cuMemAlloc(64)
  rm(p)
  gc()
  expect_true(is_allocated(cu_address(successor)))
})

test_that("each kind of bad handle has its own error", {
  p <- cuMemAlloc(8)
  part <- p + 4
  expect_argument_error(cuStreamQuery(p), "not a CUdeviceptr", "cudr_handle_type_error")
  saved <- unserialize(serialize(p, NULL))
  expect_argument_error(cuMemFree(saved), "read from a file", "cudr_saved_handle_error")
  expect_argument_error(cuMemFree(part), "borrowed", "cudr_ownership_error")
  expect_argument_error(cuIpcCloseMemHandle(p), "for cuMemFree()", "cudr_ownership_error")
  expect_argument_error(cuMemFree(cu_address(p)), "must be a CUdeviceptr")
  cuMemFree(p)
  expect_argument_error(cuMemFree(p), "has been released", "cudr_released_handle_error")
  expect_argument_error(cuMemsetD8(part, 0, 1), "came from", "cudr_released_handle_error")
})

test_that("a borrowed handle keeps its owner alive, and dies with it", {
  kernel <- bare_saxpy()
  gc()
  expect_gt(cuFuncGetAttribute("CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK", kernel), 0)
  cuModuleUnload(cuFuncGetModule(kernel))
  expect_argument_error(cuFuncGetModule(kernel), "CUmodule", "cudr_released_handle_error")
})

test_that("destroying a context ends what was made in it", {
  skip_if(cuDriverGetVersion() < 12050)
  outside <- cuMemAlloc(8)
  cuCtxCreate(dev = 0)
  gc()
  inside <- cuMemAlloc(8)
  cuCtxDestroy(cuCtxGetCurrent())
  expect_error(cuMemsetD8(inside, 0, 8), class = "cudr_context_error")
  expect_null(cuMemsetD8(outside, 0, 8))
})

test_that("resetting the primary context ends what was made in it", {
  classes <- in_new_r({
    old <- cuMemAlloc(8)
    cuDevicePrimaryCtxReset(0)
    new <- cuMemAlloc(8)
    error <- tryCatch(cuMemsetD8(old, 0, 8), error = identity)
    rm(old)
    gc()
    cuMemsetD8(new, 0, 8)
    class(error)
  })
  expect_true("cudr_context_error" %in% classes)
})

test_that("the primary context is released only as often as it was retained", {
  cuDevicePrimaryCtxRetain(0)
  cuDevicePrimaryCtxRelease(0)
  expect_error(cuDevicePrimaryCtxRelease(0), class = "cudr_ownership_error")
})

test_that("an executable graph keeps the code and memory of its nodes", {
  y <- device_copy_of(float_bytes(c(0, 0)))
  graph <- cuGraphCreate()
  x <- cuMemAlloc(8)
  address <- cu_address(x)
  upload <- cuGraphAddMemcpyNode(graph, NULL, list(
    srcMemoryType = "CU_MEMORYTYPE_HOST", srcHost = float_bytes(3:4),
    dstMemoryType = "CU_MEMORYTYPE_DEVICE", dstDevice = x, WidthInBytes = 8, Height = 1, Depth = 1
  ), cuCtxGetCurrent())
  cuGraphAddKernelNode(graph, upload, saxpy_node(bare_saxpy(), 2, 2, x, y))
  executable <- cuGraphInstantiate(graph)
  cuGraphDestroy(graph)
  rm(graph, upload, x)
  gc()
  cuGraphLaunch(executable)
  expect_identical(device_floats(y), c(6, 8))
  cuCtxSynchronize()
  rm(executable)
  gc()
  expect_false(is_allocated(address))
})

test_that("setting a node's parameters again lets go of the last ones", {
  x <- cuMemAlloc(4)
  kernel <- bare_saxpy()
  node <- cuGraphAddKernelNode(cuGraphCreate(), NULL, saxpy_node(kernel, 1, 1, x, x))
  y <- cuMemAlloc(4)
  address <- cu_address(y)
  cuGraphKernelNodeSetParams(node, saxpy_node(kernel, 1, 1, x, y))
  rm(y)
  gc()
  expect_true(is_allocated(address))
  cuGraphKernelNodeSetParams(node, saxpy_node(kernel, 1, 1, x, x))
  gc()
  expect_false(is_allocated(address))
})

test_that("a captured graph keeps what was used in the capture", {
  y <- device_copy_of(float_bytes(1))
  x <- cuMemAlloc(4)
  kernel <- bare_saxpy()
  stream <- cuStreamCreate()
  garbage <- cuMemAlloc(4)
  cuStreamBeginCapture(stream, "CU_STREAM_CAPTURE_MODE_GLOBAL")
  cuMemcpyHtoDAsync(x, float_bytes(5), stream)
  cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, list(1L, float_bytes(2), x, y))
  rm(x, kernel, garbage)
  gc()
  executable <- cuGraphInstantiate(cuStreamEndCapture(stream))
  gc()
  for (i in 1:2) cuGraphLaunch(executable, stream)
  expect_identical(device_floats(y), 21)
})

test_that("pinned memory that a graph uses outlasts the call that frees it", {
  pinned <- cuMemAllocHost(4)
  cu_write(pinned, 42L)
  p <- cuMemAlloc(4)
  stream <- cuStreamCreate()
  cuStreamBeginCapture(stream, "CU_STREAM_CAPTURE_MODE_GLOBAL")
  cuMemcpyHtoDAsync(p, pinned, stream)
  executable <- cuGraphInstantiate(cuStreamEndCapture(stream))
  cuMemFreeHost(pinned)
  expect_error(cu_read(pinned), class = "cudr_released_handle_error")
  cuGraphLaunch(executable)
  expect_identical(cuMemcpyDtoH(p, 4), writeBin(42L, raw()))
})

test_that("an asynchronous copy sees the vector as it was at the call", {
  p <- cuMemAlloc(4e5)
  x <- rep(1L, 1e5)
  cuMemcpyHtoDAsync(p, x, cuStreamCreate())
  x[] <- 2L
  cuCtxSynchronize()
  expect_identical(cuMemcpyDtoH(p, 4e5), writeBin(rep(1L, 1e5), raw()))
})

test_that("registered memory is unregistered before it is freed", {
  buffer <- cu_buffer(4096)
  address <- cu_address(buffer)
  memory_type <- function() {
    cuPointerGetAttribute("CU_POINTER_ATTRIBUTE_MEMORY_TYPE", cu_handle(address, "cu_buffer"))
  }
  cuMemHostRegister(buffer, 4096)
  expect_identical(memory_type(), "CU_MEMORYTYPE_HOST")
  rm(buffer)
  gc()
  expect_error(memory_type(), class = "CUDA_ERROR_INVALID_VALUE")
})

test_that("the graph of a capture in progress keeps its nodes' memory, or dies with the capture", {
  skip_if(cuDriverGetVersion() < 12030)
  stream <- cuStreamCreate()
  cuStreamBeginCapture(stream, "CU_STREAM_CAPTURE_MODE_RELAXED")
  unfinished <- cuStreamGetCaptureInfo(stream)$graph_out
  x <- cuMemAlloc(4)
  address <- cu_address(x)
  cuGraphAddMemsetNode(unfinished, NULL, memset_params(x, 0))
  graph <- cuStreamEndCapture(stream)
  expect_identical(graph, unfinished)
  cuStreamDestroy(stream)
  rm(x)
  gc()
  expect_true(is_allocated(address))

  stream <- cuStreamCreate()
  cuStreamBeginCapture(stream, "CU_STREAM_CAPTURE_MODE_RELAXED")
  unfinished <- cuStreamGetCaptureInfo(stream)$graph_out
  expect_error(cuStreamSynchronize(stream), class = "cuda_error")
  expect_error(cuStreamEndCapture(stream), class = "cuda_error")
  expect_error(cuGraphGetNodes(unfinished), class = "cudr_released_handle_error")
})

test_that("a release waits for the end of gpu_graph()", {
  garbage <- cuMemAlloc(4)
  address <- cu_address(garbage)
  x <- gpu_zeros(1, "int32")
  replay <- gpu_graph({
    rm(garbage)
    gc()
    gpu_write(x, 5L)
  })
  replay()
  gpu_sync()
  expect_identical(gpu_read(x), 5L)
  expect_false(is_allocated(address))
})

test_that("a device's current pool is not collected", {
  default <- cuDeviceGetDefaultMemPool(0)
  cuDeviceSetMemPool(0, cuMemPoolCreate(pool_properties()))
  gc()
  expect_true(cuDeviceGetMemPool(0) != default)
  cuDeviceSetMemPool(0, default)
})

test_that("pool memory is not collected from under queued work", {
  stream <- cuStreamCreate("CU_STREAM_NON_BLOCKING")
  result <- cuMemAlloc(4)
  local({
    scratch <- cuMemAllocAsync(4, stream)
    cuMemsetD32Async(scratch, 9, 1, stream)
    cuMemcpyDtoDAsync(result, scratch, 4, stream)
  })
  gc()
  cuStreamSynchronize(stream)
  expect_identical(cuMemcpyDtoH(result, 4), writeBin(9L, raw()))
})

test_that("the result of gpu_graph() keeps what the bindings give it", {
  x <- cuMemAlloc(4)
  replay <- gpu_graph(gpu_zeros(1, "int32"))
  node <- cuGraphAddMemsetNode(replay, NULL, memset_params(x, 1))
  y <- cuMemAlloc(4)
  cuGraphMemsetNodeSetParams(node, memset_params(y, 1))
  addresses <- c(cu_address(x), cu_address(y))
  rm(x, y, node)
  gc()
  expect_identical(vapply(addresses, is_allocated, NA), c(TRUE, TRUE))
  rm(replay)
  gc()
  expect_identical(vapply(addresses, is_allocated, NA), c(FALSE, FALSE))
})

test_that("a capture that dies with its context holds back no release", {
  skip_on_gpu()
  garbage <- cuMemAlloc(4)
  address <- cu_address(garbage)
  context <- cuCtxCreate(dev = 0)
  cuStreamBeginCapture(cuStreamCreate(), "CU_STREAM_CAPTURE_MODE_RELAXED")
  cuCtxDestroy(context)
  rm(garbage)
  gc()
  expect_false(is_allocated(address))
})
