// What the native tests of the CPU device's driver share. They use it as any C client would.
#pragma once

#include <gtest/gtest.h>

#include <vector>

#include "cpu/extension.h"
#include "generated/cuda_abi.h"

#define CUDR_OLDER_ROUTINE(symbol, first_version, ...) extern "C" CUresult symbol(__VA_ARGS__);
#include "cpu/driver/older_routines.def"

#define EXPECT_OK(call) EXPECT_EQ(call, CUDA_SUCCESS) << cudr_cpu_extension()->last_fault()

class Driver : public testing::Test {
 protected:
  static constexpr int kCount = 4096;

  void SetUp() override {
    EXPECT_OK(cuInit(0));
    EXPECT_OK(cuCtxCreate_v2(&context_, 0, 0));
    EXPECT_OK(cuModuleLoad(&module_, "tests/testthat/fixtures/driver.ptx"));
  }

  void TearDown() override { EXPECT_OK(cuCtxDestroy_v2(context_)); }

  CUfunction function(const char* name) const {
    CUfunction found = nullptr;
    EXPECT_OK(cuModuleGetFunction(&found, module_, name));
    return found;
  }

  static CUstream new_stream() {
    CUstream stream = nullptr;
    EXPECT_OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
  }

  static CUdeviceptr zeros(CUstream stream) {
    CUdeviceptr x = 0;
    EXPECT_OK(cuMemAllocAsync(&x, kCount * sizeof(int), stream));
    EXPECT_OK(cuMemsetD32Async(x, 0, kCount, stream));
    return x;
  }

  static std::vector<int> read(CUdeviceptr x, CUstream stream) {
    std::vector<int> values(kCount);
    EXPECT_OK(cuMemcpyDtoHAsync_v2(values.data(), x, kCount * sizeof(int), stream));
    EXPECT_OK(cuStreamSynchronize(stream));
    return values;
  }

  static std::vector<int> all(int value) { return std::vector<int>(kCount, value); }

  void add(CUdeviceptr x, int amount, CUstream stream) const {
    void* values[] = {&x, &amount};
    EXPECT_OK(
        cuLaunchKernel(function("add"), kCount / 128, 1, 1, 128, 1, 1, 0, stream, values, nullptr));
  }

  void queue_endless_kernel(CUstream stream) const {
    CUdeviceptr flag = zeros(stream);
    void* values[] = {&flag};
    EXPECT_OK(cuLaunchKernel(function("gate"), 4, 1, 1, 32, 1, 1, 0, stream, values, nullptr));
  }

  // Queries hand the kernel to one of the driver's threads.
  void start_endless_kernel(CUstream stream) const {
    queue_endless_kernel(stream);
    for (int i = 0; i < 20; ++i) EXPECT_EQ(cuStreamQuery(stream), CUDA_ERROR_NOT_READY);
  }

  CUcontext context_ = nullptr;
  CUmodule module_ = nullptr;
};
