#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace minima {

// The kinds of error that users see. Each has one SQLSTATE.
enum class Failure : std::uint8_t {
  bad_argument,
  bad_data,
  wrong_type,
  missing_column,
  past_limit,
  out_of_memory,
  no_gpu,
  engine,
  // Internal: a job named resident data that the engine lacks. The backend must send the data and start the job again.
  not_resident,
};

// The message names the thing that is wrong; the hint is a sentence that names the remedy.
class Error : public std::runtime_error {
 public:
  Error(Failure failure, const std::string& message, std::string hint = {})
      : std::runtime_error(message), failure_(failure), hint_(std::move(hint)) {}

  [[nodiscard]] Failure failure() const { return failure_; }
  [[nodiscard]] const std::string& hint() const { return hint_; }

 private:
  Failure failure_;
  std::string hint_;
};

inline Error engine_stopped() {
  return {Failure::engine, "the minima engine stopped during this call",
          "The next call starts a new engine. The server log has the cause."};
}

// The exception being handled, whatever its type, as an Error. Call it inside a catch block.
Error current_error();

// Throws errno as an Error: "could not <action>: <reason>".
[[noreturn]] void throw_errno(const char* action);

}  // namespace minima
