#include <stddef.h>

typedef enum { LIB_OK, LIB_BUSY, LIB_FAILED } libStatus;
typedef struct libThing_st* libThing;
