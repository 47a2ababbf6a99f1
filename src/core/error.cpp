#include "core/error.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <new>
#include <system_error>

#include "core/budget.hpp"

namespace minima {

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const RefusedAllocation& refused) {
    return host_budget().refusal(refused.wanted_bytes);
  } catch (const std::bad_alloc&) {
    return {Failure::out_of_memory, "out of memory"};
  } catch (const std::exception& error) {
    return {Failure::engine, error.what()};
  } catch (...) {
    return {Failure::engine, "unknown exception"};
  }
}

void throw_errno(const char* action) {
  const int code = errno;
  const bool exhausted = code == ENOMEM || code == ENOSPC;
  throw Error(exhausted ? Failure::out_of_memory : Failure::engine,
              fmt::format("could not {}: {}", action, std::generic_category().message(code)));
}

}  // namespace minima
