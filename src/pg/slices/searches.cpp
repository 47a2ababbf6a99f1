// slice_pairs, slice_neighbors and slice_matrix.
#include <memory>
#include <optional>

#include "core/slices/operation.hpp"
#include "core/slices/search.hpp"
#include "pg/call.hpp"
#include "pg/slices/terms.hpp"

namespace minima::pg {
namespace {

using slices::Goal;
using slices::Match;

struct Question {
  CorpusQueries queries;
  slices::Options options;
};

// All three functions start with query, size and shift.
Question question_of(const Arguments& arguments, Goal goal) {
  return {.queries = {.query = arguments.text(0), .against = {}}, .options = {.goal = goal, .slicing = slicing_at(arguments, 1)}};
}

// Takes max_distance, against, part and parts, from this position on.
void narrow(Question& question, const Arguments& arguments, int position) {
  slices::Options& options = question.options;
  options.max_distance = arguments.limit(position, "max_distance");
  question.queries.against = arguments.text_if_given(position + 1);
  options.part = arguments.int_from(0, position + 2, "part");
  options.parts = arguments.int_from(1, position + 3, "parts");
  if (options.part >= options.parts) {
    throw Error(Failure::bad_argument,
                fmt::format("part must be below parts ({}), not {}", options.parts, options.part),
                "Parts count from 0.");
  }
}

class SearchRows : public RowSource {
 public:
  SearchRows(const char* function, const Question& question) : call_(function) {
    call_.input().add_value(question.options);
    corpora_ = Corpora(question.queries, call_.input());
    call_.start(slices::kOperation);
  }

 protected:
  Call& call() { return call_; }
  [[nodiscard]] const Ids& a() const { return corpora_.a(); }
  [[nodiscard]] const Ids& b() const { return corpora_.b(); }

 private:
  Call call_;
  Corpora corpora_;
};

class PairRows final : public SearchRows {
 public:
  explicit PairRows(const Question& question) : SearchRows("slice_pairs", question) {}

  std::optional<Row> next() override {
    const auto match = call().next<Match>();
    if (!match) return std::nullopt;
    return pair_row(*match, a(), b());
  }
};

class NeighborRows final : public SearchRows {
 public:
  explicit NeighborRows(const Question& question) : SearchRows("slice_neighbors", question) {}

  std::optional<Row> next() override {
    const auto match = call().next<Match>();
    if (!match) return std::nullopt;
    return Row{a().at(match->a),
               b().at(match->b),
               ranks_.next(match->a),
               match->distance,
               offset_value(match->offset_a),
               offset_value(match->offset_b)};
  }

 private:
  Ranks ranks_;
};

class MatrixRows final : public SearchRows {
 public:
  explicit MatrixRows(const Question& question) : SearchRows("slice_matrix", question) {}

  std::optional<Row> next() override {
    if (row_ == a().size()) return std::nullopt;
    const NewArray<float> distances(a().size() - row_ - 1);
    call().fill(distances.elements);
    return Row{a().at(row_++), distances.array};
  }

 private:
  std::size_t row_ = 0;
};

}  // namespace

MINIMA_FUNCTION(slice_pairs) {
  return return_rows(fcinfo, [&]() -> std::unique_ptr<RowSource> {
    const Arguments arguments(fcinfo);
    if (arguments.any_null({0, 1, 2, 5, 6})) return nullptr;
    Question question = question_of(arguments, Goal::pairs);
    narrow(question, arguments, 3);
    return std::make_unique<PairRows>(question);
  });
}

MINIMA_FUNCTION(slice_neighbors) {
  return return_rows(fcinfo, [&]() -> std::unique_ptr<RowSource> {
    const Arguments arguments(fcinfo);
    if (arguments.any_null({0, 1, 2, 3, 6, 7})) return nullptr;
    Question question = question_of(arguments, Goal::neighbors);
    question.options.k = arguments.int_from(1, 3, "k");
    narrow(question, arguments, 4);
    return std::make_unique<NeighborRows>(question);
  });
}

MINIMA_FUNCTION(slice_matrix) {
  return return_rows(fcinfo, [&]() -> std::unique_ptr<RowSource> {
    const Arguments arguments(fcinfo);
    if (arguments.any_null({0, 1, 2})) return nullptr;
    return std::make_unique<MatrixRows>(question_of(arguments, Goal::matrix));
  });
}

}  // namespace minima::pg
