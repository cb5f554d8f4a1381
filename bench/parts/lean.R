# What ptxas makes of six translated loops, beside the same loops by hand. It needs no GPU.
need(gpu_can_compile(), "there is no NVRTC")
tools <- file.path(Sys.getenv("CUDA_HOME", "/usr/local/cuda"), "bin", c("nvcc", "ptxas"))
need(all(file.exists(tools)), "there is no nvcc and ptxas")
source("bench/lean/loops.R")

# The registers and the bytes of machine code of one kernel for sm_90, with any that spill.
assembled <- function(file, kernel, flags = character()) {
  ptx <- tempfile(fileext = ".ptx")
  cubin <- tempfile(fileext = ".cubin")
  common <- c("-arch=sm_90", flags)
  include <- paste0("-I", system.file("cuda", package = "cudr"))
  stopifnot(system2(tools[1], shQuote(c(common, "-ptx", include, "-o", ptx, file))) == 0L)
  entry <- if (!is.null(kernel)) c("-e", kernel)
  report <- system2(tools[2], shQuote(c(common, "-v", entry, "-o", cubin, ptx)), TRUE, TRUE)
  figure <- function(pattern) {
    as.numeric(sub(paste0(".*?", pattern, ".*"), "\\1", grep(pattern, report, value = TRUE)[1]))
  }
  sections <- system2("readelf", shQuote(c("-SW", cubin)), stdout = TRUE, stderr = FALSE)
  fields <- strsplit(sub(".*PROGBITS +", "", grep("] [.]text[.]", sections, value = TRUE)), " +")
  c(
    registers = figure("Used ([0-9]+) registers"), stack = figure("([0-9]+) bytes stack frame"),
    code = sum(strtoi(vapply(fields, `[`, "", 3L), 16L))
  )
}

by_hand <- gpu_load("bench/lean/kernels.cu")
rows <- Map(names(loops), loops, f = function(name, loop) {
  arguments <- loop$make(20011L)
  expected <- do.call(loop$f, arguments)
  arrays <- as_arrays(arguments)
  translated <- gpu_function(loop$f, strict = TRUE)
  check(do.call(translated, arrays), expected)
  check(do.call(loop$by_hand, c(by_hand[[loop$kernel]], arrays)), expected)
  sources <- do.call(gpu_explain, c(translated, arrays))$kernels$source
  file <- tempfile(fileext = ".cu")
  writeLines(sources[which.max(nchar(sources))], file)
  ours <- assembled(file, NULL, "--fmad=false")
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
