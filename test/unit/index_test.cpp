// The engine's side of an index, on every instruction set and the GPU.
#include <algorithm>
#include <cmath>
#include <future>
#include <map>

#include "core/index/operations.hpp"
#include "core/slices/reference.hpp"
#include "core/vectors/reference.hpp"
#include "kernels/index/operation.hpp"
#include "support/vectors.hpp"
#include "unit/properties.hpp"
#include "unit/runners.hpp"

namespace minima::testing {
namespace {

using index::Measure;

// A row's TID is its position.
class IndexCopies : public OnRunner {
 protected:
  void begin_anew() {
    ++identity_.file;
    rows_.clear();
    start_ = end_ = 0;
  }

  // Adds the values, and removes some earlier rows by either means.
  void update(const Vectors& values, std::size_t dimensions, Random& random) {
    const auto input = std::make_shared<InputBuffer>();
    const std::uint64_t from = end_;
    std::vector<std::uint64_t> removed;
    start_ = random.between(0, 5) == 0 ? std::min(end_, start_ + random.between(0, 30)) : start_;
    std::erase_if(rows_, [&](const auto& row) {
      if (random.between(0, 9) == 0) removed.push_back(row.first);
      return row.first < start_ || (!removed.empty() && removed.back() == row.first);
    });
    CorpusWriter writer(*input, "values");
    std::vector<index::Row> rows;
    for (std::uint32_t i = 0; i < values.size(); ++i, ++end_) {
      writer.add(values[i]);
      rows.push_back({.position = end_, .tid = end_ & 0xffffffff});
      rows_[end_] = {values[i].begin(), values[i].end()};
    }
    writer.finish({}, dimensions > 0 ? Element::float32 : Element::uint8);
    input->add_array<index::Row>(rows);
    input->add_array<index::Row>({});
    input->add_value(index::Cursor{.position = from, .block = 1});
    input->add_array<std::uint64_t>(removed);
    input->add_value(index::Increment{.name = {},
                                      .identity = identity_,
                                      .from = {from, 0},
                                      .to = {end_, 0},
                                      .log_start = start_,
                                      .reaches_log_end = true,
                                      .dimensions = static_cast<std::uint32_t>(dimensions)});
    Context context = this->context();
    context.input_owner = input;
    index::kUpdateOperation.prepare(input->finish(), context).finish();
    RC_ASSERT(
        records_of<index::Standing>(*index::kUpdateOperation.start_on_cpu(input->finish(), context)).at(0).serves ==
        end_);
  }

  // The result runs the lookup on the copy as it is now.
  std::function<std::vector<std::uint64_t>()> prepare(const index::Question& question, Bytes value) {
    const auto buffer = std::make_shared<InputBuffer>();
    buffer->add_value(index::Request{.name = {}, .identity = identity_, .log_end = end_, .question = question});
    buffer->add_array(value);
    Context context = this->context();
    index::kLookupOperation.prepare(buffer->finish(), context).finish();
    return [=, this] {
      if constexpr (gpu::kBuiltWithCuda) {
        if (on_gpu() && has_gpu()) return tids_of(*index::start_on_gpu(buffer->finish(), context));
      }
      return tids_of(*index::kLookupOperation.start_on_cpu(buffer->finish(), context));
    };
  }

  std::vector<std::uint64_t> look_up(const index::Question& question, Bytes value) {
    return prepare(question, value)();
  }

  // Some vectors underflow to zeros.
  [[nodiscard]] std::vector<std::uint64_t> in_order(const index::Question& question, Bytes value) const {
    return expected(INFINITY, [&](Bytes row) {
      const double distance = vectors::reference::distance(question.metric, {row}, {value});
      return std::isnan(distance) ? question.null_distance() : distance;
    });
  }

  // The rows up to that distance, nearest first.
  template <class Distance>
  std::vector<std::uint64_t> expected(double most, const Distance& distance) const {
    std::multimap<double, std::uint64_t> sorted;
    for (const auto& [position, value] : rows_) sorted.emplace(distance(value), position);
    std::vector<std::uint64_t> positions;
    for (auto row = sorted.begin(); row != sorted.upper_bound(most); ++row) positions.push_back(row->second);
    return positions;
  }

 private:
  std::vector<std::uint64_t> tids_of(Job& job) {
    std::vector<std::uint64_t> tids;
    for (const index::Found& found : records_of<index::Found>(job)) tids.push_back(found.row.tid);
    return tids;
  }

