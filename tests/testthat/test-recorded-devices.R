# Routines that the CPU device lacks, against the recording driver. Numbers stand for enumerators
# as cuda.h defines them.

test_recorded("device and context routines pass their values", {
  expect_recorded(cuDeviceGetLuid(1), 1, gives = list(luid = as.raw(1:8), deviceNodeMask = 5))
  expect_recorded(
    cuDeviceGetTexture1DLinearMaxWidth("CU_AD_FORMAT_FLOAT", 4, 1), 32, 4, 1, gives = 5e9
  )
  operations <- paste0("CU_ATOMIC_OPERATION_", c("XOR", "CAS", "AND"))
  expect_recorded(cuDeviceGetHostAtomicCapabilities(operations, 1), 7, 9, 5, 1, gives = 10:12)
  expect_recorded(cuDeviceGetP2PAtomicCapabilities(operations, 1, 0), 7, 9, 5, 1, 0, gives = 10:12)
  list_address <- cu_handle(4096, "cu_address")
  expect_recorded(
    cuDeviceGetNvSciSyncAttributes(list_address, 1, "CUDA_NVSCISYNC_ATTR_WAIT"), 4096, 1, 2
  )
  expect_recorded(cuDeviceGetExecAffinitySupport(0, 1), 0, 1, gives = 1)
  expect_recorded(cuFlushGPUDirectRDMAWrites(0, "CU_FLUSH_GPU_DIRECT_RDMA_WRITES_TO_OWNER"), 0, 100)
  expect_recorded(cuDeviceGetProperties(1), 1, gives = list(
    maxThreadsPerBlock = 1, maxThreadsDim = 2:4, maxGridSize = 5:7, sharedMemPerBlock = 8,
    totalConstantMemory = 9, SIMDWidth = 10, memPitch = 11, regsPerBlock = 12, clockRate = 13,
    textureAlign = 14
  ))

  context <- local_context()
  event <- cuEventCreate()
  expect_recorded(cuCtxResetPersistingL2Cache())
  expect_recorded(cuCtxGetExecAffinity(0), 0, gives = list(
    type = "CU_EXEC_AFFINITY_TYPE_SM_COUNT", param = list(smCount = list(val = 12))
  ))
  expect_recorded(cuCtxRecordEvent(context, event), context, event)
  expect_recorded(cuCtxWaitEvent(context, event), context, event)
  eight <- "CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE"
  expect_recorded(cuCtxGetSharedMemConfig(), gives = eight)
  expect_recorded(cuCtxSetSharedMemConfig(eight), 2)
})

test_recorded("green contexts pass their values", {
  sm <- "CU_DEV_RESOURCE_TYPE_SM"
  context <- local_context()
  whole <- expect_recorded(cuDeviceGetDevResource(1, sm), 1, 1, gives = .)
  expect_equal(whole$sm, list(smCount = 40, minSmPartitionSize = 2, smCoscheduledAlignment = 4))
  expect_equal(
    expect_recorded(cuCtxGetDevResource(context, sm), context, 1, gives = .)$sm$smCount, 41
  )
  counts <- function(split) {
    vapply(c(split$result, list(split$remaining)), function(x) x$sm$smCount, 0)
  }
  all <- expect_recorded(cuDevSmResourceSplitByCount(NULL, whole, 0, 8), 1, 77, 40, 0, 8, gives = .)
  expect_equal(counts(all), c(10:12, 1))
  two <- cuDevSmResourceSplitByCount(2, whole, 0, 8)
  expect_equal(counts(two), c(10:11, 1))
  descriptor <- expect_recorded(
    cuDevResourceGenerateDesc(two$result), 1, 77, 10, 1, 77, 11, makes = "CUdevResourceDesc"
  )

  green <- expect_recorded(cuGreenCtxCreate(descriptor, 1), descriptor, 1, 1, makes = "CUgreenCtx")
  event <- cuEventCreate()
  expect_equal(
    expect_recorded(cuGreenCtxGetDevResource(green, sm), green, 1, gives = .)$sm$smCount, 42
  )
  expect_identical(
    as.character(expect_recorded(cuGreenCtxGetId(green), green, gives = .)), "9007199254740993"
  )
  expect_recorded(cuGreenCtxRecordEvent(green, event), green, event)
  expect_recorded(cuGreenCtxWaitEvent(green, event), green, event)
  expect_recorded(cuCtxFromGreenCtx(green), green, makes = "CUcontext")
  stream <- expect_recorded(
    cuGreenCtxStreamCreate(green, priority = -2), green, 1, -2, makes = "CUstream"
  )
  expect_recorded(cuStreamGetGreenCtx(stream), stream, makes = "CUgreenCtx")
  address <- cu_address(green)
  expect_recorded(cuGreenCtxDestroy(green), address)
})

