# What a loop's translation asks about its lists and strings before each launch, and how the values
# that leave a loop are put together. See src/compiler/translate/lists.h. Each question gets a value
# and a string; NULL means that the kernel cannot use the value in that way.

# Strings reach the compiler as one, in which each ends with a separator.
joined_strings <- function(x) {
  if (anyNA(x) || !all(validEnc(x)) || any(grepl("\037", x, fixed = TRUE))) return(NULL)
  paste0(enc2utf8(x), "\037", collapse = "", recycle0 = TRUE)
}

split_strings <- function(joined) strsplit(joined, "\037", fixed = TRUE)[[1L]]

few_strings <- function(x, ...) if (length(x) <= 64L) joined_strings(x)

distinct_strings <- function(x, ...) {
  strings <- unique(x[!is.na(x) & nzchar(x)])
  if (length(strings) <= 65536L) joined_strings(strings)
}

codes_of_strings <- function(x, tags) (match(x, c("", split_strings(tags))) - 1) * 2^44

levels_of <- function(x, ...) levels(x)

# The axes count from 0, and the last two are those of src/compiler/translate/labels.h.
names_along <- function(x, axis) {
  switch(axis,
    "6" = levels(x),
    "7" = percentages(x),
    if (is.null(dim(x))) names(x) else dimnames(x)[[as.integer(axis) + 1L]]
  )
}

position_of_name <- function(x, axis_and_name) {
  parts <- split_strings(axis_and_name)
  match(parts[2L], names_along(x, parts[1L]), 0L, incomparables = "")
}

applied <- function(x, name) get(name, asNamespace("stats"))(x)

nothing <- list()

no_input <- function() nothing

# `words` has a function's name, and for each argument its name, how many words follow, its type and
# its elements. If the call fails or warns, R is to run the loop.
called_now <- function(input, words) {
  words <- split_strings(words)
  arguments <- list()
  at <- 2L
  while (at < length(words)) {
    count <- as.integer(words[at + 1L])
    type <- words[at + 2L]
    elements <- words[at + 2L + seq_len(count - 1L)]
    value <- switch(type,
      input = input, "NULL" = NULL, character = elements, as.vector(as.double(elements), type)
    )
    arguments <- c(arguments, stats::setNames(list(value), words[at]))
    at <- at + 2L + count
  }
  f <- if (words[1L] == "combn") utils::combn else get(words[1L], topenv())
  tryCatch(do.call(f, arguments, quote = TRUE), condition = function(e) NULL)
}

class_of_list <- function(x, ...) {
  if (typeof(x) != "list" || !is.null(attr(x, "dim"))) return(NULL)
  if (!is.object(x)) "list" else if (identical(class(x), "data.frame")) "data.frame"
}

field_names <- function(x, ...) {
  if (is.null(class_of_list(x)) || length(x) > 256L) return(NULL)
  joined_strings(if (is.null(names(x))) character(length(x)) else names(x))
}

named_places <- function(x, ...) stats::setNames(seq_along(x), names(x))

element_at <- function(x, position) .subset2(x, as.integer(position))

first_element <- function(x, ...) .subset2(x, 1L)

field_of_each <- function(x, position) lapply(unname(x), .subset2, as.integer(position))

matrix_of_frame <- function(x, ...) as.matrix(x)

# Elements can share a kernel if this is the same for all.
kind_of_element <- function(x) {
  if (is.list(x)) return(if (!is.null(field_names(x))) list("lists", class(x), names(x)))
  if (is.factor(x)) return(list("numbers", attributes(x)))
  extras <- setdiff(names(attributes(x)), if (!is.character(x)) c("names", "dim", "dimnames"))
  if (length(extras) > 0L || !is.null(names(dimnames(x)))) return(NULL)
  if (is.character(x)) return(list("strings"))
  if (is_numbers(x)) list("numbers", typeof(x), length(dim(x)))
}

form_of_elements <- function(x, ...) {
  # Elements that agree in these, as most do, need only one look.
  shapes <- lapply(x, function(element) {
    labels <- attributes(element)
    if (is.data.frame(element)) labels$row.names <- NULL
    list(typeof(element), labels, if (is.list(element)) length(element))
  })
  kinds <- unique(lapply(unclass(x)[!duplicated(shapes)], function(element) {
    c(kind_of_element(element), if (is.list(element)) length(element))
  }))
  if (length(kinds) == 1L && is.character(kinds[[1L]][[1L]])) kinds[[1L]][[1L]]
}

# 1 for each vector of plain doubles, and otherwise 0.
types_of_elements <- function(x, ...) {
  is_plain <- function(element) is.double(element) && is.null(attributes(element))
  as.integer(vapply(x, is_plain, NA))
}

