# What ptxas makes of six translated loops, beside the same loops by hand. It needs no GPU.
need(gpu_can_compile(), "there is no NVRTC")
source("bench/counts.R")
need(can_assemble, "there is no nvcc and ptxas")
source("bench/lean/loops.R")

by_hand <- gpu_load("bench/lean/kernels.cu")
rows <- Map(names(loops), loops, f = function(name, loop) {
  arguments <- loop$make(20011L)
  expected <- do.call(loop$f, arguments)
  arrays <- as_arrays(arguments)
  translated <- gpu_function(loop$f, strict = TRUE)
  check(do.call(translated, arrays), expected)
  check(do.call(loop$by_hand, c(by_hand[[loop$kernel]], arrays)), expected)
  ours <- assembled_longest(do.call(gpu_explain, c(translated, arrays)))
  theirs <- assembled("bench/lean/kernels.cu", loop$kernel)
  ratio <- ours / theirs
  data.frame(
    loop = name, registers = ours[["registers"]], `by hand` = theirs[["registers"]],
    ratio = round(ratio[["registers"]], 2), bytes = ours[["code"]], `by hand` = theirs[["code"]],
    ratio = round(ratio[["code"]], 2), stack = ours[["stack"]],
    target = if (ratio[["registers"]] <= 1.5 && ratio[["code"]] <= 3) "met" else "MISSED",
    check.names = FALSE
  )
})
print(do.call(rbind, rows), row.names = FALSE, right = FALSE)
