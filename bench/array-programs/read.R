# The programs of some sets, with `scale` times as many elements in their data as the files show.
# Each is a list of `f` and `arguments`, which include `steps` if `f` takes them.
read_programs <- function(sets = c("first", "second"), scale = 1, steps) {
  scaling <- list(
    long = function(n) n * scale,
    wide = function(n) n * round(sqrt(scale)),
    cubic = function(n) round(n * scale^(1 / 3))
  )
  read_set <- function(set) {
    source(sprintf("bench/array-programs/%s.R", set), local = list2env(scaling))$value
  }
  lapply(do.call(c, lapply(sets, read_set)), function(program) {
    has_steps <- "steps" %in% names(formals(program[[1L]]))
    list(f = program[[1L]], arguments = c(program[-1L], if (has_steps) list(steps = steps)))
  })
}
