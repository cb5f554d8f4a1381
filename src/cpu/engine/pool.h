#pragma once

#include <functional>

namespace cudr::cpu {

// Calls `work` on this thread, and on up to `helpers` idle threads of a shared pool. It returns
// once every call that began has ended, so `work` must be able to do the whole job alone.
void share_work(unsigned helpers, const std::function<void()>& work);

}  // namespace cudr::cpu
