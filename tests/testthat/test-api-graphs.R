skip_if(cuDriverGetVersion() < 13000, "these are the graph routines of CUDA 13")

copy_params <- function(to, from) {
  list(
    srcMemoryType = "CU_MEMORYTYPE_DEVICE", srcDevice = from,
    dstMemoryType = "CU_MEMORYTYPE_DEVICE",
    dstDevice = to, WidthInBytes = 4, Height = 1, Depth = 1
  )
}

test_that("nodes and edges are listed, added and removed", {
  graph <- cuGraphCreate()
  a <- cuGraphAddEmptyNode(graph)
  b <- cuGraphAddEmptyNode(graph, list(a))
  c <- cuGraphAddNode(graph, nodeParams = list(type = "CU_GRAPH_NODE_TYPE_EMPTY"))$phGraphNode
  expect_setequal(handle_words(cuGraphGetNodes(graph)), handle_words(list(a, b, c)))
  cuGraphAddDependencies(graph, list(b), list(c))
  expect_handle(cuGraphGetRootNodes(graph), list(a))
  expect_handle(cuGraphNodeGetDependencies(c)$dependencies, list(b))
  expect_status(cuGraphAddDependencies(graph, list(b), list(c)), "INVALID_VALUE")
  expect_status(cuGraphAddEmptyNode(graph, list(a, a)), "INVALID_VALUE")
  expect_status(cuGraphAddEmptyNode(cuGraphCreate(), list(a)), "INVALID_VALUE")

  clone <- cuGraphClone(graph)
  cuGraphRemoveDependencies(graph, list(a), list(b))
  expect_handle(cuGraphGetEdges(graph)[c("from", "to")], list(from = list(b), to = list(c)))
  expect_handle(cuGraphGetRootNodes(clone), list(cuGraphNodeFindInClone(a, clone)))
  cuGraphDestroyNode(b)
  expect_length(cuGraphGetEdges(graph)$from, 0L)
  expect_length(cuGraphGetEdges(clone)$from, 2L)
  cuGraphDestroy(clone)
})

test_that("a cycle cannot be instantiated", {
  graph <- cuGraphCreate()
  a <- cuGraphAddEmptyNode(graph)
  made <- cuGraphInstantiateWithParams(graph, list(flags = "CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD"))
  expect_identical(made$instantiateParams$result_out, "CUDA_GRAPH_INSTANTIATE_SUCCESS")
  cuGraphAddDependencies(graph, list(cuGraphAddEmptyNode(graph, list(a))), list(a))
  failure <- expect_status(cuGraphInstantiateWithParams(graph, list()), "INVALID_VALUE")
  expect_identical(failure$instantiateParams$result_out, "CUDA_GRAPH_INSTANTIATE_INVALID_STRUCTURE")
})

test_that("a change to a node reaches later instances, and one to an instance only that", {
  x <- ints_at(c(0, 70, 80))
  y <- ints_at(0)
  graph <- cuGraphCreate()
  set <- cuGraphAddMemsetNode(graph, NULL, memset_params(x, 1))
  add <- cuGraphAddKernelNode(graph, list(set), add_params(x, 10, 1))
  copy <- cuGraphAddMemcpyNode(graph, list(add), copy_params(y, x))
  first <- cuGraphInstantiate(graph)
  result <- function(instance) {
    run_graph(instance)
    read_ints(y)
  }

  cuGraphMemsetNodeSetParams(set, memset_params(x, 2))
  cuGraphKernelNodeSetParams(add, add_params(x, 20, 1))
  expect_identical(cuGraphMemsetNodeGetParams(set)$value, 2)
  expect_identical(cuGraphKernelNodeGetParams(add)$kernelParams[[2L]], writeBin(20L, raw()))
  expect_identical(c(result(first), result(graph)), c(11L, 22L))

  cuGraphExecMemsetNodeSetParams(first, set, memset_params(x, 3))
  cuGraphExecKernelNodeSetParams(first, add, add_params(x, 30, 1))
  cuGraphUpload(first)
  expect_identical(c(result(first), result(graph)), c(33L, 22L))
  cuGraphNodeSetEnabled(first, add, 0)
  expect_identical(cuGraphNodeGetEnabled(first, add), 0)
  expect_identical(result(first), 3L)

  cuGraphMemcpyNodeSetParams(copy, copy_params(y, x + 4))
  cuGraphExecMemcpyNodeSetParams(first, copy, copy_params(y, x + 8))
  expect_handle(cuGraphMemcpyNodeGetParams(copy)$srcDevice, x + 4)
  expect_identical(c(result(first), result(graph)), c(80L, 70L))
  expect_status(cuGraphKernelNodeGetParams(copy), "INVALID_VALUE")
  cuGraphExecDestroy(first)
})

test_that("the general routines add and change nodes", {
  x <- ints_at(0)
  adding <- function(n) list(type = "CU_GRAPH_NODE_TYPE_KERNEL", kernel = add_params(x, n))
  graph <- cuGraphCreate()
  node <- cuGraphAddNode(graph, nodeParams = adding(1))$phGraphNode
  instance <- cuGraphInstantiate(graph)
  run_graph(instance)
  cuGraphNodeSetParams(node, adding(10))
  cuGraphExecNodeSetParams(instance, node, adding(100))
  run_graph(graph)
  run_graph(instance)
  expect_identical(read_ints(x), 111L)
})

