// Freeing memory in the order of streams.
#pragma once

#include "cpu/driver/memory.h"
#include "cpu/driver/work.h"

namespace cudr::cpu::driver {

WorkPtr make_free_work(AllocationPtr allocation);

// Frees it for the client now, and for the device once the contexts' queued work has run.
void free_after_pending_work(const AllocationPtr& allocation, const std::vector<Context*>& users);

}  // namespace cudr::cpu::driver
