test_that("a kernel's formals are its parameters, then the options", {
  mod <- compile_or_skip(c(saxpy_code, "
    #define PARAMETERS(T) const T *__restrict__ list, T
    typedef float real;
    extern \"C\" __global__ void odd(PARAMETERS(real), real *invisible) { *invisible = *list; }"))
  options <- c("...", ".threads", ".grid", ".block", ".shared", ".stream")
  expect_named(formals(mod$saxpy), c("n", "a", "x", "y", options))
  expect_named(formals(mod$odd), c("list", "arg2", "invisible", options))
  expect_identical(mod$odd(2, 0, 0, .threads = 1), list(invisible = 2))
  expect_identical(mod$saxpy, gpu_kernel(mod, "saxpy"))
  expect_setequal(names(mod), c("saxpy", "odd"))
  expect_named(as.list(mod), names(mod))
  expect_identical(utils::.DollarNames(mod, "^sa"), "saxpy")
  expect_error(mod$saxp, "no kernel `saxp`.*`saxpy`", class = "cudr_name_error")
})

test_that("kernels are found through namespaces and overloads", {
  mod <- compile_or_skip("
    namespace a { __global__ void same(int *x) { *x = 1; } __global__ void one(int *x) { *x = 2; } }
    namespace b { __global__ void same(int *x) { *x = 3; } }
    namespace { __global__ void hidden(int *x) { *x = 4; } }
    static __global__ void local(int *x) { *x = 5; }
    __global__ void fill(int *x) { *x = 6; }
    __global__ void fill(float *x) { *x = 7; }")
  run <- function(...) gpu_kernel(mod, ...)(0, .threads = 1)$x
  names <- c("a::same", "a::one", "b::same", "hidden", "local", "fill(int*)", "fill(float*)")
  expect_setequal(names(mod), names)
  expect_equal(vapply(names, run, 0, USE.NAMES = FALSE), 1:7)
  expect_equal(c(run("one"), run("fill(float *)"), run("fill", "int *x")), c(2, 7, 6))
  expect_error(mod$same, "a::same", class = "cudr_name_error")
  expect_error(mod$fill, "fill(float*)", fixed = TRUE, class = "cudr_name_error")
  expect_argument_error(run("fill", "double *x"), "`signature` fits none of `fill(")
})

test_that("template instances are compiled on request, with their own types", {
  mod <- compile_or_skip("
    typedef double real;
    template <class T, int N = 2> __global__ void scale(T *x) { *x *= N; }
    template __global__ void scale<double>(double *);
    template <class... T> __global__ void add(double *out, T... term) { *out = (term + ...); }")
  expect_identical(names(mod), "scale<double, 2>")
  expect_identical(gpu_kernel(mod, "scale<real>")(1.5, .threads = 1)$x, 3)
  expect_identical(gpu_kernel(mod, "scale<int, 5>")(3, .threads = 1)$x, 15L)
  expect_argument_error(gpu_kernel(mod, "scale<float>")(gpu_array(1), .threads = 1), "float32")
  add <- gpu_kernel(mod, "add<char, float>")
  expect_identical(add(0, term2 = 0.5, term1 = 2, .threads = 1)$out, 2.5)
  expect_error(mod$add, "name an instance", class = "cudr_name_error")
  expect_error(gpu_kernel(mod, "scale<nonesuch>"), "nonesuch", class = "cudr_compile_error")
})

test_that("globals are arrays over the module's own memory", {
  mod <- compile_or_skip("
    namespace tables { __constant__ float weights[4][2]; }
    __device__ int calls = 10;
    __device__ struct { int a; double b; } mixed = {1, 2.5};
    __global__ void k(float *out) { *out = tables::weights[2][1] + mixed.a; ++calls; }")
  weights <- gpu_global(mod, "weights")
  expect_identical(list(gpu_type(weights), dim(weights)), list("float32", c(2L, 4L)))
  gpu_write(weights, 1:8)
  expect_identical(mod$k(0, .threads = 1)$out, 7)
  expect_identical(gpu_global(mod, "mixed", "float64")[2], 2.5)
  expect_length(gpu_global(mod, "mixed"), 16L)
  expect_argument_error(gpu_global(mod, "calls", "float64"), "4 bytes")
  expect_error(gpu_global(mod, "call"), "`calls`", class = "cudr_name_error")
  expect_error(mod$calls, "gpu_global")
  gpu_free(gpu_global(mod, "calls"))
  calls <- gpu_global(mod, "calls")
  rm(mod)
  gc()
  expect_identical(calls[], 11L)
})

test_that("a template instance shares the module's globals", {
  mod <- compile_or_skip("
    __constant__ int step;
    __device__ int total;
    __device__ int *alias = &total;
    __device__ __noinline__ void add(int n) { total += n * step; }
    template <int N> __global__ void bump() { add(N); }
    template <int N> __global__ void indirect() { *alias += N; }
    __global__ void twice() { total *= 2; }")
  gpu_write(gpu_global(mod, "step"), 3L)
  gpu_kernel(mod, "bump<1>")(.threads = 1)
  mod$twice(.threads = 1, .stream = gpu_stream())
  gpu_kernel(mod, "bump<10>")(.threads = 1, .stream = gpu_stream())
  expect_identical(gpu_global(mod, "total")[], 36L)
  bump <- gpu_kernel(mod, "bump<1>")
  for (i in 1:2) {
    bump(.threads = 1)
    gpu_free(gpu_global(mod, "total"))
  }
  expect_identical(gpu_global(mod, "total")[], 42L)
  expect_error(gpu_kernel(mod, "indirect<1>")(.threads = 1), "Instantiate the kernel in the source")
})

test_that("printing shows signatures, registers and memory", {
  mod <- compile_or_skip(c(saxpy_code, "
    __constant__ double table[4];
    __global__ void tile(double *x) {
      __shared__ double t[256];
      t[threadIdx.x] = table[threadIdx.x % 4]; __syncthreads(); *x = t[255 - threadIdx.x];
    }"))
  signature <- "saxpy(int n, float a, const float *x, float *y)"
  expect_output(print(mod), signature, fixed = TRUE)
  expect_output(print(mod), "__constant__ double table[4]", fixed = TRUE)
  expect_output(print(mod$saxpy), signature, fixed = TRUE)
  expect_output(print(mod$tile), "[1-9][0-9]* registers, 2 KiB shared, 32 B constant")
  expect_output(str(list(mod, mod$saxpy)), "gpu_module")
})

test_that("a module follows gpu_use(), with globals for each device", {
  skip_without_nvrtc()
  result <- in_new_r(env = c(CUDR_DRIVER = "cpu", CUDR_CPU_DEVICES = "2"), {
    count <- gpu_compile("__device__ int n; __global__ void count(int *x) { *x = ++n; }")$count
    first <- gpu_zeros(1, "int32")
    count(first, .threads = 1)
    gpu_use(1)
    second <- count(0L, .threads = 1)$x
    error <- tryCatch(count(first, .threads = 1), error = identity)
    gpu_use(0)
    list(c(second, count(0L, .threads = 1)$x), class(error))
  })
  expect_identical(result[[1]], 1:2)
  expect_true("cudr_device_error" %in% result[[2]])
})

test_that("templates are listed, and found without their namespace", {
  mod <- compile_or_skip("
    namespace a::b {
      struct Unrelated { template <class T> __device__ T get() { return 0; } };
      template <int N = 1> __global__ void __launch_bounds__(32) answer(int *out) { *out = N; }
      template __global__ void answer<5>(int *);
      template <class T> __global__ void twice(T *) {}
    }
    // template <class T> __global__ void remark(T *);
    namespace c { namespace { template <class T> __global__ void twice(T *); } }
    template <class T> __global__ void plain(T *) {}")
  shown <- grep("template", capture.output(print(mod)), value = TRUE)
  expect_identical(
    sub(" *template (.*)<.*", "\\1", shown), c("a::b::answer", "a::b::twice", "c::twice", "plain")
  )
  expect_identical(gpu_kernel(mod, "answer<7>")(0L, .grid = 1, .block = 1)$out, 7L)
  expect_error(mod$`twice<int>`, "`a::b::twice`, `c::twice`", class = "cudr_name_error")
  expect_error(mod$`plane<int>`, "`plane<int>`.*undefined.*`plain`", class = "cudr_compile_error")
  expect_error(compile_or_skip("__device__ void f() {}")$f, "declared `__global__ void`")
})

test_that("only the user's own variables are listed", {
  mod <- compile_with_headers(c("#include <curand_kernel.h>", "__constant__ double weights[3];"))
  expect_error(gpu_global(mod, "weight"), "It has `weights`.", fixed = TRUE)
  expect_identical(capture.output(print(mod))[-1L], "  __constant__ double weights[3]")
  expect_argument_error(mod$weights <- 1:3, "gpu_write(gpu_global(")
  expect_argument_error(mod[["weights"]] <- 1:3, "gpu_write(gpu_global(")
})

test_that("the instance that an error suggests is one that exists", {
  code <- "template <class T, int B> __global__ void red(T *x) { *x = B; }"
  expect_error(compile_or_skip(code)$red, '"red<...>"', fixed = TRUE)
  mod <- compile_or_skip(c(code, "template __global__ void red<float, 64>(float *);"))
  expect_error(mod$red, 'gpu_kernel(mod, "red<float, 64>")', fixed = TRUE)
})
