// The host's side of the bounds. Lookups that wait for the card together share one pass over the codes, if they have
// the same segments there. A lookup's bounds never depend on the others in its pass.
#include "kernels/index/bounder.cuh"

#include <algorithm>
#include <bit>
#include <cstring>
#include <mutex>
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
      : Resident(gpu::place()),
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

using Askings = std::span<Asking* const>;

// The queue and the memory for passes over up to `blocks`. It is resident because allocating takes longer than a
// lookup. All that a pass reads goes to the card in one copy, and the card writes the shortlists to the host.
class Passes final : public Resident {
 public:
  Passes(std::uint32_t pitch, std::size_t blocks)
      : Resident(gpu::place()),
        pitch_(pitch),
        card_(gpu::runtime().ordinal),
        stream_(gpu::runtime().urgent),
        input_((kMostProbes * sizeof(PassProbe)) + ((kMostProbes + 1) * pitch * sizeof(float)) +
               (divide_up(blocks * kBlockRows, kLeastRowsOnGpu) * sizeof(PassSegment))),
        bounds_(kMostProbes * blocks),
        staged_(input_.size()),
        shortlists_(kMostProbes),
        listed_(kMostProbes * std::min<std::size_t>(blocks, Shortlist::kRoom)) {
    set_size(input_.size() + (bounds_.size() * sizeof(BlockBound)));
  }

  // They must be able to share a pass. Any thread may call it.
  void serve(Askings own) {
    std::size_t probes = own.size();
    const auto admits = [&](Askings other) {
      const bool joins = probes + other.size() <= kMostProbes && own.front()->may_share_with(*other.front());
      probes += joins ? other.size() : 0;
      return joins;
    };
    combiner_.submit(own, admits, [this](std::span<Askings* const> admitted) {
      std::vector<Asking*> all;
      for (const Askings* const some : admitted) all.insert(all.end(), some->begin(), some->end());
      run(all);
    });
  }

 private:
  void run(Askings batch) {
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

    gpu::check(cudaSetDevice(card_), "select the card");
    const cudaStream_t stream = stream_;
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
  int card_;
  cudaStream_t stream_;
  Combiner<Askings> combiner_;
  gpu::Buffer<std::uint8_t> input_;
  gpu::Buffer<BlockBound> bounds_;
  gpu::Pinned<std::uint8_t> staged_;
  gpu::Pinned<Shortlist> shortlists_;
  gpu::Pinned<ListedBlock> listed_;
};

// A version's codes on the device, and the lookups of one job that wait for their first pass over them.
struct DeviceView {
  DeviceView(const Lookup& lookup, const Context& context) : coder(lookup.version->coder) {
    for (std::uint32_t number = 0; coder && number < lookup.segments().size(); ++number) {
      const Segment& segment = *lookup.segments()[number].shared;
      if (!suits_gpu(segment, *coder)) continue;
      auto own =
          segment.is_lean() ? segment.find_form<DeviceCodes>() : segment.form<DeviceCodes>(segment.values(), coder);
      if (!own) continue;
      numbers.push_back(number);
      segments.push_back(own->view(std::exchange(blocks, blocks + own->blocks())));
      codes.push_back(std::move(own));
    }
    if (blocks == 0) return;
    const std::size_t room = std::bit_ceil(blocks);
    passes = context.residents->find_or_add<Passes>("passes " + std::to_string(gpu::place().card) + " " +
                                                        std::to_string(coder->pitch()) + " " + std::to_string(room),
                                                    Residents::Keeping::while_room, coder->pitch(), room);
  }

  // Returns once all that wait have been served, by this thread or another.
  void serve_waiting() {
    const std::scoped_lock lock(mutex);
    const std::vector<Asking*> all = std::exchange(waiting, {});
    for (Askings left = all; !left.empty();) {
      const Askings some = left.first(std::min<std::size_t>(left.size(), kMostProbes));
      passes->serve(some);
      left = left.subspan(some.size());
    }
  }

  std::shared_ptr<const Coder> coder;
  std::vector<std::shared_ptr<DeviceCodes>> codes;
  std::vector<std::uint32_t> numbers;  // of their segments
  std::vector<PassSegment> segments;
  std::uint32_t blocks = 0;
  std::shared_ptr<Passes> passes;
  std::mutex mutex;
  std::vector<Asking*> waiting;
};

class GpuBounder final : public Bounder {
 public:
  GpuBounder(const Lookup& lookup, std::shared_ptr<DeviceView> view, Workers* workers)
      : lookup_(&lookup), view_(std::move(view)), workers_(workers) {}

  [[nodiscard]] bool takes(std::size_t segment) const override {
    return std::ranges::binary_search(view_->numbers, segment);
  }

  // Each pass gives a lookup the same ranks, so the next list starts where the last one ended.
  Steps add_more(const CodedValue& value, std::vector<PlacedBound>& blocks, Rank& others) override {
    static constexpr std::array<std::uint32_t, 3> kWanted{Shortlist::kShort, Shortlist::kLong, 0};
    for (const auto& codes : view_->codes) {
      if (!codes->is_built()) co_await codes->finish(*workers_);
    }
    const std::span<const PassSegment> segments = view_->segments;
    Asking asking{segments, view_->blocks, view_->coder.get(), &value, from_, kWanted.at(passes_done_)};
    asking.all.resize(asking.wanted == 0 ? view_->blocks : 0);
    Asking* const own = &asking;
    if (passes_done_++ == 0) {
      view_->waiting.push_back(own);
      co_await lookup_->gather();
      view_->serve_waiting();
    } else {
      view_->passes->serve({&own, 1});
    }
    const auto add = [&](BlockBound bound, std::uint32_t block) {
      const auto segment = std::ranges::upper_bound(segments, block, {}, &PassSegment::first_block) - 1;
      blocks.push_back({bound, view_->numbers[segment - segments.begin()], block - segment->first_block});
    };
    blocks.reserve(blocks.size() + asking.listed.size() + asking.all.size());
    for (const ListedBlock& listed : asking.listed) add(listed, listed.block);
    for (std::uint32_t block = 0; block < asking.all.size(); ++block) {
      if (asking.all[block].least >= from_) add(asking.all[block], block);
    }
    others = from_ = asking.others;
    if (others == kNoRank) view_.reset();
  }

 private:
  const Lookup* lookup_;
  std::shared_ptr<DeviceView> view_;
  Workers* workers_;
  std::size_t passes_done_ = 0;
  Rank from_ = std::numeric_limits<Rank>::min();
};

}  // namespace

MakeBounder prepare_gpu_bounders(const Lookup& lookup, const Context& context) {
  return [view = std::make_shared<DeviceView>(lookup, context)](const Lookup& own, Workers* workers) {
    return view->blocks > 0 ? std::make_unique<GpuBounder>(own, view, workers) : nullptr;
  };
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
