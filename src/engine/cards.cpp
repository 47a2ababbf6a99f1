#include "engine/cards.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <memory>
#include <mutex>
#include <string>

#include "core/stopwatch.hpp"

namespace minima::engine {
namespace {

constexpr double kBelievedMs = 10'000;

// Returns the child's reason, or an empty string if it saw a card. The result is also empty if no child could be
// started, and the engine then has to look for itself.
std::string why_a_fresh_process_finds_none() {
  const std::string command = fmt::format("exec /proc/{}/exe {}", getpid(), kWhyNoCardFlag);
  // NOLINTNEXTLINE(bugprone-command-processor): the command is ours
  const std::unique_ptr<FILE, int (*)(FILE*)> answer(popen(command.c_str(), "re"), pclose);
  std::array<char, 256> reason{};
  return {reason.data(), answer ? std::fread(reason.data(), 1, reason.size(), answer.get()) : 0};
}

std::vector<gpu::CardInfo> look() {
  const std::string reason = why_a_fresh_process_finds_none();
  if (reason.empty()) return shared_card().open();
  return {{.name = {}, .detail = reason}};
}

}  // namespace

gpu::Card& shared_card() {
  static gpu::Card card;
  return card;
}

std::shared_future<std::vector<gpu::CardInfo>> look_for_cards(bool insists) {
  static std::mutex mutex;
  static std::shared_future<std::vector<gpu::CardInfo>> latest;
  static Stopwatch age;
  const std::scoped_lock lock(mutex);
  const bool found_none = latest.valid() && latest.wait_for(std::chrono::seconds(0)) == std::future_status::ready &&
                          std::ranges::none_of(latest.get(), &gpu::CardInfo::usable);
  if (!latest.valid() || (found_none && (insists || age.elapsed_ms() > kBelievedMs))) {
    latest = std::async(std::launch::async, look).share();
    age = Stopwatch();
  }
  return latest;
}

}  // namespace minima::engine
