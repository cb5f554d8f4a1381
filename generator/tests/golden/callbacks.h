#include "common.h"

typedef void (*libListener)(void* data, const char* message, size_t length);

libStatus libListen(libThing thing, libListener listener, void* data);
libStatus libChoose(size_t (*cost)(int size));
