// Stands in for the host's header, which NVRTC lacks.
#pragma once

// assert is built in, and honours NDEBUG.
