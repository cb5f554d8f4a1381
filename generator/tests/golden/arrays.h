#include "common.h"

libStatus libJoin(const libThing* things, const float* weights, size_t count);
libStatus libGetChildren(libThing thing, libThing* things, size_t* numThings);
libStatus libPeek(libThing thing, const int** values_out, size_t* numValues_out);
libStatus libShape(unsigned rank, const int* strides, const float* colour);
