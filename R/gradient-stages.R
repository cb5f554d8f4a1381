# The device cannot run all of R, but a derivative needs it to run only what depends on `wrt`. So a
# function is split into two stages: R runs the early one, which gives the late one as a closure.

# The names that the code assigns in its own frame.
names_assigned <- function(code) {
  if (!is.call(code) || identical(code[[1L]], quote(`function`))) return(character())
  assigns <- is.name(code[[1L]]) && as.character(code[[1L]]) %in% c("<-", "=", "for")
  target <- if (assigns) code[[2L]]
  while (is.call(target)) target <- target[[2L]]
  unique(c(as.character(target), unlist(lapply(Filter(is.call, as.list(code)), names_assigned))))
}

# Unlike all.names(), this looks into the defaults of function literals.
names_within <- function(code) {
  if (is.name(code)) return(as.character(code))
  if (!is.call(code) && !is.pairlist(code)) return(character())
  unique(unlist(lapply(as.list(code), names_within)))
}

# A statement is late if it uses what a late one assigns, or assigns what an earlier late one uses.
# A function or a formula looks names up when it is used, so it is late if any of them ever is.
are_late <- function(statements, wrt) {
  used <- lapply(statements, names_within)
  assigned <- lapply(statements, names_assigned)
  is_late <- vapply(used, function(names) "return" %in% names, TRUE) &
    !vapply(statements, defines_function, TRUE)
  # What follows a return() may never run, so it is early only if it does no more than assign.
  only_assigns <- lengths(assigned) > 0L & !vapply(used, function(names) "<<-" %in% names, TRUE)
  is_late <- is_late | (cumsum(is_late) > 0L & !only_assigns)
  is_late[length(statements)] <- TRUE
  repeat {
    before <- is_late
    for (k in which(!is_late)) {
      earlier <- is_late & seq_along(statements) < k
      waits <- any(c("function", "~") %in% used[[k]])
      is_late[k] <- any(used[[k]] %in% c(wrt, unlist(assigned[if (waits) is_late else earlier]))) ||
        any(assigned[[k]] %in% unlist(used[earlier]))
    }
    if (identical(is_late, before)) return(is_late)
  }
}

defines_function <- function(code) {
  length(names_assigned(code)) == 1L && length(code) == 3L && is.call(code[[3L]]) &&
    identical(code[[3L]][[1L]], quote(`function`))
}

# Gives `code` with a name in the place of each call that uses none of `late` and is sure to be
# made. `hoist` gets the call, and gives the name.
without_early_calls <- function(code, late, home, hoist) {
  name <- if (is.call(code) && is.name(code[[1L]])) as.character(code[[1L]]) else ""
  # The operands of these may not be evaluated here, and the compiler makes use of a range.
  is_kept <- name %in% c(
    "function", "if", "for", "while", "repeat", "&&", "||", "switch", "ifelse", "with", "subset",
    "replicate", "try", "tryCatch", "~", "<<-", "{", "return", ":", "seq_len", "seq_along"
  )
  if (name == "if") code[[2L]] <- without_early_calls(code[[2L]], late, home, hoist)
  if (!is.call(code) || is_kept) return(code)
  if (!any(names_within(code) %in% c(late, "<-", "=", "return"))) return(hoist(code))
  called <- if (nzchar(name) && !name %in% late) get0(name, home, mode = "function")
  if (is.null(called) || is.null(.Call(C_name_of_row, called))) return(code)
  operands <- if (name %in% c("<-", "=")) 3L else seq_along(code)[-1L]
  for (k in operands[vapply(as.list(code)[operands], is.call, TRUE)]) {
    code[[k]] <- without_early_calls(code[[k]], late, home, hoist)
  }
  code
}

