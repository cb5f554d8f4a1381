# Counts that predict a program's time on a GPU, and need none.

count_profile <- function(work) {
  is_transfer <- work$kind %in% c("upload", "download")
  # A copy or a fill on the device is a pass over memory too.
  data.frame(kernels = sum(!is_transfer), bytes = sum(work$bytes[is_transfer]))
}

# The work of one call through gpu_function(). `verify` raises an error if the result is wrong.
count_work <- function(f, arguments, verify) {
  on_device <- gpu_function(f, strict = TRUE)
  # The first call also makes what lasts for the session.
  value <- tryCatch(do.call(on_device, arguments), cudr_translate_error = identity)
  is_refused <- inherits(value, "error")
  if (is_refused) on_device <- gpu_function(f)
  work <- gpu_profile(explained <- do.call(gpu_explain, c(on_device, arguments)))
  is_wrong <- inherits(try(verify(explained$value)), "try-error")
  data.frame(
    answer = if (is_wrong) "WRONG" else if (is_refused) "needs R" else "right",
    count_profile(work), waits = explained$waits
  )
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
