# Tests that draw their data get the same in every run, so that a failure can be repeated.
set.seed(1)

# Some tests give R's own functions wrong arguments, to compare the errors. With these variables,
# which R CMD check sets, R 4.2 would abort.
Sys.unsetenv(c("_R_CHECK_LENGTH_1_LOGIC2_", "_R_CHECK_LENGTH_1_CONDITION_"))
