#include "core/workloads/triangles.hpp"

#include <map>
#include <utility>

#include "core/job.hpp"
#include "core/machine.hpp"
#include "core/workloads/pace.hpp"
#include "core/zeroed_array.hpp"

namespace minima::triangles {
namespace {

Triangle triangle_of(Score score) {
  const auto corner = [&](int shift) { return static_cast<std::uint32_t>(~score >> shift) & 0xffff; };
  return {.corners = {corner(32), corner(16), corner(0)}, .inside = static_cast<std::int32_t>(score >> kCountShift)};
}

Steps search(Output& output, std::uint32_t sites, Passes passes) {
  const std::uint32_t segments = sites * sites;
  Score best = 0;
  output.expect_work(2.0 * segments);
  for (int pass = 0; pass < 2; ++pass) {
    // Many segment numbers are skipped, so a short step says little about the next. The cap allows for that.
    Pace pace(passes.first_segments, 8 * passes.first_segments);
    for (std::uint32_t done = 0; done < segments;) {
      done += pace.run(segments - done, [&](std::uint32_t count) {
        if (pass == 0) passes.fill({done, done + count});
        if (pass == 1) best = passes.search({done, done + count});
        output.count_work(count);
      });
      co_await next_step();
    }
  }
  if (best != 0) output.claim<Triangle>(1).front() = triangle_of(best);
}

class CpuTable {
 public:
  CpuTable(std::span<const Point> points, Workers& workers)
      : workers_(&workers), sites_(sites_of(points)), counts_(Table::entries(sites_.size())) {}

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(sites_.size()); }

  void fill(Range segments) {
    for_each(segments, [](const Table& table, std::uint32_t i, std::uint32_t j, Score best) {
      table.fill(i, j);
      return best;
    });
  }

  Score search(Range segments) {
    for_each(segments, [](const Table& table, std::uint32_t i, std::uint32_t j, Score best) {
      return table.search(i, j, j + 1, 1, best);
    });
    return best_;
  }

 private:
  template <class Visit>
  void for_each(Range segments, const Visit& visit) {
    constexpr std::uint32_t kSegmentsPerTask = 128;
    const Table table{.sites = sites_.data(), .size = size(), .counts = counts_.view().data()};
    std::vector<Score> bests(divide_up(segments.size(), kSegmentsPerTask));
    workers_->run(bests.size(), [&](std::size_t task) {
      const Range own =
          segments.piece(segments.begin + (static_cast<std::uint32_t>(task) * kSegmentsPerTask), kSegmentsPerTask);
      Score best = best_;
      for (std::uint32_t segment = own.begin; segment < own.end; ++segment) {
        const std::uint32_t i = segment / table.size;
        const std::uint32_t j = segment % table.size;
        if (i < j) best = visit(table, i, j, best);
      }
      bests[task] = best;
    });
    best_ = std::ranges::max(bests);
  }

  Workers* workers_;
  std::vector<Site> sites_;
  ZeroedArray<Counts> counts_;
  Score best_ = 0;
};

Cost estimate_cost(Input input, const Context& context) {
  const auto points = static_cast<double>(input.next_array<Point>().size());
  const double triples = points * points * points / 6;
  return {.cpu_ms = machine::kTriangle.on_cpu(triples, context.workers->count()),
          .gpu_ms = machine::kTriangle.on_gpu(triples)};
}

std::unique_ptr<Job> start_on_cpu(Input input, const Context& context) {
  constexpr std::uint32_t kTriplesPerStep = 1 << 21;
  const auto table = std::make_shared<CpuTable>(input.next_array<Point>(), *context.workers);
  Passes passes;
  passes.fill = [table](Range segments) { table->fill(segments); };
  passes.search = [table](Range segments) { return table->search(segments); };
  passes.first_segments = std::min(kTriplesPerStep / (table->size() + 1), 1U << 14) * context.workers->count();
  return start_job(table->size(), std::move(passes));
}

}  // namespace

constinit const Operation kOperation{.name = "triangles", .estimate = estimate_cost, .start_on_cpu = start_on_cpu};

std::vector<Site> sites_of(std::span<const Point> points) {
  if (points.size() > kMostPoints) throw Input::malformed();
  std::map<std::pair<std::int32_t, std::int32_t>, Site> by_place;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Site site{.point = points[i], .weight = 0, .first = static_cast<std::uint16_t>(i)};
    ++by_place.try_emplace({site.point.x, site.point.y}, site).first->second.weight;
  }
  std::vector<Site> sites;
  sites.reserve(by_place.size());
  for (const auto& [place, site] : by_place) sites.push_back(site);
  return sites;
}

std::unique_ptr<Job> start_job(std::uint32_t sites, Passes passes) { return Job::of(search, sites, std::move(passes)); }

}  // namespace minima::triangles
