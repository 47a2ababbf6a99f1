#include "core/index/matching.hpp"

#include <algorithm>

#include "core/budget.hpp"
#include "core/slices/seeds/cpu_finder.hpp"
#include "core/slices/seeds/cpu_index.hpp"
#include "core/slices/seeds/lister.hpp"
#include "core/stepwise.hpp"

namespace minima::index {
namespace {

namespace seeds = slices::seeds;
using slices::Match;

// The form of a segment for seeded lookups.
class SeedTable final : public Resident {
 public:
  static constexpr const char* kName = "seeds";

  explicit SeedTable(const Values& values) : Resident(Device::cpu), values_(values), places_(values.corpus) {
    set_size((places_.count() * seeds::CpuIndex::kPlaceBytes) + places_.extents().size_bytes());
  }

  // Appends the value's matches, on the calling thread.
  Steps find(const Lookup& lookup, std::size_t segment, std::vector<Hit>& hits) const {
    const OneVector value(lookup.value);
    const auto search = slices::Search::between(lookup.question.slices, value.corpus(), values_.corpus);
    Workers this_thread;
    const std::unique_ptr<seeds::Finder> finder = seeds::make_cpu_finder(search, this_thread, places_, index_);
    Output progress;
    std::vector<slices::Block> all(1, whole_block(search));
    const auto take = [&](std::span<const Match> matches) {
      for (const Match& match : matches) {
        if (lookup.segments()[segment].is_live(match.b))
          hits.push_back({.key = KeyRange::of(match.distance), .row = row_number(segment, match.b)});
      }
      return Steps();
    };
    // NOLINTNEXTLINE(misc-const-correctness): co_await advances it
    Steps listing = seeds::list_matches(*finder, std::move(all), progress, take);
    co_await listing;
  }

 private:
  Steps build(Workers& workers) override {
    return index_.build({.corpus = &values_.corpus, .places = &places_}, {0, values_.corpus.size()}, workers);
  }

  Values values_;
  seeds::Places places_;
  seeds::CpuIndex index_;
};

// Tables that are small, as those of the latest rows are, are built in any case.
bool has_room_for_tables(const Lookup& lookup) {
  constexpr std::uint64_t kSmallBytes = 1 << 20;
  const auto table_bytes = [](std::uint64_t bytes) {
    return bytes / slices::kItemBytes * seeds::CpuIndex::kPlaceBytes;
  };
  if (lookup.value_bytes() + table_bytes(lookup.value_bytes()) > host_budget().limit_bytes() / 4 * 3) return false;
  std::uint64_t missing = 0;
  for (const LiveSegment& segment : lookup.segments())
    missing += segment.shared->find_form<SeedTable>() ? 0 : table_bytes(segment.values().corpus.bytes.size());
  return missing < kSmallBytes || lookup.copy->may_grow(missing);
}

Steps match_by_tables(const Lookup& lookup, Workers& workers, std::vector<Hit>& hits) {
  std::vector<std::shared_ptr<SeedTable>> tables;
  for (const LiveSegment& segment : lookup.segments()) {
    tables.push_back(segment.shared->form<SeedTable>(segment.values()));
    co_await tables.back()->finish(workers);
  }
  std::vector<std::vector<Hit>> found(tables.size());
  const auto find = [&](std::size_t segment) { return tables[segment]->find(lookup, segment, found[segment]); };
  co_await in_parallel(workers, tables.size(), find);
  for (const std::vector<Hit>& some : found) hits.insert(hits.end(), some.begin(), some.end());
}

}  // namespace

Steps find_matching(Output& output, Lookup lookup, Device device, StartSearch start, Workers* workers) {
  std::vector<Hit> hits;
  if (lookup.question.slices.seeded && has_room_for_tables(lookup)) {
    co_await match_by_tables(lookup, *workers, hits);
  } else {
    co_await search_all_rows(lookup, start, is_brief(lookup, device), *workers, hits);
  }
  std::erase_if(hits, [&](const Hit& hit) {
    return !lookup.question.may_want(hit.key) || lookup.is_masked_out(hit.row) ||
           lookup.values_of(hit.row).corpus.length(static_cast<std::uint32_t>(hit.row)) < lookup.question.least_bytes;
  });
  co_await sort_in_steps(hits, &Hit::order);
  co_await deliver_blanks(output, lookup, [](const Row& row) { return row.is_unfit == 1; });
  if (!lookup.question.nulls_first || !lookup.question.keeps_nulls) co_await deliver_hits(output, lookup, hits);
  if (!lookup.question.keeps_nulls) co_return;

  std::vector<std::vector<bool>> has_distance;
  for (const LiveSegment& segment : lookup.segments()) has_distance.emplace_back(segment.values().count());
  for (const Hit& hit : hits) has_distance[hit.row >> 32][static_cast<std::uint32_t>(hit.row)] = true;
  const auto lacks_distance = [&](RowNumber row) {
    return !has_distance[row >> 32][static_cast<std::uint32_t>(row)] && lookup.row_at(row).is_unfit == 0;
  };
  co_await deliver_rows(output, lookup, lacks_distance);
  if (lookup.question.nulls_first) co_await deliver_hits(output, lookup, hits);
}

}  // namespace minima::index
