# The CPU device forgives nothing that a GPU might not.
skip_on_gpu()

test_that("fresh memory holds junk, even where freed memory held an answer", {
  for (size in c(64, 2^20)) {
    cuMemFree(ints_at(rep(1, size / 4)))
    expect_true(all(read_ints(cuMemAlloc(size)) < -1e8))
  }
  partly <- cuMemAlloc(8)
  cuMemcpyHtoD(partly, 0L)
  expect_identical(read_ints(partly) == 0L, c(TRUE, FALSE))
  expect_true(all(cu_read(cuMemAllocHost(8), "integer") != 0L))
})

test_that("device memory is not host memory", {
  x <- ints_at(1)
  as_host <- cu_handle(cu_address(x), "cu_buffer", 4)
  expect_status(cuMemcpyDtoHAsync(as_host, x, 4), "INVALID_VALUE", "not a host address")
  skip_if_not(file.exists("/proc/self/maps"))
  ends <- as.numeric(paste0("0x", sub("^\\w+-(\\w+) .*", "\\1", readLines("/proc/self/maps"))))
  expect_false(any(ends > cu_address(x) & ends < 2^63))
})

test_that("a copy past an allocation is refused even where R cannot know", {
  bare <- cu_handle(cu_address(x <- ints_at(1:4)), "CUdeviceptr")
  expect_status(cuMemcpyDtoH(bare + 8, 9), "INVALID_VALUE", "9 bytes at offset 8 .* 16 bytes")
  expect_status(cuMemsetD8(bare, 0, 17), "INVALID_VALUE")
  expect_status(cuMemcpyDtoH(bare + 16, 1), "INVALID_VALUE", "not in any allocation")
})

test_that("a launch returns before it runs, and a missing wait gives stale data", {
  producer <- side_stream()
  consumer <- side_stream()
  x <- ints_at(1)
  seen <- pinned_ints(0)
  produced <- cuEventCreate()
  open <- local_gate(producer)
  launch_add(x, 1, producer)
  cuEventRecord(produced, producer)

  cuMemcpyDtoHAsync(seen, x, 4, consumer)
  cuStreamSynchronize(consumer)
  expect_identical(c(cu_read(seen, "integer"), read_ints(x)), c(1L, 1L))
  expect_false(cuStreamQuery(producer) || cuEventQuery(produced))

  cuStreamWaitEvent(consumer, produced)
  cuMemcpyDtoHAsync(seen, x, 4, consumer)
  expect_false(cuStreamQuery(consumer))
  open()
  cuStreamSynchronize(consumer)
  expect_identical(cu_read(seen, "integer"), 2L)
})

test_that("a missing wait shows even when the kernel is short", {
  streams <- list(side_stream(), side_stream())
  add <- driver_kernel("add")
  seen <- pinned_ints(0)
  stale <- replicate(20, {
    x <- ints_at(0)
    launch_add(x, 1, streams[[1L]], add = add)
    cuMemcpyDtoHAsync(seen, x, 4, streams[[2L]])
    cuStreamSynchronize(streams[[2L]])
    cu_read(seen, "integer") == 0L
  })
  expect_true(any(stale))
})

test_that("a missing edge in a graph gives the wrong answer", {
  x <- ints_at(0)
  graph <- cuGraphCreate()
  cuGraphAddMemsetNode(
    graph, NULL, list(dst = x, value = 5, elementSize = 4, width = 1, height = 1)
  )
  cuGraphAddKernelNode(graph, NULL, add_params(x, 1))
  run_graph(graph)
  expect_identical(read_ints(x), 5L)
})

test_that("the legacy stream and blocking streams wait for each other, and no others do", {
  blocking <- cuStreamCreate()
  other_blocking <- cuStreamCreate()
  apart <- side_stream()
  x <- ints_at(0:2)
  open <- local_gate(blocking)
  expect_false(cuStreamQuery())
  cuMemsetD32Async(x, 7, 1, other_blocking)
  cuStreamSynchronize(other_blocking)
  launch_add(x, 1, n = 1)
  launch_add(x, 10, other_blocking, n = 1)
  launch_add(x + 4, 100, apart, n = 1)
  cuStreamSynchronize(apart)
  expect_false(cuStreamQuery(other_blocking))
  open()
  expect_identical(read_ints(x), c(18L, 101L, 2L))
})

test_that("an asynchronous copy reads pinned memory late, and pageable memory at once", {
  stream <- side_stream()
  x <- ints_at(c(0, 0))
  pinned <- pinned_ints(1)
  pageable <- cu_buffer(4)
  cu_write(pageable, 1L)
  open <- local_gate(stream)
  cuMemcpyHtoDAsync(x, pinned, stream)
  cuMemcpyHtoDAsync(x + 4, pageable, stream)
  cu_write(pinned, 2L)
  cu_write(pageable, 2L)
  open()
  cuStreamSynchronize(stream)
  expect_identical(read_ints(x), 2:1)
})