numeric_elements <- function(x, ...) {
  is_usable <- types_of_elements(x) == 1L
  if (any(is_usable)) replace(as.list(x), !is_usable, as.list(x)[which.max(is_usable)])
}

joined_elements <- function(x, ...) {
  first <- first_element(x)
  if (!is.factor(first)) return(unlist(x, use.names = FALSE))
  codes <- unlist(lapply(x, as.integer), use.names = FALSE)
  `attributes<-`(codes, attributes(first)[c("levels", "class")])
}

# Axis 0 is the length. One number stands for all if they are equal.
element_extents <- function(x, axis) {
  axis <- as.integer(axis)
  extents <- if (axis == 0L) lengths(x, FALSE) else vapply(x, function(each) dim(each)[axis], 0L)
  as.double(if (all(extents == extents[1L])) extents[1L] else extents)
}

element_starts <- function(x, ...) cumsum(c(0, as.double(lengths(x, FALSE))))

longest_element <- function(x, ...) max(0, lengths(x, FALSE))

# The most rows or elements that one iteration over the list gets.
tallest_element <- function(x) {
  height <- function(each) if (is.list(each)) longest_element(each) else length(each)
  if (is.list(x)) max(0, vapply(x, height, 0)) else 1
}

agreement_of_names <- function(x, axis) {
  if (all(lengths(lapply(x, attributes)) == 0L)) return("agree")
  all_names <- lapply(x, names_along, as.character(as.integer(axis) - 1L))
  if (length(unique(all_names)) == 1L) "agree" else "differ"
}

# Outside loops, these serve src/compiler/handover/classed.cpp.
matrix_of_numbers <- function(frame) {
  is_plain <- function(column) is_numbers(column) && is.null(attributes(column))
  if (min(dim(frame)) > 0L && all(vapply(frame, is_plain, NA))) as.matrix(frame)
}

function_of_fields <- function(data, code, frame) {
  used <- intersect(names(data), all.names(code))
  as.function(c(stats::setNames(rep(list(NULL), length(used)), used), list(code)), frame)
}

called_with_fields <- function(f, data) {
  used <- as.character(names(formals(f)))
  do.call(f, lapply(used, as.name), envir = list2env(.subset(data, used), parent = baseenv()))
}

macro_lengths <- function(x) {
  if (is_numbers(x) && !is.null(dim(x))) beyond_subset() else vapply(x, length, 0L)
}

# Markers for macros, each with its own rule in src/compiler/functions/.

# A list as long as `along`, whose element k is f(k), worked out when it is read.
listed <- function(along, f) marked("listed", NULL)

# Whether `x` came from some_fields_of(name, ...).
made_by <- function(x, name) marked("made_by", FALSE)

# `x`, with whole numbers for names.
numbered <- function(x, numbers) marked("numbered", x)

# The function named `f` of an input of the loop, which R works out once. NULL for other values.
before_loop <- function(x, f) marked("before_loop", NULL)

# Numbers that are equal where the strings are.
codes_of_text <- function(x) marked("codes_of_text", NULL)

# Each of these rebuilds in R a value that left a loop. It gets the parts that one iteration kept,
# and perhaps an input of the loop.

input_itself <- function(parts, input) input

element_of_input <- function(parts, input) .subset2(input, parts[[1L]] + 1)

factor_like_input <- function(parts, input) {
  structure(parts[[1L]], levels = levels(input), class = class(input))
}

rows_of_frame <- function(parts, input) parts[[1L]][parts[[2L]], , drop = FALSE]

some_fields <- function(parts, input) parts[[1L]][parts[[2L]]]

with_names <- function(parts, input) stats::setNames(parts[[1L]], parts[[2L]])

with_field <- function(parts, input) {
  do.call(`$<-`, list(parts[[1L]], names(parts)[2L], parts[[2L]]))
}

called_later <- function(parts, input) do.call(get(parts[[1L]], baseenv()), parts[-1L])

frame_of <- function(parts, input) do.call(data.frame, parts)

frames_side_by_side <- function(parts, input) do.call(cbind, parts)

# Makes a loop's assignments to `name`, in R's order. For each of them, `values` has a list with an
# element for each iteration: NULL if that did not get there, and otherwise the values of `slots`.
replayed <- function(name, statements, slots, values, frame) {
  scope <- new.env(parent = frame)
  scope[[name]] <- get(name, frame)
  for (iteration in seq_along(values[[1L]])) {
    for (k in seq_along(statements)) {
      parts <- values[[k]][[iteration]]
      if (is.null(parts)) next
      list2env(stats::setNames(parts, slots[[k]]), scope)
      eval(statements[[k]], scope)
    }
  }
  scope[[name]]
}
