// The host's side of the bounds. Lookups that wait for the card together share one pass over the codes, if they have
// the same segments there. A lookup's bounds never depend on the others in its pass.
#include "kernels/index/bounder.cuh"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>
#include <vector>

#include "core/combiner.hpp"
#include "kernels/index/bounds.cuh"

namespace minima::index {
namespace {

// The CPU bounds a smaller segment in less time than an upload takes. So most inserts change nothing on the card.
constexpr std::size_t kLeastRowsOnGpu = 512;

bool suits_gpu(const Segment& segment, const Coder& coder) {
  return segment.values().rows.size() >= kLeastRowsOnGpu && coder.pitch() <= kMostCodedDimensions;
}

// The form of a segment of float vectors on the device. Its codes are made straight into the upload's buffer.
class DeviceCodes final : public Resident {
 public:
  static constexpr const char* kName = "device codes";

  DeviceCodes(const Values& values, std::shared_ptr<const Coder> coder)
      : Resident(Device::gpu),
        values_(values),
        coder_(std::move(coder)),
        rows_(values.corpus.size()),
        block_bytes_(BlockLayout{.pitch = coder_->pitch(), .bits = 8}.size_bytes()),
        blocks_(blocks() * block_bytes_) {
    set_size(blocks_.size());
  }

  [[nodiscard]] std::uint32_t blocks() const { return divide_up(rows_, kBlockRows); }
  [[nodiscard]] PassSegment view(std::uint32_t first_block) const {
    return {reinterpret_cast<const uint4*>(blocks_.data()), rows_, first_block};
  }

 private:
  // A segment's codes take about a step to upload. A pass does not wait for uploads, so this does.
  Steps build(Workers& workers) override {
    const auto fill = [this](std::size_t first, WritableBytes room) { coder_->encode(values_.corpus, first, 8, room); };
    gpu::upload_items(blocks_.data(), blocks(), block_bytes_, workers, fill);
    gpu::check(cudaStreamSynchronize(gpu::runtime().uploads), "copy to the GPU");
    values_ = {};
    return {};
  }

  Values values_;  // until it is built
  std::shared_ptr<const Coder> coder_;
  std::uint32_t rows_;
  std::size_t block_bytes_;
  gpu::Buffer<std::uint8_t> blocks_;
};

// What one lookup asks of a pass.
struct Asking {
  std::span<const PassSegment> segments;
  std::uint32_t blocks;
  const Coder* coder;
  const CodedValue* value;
  Rank from;
  std::uint32_t wanted;  // 0 is all
  // The answer: a shortlist, or the bounds of all blocks.
  std::vector<ListedBlock> listed{};
  Rank others = kNoRank;
  std::vector<BlockBound> all{};

  [[nodiscard]] bool is_l1() const { return value->probe.metric == vectors::Metric::l1; }
  [[nodiscard]] bool may_share_with(const Asking& other) const {
    return is_l1() == other.is_l1() &&
           std::ranges::equal(segments, other.segments, {}, &PassSegment::blocks, &PassSegment::blocks);
  }
};

// The queue and the memory for passes over up to `blocks`. It is resident because allocating takes longer than a
// lookup. All that a pass reads goes to the card in one copy, and the card writes the shortlists to the host.
class Passes final : public Resident {
 public:
  Passes(std::uint32_t pitch, std::size_t blocks)
      : Resident(Device::gpu),
        pitch_(pitch),
        input_((kMostProbes * sizeof(PassProbe)) + ((kMostProbes + 1) * pitch * sizeof(float)) +
               (divide_up(blocks * kBlockRows, kLeastRowsOnGpu) * sizeof(PassSegment))),
        bounds_(kMostProbes * blocks),
        staged_(input_.size()),
        shortlists_(kMostProbes),
        listed_(kMostProbes * std::min<std::size_t>(blocks, Shortlist::kRoom)) {
    set_size(input_.size() + (bounds_.size() * sizeof(BlockBound)));
  }

  void serve(Asking& asking) {
    std::uint32_t probes = 1;
    const auto admits = [&](const Asking& other) {
      const bool joins = probes < kMostProbes && asking.may_share_with(other);
      probes += joins ? 1 : 0;
      return joins;
    };
    combiner_.submit(asking, admits, [this](std::span<Asking* const> batch) { run(batch); });
  }

 private:
  void run(std::span<Asking* const> batch) {
    const Asking& first = *batch.front();
    std::size_t size = 0;
    const auto stage = [&]<class T>(std::span<const T> values) {
      std::memcpy(staged_.data() + size, values.data(), values.size_bytes());
      return reinterpret_cast<const T*>(input_.data() + std::exchange(size, size + values.size_bytes()));
    };
    std::array<PassProbe, kMostProbes> probes{};
    for (std::size_t i = 0; i < batch.size(); ++i)
      probes[i] = {batch[i]->value->probe, batch[i]->from, batch[i]->wanted};
    static_assert(sizeof probes % sizeof(uint4) == 0 && sizeof(PassSegment) == sizeof(uint4));
    const Pass pass{.is_l1 = first.is_l1(),
                    .pitch = pitch_,
                    .probes = {stage(std::span<const PassProbe>(probes)), batch.size()},
                    .center = reinterpret_cast<const float4*>(stage(first.coder->center())),
                    .segments = {stage(first.segments), first.segments.size()},
                    .words = reinterpret_cast<const uint4*>(input_.data() + size),
                    .blocks = first.blocks,
                    .bounds = bounds_.data(),
                    .shortlists = shortlists_.data(),
                    .listed = listed_.data()};
    for (const Asking* const asking : batch) stage(std::span<const std::uint32_t>(asking->value->words));

    const cudaStream_t stream = gpu::runtime().urgent;
    const auto copy = [stream](void* to, const void* from, std::size_t size_bytes) {
      gpu::check(cudaMemcpyAsync(to, from, size_bytes, cudaMemcpyDefault, stream), "copy a lookup's data");
    };
    copy(input_.data(), staged_.data(), size);
    launch_pass(pass, stream);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      std::vector<BlockBound>& all = batch[i]->all;
      if (!all.empty()) copy(all.data(), pass.bounds + (i * pass.blocks), all.size() * sizeof(BlockBound));
    }
    gpu::check(cudaStreamSynchronize(stream), "bound a lookup's distances");
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const Shortlist& list = shortlists_.data()[i];
      if (batch[i]->wanted == 0) continue;
      const ListedBlock* const own = pass.listed + (i * pass.list_room());
      batch[i]->listed.assign(own, own + list.count);
      batch[i]->others = list.others;
    }
  }

