// One search on several cards. Each card has a *member*, which holds all the search's data and runs on a thread of its
// own. The members take pieces of the work from one list, so a faster card takes more, and their records are merged.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <thread>
#include <utility>
#include <vector>

#include "core/error.hpp"
#include "core/job.hpp"

namespace minima {

// Runs jobs side by side, and buffers their records. They pause while nobody asks for any.
class Shift final : public Immovable {
 public:
  Shift() = default;
  ~Shift() override;

  void add(AtCard at_card, std::unique_ptr<Job> job);
  [[nodiscard]] std::size_t size() const { return hands_.size(); }

  // The records of that job that are ready, which may be none; or nullopt after its last. Throws what a job has thrown.
  template <Plain Record>
  std::optional<std::span<const Record>> ready(std::size_t job) {
    return has_more(hands_[job]) ? std::optional(records_in<Record>(hands_[job].unread)) : std::nullopt;
  }
  void drop(std::size_t job, std::size_t size_bytes) { hands_[job].unread = hands_[job].unread.subspan(size_bytes); }

  // Waits briefly for records, and adds the jobs' progress to the output's.
  void wait(Output& output);

 private:
  struct Hand {
    std::deque<std::vector<std::uint8_t>> batches;  // the first is the one being read
    std::size_t held_bytes = 0;
    bool has_ended = false;
    Bytes unread;  // only the reader uses these two
    bool is_reading = false;
  };

  void work(Hand& hand, Job& job);
  bool has_more(Hand& hand);

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Hand> hands_;
  std::chrono::steady_clock::time_point asked_ = std::chrono::steady_clock::now();
  double uncounted_work_ = 0;
  std::exception_ptr failure_;
  bool is_over_ = false;
  std::vector<std::jthread> threads_;
};

// Hands the records out as they come.
template <Plain Record>
Steps interleave(Output& output, Shift& shift) {
  for (bool goes_on = true; std::exchange(goes_on, false);) {
    bool is_idle = true;
    for (std::size_t job = 0; job < shift.size(); ++job) {
      const auto records = shift.ready<Record>(job);
      if (!records) continue;
      goes_on = true;
      is_idle = is_idle && records->empty();
      co_await output.deliver<Record>(*records);
      shift.drop(job, records->size_bytes());
    }
    if (is_idle) shift.wait(output);
    co_await next_step();
  }
}

// Each job gives some neighbours of some rows, by row. This hands out the k nearest of each row.
template <Plain Match>
Steps merge_neighbors(Output& output, Shift& shift, std::size_t k) {
  constexpr std::size_t kMatchesPerStep = 1 << 16;
  std::vector<Match> merged;
  std::vector<Match> row;
  while (true) {
    bool must_wait = false;
    std::optional<std::uint32_t> least;
    for (std::size_t job = 0; job < shift.size(); ++job) {
      const auto matches = shift.ready<Match>(job);
      must_wait = must_wait || (matches && matches->empty());
      if (matches && !matches->empty()) least = std::min(matches->front().a, least.value_or(matches->front().a));
    }
    if (!must_wait && !row.empty() && least != row.front().a) {
      std::ranges::sort(row);
      merged.insert(merged.end(), row.begin(), row.begin() + static_cast<std::ptrdiff_t>(std::min(k, row.size())));
      row.clear();
    }
    if (must_wait || !least || merged.size() >= kMatchesPerStep) {
      co_await output.deliver<Match>(merged);
      merged.clear();
      if (!must_wait && !least) co_return;
      if (must_wait) shift.wait(output);
      co_await next_step();
      continue;
    }
    for (std::size_t job = 0; job < shift.size(); ++job) {
      const std::span<const Match> matches = shift.ready<Match>(job).value_or(std::span<const Match>());
      const auto end = std::ranges::find_if(matches, [&](const Match& match) { return match.a != least; });
      row.insert(row.end(), matches.begin(), end);
      shift.drop(job, static_cast<std::size_t>(end - matches.begin()) * sizeof(Match));
    }
  }
}

// Gives each piece to one member, in order.
template <class Piece>
class Dealer {
 public:
  explicit Dealer(std::vector<Piece> pieces) : pieces_(std::move(pieces)) {}

  // Null once all are taken.
  const Piece* take() {
    const std::size_t number = next_++;
    return number < pieces_.size() ? &pieces_[number] : nullptr;
  }

 private:
  std::vector<Piece> pieces_;
  std::atomic<std::size_t> next_ = 0;
};

template <class Member>
class Crew {
 public:
  // Of one member, which runs in its caller's steps.
  explicit Crew(std::unique_ptr<Member> member) { members_.emplace_back(nullptr, std::move(member)); }

  // Calls make() at each of the context's cards. A card that has no room is left out, unless it is the first.
  template <class Make>
  Crew(const Context& context, const Make& make) {
    if (context.cards.empty()) members_.emplace_back(nullptr, make());
    for (const AtCard& at_card : context.cards) {
      try {
        at_card([&] { members_.emplace_back(at_card, make()); });
      } catch (const Error& error) {
        if (members_.empty() || error.failure() != Failure::out_of_memory) throw;
      }
    }
  }

  [[nodiscard]] std::size_t size() const { return members_.size(); }
  [[nodiscard]] Member& first() const { return *members_.front().second; }
  std::unique_ptr<Member> release_first() { return std::move(members_.front().second); }

  // Runs task(output, member) for each member. If there are several, merge(output, shift) hands out their records.
  template <class Task, class Merge>
  Steps run(Output& output, Task task, Merge merge) {
    if (size() == 1) {
      co_await task(output, first());
      co_return;
    }
    const auto start = [&task, all = output.progress().total](Output& own, Member* member) {
      own.expect_work(all);
      return task(own, *member);
    };
    Shift shift;
    for (const auto& [at_card, member] : members_) shift.add(at_card, Job::of(start, member.get()));
    co_await merge(output, shift);
  }

 private:
  std::vector<std::pair<AtCard, std::unique_ptr<Member>>> members_;
};

}  // namespace minima
