test_that("gpu_devices() agrees with the bindings", {
  devices <- gpu_devices()
  expect_identical(devices$device, seq_len(cuDeviceGetCount()) - 1L)
  expect_identical(devices$name[1], cuDeviceGetName(0))
  expect_identical(devices$memory[1], cuDeviceTotalMem(0))
  expect_identical(sum(devices$current), 1L)
})

test_that("gpu_use() refuses a device that is not there", {
  for (bad in list(-1, nrow(gpu_devices()), 0.5, NA, "0", NULL)) {
    expect_error(gpu_use(bad), "`device` must be a whole number", class = "cudr_argument_error")
  }
  expect_error(gpu_with_stream(gpu_stream(), gpu_use(0)), "cannot change inside")
})

test_that("gpu_use() moves allocations and the bindings, and arrays stay where they are", {
  result <- in_new_r(env = c(CUDR_DRIVER = "cpu", CUDR_CPU_DEVICES = "2"), {
    x <- gpu_array(1:10)
    previous <- gpu_use(1)
    before <- gpu_memory()$used
    y <- gpu_zeros(100, "float64")
    list(previous, cuCtxGetDevice(), gpu_devices()$current, before, gpu_memory()$used, x[],
      cuCtxGetDevice())
  })
  expect_identical(result, list(0L, 1L, c(FALSE, TRUE), 0, 800, 1:10, 1L))
})