  index::Identity identity_{};
  std::uint64_t start_ = 0;
  std::uint64_t end_ = 0;
  std::map<std::uint64_t, Vector> rows_;
};

// Near one center, so that the codes' rounding is large beside the differences of the distances; and of any magnitude.
Vectors vectors_around(const std::vector<float>& center, float spread, int most_exponent, std::uint32_t count,
                       Random& random) {
  Vectors vectors;
  for (std::vector<float> vector = center; vectors.size() < count; vectors.add(bytes_of<float>(vector))) {
    const int exponent = most_exponent - (random.between(0, 99) == 0 ? static_cast<int>(random.between(0, 200)) : 0);
    std::ranges::transform(center, vector.begin(),
                           [&](float own) { return std::ldexp(own + (spread * random.real()), exponent); });
  }
  return vectors;
}

// More blocks than the first round opens, so that a bound which is too high shows as a wrong order.
TEST_P(IndexCopies, AgreeOnTheOrderOfFloatVectors) {
  check([&] {
    Random random(pick(0, 1'000'000));
    std::vector<float> center(*rc::gen::element(1U, 2U, 3U, pick(4, 40)));
    for (float& component : center) component = random.real();
    const float spread = *rc::gen::element(1.0F, 0.05F, 0.001F);
    const int exponent = *rc::gen::element(0, 0, 126, 63, -70, -135);
    begin_anew();
    for (const std::uint32_t count : {pick(0, 2500), pick(0, 1000), pick(0, 3)})
      update(vectors_around(center, spread, exponent, count, random), center.size(), random);
    const Vectors value = vectors_around(center, 1, *rc::gen::element(exponent, exponent, 0, -200), 1, random);
    const index::Question question{.measure = Measure::floats,
                                   .is_ordered = true,
                                   .nulls_first = pick(0, 1) == 0,
                                   .metric = static_cast<vectors::Metric>(pick(0, 3))};
    set_batch_records(pick(1, 1000));
    require(same("rows", look_up(question, value[0]), in_order(question, value[0])));
  });
}

class LargeIndexCopies : public IndexCopies {};

// The GPU lists only the lowest of so many blocks at first.
TEST_P(LargeIndexCopies, AgreeWhoeverSharesAPass) {
  Random random(1);
  std::vector<float> center(21);
  for (float& component : center) component = random.real();
  std::vector<std::pair<std::function<std::vector<std::uint64_t>()>, std::vector<std::uint64_t>>> lookups;
  begin_anew();
  for (const std::uint32_t count : {20'000U, 3000U, 1U, 700U, 33U}) {
    update(vectors_around(center, count == 3000 ? 0 : 0.5F, 0, count, random), center.size(), random);
    for (std::uint32_t i = 0; i < 10; ++i) {
      const index::Question question{
          .measure = Measure::floats, .is_ordered = true, .metric = static_cast<vectors::Metric>(i < 7 ? 0 : i - 6)};
      const Vectors value = vectors_around(center, i == 0 ? 0 : 1, i == 1 ? 126 : 0, 1, random);
      lookups.emplace_back(prepare(question, value[0]), in_order(question, value[0]));
    }
  }
  std::vector<std::future<std::vector<std::uint64_t>>> found;
  found.reserve(lookups.size());
  for (const auto& [run, rows] : lookups) found.push_back(std::async(std::launch::async, run));
  for (std::size_t i = 0; i < lookups.size(); ++i) EXPECT_TRUE(same("rows", found[i].get(), lookups[i].second)) << i;
}

// The near rows repeat in step with the threads that list them, and so overfill the list.
TEST_P(LargeIndexCopies, AgreeOnRowsThatRepeat) {
  Random random(2);
  const Vectors once = random.float_vectors(1 << 15, 5);
  Vectors thrice;
  for (std::uint32_t i = 0; i < 3 * once.size(); ++i) thrice.add(once[i % once.size()]);
  begin_anew();
  update(thrice, 5, random);
  const index::Question question{.measure = Measure::floats, .is_ordered = true, .metric = vectors::Metric::l2};
  EXPECT_TRUE(same("rows", look_up(question, once[7]), in_order(question, once[7])));
}

TEST_P(IndexCopies, AgreeOnSlicesAfterEachUpdate) {
  check([&] {
    Random random(pick(0, 1'000'000));
    index::Question question{.is_ordered = pick(0, 1) == 0,
                             .slices = {.slicing = {4 * pick(1, 6), 4},
                                        .metric = static_cast<slices::Metric>(pick(0, 1)),
                                        .seeded = pick(0, 1) == 0}};
    if (!question.is_ordered) question.slices.max_distance = question.slices.metric == slices::Metric::l1 ? 40 : 1.5;
    begin_anew();
    for (std::uint32_t updates = pick(1, 5); updates > 0; --updates) {
      update(random.vectors(pick(0, 12), 1, 70, 2), 0, random);
      const Vector value = random.vector(pick(1, 70), 2);
      require(same("rows", look_up(question, value), expected(question.slices.max_distance, [&](Bytes row) {
                     const auto match = slices::reference::closest_slices(value, row, question.slices);
                     return match ? match->distance : INFINITY;
                   })));
    }
  });
}

INSTANTIATE_ON_RUNNERS(IndexCopies, all_runners());
INSTANTIATE_ON_RUNNERS(LargeIndexCopies, fastest_runners());

}  // namespace
}  // namespace minima::testing