# A function with the formals of `f` that runs the early stage, and hands the late one to
# `launcher$run` before it exits. NULL if the early stage would be empty.
stages_of <- function(f, wrt, launcher) {
  code <- body(f)
  statements <- if (inherits(code, "{")) as.list(code)[-1L] else list(code)
  # The value of a default depends on when it is first read, unless nothing changes what it uses.
  defaults <- unlist(lapply(formals(f), names_within))
  if (length(statements) == 0L || any(defaults %in% c(wrt, names_assigned(code)))) return(NULL)
  is_late <- are_late(statements, wrt)
  unknown <- union(wrt, unlist(lapply(statements[is_late], names_assigned)))
  early <- list()
  hoisted <- character()
  add <- function(statement) early[length(early) + 1L] <<- list(statement)
  # The name is the call's own text, which messages then quote.
  hoist <- function(code) {
    hoisted <<- make.unique(c(hoisted, substr(deparse1(code), 1L, 200L)), " #")
    name <- as.name(hoisted[length(hoisted)])
    add(call("<-", name, code))
    name
  }
  for (k in seq_along(statements)) {
    if (is_late[k]) {
      # It may be late only because it follows a return().
      if (k == 1L || any(names_within(statements[[k]]) %in% c(unknown, "return"))) {
        statements[k] <- list(without_early_calls(statements[[k]], unknown, environment(f), hoist))
      }
      assigned <- names_assigned(statements[[k]])
      add(as.call(list(put_off, quote(.stage), names_within(statements[[k]]), assigned)))
    } else {
      add(statements[[k]])
    }
  }
  if (length(early) == sum(is_late)) return(NULL)
  start <- call("<-", quote(.stage), as.call(list(new_stage, as.call(list(environment)), wrt)))
  # The late stage goes on with its own copies of these.
  started <- intersect(unknown, c(names(formals(f)), unlist(lapply(early, names_assigned))))
  copies <- lapply(lapply(setdiff(started, wrt), as.name), function(name) call("<-", name, name))
  late <- as.call(c(quote(`{`), copies, statements[is_late]))
  late <- call("function", as.pairlist(formals(f)[wrt]), late, NULL)
  end <- as.call(list(end_stage, quote(.stage), launcher, late))
  steps <- c(quote(`{`), start, early, end)
  as.function(c(formals(f), as.call(steps)), environment(f))
}

# The code does not show all that a statement reads or changes: get(), eval() and `<<-` hide it. So
# the early stage is watched. It may not read what the late one has yet to compute, nor change what
# that has yet to read.

new_stage <- function(frame, wrt) {
  stage <- list2env(list(frame = frame, hidden = character(), kept = list(), seen = list()))
  rm(list = wrt, envir = frame)
  hide_from_r(stage, wrt)
  stage
}

put_off <- function(stage, used, assigned) {
  stage$seen <- c(stage$seen, variables_behind(used, stage$frame))
  hide_from_r(stage, setdiff(assigned, stage$hidden))
}

hide_from_r <- function(stage, names) {
  stage$hidden <- c(stage$hidden, names)
  for (name in names) {
    if (exists(name, stage$frame, inherits = FALSE)) {
      if (!is_missing_in(name, stage$frame)) stage$kept[name] <- list(get(name, stage$frame))
      rm(list = name, envir = stage$frame)
    }
    makeActiveBinding(name, refusal_to_read(name), stage$frame)
  }
}

refusal_to_read <- function(name) {
  force(name)
  function(...) {
    reader <- deparse(sys.call(-1L), nlines = 1L)
    refuse_derivative("`", reader, "` uses `", name, "` in R, where its derivative would be lost.")
  }
}

refuse_derivative <- function(...) {
  stop(errorCondition(paste0(...), class = c("cudr_translate_error", "cudr_error")))
}

# The user's variables that these names stand for, with those that the functions among them read.
variables_behind <- function(names, from, found = list()) {
  for (name in names[nzchar(names)]) {
    home <- from
    while (!is_packages(home) && !exists(name, home, inherits = FALSE)) home <- parent.env(home)
    is_it <- function(old) old$name == name && identical(old$home, home)
    if (is_packages(home) || bindingIsActive(name, home) || any(vapply(found, is_it, TRUE))) next
    if (is_missing_in(name, home)) next
    value <- contents_of(name, home)
    found <- c(found, list(list(name = name, home = home, value = value)))
    if (typeof(value) == "closure") {
      found <- variables_behind(names_within(body(value)), environment(value), found)
    }
  }
  found
}

# True of an argument that was left out and has no default, and of `...`.
is_missing_in <- function(name, home) {
  name == "..." || identical(do.call(substitute, list(as.name(name), home)), formals(identity)$x)
}

is_packages <- function(home) {
  identical(home, parent.env(globalenv())) || identical(home, emptyenv()) ||
    identical(home, baseenv()) || isNamespace(home)
}

contents_of <- function(name, home) {
  value <- get0(name, home, inherits = FALSE)
  if (is.environment(value)) as.list.environment(value, all.names = TRUE, sorted = TRUE) else value
}

end_stage <- function(stage, launcher, late) {
  rm(list = stage$hidden, envir = stage$frame)
  list2env(stage$kept, stage$frame)
  for (old in stage$seen) {
    if (identical(contents_of(old$name, old$home), old$value)) next
    refuse_derivative(
      "R changes `", old$name, "` after a step that depends on `wrt` has read it. ",
      "Give the new value another name."
    )
  }
  launcher$run(late)
}