  std::uint32_t pitch_;
  Combiner<Asking> combiner_;
  gpu::Buffer<std::uint8_t> input_;
  gpu::Buffer<BlockBound> bounds_;
  gpu::Pinned<std::uint8_t> staged_;
  gpu::Pinned<Shortlist> shortlists_;
  gpu::Pinned<ListedBlock> listed_;
};

class GpuBounder final : public Bounder {
 public:
  GpuBounder(const Lookup& lookup, const Context& context) : coder_(lookup.version->coder), workers_(context.workers) {
    codes_.reserve(lookup.segments().size());
    numbers_.reserve(codes_.capacity());
    segments_.reserve(codes_.capacity());
    for (std::uint32_t number = 0; coder_ && number < lookup.segments().size(); ++number) {
      const Segment& segment = *lookup.segments()[number].shared;
      if (!suits_gpu(segment, *coder_)) continue;
      auto codes =
          segment.is_lean() ? segment.find_form<DeviceCodes>() : segment.form<DeviceCodes>(segment.values(), coder_);
      if (!codes) continue;
      numbers_.push_back(number);
      segments_.push_back(codes->view(std::exchange(blocks_, blocks_ + codes->blocks())));
      codes_.push_back(std::move(codes));
    }
    if (is_idle()) return;
    const std::size_t room = std::bit_ceil(blocks_);
    passes_ =
        context.residents->find_or_add<Passes>("passes " + std::to_string(coder_->pitch()) + " " + std::to_string(room),
                                               Residents::Keeping::while_room, coder_->pitch(), room);
  }

  [[nodiscard]] bool is_idle() const { return blocks_ == 0; }
  [[nodiscard]] bool takes(std::size_t segment) const override { return std::ranges::binary_search(numbers_, segment); }

  // Each pass gives a lookup the same ranks, so the next list starts where the last one ended.
  Steps add_more(const CodedValue& value, std::vector<PlacedBound>& blocks, Rank& others) override {
    static constexpr std::array<std::uint32_t, 3> kWanted{Shortlist::kShort, Shortlist::kLong, 0};
    for (const auto& codes : codes_) {
      if (!codes->is_built()) co_await codes->finish(*workers_);
    }
    Asking asking{segments_, blocks_, coder_.get(), &value, from_, kWanted.at(passes_done_++)};
    asking.all.resize(asking.wanted == 0 ? blocks_ : 0);
    passes_->serve(asking);
    const auto add = [&](BlockBound bound, std::uint32_t block) {
      const auto segment = std::ranges::upper_bound(segments_, block, {}, &PassSegment::first_block) - 1;
      blocks.push_back({bound, numbers_[segment - segments_.begin()], block - segment->first_block});
    };
    blocks.reserve(blocks.size() + asking.listed.size() + asking.all.size());
    for (const ListedBlock& own : asking.listed) add(own, own.block);
    for (std::uint32_t block = 0; block < asking.all.size(); ++block) {
      if (asking.all[block].least >= from_) add(asking.all[block], block);
    }
    others = from_ = asking.others;
    if (others != kNoRank) co_return;
    codes_.clear();
    passes_.reset();
  }

 private:
  std::shared_ptr<const Coder> coder_;
  Workers* workers_;
  std::vector<std::shared_ptr<DeviceCodes>> codes_;
  std::vector<std::uint32_t> numbers_;  // of their segments
  std::vector<PassSegment> segments_;
  std::uint32_t blocks_ = 0;
  std::shared_ptr<Passes> passes_;
  std::size_t passes_done_ = 0;
  Rank from_ = std::numeric_limits<Rank>::min();
};

}  // namespace

std::unique_ptr<Bounder> make_gpu_bounder(const Lookup& lookup, const Context& context) {
  auto bounder = std::make_unique<GpuBounder>(lookup, context);
  return bounder->is_idle() ? nullptr : std::move(bounder);
}

Steps keep_device_codes(const Segment& segment, std::shared_ptr<const Coder> coder, Workers& workers) {
  std::shared_ptr<DeviceCodes> codes;
  try {
    if (suits_gpu(segment, *coder)) codes = segment.form<DeviceCodes>(segment.values(), coder);
  } catch (const Error& error) {
    if (error.failure() != Failure::out_of_memory) throw;
  }
  if (codes) co_await codes->finish(workers);
}

}  // namespace minima::index
