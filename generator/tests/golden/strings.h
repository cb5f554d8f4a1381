#include "common.h"

libStatus libGetLabel(char* label, int len, const char* path);
libStatus libGetTitle(const char** title);
libStatus libGetLogSize(libThing thing, size_t* size);
libStatus libGetLog(libThing thing, char* log);
libStatus libBuild(libThing thing, int numOptions, const char* const* options);
