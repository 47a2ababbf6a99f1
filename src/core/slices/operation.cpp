#include "core/slices/operation.hpp"

#include <memory>

#include "core/equal_rows.hpp"
#include "core/machine.hpp"
#include "core/slices/cpu_scanner.hpp"
#include "core/slices/filter.hpp"
#include "core/slices/job.hpp"
#include "core/slices/search.hpp"
#include "core/slices/seeds/cpu_finder.hpp"
#include "core/slices/tuning.hpp"

namespace minima::slices {
namespace {

// The cost of the search by a scan or by a filter, whichever is less. A small sample is enough for this estimate.
double least_cost(const Search& search, Tuning tuning) {
  tuning.filter.most_samples = 4096;
  const Block all = whole_block(search);
  const std::optional<FilterWork> work = FilterChooser(search, tuning).cheapest(all, search.options.max_distance);
  return search.share_of_cells() * (estimate(search, all, tuning).cut_cost - (work ? work->saving : 0));
}

// The time of a seeded search on one thread. It has a term for each item that is indexed or looked up, and one for the
// heads that music fingerprints share by chance.
double seeded_ms(const Search& search) {
  constexpr double kHeadsPerItemPair = 5e-8;
  const double a = static_cast<double>(search.a.size_bytes()) / kItemBytes;
  const double b = static_cast<double>(search.b.size_bytes()) / kItemBytes;
  return ((a + b) * machine::kSeedMsPerItem) +
         (search.share_of_cells() * a * b * kHeadsPerItemPair * machine::kSeedMsPerHead);
}

// Lags that are not symmetric make a row's matches depend on its place.
Steps prepare(Input input, Context& context) {
  const auto options = input.next_value<Options>();
  if (options.goal != Goal::groups || !options.lags.is_symmetric()) return {};
  return find_equal_rows(Corpus::read(input), context);
}

Cost estimate_cost(Input input, const Context& context) {
  const Search search = Search::read(input, context);
  if (whole_block(search).cells() == 0) return {.cpu_ms = 0, .gpu_ms = machine::kSliceGpuSetupMs};

  const std::uint32_t multiprocessors = context.card.value_or(machine::kFastCard).multiprocessors;
  const bool seeded = search.options.seeded;
  const double thread_ms =
      seeded ? seeded_ms(search)
             : least_cost(search, cpu_tuning(context.workers->count())) / machine::kSliceCostPerThreadMs;
  const double multiprocessor_ms = seeded ? thread_ms / machine::kSeedThreadsPerMultiprocessor
                                          : least_cost(search, gpu_tuning(multiprocessors, BitProducts::warps)) /
                                                machine::kSliceCostPerMultiprocessorMs;
  const std::size_t upload_bytes = search.a.size_bytes() + (search.within_one_corpus ? 0 : search.b.size_bytes());
  return {.cpu_ms = thread_ms / context.workers->count(),
          .gpu_ms = machine::kSliceGpuSetupMs + (static_cast<double>(upload_bytes) / machine::kUploadBytesPerMs) +
                    (multiprocessor_ms / multiprocessors),
          .memory_bytes = search.options.keeps_heaps() ? sizeof(Match) * search.a.size() * search.options.k : 0,
          .shared_ms = is_shared(search.options) ? multiprocessor_ms / multiprocessors : 0};
}

std::unique_ptr<Job> start_on_cpu(Input input, const Context& context) {
  return start_search(Search::read(input, context), context);
}

}  // namespace

std::unique_ptr<Job> start_search(const Search& search, const Context& context) {
  Workers& workers = *context.workers;
  if (search.options.seeded) return start_job(search, seeds::make_cpu_finder(search, workers), context);
  return start_job(search, cpu_tuning(workers.count()), make_cpu_scanner(search, workers), context);
}

constinit const Operation kOperation{
    .name = "slices", .prepare = prepare, .estimate = estimate_cost, .start_on_cpu = start_on_cpu};

std::optional<Match> closest_slices(Bytes a, Bytes b, const Options& options,
                                    const std::function<void()>& between_steps) {
  const OneVector first(a);
  const OneVector second(b);
  Workers this_thread;
  const std::unique_ptr<Job> job =
      start_search(Search::between(options, first.corpus(), second.corpus()), {.workers = &this_thread});
  Match match{};
  for (;; between_steps()) {
    const StepResult step = job->step({reinterpret_cast<std::uint8_t*>(&match), sizeof match});
    if (step.written_bytes > 0) return match;
    if (step.finished) return std::nullopt;
  }
}

}  // namespace minima::slices
