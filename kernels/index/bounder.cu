// The host's side of the bounds. Lookups that wait for the card together share one pass over the codes, even if their
// versions of the copy differ in some segments. A lookup's bounds never depend on the others in its pass.
#include "kernels/index/bounder.cuh"

#include <atomic>
#include <bit>
#include <cmath>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "core/combiner.hpp"
#include "core/index/codes.hpp"
#include "kernels/index/bounds.cuh"

namespace minima::index {
namespace {

// The form of a segment of float vectors on the device.
class DeviceCodes final : public Resident {
 public:
  static constexpr const char* kName = "codes on the GPU";

  explicit DeviceCodes(const Segment* segment)
      : Resident(Device::gpu),
        host_(segment->form<Codes>(segment->values())),
        terms_(host_->terms()),
        pitch_(terms_.size() > 0 ? host_->codes().size() / terms_.size() : 0),
        codes_(std::size_t{blocks()} * kBlockRows * pitch_) {
    set_size(codes_.size() + terms_.size_bytes());
  }

  [[nodiscard]] std::uint32_t name() const { return name_; }
  [[nodiscard]] std::uint32_t blocks() const { return divide_up(rows(), kBlockRows); }
  [[nodiscard]] PassSegment view() const {
    return {reinterpret_cast<const uint4*>(codes_.data()), terms_.data(), rows(), name_, 0, 0, 0};
  }

 private:
  [[nodiscard]] std::uint32_t rows() const { return static_cast<std::uint32_t>(terms_.size()); }

  // A segment's codes take less than a step to upload. A pass does not wait for uploads, so this does.
  Steps build(Workers& workers) override {
    co_await host_->finish(workers);
    const auto fill = [this](std::size_t first, WritableBytes room) { interleave(first, room); };
    if (rows() > 0) gpu::upload_items(codes_.data(), blocks(), kBlockRows * pitch_, workers, fill);
    co_await terms_.load(workers);
    gpu::check(cudaStreamSynchronize(gpu::runtime().uploads), "copy to the GPU");
    host_.reset();
  }

  void interleave(std::size_t first_block, WritableBytes room) const {
    static constexpr std::array<std::int8_t, kCodesAtOnce> kZeros{};
    const std::int8_t* const codes = host_->codes().data();
    std::uint8_t* out = room.data();
    for (std::size_t first = first_block * kBlockRows; out != room.data() + room.size(); first += kBlockRows) {
      for (std::size_t at = 0; at < pitch_; at += kCodesAtOnce) {
        for (std::size_t row = first; row < first + kBlockRows; ++row, out += kCodesAtOnce)
          std::memcpy(out, row < rows() ? codes + (row * pitch_) + at : kZeros.data(), kCodesAtOnce);
      }
    }
  }

  static inline std::atomic<std::uint32_t> next_name_ = 0;
  std::uint32_t name_ = next_name_++;
  std::shared_ptr<Codes> host_;
  gpu::Upload<CodeTerms> terms_;
  std::size_t pitch_;
  gpu::Buffer<std::int8_t> codes_;
};

using CodesList = std::span<const std::shared_ptr<DeviceCodes>>;

// What one lookup asks of a pass. The blocks that it gets have the names of their DeviceCodes as segments.
struct Asking {
  const Lookup* lookup;
  CodesList codes;
  Probe probe;
  bool wants_all;
  Bounds* bounds;
};

// The segments of the lookups in one pass.
class Union {
 public:
  Union(const Asking& first, std::size_t most_blocks) : first_(&first), most_blocks_(most_blocks) { add(first); }

  // Returns false if the lookup cannot join. Otherwise its probe is the next one of the pass.
  bool add(const Asking& asking) {
    if (probes_ == kMostProbes || asking.lookup->copy != first_->lookup->copy ||
        asking.probe.metric != first_->probe.metric) {
      return false;
    }
    auto alike =
        std::ranges::find_if(versions_, [&](const auto& own) { return std::ranges::equal(own.first, asking.codes); });
    if (alike == versions_.end()) {
      std::size_t blocks = blocks_;
      for (const auto& own : asking.codes) blocks += segments_.contains(own->name()) ? 0 : own->blocks();
      if (blocks > most_blocks_) return false;
      blocks_ = blocks;
      for (const auto& own : asking.codes) segments_.try_emplace(own->name(), own->view());
      alike = versions_.emplace(versions_.end(), asking.codes, 0);
    }
    alike->second |= 1U << probes_++;
    return true;
  }

  // Lists the segments, and counts their blocks and warps in `pass`.
  std::vector<PassSegment> list(Pass& pass) {
    for (const auto& [codes, probes] : versions_) {
      for (const auto& own : codes) segments_.at(own->name()).probes |= probes;
    }
    std::vector<PassSegment> all;
    for (auto [name, segment] : segments_) {
      const std::uint32_t blocks = divide_up(segment.rows, kBlockRows);
      if (blocks == 0) continue;
      segment.first_block = std::exchange(pass.blocks, pass.blocks + blocks);
      segment.first_warp = std::exchange(pass.warps, pass.warps + divide_up(blocks, kBlocksPerWarp));
      all.push_back(segment);
    }
    return all;
  }

