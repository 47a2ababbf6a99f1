// Searches of float vectors against the reference, bit for bit, on every instruction set and the GPU.
#include <array>
#include <cmath>
#include <map>
#include <optional>

#include "core/equal_rows.hpp"
#include "core/vectors/cpu_scanner.hpp"
#include "core/vectors/reference.hpp"
#include "core/vectors/sums.hpp"
#include "kernels/vectors/operation.hpp"
#include "support/matches.hpp"
#include "support/parts.hpp"
#include "support/vectors.hpp"
#include "unit/properties.hpp"
#include "unit/runners.hpp"

namespace minima::testing {
namespace {

using vectors::Goal;
using vectors::Match;
using vectors::Metric;

constexpr std::array kMetrics{Metric::cosine, Metric::l2, Metric::l1, Metric::inner_product};

// Data on which a filter with too small an error bound would lose rows.
enum class Flavor : std::uint8_t { even, ties, far_from_zero, clusters, parallel, any_size, rounds_one_way, huge };

class Maker {
 public:
  Maker(std::uint32_t seed, std::uint32_t dimensions, Flavor flavor)
      : random_(seed), flavor_(flavor), anchors_(random_.float_vectors(3, dimensions)), vector_(dimensions) {}

  // Float64 components differ beyond the digits of float32, and where sizes vary they do so over their whole range.
  Vectors make(std::uint32_t count, Element element = Element::float32) {
    Vectors result(element);
    for (std::uint32_t i = 0; i < count; ++i) {
      const std::span<const float> anchor = records_in<float>(anchors_[random_.between(0, 2)]);
      const float size = std::ldexp(1.0F, static_cast<int>(random_.between(0, 276)) - 150);
      const auto factor = static_cast<float>(random_.between(0, 9));
      for (std::size_t d = 0; d < vector_.size(); ++d) vector_[d] = component(anchor[d], size, factor);
      element == Element::float32 ? result.add(bytes_of<float>(vector_))
                                  : result.add(bytes_of<double>(widened(anchor)));
    }
    return result;
  }

 private:
  std::vector<double> widened(std::span<const float> anchor) {
    const bool is_extreme = flavor_ == Flavor::any_size || flavor_ == Flavor::huge;
    const int exponent = is_extreme ? static_cast<int>(random_.between(0, 360)) - 180 : 0;
    std::vector<double> wide(vector_.size());
    for (std::size_t d = 0; d < wide.size(); ++d) {
      wide[d] =
          std::ldexp((flavor_ == Flavor::clusters ? anchor[d] : vector_[d]) * (1 + (1e-9 * random_.real())), exponent);
      if (flavor_ == Flavor::ties) wide[d] = d == 0 ? 1 : vector_[d] * 1e-160;  // their squares underflow
    }
    return wide;
  }

  float component(float anchor, float size, float factor) {
    switch (flavor_) {
      case Flavor::even:
        return random_.real();
      case Flavor::ties:
        return static_cast<float>(random_.between(0, 2)) - 1;
      case Flavor::far_from_zero:
        return 512'695 + (100 * random_.real());
      case Flavor::clusters:
        return anchor + (1e-5F * random_.real());
      case Flavor::parallel:
        return anchor * factor;
      case Flavor::any_size:
        return random_.real() * size;
      case Flavor::rounds_one_way:  // all components are alike, so their rounding errors add up
        return std::copysign(1 + (factor * 1e-4F), anchor) + (1e-6F * random_.real());
      case Flavor::huge:
        break;
    }
    return random_.real() * 3.4e38F;
  }

  Random random_;
  Flavor flavor_;
  Vectors anchors_;
  std::vector<float> vector_;
};

struct FloatQuestion {
  Vectors corpus;
  std::optional<Vectors> against;
  vectors::Options options;

  [[nodiscard]] vectors::Search search() const {
    return against ? vectors::Search::between(options, corpus.corpus(), against->corpus())
                   : vectors::Search::within(options, corpus.corpus());
  }

