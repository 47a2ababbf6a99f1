// The engine's side of an index, on every instruction set and the GPU.
#include <algorithm>
#include <bit>
#include <cmath>
#include <future>
#include <map>
#include <numeric>

#include "core/index/copy.hpp"
#include "core/index/operations.hpp"
#include "core/slices/reference.hpp"
#include "core/vectors/reference.hpp"
#include "kernels/index/operation.hpp"
#include "support/vectors.hpp"
#include "unit/awkward_vectors.hpp"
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

  std::shared_ptr<index::Copy> copy() { return context().residents->find<index::Copy>(index::Copy::key_of({})); }
  std::uint64_t bytes_of_codes() { return copy()->describe().host_bytes - copy()->size_bytes(); }

  using Start = std::function<std::unique_ptr<Job>()>;

  // The result starts the lookup on the copy as it is now.
  Start prepare(const index::Question& question, Bytes value, const std::vector<std::uint64_t>* mask = nullptr) {
    const auto buffer = std::make_shared<InputBuffer>();
    buffer->add_value(index::Request{.name = {}, .identity = identity_, .log_end = end_, .question = question});
    buffer->add_array(value);
    if (mask != nullptr) buffer->add_array<std::uint64_t>(*mask);
    return prepare(buffer);
  }

  // Each value's first rows, from one batch, must be those that `all_for(value)` begins with.
  template <class AllFor>
  void expect_batch(const index::Question& question, const Vectors& values, std::uint32_t wanted,
                    const AllFor& all_for) {
    const auto buffer = std::make_shared<InputBuffer>();
    buffer->add_value(index::Request{
        .name = {}, .identity = identity_, .log_end = end_, .question = question, .wanted_rows = wanted});
    for (std::uint32_t i = 0; i < values.size(); ++i) buffer->add_array(values[i]);
    buffer->add_array(Bytes());
    std::vector<std::vector<std::uint64_t>> found(values.size());
    std::vector<bool> has_ended(values.size());
    with_job(prepare(buffer), [&](Job& job) {
      for (const index::Answered& own : records_of<index::Answered>(job)) {
        if (own.is_end) has_ended.at(own.value) = true;
        if (!own.is_end) found.at(own.value).push_back(own.found.row.tid);
      }
    });
    for (std::uint32_t i = 0; i < values.size(); ++i) {
      std::vector<std::uint64_t> all = all_for(values[i]);
      if (all.size() != wanted) {
        EXPECT_EQ(has_ended[i], all.size() < wanted) << i;
      }
      all.resize(std::min<std::size_t>(all.size(), wanted));
      EXPECT_TRUE(same("rows", found[i], all)) << i;
    }
  }

  Start prepare(const std::shared_ptr<InputBuffer>& buffer) {
    Context context = this->context();
    index::kLookupOperation.prepare(buffer->finish(), context).finish();
    return [=] {
      if constexpr (gpu::kBuiltWithCuda) {
        if (on_gpu()) return index::start_on_gpu(buffer->finish(), context);
      }
      return index::kLookupOperation.start_on_cpu(buffer->finish(), context);
    };
  }

  // Each lookup has a seat of its own, as in the engine.
  template <class Use>
  static void with_job(const Start& start, const Use& use) {
    gpu::Seat seat(test_card());
    const auto taken = seat.take();
    use(*start());
  }

  std::vector<std::uint64_t> look_up(const index::Question& question, Bytes value,
                                     const std::vector<std::uint64_t>* mask = nullptr) {
    std::vector<std::uint64_t> tids;
    with_job(prepare(question, value, mask), [&](Job& job) { tids = tids_of(job); });
    return tids;
  }

  [[nodiscard]] std::vector<std::uint64_t> matching(const index::Question& question, Bytes value) const {
    return expected(question.slices.max_distance, [&](Bytes row) {
      const auto match = slices::reference::closest_slices(value, row, question.slices);
      return match ? match->distance : INFINITY;
    });
  }

  [[nodiscard]] Bytes row_at(std::uint64_t position) const { return rows_.at(position); }

  static double float_key(const index::Question& question, Bytes row, Bytes value) {
    return question.key_of(vectors::reference::distance(question.metric, {row}, {value}));
  }

  [[nodiscard]] std::vector<std::uint64_t> in_order(const index::Question& question, Bytes value) const {
    return expected(INFINITY, [&](Bytes row) { return float_key(question, row, value); });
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

  std::vector<std::uint64_t> tids_of(Job& job) {
    std::vector<std::uint64_t> tids;
    for (const index::Found& found : records_of<index::Found>(job)) tids.push_back(found.row.tid);
    return tids;
  }

 private:
  index::Identity identity_{};
  std::uint64_t start_ = 0;
  std::uint64_t end_ = 0;
  std::map<std::uint64_t, Vector> rows_;
};

