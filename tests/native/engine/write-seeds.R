# Writes small kernels of assorted instructions into a folder, as seeds for the fuzzer.
source("tests/testthat/helper-engine-forms.R")

instructions <- all_instructions()
paths <- file.path(commandArgs(TRUE), sprintf("form-%d.ptx", seq_along(instructions)))
invisible(Map(function(text, path) writeLines(module_around(text), path), instructions, paths))
