#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "cli/commands.hpp"
#include "cli/ticker.hpp"

namespace minima::cli {

// How much of some work is done, from 0 to 1; nothing while that is unknown.
using ReadShare = std::function<std::optional<double>()>;

// Watches a backend's call through a second connection.
ReadShare share_of_call(const Server& server, int backend_pid);

// Where stderr is a terminal, shows there how far the work has come.
class ProgressBar {
 public:
  explicit ProgressBar(ReadShare read_share);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  // Keeps the bar out of other output to the same terminal.
  void hide_during(int descriptor, const std::function<void()>& write);

 private:
  using Clock = std::chrono::steady_clock;

  struct Reading {
    Clock::time_point time;
    double share;
  };

  void update() noexcept;
  std::string line_for(Reading now);
  void erase();

  ReadShare read_share_;
  bool failed_ = false;
  std::optional<Reading> first_;
  std::mutex terminal_;
  bool shown_ = false;
  std::optional<Ticker> ticker_;
};

}  // namespace minima::cli