test_that("an instance is updated from a graph of the same shape only", {
  x <- ints_at(0)
  adding <- function(...) {
    graph <- cuGraphCreate()
    node <- NULL
    for (amount in c(...)) node <- list(cuGraphAddKernelNode(graph, node, add_params(x, amount)))
    graph
  }
  instance <- cuGraphInstantiate(adding(1, 2))
  expect_identical(
    cuGraphExecUpdate(instance, adding(10, 20))$result, "CU_GRAPH_EXEC_UPDATE_SUCCESS"
  )
  failure <- expect_status(cuGraphExecUpdate(instance, adding(5)), "GRAPH_EXEC_UPDATE_FAILURE")
  expect_identical(failure$resultInfo$result, "CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED")
  run_graph(instance)
  expect_identical(read_ints(x), 30L)
})

test_that("a child graph is a copy, which can itself be changed", {
  x <- ints_at(0)
  child <- cuGraphCreate()
  inner <- cuGraphAddKernelNode(child, NULL, add_params(x, 1))
  graph <- cuGraphCreate()
  node <- cuGraphAddChildGraphNode(graph, NULL, child)
  instance <- cuGraphInstantiate(graph)
  cuGraphKernelNodeSetParams(inner, add_params(x, 10))
  embedded <- cuGraphChildGraphNodeGetGraph(node)
  cuGraphAddKernelNode(embedded, cuGraphGetNodes(embedded), add_params(x, 100))
  run_graph(graph)
  cuGraphExecChildGraphNodeSetParams(instance, node, child)
  run_graph(instance)
  expect_identical(read_ints(x), 111L)
})

test_that("host nodes call their functions", {
  heard <- NULL
  saying <- function(word) list(fn = function(...) heard <<- c(heard, word))
  graph <- cuGraphCreate()
  node <- cuGraphAddHostNode(graph, NULL, saying("added"))
  instance <- cuGraphInstantiate(graph)
  run_graph(instance)
  changed <- saying("changed")
  cuGraphHostNodeSetParams(node, changed)
  expect_identical(cuGraphHostNodeGetParams(node)$fn, changed$fn)
  cuGraphExecHostNodeSetParams(instance, node, saying("instance"))
  run_graph(graph)
  run_graph(instance)
  cu_run_callbacks()
  expect_identical(heard, c("added", "changed", "instance"))
})

test_that("event nodes record and wait", {
  events <- replicate(3, cuEventCreate())
  graph <- cuGraphCreate()
  wait <- cuGraphAddEventWaitNode(graph, NULL, events[[1L]])
  record <- cuGraphAddEventRecordNode(graph, list(wait), events[[1L]])
  cuGraphEventWaitNodeSetEvent(wait, events[[2L]])
  cuGraphEventRecordNodeSetEvent(record, events[[3L]])
  expect_handle(cuGraphEventWaitNodeGetEvent(wait), events[[2L]])
  expect_handle(cuGraphEventRecordNodeGetEvent(record), events[[3L]])
  instance <- cuGraphInstantiate(graph)
  cuGraphExecEventWaitNodeSetEvent(instance, wait, events[[1L]])
  cuGraphExecEventRecordNodeSetEvent(instance, record, events[[2L]])
  cuEventRecord(events[[1L]])
  run_graph(instance)
  expect_gte(cuEventElapsedTime(events[[1L]], events[[2L]]), 0)
  expect_status(cuEventElapsedTime(events[[1L]], events[[3L]]), "INVALID_HANDLE")
})

test_that("a graph allocates and frees at each launch", {
  y <- ints_at(0)
  graph <- cuGraphCreate()
  made <- cuGraphAddMemAllocNode(graph, NULL, list(poolProps = pool_properties(), bytesize = 4))
  scratch <- made$nodeParams$dptr
  expect_handle(cuGraphMemAllocNodeGetParams(made$phGraphNode)$dptr, scratch)
  add_memset <- function(...) {
    cuGraphAddMemsetNode(graph, list(made$phGraphNode), memset_params(scratch, 9), ...)
  }
  expect_status(add_memset(), "INVALID_VALUE")
  set <- add_memset(cuCtxGetCurrent())
  copy <- cuGraphAddMemcpyNode(graph, list(set), copy_params(y, scratch))
  free <- cuGraphAddMemFreeNode(graph, list(copy), scratch)
  expect_handle(cuGraphMemFreeNodeGetParams(free), scratch)
  instance <- cuGraphInstantiate(graph)
  for (launch in 1:3) cuGraphLaunch(instance)
  expect_identical(read_ints(y), 9L)
  expect_error(cuGraphInstantiate(graph), class = "cuda_error")
  expect_error(cuGraphClone(graph), class = "cuda_error")

  skip_on_gpu()
  expect_gte(cuDeviceGetGraphMemAttribute(0, "CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT"), 4)
  cuDeviceGraphMemTrim(0)
  cuDeviceSetGraphMemAttribute(0, "CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH", 0)
  expect_identical(
    cuDeviceGetGraphMemAttribute(0, "CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH"),
    cuDeviceGetGraphMemAttribute(0, "CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT")
  )
})

test_that("memory that a graph leaves behind must be freed before its next launch", {
  graph <- cuGraphCreate()
  cuGraphAddMemAllocNode(graph, NULL, list(poolProps = pool_properties(), bytesize = 4))
  instance <- cuGraphInstantiate(graph)
  run_graph(instance)
  expect_status(cuGraphLaunch(instance), "INVALID_VALUE")
  cuGraphExecDestroy(instance)
  instance <- cuGraphInstantiate(graph, "CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH")
  expect_identical(cuGraphExecGetFlags(instance), 1)
  expect_null(run_graph(instance))
})