test_recorded("the linker passes its options, and writes its log later", {
  options <- list(CU_JIT_MAX_REGISTERS = 40, CU_JIT_INFO_LOG_BUFFER = 100)
  linker <- expect_recorded(cuLinkCreate(options), 0, 40, 3, 4, 100, makes = "CUlinkState")
  invisible(gc())
  fast <- list(CU_JIT_OPTIMIZATION_LEVEL = 4)
  expect_recorded(
    cuLinkAddData(linker, "CU_JIT_INPUT_PTX", "ab", "unit", fast), linker, 1, 97, 98, 0, "unit", 7,
    4, gives = .
  )
  expect_recorded(
    cuLinkAddFile(linker, "CU_JIT_INPUT_LIBRARY", "/lib.a", fast), linker, 4, "/lib.a", 7, 4,
    gives = .
  )
  image <- expect_recorded(cuLinkComplete(linker), linker, gives = .)
  expect_identical(c(image), as.raw(c(9, 0, 8)))
  expect_identical(attr(image, "options")$CU_JIT_INFO_LOG_BUFFER, "linked")
  address <- cu_address(linker)
  expect_recorded(cuLinkDestroy(linker), address)

  library <- cuLibraryLoadData(driver_ptx())
  expect_recorded(cuLibraryGetUnifiedFunction(library, "f"), library, "f", makes = "cudr_handle")
  expect_recorded(cuGetExportTable(list(bytes = as.raw(16:1))), 16:1, makes = "cudr_handle")
})

test_recorded("callbacks from the driver's threads reach R", {
  heard <- list()
  listen <- function(...) heard[[length(heard) + 1L]] <<- list(...)
  notice <- expect_recorded(
    cuDeviceRegisterAsyncNotification(1, listen), 1, makes = "CUasyncCallbackHandle"
  )
  logger <- expect_recorded(cuLogsRegisterCallback(listen), makes = "CUlogsCallbackHandle")
  cu_run_callbacks()
  expect_equal(heard[[1L]][[1L]]$info$overBudget$bytesOverBudget, 4096)
  expect_true(all(c("CU_LOG_LEVEL_WARNING", "a warning from the driver") %in% unlist(heard[[2L]])))
  addresses <- c(cu_address(notice), cu_address(logger))
  expect_recorded(cuDeviceUnregisterAsyncNotification(1, notice), 1, addresses[1L])
  expect_recorded(cuLogsUnregisterCallback(logger), addresses[2L])
})

test_recorded("logs, core dumps and checkpoints pass their values", {
  expect_recorded(cuLogsCurrent(), 0, gives = 30)
  expect_recorded(cuLogsDumpToFile(30, "/log"), 30, "/log", 0, gives = 31)
  expect_recorded(cuLogsDumpToFile(NULL, "/log"), "NULL", "/log", 0)
  expect_recorded(cuLogsDumpToMemory(30), 30, 0, gives = list(iterator = 31, buffer = "two\nlines"))

  expect_recorded(cuCoredumpGetAttribute("CU_COREDUMP_LIGHTWEIGHT"), 3, 1, gives = TRUE)
  expect_recorded(cuCoredumpGetAttributeGlobal("CU_COREDUMP_FILE"), 5, gives = "core.dump")
  expect_recorded(cuCoredumpSetAttribute("CU_COREDUMP_PIPE", "pipe"), 6, "pipe")
  expect_recorded(cuCoredumpSetAttributeGlobal("CU_COREDUMP_ENABLE_ON_EXCEPTION", TRUE), 1, 1)

  expect_recorded(cuCheckpointProcessGetRestoreThreadId(123), 123, gives = 321)
  expect_recorded(cuCheckpointProcessGetState(123), 123, gives = "CU_PROCESS_STATE_LOCKED")
  expect_recorded(cuCheckpointProcessLock(123, list(timeoutMs = 50)), 123, 50)
  expect_recorded(cuCheckpointProcessCheckpoint(123), 123, "NULL")
  pair <- list(oldUuid = list(bytes = as.raw(1:16)), newUuid = list(bytes = as.raw(17:32)))
  expect_recorded(
    cuCheckpointProcessRestore(123, list(gpuPairs = list(pair, pair))), 123, 1:32, 1:32
  )
  expect_recorded(cuCheckpointProcessUnlock(123, list()), 123, 0)
})
