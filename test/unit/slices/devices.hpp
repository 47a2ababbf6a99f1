// The fixture that holds each way of running a search to the reference.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/slices/plan.hpp"
#include "core/slices/search.hpp"
#include "core/slices/seeds/finder.hpp"
#include "support/matches.hpp"
#include "support/vectors.hpp"
#include "unit/runners.hpp"
#include "unit/slices/spy.hpp"

namespace minima::testing {

struct Question {
  Vectors corpus;
  std::optional<Vectors> against = std::nullopt;
  slices::Options options;
};

class SlicesOnDevice : public OnRunner {
 protected:
  void SetUp() override;

  // The device's own at first. Tests change it to reach with small inputs what otherwise only large ones do.
  slices::Tuning& tuning() { return tuning_; }
  slices::seeds::Room& room() { return room_; }

  // Makes the other methods too costly wherever this one can serve.
  void insist_on(slices::Method method);

  // Takes a filter for every block that can have one.
  void insist_on_filters();

  // Of all jobs so far.
  Ways& ways() { return ways_; }

  static slices::Search search_for(const Question& question, slices::Goal goal);
  std::unique_ptr<slices::Scanner> scanner_for(const slices::Search& search);
  std::unique_ptr<slices::seeds::Finder> finder_for(const slices::Search& search);
  std::unique_ptr<Job> start(const Question& question, slices::Goal goal);
  std::unique_ptr<Job> start(const slices::Search& search, const Context& context);

  std::vector<slices::Match> pairs(const Question& question);
  std::vector<slices::Match> neighbors(const Question& question);
  std::vector<Member> groups(const Question& question);
  std::vector<slices::Overlap> overlaps(const Question& question);
  // With -1 for no distance.
  std::vector<float> matrix(const Question& question);

  // Compares pairs, neighbours and the closest pair with the reference's, and the groups and the matrix too where the
  // question has them.
  ::testing::AssertionResult agrees_with_reference(const Question& question);

 private:
  slices::Tuning tuning_{};
  slices::seeds::Room room_;
  Ways ways_;
};

std::vector<slices::Match> reference_pairs(const Question& question);
std::vector<slices::Overlap> reference_overlaps(const Question& question);

}  // namespace minima::testing
