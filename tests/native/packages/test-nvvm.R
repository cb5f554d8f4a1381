library(nvvm)

ir <- '
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64" ; # nolint
target triple = "nvptx64-nvidia-cuda"
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
define void @squares(i32* %out) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %square = mul i32 %i, %i
  %place = getelementptr i32, i32* %out, i32 %i
  store i32 %square, i32* %place
  ret void
}
!nvvm.annotations = !{!0}
!0 = !{void (i32*)* @squares, !"kernel", i32 1}
!nvvmir.version = !{!1}
!1 = !{i32 2, i32 0}'

test_that("libNVVM compiles IR to PTX that cudr runs", {
  program <- nvvmCreateProgram()
  nvvmAddModuleToProgram(program, ir, "squares")
  nvvmCompileProgram(program, "-arch=compute_75")
  out <- cudr::gpu_zeros(8, "int32")
  cudr::gpu_load(nvvmGetCompiledResult(program))$squares(out, .grid = 1, .block = 8)
  expect_identical(cudr::gpu_read(out), 0:7 * 0:7)
  nvvmDestroyProgram(program)
  expect_error(nvvmGetProgramLog(program), class = "cudr_released_handle_error")
})

test_that("a failure is classed and carries the log", {
  program <- nvvmCreateProgram()
  nvvmAddModuleToProgram(program, sub("mul", "multiply", ir), "broken")
  error <- expect_error(nvvmCompileProgram(program), class = "nvvm_error")
  expect_match(error$log, "broken")
  expect_identical(nvvm_enum("nvvmResult")[[class(error)[[1]]]], error$code)
})
