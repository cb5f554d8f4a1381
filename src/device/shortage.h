// Lets caches of device memory give it up before an allocation fails.
#pragma once

namespace cudr {

void when_memory_is_short(void (*release)());

}  // namespace cudr
