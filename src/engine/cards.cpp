#include "engine/cards.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <numeric>
#include <string>
#include <thread>

#include "core/stopwatch.hpp"
#include "engine/activity.hpp"
#include "engine/card_choice.hpp"
#include "engine/limits.hpp"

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

struct State {
  std::mutex mutex;
  std::vector<int> wanted;  // empty for all
  std::optional<std::uint64_t> limit_bytes;
  std::vector<int> opened_for;
  std::vector<std::unique_ptr<gpu::Card>> usable;
  std::vector<std::uint64_t> shares;  // of each one's memory, if it is a part of a card
  std::atomic<const gpu::Card*> first = nullptr;

  [[nodiscard]] bool is_outdated() const { return !usable.empty() && wanted != opened_for; }

  void apply_limit() const {
    for (std::size_t i = 0; i < usable.size(); ++i) {
      usable[i]->budget().set_limit(std::min(limit_bytes.value_or(Budget::kUnlimited), shares[i]),
                                    [](std::uint32_t card, std::uint64_t missing) {
                                      return shared_residents().evict_oldest({Device::gpu, card}, missing);
                                    });
    }
  }
};

State& state() {
  static State own;
  return own;
}

void end_once_idle() {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(20))) {
    const std::scoped_lock lock(state().mutex);
    if (!state().is_outdated()) return;
    if (has_activity()) continue;
    std::fputs("minima-engine: ending, since minima.gpus has changed\n", stderr);
    std::_Exit(EXIT_SUCCESS);
  }
}

Cards open_cards() {
  std::unique_lock lock(state().mutex);
  const std::vector<int> wanted = state().wanted;
  lock.unlock();
  std::vector<int> present(static_cast<std::size_t>(gpu::count_cards()));
  std::iota(present.begin(), present.end(), 0);
  const std::vector<int>& ordinals = wanted.empty() ? present : wanted;
  Cards cards;
  std::vector<std::unique_ptr<gpu::Card>> usable;
  std::vector<std::uint64_t> shares;
  for (const int ordinal : ordinals) {
    auto card = std::make_unique<gpu::Card>(ordinal, static_cast<std::uint32_t>(usable.size()));
    gpu::CardInfo& info = cards.all.emplace_back(card->open());
    const auto parts = static_cast<std::uint64_t>(std::ranges::count(ordinals, ordinal));
    info.memory_bytes /= parts;
    if (!info.usable) continue;
    shares.push_back(parts > 1 ? info.memory_bytes : Budget::kUnlimited);
    cards.usable.push_back(usable.emplace_back(std::move(card)).get());
  }
  for (const int ordinal : present) {
    if (std::ranges::count(ordinals, ordinal) == 0)
      cards.all.push_back(gpu::describe_card(ordinal, "not in minima.gpus"));
  }
  lock.lock();
  state().opened_for = wanted;
  state().usable = std::move(usable);
  state().shares = std::move(shares);
  state().apply_limit();
  if (!cards.usable.empty()) state().first = cards.usable.front();
  if (state().is_outdated()) std::thread(end_once_idle).detach();
  return cards;
}

Cards look() {
  const std::string reason = why_a_fresh_process_finds_none();
  Cards cards = reason.empty() ? open_cards() : Cards();
  if (cards.all.empty()) cards.all.push_back({.name = {}, .detail = reason.empty() ? gpu::why_no_card() : reason});
  return cards;
}

}  // namespace

void configure_cards(std::vector<int> ordinals, std::optional<std::uint64_t> limit_bytes) {
  const std::scoped_lock lock(state().mutex);
  const bool was_outdated = state().is_outdated();
  state().wanted = std::move(ordinals);
  state().limit_bytes = limit_bytes;
  state().apply_limit();
  if (state().is_outdated() && !was_outdated) std::thread(end_once_idle).detach();
}

std::optional<CardSpeed> card_speed() {
  const gpu::Card* const first = state().first;
  return first != nullptr ? first->speed() : std::nullopt;
}

std::vector<gpu::Card*> cards_to_try(const Cards& cards, Resident* home) {
  if (cards.usable.size() == 1) return cards.usable;
  if (const std::optional<std::uint32_t> own = home != nullptr ? home->home() : std::nullopt)
    return {cards.usable.at(*own)};
  std::vector<CardLoad> loads;
  loads.reserve(cards.usable.size());
  for (const gpu::Card* const card : cards.usable) {
    loads.push_back({.calls = card->seats(),
                     .free_bytes = card->free_bytes(),
                     .resident_bytes = shared_residents().idle_bytes({Device::gpu, card->number()})});
  }
  if (home != nullptr) return {cards.usable.at(home->settle_on(static_cast<std::uint32_t>(home_among(loads))))};
  std::vector<gpu::Card*> order;
  for (const std::size_t number : order_of_trying(loads)) order.push_back(cards.usable[number]);
  return order;
}

std::shared_future<Cards> look_for_cards(bool insists) {
  static std::mutex mutex;
  static std::shared_future<Cards> latest;
  static Stopwatch age;
  const std::scoped_lock lock(mutex);
  const bool found_none = latest.valid() && latest.wait_for(std::chrono::seconds(0)) == std::future_status::ready &&
                          latest.get().usable.empty();
  if (!latest.valid() || (found_none && (insists || age.elapsed_ms() > kBelievedMs))) {
    latest = std::async(std::launch::async, look).share();
    age = Stopwatch();
  }
  return latest;
}

}  // namespace minima::engine
