// series_agg and series_times. Like array_agg, they keep their rows in the aggregate's memory context, which a hashed
// aggregate counts against work_mem.
#include <algorithm>
#include <limits>

#include "core/series/clock.hpp"
#include "pg/arguments.hpp"
#include "pg/memory.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

struct Readings {
  Oid time_type;
  std::int64_t step;  // in microseconds, unless the times are bigints
  series::Reading* all;
  std::size_t count;
  std::size_t capacity;

  void add(series::Reading reading, FunctionCallInfo fcinfo) {
    if (count == capacity) {
      capacity = std::max<std::size_t>(2 * capacity, 16);
      MemoryContext context = aggregate_context(fcinfo);
      all = static_cast<series::Reading*>(from_postgres([&] {
        return count == 0 ? MemoryContextAlloc(context, capacity * sizeof reading)
                          : repalloc_huge(all, capacity * sizeof reading);
      }));
    }
    all[count++] = reading;
  }

  [[nodiscard]] series::Clock clock() const { return {{all, count}, step, Interrupts(check_for_interrupts)}; }
};

std::int64_t step_of(Datum datum, Oid time_type) {
  __int128 step = DatumGetInt64(datum);
  if (time_type != INT8OID) {
    const Interval* const interval = DatumGetIntervalP(datum);
    if (interval->month != 0) {
      throw Error(Failure::bad_argument, "step must have a fixed length, which months and years do not",
                  "For a series of months, number them, and give that bigint a step of 1.");
    }
    step = (__int128{interval->day} * USECS_PER_DAY) + interval->time;
  }
  if (step <= 0) throw Error(Failure::bad_argument, "step must be greater than 0");
  if (step > std::numeric_limits<std::int64_t>::max())
    throw Error(Failure::bad_argument, "step is longer than any series");
  return static_cast<std::int64_t>(step);
}

// An array of a type of eight bytes, in which all elements are NULL until they are set.
class TickArray {
 public:
  explicit TickArray(std::size_t size) : size_(size) {
    if (size > MaxArraySize) {
      throw Error(Failure::past_limit, fmt::format("a series of {} ticks is past the limit of an array", size),
                  "Give a longer step.");
    }
    values_ = from_postgres([&] { return static_cast<Datum*>(palloc(size * sizeof(Datum))); });
    nulls_ = from_postgres([&] { return static_cast<bool*>(palloc(size)); });
    std::fill_n(nulls_, size, true);
  }

  void set(std::size_t tick, Datum value) {
    values_[tick] = value;
    nulls_[tick] = false;
  }

  [[nodiscard]] Datum finish(Oid type) const {
    int size = static_cast<int>(size_);
    int first = 1;
    return from_postgres([&] {
      return PointerGetDatum(
          construct_md_array(values_, nulls_, 1, &size, &first, type, sizeof(Datum), true, TYPALIGN_DOUBLE));
    });
  }

 private:
  std::size_t size_;
  Datum* values_;
  bool* nulls_;
};

}  // namespace

// A row without a value still counts towards the ticks, so that both aggregates find the same ones.
MINIMA_FUNCTION(series_add) {
  const Arguments arguments(fcinfo);
  auto* state = aggregate_state<Readings>(fcinfo);
  const NullableDatum ts = arguments.nullable("ts");
  const NullableDatum step = arguments.nullable("step");
  if (ts.isnull || step.isnull) return state != nullptr ? PointerGetDatum(state) : return_null(fcinfo);
  if (state == nullptr) {
    state = allocate_in<Readings>(aggregate_context(fcinfo));
    state->time_type = arguments.type("ts");
    state->step = step_of(step.value, state->time_type);
  }
  if (step_of(step.value, state->time_type) != state->step) {
    throw Error(Failure::bad_argument, "step must be the same in all rows of a series");
  }
  const std::int64_t time = DatumGetInt64(ts.value);
  if (state->time_type != INT8OID && TIMESTAMP_NOT_FINITE(time)) {
    throw Error(Failure::bad_data, "the time of a reading is infinite", "Leave the row out with WHERE isfinite(ts).");
  }
  const NullableDatum value = arguments.nullable("value");
  state->add(
      {.time = time, .value = value.isnull ? std::numeric_limits<double>::quiet_NaN() : DatumGetFloat8(value.value)},
      fcinfo);
  return PointerGetDatum(state);
}

MINIMA_FUNCTION(series_agg_finish) {
  const auto* const state = aggregate_state<Readings>(fcinfo);
  if (state == nullptr) return return_null(fcinfo);
  series::Clock clock = state->clock();
  TickArray means(clock.tick_count());
  clock.for_each_mean([&](std::size_t tick, double mean) { means.set(tick, Float8GetDatum(mean)); });
  return means.finish(FLOAT8OID);
}

MINIMA_FUNCTION(series_times_finish) {
  const auto* const state = aggregate_state<Readings>(fcinfo);
  if (state == nullptr) return return_null(fcinfo);
  const series::Clock clock = state->clock();
  TickArray times(clock.tick_count());
  for (std::size_t tick = 0; tick < clock.tick_count(); ++tick) {
    const auto time = static_cast<std::int64_t>(clock.time_of(tick));
    const bool is_valid = state->time_type == INT8OID || IS_VALID_TIMESTAMP(time);
    if (time != clock.time_of(tick) || !is_valid)
      throw Error(Failure::bad_data, "a tick of the series is outside the range of its type", "Give a shorter step.");
    times.set(tick, Int64GetDatum(time));
  }
  return times.finish(state->time_type);
}

}  // namespace minima::pg
