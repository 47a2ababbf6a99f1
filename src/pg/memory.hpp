#pragma once

#include <memory>

#include "pg/guard.hpp"

namespace minima::pg {

// The object is destroyed when the context is reset or deleted, which includes the abort of a transaction.
template <class T>
T* give_to_context(MemoryContext context, std::unique_ptr<T> object) {
  auto* const owner = from_postgres([&] {
    return static_cast<MemoryContextCallback*>(MemoryContextAllocZero(context, sizeof(MemoryContextCallback)));
  });
  owner->func = [](void* owned) { std::default_delete<T>()(static_cast<T*>(owned)); };
  owner->arg = object.get();
  MemoryContextRegisterResetCallback(context, owner);
  return object.release();
}

// The context that lasts as long as an aggregate's state.
inline MemoryContext aggregate_context(FunctionCallInfo fcinfo) {
  return from_postgres([&] {
    MemoryContext context = nullptr;
    if (AggCheckCallContext(fcinfo, &context) == 0) elog(ERROR, "an aggregate's function was called on its own");
    return context;
  });
}

}  // namespace minima::pg
