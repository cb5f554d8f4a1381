# The checks that CUDR_CPU_CHECK turns on. They are read once, so each test has an R of its own.
skip_on_gpu()
skip_without_nvrtc()

test_that("races in global memory are reported with both lines, and their mended forms are not", {
  expect_in_new_r(env = c(CUDR_CPU_CHECK = "race"), {
    mod <- compile_fixture("hazards.cu")
    races <- function(expr, ...) {
      fault <- expect_fault(expr, "race in kernel .* of a buffer")
      if (is.null(fault)) return("")
      for (mark in c(...)) expect_match(conditionMessage(fault), marked(mark, "hazards.cu"))
      conditionMessage(fault)
    }
    # Within a warp, between warps, and between blocks, both near and far.
    n <- 2^17
    for (by in c(1, 32, 128, n / 2 - 128)) {
      races(mod$shift_doubles(numeric(n), n, by, .grid = n / 128, .block = 128),
            "shift read", "shift write")
    }
    races(mod$shift_bytes(gpu_zeros(64, "int8"), 64, 1, .grid = 1, .block = 64), "shift read")
    expect_equal(mod$shift_doubles(1:999, 999, 0, .threads = 999)$x, 2:1000)
    bytes <- gpu_zeros(999, "int8")
    mod$shift_bytes(bytes, 999, 0, .threads = 999)
    expect_equal(gpu_read(bytes), rep(1, 999))

    races(mod$rotate(1:64, FALSE, .grid = 1, .block = 64), "rotate read", "rotate write")
    expect_identical(mod$rotate(1:64, TRUE, .grid = 1, .block = 64)$x, c(33:64, 1:32))
    races(mod$pack(1:2, FALSE, .grid = 1, .block = 4), "pack write")
    expect_equal(mod$pack(1:2, TRUE, .grid = 1, .block = 4)$x[2], 0x01010101)

    to <- c(0:198, 5L)
    expect_match(
      races(mod$scatter(integer(200), to, 1:200, .grid = 4, .block = 50), "scatter"),
      "offset 20 of a buffer of 800 bytes.*thread \\(49, 0, 0\\) of block \\(3, 0, 0\\) writes"
    )
    agreeing <- mod$scatter(0L, integer(n), rep(7L, n), .threads = n)
    expect_identical(agreeing$x, 7L)

    races(mod$count(0L, TRUE, .grid = 2, .block = 32), "reset", "count")
    expect_equal(mod$count(0L, FALSE, .threads = n)$total, n)
    races(mod$gather(integer(99), 0, 0L, FALSE, .grid = 99, .block = 1), "part write", "part read")
    expect_identical(mod$gather(integer(99), 0, 0L, TRUE, .grid = 99, .block = 1)$total, sum(1:99))
    races(mod$borrow(integer(64), TRUE, .grid = 1, .block = 64), "borrow")
    expect_identical(mod$borrow(integer(2000), FALSE, .grid = 20, .block = 100)$out, 0:1999)
    mirror <- function(waits) {
      x <- gpu_zeros(256, "int32")
      y <- gpu_zeros(256, "int32")
      gpu_prepare(mod$mirror, x, y, waits, .grid = 4, .block = 64, .cooperative = TRUE)()
      gpu_read(y)
    }
    races(mirror(FALSE), "mirror write", "mirror read")
    expect_identical(mirror(TRUE), 255:0)
  })
})

test_that("evenly spaced accesses race just where two threads meet", {
  expect_in_new_r(env = c(CUDR_CPU_CHECK = "race", CUDR_CPU_THREADS = "1"), {
    mod <- compile_fixture("hazards.cu")
    n <- 150
    for (stride in c(1, 2, 33, 100, 2047, 2048, 5000)) {
      update <- function(width) {
        mod$update_runs(numeric(n * stride + 1), n, stride, width, .grid = 3, .block = 64)$x
      }
      expect_identical(update(1), c(rep(seq_len(stride) == 1, n), 0))
      expect_identical(update(stride), c(rep(1, n * stride), 0))
      expect_fault(update(stride + 1), "race in kernel", marked("runs", "hazards.cu"))

      for (reads in c(FALSE, TRUE)) {
        intrude <- function(at) {
          x <- gpu_zeros(n * stride + 1, "int16")
          gpu_sync(mod$intrude(x, n, stride, at, reads, .grid = 3, .block = 64))
        }
        for (thread in c(0, 31, 77, n - 1)) {
          owner <- sprintf(
            "offset %d of .*thread \\(%d, 0, 0\\) of block \\(%d, 0, 0\\) %s", 2 * thread * stride,
            thread %% 64, thread %/% 64, if (reads) "reads" else "writes"
          )
          expect_fault(intrude(thread * stride), owner, marked("intruder", "hazards.cu"))
          if (stride > 1) expect_no_error(intrude(thread * stride + 1))
        }
      }
    }
  })
})

