test_that("saxpy runs through the bindings alone", {
  x <- device_copy_of(float_bytes(1:1000))
  y <- device_copy_of(float_bytes(rep(0.5, 1000)))
  arguments <- list(1000L, float_bytes(2), x, y)
  expect_invisible(cuLaunchKernel(bare_saxpy(), 4, 1, 1, 256, 1, 1, 0, NULL, arguments))
  expect_identical(device_floats(y), 2 * (1:1000) + 0.5)
})

test_that("a bare function's parameters are counted and measured", {
  skip_if(cuDriverGetVersion() < 12040)
  x <- cuMemAlloc(4)
  launch <- function(...) cuLaunchKernel(bare_saxpy(), 1, 1, 1, 1, 1, 1, 0, NULL, list(...))
  expect_argument_error(launch(1L, float_bytes(2), x), "has 3 values, but the kernel has 4")
  expect_argument_error(launch(1L, 2, x, x), "`kernelParams[[2]]` has 8 bytes")
  expect_argument_error(launch(1L, 2, x, x), "for a float, writeBin(x, raw(), size = 4)")
  expect_argument_error(launch(1L, float_bytes(2), 1L, x), "give bit64::as.integer64(x)")
  expect_argument_error(launch(1L, float_bytes(2), c(1, 2), x), "memory from cuMemAlloc()")
})

test_that("a name that one enumeration has taken means nothing to another", {
  name <- function() paste0("CU_DEVICE_ATTRIBUTE_", "WARP_SIZE")
  for (turn in 1:2) {
    expect_identical(cuDeviceGetAttribute(name(), 0), 32L)
    expect_argument_error(cuCtxGetLimit(name()), "CUlimit")
    gc()
  }
})

test_that("`extra` takes the packed arguments", {
  x <- device_copy_of(float_bytes(3))
  address <- writeBin(unclass(bit64::as.integer64(cu_address(x))), raw())
  packed <- c(writeBin(1L, raw()), float_bytes(2), address, address)
  cuLaunchKernel(bare_saxpy(), 1, 1, 1, 1, 1, 1, 0, extra = packed)
  expect_identical(device_floats(x), 9)
})

test_that("runtime objects stand in for their handles", {
  module <- gpu_load(charToRaw(binding_ptx))
  x <- gpu_array(1:4, "float32")
  y <- gpu_zeros(4, "float32")
  stream <- gpu_stream()
  cuLaunchKernel(module$saxpy, 1, 1, 1, 4, 1, 1, 0, stream, list(4, 2, x, y))
  cuStreamSynchronize(stream)
  expect_identical(gpu_read(y), c(2, 4, 6, 8))
  expect_identical(cuModuleGetGlobal(module, "counter")$bytes, 4)
  # An array that holds one zero is still memory, not a null pointer.
  zero <- gpu_zeros(1, "int32")
  graph <- cuGraphCreate()
  cuGraphAddMemsetNode(graph, NULL, memset_params(zero, 5), cuCtxGetCurrent())
  run_graph(graph)
  expect_identical(gpu_read(zero), 5L)
  expect_argument_error(cuMemcpyDtoH(y, 17), "`srcDevice` has 16 bytes")
  expect_argument_error(cuMemFree(y), "belongs to a gpu_array", "cudr_ownership_error")
})

test_that("outputs come back as a value, a named list or an answer", {
  expect_identical(cuDeviceGet(0), 0L)
  expect_named(cuMemGetInfo(), c("free", "total"))
  expect_identical(cuDeviceGetName(0), gpu_devices()$name[[1]])
  expect_true(cuStreamQuery(cuStreamCreate()))
  expect_length(cuDeviceGetUuid(0)$bytes, 16)
  expect_identical(cuGetErrorName(2), "CUDA_ERROR_OUT_OF_MEMORY")
})

test_that("a failing status is a classed condition", {
  error <- expect_error(cuMemAlloc(2^60))
  expect_identical(
    class(error),
    c("CUDA_ERROR_OUT_OF_MEMORY", "cuda_error", "cudr_error", "error", "condition")
  )
  expect_identical(error[c("code", "routine")], list(code = 2L, routine = "cuMemAlloc"))
})

