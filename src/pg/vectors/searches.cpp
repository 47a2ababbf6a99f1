// vector_neighbors, vector_pairs and vector_groups.
#include "pg/vectors/searches.hpp"

#include <cmath>
#include <optional>

#include "core/slices/operation.hpp"
#include "core/vectors/operation.hpp"
#include "pg/vectors/column.hpp"
#include "pg/vectors/hash_column.hpp"

namespace minima::pg {
namespace {

using vectors::Goal;

// Only a negated inner product can be below 0. A cosine distance over 2 was probably meant as a number of bits.
double max_distance_of(const Arguments& arguments, std::optional<vectors::Metric> metric) {
  const double given = arguments.is_null("max_distance") ? 0 : arguments.float8("max_distance");
  if (metric == vectors::Metric::cosine && given > 2 && std::isfinite(given)) {
    throw Error(Failure::bad_argument, fmt::format("a cosine distance is at most 2, but max_distance is {}", given),
                "For hashes, pass metric => 'hamming'. For no threshold, pass 'infinity'.");
  }
  return metric == vectors::Metric::inner_product && given < 0 ? given : arguments.limit("max_distance");
}

class VectorSearch : public Search {
 public:
  std::optional<Row> next() final {
    if (goal_ == Goal::groups) return next_member();
    const std::optional<vectors::Match> match = next_pair();
    if (!match) return std::nullopt;
    if (goal_ == Goal::pairs) return Row{a().at(match->a), b().at(match->b), match->distance};
    return Row{a().at(match->a), b().at(match->b), next_rank(match->a), match->distance};
  }

 protected:
  template <Plain Options>
  VectorSearch(const Invocation& invocation, Goal goal, const Operation& operation, const Options& options,
               DataColumn& data)
      : Search(invocation, operation, options, data), goal_(goal) {}

 private:
  virtual std::optional<vectors::Match> next_pair() = 0;

  Goal goal_;
};

class FloatSearch final : public VectorSearch {
 public:
  FloatSearch(const Invocation& invocation, const vectors::Options& options, FloatColumn& data)
      : VectorSearch(invocation, options.goal, vectors::kOperation, options, data) {}

 private:
  std::optional<vectors::Match> next_pair() override { return call().next<vectors::Match>(); }
};

// Runs as a slice search in which each hash is one slice, and so gets that search's filters, joins and bit products.
class HashSearch final : public VectorSearch {
 public:
  HashSearch(const Invocation& invocation, const vectors::Options& options, HashColumn& data)
      : VectorSearch(invocation, options.goal, slices::kOperation, as_slices(options), data),
        size_bytes_(static_cast<double>(data.size_bytes())) {}

 private:
  static slices::Options as_slices(const vectors::Options& options) {
    const slices::Goal unless_pairs = options.goal == Goal::groups ? slices::Goal::groups : slices::Goal::neighbors;
    return {.goal = options.goal == Goal::pairs ? slices::Goal::pairs : unless_pairs,
            .metric = slices::Metric::hamming,
            .max_distance = options.max_distance,
            .k = options.k,
            .held = options.held,
            .whole_vectors = true};
  }

  // The slice search reports the mean number of differing bits per byte. That was rounded only once, so multiplying by
  // the length and rounding gives the exact count.
  std::optional<vectors::Match> next_pair() override {
    const std::optional<slices::Match> match = call().next<slices::Match>();
    if (!match) return std::nullopt;
    return vectors::Match{.distance = std::round(match->distance * size_bytes_), .a = match->a, .b = match->b};
  }

  double size_bytes_;
};

bool is_against_integers(const Arguments& arguments) {
  bool found = false;
  const auto look = [&](std::span<const Column> columns) { found = columns.size() > 1 && columns[1].type == INT4OID; };
  if (!arguments.is_null("against")) read_query("against", arguments.text("against"), {.begin = look, .row = nullptr});
  return found;
}

}  // namespace

std::unique_ptr<Search> open_vector_search(const Invocation& invocation, Goal goal) {
  const Arguments& arguments = *invocation.arguments;
  const std::optional<vectors::Metric> metric = vectors::metric_named(arguments.word("metric"));
  vectors::Options options{
      .goal = goal, .max_distance = max_distance_of(arguments, metric), .held = invocation.runs_in_parts};
  if (goal == Goal::neighbors) options.k = arguments.int_from(1, "k");
  if (!metric) {
    HashColumn hashes(is_against_integers(arguments));
    return std::make_unique<HashSearch>(invocation, options, hashes);
  }
  options.metric = *metric;
  FloatColumn floats(*metric);
  return std::make_unique<FloatSearch>(invocation, options, floats);
}

MINIMA_FUNCTION(vector_neighbors) { return return_search(fcinfo, "vector_neighbors", open_vectors<Goal::neighbors>); }
MINIMA_FUNCTION(vector_pairs) { return return_search(fcinfo, "vector_pairs", open_vectors<Goal::pairs>); }
MINIMA_FUNCTION(vector_groups) { return return_search(fcinfo, "vector_groups", open_vectors<Goal::groups>); }

}  // namespace minima::pg
