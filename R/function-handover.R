# What src/compiler calls in R as it takes over a call, and as it hands the results back.

frames_and_global_handlers <- function() list(sys.frames(), names(globalCallingHandlers()))

# A variable named `return` stops the byte compiler from inlining return(). An inlined one would
# leave only the loop, and not its function.
compile_loop <- function(loop, frame) {
  around <- list2env(list(return = NULL), parent = frame)
  # The compiler refuses some chains of environments, as under sys.source(). R's own then goes on.
  tryCatch(compiler::compile(loop, around, list(suppressAll = TRUE)), error = function(e) loop)
}

refuse_lost_variable <- function(name) {
  message <- paste0(
    "`", name, "` was private to each iteration of a parallel loop, so it has no value after the ",
    "loop. Name it after the loop in the same function, and it is kept."
  )
  stop(errorCondition(message, class = c("cudr_translate_error", "cudr_error")))
}

checked_results <- function(results, model, names) vapply(results, `(`, model, USE.NAMES = names)

passing_on <- function(FUN) function(X, ...) FUN(X, ...)

# A function that gives each of the results in turn.
replaying <- function(results) {
  done <- 0L
  function(...) results[[done <<- done + 1L]]
}

joined_labels <- function(parts) {
  labels <- unlist(parts)
  if (any(nzchar(labels))) labels
}

# The names that c() gives to parts with these names, lengths and tags.
combined_names <- function(names, lengths, tags) {
  if (!any(nzchar(tags)) && all(lengths(names) == 0L)) return(NULL)
  parts <- Map(function(own, n) stats::setNames(raw(n), own), names, lengths)
  names(do.call(c, stats::setNames(parts, tags)))
}

is_vectorized <- function(f) identical(body(f), body(Vectorize(function(x) x)))

# The results of integrate() and dist() keep their call, which is to be the user's own.
with_call <- function(result, f, call) {
  call <- match.call(f, call)
  if (is.list(result)) replace(result, "call", list(call)) else `attr<-`(result, "call", call)
}

simplified_results <- function(results, keeps_dims) simplify2array(results, higher = keeps_dims)

are_distinct <- function(x) !anyNA(x) && all(x == trunc(x)) && anyDuplicated(x) == 0L

# What sapply() calls results that each have one element.
nested_names <- function(inner, outer, count) {
  inner <- rep_len(inner, count)
  if (is.null(outer)) return(inner)
  paste0(outer, ifelse(nzchar(outer) & nzchar(inner), ".", ""), inner)
}

percentages <- function(probs) names(stats::quantile(0, probs))

with_last_names <- function(x, last) {
  all <- if (is.null(names(x))) character(length(x)) else names(x)
  all[length(x) - length(last) + seq_along(last)] <- last
  all
}

iteration_formals <- function() formals(function(.iteration) NULL)
