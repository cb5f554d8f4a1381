// Stands in for the host's header, which NVRTC lacks.
#pragma once

// size_t, ptrdiff_t and NULL are built in.
#ifndef offsetof
#define offsetof(type, member) ((size_t)__INTADDR__(&((type*)0)->member))
#endif
