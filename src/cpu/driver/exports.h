// Brackets the routines that the library exports, both declared and defined.
#pragma once

// Protected, so that calls and addresses within the library never reach NVIDIA's namesakes.
#ifdef __ELF__
#define CUDR_BEGIN_EXPORTS _Pragma("GCC visibility push(protected)") extern "C" {
#else
#define CUDR_BEGIN_EXPORTS _Pragma("GCC visibility push(default)") extern "C" {
#endif
#define CUDR_END_EXPORTS \
  }                      \
  _Pragma("GCC visibility pop")
