// How soon the engine lets go of a call, and how long a short call waits for a long one.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <memory>
#include <thread>

#include "core/stopwatch.hpp"
#include "harness.hpp"
#include "support/calls.hpp"
#include "support/jobs.hpp"
#include "support/session.hpp"

namespace minima::bench {
namespace {

using testing::Session;

// From the cancel until the client has the error and the engine has freed the call.
double cancel_ms(Session& session, const char* sql, int after_ms) {
  session.send(sql);
  std::this_thread::sleep_for(std::chrono::milliseconds(after_ms));
  const Stopwatch watch;
  session.cancel();
  std::string sqlstate;
  try {
    session.receive();
  } catch (const testing::SqlError& error) {
    sqlstate = error.sqlstate();
  }
  require(sqlstate == "57014", "the outcome of a cancel");
  require(session.run("TABLE minima.activity").empty(), "the calls that are left");
  return watch.elapsed_ms();
}

double short_call_ms(Session& session) {
  const Stopwatch watch;
  require(session.value(testing::kShortCall) == testing::kShortAnswer, "the short call");
  return watch.elapsed_ms();
}

// The figure is the worst of one run's tries, so there is no second run to soften it.
void add_worst_case(const std::string& name, const std::string& device, const std::function<Sample(Session&)>& run) {
  const auto sample = std::make_shared<Sample>();
  const auto check = [=] {
    Session session;
    session.run("SET minima.device = " + device);
    short_call_ms(session);
    *sample = run(session);
  };
  add_case({.name = fmt::format("engine/{}/{}", device, name), .repetitions = 2, .check = check, .measure = [=] {
              return *sample;
            }});
}

void add_cases_on(const std::string& device) {
  for (const testing::LongCall& call : testing::kLongCalls) {
    add_worst_case(fmt::format("cancel/{}", call.name), device, [call](Session& session) {
      double worst = 0;
      for (const int after_ms : {20, 100, 250, 450, 700, 1000, 1400})
        worst = std::max(worst, cancel_ms(session, call.sql, after_ms));
      return Sample{.ms = worst};
    });
  }
  add_worst_case("short_call", device, [device](Session& session) {
    const double alone = short_call_ms(session);
    Session busy;
    busy.run("SET minima.device = " + device);
    busy.send(testing::kEndlessCall);
    double worst = 0;
    for (const Stopwatch watch; watch.elapsed_ms() < 2000;) worst = std::max(worst, short_call_ms(session));
    busy.cancel();
    return Sample{.ms = worst, .counters = {{"alone_ms", alone}}};
  });
}

}  // namespace

void add_engine_cases() {
  add_cases_on("cpu");
  if (testing::has_gpu()) add_cases_on("gpu");
}

}  // namespace minima::bench
