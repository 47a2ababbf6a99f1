#pragma once

#include "pg/postgres.hpp"

namespace minima::pg {

// A function as PostgreSQL's tree walkers and mutators take it, which before version 16 is without a prototype.
template <class Result, class Item>
auto as_walker(Result (*walker)(Item*, void*)) {
#if PG_VERSION_NUM >= 160000
  return walker;
#else
  return reinterpret_cast<Result (*)()>(reinterpret_cast<pg_funcptr_t>(walker));
#endif
}

}  // namespace minima::pg