  [[nodiscard]] std::vector<Match> answer() const {
    const Corpus other = against ? against->corpus() : Corpus{};
    return vectors::reference::search(options, corpus.corpus(), against ? &other : nullptr);
  }
};

Element any_element() { return pick(0, 1) == 0 ? Element::float32 : Element::float64; }

FloatQuestion any_question() {
  Maker maker(pick(0, 1'000'000), *rc::gen::element(pick(1, 4), pick(1, 40), pick(120, 135)),
              static_cast<Flavor>(pick(0, 7)));
  FloatQuestion question{.corpus = maker.make(pick(0, 70), any_element()),
                         .against = std::nullopt,
                         .options = {.metric = *rc::gen::elementOf(kMetrics)}};
  if (*rc::gen::arbitrary<bool>()) {
    question.against = maker.make(*rc::gen::element(pick(0, 70), pick(250, 300)), any_element());
  }
  if (*rc::gen::arbitrary<bool>()) {  // a distance that occurs, since the threshold is inclusive
    const std::vector<Match> all = question.answer();
    if (!all.empty()) question.options.max_distance = (*rc::gen::elementOf(all)).distance;
  }
  question.options.goal = *rc::gen::element(Goal::pairs, Goal::neighbors);
  question.options.k = *rc::gen::element(1U, pick(2, 12), 1000U);
  return question;
}

class FloatSearches : public OnRunner {
 protected:
  vectors::Cuts own_cuts(const vectors::Search& search, std::uint64_t gpu_bytes = 1 << 30) {
    if constexpr (gpu::kBuiltWithCuda) {
      if (on_gpu()) return gpu_cuts(search, gpu_bytes);
    }
    return cpu_cuts(search, workers().count());
  }

  static vectors::Cuts any_cuts() {
    const std::uint32_t strip_rows = pick(5, 80);
    return {.strip_rows = strip_rows,
            .slab_columns = pick(10, 300),
            .block_rows = on_gpu() ? pick(5, strip_rows) : strip_rows,
            .block_columns = pick(10, 300)};
  }

  std::unique_ptr<Job> start(const vectors::Search& search, const vectors::Cuts& cuts) {
    const auto make = [&]() -> vectors::CutScanner {
      if constexpr (gpu::kBuiltWithCuda) {
        if (on_gpu())
          return {.cuts = cuts, .scanner = make_gpu_scanner(search, cuts, vectors::Products::own, workers())};
      }
      return {.cuts = cuts, .scanner = make_cpu_scanner(search, cuts, workers())};
    };
    return start_job(search, make, context());
  }

  // On the GPU, both with cuBLAS and without.
  ::testing::AssertionResult agrees(const FloatQuestion& question, const vectors::Cuts& cuts) {
    const vectors::Search search = question.search();
    const std::vector<Match> expected = question.answer();
    const auto compare = [&](const char* what, std::unique_ptr<vectors::Scanner> scanner) {
      const std::vector<Match> found = records_of<Match>(*start_job(search, cuts, std::move(scanner)));
      return same(what, search.options.goal == Goal::pairs ? by_pair(found) : found, expected);
    };
    if constexpr (gpu::kBuiltWithCuda) {
      if (on_gpu()) {
        const auto result = compare("cuBLAS", make_gpu_scanner(search, cuts, vectors::Products::cublas, workers()));
        return result ? compare("own", make_gpu_scanner(search, cuts, vectors::Products::own, workers())) : result;
      }
    }
    return compare("CPU", make_cpu_scanner(search, cuts, workers()));
  }

