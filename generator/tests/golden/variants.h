#include "common.h"

typedef enum { LIB_SIZE, LIB_OWNER } libAttribute;
typedef enum { LIB_LEVEL, LIB_LOG, LIB_LOG_BYTES } libOption;

libStatus libGetAttribute(void* value, libAttribute attribute);
libStatus libGetAttributes(int count, const libAttribute* attributes, void** values);
libStatus libConfigure(int numOptions, libOption* options, void** values);