test_that("enums and flags go in by name or number", {
  warp <- "CU_DEVICE_ATTRIBUTE_WARP_SIZE"
  expect_identical(cuDeviceGetAttribute(warp, 0), 32L)
  expect_identical(cuDeviceGetAttribute(cu_enum("CUdevice_attribute")[[warp]], 0), 32L)
  expect_identical(cuStreamIsCapturing(), "CU_STREAM_CAPTURE_STATUS_NONE")
  expect_identical(cuStreamGetFlags(cuStreamCreate("CU_STREAM_NON_BLOCKING")), 1)
  pinned <- cuMemHostAlloc(8, c("CU_MEMHOSTALLOC_WRITECOMBINED", "CU_MEMHOSTALLOC_DEVICEMAP"))
  expect_identical(cuMemHostGetFlags(pinned), 6)
  expect_argument_error(cuDeviceGetAttribute("WARP", 0), "`attrib` must be the name or number")
  expect_argument_error(cuDeviceGetAttribute("WARP_SIZE", 0), '("CU_DEVICE_ATTRIBUTE_WARP_SIZE"')
  expect_argument_error(cuStreamCreate("CU_EVENT_DISABLE_TIMING"), "CU_STREAM_NON_BLOCKING")
})

test_that("constants are found by name", {
  expect_identical(cu_constant("CU_IPC_HANDLE_SIZE"), 64L)
  expect_identical(cu_constant("CU_DEVICE_CPU"), -1L)
  expect_identical(cu_address(cu_constant("CU_STREAM_PER_THREAD")), 2)
  expect_null(cuStreamSynchronize("CU_STREAM_LEGACY"))
  expect_true(all(c("CUlimit", "nvrtcResult") %in% cu_enum()))
  expect_argument_error(cu_enum("CUnothing"), "`name` must be the name of an enum")
})

test_that("integers must be whole and in range, and are never rounded", {
  for (bad in list(1.5, NA, -1, 2^64, "many", NULL, 1:2)) {
    expect_argument_error(cuMemAlloc(bad), "`bytesize` must be a whole number")
  }
  pool <- cuMemPoolCreate(pool_properties())
  threshold <- "CU_MEMPOOL_ATTR_RELEASE_THRESHOLD"
  for (value in list(2^40, bit64::as.integer64("9007199254740993"), "18446744073709551615")) {
    cuMemPoolSetAttribute(pool, threshold, value)
    expect_identical(cuMemPoolGetAttribute(pool, threshold), value)
  }
})

test_that("counts stay within known extents", {
  p <- device_copy_of(as.raw(1:16))
  expect_identical(cuMemcpyDtoH(p + 12, 4), as.raw(13:16))
  expect_identical(cuMemcpyDtoH(p + 12 - 8, 1), as.raw(5))
  expect_argument_error(cuMemcpyDtoH(p + 12, 5), "has 4 bytes")
  expect_argument_error(cuMemcpyHtoD(p, 1:5), "asked to use 20")
  expect_argument_error(cuMemsetD32(p, 0, 5), "asked to use 20")
  expect_argument_error(cuMemsetD2D8(p, 8, 0, 4, 3), "asked to use 20")
  expect_argument_error(cuMemcpyDtoHAsync(cu_buffer(8), p, 16), "`dstHost` has 8 bytes")
  expect_argument_error(p + 17, "`offset`")
  expect_argument_error(p - 1, "`offset`")
  expect_argument_error(p * 2, "does not apply")
})

