#include "cli/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <memory>

#include "cli/database.hpp"

namespace minima::cli {
namespace {

constexpr std::size_t kBarCharacters = 30;
constexpr const char* kEraseLine = "\r\033[K";

std::string duration_text(double exact_seconds) {
  const auto seconds = static_cast<std::int64_t>(std::ceil(std::min(exact_seconds, 1e12)));
  if (seconds < 60) return fmt::format("{} s", seconds);
  if (seconds < 3600) return fmt::format("{} min {} s", seconds / 60, seconds % 60);
  return fmt::format("{} h {} min", seconds / 3600, seconds / 60 % 60);
}

}  // namespace

ReadShare share_of_call(const Server& server, int backend_pid) {
  return [server, backend_pid, watcher = std::shared_ptr<pqxx::connection>()]() mutable -> std::optional<double> {
    if (!watcher) watcher = std::make_shared<pqxx::connection>(connection_string(server));
    const pqxx::result calls = pqxx::nontransaction(*watcher).exec(
        fmt::format("SELECT done / total FROM minima.activity WHERE pid = {} AND total > 0", backend_pid));
    if (calls.empty()) return std::nullopt;
    return calls[0][0].as<double>();
  };
}

ProgressBar::ProgressBar(ReadShare read_share) : read_share_(std::move(read_share)) {
  if (isatty(STDERR_FILENO) != 0) ticker_.emplace(std::chrono::milliseconds(250), [this] { update(); });
}

ProgressBar::~ProgressBar() {
  ticker_.reset();
  erase();
}

void ProgressBar::hide_during(int descriptor, const std::function<void()>& write) {
  const std::scoped_lock lock(terminal_);
  if (isatty(descriptor) != 0) erase();
  write();
}

void ProgressBar::erase() {
  if (std::exchange(shown_, false)) std::cerr << kEraseLine;
}

// The search goes on without its bar if a second connection is refused.
void ProgressBar::update() noexcept {
  if (failed_) return;
  try {
    const std::optional<double> share = read_share_();
    if (!share && first_) return;
    const std::string line = share ? line_for({Clock::now(), *share}) : "reading the rows";
    const std::scoped_lock lock(terminal_);
    std::cerr << kEraseLine << line;
    shown_ = true;
  } catch (const std::exception&) {
    failed_ = true;
  }
}

// The pace counts from the first reading, since a resumed job does not start at 0.
std::string ProgressBar::line_for(Reading now) {
  if (!first_) first_ = now;
  const auto filled = static_cast<std::size_t>(std::clamp(now.share, 0.0, 1.0) * kBarCharacters);
  std::string line = fmt::format("[{}{}] {:3.0f}%", std::string(filled, '#'), std::string(kBarCharacters - filled, '.'),
                                 std::floor(100 * now.share));
  if (now.share > first_->share) {
    const double seconds = std::chrono::duration<double>(now.time - first_->time).count();
    line += fmt::format("  {} left", duration_text(seconds * (1 - now.share) / (now.share - first_->share)));
  }
  return line;
}

}  // namespace minima::cli
