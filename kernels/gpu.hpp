// The GPU as the rest of the program sees it. No .hpp header under kernels/ needs the CUDA toolkit.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "core/budget.hpp"
#include "core/bytes.hpp"
#include "core/error.hpp"
#include "core/job.hpp"
#include "core/scheduler.hpp"

namespace minima::gpu {

inline constexpr bool kBuiltWithCuda = MINIMA_CUDA;

struct CardInfo {
  std::string name;
  std::uint64_t memory_bytes = 0;
  bool usable = false;
  std::string detail;  // its number and architecture, or why it cannot be used
};

// Why the CUDA runtime sees no card at all; empty if it sees one. It makes no context.
std::string why_no_card();
// Neither do these two. `remark` ends the detail.
int count_cards();
CardInfo describe_card(int ordinal, const std::string& remark);

struct Runtime;

// Each lane has its own stream and its own turns. Kernels of the brief one overtake the others'.
enum class Lane : std::uint8_t { ordinary, brief };

// One GPU or a part of one, with its streams, its memory, and the order in which calls get to use it.
class Card final : public Immovable {
 public:
  // CUDA knows it by the `ordinal`, and the engine by the `number`.
  explicit Card(int ordinal = 0, std::uint32_t number = 0)
      : ordinal_(ordinal),
        number_(number),
        budget_("minima.gpu_memory_limit",
                "The limit is for all calls and open cursors together. Set minima.device to auto or cpu.", number) {}

  // Creates the CUDA context, which takes a few hundred milliseconds. Call it once, before any other thread uses it.
  CardInfo open();

  [[nodiscard]] int ordinal() const { return ordinal_; }
  [[nodiscard]] std::uint32_t number() const { return number_; }
  [[nodiscard]] std::uint32_t seats() const { return seats_; }
  // The memory that is free on the card and also within its budget.
  [[nodiscard]] std::uint64_t free_bytes() const;
  [[nodiscard]] std::optional<CardSpeed> speed() const { return speed_; }
  Budget& budget() { return budget_; }

  // Returns start(), which makes a job and sizes it by the free memory. Jobs that start at once may count on the same
  // memory, so one that is refused gets a second try alone.
  template <class Start>
  std::unique_ptr<Job> admit(const Start& start) {
    try {
      const std::shared_lock beside_others(starting_);
      return start();
    } catch (const Error& error) {
      if (error.failure() != Failure::out_of_memory) throw;
    }
    const std::scoped_lock alone(starting_);
    return start();
  }

 private:
  friend class Seat;
  friend Runtime& runtime();

  static constexpr std::chrono::milliseconds kQuantum{10};
  static constexpr std::chrono::microseconds kGrace{500};

  int ordinal_;
  std::uint32_t number_;
  Budget budget_;
  std::atomic<std::uint32_t> seats_ = 0;
  Scheduler ordinary_{kQuantum, kGrace};
  Scheduler brief_{kQuantum, kGrace};
  std::shared_mutex starting_;
  std::optional<CardSpeed> speed_;
  std::shared_ptr<Runtime> runtime_;
};

// One call's place at a card. Like CUDA's current device, it belongs to a thread: code under kernels/ uses the card
// through the seat that its thread has taken.
class Seat final : public Immovable {
 public:
  // `on_wait` is called with true when the call starts to wait for the card, and with false when it has it.
  explicit Seat(
      Card& card, std::function<void(bool)> on_wait = [](bool /*waits*/) {})
      : card_(&card), on_wait_(std::move(on_wait)) {
    ++card_->seats_;
  }
  ~Seat() override {
    rest();
    --card_->seats_;
  }

  // The calling thread has the seat for as long as the result lives.
  [[nodiscard]] auto take() {
    const auto give_back = [before = std::exchange(of_thread(), this)](Seat* /*seat*/) { of_thread() = before; };
    return std::unique_ptr<Seat, decltype(give_back)>(this, give_back);
  }
  static bool is_taken() { return of_thread() != nullptr; }
  static Seat& current() {
    if (of_thread() == nullptr) throw std::logic_error("this thread has no seat at a card");
    return *of_thread();
  }

  // Lets the next call have the card at once.
  void rest() { scheduler().rest(this); }
  // Only before the call has used the card.
  void move_to(Lane lane) { lane_ = lane; }
  [[nodiscard]] Lane lane() const { return lane_; }

  [[nodiscard]] Card& card() const { return *card_; }
  [[nodiscard]] double waited_ms() const { return waited_ms_; }

 private:
  friend class CardLock;

  static Seat*& of_thread() {
    thread_local Seat* seat = nullptr;
    return seat;
  }

  [[nodiscard]] Scheduler& scheduler() const { return lane_ == Lane::brief ? card_->brief_ : card_->ordinary_; }

  Card* card_;
  Lane lane_ = Lane::ordinary;
  std::function<void(bool)> on_wait_;
  std::atomic<double> waited_ms_ = 0;
};

// Gives a seat at that card, which lasts as long as the result.
inline AtCard at(Card& card) {
  return [seat = std::make_shared<Seat>(card)](const std::function<void()>& work) {
    const auto taken = seat->take();
    work();
  };
}

// Pins (page-locks) host memory for as long as the result lives, which makes copies from the card several times as
// fast. Returns null if pinning is refused, which costs only speed. The calling thread must have used the card.
std::shared_ptr<void> pin(WritableBytes memory);

inline Error no_usable_card(const std::vector<CardInfo>& cards) {
  return {Failure::no_gpu, "minima.device is gpu, but no GPU is usable: " + cards.front().detail,
          "Set minima.device to auto or cpu. SELECT * FROM minima.devices() lists the devices."};
}

// A CUDA error that may have left the context unusable. Only a new process recovers from it.
class Fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace minima::gpu