test_that("stream-ordered memory exists only between its allocation and its free", {
  owner <- side_stream()
  user <- side_stream()
  open <- local_gate(owner)
  x <- cuMemAllocAsync(4, owner)
  bare <- cu_handle(cu_address(x), "CUdeviceptr", 4)
  cuMemsetD32Async(bare, 0, 1, user)
  expect_status(cuStreamSynchronize(user), "ILLEGAL_ADDRESS", "before they were allocated")
  open()
  cuMemFreeAsync(x, owner)
  launch_add(bare, 1, owner)
  expect_status(cuStreamSynchronize(owner), "ILLEGAL_ADDRESS", "freed")
})

test_that("a fault names its place, is reported once, and leaves the device usable", {
  x <- ints_at(1:4)
  called <- FALSE
  open <- local_gate(NULL)
  launch_add(x, 1, n = 5)
  cuLaunchHostFunc(NULL, function(...) called <<- TRUE)
  open()
  message <- conditionMessage(expect_status(cuCtxSynchronize(), "ILLEGAL_ADDRESS"))
  line <- grep("ld.global.s32", readLines(driver_ptx_path()), fixed = TRUE)
  for (fact in c("add", "thread \\(4, 0, 0\\)", paste("line", line), "offset 16", "16 bytes")) {
    expect_match(message, fact)
  }
  cu_run_callbacks()
  expect_false(called)
  launch_add(x + 2, 1, n = 1)
  expect_status(cuMemcpyDtoH(x, 4), "MISALIGNED_ADDRESS")
  cuMemcpyHtoD(x, 1:4)
  launch_add(x, 1)
  expect_identical(read_ints(x), 2:5)
})

test_that("CUDR_CPU_CHECK=sticky makes a fault fatal to its context", {
  expect_in_new_r(env = c(CUDR_CPU_CHECK = "race,sticky"), {
    context <- cuCtxCreate(dev = 0)
    launch_add(ints_at(1), 1, n = 2)
    expect_status(cuCtxSynchronize(), "ILLEGAL_ADDRESS")
    expect_status(cuCtxSynchronize(), "ILLEGAL_ADDRESS")
    expect_status(cuMemAlloc(4), "ILLEGAL_ADDRESS")
    cuCtxDestroy(context)
    expect_identical(read_ints(ints_at(1:2)), 1:2)
  })
})

test_that("what is illegal during a capture fails, and spoils it", {
  x <- ints_at(0)
  outside <- cuEventCreate()
  inside <- cuEventCreate()
  other <- side_stream()
  cuEventRecord(outside)
  instance <- cuGraphInstantiate(cuGraphCreate())
  illegal <- alist(
    STREAM_CAPTURE_UNSUPPORTED = cuStreamSynchronize(stream),
    STREAM_CAPTURE_UNSUPPORTED = cuStreamQuery(stream),
    STREAM_CAPTURE_UNSUPPORTED = cuStreamSynchronize(other),
    STREAM_CAPTURE_UNSUPPORTED = cuMemAlloc(4),
    STREAM_CAPTURE_UNSUPPORTED = cuGraphLaunch(instance, stream),
    STREAM_CAPTURE_UNSUPPORTED = cuStreamAddCallback(stream, function(...) NULL),
    STREAM_CAPTURE_IMPLICIT = cuMemcpyDtoH(x, 4),
    STREAM_CAPTURE_ISOLATION = cuStreamWaitEvent(stream, outside),
    CAPTURED_EVENT = cuEventQuery(inside)
  )
  stream <- cuStreamCreate()
  for (index in seq_along(illegal)) {
    cuStreamBeginCapture(stream, "CU_STREAM_CAPTURE_MODE_GLOBAL")
    cuEventRecord(inside, stream)
    expect_status(eval(illegal[[index]]), names(illegal)[index])
    expect_identical(cuStreamIsCapturing(stream), "CU_STREAM_CAPTURE_STATUS_INVALIDATED")
    expect_status(cuMemsetD32Async(x, 1, 1, stream), "STREAM_CAPTURE_INVALIDATED")
    expect_status(cuStreamEndCapture(stream), "STREAM_CAPTURE_INVALIDATED")
  }
  expect_null(cuStreamSynchronize(stream))
})

test_that("a capture must be whole", {
  relaxed <- "CU_STREAM_CAPTURE_MODE_RELAXED"
  origin <- side_stream()
  branch <- side_stream()
  event <- cuEventCreate()
  x <- ints_at(0)
  fork <- function() {
    cuStreamBeginCapture(origin, relaxed)
    cuEventRecord(event, origin)
    cuStreamWaitEvent(branch, event)
  }
  expect_status(cuStreamBeginCapture(NULL, relaxed), "STREAM_CAPTURE_UNSUPPORTED")
  expect_status(cuStreamEndCapture(origin), "ILLEGAL_STATE")

  fork()
  cuMemsetD32Async(x, 1, 1, branch)
  expect_status(cuStreamEndCapture(origin), "STREAM_CAPTURE_UNJOINED")

  fork()
  expect_status(cuStreamEndCapture(branch), "STREAM_CAPTURE_UNMATCHED")
  expect_status(cuStreamEndCapture(origin), "STREAM_CAPTURE_INVALIDATED")

  cuStreamBeginCapture(branch, relaxed)
  expect_status(fork(), "STREAM_CAPTURE_MERGE")
  expect_status(cuStreamEndCapture(origin), "STREAM_CAPTURE_INVALIDATED")
  expect_status(cuStreamEndCapture(branch), "STREAM_CAPTURE_INVALIDATED")
})

