// slice_pairs, slice_neighbors and slice_matrix.
#include <algorithm>
#include <memory>
#include <optional>
#include <string>

#include "core/slices/operation.hpp"
#include "core/slices/search.hpp"
#include "pg/call.hpp"
#include "pg/slices/terms.hpp"

namespace minima::pg {
namespace {

using slices::Goal;
using slices::Match;

struct Question {
  std::string query;
  std::optional<std::string> against;
  slices::Options options;
};

// All three functions start with query, size and shift.
Question question_of(const Arguments& arguments, Goal goal) {
  return {.query = arguments.text(0), .against = {}, .options = {.goal = goal, .slicing = slicing_at(arguments, 1)}};
}

// Takes max_distance, against, part and parts, from this position on.
void narrow(Question& question, const Arguments& arguments, int position) {
  slices::Options& options = question.options;
  options.max_distance = arguments.limit(position, "max_distance");
  if (!arguments.is_null(position + 1)) question.against = arguments.text(position + 1);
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
    a_ = read_corpus("query", question.query, call_.input());
    if (question.against) b_ = read_corpus("against", *question.against, call_.input());
    call_.start(slices::kOperation);
  }

 protected:
  Call& call() { return call_; }
  [[nodiscard]] const Ids& a() const { return a_; }
  [[nodiscard]] const Ids& b() const { return b_ ? *b_ : a_; }

 private:
  Call call_;
  Ids a_;
  std::optional<Ids> b_;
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
    rank_ = match->a == previous_a_ ? rank_ + 1 : 1;
    previous_a_ = match->a;
    return Row{a().at(match->a),
               b().at(match->b),
               rank_,
               match->distance,
               offset_value(match->offset_a),
               offset_value(match->offset_b)};
  }

 private:
  std::uint32_t previous_a_ = 0;
  std::int32_t rank_ = 0;
};

class MatrixRows final : public SearchRows {
 public:
  explicit MatrixRows(const Question& question) : SearchRows("slice_matrix", question) {}

  std::optional<Row> next() override {
    if (row_ == a().size()) return std::nullopt;
    const RealArray distances = make_real_array(a().size() - row_ - 1);
    for (std::span<float> missing = distances.elements; !missing.empty();) {
      const std::span<const float> some = call().next_records<float>(missing.size());
      if (some.empty()) throw malformed_results();
      std::ranges::copy(some, missing.begin());
      missing = missing.subspan(some.size());
    }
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
