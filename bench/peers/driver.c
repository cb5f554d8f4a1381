// Pinned transfers and a graph's replay, straight on the driver: driver DOUBLES SAXPY_PTX
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition))
#define CHECK(call) REQUIRE((call) == CUDA_SUCCESS)

static size_t bytes;
static void* host;
static CUdeviceptr device;
static CUgraphExec replay;

static void fail(const char* what) {
  fprintf(stderr, "Failed: %s\n", what);
  exit(1);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

static void record(const char* work, void (*call)(void), int times) {
  double best = 1e9;
  for (int batch = 0; batch < 10; ++batch) {
    const double start = now();
    for (int i = 0; i < times; ++i) call();
    CHECK(cuCtxSynchronize());
    const double each = (now() - start) / times;
    if (each < best) best = each;
  }
  FILE* results = fopen(getenv("CUDR_BENCH_RESULTS"), "a");
  REQUIRE(results != NULL);
  fprintf(results, "%s\tC\t%g\n", work, best);
  fclose(results);
}

static void upload(void) { CHECK(cuMemcpyHtoDAsync(device, host, bytes, NULL)); }
static void download(void) { CHECK(cuMemcpyDtoHAsync(host, device, bytes, NULL)); }
static void launch_graph(void) { CHECK(cuGraphLaunch(replay, NULL)); }

static void time_transfers(void) {
  CHECK(cuMemAllocHost(&host, bytes));
  CHECK(cuMemAlloc(&device, bytes));
  memset(host, 7, bytes);
  record("pinned upload", upload, 1);
  memset(host, 0, bytes);
  record("pinned download", download, 1);
  REQUIRE(((char*)host)[bytes - 1] == 7);
}

static void time_graph(const char* ptx_file) {
  enum { kKernels = 100, kReplays = 64, kOneAsBits = 0x3f800000 };
  CUmodule module;
  CUfunction saxpy;
  CUstream stream;
  CUgraph graph;
  int n = 256;
  float a = 1, total = 0;
  CUdeviceptr x = device, y = device + n * sizeof(float);
  void* parameters[] = {&n, &a, &x, &y};
  CHECK(cuModuleLoad(&module, ptx_file));
  CHECK(cuModuleGetFunction(&saxpy, module, "saxpy"));
  CHECK(cuMemsetD32(x, kOneAsBits, n));
  CHECK(cuMemsetD32(y, 0, n));
  CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  CHECK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  for (int i = 0; i < kKernels; ++i) {
    CHECK(cuLaunchKernel(saxpy, 1, 1, 1, n, 1, 1, 0, stream, parameters, NULL));
  }
  CHECK(cuStreamEndCapture(stream, &graph));
  CHECK(cuGraphInstantiate(&replay, graph, 0));
  record("graph replay", launch_graph, kReplays);
  CHECK(cuMemcpyDtoH(&total, y, sizeof total));
  REQUIRE(total == 10 * kReplays * kKernels);
}

int main(int count, char** arguments) {
  REQUIRE(count == 3);
  bytes = strtoull(arguments[1], NULL, 10) * sizeof(double);
  CUcontext context;
  CHECK(cuInit(0));
  CHECK(cuDevicePrimaryCtxRetain(&context, 0));
  CHECK(cuCtxSetCurrent(context));
  time_transfers();
  time_graph(arguments[2]);
  return 0;
}