// Each update's rows lie around another center than that of the codes. There are more blocks than the first round
// opens, so that a bound which is too high shows as a wrong order.
TEST_P(IndexCopies, AgreeOnTheOrderOfFloatVectors) {
  check([&] {
    Random random(pick(0, 1'000'000));
    const std::uint32_t dimensions = *rc::gen::element(1U, 2U, 3U, pick(4, 32), pick(33, 70));
    begin_anew();
    Vectors values = awkward_vectors(1, dimensions, random);
    for (const std::uint32_t count : {pick(0, 2500), pick(0, 1200), pick(0, 3)}) {
      const Vectors rows = awkward_vectors(count, dimensions, random);
      update(rows, dimensions, random);
      if (count > 0) values.add(rows[count / 2]);
    }
    const Bytes value = values[pick(0, values.size() - 1)];
    const index::Question question{
        .measure = Measure::floats, .metric = static_cast<vectors::Metric>(pick(0, 3)), .nans_first = pick(0, 1) == 0};
    set_batch_records(pick(1, 1000));
    const std::vector<std::uint64_t> all = in_order(question, value);
    require(same("rows", look_up(question, value), all));
    if (all.empty()) return;

    // TID 0 would stand for its whole page.
    std::vector<std::uint64_t> masked;
    const std::uint32_t stride = *rc::gen::element(2U, 99U);
    std::ranges::copy_if(all, std::back_inserter(masked), [&](std::uint64_t tid) { return tid % stride == 1; });
    std::vector<std::uint64_t> mask = masked;
    std::ranges::sort(mask);
    require(same("masked rows", look_up(question, value, &mask), masked));

    // Between the keys of two of its rows.
    index::Question within = question;
    const auto key_of = [&](std::uint64_t position) { return float_key(question, row_at(position), value); };
    const std::uint32_t last = pick(0, static_cast<std::uint32_t>(all.size()) - 1);
    within.keys = {.least = key_of(all[pick(0, last)]), .most = key_of(all[last])};
    within.keeps_nans = pick(0, 1) == 0;
    std::vector<std::uint64_t> wanted;
    std::ranges::copy_if(all, std::back_inserter(wanted), [&](std::uint64_t position) {
      const double key = key_of(position);
      return std::abs(key) == index::Question::kNanKey ? within.keeps_nans
                                                       : key >= within.keys.least && key <= within.keys.most;
    });
    RC_PRE(within.keys.most >= -index::Question::kInfiniteKey);
    require(same("rows within", look_up(within, value), wanted));
  });
}

class LargeIndexCopies : public IndexCopies {
 protected:
  // Runs them all at once. Every fifth is abandoned after its first step.
  void expect_together(const std::vector<std::pair<Start, std::vector<std::uint64_t>>>& lookups) {
    std::vector<std::future<void>> threads;
    threads.reserve(lookups.size());
    for (const auto& lookup : lookups) {
      threads.push_back(std::async(std::launch::async, [&, number = threads.size()] {
        std::vector<std::uint8_t> out(sizeof(index::Found));
        if (number % 5 == 0) with_job(lookup.first, [&](Job& job) { job.step(out); });
        with_job(lookup.first, [&](Job& job) { EXPECT_TRUE(same("rows", tids_of(job), lookup.second)) << number; });
      }));
    }
    for (auto& thread : threads) thread.get();
  }
};

