#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <pqxx/pqxx>
#include <string>

#include "cli/commands.hpp"
#include "cli/ticker.hpp"

namespace minima::cli {

// Where stderr is a terminal, shows there how far a backend's call has come. It watches through a second connection.
class ProgressBar {
 public:
  ProgressBar(const Server& server, int backend_pid);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar(ProgressBar&&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ProgressBar& operator=(ProgressBar&&) = delete;
  ~ProgressBar();

  // Keeps the bar out of other output to the same terminal.
  void hide_during(const std::function<void()>& write);

 private:
  using Clock = std::chrono::steady_clock;

  struct Reading {
    Clock::time_point time;
    double share;
  };

  void update() noexcept;
  std::string line_for(Reading now);
  void erase();

  std::string connection_string_;
  int backend_pid_;
  std::optional<pqxx::connection> watcher_;
  bool failed_ = false;
  std::optional<Reading> first_;
  std::mutex terminal_;
  bool shown_ = false;
  std::optional<Ticker> ticker_;
};

}  // namespace minima::cli