test_that("buffers are read and written in place", {
  buffer <- cu_buffer(16)
  cu_write(buffer + 4, c(7L, 8L))
  expect_identical(cu_read(buffer, "integer"), c(0L, 7L, 8L, 0L))
  p <- cuMemAlloc(8)
  cuMemcpyHtoD(p, cu_view(buffer, 4, 8))
  expect_identical(cuMemcpyDtoH(p, 8), writeBin(c(7L, 8L), raw()))
  expect_argument_error(cu_write(buffer, 1:5), "has only 16")
  expect_argument_error(cu_read(p), "must be a cu_buffer")
  expect_argument_error(cu_read(buffer, "half"), "`what` must be one of")
  values <- list(double = c(0.5, NA), logical = c(TRUE, NA, FALSE, TRUE), complex = 1 - 2i)
  for (what in names(values)) {
    cu_write(buffer, values[[what]])
    expect_identical(cu_read(buffer, what), values[[what]])
  }
  cu_write(buffer, float_bytes(1:4 / 4))
  expect_identical(cu_read(buffer, "float"), 1:4 / 4)
})

test_that("a struct is a named list, and a copy that it describes is bounded", {
  target <- cu_buffer(4)
  copy <- list(
    srcMemoryType = "CU_MEMORYTYPE_HOST", srcHost = as.raw(1:12), srcPitch = 4,
    srcXInBytes = 1, srcY = 1,
    dstMemoryType = "CU_MEMORYTYPE_HOST", dstHost = target, dstPitch = 2,
    WidthInBytes = 2, Height = 2
  )
  cuMemcpy2D(copy)
  expect_identical(cu_read(target), as.raw(c(6, 7, 10, 11)))
  expect_argument_error(cuMemcpy2D(modifyList(copy, list(srcY = 2))), "`pCopy$srcHost` has 12")
  expect_argument_error(cuMemcpy2D(modifyList(copy, list(dstPitch = 3))), "`pCopy$dstHost` has 4")
  expect_argument_error(cuMemcpy2D(modifyList(copy, list(dstHost = raw(4)))), "must be a cu_buffer")
  expect_argument_error(cuMemcpy2D(c(copy, Depth = 1)), "has no field \"Depth\"")
})

test_that("a union takes only the member that its tag selects", {
  node <- list(type = "CU_GRAPH_NODE_TYPE_KERNEL", memset = list(width = 1))
  expect_argument_error(
    cuGraphAddNode(cuGraphCreate(), nodeParams = node),
    "`nodeParams$memset` goes only with CU_GRAPH_NODE_TYPE_MEMSET"
  )
})

test_that("an attribute decides the type of a void pointer", {
  p <- cuMemAlloc(24)
  found <- cuPointerGetAttributes(
    paste0("CU_POINTER_ATTRIBUTE_", c("MEMORY_TYPE", "RANGE_SIZE", "IS_MANAGED", "CONTEXT")), p + 8
  )
  expect_identical(unname(found), list("CU_MEMORYTYPE_DEVICE", 24, FALSE, cuCtxGetCurrent()))
  expect_identical(cuPointerGetAttribute("CU_POINTER_ATTRIBUTE_RANGE_START_ADDR", p + 8), p)
})

test_that("arrays go in with their counts, and two-call queries give lists", {
  graph <- cuGraphCreate()
  expect_identical(cuGraphGetNodes(graph), list())
  first <- cuGraphAddEmptyNode(graph)
  second <- cuGraphAddEmptyNode(graph, first)
  third <- cuGraphAddEmptyNode(graph, list(first, second))
  expect_identical(cuGraphGetRootNodes(graph), list(first))
  expect_setequal(
    lapply(cuGraphNodeGetDependencies(third)$dependencies, cu_address),
    lapply(list(first, second), cu_address)
  )
  expect_length(cuGraphGetEdges(graph)$from, 3)
  saved <- unserialize(serialize(first, NULL))
  expect_error(cuGraphAddEmptyNode(graph, saved), "`dependencies` is a CUgraphNode that was read")
  expect_argument_error(
    cuGraphAddDependencies(graph, list(first, second), list(third)), "`to` must have length 2"
  )
})

test_that("a kernel node's parameters can be read back", {
  skip_if(cuDriverGetVersion() < 12040)
  x <- cuMemAlloc(4)
  node <- cuGraphAddKernelNode(cuGraphCreate(), NULL, saxpy_node(bare_saxpy(), 1, 2.5, x, x))
  expect_identical(cuGraphKernelNodeGetParams(node)$kernelParams[[2]], float_bytes(2.5))
})

