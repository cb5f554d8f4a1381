test_that("the device refuses every instruction that ptxas refuses", {
  skip_on_gpu()
  skip_unless_long()
  ptxas <- Sys.which(c(file.path(Sys.getenv("CUDA_HOME"), "bin", "ptxas"), "ptxas"))
  skip_if(!any(nzchar(ptxas)), "ptxas is not installed")
  instructions <- unique(c(
    arithmetic_instructions(), conversion_instructions(), memory_instructions(),
    warp_instructions(), operand_instructions()
  ))
  # ptxas accepts offsets and components elsewhere, but trips on them in these.
  instructions <- grep("^(shfl|cvt.u64).*(%r\\+4|%v.y)", instructions, value = TRUE, invert = TRUE)
  batches <- split(instructions, seq_along(instructions) %/% 1000)
  valid <- unlist(lapply(batches, ptxas_accepts, ptxas[nzchar(ptxas)][[1]]), use.names = FALSE)
  accepted <- device_accepts(instructions)
  expect_gt(sum(valid), 1500)
  expect_identical(instructions[accepted & !valid], character())

  # What ptxas lets through although the manual has no such form.
  undocumented <- c(
    "%f16x2", "%r\\+4", "^(addc|subc|madc).*(16|sat)", "^fma.rm.*bf16", "^testp.f",
    "^setp.*f16x2 %p,",
    "^cvt.r..f32.bf16", "^cvt.rn.bf16.f32 \\{", "\\[%h\\]", "^mov..16 %h, in_"
  )
  short_addresses <- c("^mov..32 %r, in_global", "^ld.const.u32 %r, \\[%r\\]")
  known <- grepl(paste(c(undocumented, short_addresses), collapse = "|"), instructions)
  expect_identical(instructions[valid & !accepted & !known], character())
})
