library(testthat)
library(cudr)

test_check("cudr")
