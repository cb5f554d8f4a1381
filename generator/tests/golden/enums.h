#include "common.h"

typedef enum { LIB_RED = -1, LIB_BLUE } libColour;
#define LIB_AZURE LIB_BLUE
#define LIB_OPEN_READ 0x1
#define LIB_OPEN_WRITE (1u << 1)
#define LIB_NO_THING ((libThing)0x2)

libStatus libPaint(libThing thing, libColour colour, unsigned flags);
