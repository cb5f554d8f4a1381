# Base generics that need a method although an array is a vector. The class would hide that it is a
# matrix or numeric, or R would copy the class to a result, or the result would share memory that a
# kernel may change. Each gives what it gives for the downloaded value.

# Without attributes, so that nothing is copied to strip them.
read_values <- function(x) .Call(C_array_values, x)

as.vector.gpu_array <- function(x, mode = "any") {
  if (!is_64_bit_integer(x)) {
    keeps_shape <- mode %in% c("list", "expression", "pairlist")
    return(as.vector(if (keeps_shape) gpu_read(x) else read_values(x), mode))
  }
  if (mode == "any") read_values(x) else match.fun(paste0("as.", mode))(x)
}

is_64_bit_integer <- function(x) inherits(if (is_version_1(x)) as_operand(x) else x, "integer64")

as.double.gpu_array <- function(x, ...) as.double(read_values(x))

as.integer.gpu_array <- function(x, ...) as.integer(read_values(x))

as.logical.gpu_array <- function(x, ...) as.logical(read_values(x))

as.complex.gpu_array <- function(x, ...) as.complex(read_plain(x))

as.raw.gpu_array <- function(x) as.raw(read_plain(x))

read_plain <- function(x) if (is_64_bit_integer(x)) as.double(x) else read_values(x)

as.character.gpu_array <- function(x, ...) as.character(read_values(x))

as.list.gpu_array <- function(x, ...) {
  elements <- as.list(gpu_read(x), ...)
  if (is_64_bit_integer(x)) lapply(elements, `oldClass<-`, "integer64") else elements
}

as.matrix.gpu_array <- function(x, ...) as.matrix(gpu_read(x), ...)

as.array.gpu_array <- function(x, ...) as.array(gpu_read(x), ...)

as.table.gpu_array <- function(x, ...) as.table(gpu_read(x), ...)

as.data.frame.gpu_array <- function(x, row.names = NULL, optional = FALSE, ...) {
  frame <- as.data.frame(gpu_read(x), row.names = row.names, optional = optional, ...)
  takes_name <- !optional && length(dim(x)) < 2L && !"nm" %in% ...names()
  if (takes_name) names(frame) <- deparse1(substitute(x))
  frame
}

c.gpu_array <- function(...) {
  values <- lapply(list(...), on_host)
  long <- vapply(values, inherits, NA, "integer64")
  if (any(long) && !long[1L]) {
    refuse_argument("c() cannot put 64-bit integers after another type. Convert one of them.")
  }
  do.call(c, values)
}

# Some versions of R do not pass `deparse.level` to a method, whose caller is cbind() or rbind().
cbind.gpu_array <- function(..., deparse.level = parent.frame()$deparse.level) {
  do.call(cbind, labelled_values(list(...), substitute(list(...)), deparse.level))
}

rbind.gpu_array <- function(..., deparse.level = parent.frame()$deparse.level) {
  do.call(rbind, labelled_values(list(...), substitute(list(...)), deparse.level))
}

# A vector passed as a bare name, or at level 2 as any expression, lends that to its row or column.
labelled_values <- function(values, call, level) {
  values <- lapply(values, on_host)
  written <- as.list(call)[-1L]
  lends <- if (isTRUE(level == 2)) TRUE else !isTRUE(level == 0) & vapply(written, is.name, NA)
  labels <- if (is.null(names(values))) character(length(values)) else names(values)
  named <- lends & !nzchar(labels) & lengths(lapply(values, dim)) < 2L
  labels[named] <- vapply(written[named], deparse1, "")
  stats::setNames(values, labels)
}

all.equal.gpu_array <- function(target, current, ...) {
  all.equal(gpu_read(target), on_host(current), ...)
}

anyDuplicated.gpu_array <- function(x, ...) anyDuplicated(gpu_read(x), ...)

aperm.gpu_array <- function(a, ...) aperm(gpu_read(a), ...)

format.gpu_array <- function(x, ...) format(gpu_read(x), ...)

isSymmetric.gpu_array <- function(object, ...) isSymmetric(gpu_read(object), ...)

na.exclude.gpu_array <- function(object, ...) na.exclude(gpu_read(object), ...)

na.fail.gpu_array <- function(object, ...) na.fail(gpu_read(object), ...)

na.omit.gpu_array <- function(object, ...) na.omit(gpu_read(object), ...)

proj.gpu_array <- function(object, ...) {
  do.call(proj, list(gpu_read(object), ...), envir = parent.frame())
}

rep.gpu_array <- function(x, ...) rep(gpu_read(x), ...)

rep_len.gpu_array <- function(x, length.out) rep_len(gpu_read(x), length.out)

# Under its usual name, this would pass for a method of rep().
rep_int_gpu_array <- function(x, times) rep.int(gpu_read(x), times)

seq.gpu_array <- function(...) do.call(seq, lapply(list(...), on_host))

split.gpu_array <- function(x, f, drop = FALSE, ...) split(gpu_read(x), on_host(f), drop, ...)


# subset() of a matrix looks up the variables in `select` where it was called from.
subset.gpu_array <- function(x, ...) {
  from_caller <- function(...) base::subset(...)
  environment(from_caller) <- parent.frame()
  from_caller(gpu_read(x), ...)
}


summary.gpu_array <- function(object, ...) summary(gpu_read(object), ...)

unlist.gpu_array <- function(x, ...) gpu_read(x)

xtfrm.gpu_array <- function(x) xtfrm(gpu_read(x))
