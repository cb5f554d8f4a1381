#include "common.h"

libStatus libLaunch(libThing kernel, void** arguments, void** extra);
