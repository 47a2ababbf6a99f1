#include "core/index/operations.hpp"

#include <algorithm>
#include <memory>
#include <vector>

#include "core/index/copy.hpp"
#include "core/index/matching.hpp"
#include "core/index/nearest.hpp"
#include "core/job.hpp"
#include "core/machine.hpp"

namespace minima::index {
namespace {

std::unique_ptr<Job> update_copy(Input input, const Context& context) {
  Values values{.owner = context.input_owner,
                .corpus = Corpus::read(input),
                .rows = input.next_array<Row>(),
                .blanks = input.next_array<Row>()};
  const auto removed = input.next_array<std::uint64_t>();
  const auto increment = input.next_value<Increment>();
  if (values.rows.size() != values.corpus.size()) throw Input::malformed();
  const auto copy = context.residents->find_or_add<Copy>(Copy::key_of(increment.name), Residents::Keeping::while_room,
                                                         increment.name, *context.residents);
  return Job::of_records(std::vector{copy->update(increment, std::move(values), removed)});
}

std::unique_ptr<Job> list_copies(Input input, const Context& context) {
  for (const Name name : input.next_array<Name>()) context.residents->erase_all(Copy::key_of(name));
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
  const Lookup lookup{
      .question = request.question, .value = input.next_array<std::uint8_t>(), .copy = copy, .version = version};
  const auto misfits = [&](const LiveSegment& segment) {
    return !segment.values().rows.empty() && segment.values().corpus.length(0) != lookup.value.size();
  };
  if (lookup.value.empty() ||
      (lookup.question.measure == Measure::floats && std::ranges::any_of(version->segments, misfits))) {
    throw Input::malformed();
  }
  context.prepared = std::make_shared<Lookup>(lookup);
  context.cached = true;
  return {};
}

// The estimate leaves out the upload to the GPU, since that serves all later lookups too. Lookups by hashes or seeds
// get no cost: they take less time than a GPU needs to start.
Cost estimate_lookup(Input /*input*/, const Context& context) {
  const Lookup& lookup = lookup_in(context);
  const Question& question = lookup.question;
  const auto bytes = static_cast<double>(lookup.value_bytes());
  const double threads = context.workers->count();
  if (question.measure == Measure::floats) {
    return {
        .cpu_ms = bytes / machine::kLookupFloatBytesPerThreadMs / std::min(threads, machine::kLookupMostReadingThreads),
        .gpu_ms = machine::kLookupFloatsOnGpuMs};
  }
  if (question.measure == Measure::hamming || question.slices.seeded) return {};
  const auto [size, shift] = question.slices.slicing;
  const double slice_pairs =
      std::max(static_cast<double>(lookup.value.size()) - size + shift, 1.0 * shift) / shift * bytes / shift;
  return {
      .cpu_ms = slice_pairs * std::min(1.0 * size, (2.0 * shift) + 8) / machine::kLookupSliceBytesPerThreadMs / threads,
      .gpu_ms = machine::kLookupSlicesOnGpuMs};
}

std::unique_ptr<Job> look_up_on_cpu(Input /*input*/, const Context& context) {
  const Lookup& lookup = lookup_in(context);
  if (lookup.question.measure == Measure::slices) {
    return Job::of(find_matching, &lookup, make_cpu_matcher(lookup, *context.workers), context.workers);
  }
  return Job::of(find_nearest, &lookup, make_cpu_bounder(lookup, *context.workers), context.workers);
}

}  // namespace

constinit const Operation kUpdateOperation{.name = "index update", .estimate = no_cost, .start_on_cpu = update_copy};
constinit const Operation kCopiesOperation{.name = "index copies", .estimate = no_cost, .start_on_cpu = list_copies};
constinit const Operation kLookupOperation{
    .name = "index lookup", .prepare = find_version, .estimate = estimate_lookup, .start_on_cpu = look_up_on_cpu};

}  // namespace minima::index
