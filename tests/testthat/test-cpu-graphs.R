# What the CPU device refuses in captures and graphs.
skip_on_gpu()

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

test_that("an executable graph keeps the context of each function, and the kind of each buffer", {
  here <- ints_at(0)
  managed <- cuMemAllocManaged(4)
  setting <- function(x) list(dst = x, value = 1, elementSize = 4, width = 1, height = 1)
  copying <- function(x) {
    list(
      srcMemoryType = "CU_MEMORYTYPE_DEVICE", srcDevice = x, WidthInBytes = 4, Height = 1,
      dstMemoryType = "CU_MEMORYTYPE_DEVICE", dstDevice = here, Depth = 1
    )
  }
  build <- function() {
    graph <- cuGraphCreate()
    list(
      graph = graph, add = cuGraphAddKernelNode(graph, NULL, add_params(here, 1)),
      set = cuGraphAddMemsetNode(graph, NULL, setting(here)),
      copy = cuGraphAddMemcpyNode(graph, NULL, copying(here))
    )
  }
  made <- build()
  instance <- cuGraphInstantiate(made$graph)
  local_context()
  for (x in list(managed, ints_at(0))) {
    expect_status(cuGraphExecMemsetNodeSetParams(instance, made$set, setting(x)), "INVALID_VALUE")
    expect_status(cuGraphExecMemcpyNodeSetParams(instance, made$copy, copying(x)), "INVALID_VALUE")
  }
  failure <- expect_status(cuGraphExecUpdate(instance, build()$graph), "GRAPH_EXEC_UPDATE_FAILURE")
  expect_match(failure$resultInfo$result, "UNSUPPORTED_FUNCTION_CHANGE")
})

test_that("a cycle is blamed on one of its own nodes", {
  graph <- cuGraphCreate()
  nodes <- replicate(3, cuGraphAddEmptyNode(graph))
  cuGraphAddDependencies(graph, nodes[c(2, 3, 3)], nodes[c(3, 2, 1)])
  failure <- expect_status(cuGraphInstantiateWithParams(graph, list()), "INVALID_VALUE")
  expect_true(handle_words(failure$instantiateParams$hErrNode_out) %in% handle_words(nodes[2:3]))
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
