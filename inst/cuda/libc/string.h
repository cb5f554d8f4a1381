// Stands in for the host's header, which NVRTC lacks.
#pragma once

// memcpy and memset are built in.
#include <stddef.h>
