#include "pg/guard.hpp"

#include <set>
#include <string_view>
#include <utility>

#include "core/error.hpp"
#include "core/ipc/protocol.hpp"

namespace minima::pg::detail {
namespace {

int sqlstate_of(Failure failure) {
  switch (failure) {
    case Failure::bad_argument:
      return ERRCODE_INVALID_PARAMETER_VALUE;
    case Failure::bad_data:
      return ERRCODE_DATA_EXCEPTION;
    case Failure::wrong_type:
      return ERRCODE_DATATYPE_MISMATCH;
    case Failure::missing_column:
      return ERRCODE_UNDEFINED_COLUMN;
    case Failure::past_limit:
      return ERRCODE_PROGRAM_LIMIT_EXCEEDED;
    case Failure::out_of_memory:
      return ERRCODE_OUT_OF_MEMORY;
    case Failure::no_gpu:
      return ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE;
    case Failure::engine:
    case Failure::not_resident:
      break;
  }
  return ERRCODE_SYSTEM_ERROR;
}

// A message may have been truncated inside a multibyte character, or may quote one byte of one. Bytes that are invalid
// in the server encoding become question marks.
const char* in_server_encoding(std::string_view text) {
  char* const copy = pnstrdup(text.data(), text.size());
  const auto size = static_cast<int>(text.size());
  for (int at = 0; (at += pg_encoding_verifymbstr(GetDatabaseEncoding(), copy + at, size - at)) < size;)
    copy[at++] = '?';
  return copy;
}

[[noreturn]] void raise_error(const ipc::ErrorRecord& error) {
  ereport(ERROR, errcode(sqlstate_of(error.failure)), errmsg("%s", in_server_encoding(error.message.view())),
          error.hint.view().empty() ? 0 : errhint("%s", in_server_encoding(error.hint.view())));
}

}  // namespace

void call_catching_longjmp(void (*function)(const void*), const void* argument) {
  MemoryContext context = CurrentMemoryContext;
  ErrorData* volatile caught = nullptr;
  PG_TRY();
  {
    function(argument);
  }
  PG_CATCH();
  {
    MemoryContextSwitchTo(context);
    caught = CopyErrorData();
    FlushErrorState();
  }
  PG_END_TRY();
  if (caught != nullptr) throw PostgresError{caught};
}

void call_catching_exceptions(void (*function)(const void*), const void* argument) {
  ErrorData* postgres_error = nullptr;
  // Static, since a local record would be zeroed at every call, and this function runs for each row of a query.
  static ipc::ErrorRecord own_error;
  try {
    function(argument);
    return;
  } catch (const PostgresError& error) {
    postgres_error = error.data;
  } catch (...) {
    own_error = ipc::ErrorRecord::of(current_error());
  }
  if (postgres_error == nullptr) raise_error(own_error);
  ReThrowError(postgres_error);
}

}  // namespace minima::pg::detail

void minima::pg::notice(const std::string& message, const std::string& hint) {
  constexpr std::size_t kMostRemembered = 1000;
  static TimestampTz statement = 0;
  static std::set<std::string> sent;
  const TimestampTz current = GetCurrentStatementStartTimestamp();
  if (std::exchange(statement, current) != current) sent.clear();
  if (sent.contains(message)) return;
  if (sent.size() < kMostRemembered) sent.insert(message);
  from_postgres([&] { ereport(NOTICE, errmsg("%s", message.c_str()), errhint("%s", hint.c_str())); });
}
