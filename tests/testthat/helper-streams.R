# `slow_add` takes long enough that a missing wait would show.
stream_kernels <- function() {
  skip_without_nvrtc()
  gpu_compile("
    __global__ void slow_add(const int *x, int *y, int n, int rounds) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i >= n) return;
      volatile int delay = 0;
      while (delay < rounds) delay = delay + 1;
      y[i] += x[i];
    }
    __global__ void fill(int *x, int n, int value) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      if (i < n) x[i] = value;
    }")
}
