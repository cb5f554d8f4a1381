// Stands in for the host's header, which NVRTC lacks.
#pragma once

// malloc, free, abs, labs and llabs are built in.
#include <stddef.h>

typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
