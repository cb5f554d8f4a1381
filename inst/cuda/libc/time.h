// Stands in for the host's header, which NVRTC lacks.
#pragma once

// clock and clock_t are built in.
#include <stddef.h>
