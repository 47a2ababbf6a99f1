// slice_pairs, slice_neighbors, slice_matrix, slice_groups and slice_overlaps.
#include "pg/slices/searches.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>

#include "core/slices/operation.hpp"
#include "pg/slices/terms.hpp"

namespace minima::pg {
namespace {

using slices::Goal;

slices::Options search_options_of(const Invocation& invocation, Goal goal) {
  const Arguments& arguments = *invocation.arguments;
  slices::Options options = slice_options_of(arguments);
  options.goal = goal;
  options.held = invocation.runs_in_parts;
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
  return options;
}

// Formats a duration of ten minutes or more.
std::string rough_time(double ms) {
  const double minutes = ms / 60'000;
  if (minutes < 2 * 60) return fmt::format("{:.0f} minutes", minutes);
  return minutes < 48 * 60 ? fmt::format("{:.0f} hours", minutes / 60) : fmt::format("{:.0f} days", minutes / 60 / 24);
}

class SliceSearch final : public Search {
 public:
  SliceSearch(const Invocation& invocation, const slices::Options& options, DataColumn& data)
      : Search(invocation, slices::kOperation, options, data), goal_(options.goal) {
    if (options.seeded || !options.can_be_seeded()) return;
    warn_if_long([function = invocation.function](double ms) {
      notice(fmt::format("{} is estimated to take {}", function, rough_time(ms)),
             "For audio fingerprints, seeded => true (--seeded in the client) is far faster. It compares only the "
             "slices that share an item, and "
             "so can miss distant matches.");
    });
  }

  std::optional<Row> next() override {
    if (goal_ == Goal::groups) return next_member();
    if (goal_ == Goal::matrix) return next_matrix_row();
    if (goal_ == Goal::overlaps) return next_overlap();
    const std::optional<slices::Match> match = call().next<slices::Match>();
    if (!match) return std::nullopt;
    return goal_ == Goal::pairs ? pair_row(*match, a(), b()) : neighbor_row(*match, next_rank(match->a), a(), b());
  }

 private:
  std::optional<Row> next_overlap() {
    const auto overlap = call().next<slices::Overlap>();
    if (!overlap) return std::nullopt;
    return Row{a().at(overlap->a),
               b().at(overlap->b),
               offset_value(overlap->offset_a),
               offset_value(overlap->offset_b),
               static_cast<std::int32_t>(overlap->length),
               overlap->distance};
  }

  std::optional<Row> next_matrix_row() {
    if (matrix_row_ == a().size()) return std::nullopt;
    const NewArray<float> distances(a().size() - matrix_row_ - 1);
    call().fill(distances.elements);
    return Row{a().at(matrix_row_++), distances.with_null_unless_finite()};
  }

  Goal goal_;
  std::size_t matrix_row_ = 0;
};

// Skips the vectors that are shorter than `least_bytes`, and counts them.
class LongEnough final : public DataColumn {
 public:
  explicit LongEnough(std::uint32_t least_bytes) : DataColumn(Reading::slices), least_bytes_(least_bytes) {}

  [[nodiscard]] std::uint64_t skipped() const { return skipped_; }

 protected:
  Bytes kept(Bytes data, const RowId& /*id*/) override {
    if (data.empty() || data.size() >= least_bytes_) return data;
    ++skipped_;
    return {};
  }

 private:
  std::uint32_t least_bytes_;
  std::uint64_t skipped_ = 0;
};

}  // namespace

std::unique_ptr<Search> open_slice_search(const Invocation& invocation, Goal goal) {
  const slices::Options options = search_options_of(invocation, goal);
  LongEnough data(goal == Goal::groups ? options.slicing.size_bytes : 1);
  auto search = std::make_unique<SliceSearch>(invocation, options, data);
  if (const std::uint64_t skipped = data.skipped(); skipped > 0) {
    notice(fmt::format("{} skipped {} row{} shorter than size", invocation.function, skipped, skipped == 1 ? "" : "s"),
           "A smaller size takes them in.");
  }
  return search;
}

MINIMA_FUNCTION(slice_pairs) { return return_search(fcinfo, "slice_pairs", open_slices<Goal::pairs>); }
MINIMA_FUNCTION(slice_neighbors) { return return_search(fcinfo, "slice_neighbors", open_slices<Goal::neighbors>); }
MINIMA_FUNCTION(slice_overlaps) { return return_search(fcinfo, "slice_overlaps", open_slices<Goal::overlaps>); }
MINIMA_FUNCTION(slice_matrix) { return return_search(fcinfo, "slice_matrix", open_slices<Goal::matrix>); }
MINIMA_FUNCTION(slice_groups) { return return_search(fcinfo, "slice_groups", open_slices<Goal::groups>); }

}  // namespace minima::pg
