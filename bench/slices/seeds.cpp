// Seeded searches and overlaps through SQL, and what seeds miss in real music.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <string>

#include "core/slices/reference.hpp"
#include "core/slices/seeds/items.hpp"
#include "engine/thread_pool.hpp"
#include "harness.hpp"
#include "slices/libraries.hpp"
#include "slices/workloads.hpp"
#include "support/data_sets.hpp"
#include "support/jobs.hpp"
#include "support/matches.hpp"

namespace minima::bench {
namespace {

using slices::Match;

constexpr slices::Options kSeededMusic{
    .slicing = {264, 4}, .metric = slices::Metric::hamming, .seeded = true, .max_distance = 1};

double equal_pairs(std::span<std::uint32_t> items) {
  std::ranges::sort(items);
  double pairs = 0;
  for (std::size_t i = 1, run = 0; i < items.size(); ++i) {
    run = items[i] == items[i - 1] ? run + 1 : 0;
    pairs += static_cast<double>(run);
  }
  return pairs;
}

double count_seeds(const testing::Vectors& tracks) {
  std::vector<std::uint32_t> items;
  double within_tracks = 0;
  for (std::uint32_t i = 0; i < tracks.size(); ++i) {
    const std::size_t first = items.size();
    for (std::uint32_t place = 0; place < tracks[i].size() / 4; ++place) {
      if (slices::seeds::is_start(tracks[i].data(), place))
        items.push_back(slices::seeds::item_at(tracks[i].data(), place));
    }
    within_tracks += equal_pairs(std::span(items).subspan(first));
  }
  return equal_pairs(items) - within_tracks;
}

// No planted pair may be missing. For a few rows, a full search names the only pairs that can match, and the reference
// decides on those.
void check_seeded(const Library& library, const std::vector<Match>& found, Device device) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, Match> by_ids;
  for (const Match& match : found)
    require(by_ids.emplace(std::pair(match.a, match.b), match).second, "a pair comes twice");
  for (const auto& pair : library.planted) require(by_ids.contains(pair), "a planted pair is missing");

