skip_on_gpu()

# "code.cu:N", for the line of mistakes.cu that ends in the comment.
for (mode in c("default", "debug")) {
  test_that(paste("bad accesses give the thread, the line and the buffer in mode", mode), {
    mod <- compile_fixture("mistakes.cu", compile_modes[[mode]])
    x <- gpu_zeros(100, "int32")
    one <- function(kernel, ...) kernel(..., .grid = 1, .block = 1)
    expect_fault(
      mod$write_at(x, 2, 37, 100, .grid = 4, .block = 64),
      "out-of-bounds write of 4 bytes at offset 400 of a buffer of 400 bytes, in kernel 'write_at'",
      marked("global"), "block \\(2, 0, 0\\), thread \\(37, 0, 0\\)",
      class = "CUDA_ERROR_ILLEGAL_ADDRESS"
    )
    expect_fault(one(mod$write_at, x, 0, 0, -1), "offset -4 of a buffer of 400 bytes")
    expect_fault(one(mod$write_at, NULL, 0, 0, 3), "address 0xc, through a null pointer")
    for (stride in c(1, 2, 2^28)) {
      expect_fault(
        mod$read_each(x, gpu_zeros(128, "int32"), stride, .grid = 1, .block = 128),
        "out-of-bounds read", marked("strided"), sprintf("thread \\(%d, ", ceiling(100 / stride))
      )
    }
    expect_fault(one(mod$count_at, x, 100), "atomic update of 4 bytes", marked("atomic"))
    expect_fault(one(mod$overrun_local, x, 40), "local memory", marked("local"))
    expect_fault(
      mod$overrun_shared(x, 8, .grid = 1, .block = 2, .shared = 4),
      "offset 32 of shared variable 'first' of 32 bytes", marked("shared")
    )
    expect_fault(
      one(mod$overrun_shared, x, 0), "dynamic shared memory of 0 bytes", marked("dynamic")
    )
    expect_fault(
      one(mod$write_constant, gpu_zeros(1, "uint64")), "read-only buffer of 16 bytes",
      marked("constant")
    )
    expect_fault(one(mod$use_after_free, x), "use after free", marked("freed"))
    expect_identical(one(mod$count_at, c(5L, 5L), 1)$x, c(5L, 6L))
  })

  test_that(paste("assertions, traps and hopeless waits are caught in mode", mode), {
    mod <- compile_fixture("mistakes.cu", compile_modes[[mode]])
    x <- gpu_zeros(1, "int32")
    block <- function(kernel, ...) kernel(..., .grid = 1, .block = 64)
    expect_fault(
      block(mod$insist, 40), "`threadIdx.x < limit` failed", marked("assertion"), "thread \\(40, ",
      class = "CUDA_ERROR_ASSERT"
    )
    expect_fault(block(mod$give_up), "trap, in kernel 'give_up'", marked("trap"))
    expect_fault(
      block(mod$split_barriers, x), "never complete", marked("second barrier"),
      marked("first barrier")
    )
    expect_fault(block(mod$shuffle_apart, x), "never", marked("shuffle"))
    expect_fault(block(mod$wrong_mask, x), "0xffff .* leaves out lane 16", marked("mask"))
    expect_fault(block(mod$recurse, 100000L), "stack overflow", "CU_LIMIT_STACK_SIZE")
    expect_fault(block(mod$call_pointer, 4096), "0x1000, which is no device function")
  })
}

test_that("a vector access must be aligned as a whole", {
  mod <- compile_fixture("mistakes.cu")
  expect_fault(
    mod$read_four(gpu_zeros(64, "int8"), 4, gpu_zeros(4, "int32"), .grid = 1, .block = 1),
    "misaligned read of 16 bytes at offset 4", marked("vector"),
    class = "CUDA_ERROR_MISALIGNED_ADDRESS"
  )
})

