#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <memory>
#include <string>
#include <thread>

#include "support/session.hpp"
#include "support/without_gpu.hpp"

namespace minima::testing {

// A test in a new connection, with minima.device set to its parameter.
class OnDevice : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!Session::available()) GTEST_SKIP() << "no cluster: run scripts/test";
    session_ = connect();
    if (GetParam() == "gpu" && !server_has_gpu()) END_WITHOUT_GPU("the server has none");
  }

  static std::unique_ptr<Session> connect() {
    auto session = std::make_unique<Session>();
    session->run("SET minima.device = " + GetParam());
    return session;
  }

  Session& session() { return *session_; }

  bool server_has_gpu() {
    return session().value("SELECT bool_or(usable) FROM minima.devices() WHERE device = 'gpu'") == "t";
  }

 private:
  std::unique_ptr<Session> session_;
};

template <class Condition>
bool eventually(const Condition& condition, std::chrono::milliseconds patience = std::chrono::seconds(20)) {
  constexpr std::chrono::milliseconds kPause(20);
  for (; patience.count() > 0; patience -= kPause) {
    if (condition()) return true;
    std::this_thread::sleep_for(kPause);
  }
  return false;
}

// The SQLSTATE with which `action` fails.
template <class Action>
std::string sqlstate_of(const Action& action) {
  try {
    action();
  } catch (const SqlError& error) {
    return error.sqlstate();
  }
  return "no error";
}

}  // namespace minima::testing

#define INSTANTIATE_ON_BOTH_DEVICES(suite) \
  INSTANTIATE_TEST_SUITE_P(On, suite, ::testing::Values("cpu", "gpu"), [](const auto& test) { return test.param; })
