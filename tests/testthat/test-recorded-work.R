# Routines that the CPU device lacks, against the recording driver. Numbers stand for enumerators
# as cuda.h defines them.

test_recorded("attributes of streams and nodes pass their values", {
  stream <- side_stream()
  other <- side_stream()
  x <- cuMemAlloc(64)
  window <- list(base_ptr = x, num_bytes = 48, hitRatio = 0.75, hitProp = 2, missProp = 1)
  expect_recorded(
    cuStreamSetAttribute(stream, 1, list(accessPolicyWindow = window)), stream, 1, window
  )
  expect_recorded(
    cuStreamGetAttribute(stream, "CU_LAUNCH_ATTRIBUTE_PRIORITY"), stream, 8,
    gives = list(priority = -3)
  )
  expect_recorded(cuStreamCopyAttributes(other, stream), other, stream)

  graph <- cuGraphCreate()
  node <- cuGraphAddKernelNode(graph, NULL, add_params(x, 1))
  copy <- cuGraphAddKernelNode(graph, NULL, add_params(x, 1))
  cluster <- list(clusterDim = list(x = 2, y = 3, z = 4))
  expect_recorded(
    cuGraphKernelNodeSetAttribute(node, "CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION", cluster), node, 4,
    2:4
  )
  expect_recorded(cuGraphKernelNodeGetAttribute(node, 4), node, 4, gives = cluster)
  expect_recorded(cuGraphKernelNodeCopyAttributes(copy, node), copy, node)
  expect_recorded(
    cuGraphDebugDotPrint(graph, "/g.dot", "CU_GRAPH_DEBUG_DOT_FLAGS_HANDLES"), graph, "/g.dot", 1024
  )
  context <- cuCtxGetCurrent()
  expect_recorded(
    cuGraphConditionalHandleCreate(graph, context, 5, "CU_GRAPH_COND_ASSIGN_DEFAULT"),
    graph, context, 5, 1, makes = "CUgraphConditionalHandle"
  )
})

test_recorded("memory operations in streams and graphs pass their values", {
  stream <- side_stream()
  x <- cuMemAlloc(16)
  expect_recorded(
    cuStreamWaitValue32(stream, x, 2^32 - 1, "CU_STREAM_WAIT_VALUE_AND"), stream, x, 2^32 - 1, 2
  )
  expect_recorded(
    cuStreamWaitValue64(stream, x, "18446744073709551615"), stream, x, "18446744073709551615", 0
  )
  expect_recorded(cuStreamWriteValue32(stream, x + 4, 7, 1), stream, x + 4, 7, 1)
  expect_recorded(cuStreamWriteValue64(stream, x + 8, 2^40), stream, x + 8, 2^40, 0)
  operations <- list(
    list(waitValue = list(operation = 1, address = x, value = 3, flags = 1)),
    list(writeValue = list(operation = 5, address = x + 8, value64 = 2^41, flags = 0)),
    list(memoryBarrier = list(operation = 6, flags = 1))
  )
  expect_recorded(cuStreamBatchMemOp(stream, operations), stream, operations, 0)

  graph <- cuGraphCreate()
  params <- list(ctx = cuCtxGetCurrent(), paramArray = operations, flags = 0)
  node <- expect_recorded(
    cuGraphAddBatchMemOpNode(graph, NULL, params), graph, params, makes = "CUgraphNode"
  )
  instance <- cuGraphInstantiate(graph)
  expect_recorded(cuGraphBatchMemOpNodeSetParams(node, params), node, params)
  expect_recorded(
    cuGraphExecBatchMemOpNodeSetParams(instance, node, params), instance, node, params
  )
  found <- expect_recorded(
    cuGraphBatchMemOpNodeGetParams(node), .$paramArray[[2L]]$writeValue$address, node, gives = .
  )
  expect_equal(found$paramArray[[1L]]$memoryBarrier$flags, 1)
  expect_equal(found$paramArray[[2L]]$writeValue[["value"]], 60)
})

test_recorded("launches on many devices, and clusters, pass their values", {
  add <- driver_kernel("add")
  stream <- side_stream()
  expect_recorded(cuFuncSetSharedMemConfig(add, "CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE"), add, 1)

  shape <- list(
    gridDimX = 1, gridDimY = 2, gridDimZ = 3, blockDimX = 4, blockDimY = 5, blockDimZ = 6,
    sharedMemBytes = 7, hStream = stream
  )
  launch <- c(list(`function` = add), shape, list(kernelParams = list(as.raw(1:8), 9L)))
  seen <- list(add, shape, 1:9, 0, 0, 0)
  expect_recorded(cuLaunchCooperativeKernelMultiDevice(list(launch, launch), 2), seen, seen, 2)
  config <- c(shape, list(attrs = list(
    list(id = 4, value = list(clusterDim = list(x = 1, y = 2, z = 3))),
    list(id = 8, value = list(priority = -1))
  )))
  expect_recorded(cuOccupancyMaxPotentialClusterSize(add, config), add, config, gives = 8)
  expect_recorded(cuOccupancyMaxActiveClusters(add, config), add, config, gives = 9)
})

test_recorded("a user object's destructor runs when its last reference goes", {
  destroyed <- NULL
  graph <- cuGraphCreate()
  object <- expect_recorded(
    cuUserObjectCreate("mine", function(x) destroyed <<- x, 2), 2, 1, makes = "CUuserObject"
  )
  expect_recorded(cuUserObjectRetain(object, 3), object, 3)
  expect_recorded(
    cuGraphRetainUserObject(graph, object, 4, "CU_GRAPH_USER_OBJECT_MOVE"), graph, object, 4, 1
  )
  expect_recorded(cuGraphReleaseUserObject(graph, object, 4), graph, object, 4)
  expect_null(destroyed)
  address <- cu_address(object)
  expect_recorded(cuUserObjectRelease(object, 1), address, 1)
  cu_run_callbacks()
  expect_identical(destroyed, "mine")
})

test_recorded("a user object that its destructor can reach goes when it is released", {
  collected <- FALSE
  local({
    reg.finalizer(environment(), function(scope) collected <<- TRUE)
    object <- cuUserObjectCreate(NULL, function() object, 1)
    cuUserObjectRelease(object, 1)
  })
  cu_run_callbacks()
  gc()
  expect_true(collected)
})
