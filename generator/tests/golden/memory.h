#include "common.h"

typedef unsigned long long libAddress;

libStatus libUpload(libAddress to, const void* from, size_t bytes);
libStatus libDownload(void* to, libAddress from, size_t bytes);
libStatus libFill(void* to, size_t pitch, size_t width, size_t height);
