skip_without_nvrtc()

compiled_program <- function(...) {
  program <- nvrtcCreateProgram(
    '#include "two.h"\ntemplate <int N> __global__ void put(int *x) { int unused; *x = N * TWO; }',
    "put.cu", "#define TWO 2", "two.h"
  )
  nvrtcAddNameExpression(program, "put<21>")
  nvrtcCompileProgram(program, c(...))
  program
}

test_that("NVRTC describes itself", {
  expect_identical(paste(nvrtcVersion(), collapse = "."), gpu_sitrep()$nvrtc$version)
  expect_identical(nvrtcGetErrorString(6), "NVRTC_ERROR_COMPILATION")
  expect_length(nvrtcGetSupportedArchs(), nvrtcGetNumSupportedArchs())
  expect_true(80L %in% nvrtcGetSupportedArchs())
})

test_that("a program gives PTX, a log and lowered names", {
  program <- compiled_program("-arch=compute_75")
  ptx <- nvrtcGetPTX(program)
  expect_identical(nchar(ptx, "bytes") + 1, nvrtcGetPTXSize(program))
  log <- nvrtcGetProgramLog(program)
  expect_match(log, "put.cu(2)", fixed = TRUE)
  expect_identical(nchar(log, "bytes") + 1, nvrtcGetProgramLogSize(program))
  name <- nvrtcGetLoweredName(program, "put<21>")
  expect_identical(name, "_Z3putILi21EEvPi")
  expect_match(ptx, name, fixed = TRUE)
  nvrtcDestroyProgram(program)
})

test_that("a program gives each kind of binary whole", {
  program <- compiled_program("-arch=sm_80")
  expect_identical(nvrtcGetCUBIN(program)[1:4], charToRaw("\177ELF"))
  expect_length(nvrtcGetCUBIN(program), nvrtcGetCUBINSize(program))
  program <- compiled_program("-arch=sm_80", "-dlto")
  expect_gt(nvrtcGetLTOIRSize(program), 0)
  expect_length(nvrtcGetLTOIR(program), nvrtcGetLTOIRSize(program))
  program <- compiled_program("--optix-ir")
  expect_gt(nvrtcGetOptiXIRSize(program), 0)
  expect_length(nvrtcGetOptiXIR(program), nvrtcGetOptiXIRSize(program))
})

test_that("precompiled headers and the flow callback are reached", {
  skip_if(numeric_version(gpu_sitrep()$nvrtc$version) < "12.8")
  before <- nvrtcGetPCHHeapSize()
  withr::defer(nvrtcSetPCHHeapSize(before))
  nvrtcSetPCHHeapSize(before + 2^20)
  expect_identical(nvrtcGetPCHHeapSize(), before + 2^20)
  header <- withr::local_tempfile(fileext = ".pch")
  program <- compiled_program(paste0("--create-pch=", header))
  expect_identical(nvrtcGetPCHCreateStatus(program), "NVRTC_SUCCESS")
  expect_gt(nvrtcGetPCHHeapSizeRequired(program), 0)

  program <- nvrtcCreateProgram("__global__ void nothing() {}")
  nvrtcSetFlowCallback(program, function(...) 1L)
  expect_error(nvrtcCompileProgram(program), class = "NVRTC_ERROR_CANCELLED")
})
