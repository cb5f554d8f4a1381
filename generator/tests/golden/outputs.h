#include "common.h"

#define libCount libCount_v2

libStatus libCount(int* count);
libStatus libGetRange(libThing thing, long long* lowest, double* highest);
/** \param mode - In and out. */
libStatus libSwap(unsigned* mode);
libStatus libCanWork(int* can, int function);
libStatus libQuery(libThing thing);
__attribute__((deprecated)) const char* libName(libStatus status);
