// Random questions on every instruction set and the GPU.
#include <algorithm>

#include "core/slices/reference.hpp"
#include "unit/properties.hpp"
#include "unit/slices_devices.hpp"

namespace minima::testing {
namespace {

using slices::Match;

Question any_question() {
  Random random(pick(0, 1'000'000));
  const std::uint32_t size = *rc::gen::element(pick(1, 9), pick(1, 80), pick(250, 270));
  const std::uint32_t shift = *rc::gen::element(size, pick(1, 4), pick(1, 2 * size));
  const std::uint32_t longest = size + (shift * pick(0, 20)) + pick(0, shift);
  const std::uint32_t shortest = *rc::gen::element(1U, size, longest);
  const std::uint32_t values = *rc::gen::element(1U, 2U, 3U, 256U, 256U);

  Question question{.corpus = random.vectors(pick(0, 40), shortest, longest, values),
                    .options = {.slicing = {.size_bytes = size, .shift_bytes = shift},
                                .k = *rc::gen::element(1U, pick(2, 12), 1000U)}};
  if (*rc::gen::arbitrary<bool>()) question.against = random.vectors(pick(0, 40), shortest, longest, values);
  if (*rc::gen::arbitrary<bool>()) {  // a distance that occurs, since the threshold is inclusive
    const std::vector<Match> all = reference_pairs(question);
    if (!all.empty()) question.options.max_distance = (*rc::gen::elementOf(all)).distance;
  }
  return question;
}

class SliceProperties : public SlicesOnDevice {
 protected:
  void assert_agreement(const Question& question) { require(agrees_with_reference(question)); }
};

TEST_P(SliceProperties, AgreesWithTheReference) {
  check([&] { assert_agreement(any_question()); });
}

TEST_P(SliceProperties, AgreesThroughTilesAlone) {
  tuning().direct_cost = 1e6;
  tuning().step_cost = 1e30;
  check([&] { assert_agreement(any_question()); });
}

TEST_P(SliceProperties, AgreesThroughTheDirectMethodAlone) {
  tuning().packing_cost = 1e9;
  check([&] { assert_agreement(any_question()); });
}

TEST_P(SliceProperties, AgreesHoweverTheWorkIsCut) {
  check([&] {
    const Question question = any_question();
    tuning() = {.step_cost = (question.options.slicing.size_bytes + 32.0) * *rc::gen::element(100, 1000, 100'000),
                .max_side = pick(1, 50),
                .tile_rows = 1,
                .tile_columns = 1,
                .packing_cost = 0,
                .direct_cost = *rc::gen::element(0.5, 2.0)};
    set_batch_records(pick(1, 100));
    assert_agreement(question);
  });
}

TEST_P(SliceProperties, PartsTogetherAreTheWhole) {
  check([&] {
    Question question = any_question();
    const std::vector<Match> expected = reference_pairs(question);
    const bool within = !question.against;
    std::vector<Match> all;
    slices::Options& options = question.options;
    options.parts = pick(1, 9);
    for (options.part = 0; options.part < options.parts; ++options.part) {
      const std::vector<Match> some = pairs(question);
      RC_ASSERT(neighbors(question) == slices::reference::neighbors(some, options.k, within));
      all.insert(all.end(), some.begin(), some.end());
    }
    RC_ASSERT(by_pair(all) == expected);
  });
}

INSTANTIATE_ON_RUNNERS(SliceProperties, all_runners());

}  // namespace
}  // namespace minima::testing
