#pragma once

#include <array>

#include "pg/postgres.hpp"

namespace minima::pg {

// Returns the collation of each argument, for the transition function of an aggregate of two arguments. PostgreSQL
// passes one collation for both, so a key with collation "C" would change the order of the values.
std::array<Oid, 2> argument_collations(FunctionCallInfo fcinfo);

}  // namespace minima::pg
