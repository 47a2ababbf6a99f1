// Steps that the tests of the engine share.
#pragma once

#include <fmt/core.h>

#include <cstdlib>
#include <string>

#include "server/on_device.hpp"
#include "support/calls.hpp"
#include "support/processes.hpp"

namespace minima::testing {

inline int engine_pid(Session& session) { return std::stoi(session.value("SELECT pid FROM minima.engine()")); }

inline std::uint32_t faults_to_inject() {
  const char* const asked = std::getenv("MINIMA_FAULTS");  // NOLINT(concurrency-mt-unsafe)
  return asked != nullptr ? static_cast<std::uint32_t>(std::stoul(asked)) : 12;
}

inline bool shows_no_calls(Session& watcher) { return watcher.run("TABLE minima.activity").empty(); }

inline bool has_no_callers(Session& watcher) {
  return watcher.value("SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'") == "1";
}

// Returns once the engine is computing it. `watcher` is another connection.
inline void start_in_engine(Session& session, Session& watcher, const std::string& sql = kEndlessCall) {
  session.send(sql);
  const std::string computing =
      fmt::format("SELECT 1 FROM minima.activity WHERE pid = {} AND total > 0", session.backend_pid());
  ASSERT_TRUE(eventually([&] { return !watcher.run(computing).empty(); }));
}

inline std::string outcome_of(Session& session) {
  return sqlstate_of([&] { session.receive(); });
}

inline std::string outcome_of(Session& session, const std::string& sql) {
  session.send(sql);
  return outcome_of(session);
}

// The SQLSTATE and the message.
inline std::string error_of(Session& session) {
  try {
    session.receive();
  } catch (const SqlError& error) {
    return error.sqlstate() + " " + error.what();
  }
  return "no error";
}

inline std::string error_of(Session& session, const std::string& sql) {
  session.send(sql);
  return error_of(session);
}

inline ::testing::AssertionResult mentions(const std::string& text, std::initializer_list<std::string> words) {
  for (const std::string& word : words) {
    if (text.find(word) == std::string::npos) return ::testing::AssertionFailure() << word << " is not in: " << text;
  }
  return ::testing::AssertionSuccess();
}

}  // namespace minima::testing