  engine::PooledWorkers workers(0);
  slices::Options full = kSeededMusic;
  full.seeded = false;
  for (std::size_t i = 0; i < std::min<std::size_t>(library.planted.size(), 3); ++i) {
    const std::uint32_t a = library.planted[i].first;
    testing::Vectors row;
    row.add(library.vectors[a]);
    const auto search = slices::Search::between(full, row.corpus(), library.vectors.corpus());
    std::vector<Match> expected;
    for (const Match& match :
         testing::drain<Match>(*start_loaded(search, device, tuning_of(device, workers), workers))) {
      if (match.b <= a) continue;
      const auto own = slices::reference::closest_slices(library.vectors[a], library.vectors[match.b], kSeededMusic);
      if (own && own->distance <= full.max_distance)
        expected.push_back({own->distance, a, match.b, own->offset_a, own->offset_b});
    }
    std::vector<Match> theirs;
    std::ranges::copy_if(found, std::back_inserter(theirs), [&](const Match& match) { return match.a == a; });
    require(by_pair(theirs) == by_pair(expected), "the pairs of a row");
  }
}

// Times slice_pairs, and slice_overlaps after it.
void add_library_case(Device device, const std::string& name, const std::function<Library()>& make, bool seeded) {
  constexpr std::uint32_t kMostTracksCounted = 100'000;
  const char* const device_name = device == Device::gpu ? "gpu" : "cpu";
  const std::string arguments = fmt::format("('TABLE library', 264, 4, 1, metric => 'hamming', seeded => {})", seeded);
  const auto session = std::make_shared<testing::Session>();
  const auto counts = std::make_shared<Sample>();
  const auto check = [=] {
    const Library library = make();
    session->create_table("library", library.vectors);
    session->run(fmt::format("SET minima.device = {}", device_name));
    const std::vector<Match> found = session->matches("minima.slice_pairs" + arguments);
    if (seeded) check_seeded(library, found, device);
    counts->counters = {{"pairs", found.size()}, {"planted", library.planted.size()}};
    if (seeded && library.vectors.size() <= kMostTracksCounted)
      counts->counters["seeds"] = count_seeds(library.vectors);
  };
  const auto measure = [=] {
    Sample sample = time_call(*session, [&] { session->run("SELECT * FROM minima.slice_pairs" + arguments); });
    testing::Rows rows;
    sample.counters["overlaps_ms"] =
        time_call(*session, [&] { rows = session->run("SELECT * FROM minima.slice_overlaps" + arguments); }).ms;
    const auto repeats = std::ranges::unique(rows, {}, [](const auto& row) { return std::pair(row[0], row[1]); });
    require(static_cast<double>(rows.size() - repeats.size()) == counts->counters.at("pairs"),
            "the pairs that overlap");
    sample.counters.insert(counts->counters.begin(), counts->counters.end());
    return sample;
  };
  add_case({.name = fmt::format("slices/{}/{}/{}", seeded ? "seeded" : "overlaps", device_name, name),
            .repetitions = name.ends_with("00000") ? 2 : 5,
            .check = check,
            .measure = measure});
}

void add_copies_case(Device device) {
  const char* const device_name = device == Device::gpu ? "gpu" : "cpu";
  const auto session = std::make_shared<testing::Session>();
  const auto group = [=] {
    require(session->run("SELECT count(*), max(group_id) FROM minima.slice_groups('TABLE library', 264, 4, 1, "
                         "'hamming', seeded => true)") == testing::Rows{{"100000", "0"}},
            "the group of copies");
  };
  const auto check = [=] {
    session->create_table("library", testing::Vectors(std::vector(100'000, testing::Random(1).vector(4000))));
    session->run(fmt::format("SET minima.device = {}", device_name));
    group();
  };
  add_case({.name = fmt::format("slices/copies/{}", device_name), .repetitions = 3, .check = check, .measure = [=] {
              return time_call(*session, group);
            }});
}

// The time is that of the seeded search.
void add_misses_case(const char* limit) {
  const auto session = std::make_shared<testing::Session>();
  const auto counts = std::make_shared<Sample>();
  const std::string call = fmt::format(
      "minima.slice_pairs('SELECT id, data FROM music', 264, 4, {}, metric => 'hamming', min_activity => 17", limit);
  const auto check = [=] {
    session->load_csv("music", "id int, name text, source int, data bytea", "slices/music.csv.gz");
    const std::vector<std::string> row =
        session
            ->run(fmt::format(
                "SELECT count(f.id_a), count(s.id_a), count(*) FILTER (WHERE s.distance > f.distance), "
                "count(f.id_a) FILTER (WHERE a.source = b.source), count(s.id_a) FILTER (WHERE a.source = b.source), "
                "count(*) FILTER (WHERE f.distance IS NULL OR s.distance < f.distance) "
                "FROM {0}) AS f FULL JOIN {0}, seeded => true) AS s USING (id_a, id_b) "
                "JOIN music AS a ON a.id = id_a JOIN music AS b ON b.id = id_b",
                call))
            .at(0);
    require(row.back() == "0", "a seeded match that the full search lacks");
    for (std::size_t i = 0; const char* name : {"full", "seeded", "farther", "full_related", "seeded_related"}) {
      counts->counters[name] = std::stod(row[i++]);
    }
  };
  const auto measure = [=] {
    counts->ms = time_call(*session, [&] { session->matches(call + ", seeded => true)"); }).ms;
    return *counts;
  };
  add_case({.name = fmt::format("slices/misses/{}", limit), .repetitions = 3, .check = check, .measure = measure});
}

}  // namespace

void add_slice_seed_cases() {
  if (!testing::has_data_sets()) return;
  const auto tracks = [](std::uint32_t count) { return [=] { return synthetic_music(count); }; };
  for (const Device device : {Device::cpu, Device::gpu}) {
    if (device == Device::gpu && !testing::has_gpu()) continue;
    for (const bool seeded : {false, true}) add_library_case(device, "music", real_music, seeded);
    const std::uint32_t few = device == Device::gpu ? 7000 : 300;
    add_library_case(device, fmt::format("tracks:{}", few), tracks(few), false);
    for (const std::uint32_t count : {10'000U, 100'000U})
      add_library_case(device, fmt::format("tracks:{}", count), tracks(count), true);
    if (device == Device::gpu) add_library_case(device, "tracks:1000000", tracks(1'000'000), true);
    add_copies_case(device);
  }
  for (const char* limit : {"0.5", "1", "1.5"}) add_misses_case(limit);
}

}  // namespace minima::bench
