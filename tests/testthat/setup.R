# Tests that draw their data get the same in every run, so that a failure can be repeated.
set.seed(1)
