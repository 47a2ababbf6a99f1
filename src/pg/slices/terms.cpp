#include "pg/slices/terms.hpp"

#include <cmath>

#include "core/names.hpp"

namespace minima::pg {
namespace {

// An int4range is kept as [lower, upper).
slices::Band band_of(Datum range) {
  RangeBound lower;
  RangeBound upper;
  bool empty = false;
  from_postgres([&] {
    range_deserialize(lookup_type_cache(INT4RANGEOID, TYPECACHE_RANGE_INFO), DatumGetRangeTypeP(range), &lower, &upper,
                      &empty);
  });
  if (empty) return {.least = 1, .most = 0};
  const slices::Band all;
  return slices::Band::from_to(lower.infinite ? all.least : DatumGetInt32(lower.val),
                               upper.infinite ? all.most : std::int64_t{DatumGetInt32(upper.val)} - 1);
}

void warn_of_loose_limit(const slices::Options& options) {
  constexpr double kUnrelatedBits = 4;
  if (options.metric != slices::Metric::hamming || options.max_distance < kUnrelatedBits ||
      std::isinf(options.max_distance))
    return;
  notice("slices count differing bits a byte, from 0 to 8, so nearly all pairs are within 4 or more",
         fmt::format("For {0} bits in a whole slice, pass {0} / {1}.0.", options.max_distance,
                     options.slicing.size_bytes));
}

}  // namespace

slices::Options slice_options_of(const Arguments& arguments) {
  const slices::Options options{
      .slicing = slicing_of(arguments),
      .metric = choose<slices::Metric>("metric", arguments.word("metric"), slices::kMetricNames),
      .lags = arguments.is_null("lags") ? slices::Band() : band_of(arguments.datum("lags")),
      .min_activity = arguments.float8("min_activity"),
      .seeded = arguments.is_true("seeded"),
      .max_distance = arguments.limit("max_distance")};
  if (std::isnan(options.min_activity) || options.min_activity < 0) {
    throw Error(Failure::bad_argument, fmt::format("min_activity must be at least 0, not {}", options.min_activity));
  }
  if (options.seeded && !options.can_be_seeded()) {
    throw Error(Failure::bad_argument,
                fmt::format("seeded needs shift 4 and a size that is a multiple of 4, not shift {} and size {}",
                            options.slicing.shift_bytes, options.slicing.size_bytes),
                "Seeds are items of 4 bytes, as in audio fingerprints.");
  }
  warn_of_loose_limit(options);
  return options;
}

// Chromaprint makes 8.08 items a second, but each stands for a stretch of sound, so a clip has 21 items fewer than
// that.
constexpr double kItemsPerSecond = 8.08;
constexpr double kLeadInItems = 21;

slices::Options audio_options_of(const Arguments& arguments) {
  constexpr double kLeastSeconds = 3;
  constexpr double kMostSeconds = 86'400;
  constexpr double kSilenceBelow = 17;  // two thirds of music's usual activity
  const double seconds = arguments.float8("seconds");
  if (std::isnan(seconds) || seconds < kLeastSeconds || seconds > kMostSeconds) {
    throw Error(Failure::bad_argument,
                fmt::format("seconds must be from {} to {}, not {}", kLeastSeconds, kMostSeconds, seconds));
  }
  const auto items = static_cast<std::uint32_t>((kItemsPerSecond * seconds) - kLeadInItems);
  const slices::Options options{
      .slicing = {.size_bytes = items * slices::kItemBytes, .shift_bytes = slices::kItemBytes},
      .metric = slices::Metric::hamming,
      .min_activity = kSilenceBelow,
      .seeded = arguments.is_true("seeded"),
      .max_distance = arguments.limit("max_distance")};
  warn_of_loose_limit(options);
  return options;
}

bool is_long_enough(Bytes fingerprint, const slices::Options& options) {
  if (fingerprint.size() >= options.slicing.size_bytes) return true;
  const std::uint32_t items = options.slicing.size_bytes / slices::kItemBytes;
  notice(
      "a fingerprint is too short for shares_audio, and matches nothing",
      fmt::format("It needs {} bytes, or about {:.0f} seconds. For shorter clips pass fewer seconds, which also lets "
                  "more match by chance.",
                  options.slicing.size_bytes, (items + kLeadInItems) / kItemsPerSecond));
  return false;
}

}  // namespace minima::pg
