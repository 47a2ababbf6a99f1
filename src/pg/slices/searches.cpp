// slice_pairs, slice_neighbors, slice_matrix and slice_groups.
#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <utility>

#include "core/groups.hpp"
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

Question question_of(const Arguments& arguments, Goal goal) {
  Question question;  // g++ 12 destroys a member in nested braces twice if a later one throws
  question.queries.query = arguments.text("query");
  question.queries.against = arguments.text_if_given("against");
  slices::Options& options = question.options;
  options = slice_options_of(arguments);
  options.goal = goal;
  if (goal == Goal::neighbors) options.k = arguments.int_from(1, "k");
  if (arguments.has("part")) {
    options.part = arguments.int_from(0, "part");
    options.parts = arguments.int_from(1, "parts");
  }
  if (options.part >= options.parts) {
    throw Error(Failure::bad_argument,
                fmt::format("part must be below parts ({}), not {}", options.parts, options.part),
                "Parts count from 0.");
  }
  return question;
}

class SearchRows : public RowSource {
 public:
  SearchRows(const char* function, const Question& question, DataColumn&& data = DataColumn()) : call_(function) {
    call_.input().add_value(question.options);
    corpora_ = Corpora(question.queries, call_.input(), std::move(data));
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
    return neighbor_row(*match, ranks_.next(match->a), a(), b());
  }

 private:
  Ranks ranks_;
};

ArrayType* with_null_for_nan(const NewArray<float>& numbers) {
  const std::span<const float> all = numbers.elements;
  int missing = 0;
  for (const float number : all) missing += std::isnan(number) ? 1 : 0;
  if (missing == 0) return numbers.array;
  return from_postgres([all] {
    auto* const values = static_cast<Datum*>(palloc(all.size() * sizeof(Datum)));
    auto* const nulls = static_cast<bool*>(palloc(all.size()));
    std::ranges::transform(all, values, [](float number) { return Float4GetDatum(number); });
    std::ranges::transform(all, nulls, [](float number) { return std::isnan(number); });
    int size = static_cast<int>(all.size());
    int first = 1;
    return construct_md_array(values, nulls, 1, &size, &first, FLOAT4OID, sizeof(float), true, TYPALIGN_INT);
  });
}

class MatrixRows final : public SearchRows {
 public:
  explicit MatrixRows(const Question& question) : SearchRows("slice_matrix", question) {}

  std::optional<Row> next() override {
    if (row_ == a().size()) return std::nullopt;
    const NewArray<float> distances(a().size() - row_ - 1);
    call().fill(distances.elements);
    return Row{a().at(row_++), with_null_for_nan(distances)};
  }

 private:
  std::size_t row_ = 0;
};

// Skips the vectors that are shorter than a slice, and counts them.
class WholeSlices final : public DataColumn {
 public:
  WholeSlices(std::uint32_t size_bytes, std::uint64_t& skipped) : size_bytes_(size_bytes), skipped_(&skipped) {}

  Bytes bytes(Datum value, std::optional<std::int64_t> id) override {
    const Bytes data = DataColumn::bytes(value, id);
    if (data.empty() || data.size() >= size_bytes_) return data;
    ++*skipped_;
    return {};
  }

 private:
  std::uint32_t size_bytes_;
  std::uint64_t* skipped_;
};

class GroupRows final : public SearchRows {
 public:
  explicit GroupRows(const Question& question, std::uint64_t skipped = 0)
      : SearchRows("slice_groups", question, WholeSlices(question.options.slicing.size_bytes, skipped)) {
    if (skipped == 0) return;
    notice(fmt::format("slice_groups skipped {} row{} shorter than size", skipped, skipped == 1 ? "" : "s"),
           "A smaller size takes them in.");
  }

  std::optional<Row> next() override {
    const auto member = call().next<Member>();
    if (!member) return std::nullopt;
    return Row{a().at(member->index), a().at(member->first)};
  }
};

// NULL for an argument that is not `optional` gives no rows.
template <class Rows>
Datum return_search(FunctionCallInfo fcinfo, Goal goal, std::initializer_list<Arguments::Name> optional) {
  return return_rows(fcinfo, [&] {
    const Arguments arguments(fcinfo);
    return arguments.any_null_but(optional) ? nullptr : std::make_unique<Rows>(question_of(arguments, goal));
  });
}

}  // namespace

MINIMA_FUNCTION(slice_pairs) {
  return return_search<PairRows>(fcinfo, Goal::pairs, {"max_distance", "against", "lags"});
}
MINIMA_FUNCTION(slice_neighbors) {
  return return_search<NeighborRows>(fcinfo, Goal::neighbors, {"max_distance", "against", "lags"});
}
MINIMA_FUNCTION(slice_matrix) { return return_search<MatrixRows>(fcinfo, Goal::matrix, {"lags"}); }
MINIMA_FUNCTION(slice_groups) { return return_search<GroupRows>(fcinfo, Goal::groups, {"lags"}); }

}  // namespace minima::pg
