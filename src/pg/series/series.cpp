// series_profile, series_motifs, series_discords and series_matches.
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <memory>
#include <optional>

#include "core/series/operation.hpp"
#include "core/series/question.hpp"
#include "pg/arguments.hpp"
#include "pg/call.hpp"
#include "pg/float_array.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

using series::Goal;

struct Samples {
  Samples(const Arguments& arguments, const char* argument) : name(argument), array(arguments.datum(argument)) {
    if (array.dimensions().size() > 1) {
      throw Error(Failure::bad_argument,
                  fmt::format("{} must have one dimension, not {}", name, array.dimensions().size()),
                  "Call the function for each series, with LATERAL.");
    }
  }

  void require_length(std::size_t least, const char* what) const {
    if (array.size() >= least) return;
    throw Error(Failure::bad_argument,
                fmt::format("{} is {}, but {} has only {} values", what, least, name, array.size()));
  }

  // Also tells the user of the windows of `size` samples that hold a gap.
  void write(InputBuffer& input, std::size_t size) const {
    std::array<double, 512> some;  // NOLINT(*-member-init): filled before it is read
    std::size_t count = 0;
    double largest = 0;
    std::size_t since_gap = 0;
    std::size_t whole_windows = 0;
    array.for_each([&](std::optional<double> element) {
      const double sample = element.value_or(std::numeric_limits<double>::quiet_NaN());
      if (std::fabs(sample) > series::kMostMagnitude) throw too_large(sample, count);
      largest = std::max(largest, std::fabs(sample));
      since_gap = std::isnan(sample) ? 0 : since_gap + 1;
      whole_windows += since_gap >= size ? 1 : 0;
      some.at(count++ % some.size()) = std::fabs(sample) < series::kLeastMagnitude ? 0 : sample;
      if (count % some.size() == 0) input.append(bytes_of<double>(some));
    });
    input.add_array<double>(std::span(some).first(count % some.size()));
    if (largest > 0 && largest < series::kLeastMagnitude)
      throw Error(Failure::bad_data, fmt::format("all values of {} are under 1e-100", name),
                  "Multiply them by a constant.");
    report_gaps(count - size + 1, whole_windows);
  }

  void report_gaps(std::size_t windows, std::size_t whole_windows) const {
    constexpr const char* kHint =
        "A gap is NULL or NaN. Fill the gaps, give series_agg a longer step, or compare shorter windows.";
    if (whole_windows == 0) {
      throw Error(Failure::bad_data,
                  windows == 1 ? fmt::format("{} has a gap", name)
                               : fmt::format("all {} windows of {} have a gap", windows, name),
                  kHint);
    }
    if (whole_windows < windows)
      notice(fmt::format("gaps leave out {} of the {} windows of {}", windows - whole_windows, windows, name), kHint);
  }

  [[nodiscard]] std::int32_t subscript(std::size_t index) const {
    return array.lower_bound() + static_cast<std::int32_t>(index);
  }

  [[nodiscard]] Error too_large(double sample, std::size_t index) const {
    return {Failure::bad_data,
            fmt::format("{}[{}] is {}", name, subscript(index),
                        std::isinf(sample) ? "infinite" : fmt::format("{}, which is beyond 1e100", sample)),
            "If it stands for a missing reading, make it NULL with array_replace()."};
  }

  const char* name;
  FloatArray array;
};

std::unique_ptr<RowSource> series_rows(const char* function, const Arguments& arguments, Goal goal) {
  auto call = std::make_unique<Call>(function);
  const Samples own(arguments, "series");
  const char* const other_name = goal == Goal::matches ? "pattern" : "against";
  const auto other = arguments.is_null(other_name) ? std::nullopt : std::optional(Samples(arguments, other_name));
  const Samples& columns = other ? *other : own;
  if (goal == Goal::matches) columns.require_length(series::kLeastSize, "the least size");
  const series::Options options{.goal = goal,
                                .normalized = arguments.is_true("normalized"),
                                .size = goal == Goal::matches ? static_cast<std::uint32_t>(columns.array.size())
                                                              : arguments.int_from(series::kLeastSize, "size"),
                                .k = arguments.is_null("k") ? series::kNoWindow : arguments.int_from(1, "k"),
                                .max_distance = arguments.limit("max_distance")};
  own.require_length(options.size, goal == Goal::matches ? "the pattern's size" : "size");
  columns.require_length(options.size, "size");
  {
    Reservation reservation;
    reservation.cover((own.array.size() + (other ? other->array.size() : 0)) * sizeof(double));
    call->input().add_value(options);
    own.write(call->input(), options.size);
    if (other) other->write(call->input(), options.size);
  }
  call->start(series::kOperation);
  const std::int64_t first = own.subscript(0);
  const std::int64_t first_nearest = columns.subscript(0);
  return rows_of<series::Match>(std::move(call), [=, rank = 0](const series::Match& match) mutable {
    const auto start = static_cast<std::int32_t>(first + match.start);
    const auto nearest = static_cast<std::int32_t>(first_nearest + match.nearest);
    if (goal == Goal::matches) return Row{++rank, start, match.distance};
    if (goal != Goal::profile) return Row{++rank, start, nearest, match.distance};
    return match.nearest == series::kNoWindow ? Row{start} : Row{start, match.distance, nearest};
  });
}

Datum return_series(FunctionCallInfo fcinfo, const char* function, Goal goal) {
  return return_rows(fcinfo, [&](const Arguments& arguments) { return series_rows(function, arguments, goal); });
}

}  // namespace

MINIMA_FUNCTION(series_profile) { return return_series(fcinfo, "series_profile", Goal::profile); }
MINIMA_FUNCTION(series_motifs) { return return_series(fcinfo, "series_motifs", Goal::motifs); }
MINIMA_FUNCTION(series_discords) { return return_series(fcinfo, "series_discords", Goal::discords); }
MINIMA_FUNCTION(series_matches) { return return_series(fcinfo, "series_matches", Goal::matches); }

}  // namespace minima::pg
