#include "core/index/matching.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "core/budget.hpp"
#include "core/slices/operation.hpp"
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
  Steps find(const Lookup& lookup, std::size_t part, std::vector<Hit>& hits) const {
    const Extent whole{.start = 0, .length = lookup.value.size()};
    const auto search = slices::Search::between(lookup.question.slices, {.bytes = lookup.value, .extents = {&whole, 1}},
                                                values_.corpus);
    Workers this_thread;
    const std::unique_ptr<seeds::Finder> finder = seeds::make_cpu_finder(search, this_thread, places_, index_);
    Output progress;
    std::vector<slices::Block> all(1, whole_block(search));
    for (seeds::Lister lister(*finder, std::move(all), progress); lister.step();) {
      for (const Match& match : lister.matches()) {
        if (lookup.parts()[part].is_live(match.b))
          hits.push_back({.distance = match.distance, .row = row_number(part, match.b)});
      }
      co_await next_step();
    }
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
  for (const LiveSegment& part : lookup.parts())
    missing += part.segment->has_form<SeedTable>() ? 0 : table_bytes(part.values().corpus.bytes.size());
  return missing < kSmallBytes || lookup.copy->may_grow(missing);
}

Steps match_by_tables(const Lookup& lookup, Workers& workers, std::vector<Hit>& hits) {
  std::vector<std::shared_ptr<SeedTable>> tables;
  for (const LiveSegment& part : lookup.parts()) {
    tables.push_back(part.segment->form<SeedTable>(part.values()));
    co_await tables.back()->finish(workers);
  }
  std::vector<std::vector<Hit>> found(tables.size());
  const auto find = [&](std::size_t part) { return tables[part]->find(lookup, part, found[part]); };
  co_await in_parallel(workers, tables.size(), find);
  for (const std::vector<Hit>& some : found) hits.insert(hits.end(), some.begin(), some.end());
}

template <class Visit>
void for_each_live_value(const Lookup& lookup, const Visit& visit) {
  for (std::size_t number = 0; number < lookup.parts().size(); ++number) {
    const LiveSegment& part = lookup.parts()[number];
    for (std::uint32_t row = 0, count = part.values().corpus.size(); row < count; ++row) {
      if (part.is_live(row)) visit(number, row);
    }
  }
}

Steps match_all(const Lookup& lookup, Matcher& matcher, std::vector<Hit>& hits) {
  constexpr std::size_t kMatchesPerStep = 4096;
  std::vector<RowNumber> rows;
  rows.reserve(matcher.search().b.size());
  for_each_live_value(lookup, [&](std::size_t part, std::uint32_t row) { rows.push_back(row_number(part, row)); });
  co_await matcher.load();
  std::vector<Match> batch(kMatchesPerStep);
  for (StepResult step; !step.finished;) {
    step = matcher.job().step({reinterpret_cast<std::uint8_t*>(batch.data()), batch.size() * sizeof(Match)});
    for (const Match& match : std::span(batch).first(step.written_bytes / sizeof(Match))) {
      hits.push_back({.distance = match.distance, .row = rows[match.b]});
    }
    co_await next_step();
  }
}

std::vector<const std::uint8_t*> starts_on_host(const Lookup& lookup) {
  std::vector<const std::uint8_t*> starts;
  for (const LiveSegment& part : lookup.parts()) starts.push_back(part.values().corpus.bytes.data());
  return starts;
}

class CpuMatcher final : public Matcher {
 public:
  CpuMatcher(const Lookup& lookup, Workers& workers)
      : Matcher(lookup), job_(slices::start_search(search(), {.workers = &workers})) {}

  Job& job() override { return *job_; }

 private:
  std::unique_ptr<Job> job_;
};

}  // namespace

JoinedParts::JoinedParts(const Lookup& lookup, std::span<const std::uint8_t* const> starts) {
  const std::uint8_t* lowest = nullptr;
  std::size_t count = 0;
  for (std::size_t part = 0; part < starts.size(); ++part) {
    const std::uint32_t rows = lookup.parts()[part].values().corpus.size();
    if (rows > 0) lowest = count == 0 ? starts[part] : std::min(lowest, starts[part], std::less());
    count += rows;
  }
  if (count > kMaxCorpusRows) throw host_budget().refusal(count * sizeof(Extent));
  bytes = {lowest, lookup.value_bytes()};
  extents.reserve(count);
  for_each_live_value(lookup, [&](std::size_t part, std::uint32_t row) {
    const Extent own = lookup.parts()[part].values().corpus.extents[row];
    extents.push_back(
        {.start = std::bit_cast<std::uintptr_t>(starts[part]) - std::bit_cast<std::uintptr_t>(lowest) + own.start,
         .length = own.length});
  });
}

Matcher::Matcher(const Lookup& lookup)
    : value_{.start = 0, .length = lookup.value.size()},
      rows_(lookup, starts_on_host(lookup)),
      search_(slices::Search::between(lookup.question.slices, {.bytes = lookup.value, .extents = {&value_, 1}},
                                      rows_.corpus())) {}

std::unique_ptr<Matcher> make_cpu_matcher(const Lookup& lookup, Workers& workers) {
  if (lookup.question.slices.seeded && has_room_for_tables(lookup)) return nullptr;
  return std::make_unique<CpuMatcher>(lookup, workers);
}

Steps find_matching(Output& output, const Lookup* lookup, std::unique_ptr<Matcher> matcher, Workers* workers) {
  std::vector<Hit> hits;
  if (matcher) co_await match_all(*lookup, *matcher, hits);
  if (!matcher) co_await match_by_tables(*lookup, *workers, hits);
  matcher.reset();
  std::erase_if(hits, [&](const Hit& hit) {
    return lookup->values_of(hit.row).corpus.length(static_cast<std::uint32_t>(hit.row)) < lookup->question.least_bytes;
  });
  co_await sort_in_steps(hits);
  co_await deliver_blanks(output, *lookup, [](const Row& row) { return row.is_unfit == 1; });
  if (!lookup->question.nulls_first) co_await deliver_hits(output, *lookup, hits);
  if (!lookup->question.is_ordered) co_return;

  std::vector<std::vector<bool>> has_distance;
  for (const LiveSegment& part : lookup->parts()) has_distance.emplace_back(part.values().count());
  for (const Hit& hit : hits) has_distance[hit.row >> 32][static_cast<std::uint32_t>(hit.row)] = true;
  const auto lacks_distance = [&](RowNumber row) {
    return !has_distance[row >> 32][static_cast<std::uint32_t>(row)] && lookup->row_at(row).is_unfit == 0;
  };
  co_await deliver_rows(output, *lookup, lacks_distance);
  if (lookup->question.nulls_first) co_await deliver_hits(output, *lookup, hits);
}

}  // namespace minima::index