// The GPU lists the lowest of so many blocks in two rounds, and then gives the rest.
TEST_P(LargeIndexCopies, AgreeWhoeverSharesAPass) {
  constexpr std::uint32_t kDimensions = 37;
  Random random(1);
  std::vector<std::pair<Start, std::vector<std::uint64_t>>> lookups;
  begin_anew();
  for (const std::uint32_t count : {170'000U, 3000U, 1U, 700U, 33U}) {
    update(count > 3000 ? random.float_vectors(count, kDimensions) : awkward_vectors(count, kDimensions, random),
           kDimensions, random);
    for (std::uint32_t i = 0; i < (count == 1 ? 4U : 2U); ++i) {
      const index::Question question{.measure = Measure::floats,
                                     .metric = static_cast<vectors::Metric>(lookups.size() % 4)};
      const Vectors value = i == 1 ? awkward_vectors(1, kDimensions, random) : random.float_vectors(1, kDimensions);
      lookups.emplace_back(prepare(question, value[0]), in_order(question, value[0]));
      for (int again = 0; count == 1 && again < 11; ++again) lookups.push_back(lookups.back());
    }
  }
  expect_together(lookups);
}

// So many components get codes on axes, which the second update's rows do not fit. Then the codes are made finer
// twice.
TEST_P(LargeIndexCopies, AgreeAsTheirCodesChange) {
  constexpr std::uint32_t kDimensions = 1024;
  Random random(3);
  begin_anew();
  const Vectors usual = vectors_in_span(66'000, kDimensions, 4, random);
  update(usual, kDimensions, random);
  update(vectors_in_span(1100, kDimensions, 6, random), kDimensions, random);
  update(awkward_vectors(1100, kDimensions, random), kDimensions, random);
  std::vector<std::uint64_t> sizes;
  for (const auto metric : {vectors::Metric::cosine, vectors::Metric::l2, vectors::Metric::l1}) {
    const index::Question question{.measure = Measure::floats, .metric = metric};
    EXPECT_TRUE(same("rows", look_up(question, usual[5]), in_order(question, usual[5])));
    sizes.push_back(bytes_of_codes());
  }
  if (on_gpu()) return;
  EXPECT_LT(sizes[1], usual.size() * kDimensions / 10);
  EXPECT_GT(sizes[2], usual.size() * kDimensions / 2);
  EXPECT_LT(sizes[2], usual.size() * kDimensions * 3 / 5);
  const index::Question question{.measure = Measure::floats};
  std::vector<std::uint64_t> nearest = in_order(question, usual[7]);
  Vectors batch;
  while (batch.size() < 64) batch.add(usual[7]);
  expect_batch(question, batch, 5, [&](Bytes /*value*/) { return nearest; });
  EXPECT_GT(bytes_of_codes(), usual.size() * kDimensions * 3 / 2);
  copy()->sharing().fineness = index::Fineness::eight_bits;
  EXPECT_TRUE(same("rows", look_up(question, usual[6]), in_order(question, usual[6])));
  EXPECT_GT(bytes_of_codes(), usual.size() * kDimensions);
  EXPECT_LT(bytes_of_codes(), usual.size() * kDimensions * 6 / 5);
}

// More values than share one pass, and for the last case more rows than the GPU's first list has.
TEST_P(LargeIndexCopies, AgreeInBatches) {
  Random random(2);
  begin_anew();
  for (const std::uint32_t count : {20'000U, 700U, 33U}) update(random.float_vectors(count, 9), 9, random);
  for (const auto& [metric, wanted] : {std::pair(0, 1U), {1, 12U}, {2, 12U}, {3, 900U}}) {
    const index::Question question{.measure = Measure::floats, .metric = static_cast<vectors::Metric>(metric)};
    expect_batch(question, awkward_vectors(39, 9, random), wanted,
                 [&](Bytes value) { return in_order(question, value); });
  }
  begin_anew();
  for (const std::uint32_t count : {500U, 30U}) update(random.vectors(count, 1, 90, 2), 0, random);
  const index::Question question{.slices = {.slicing = {16, 4}, .max_distance = 20}, .keeps_nulls = false};
  expect_batch(question, random.vectors(39, 1, 70, 2), 100, [&](Bytes value) { return matching(question, value); });
}

// A lookup may be given the rows of a later version, so all of these have the same.
TEST_P(LargeIndexCopies, AgreeWhoeverSharesASearch) {
  Random random(1);
  begin_anew();
  for (const std::uint32_t count : {2000U, 300U}) update(random.vectors(count, 1, 90, 2), 0, random);
  std::vector<std::pair<Start, std::vector<std::uint64_t>>> lookups;
  for (std::uint32_t i = 0; i < 80; ++i) {
    const index::Question question{.slices = {.slicing = {16, 4}, .max_distance = i % 8 == 0 ? 20.0 : 40.0},
                                   .keeps_nulls = false};
    const Vector value = random.vector(random.between(1, 70), 2);
    lookups.emplace_back(prepare(question, value), matching(question, value));
  }
  expect_together(lookups);
}

// Past some thousand rows, the rest come in the order of the log.
TEST_P(LargeIndexCopies, AgreeOnAWideRadiusInAnyOrder) {
  Random random(5);
  begin_anew();
  update(random.float_vectors(200'000, 5), 5, random);
  update(awkward_vectors(700, 5, random), 5, random);
  const Vectors value = random.float_vectors(1, 5);
  for (const double radius : {0.2, 0.9, 2.0}) {
    const index::Question question{
        .measure = Measure::floats, .is_ordered = false, .keys = {.most = radius}, .keeps_nans = false};
    std::vector<std::uint64_t> found = look_up(question, value[0]);
    std::vector<std::uint64_t> wanted = expected(radius, [&](Bytes row) { return float_key(question, row, value[0]); });
    EXPECT_GT(wanted.size(), 5000);
    std::ranges::sort(found);
    std::ranges::sort(wanted);
    EXPECT_TRUE(same("rows", found, wanted)) << radius;
  }
}

// Each value has rows at every distance up to past the radius, with their differing bits spread as evenly over the
// pieces as can be, or at random. A third of the rows share their first bytes, which overfills those lists.
TEST_P(LargeIndexCopies, AgreeOnHashesWithinARadius) {
  Random random(4);
  for (const auto& [bytes, radius] : {std::pair(4U, 3U), {8, 0}, {8, 6}, {8, 11}, {9, 7}, {32, 31}, {32, 100}}) {
    const Vectors values = random.vectors(6, bytes, bytes);
    Vectors rows;
    while (rows.size() < 70'000) {
      const std::uint32_t number = rows.size();
      Vector row = random.vector(bytes);
      if (number % 3 == 1) std::copy_n(values[0].begin(), 2, row.begin());
      if (number % 3 == 0 && number < 9000) {
        std::ranges::copy(values[number / 3 % values.size()], row.begin());
        const std::uint32_t first = random.between(0, bytes);
        for (std::uint32_t i = random.between(radius / 2, radius + 2); i-- > 0;) {
          const std::uint32_t bit = number % 2 == 0 ? random.between(0, (8 * bytes) - 1)
                                                    : ((first + i) % (bytes / 2) * 16) + (i / (bytes / 2));
          row[bit / 8] ^= static_cast<std::uint8_t>(1U << (bit % 8));
        }
      }
      rows.add(row);
    }
    begin_anew();
    update(rows, 0, random);
    update(values, 0, random);
    for (std::uint32_t i = 0; i < values.size(); ++i) {
      const index::Question question{.measure = Measure::hamming, .keys = {.most = radius + 0.5}};
      const auto bits = [&](Bytes row) {
        return std::transform_reduce(row.begin(), row.end(), values[i].begin(), 0.0, std::plus(),
                                     [](std::uint32_t a, std::uint32_t b) { return std::popcount(a ^ b); });
      };
      EXPECT_TRUE(same("rows", look_up(question, values[i]), expected(radius, bits))) << bytes << " " << radius;
    }
    EXPECT_EQ(bytes_of_codes() > 0, radius < 100);
  }
}

// The near rows repeat in step with the threads that list them, and so overfill the list.
TEST_P(LargeIndexCopies, AgreeOnRowsThatRepeat) {
  Random random(2);
  const Vectors once = random.float_vectors(1 << 18, 2);
  Vectors thrice;
  for (std::uint32_t i = 0; i < 3 * once.size(); ++i) thrice.add(once[i % once.size()]);
  begin_anew();
  update(thrice, 2, random);
  const index::Question question{.measure = Measure::floats, .metric = vectors::Metric::l2};
  EXPECT_TRUE(same("rows", look_up(question, once[7]), in_order(question, once[7])));
}

TEST_P(IndexCopies, AgreeOnSlicesAfterEachUpdate) {
  check([&] {
    Random random(pick(0, 1'000'000));
    index::Question question{.slices = {.slicing = {4 * pick(1, 6), 4},
                                        .metric = static_cast<slices::Metric>(pick(0, 1)),
                                        .seeded = pick(0, 1) == 0},
                             .keeps_nulls = pick(0, 1) == 0};
    if (!question.keeps_nulls) question.slices.max_distance = question.slices.metric == slices::Metric::l1 ? 40 : 1.5;
    begin_anew();
    for (std::uint32_t updates = pick(1, 5); updates > 0; --updates) {
      update(random.vectors(pick(0, 12), 1, 70, 2), 0, random);
      const Vector value = random.vector(pick(1, 70), 2);
      require(same("rows", look_up(question, value), matching(question, value)));
    }
  });
}

INSTANTIATE_ON_RUNNERS(IndexCopies, all_runners());
INSTANTIATE_ON_RUNNERS(LargeIndexCopies, fastest_runners());

}  // namespace
}  // namespace minima::testing
