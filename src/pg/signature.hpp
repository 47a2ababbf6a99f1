#pragma once

#include <string>
#include <vector>

#include "pg/postgres.hpp"

namespace minima::pg {

// An argument, as the SQL declares it.
struct Parameter {
  std::string name;
  Oid type;
  bool defaults_to_null;

  auto operator<=>(const Parameter&) const = default;
};

using FunctionSignature = std::vector<Parameter>;

// The result lasts as long as the process. While the extension waits for its update, this throws for all but the
// immutable functions with named arguments, which a table's columns and indexes may hold.
const FunctionSignature& signature_of(Oid function);

// A routine in the schema minima that has no overloads.
Oid routine_named(const char* name);

// C code, for from_postgres().
bool may_execute(Oid function);

}  // namespace minima::pg
