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
  expect_bad_argument(best(function(threads) "lots"), "the callback's result")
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
