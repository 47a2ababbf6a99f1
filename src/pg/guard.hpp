// PostgreSQL raises errors with longjmp, which must never cross a live destructor; and an exception must never cross
// a C frame. So C++ calls PostgreSQL only inside from_postgres(), and PostgreSQL calls C++ only inside to_postgres().
#pragma once

#include <string>
#include <type_traits>

#include "pg/postgres.hpp"

namespace minima::pg {

// Carries a PostgreSQL error, with all its fields, through C++ frames.
struct PostgresError {
  ErrorData* data;
};

namespace detail {

void call_catching_longjmp(void (*function)(const void*), const void* argument);
void call_catching_exceptions(void (*function)(const void*), const void* argument);

template <class Body>
auto call_through(void (*guard)(void (*)(const void*), const void*), const Body& body) {
  using Result = std::invoke_result_t<Body>;
  if constexpr (std::is_void_v<Result>) {
    guard([](const void* erased) { (*static_cast<const Body*>(erased))(); }, &body);
  } else {
    static_assert(std::is_trivially_destructible_v<Result>);
    Result result{};
    call_through(guard, [&] { result = body(); });
    return result;
  }
}

}  // namespace detail

// Runs C-style code, which must own nothing with a destructor and must not throw. A PostgreSQL error becomes an
// exception. That exception must not be swallowed before it reaches to_postgres(), since only aborting the transaction
// cleans up after such an error.
template <class Body>
auto from_postgres(const Body& body) {
  return detail::call_through(detail::call_catching_longjmp, body);
}

// Runs C++ code, and raises any exception as a PostgreSQL error once the stack is unwound.
template <class Body>
auto to_postgres(const Body& body) {
  return detail::call_through(detail::call_catching_exceptions, body);
}

// Sends the client a NOTICE, about something that the user may not have intended. A statement gets each message once.
void notice(const std::string& message, const std::string& hint);

// Throws if the statement has been cancelled.
inline void check_for_interrupts() {
  if (INTERRUPTS_PENDING_CONDITION()) from_postgres([] { CHECK_FOR_INTERRUPTS(); });
}

}  // namespace minima::pg

// Defines the C function minima_<name> for CREATE FUNCTION. The body that follows is C++ and has `fcinfo`.
// NOLINTBEGIN(misc-use-anonymous-namespace): the macro cannot close one after the body
#define MINIMA_FUNCTION(name)                                                   \
  static Datum name##_body(FunctionCallInfo fcinfo);                            \
  extern "C" {                                                                  \
  PG_FUNCTION_INFO_V1(minima_##name);                                           \
  Datum minima_##name(PG_FUNCTION_ARGS) {                                       \
    return ::minima::pg::to_postgres([fcinfo] { return name##_body(fcinfo); }); \
  }                                                                             \
  }                                                                             \
  static Datum name##_body(FunctionCallInfo fcinfo)
// NOLINTEND(misc-use-anonymous-namespace)
