// Builds the index on the GPU, by sorting the starts' place numbers by key. The radix sort is stable, so one key's
// entries stay in the order of the vectors. The sort's two spare arrays are then reused for the entries' other members.
#include "kernels/slices/seeds/index.cuh"

#include <thrust/iterator/counting_iterator.h>

#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

namespace minima::slices::seeds {
namespace {

constexpr std::uint32_t kNumbersPerStep = 1 << 25;

struct HasEntry {
  DeviceStarts starts;
  __device__ bool operator()(std::uint32_t number) const { return starts.has_entry(starts.locate(number)); }
};

using SortArrays = cub::DoubleBuffer<std::uint32_t>;

// Both functions return the scratch bytes that they need. With empty `scratch` they do nothing else.
std::size_t select_starts(WritableBytes scratch, const DeviceStarts& starts, Range numbers, std::uint32_t* selected,
                          std::uint32_t* count) {
  std::size_t bytes = scratch.size();
  gpu::check(cub::DeviceSelect::If(scratch.data(), bytes, thrust::counting_iterator(numbers.begin), selected, count,
                                   numbers.size(), HasEntry{starts}, gpu::CardLock().stream()),
             "select the starts");
  return bytes;
}

std::size_t sort_starts(WritableBytes scratch, SortArrays& keys, SortArrays& numbers, std::uint32_t count) {
  std::size_t bytes = scratch.size();
  gpu::check(
      cub::DeviceRadixSort::SortPairs(scratch.data(), bytes, keys, numbers, count, 0, 32, gpu::CardLock().stream()),
      "sort the starts");
  return bytes;
}

__global__ void fill_keys(const DeviceStarts starts, const std::uint32_t* numbers, std::uint32_t* keys, Range range) {
  const std::uint64_t i = range.begin + gpu::thread_number();
  if (i < range.end) keys[i] = key_of(item_at(starts.corpus.bytes.data(), numbers[i]));
}

// On entry, entries.places holds the sorted place numbers. Each is replaced by the place within its vector.
__global__ void fill_entries(const DeviceStarts starts, const DeviceEntries entries, Range range) {
  const std::uint64_t i = range.begin + gpu::thread_number();
  if (i >= range.end) return;
  const Entry entry = starts.entry(starts.locate(entries.places[i]));
  entries.befores[i] = entry.before;
  entries.vectors[i] = entry.vector;
  entries.places[i] = entry.place;
}

__global__ void fill_directory(const std::uint32_t* keys, std::uint32_t count, Directory directory,
                               std::uint32_t* starts) {
  const std::uint64_t slot = gpu::thread_number();
  if (slot > directory.slots()) return;
  starts[slot] = first_failing({0, count}, [&](std::uint32_t i) { return directory.slot_of(keys[i]) < slot; });
}

}  // namespace

DeviceIndex::DeviceIndex(std::uint32_t most_places)
    : slot_starts_(Directory{.bits = Directory::bits_for(most_places)}.slots() + 1), selected_(1) {
  for (auto& array : arrays_) array = gpu::Buffer<std::uint32_t>(most_places);
  SortArrays none;
  scratch_ = gpu::Buffer<std::uint8_t>(
      std::max(select_starts({}, {}, {0, std::min(most_places, kNumbersPerStep)}, nullptr, nullptr),
               sort_starts({}, none, none, most_places)));
}

Steps DeviceIndex::build(DeviceStarts starts, std::uint32_t places) {
  const WritableBytes scratch(scratch_.data(), scratch_.size());
  SortArrays keys(arrays_[0].data(), arrays_[1].data());
  SortArrays numbers(arrays_[2].data(), arrays_[3].data());
  std::uint32_t count = 0;
  for (std::uint32_t done = 0; done < places; done += kNumbersPerStep) {
    select_starts(scratch, starts, Range{0, places}.piece(done, kNumbersPerStep), numbers.Current() + count,
                  selected_.data());
    const Range added{.begin = count, .end = count + selected_.front()};
    if (!added.empty())
      gpu::launch(fill_keys, gpu::blocks_for(added.size()), starts, numbers.Current(), keys.Current(), added);
    count = added.end;
    co_await next_step();
  }
  sort_starts(scratch, keys, numbers, count);
  gpu::wait_for_kernels();
  co_await next_step();

  entries_ = {
      .keys = keys.Current(), .befores = keys.Alternate(), .vectors = numbers.Alternate(), .places = numbers.Current()};
  for (std::uint32_t done = 0; done < count; done += kNumbersPerStep) {
    const Range some = Range{0, count}.piece(done, kNumbersPerStep);
    gpu::launch(fill_entries, gpu::blocks_for(some.size()), starts, entries_, some);
    gpu::wait_for_kernels();
    co_await next_step();
  }
  directory_ = {.starts = slot_starts_.data(), .bits = Directory::bits_for(count)};
  gpu::launch(fill_directory, gpu::blocks_for(directory_.slots() + 1), entries_.keys, count, directory_,
              slot_starts_.data());
}

}  // namespace minima::slices::seeds