test_that("memory runs out at CUDR_CPU_MEMORY, and pools give theirs back", {
  expect_in_new_r(env = c(CUDR_CPU_MEMORY = "10M"), {
    expect_identical(cuMemGetInfo(), list(free = 10 * 2^20, total = 10 * 2^20))
    x <- cuMemAllocAsync(6 * 2^20)
    expect_status(cuMemAlloc(6 * 2^20), "OUT_OF_MEMORY", "CUDR_CPU_MEMORY")
    cuMemFreeAsync(x)
    y <- cuMemAlloc(10 * 2^20)
    expect_identical(cuMemGetInfo()$free, 0)
  })
})

test_that("a graph that runs out of memory runs none of its work, and can be launched later", {
  expect_in_new_r(env = c(CUDR_CPU_MEMORY = "10M"), {
    x <- ints_at(0)
    graph <- cuGraphCreate()
    last <- cuGraphAddKernelNode(graph, NULL, add_params(x, 1))
    for (size in c(4, 6 * 2^20)) {
      params <- list(poolProps = pool_properties(), bytesize = size)
      last <- cuGraphAddMemAllocNode(graph, list(last), params)$phGraphNode
    }
    instance <- cuGraphInstantiate(graph)
    in_the_way <- cuMemAlloc(6 * 2^20)
    expect_status(cuGraphLaunch(instance), "OUT_OF_MEMORY")
    cuMemFree(in_the_way)
    cuGraphLaunch(instance)
    expect_identical(read_ints(x), 1L)
  })
})

test_that("a bad setting is an error that names it", {
  bad <- c(
    CUDR_CPU_MEMORY = "plenty", CUDR_CPU_DEVICES = "0", CUDR_CPU_THREADS = "1.5",
    CUDR_CPU_CHECK = "races"
  )
  for (name in names(bad)) {
    message <- in_new_r(tryCatch(cuInit(), cudr_error = conditionMessage), env = bad[name])
    expect_match(message, paste0(name, " must be .*", bad[[name]]))
  }
})

test_that("output reaches file descriptor 1 at the wait, and R quits under an endless kernel", {
  output <- run_new_r(c(
    "library(cudr)",
    sprintf("module <- cuModuleLoad(%s)", deparse(driver_ptx_path())),
    'cuLaunchKernel(cuModuleGetFunction(module, "greet"), 1, 1, 1, 2, 1, 1, 0)',
    'Sys.sleep(0.05); cat("waiting\\n"); cuCtxSynchronize(); cat("waited\\n")',
    "flag <- cuMemAlloc(4); cuMemsetD32(flag, 0, 1)",
    'cuLaunchKernel(cuModuleGetFunction(module, "gate"), 1, 1, 1, 1, 1, 1, 0, NULL, list(flag))',
    "Sys.sleep(0.05)"
  ))
  expect_identical(output, structure(c("waiting", "hello", "hello", "waited"), status = 0L))
})

test_that("Ctrl-C stops an endless kernel in any routine that blocks", {
  skip_on_os("windows")
  expect_in_new_r({
    context <- cuCtxCreate(flags = 0, dev = 0)
    registered <- cu_buffer(8)
    cuMemHostRegister(registered, 8)
    flag <- ints_at(0)
    gate <- driver_kernel("gate")
    launch <- function() cuLaunchKernel(gate, 1, 1, 1, 1, 1, 1, 0, NULL, list(flag))
    other <- ints_at(0)
    plane <- list(
      srcMemoryType = "CU_MEMORYTYPE_HOST", srcHost = raw(4), WidthInBytes = 4, Height = 1,
      dstMemoryType = "CU_MEMORYTYPE_DEVICE", dstDevice = other
    )
    waits <- alist(
      cuCtxSynchronize(), cuMemcpyDtoH(flag, 4), cuMemcpyHtoD(flag, 0L), cuMemcpy2D(plane),
      cuMemcpy3D(c(plane, Depth = 1)), cuMemcpy(registered, other, 4),
      cuMemHostUnregister(registered), for (i in 1:20000) launch(), cuCtxDestroy(context)
    )
    for (wait in waits) {
      launch()
      outcome <- tryCatch(interrupt = function(e) "stopped", {
        system(sprintf("(sleep 0.5; kill -INT %d)", Sys.getpid()), wait = FALSE)
        eval(wait)
        "finished"
      })
      expect_identical(outcome, "stopped", label = deparse1(wait))
    }
  })
})
