#pragma once

#include <memory>

#include "core/job.hpp"
#include "pg/guard.hpp"

namespace minima::pg {

// Makes a memory context own the object. It is destroyed when the context is reset or deleted, which includes the abort
// of a transaction.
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

inline MemoryContext new_context(MemoryContext parent) {
  return from_postgres([=] { return AllocSetContextCreateInternal(parent, "minima", ALLOCSET_SMALL_SIZES); });
}

// Makes a memory context the current one for a scope.
class InContext final : public Immovable {
 public:
  explicit InContext(MemoryContext context) : outer_(MemoryContextSwitchTo(context)) {}
  ~InContext() override { MemoryContextSwitchTo(outer_); }

 private:
  MemoryContext outer_;
};

// Allocates a zero-filled T, which is freed with the memory context.
template <Plain T>
T* allocate_in(MemoryContext context) {
  return from_postgres([context] { return static_cast<T*>(MemoryContextAllocZero(context, sizeof(T))); });
}

// The memory context that lasts as long as an aggregate's transition state.
inline MemoryContext aggregate_context(FunctionCallInfo fcinfo) {
  return from_postgres([&] {
    MemoryContext context = nullptr;
    if (AggCheckCallContext(fcinfo, &context) == 0) elog(ERROR, "an aggregate's function was called on its own");
    return context;
  });
}

}  // namespace minima::pg
