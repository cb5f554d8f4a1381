# The CPU device orders work only as CUDA promises.
skip_on_gpu()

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

test_that("a copy or memset without Async may return before it lands, unless told not to", {
  local_context()
  x <- ints_at(0)
  other <- ints_at(0)
  # A pause of the host lets the work run, so one pending write in many is enough.
  ever_pending <- function(write) {
    any(replicate(20, {
      cuCtxSynchronize()
      eval(write)
      !cuStreamQuery()
    }))
  }
  writes <- alist(cuMemcpyHtoD(x, 1L), cuMemcpyDtoD(x, other, 4), cuMemsetD32(x, 1, 1))
  expect_identical(vapply(writes, ever_pending, TRUE), rep(TRUE, 3))
  cuPointerSetAttribute(TRUE, "CU_POINTER_ATTRIBUTE_SYNC_MEMOPS", x)
  expect_identical(vapply(writes, ever_pending, TRUE), rep(FALSE, 3))
  x <- ints_at(0)
  cuCtxSetFlags("CU_CTX_SYNC_MEMOPS")
  expect_identical(vapply(writes, ever_pending, TRUE), rep(FALSE, 3))
})
