#pragma once

#include <array>

#include "pg/postgres.hpp"

namespace minima::pg {

// For the step of an aggregate of two arguments: the collation of each. PostgreSQL passes one for both, by which a key
// of collation "C" would change the order of the values.
std::array<Oid, 2> argument_collations(FunctionCallInfo fcinfo);

}  // namespace minima::pg