  ::testing::AssertionResult agrees(const FloatQuestion& question) {
    return agrees(question, own_cuts(question.search()));
  }
};

TEST_P(FloatSearches, AgreeWithTheReference) {
  check([&] { require(agrees(any_question())); });
}

TEST_P(FloatSearches, AgreeHoweverTheWorkIsCut) {
  check([&] {
    set_batch_records(pick(1, 100));
    require(agrees(any_question(), any_cuts()));
  });
}

TEST_P(FloatSearches, AgreeOnSeveralCards) {
  check([&] {
    set_cards(pick(2, 5));
    set_batch_records(pick(1, 100));
    const FloatQuestion question = any_question();
    const std::vector<Match> found = records_of<Match>(*start(question.search(), any_cuts()));
    require(same("cards", question.options.goal == Goal::pairs ? by_pair(found) : found, question.answer()));
  });
}

TEST_P(FloatSearches, GroupsAreWhatTheReferencesPairsConnect) {
  check([&] {
    FloatQuestion question = any_question();
    question.against.reset();
    question.options.goal = Goal::pairs;
    question.options.k = 1;
    std::map<std::uint32_t, std::uint32_t> first_of;
    for (const Match& pair : question.answer()) {
      const std::uint32_t a = first_of.emplace(pair.a, pair.a).first->second;
      const std::uint32_t b = first_of.emplace(pair.b, pair.b).first->second;
      for (auto& [index, first] : first_of) first = first == std::max(a, b) ? std::min(a, b) : first;
    }
    std::vector<Member> expected;
    expected.reserve(first_of.size());
    for (const auto& [index, first] : first_of) expected.push_back({.index = index, .first = first});
    question.options.goal = Goal::groups;
    require(same("groups", records_of<Member>(*start(question.search(), any_cuts())), expected));

    Context thinned = context();
    find_equal_rows(question.corpus.corpus(), thinned).finish();
    const auto rest = vectors::Search::within(question.options, without_equal_rows(question.corpus.corpus(), thinned));
    require(
        same("without equal rows", records_of<Member>(*with_equal_rows(start(rest, any_cuts()), thinned)), expected));
  });
}

TEST_P(FloatSearches, PartsInAnyOrderMakeTheWhole) {
  check([&] {
    FloatQuestion question = any_question();
    question.options.held = true;
    set_cards(*rc::gen::element(0U, 3U));
    const std::unique_ptr<Job> job = start(question.search(), any_cuts());
    const std::uint32_t parts = pick(1, 9);
    std::vector<Match> found;
    for (std::uint32_t part = parts; part-- > 0;) {
      std::ranges::copy(records_of<Match>(*start_part_of(*job, part, parts, context())), std::back_inserter(found));
    }
    require(same("parts", by_pair(found), by_pair(question.answer())));
  });
}

TEST_P(FloatSearches, TwoVectorsAtAnyAddressHaveTheReferencesDistance) {
  check([&] {
    Maker maker(pick(0, 1'000'000), pick(1, 70), static_cast<Flavor>(pick(0, 7)));
    const Vectors a = maker.make(1, any_element());
    const Vectors b = maker.make(1, any_element());
    Vector unaligned(a[0].size() + 1);
    std::ranges::copy(a[0], unaligned.begin() + 1);
    for (const Metric metric : kMetrics) {
      const double found =
          vectors::sums_of(metric, {Bytes(unaligned).subspan(1), a.corpus().element}, {b[0], b.corpus().element})
              .distance(metric);
      const double expected =
          vectors::reference::distance(metric, {a[0], a.corpus().element}, {b[0], b.corpus().element});
      RC_ASSERT(found == expected || (std::isnan(found) && std::isnan(expected)));
    }
  });
}

INSTANTIATE_ON_RUNNERS(FloatSearches, all_runners());

// Stored jobs depend on these cuts. Ten rows have 9, 8, ... pairs, so the 15th of 45 is in row 1 and the 30th ends
// row 3.
TEST(FloatParts, AreWholeRowsWithEqualSharesOfThePairs) {
  const Vectors ten = Random(1).float_vectors(10, 1);
  const auto pairs = vectors::Search::within({}, ten.corpus());
  EXPECT_EQ(pairs.parts(3).rows_of(1), (Range{1, 4}));
  const auto neighbors = vectors::Search::within({.goal = Goal::neighbors}, ten.corpus());
  EXPECT_EQ(neighbors.parts(3).rows_of(1), (Range{3, 6}));
}

class LargeFloatSearches : public FloatSearches {};

TEST_P(LargeFloatSearches, ManyStripsAndSlabs) {
  Maker maker(1, 24, Flavor::even);
  FloatQuestion question{.corpus = maker.make(1100), .against = maker.make(5000), .options = {.k = 10}};
  question.options.goal = Goal::neighbors;
  for (const Metric metric : kMetrics) {
    question.options.metric = metric;
    EXPECT_TRUE(agrees(question));
  }
  const vectors::Cuts small = own_cuts(question.search(), 500'000);
  EXPECT_TRUE(!on_gpu() || small.slab_columns < 2000);
  EXPECT_LT(small.strip_rows, 1100);
  EXPECT_TRUE(agrees(question, small));
  question = {.corpus = *question.against, .against = std::nullopt, .options = {.max_distance = 0.4}};
  EXPECT_TRUE(agrees(question, own_cuts(question.search(), 500'000)));
}

TEST_P(LargeFloatSearches, TheMostDimensions) {
  for (const Flavor flavor : {Flavor::rounds_one_way, Flavor::clusters}) {
    FloatQuestion question{.corpus = Maker(2, vectors::kMaxDimensions, flavor).make(10),
                           .against = std::nullopt,
                           .options = {.goal = Goal::neighbors, .k = 2}};
    for (const Metric metric : kMetrics) {
      question.options.metric = metric;
      EXPECT_TRUE(agrees(question));
    }
  }
}

INSTANTIATE_ON_RUNNERS(LargeFloatSearches, fastest_runners());

}  // namespace
}  // namespace minima::testing
