test_that("callbacks run in order, with as many arguments as they take", {
  seen <- list()
  note <- function(...) seen[[length(seen) + 1L]] <<- list(...)
  stream <- cuStreamCreate()
  cuLaunchHostFunc(stream, function() note("first"))
  cuLaunchHostFunc(stream, note, quote(second))
  cuStreamAddCallback(stream, note, "third")
  gc()
  cuStreamSynchronize(stream)
  expect_identical(
    seen, list(list("first"), list(quote(second)), list(stream, "CUDA_SUCCESS", "third"))
  )
})

test_that("gpu_sync() runs them too, and an error in one loses none of the rest", {
  ran <- FALSE
  graph <- cuGraphCreate()
  first <- cuGraphAddHostNode(graph, NULL, list(fn = function() stop("from the callback")))
  cuGraphAddHostNode(graph, first, list(fn = function() ran <<- TRUE))
  executable <- cuGraphInstantiate(graph)
  expect_error(list(cuGraphLaunch(executable), gpu_sync()), "from the callback")
  gpu_sync()
  expect_true(ran)
})

test_that("a host node's function runs at every launch, and can be read back", {
  total <- 0
  add <- function(amount) total <<- total + amount
  graph <- cuGraphCreate()
  node <- cuGraphAddHostNode(graph, NULL, list(fn = add, userData = 5))
  expect_identical(cuGraphHostNodeGetParams(node), list(fn = add, userData = 5))
  executable <- cuGraphInstantiate(graph)
  for (i in 1:3) cuGraphLaunch(executable)
  rm(graph, node, executable)
  gc()
  cuCtxSynchronize()
  expect_identical(total, 15)
})

test_that("a callback is let go once it has run", {
  collected <- FALSE
  local({
    reg.finalizer(environment(), function(e) collected <<- TRUE)
    cuLaunchHostFunc(NULL, function() NULL)
  })
  cuCtxSynchronize()
  gc()
  expect_true(collected)
})

test_that("a callback with a result runs at once, and its error waits for the routine", {
  kernel <- bare_saxpy()
  best <- function(shared) cuOccupancyMaxPotentialBlockSize(kernel, shared, 0, 0)$blockSize
  expect_lt(best(function(threads) if (threads > 64) 2^30 else 0), 65)
  expect_error(best(function(threads) stop("no answer")), "no answer")
  expect_argument_error(best(function(threads) "lots"), "the callback's result")
  expect_identical(callCC(function(leave) best(function(threads) leave("left"))), "left")
  expect_error(best(function(threads) cuModuleUnload(cuFuncGetModule(kernel))), "a callback may")
  expect_gt(best(NULL), 64)
})

test_that("a callback can cancel NVRTC", {
  skip_without_nvrtc()
  skip_if(sum(unlist(nvrtcVersion()) * c(1000, 10)) < 12080)
  program <- nvrtcCreateProgram("__global__ void k() {}")
  nvrtcSetFlowCallback(program, function(cancel) cancel, TRUE)
  gc()
  expect_error(nvrtcCompileProgram(program), class = "NVRTC_ERROR_CANCELLED")
})

# Runs `code` in an environment of its own. Gives its value, and a function that says whether that
# environment has been collected.
in_watched_scope <- function(code) {
  collected <- FALSE
  scope <- new.env(parent = parent.frame())
  reg.finalizer(scope, function(scope) collected <<- TRUE)
  value <- list2env(list(value = eval(substitute(code), scope)))
  rm(scope)
  value$is_collected <- function() {
    gc()
    collected
  }
  value
}

test_that("a graph is collected even if its callbacks lead back to it", {
  stream <- cuStreamCreate()
  added <- in_watched_scope({
    graph <- cuGraphCreate()
    node <- cuGraphAddHostNode(graph, NULL, list(fn = function(graph) NULL, userData = graph))
    executable <- cuGraphInstantiate(cuGraphClone(graph))
    cuGraphLaunch(executable, stream)
  })
  captured <- in_watched_scope({
    cuStreamBeginCapture(stream, "CU_STREAM_CAPTURE_MODE_RELAXED")
    cuLaunchHostFunc(stream, function() NULL)
    executable <- cuGraphInstantiate(cuStreamEndCapture(stream))
    cuGraphLaunch(executable, stream)
  })
  cuStreamSynchronize(stream)
  expect_true(added$is_collected())
  expect_true(captured$is_collected())
})

test_that("the result of gpu_graph() is collected even if its callbacks lead back to it", {
  scope <- in_watched_scope({
    replay <- gpu_graph(gpu_zeros(1))
    cuGraphAddHostNode(replay, NULL, list(fn = function() NULL))
    NULL
  })
  expect_true(scope$is_collected())
})

