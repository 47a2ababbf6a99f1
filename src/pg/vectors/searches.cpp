// vector_neighbors and vector_pairs.
#include <memory>
#include <optional>

#include "core/vectors/operation.hpp"
#include "core/vectors/search.hpp"
#include "pg/arguments.hpp"
#include "pg/call.hpp"
#include "pg/rows.hpp"
#include "pg/vectors/column.hpp"

namespace minima::pg {
namespace {

using vectors::Goal;

// Only a negated inner product can be below 0.
double max_distance_at(const Arguments& arguments, int position, vectors::Metric metric) {
  if (metric == vectors::Metric::inner_product && !arguments.is_null(position) && arguments.float8(position) < 0) {
    return arguments.float8(position);
  }
  return arguments.limit(position, "max_distance");
}

class MatchRows final : public RowSource {
 public:
  MatchRows(const char* function, const vectors::Options& options, const CorpusQueries& queries)
      : call_(function), goal_(options.goal) {
    call_.input().add_value(options);
    corpora_ = Corpora(queries, call_.input(), FloatColumn());
    call_.start(vectors::kOperation);
  }

  std::optional<Row> next() override {
    const auto match = call_.next<vectors::Match>();
    if (!match) return std::nullopt;
    const std::int64_t a = corpora_.a().at(match->a);
    const std::int64_t b = corpora_.b().at(match->b);
    return goal_ == Goal::pairs ? Row{a, b, match->distance} : Row{a, b, ranks_.next(match->a), match->distance};
  }

 private:
  Call call_;
  Goal goal_;
  Corpora corpora_;
  Ranks ranks_;
};

}  // namespace

MINIMA_FUNCTION(vector_neighbors) {
  return return_rows(fcinfo, [&]() -> std::unique_ptr<RowSource> {
    const Arguments arguments(fcinfo);
    if (arguments.any_null({0, 1, 2})) return nullptr;
    const vectors::Metric metric = vectors::metric_named(arguments.word(2));
    const vectors::Options options{.goal = Goal::neighbors,
                                   .metric = metric,
                                   .max_distance = max_distance_at(arguments, 3, metric),
                                   .k = arguments.int_from(1, 1, "k")};
    return std::make_unique<MatchRows>("vector_neighbors", options,
                                       CorpusQueries{arguments.text(0), arguments.text_if_given(4)});
  });
}

MINIMA_FUNCTION(vector_pairs) {
  return return_rows(fcinfo, [&]() -> std::unique_ptr<RowSource> {
    const Arguments arguments(fcinfo);
    if (arguments.any_null({0, 1, 2})) return nullptr;
    const vectors::Metric metric = vectors::metric_named(arguments.word(2));
    const vectors::Options options{
        .goal = Goal::pairs, .metric = metric, .max_distance = max_distance_at(arguments, 1, metric)};
    return std::make_unique<MatchRows>("vector_pairs", options,
                                       CorpusQueries{arguments.text(0), arguments.text_if_given(3)});
  });
}

}  // namespace minima::pg
