#include "common.h"

typedef struct libPart_st* libPart;

libStatus libCreate(libThing* thing, const void* image);
libStatus libDestroy(libThing* thing);
libStatus libGetPart(libPart* part, libThing thing);
libStatus libAdopt(libThing thing, libPart part);