test_that("any mixture of patterns races just if two threads meet and one writes", {
  expect_in_new_r(env = c(CUDR_CPU_CHECK = "race", CUDR_CPU_THREADS = "1"), {
    mod <- compile_fixture("hazards.cu")
    set.seed(1)
    n <- 512L
    # Each pattern keeps to its own elements, but some have the same chunks of history.
    patterns <- cbind(
      row = 1:n - 1L, straddling = 1:n + 1900L, spaced = 1:n * 6L + 2500L,
      scattered = sample(n) * 6L + 2501L, beside_row = sample(n) + 600L, common = 1:n %/% 4L + 1200L
    )
    for (case in 1:300) {
      chosen <- sample(colnames(patterns), 4, TRUE)
      writes <- runif(4) < 0.5 & chosen != "common"
      at <- patterns[, chosen]
      at[outer(runif(n) < 0.5, runif(4) < 0.3, "&")] <- -1L
      if (case %% 3 != 0) at[sample(length(at), 1)] <- sample(at, 1)
      used <- at >= 0
      threads <- tapply(row(at)[used], at[used], function(some) length(unique(some)))
      is_written <- tapply(writes[col(at)[used]], at[used], any)
      contested <- as.integer(names(which(threads > 1 & is_written)))
      x <- gpu_zeros(6000, "int32")
      visit <- function() {
        mod$visit(x, at, as.integer(writes), 4, sample(c(0, 6, 7), 1), gpu_zeros(n, "int32"),
          .grid = 4, .block = 128
        )
        gpu_read(x)
      }
      if (length(contested) == 0) {
        expected <- integer(6000)
        written <- used & writes[col(at)]
        expected[at[written] + 1] <- row(at)[written]
        expect_identical(visit(), expected)
      } else {
        place <- sprintf("offset (%s) of", paste(4 * contested, collapse = "|"))
        fault <- expect_fault(visit(), place, marked("visit write", "hazards.cu"))
        has_read <- grepl(marked("visit read", "hazards.cu"), conditionMessage(fault))
        expect_identical(has_read, grepl(" reads at ", conditionMessage(fault)))
      }
    }
  })
})

test_that("a false promise of gpu_independent() is a race", {
  expect_in_new_r(env = c(CUDR_CPU_CHECK = "race"), {
    permuting <- gpu_function(permute)
    x <- as.numeric(1:5000)
    expect_identical(gpu_read(permuting(gpu_array(x), 5000:1)), rev(x))
    expect_error(gpu_read(permuting(gpu_array(x), c(1:4999, 1L))), "race in kernel")
  })
})

test_that("the use of unwritten memory is reported with its line", {
  expect_in_new_r(env = c(CUDR_CPU_CHECK = "unwritten"), {
    mod <- compile_fixture("hazards.cu")
    unwritten <- function(expr, what, mark) {
      expect_fault(expr, paste0("never written: ", what), marked(mark, "hazards.cu"))
    }
    twice <- function(x) mod$twice(x, numeric(64), .grid = 1, .block = 64)$y
    x <- gpu_empty(64, "float32")
    unwritten(twice(x), "read of 4 bytes at offset 0 of a buffer of 256 bytes", "twice")
    mod$fill(x, 63, .grid = 1, .block = 64)
    unwritten(twice(x), "read of 4 bytes at offset 252", "twice")

    # A copy passes on what is written and what is not. An upload and a memset write.
    y <- gpu_zeros(64, "float32")
    expect_identical(twice(y), numeric(64))
    cuMemcpyDtoD(y, x, 256)
    unwritten(twice(y), "read of 4 bytes at offset 252", "twice")
    cuMemcpyHtoD(y, raw(256))
    expect_identical(twice(y), numeric(64))
    cuMemsetD32(x, 0, 64)
    expect_identical(twice(x), numeric(64))

    # Memory that a kernel has found wholly written can lose that again, in part.
    cuMemcpyDtoD(gpu_view(x, 10, 11), gpu_empty(2, "float32"), 8)
    unwritten(twice(x), "read of 4 bytes at offset 36", "twice")

    # So can a page in the middle of a large buffer, which has another part unwritten throughout.
    large <- gpu_view(gpu_empty(2^19 + 1, "int32"), 1, 2^19)
    gpu_write(large, integer(2^19))
    read_at <- function(at) {
      gpu_sync(mod$visit(large, at, 0L, 1, 0, gpu_zeros(256, "int32"), .grid = 2, .block = 128))
    }
    for (at in list(4000L + 0:255, 4000L + sample(256) * 3L)) {
      expect_no_error(for (turn in 1:3) read_at(at))
      cuMemcpyDtoD(gpu_view(large, at[200] + 1, at[200] + 1), gpu_empty(1, "int32"), 4)
      unwritten(read_at(at), paste("read of 4 bytes at offset", 4 * at[200]), "visit read")
      gpu_write(large, integer(2^19))
    }

    spaced <- gpu_empty(32 * 3, "float32")
    mod$fill(spaced, 91, .grid = 1, .block = 96)
    update <- function(n) gpu_sync(mod$update_runs(spaced, n, 3, 1, .grid = 1, .block = 32))
    expect_no_error(update(31))
    unwritten(update(32), "read of 4 bytes at offset 372", "runs")

    total <- gpu_empty(1, "int32")
    unwritten(mod$count(total, FALSE, .grid = 1, .block = 1), "atomic update", "count")
    tally <- function(cleared) mod$tally(integer(64), cleared, .grid = 1, .block = 64)$out
    expect_identical(tally(64), rep(1L, 64))
    unwritten(tally(60), "atomic update .* offset 240 of shared variable 'cells'", "tally")

    padded <- replicate(2, cuMemAlloc(16))
    mod$set_fields(padded[[1]], .grid = 1, .block = 1)
    mod$copy_whole(padded[[1]], padded[[2]], .grid = 1, .block = 1)
    expect_no_error(gpu_sync())
  })
})

test_that("the examples pass both checks", {
  skip_unless_long()
  expect_in_new_r(env = c(CUDR_CPU_CHECK = "race,unwritten"), {
    examples <- list.files(system.file("examples", package = "cudr"), "[.]R$")
    expect_gt(length(examples), 5)
    for (name in examples) expect_no_error(run_example(name))
  })
})
