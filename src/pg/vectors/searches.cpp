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
double max_distance_of(const Arguments& arguments, vectors::Metric metric) {
  const double given = arguments.is_null("max_distance") ? 0 : arguments.float8("max_distance");
  return metric == vectors::Metric::inner_product && given < 0 ? given : arguments.limit("max_distance");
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

// NULL for an argument that is not `optional` gives no rows.
Datum return_matches(FunctionCallInfo fcinfo, const char* function, Goal goal,
                     std::initializer_list<Arguments::Name> optional) {
  return return_rows(fcinfo, [&]() -> std::unique_ptr<RowSource> {
    const Arguments arguments(fcinfo);
    if (arguments.any_null_but(optional)) return nullptr;
    const vectors::Metric metric = vectors::metric_named(arguments.word("metric"));
    vectors::Options options{.goal = goal, .metric = metric, .max_distance = max_distance_of(arguments, metric)};
    if (goal == Goal::neighbors) options.k = arguments.int_from(1, "k");
    return std::make_unique<MatchRows>(function, options,
                                       CorpusQueries{arguments.text("query"), arguments.text_if_given("against")});
  });
}

}  // namespace

MINIMA_FUNCTION(vector_neighbors) {
  return return_matches(fcinfo, "vector_neighbors", Goal::neighbors, {"max_distance", "against"});
}
MINIMA_FUNCTION(vector_pairs) { return return_matches(fcinfo, "vector_pairs", Goal::pairs, {"against"}); }

}  // namespace minima::pg
