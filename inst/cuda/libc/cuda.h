// Stands in for the toolkit's header, whose host functions NVRTC refuses. Kernels use only this.
#pragma once

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)

typedef unsigned long long CUdeviceptr;
typedef unsigned long long CUtexObject;
typedef unsigned long long CUsurfObject;

typedef struct alignas(CUDA_VERSION >= 13000 ? 128 : 64) CUtensorMap_st {
  unsigned long long opaque[16];
} CUtensorMap;
