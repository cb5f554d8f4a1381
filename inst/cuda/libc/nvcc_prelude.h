// What nvcc declares in every file without being asked.
#pragma once

#include <limits.h>
#include <stdint.h>

#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <cstring>
