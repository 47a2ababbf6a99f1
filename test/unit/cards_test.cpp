// The choice of cards and their crew, which need no GPU.
#include <gtest/gtest.h>

#include <numeric>

#include "core/control/card_list.hpp"
#include "core/crew.hpp"
#include "core/residents.hpp"
#include "engine/card_choice.hpp"
#include "support/jobs.hpp"

namespace minima::testing {
namespace {

using engine::CardLoad;

TEST(CardList, IsAllOrNumbers) {
  EXPECT_EQ(control::cards_in("all"), std::vector<int>());
  EXPECT_EQ(control::cards_in(" 2 ,0,0"), (std::vector{2, 0, 0}));
  for (const char* const wrong : {"", "none", "0,", ",0", "0 1", "-1", "1.5", "0,all", "99999999999"})
    EXPECT_EQ(control::cards_in(wrong), std::nullopt) << wrong;
}

TEST(CardChoice, ACallTriesTheLeastBusyCardFirstAndDataGoesToTheEmptiest) {
  const std::vector<CardLoad> cards{{.calls = 2, .free_bytes = 90},
                                    {.calls = 0, .free_bytes = 10},
                                    {.calls = 1, .free_bytes = 50},
                                    {.calls = 0, .free_bytes = 30}};
  EXPECT_EQ(engine::order_of_trying(cards), (std::vector<std::size_t>{3, 1, 2, 0}));
  EXPECT_EQ(engine::home_among(cards), 0);
}

TEST(CardChoice, ACardThatIsNearlyFullIsLeftOutUnlessItCanEvict) {
  const std::vector<CardLoad> cards{
      {.free_bytes = 2}, {.calls = 5, .free_bytes = 800}, {.free_bytes = 2, .resident_bytes = 500}};
  EXPECT_EQ(engine::order_of_trying(cards), (std::vector<std::size_t>{2, 1}));
}

TEST(CardChoice, DataStaysOnItsFirstCard) {
  Resident index(Device::cpu);
  EXPECT_EQ(index.home(), std::nullopt);
  EXPECT_EQ(index.settle_on(2), 2);
  EXPECT_EQ(index.settle_on(0), 2);
  EXPECT_EQ(index.home(), 2);
}

TEST(CardChoice, ASearchGetsTheCardsThatItsWorkPaysFor) {
  const auto cards_for = [](double upload_ms, double shared_ms) {
    return engine::cards_worth_using({.cpu_ms = 0, .gpu_ms = upload_ms + shared_ms, .shared_ms = shared_ms}, 8);
  };
  EXPECT_EQ(cards_for(1, 30), 1);
  EXPECT_EQ(cards_for(5000, 0), 1);
  EXPECT_EQ(cards_for(1000, 3500), 3);
  EXPECT_EQ(cards_for(1000, 60'000), 8);
}

// Hands out the numbers that it is dealt, and fails at one of them.
struct Counter {
  int fails_at = -1;
};

Steps count(Dealer<int>* dealer, Output& output, Counter& counter) {
  while (const int* const number = dealer->take()) {
    if (*number == counter.fails_at) throw Error(Failure::engine, "the card failed");
    co_await output.deliver<int>(std::span(number, 1));
  }
}

std::vector<int> numbers_below(int end) {
  std::vector<int> numbers(static_cast<std::size_t>(end));
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

Steps count_together(Output& output, Crew<Counter> crew) {
  Dealer dealer(numbers_below(1000));
  co_await crew.run(output, std::bind_front(count, &dealer), interleave<int>);
}

// The card with the number `full` has no room.
Crew<Counter> crew_of_three(int full, Counter counter = {}) {
  const Context context{.cards = std::vector<AtCard>(3, [](const std::function<void()>& work) { work(); })};
  int number = 0;
  return {context, [&] {
            if (number++ == full) throw Error(Failure::out_of_memory, "the card is full");
            return std::make_unique<Counter>(counter);
          }};
}

TEST(CardCrew, GoesOnWithoutAFullCard) {
  Crew<Counter> crew = crew_of_three(1);
  EXPECT_EQ(crew.size(), 2);
  std::vector<int> numbers = drain<int>(*Job::of(count_together, std::move(crew)), 7);
  std::ranges::sort(numbers);
  EXPECT_EQ(numbers, numbers_below(1000));
  EXPECT_THROW(crew_of_three(0), Error) << "so that the call starts on its next card";
}

TEST(CardCrew, FailsIfOneCardDoes) {
  EXPECT_THROW(drain<int>(*Job::of(count_together, crew_of_three(-1, {.fails_at = 999}))), Error);
}

}  // namespace
}  // namespace minima::testing
