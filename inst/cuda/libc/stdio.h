// Stands in for the host's header, which NVRTC lacks.
#pragma once

// printf is built in.
#include <stddef.h>
