# Counts that predict a program's time on a GPU, and need none.

tools <- file.path(Sys.getenv("CUDA_HOME", "/usr/local/cuda"), "bin", c("nvcc", "ptxas"))
can_assemble <- all(file.exists(tools))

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

# The same for the kernel of a gpu_explain() that has the longest source.
assembled_longest <- function(explained) {
  sources <- explained$kernels$source
  file <- tempfile(fileext = ".cu")
  writeLines(sources[which.max(nchar(sources))], file)
  assembled(file, NULL, "--fmad=false")
}

count_profile <- function(work) {
  is_transfer <- work$kind %in% c("upload", "download")
  # A copy or a fill on the device is a pass over memory too.
  data.frame(kernels = sum(!is_transfer), bytes = sum(work$bytes[is_transfer]))
}

# The work of one call through gpu_function(). `verify` raises an error if the result is wrong.
count_work <- function(f, arguments, verify, assemble = FALSE) {
  on_device <- gpu_function(f, strict = TRUE)
  # The first call also makes what lasts for the session.
  value <- tryCatch(do.call(on_device, arguments), cudr_translate_error = identity)
  is_refused <- inherits(value, "error")
  if (is_refused) on_device <- gpu_function(f)
  work <- gpu_profile(explained <- do.call(gpu_explain, c(on_device, arguments)))
  is_wrong <- inherits(try(verify(explained$value)), "try-error")
  counts <- data.frame(
    answer = if (is_wrong) "WRONG" else if (is_refused) "needs R" else "right",
    count_profile(work), waits = explained$waits
  )
  if (assemble) counts[c("registers", "stack")] <- as.list(assembled_longest(explained)[1:2])
  counts
}

# Prints tables of the same rows as one, with their figures side by side.
print_counts <- function(names, tables) {
  text <- function(x) format(x, scientific = FALSE, trim = TRUE, justify = "none")
  joined <- do.call(Map, c(list(function(...) {
    apply(sapply(list(...), text), 1L, function(row) paste(unique(row), collapse = " / "))
  }), tables))
  options(width = 200)
  print(data.frame(work = names, joined, check.names = FALSE), row.names = FALSE, right = FALSE)
  if (any(grepl("WRONG", joined$answer))) stop("A result is wrong")
}
