#include "core/index/operations.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "core/index/batch.hpp"
#include "core/index/copy.hpp"
#include "core/index/matching.hpp"
#include "core/index/nearest.hpp"
#include "core/index/update.hpp"
#include "core/job.hpp"
#include "core/machine.hpp"

namespace minima::index {
namespace {

std::unique_ptr<Job> update_on_cpu(Input /*input*/, const Context& context) { return finish_update(context, nullptr); }

std::unique_ptr<Job> list_copies(Input input, const Context& context) {
  for (const Name name : input.next_array<Name>()) {
    context.residents->erase_all(Copy::key_of(name));
    context.residents->erase_all(Copy::forms_key_of(name));
  }
  std::vector<CopyRecord> records;
  for (const auto& copy : context.residents->list(Copy::kKeyPrefix))
    records.push_back(std::static_pointer_cast<Copy>(copy)->describe());
  return Job::of_records(std::move(records));
}

Steps find_version(Input input, Context& context) {
  const auto request = input.next_value<Request>();
  const auto copy = context.residents->find<Copy>(Copy::key_of(request.name));
  const std::shared_ptr<const Version> version = copy ? copy->version() : nullptr;
  if (!version || version->identity != request.identity || version->log_end < request.log_end) {
    throw Error(Failure::not_resident, "the engine's copy of the index is behind");
  }
  std::vector<Bytes> values{input.next_array<std::uint8_t>()};
  if (request.wanted_rows > 0) {
    for (Bytes value; !(value = input.next_array<std::uint8_t>()).empty();) values.push_back(value);
  }
  const auto fits = [&](Bytes value) {
    const vectors::FloatVector floats{value, request.question.element};
    return !value.empty() && (!version->coder || (request.question.measure == Measure::floats &&
                                                  floats.size() == version->coder->dimensions()));
  };
  if (!std::ranges::all_of(values, fits)) throw Input::malformed();
  Lookup lookup{
      .question = request.question, .value = values.front(), .copy = copy, .version = version, .mask = nullptr};
  if (request.wanted_rows > 0) lookup.batch = std::make_shared<Batch>(Batch{std::move(values), request.wanted_rows});
  if (!input.at_end()) lookup.mask = std::make_shared<Mask>(input.next_array<std::uint64_t>());
  context.prepared = std::make_shared<Lookup>(std::move(lookup));
  context.cached = true;
  context.home = copy;
  return {};
}

// The estimate leaves out the upload to the GPU, since that serves all later lookups too. Lookups by hashes or seeds
// get no cost: they take less time than a GPU needs to start.
Cost estimate_lookup(Input /*input*/, const Context& context) {
  const Lookup& lookup = lookup_in(context);
  const Question& question = lookup.question;
  const double threads = context.workers->count();
  if (question.measure == Measure::floats) {
    double components = 0;
    for (const LiveSegment& segment : lookup.segments())
      components += static_cast<double>(segment.values().rows.size() * lookup.float_value().size());
    return {.cpu_ms = components / machine::kLookupComponentsPerThreadMs /
                      std::min(threads, machine::kLookupMostReadingThreads),
            .gpu_ms = machine::kLookupFloatsOnGpuMs};
  }
  if (question.measure == Measure::hamming || question.slices.seeded) return {};
  const auto [size, shift] = question.slices.slicing;
  return {.cpu_ms = slice_pairs_of(lookup) * std::min(1.0 * size, (2.0 * shift) + 8) /
                    machine::kLookupSliceBytesPerThreadMs / threads,
          .gpu_ms = machine::kLookupSlicesOnGpuMs};
}

std::unique_ptr<Job> look_up_on_cpu(Input /*input*/, const Context& context) {
  const auto start = [](const Lookup& lookup, Workers* workers) {
    if (lookup.question.measure == Measure::slices)
      return Job::of(find_matching, lookup, Device::cpu, start_search_on_cpu, workers);
    return Job::of(find_nearest, &lookup, nullptr, workers);
  };
  return start_lookups(lookup_in(context), start, context.workers);
}

}  // namespace

constinit const Operation kUpdateOperation{
    .name = "index update", .prepare = apply_increment, .estimate = estimate_update, .start_on_cpu = update_on_cpu};
constinit const Operation kCopiesOperation{.name = "index copies", .estimate = no_cost, .start_on_cpu = list_copies};
constinit const Operation kLookupOperation{
    .name = "index lookup", .prepare = find_version, .estimate = estimate_lookup, .start_on_cpu = look_up_on_cpu};

}  // namespace minima::index