 private:
  const Asking* first_;
  std::size_t most_blocks_;
  std::size_t blocks_ = 0;
  std::uint32_t probes_ = 0;
  std::vector<std::pair<CodesList, std::uint32_t>> versions_;  // each with a bit for each of its probes
  std::map<std::uint32_t, PassSegment> segments_;
};

// The queue and the device memory for passes over up to `blocks`. It is resident because allocating takes longer than a
// lookup.
class Passes final : public Resident {
 public:
  Passes(std::uint32_t pitch, std::size_t blocks)
      : Resident(Device::gpu),
        probes_(kMostProbes),
        components_(std::size_t{kMostProbes} * pitch),
        segments_(blocks),
        bounds_(kMostProbes * blocks),
        shortlists_(kMostProbes) {
    set_size(bounds_.size() * sizeof(BlockBound));
  }

  void serve(Asking& asking) {
    std::optional<Union> all;  // only if this thread leads a pass
    const auto own = [&]() -> Union& { return all ? *all : all.emplace(asking, segments_.size()); };
    combiner_.submit(
        asking, [&](const Asking& other) { return own().add(other); },
        [&](std::span<Asking* const> batch) { run(batch, own()); });
  }

 private:
  void run(std::span<Asking* const> batch, Union& all) {
    const cudaStream_t stream = gpu::runtime().urgent;
    const auto copy = [stream]<class T>(T* to, const T* from, std::size_t count) {
      gpu::check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream), "copy a lookup's data");
    };
    Pass pass{batch.front()->probe.metric, {probes_.data(), batch.size()}, {}, 0, 0, bounds_.data(),
              shortlists_.data()};
    const std::vector<PassSegment> segments = all.list(pass);
    if (segments.empty()) return;
    pass.segments = {segments_.data(), segments.size()};
    std::vector<Probe> probes;
    std::vector<float> components;
    for (const Asking* const asking : batch) {
      const Probe& probe = asking->probe;
      probes.emplace_back(probe).components = components_.data() + components.size();
      components.insert(components.end(), probe.components, probe.components + probe.pitch);
      if (asking->wants_all) asking->bounds->blocks.resize(pass.blocks);
    }
    copy(probes_.data(), probes.data(), probes.size());
    copy(components_.data(), components.data(), components.size());
    copy(segments_.data(), segments.data(), segments.size());
    launch_pass(pass, stream);
    copy(lists_.data(), shortlists_.data(), batch.size());
    for (std::size_t i = 0; i < batch.size(); ++i) {
      if (batch[i]->wants_all) copy(batch[i]->bounds->blocks.data(), bounds_.data() + (i * pass.blocks), pass.blocks);
    }
    gpu::check(cudaStreamSynchronize(stream), "bound a lookup's distances");
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const Shortlist& list = lists_[i];
      if (!batch[i]->wants_all) *batch[i]->bounds = {{list.blocks, list.blocks + list.count}, list.others};
    }
  }

  Combiner<Asking> combiner_;
  gpu::Buffer<Probe> probes_;
  gpu::Buffer<float> components_;
  gpu::Buffer<PassSegment> segments_;
  gpu::Buffer<BlockBound> bounds_;
  gpu::Buffer<Shortlist> shortlists_;
  std::vector<Shortlist> lists_ = std::vector<Shortlist>(kMostProbes);
};

class GpuBounder final : public Bounder {
 public:
  GpuBounder(const Lookup& lookup, const Context& context)
      : lookup_(&lookup), workers_(context.workers), probe_(probe_for(lookup.question, lookup.value, components_)) {
    std::size_t blocks = 512;  // for the segments that only other versions have
    for (const LiveSegment& segment : lookup.segments())
      blocks += codes_.emplace_back(segment.shared->form<DeviceCodes>(segment.shared.get()))->blocks();
    blocks = std::bit_ceil(blocks);
    passes_ =
        context.residents->find_or_add<Passes>("passes " + std::to_string(probe_.pitch) + " " + std::to_string(blocks),
                                               Residents::Keeping::while_room, probe_.pitch, blocks);
  }

  Steps bound(bool all, Bounds& bounds) override {
    std::map<std::uint32_t, std::uint32_t> numbers;  // of the segments, by their names
    for (const auto& codes : codes_) {
      if (!codes->is_built()) co_await codes->finish(*workers_);
      numbers.emplace_hint(numbers.end(), codes->name(), numbers.size());
    }
    Asking asking{.lookup = lookup_,
                  .codes = {codes_.data(), codes_.size()},
                  .probe = probe_,
                  .wants_all = all,
                  .bounds = &bounds};
    passes_->serve(asking);
    std::erase_if(bounds.blocks, [](const BlockBound& block) { return block.least == INFINITY; });
    for (BlockBound& block : bounds.blocks) block.segment = numbers.at(block.segment);
    if (bounds.others < INFINITY) co_return;
    codes_.clear();
    passes_.reset();
  }

 private:
  const Lookup* lookup_;
  Workers* workers_;
  std::vector<float> components_;
  Probe probe_;
  std::vector<std::shared_ptr<DeviceCodes>> codes_;
  std::shared_ptr<Passes> passes_;
};

}  // namespace

std::unique_ptr<Bounder> make_gpu_bounder(const Lookup& lookup, const Context& context) {
  return std::make_unique<GpuBounder>(lookup, context);
}

}  // namespace minima::index