test_that("JIT logs come back on success and travel with a failure", {
  module <- cuModuleLoadDataEx(binding_ptx, list(CU_JIT_ERROR_LOG_BUFFER = TRUE))
  expect_identical(attr(module, "options"), list(CU_JIT_ERROR_LOG_BUFFER = ""))
  broken <- sub("fma.rn", "nonsense", binding_ptx)
  error <- expect_error(
    cuModuleLoadDataEx(broken, "CU_JIT_ERROR_LOG_BUFFER", list(4096)),
    class = "CUDA_ERROR_INVALID_PTX"
  )
  expect_match(error$log, "nonsense")
  expect_argument_error(cuModuleLoadDataEx(binding_ptx, list(CU_JIT_NOTHING = 1)), "must be one of")
})

test_that("code may be one string, lines or unterminated bytes", {
  for (image in list(strsplit(binding_ptx, "\n")[[1]], charToRaw(binding_ptx))) {
    counter <- cuModuleGetGlobal(cuModuleLoadData(image), "counter")$dptr
    expect_identical(cuMemcpyDtoH(counter, 4), writeBin(7L, raw()))
  }
  expect_error(cuModuleLoadData(charToRaw("\177ELF")), "cut short")
})

test_that("NVRTC compiles, and its log travels with a failure", {
  skip_without_nvrtc()
  code <- '#include "n.h"\ntemplate <int> __global__ void k(int *p) { *p = N; }'
  program <- nvrtcCreateProgram(code, "k.cu", "#define N 41", "n.h")
  nvrtcAddNameExpression(program, "k<1>")
  nvrtcCompileProgram(program, "--gpu-architecture=compute_75")
  module <- cuModuleLoadData(nvrtcGetPTX(program))
  p <- cuMemAlloc(4)
  kernel <- cuModuleGetFunction(module, nvrtcGetLoweredName(program, "k<1>"))
  cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, list(p))
  expect_identical(cuMemcpyDtoH(p, 4), writeBin(41L, raw()))
  expect_true(75L %in% nvrtcGetSupportedArchs())

  error <- expect_error(nvrtcCompileProgram(nvrtcCreateProgram("oops")), class = "nvrtc_error")
  expect_match(error$log, "oops")
})

test_that("an address that the driver finds within known memory has an extent", {
  pinned <- cuMemAllocHost(16)
  found <- cuPointerGetAttribute("CU_POINTER_ATTRIBUTE_HOST_POINTER", pinned + 4)
  expect_identical(cu_extent(found), 12)
  expect_identical(cu_extent(cuMemHostGetDevicePointer(pinned)), 16)
})

test_that("on an old driver, a missing symbol fails only its own routine", {
  skip_on_gpu()
  hidden <- c("cuCtxRecordEvent", "cuEventElapsedTime_v2", "cuFuncGetParamInfo")
  found <- in_new_r(env = pretend_gpu(86, 12000, without = hidden), {
    event <- cuEventCreate()
    cuEventRecord(event)
    cuEventSynchronize(event)
    list(
      error = tryCatch(
        cuCtxRecordEvent(cuCtxGetCurrent(), event),
        cudr_missing_routine_error = conditionMessage
      ),
      elapsed = cuEventElapsedTime(event, event)
    )
  })
  expect_match(found$error, "needs version 12.5")
  expect_identical(found$elapsed, 0)
})

test_that("what a kernel prints reaches R's console", {
  skip_without_nvrtc()
  program <- nvrtcCreateProgram('extern "C" __global__ void k() { printf("from %d\\n", 7); }')
  nvrtcCompileProgram(program)
  printed <- in_new_r(data = list(ptx = nvrtcGetPTX(program)), capture.output({
    cuLaunchKernel(cuModuleGetFunction(cuModuleLoadData(ptx), "k"), 1, 1, 1, 1, 1, 1, 0)
    cuCtxSynchronize()
  }))
  expect_identical(printed, "from 7")
})
