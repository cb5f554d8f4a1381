// From addresses to host memory, and the faults of addresses that lead nowhere.
#include <algorithm>

#include "cpu/engine/block.h"
#include "cpu/engine/faults.h"

namespace cudr::cpu {
namespace {

constexpr size_t kCachedRegions = 64;
constexpr uint64_t kNullPage = 1 << 20;

constexpr uint32_t reading(Space space) {
  return Span::right(space, Access::kRead) | Span::right(Space::kGeneric, Access::kRead);
}

constexpr uint32_t everything(Space space) {
  // The rights to write and to update are the next two bits.
  return reading(space) * 7;
}

const Watched* if_needed(const Watched* watched) {
  return watched && watched->is_needed() ? watched : nullptr;
}

uint64_t window_at(uint64_t address) { return address & ~(kSharedWindow - 1); }

const SharedVariable* variable_on_page(const Grid& grid, uint64_t page) {
  const auto found = std::find_if(grid.shared.begin(), grid.shared.end(),
                                  [&](const auto& variable) { return variable.page == page; });
  return found == grid.shared.end() ? nullptr : &*found;
}

// What a bad access was most likely aimed at.
struct Target {
  std::string name;
  uint64_t base = 0, size = 0;
  bool freed = false;
};

std::optional<Target> shared_target(const Grid& grid, uint64_t address) {
  const uint64_t half_page = uint64_t{1} << (kSharedPageBits - 1);
  const uint64_t page = (address - kSharedWindow + half_page) >> kSharedPageBits;
  const SharedVariable* variable = variable_on_page(grid, page);
  if (!variable) return std::nullopt;
  return Target{describe(*variable), kSharedWindow + (page << kSharedPageBits), variable->size};
}

std::optional<Target> find_target(Warp& warp, uint64_t address) {
  const Grid& grid = warp.block().grid();
  switch (window_at(address + kSharedWindow / 2)) {
    case kSharedWindow:
      return shared_target(grid, address);
    case kLocalWindow:
      return Target{"the thread's local memory", kLocalWindow, warp.local_span().size};
    case kParamWindow:
      return Target{"the kernel's parameters", kParamWindow, grid.launch.parameters.size()};
    default:
      break;
  }
  const auto region = address < kNullPage ? std::nullopt : grid.memory.find(address);
  if (!region) return std::nullopt;
  return Target{region->freed       ? "a freed buffer"
                : region->read_only ? "a read-only buffer"
                                    : "a buffer",
                region->base, region->size, region->freed};
}

Fault describe_bad_access(Warp& warp, const Op& op, uint64_t address) {
  const std::string access = describe_access(op);
  Fault fault;
  fault.kind = Fault::Kind::kOutOfBounds;
  const auto target = find_target(warp, address);
  if (!target) {
    const uint64_t shown = address - window_of(op.space);
    fault.message =
        "out-of-bounds " + access + " at address " + format_address(shown) +
        (shown < kNullPage && op.space != Space::kShared ? ", through a null pointer"
                                                         : ", which is in no buffer or variable");
    return fault;
  }
  const uint64_t offset = address - target->base;
  if (offset >= target->size || target->size - offset < op.bytes) {
    fault.message = "out-of-bounds ";
  } else if (target->freed) {
    fault.kind = Fault::Kind::kFreed;
    fault.message = "use after free: ";
  } else if (address % op.alignment != 0) {
    fault.kind = Fault::Kind::kMisaligned;
    fault.message = "misaligned ";
  } else {
    fault.kind = Fault::Kind::kAddressSpace;
    fault.message = "illegal " + std::string(ptx::space_name(op.space)) + " ";
  }
  fault.message += access + " at offset " + std::to_string(static_cast<int64_t>(offset)) + " of " +
                   target->name + " of " + count_of_bytes(target->size);
  return fault;
}

}  // namespace

const Span* Block::find_span(Warp& warp, const Op& op, uint64_t address) {
  Span span;
  switch (window_at(address)) {
    case 0:
      span = global_span(op, address);
      break;
    case kSharedWindow:
      span = shared_span(address);
      break;
    case kLocalWindow: {
      const Span& local = warp.local_span();
      return local.allows(op, address) ? &local : nullptr;
    }
    case kParamWindow:
      span = {kParamWindow, grid_.launch.parameters.size(),
              const_cast<std::byte*>(grid_.launch.parameters.data()), 0, reading(Space::kParam)};
      break;
    case kWorkspaceAddress:
      span = {kWorkspaceAddress, sizeof grid_.workspace,
              reinterpret_cast<std::byte*>(grid_.workspace), 0, everything(Space::kGlobal)};
      break;
    default:
      break;
  }
  return span.allows(op, address) ? &(cached_span(op) = span) : nullptr;
}

Span Block::global_span(const Op& op, uint64_t address) {
  const auto holds_address = [&](const Region& region) {
    return address - region.base < region.size;
  };
  auto region = std::find_if(regions_.begin(), regions_.end(), holds_address);
  if (region == regions_.end()) {
    std::optional<Region> found = grid_.memory.find(address);
    if (!found || found->freed || !holds_address(*found)) return {};
    if (regions_.size() == kCachedRegions) forget_regions();
    regions_.push_back(std::move(*found));
    region = regions_.end() - 1;
    if (is_watching_) {
      History* history = stamper_ && !region->read_only
                             ? &grid_.global_races->history_of(*region, op.bytes)
                             : nullptr;
      watched_regions_.reserve(kCachedRegions);
      watched_regions_.push_back(
          {region->host, region->size, region->written, history, false, region->written_pages});
    }
  }
  const Watched* watched = is_watching_ ? &watched_regions_[region - regions_.begin()] : nullptr;
  const uint32_t rights = region->read_only ? reading(Space::kConst) | reading(Space::kGlobal)
                                            : everything(Space::kGlobal);
  return {region->base, region->size, region->host, 0, rights, if_needed(watched)};
}

const Watched* Block::find_watched(const std::byte* host) const {
  if (shared_offset(host)) return if_needed(&watched_shared_);
  for (const Watched& region : watched_regions_) {
    if (region.offset_of(host) < region.size) return if_needed(&region);
  }
  return nullptr;
}

Span Block::shared_span(uint64_t address) {
  const uint64_t page = (address - kSharedWindow) >> kSharedPageBits;
  const SharedVariable* variable = variable_on_page(grid_, page);
  if (!variable) return {};
  return {kSharedWindow + (page << kSharedPageBits),
          variable->size,
          shared_.data() + variable->offset,
          0,
          everything(Space::kShared),
          if_needed(&watched_shared_)};
}

void Block::forget_regions() {
  std::fill_n(spans_, kCachedSpans, Span{});
  regions_.clear();
  watched_regions_.clear();
}

std::byte* Warp::locate(const Op& op, unsigned lane, uint64_t address) {
  const Span* span = block_->span_for(*this, op, address);
  if (!span || (address & (op.alignment - 1))) {
    fault(op, lane, describe_bad_access(*this, op, address));
  }
  return span->host + size_t{lane} * span->lane_stride + (address - span->base);
}

}  // namespace cudr::cpu