test_that("a callback that was added to gpu_graph() lasts while a node or a copy does", {
  calls <- 0
  make <- function(part) {
    replay <- gpu_graph(gpu_zeros(1))
    count <- function() calls <<- calls + 1
    node <- cuGraphAddHostNode(replay, NULL, list(fn = count))
    switch(part, replay = replay, node = node, executable = cuGraphInstantiate(replay))
  }
  parts <- sapply(c("replay", "node", "executable"), make, simplify = FALSE)
  gc()
  cuGraphHostNodeGetParams(parts$node)$fn()
  cuGraphLaunch(parts$executable)
  cuGraphLaunch(cuGraphInstantiate(parts$replay))
  gpu_sync()
  expect_identical(calls, 3)
})

test_that("a callback lasts while anything can call it or read it back", {
  heard <- NULL
  graph_that_reads <- function(value) {
    in_watched_scope({
      buffer <- cu_buffer(4)
      cu_write(buffer, value)
      graph <- cuGraphCreate()
      hear <- function() heard <<- c(heard, cu_read(buffer, "integer"))
      list(node = cuGraphAddHostNode(graph, NULL, list(fn = hear)), graph = graph)
    })
  }
  by_node <- graph_that_reads(1L)
  by_node$value <- by_node$value$node
  expect_false(by_node$is_collected())
  cuGraphHostNodeGetParams(by_node$value)$fn()

  by_parent <- graph_that_reads(2L)
  parent <- cuGraphCreate()
  cuGraphAddChildGraphNode(parent, NULL, by_parent$value$graph)
  by_parent$value <- cuGraphInstantiate(parent)
  rm(parent)
  expect_false(by_parent$is_collected())
  run_graph(by_parent$value)
  expect_identical(heard, 1:2)

  skip_on_gpu()
  by_work <- graph_that_reads(3L)
  stream <- side_stream()
  open <- local_gate(stream)
  cuGraphLaunch(cuGraphInstantiate(by_work$value$graph), stream)
  by_work$value <- NULL
  expect_false(by_work$is_collected())
  open()
  cuStreamSynchronize(stream)
  expect_identical(heard, 1:3)
  expect_true(by_work$is_collected())
})

test_that("a callback outlasts the R values of a graph that is being captured", {
  skip_if(cuDriverGetVersion() < 12030)
  runs <- 0
  count <- function() list(fn = function() runs <<- runs + 1)
  stream <- cuStreamCreate()
  local({
    graph <- cuGraphCreate()
    cuGraphAddHostNode(graph, NULL, count())
    cuStreamBeginCaptureToGraph(stream, graph, mode = "CU_STREAM_CAPTURE_MODE_RELAXED")
  })
  gc()
  given <- cuStreamEndCapture(stream)
  cuStreamBeginCapture(stream, "CU_STREAM_CAPTURE_MODE_RELAXED")
  cuGraphAddHostNode(cuStreamGetCaptureInfo(stream)$graph_out, NULL, count())
  gc()
  made <- cuStreamEndCapture(stream)
  gc()
  run_graph(given)
  run_graph(made)
  expect_identical(runs, 2)
})

test_that("a callback that is replaced, or that the driver refuses, is let go", {
  node <- cuGraphAddHostNode(cuGraphCreate(), NULL, list(fn = identity))
  replaced <- in_watched_scope(cuGraphHostNodeSetParams(node, list(fn = function() NULL)))
  expect_false(replaced$is_collected())
  cuGraphHostNodeSetParams(node, list(fn = identity))
  expect_true(replaced$is_collected())

  refused <- in_watched_scope(
    inherits(try(cuUserObjectCreate(NULL, function() NULL, 0), silent = TRUE), "try-error")
  )
  expect_true(refused$value)
  expect_true(refused$is_collected())
})

test_that("a callback with a result may make the same call itself", {
  kernel <- bare_saxpy()
  best <- function(shared) cuOccupancyMaxPotentialBlockSize(kernel, shared, 0, 0)$blockSize
  only_small <- function(threads) if (threads > 64) 2^30 else 0
  nesting <- function(threads) {
    best(function(threads) 0)
    only_small(threads)
  }
  expect_identical(best(nesting), best(only_small))
})

test_that("a program is collected even if its callback leads back to it", {
  skip_without_nvrtc()
  skip_if(sum(unlist(nvrtcVersion()) * c(1000, 10)) < 12080)
  scope <- in_watched_scope({
    program <- nvrtcCreateProgram("")
    nvrtcSetFlowCallback(program, function() 0L)
  })
  expect_true(scope$is_collected())
})