test_that("hand-written PTX faults at its own line, and undefined results are junk", {
  expect_error(run_ptx("trap;"), "trap, in kernel 'k' at PTX line 15")
  expect_error(run_ptx("ways: .branchtargets only; brx.idx %a, ways; only:", 1), "past its list")
  expect_error(run_ptx("bar.sync %a;", 16), "numbered 0 to 15")
  expect_error(run_ptx("bar.sync 0, 96;", n = 64), "barrier can never complete")
  divergent <- "setp.eq.u32 %p0, %t, 0; @%p0 bar.sync 0; @!%p0 bar.sync 0;"
  expect_error(run_ptx(divergent, n = 2), "divergent barrier")
  expect_error(run_ptx("movmatrix.sync.aligned.m8n8.trans.b16 %d, %a;"), "all 32 threads")
  expect_error(run_ptx("alloca.u64 %w0, 1025;"), "stack overflow in alloca")
  expect_error(run_ptx("alloca.u64 %w0, -8;"), "stack overflow in alloca")
  expect_error(run_ptx("alloca.u64 %w0, 8; ld.local.u32 %d, [%w0+8];"), "out-of-bounds read")
  wide <- ".shared .align 16 .b8 s[32]; .reg .b128 q; ld%s.shared.b128 q, [s+8];"
  for (order in c("", ".volatile")) {
    expect_error(run_ptx(sprintf(wide, order)), "misaligned read of 16 bytes")
  }
  sparse <- "mma.sp.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 %1$s, %1$s, %1$s, %1$s, %%c, 0;"
  expect_error(run_ptx(sprintf(sparse, "{%a, %b}"), c = 5, n = 32), "invalid metadata 0x5")
  expect_error(run_ptx("ld.shared.u32 %d, [%at];"), "out-of-bounds read")
  expect_error(
    run_ptx("{ .local .u32 l; cvta.local.u64 %w0, l; } red.add.u32 [%w0], 1;"), "illegal"
  )

  expect_false(run_ptx("shfl.sync.idx.b32 %d, %a, 5, 31, 1;", 7) %in% c(0, 7))
  early <- "cp.async.ca.shared.global [s], [%w0], 4; ld.shared.u32 %d, [s]; cp.async.wait_all;"
  expect_false(
    run_ptx(c("ld.param.u64 %w0, [a];", early), 7, prelude = ".shared .u32 s;") %in% c(0, 7)
  )
})

test_that("the race detector gives both lines, and passes what is ordered", {
  data <- list(mod = compile_fixture("mistakes.cu"))
  found <- in_new_r(data = data, env = c(CUDR_CPU_CHECK = "race"), {
    outcome <- function(kernel, ...) {
      tryCatch(kernel(integer(64), ..., .grid = 2, .block = 64)$x, error = conditionMessage)
    }
    list(
      across = outcome(mod$pass_along, 32, 1), within = outcome(mod$pass_along, 1, 0),
      late = outcome(mod$overwrite_early), own = outcome(mod$pass_along, 0, 0),
      warp = outcome(mod$pass_along, 1, 1), block = outcome(mod$pass_along, 32, 2),
      bytes = outcome(mod$neighbours), halves = outcome(mod$mixed_sizes, 1)
    )
  })
  both <- function(first, second) paste0(first, ".* and thread .* ", second)
  reads <- paste0("reads at .*", marked("read"))
  writes <- paste0("writes at .*", marked("write"))
  expect_match(
    found$across,
    "race in kernel 'pass_along', block \\(0, 0, 0\\), at offset 128 of shared variable 'box'"
  )
  expect_match(found$across, both(reads, writes))
  expect_match(found$within, both(writes, reads))
  expect_match(found$halves, "race in kernel 'mixed_sizes'")
  expect_match(found$late, marked("early read"))
  expect_match(found$late, marked("late write"))
  expect_identical(
    found[4:7], list(own = 0:63, warp = bitwXor(0:63, 1L), block = bitwXor(0:63, 32L), bytes = 64:1)
  )
})

test_that("counts in shared memory are right from any lanes, and stay within their variable", {
  count <- gpu_compile("__global__ void count(const int* bins, int n, int* out) {
    __shared__ int counts[8];
    if (threadIdx.x < 8) counts[threadIdx.x] = 0;
    __syncthreads();
    if (threadIdx.x < n) atomicAdd(&counts[bins[threadIdx.x]], -3);
    __syncthreads();
    if (threadIdx.x < 8) out[8 * blockIdx.x + threadIdx.x] = counts[threadIdx.x];
  }")$count
  run <- function(bins) count(bins, length(bins), integer(16), .grid = 2, .block = 128)$out
  bins <- withr::with_seed(1, sample(0:7, 101, replace = TRUE))
  expect_identical(run(bins), rep(-3L * tabulate(bins + 1L, 8), 2))
  expect_fault(run(c(bins, 8L)), "atomic update of 4 bytes at offset 32 of shared variable")
})
