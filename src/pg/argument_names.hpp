#pragma once

#include <string>
#include <vector>

#include "pg/postgres.hpp"

namespace minima::pg {

// A function's argument names, as the installed SQL declares them. The result lasts as long as the process.
const std::vector<std::string>& argument_names(Oid function);

}  // namespace minima::pg
