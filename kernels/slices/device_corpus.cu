#include "kernels/slices/device_corpus.cuh"

#include <algorithm>
#include <utility>

#include "kernels/slices/operation.hpp"

namespace minima::slices {
namespace {

std::vector<std::uint64_t> number_slices(const Corpus& host, Slicing slicing) {
  std::vector<std::uint64_t> firsts(host.size() + 1);
  for (std::uint32_t i = 0; i < host.size(); ++i) firsts[i + 1] = firsts[i] + slicing.slices_in(host.length(i));
  return firsts;
}

std::vector<Extent> end_to_end(const Corpus& host) {
  std::vector<Extent> extents(host.extents.begin(), host.extents.end());
  std::uint64_t end = 0;
  for (Extent& extent : extents) extent = {std::exchange(end, end + extent.length), extent.length};
  return extents;
}

}  // namespace

DeviceCorpus::DeviceCorpus(const Corpus& host, Slicing slicing, std::uint64_t most_bytes)
    : host_(host),
      first_slices_(number_slices(host, slicing)),
      in_order_(host.bytes.size() > most_bytes || !host.later_segments.empty() ? end_to_end(host)
                                                                               : std::vector<Extent>()),
      bytes_(is_whole() ? host.bytes : Bytes(), kPaddingBytes),
      extents_(is_whole() ? host.extents : in_order_),
      device_first_slices_(first_slices_) {
  if (is_whole()) return;
  gathered_.reserve(std::max<std::uint64_t>(std::min(most_bytes, host.size_bytes()),
                                            std::ranges::max(in_order_, {}, &Extent::length).length));
  room_ = gpu::Buffer<std::uint8_t>(gathered_.capacity() + kPaddingBytes);
  room_.set_bytes(0, room_.size(), 0);
}

DeviceCorpus::DeviceCorpus(const Corpus& host, Slicing slicing, std::span<const Bytes> segments)
    : host_(host),
      first_slices_(number_slices(host, slicing)),
      bytes_(Bytes()),
      extents_(host.extents),
      device_first_slices_(first_slices_),
      segments_(segments.begin(), segments.end()) {}

void DeviceCorpus::bring(Range vectors) {
  if (is_whole() || (vectors.begin >= brought_.begin && vectors.end <= brought_.end)) return;
  gathered_.clear();
  for (std::uint32_t i = vectors.begin; i < vectors.end; ++i) {
    gathered_.insert(gathered_.end(), host_.data(i), host_.data(i) + host_.length(i));
  }
  room_.upload(0, gathered_);
  brought_ = vectors;
}

Corpus DeviceCorpus::view() const {
  return {.bytes = is_whole() ? segments_.front() : Bytes(room_.data(), gathered_.size()),
          .extents = {extents_.data(), extents_.size()},
          .element = host_.element,
          .later_segments = {later_segments_.data(), later_segments_.size()},
          .first_byte = is_whole() ? 0 : in_order_[brought_.begin].start};
}

}  // namespace minima::slices
