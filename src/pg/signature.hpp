#pragma once

#include <string>
#include <vector>

#include "pg/postgres.hpp"

namespace minima::pg {

// A function's arguments, as the installed SQL declares them.
struct FunctionSignature {
  std::vector<std::string> names;
  std::vector<Oid> types;

  auto operator<=>(const FunctionSignature&) const = default;
};

// The result lasts as long as the process.
const FunctionSignature& signature_of(Oid function);

}  // namespace minima::pg
