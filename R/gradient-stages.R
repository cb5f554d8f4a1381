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

# Gives `code` with a name in the place of each call that only R can make, that uses none of `late`
# and that is sure to be made. `hoist` gets the call, and gives the name.
without_early_calls <- function(code, late, home, hoist) {
  if (!is.call(code)) return(code)
  name <- if (is.name(code[[1L]])) as.character(code[[1L]]) else ""
  called <- if (nzchar(name) && !name %in% late) get0(name, home, mode = "function")
  is_row <- !is.null(called) && !is.null(.Call(C_name_of_row, called))
  is_special <- name %in% c(
    "function", "if", "for", "while", "repeat", "&&", "||", "switch", "ifelse", "$", "with",
      "subset",
    "replicate", "try", "tryCatch", "~", "<<-", "{"
  )
  if (is_special) return(code)
  if (!is_row) return(if (any(names_within(code) %in% late)) code else hoist(code))
  operands <- if (name %in% c("<-", "=")) 3L else seq_along(code)[-1L]
  for (k in operands[vapply(as.list(code)[operands], is.call, TRUE)]) {
    code[[k]] <- without_early_calls(code[[k]], late, home, hoist)
  }
  code
}

# A function with the formals of `f` that runs the early stage, or NULL if that would be empty.
stages_of <- function(f, wrt) {
  code <- body(f)
  statements <- if (inherits(code, "{")) as.list(code)[-1L] else list(code)
  if (length(statements) == 0L) return(NULL)
  defaults <- lapply(formals(f), names_within)
  # A default that uses `wrt` has to be evaluated on the device.
  if (any(unlist(defaults) %in% wrt)) return(NULL)
  is_late <- are_late(statements, wrt)
  changed <- unique(unlist(lapply(statements[is_late], names_assigned)))
  early <- list()
  hoist <- function(call) {
    name <- as.name(paste0(".early", length(early)))
    early[[length(early) + 1L]] <<- call("<-", name, call)
    name
  }
  unknown <- c(wrt, changed)
  for (k in seq_along(statements)) {
    if (is_late[k]) {
      statements[k] <- list(without_early_calls(statements[[k]], unknown, environment(f), hoist))
    } else {
      early[length(early) + 1L] <- statements[k]
    }
  }
  if (length(early) == 0L) return(NULL)
  # The late stage goes on with its own copies of these.
  started <- setdiff(
    intersect(changed, c(names(formals(f)), unlist(lapply(early, names_assigned)))), wrt
  )
  copies <- lapply(lapply(started, as.name), function(name) call("<-", name, name))
  late <- call(
    "function", as.pairlist(formals(f)[wrt]), as.call(c(quote(`{`), copies, statements[is_late]))
  )
  hiding <- as.call(list(hide_from_r, wrt, as.call(list(environment))))
  as.function(c(formals(f), as.call(c(quote(`{`), hiding, early, late))), environment(f))
}

# Code such as get() or eval() could otherwise read `wrt` unseen, and lose its derivative.
hide_from_r <- function(names, frame) {
  rm(list = names, envir = frame)
  for (name in names) makeActiveBinding(name, refusal_to_read(name), frame)
}

refusal_to_read <- function(name) {
  force(name)
  function(...) {
    reader <- deparse(sys.call(-1L), nlines = 1L)
    message <- paste0("`", reader, "` reads `", name, "` in R, where its derivative would be lost.")
    stop(errorCondition(message, class = c("cudr_translate_error", "cudr_error")))
  }
}
