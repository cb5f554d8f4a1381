#pragma once

#include "classify/plan.h"
#include "map/type_map.h"

namespace cudr::gen {

// Fails on an entry of the map that names nothing in the header.
void check_names(const Header& header, const TypeMap& map);

// The plan points into the header.
Plan classify(const Header& header, const TypeMap& map);

}  // namespace cudr::gen
