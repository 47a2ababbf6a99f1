#include "core/index/codes.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "core/budget.hpp"
#include "core/stepwise.hpp"

namespace minima::index {
namespace {

constexpr std::size_t kShelfBytes = 1 << 20;

}  // namespace

Steps Basis::build(Workers& /*workers*/) {
  co_await whole_->shorten(values_.corpus, short_);
  values_ = {};
}

// Small codes are in the cache anyway, and finding a basis would double the time of a modest copy's first lookup.
CodesChoice::CodesChoice(const Lookup& lookup) : lookup_(&lookup) {
  constexpr std::uint64_t kLeastForFourBits = 1 << 24;  // components
  constexpr std::uint64_t kLeastForAxes = 1 << 26;
  std::atomic<Fineness>& shared = lookup.copy->sharing().fineness;
  if (Fineness from = Fineness::on_axes; lookup.question.metric == vectors::Metric::l1)
    shared.compare_exchange_strong(from, Fineness::four_bits);
  for (const LiveSegment& segment : lookup.segments()) rows_ += segment.values().rows.size();
  const std::uint64_t components = rows_ * lookup.version->coder->pitch();
  least_ = std::max(shared.load(), components < kLeastForAxes ? Fineness::four_bits : Fineness::on_axes);
  if (components < kLeastForFourBits) least_ = Fineness::eight_bits;
}

// Making a batch's codes takes as long as some dozens of lookups, and is done only where memory is plentiful.
std::shared_ptr<Codes> CodesChoice::codes_of(const Segment& segment) const {
  constexpr std::size_t kLeastBatch = 64;
  if (segment.is_lean()) return segment.lean_codes();
  std::shared_ptr<Codes> usual = usual_codes_of(segment);
  if (lookup_->batch_size() < 4 || !usual->is_built() || usual->bits() == 8) return usual;
  if (auto own = segment.find_form<BatchCodes>()) return own;
  const bool has_room = host_budget().free_bytes() > segment.values().corpus.bytes.size();
  if (lookup_->batch_size() < kLeastBatch || !has_room) return usual;
  return segment.form<BatchCodes>(segment.values(), lookup_->version->coder);
}

// Codes that are too coarse give way. Another lookup may put its own in between.
std::shared_ptr<Codes> CodesChoice::usual_codes_of(const Segment& segment) const {
  const Version& version = *lookup_->version;
  const auto is_model = [](const LiveSegment& own) { return own.values().corpus.size() >= Coder::kRowsForAxes; };
  std::shared_ptr<Codes> codes = segment.find_form<Codes>();
  while (!codes || codes->least() < least_) {
    if (codes) segment.drop_form<Codes>();
    if (codes) segment.drop_form<BatchCodes>();
    const auto model =
        least_ == Fineness::on_axes ? std::ranges::find_if(version.segments, is_model) : version.segments.end();
    codes = segment.form<Codes>(
        segment.values(), version.coder, least_,
        model != version.segments.end() ? model->shared->form<Basis>(model->values(), version.coder) : nullptr);
  }
  return codes;
}

// Opening a row takes about as long as reading 4 more bits of each component of that many rows.
void CodesChoice::report(std::size_t opened_rows, std::size_t given_rows) const {
  constexpr std::size_t kRowsForAnOpening = 60;
  constexpr int kVotesNeeded = 8;
  Copy::Sharing& sharing = lookup_->copy->sharing();
  if (least_ == Fineness::eight_bits || lookup_->batch_size() > 1) return;
  if (opened_rows > (rows_ / kRowsForAnOpening) + (4 * given_rows)) {
    if (++sharing.votes_for_eight_bits >= kVotesNeeded) sharing.fineness = Fineness::eight_bits;
  } else if (sharing.votes_for_eight_bits > 0) {
    --sharing.votes_for_eight_bits;
  }
}

std::shared_ptr<Codes> Codes::lean(const Values& values, std::shared_ptr<const Coder> coder) {
  auto codes = std::make_shared<Codes>(values, std::move(coder), Fineness::four_bits);
  codes->layout_.bits = 4;
  return codes;
}

Steps Codes::build(Workers& workers) {
  if (basis_) co_await basis_->finish(workers);
  const auto take_if_suits = [this](const std::shared_ptr<const Coder>& coder) {
    if (layout_.bits == 4 || !coder || !coder->suits_four_bits(values_.corpus)) return;
    coder_ = coder;
    layout_.bits = 4;
  };
  if (basis_) take_if_suits(basis_->coder());
  if (least_ < Fineness::eight_bits) take_if_suits(coder_);
  basis_.reset();
  layout_.pitch = coder_->pitch();
  const Range all{.begin = 0, .end = divide_up(rows_, kBlockRows)};
  const std::size_t block_bytes = layout_.size_bytes();
  blocks_ = ZeroedArray<std::uint8_t>(all.size() * block_bytes);
  set_size(blocks_.view().size());
  ask_for_large_pages(blocks_.view().data(), blocks_.view().size());

  const auto per_shelf = round_up(static_cast<std::uint32_t>(divide_up(kShelfBytes, block_bytes)), kBlocksAtOnce);
  shelves_ = std::vector<Shelf>(divide_up(all.size(), per_shelf));
  const auto fill = [&](std::size_t number) {
    const Range own = all.piece(static_cast<std::uint32_t>(number) * per_shelf, per_shelf);
    shelves_[number].codes = this;
    shelves_[number].blocks = own;
    coder_->encode(values_.corpus, own.begin, layout_.bits,
                   blocks_.view().subspan(own.begin * block_bytes, own.size() * block_bytes));
  };
  co_await tasks_in_steps(workers, shelves_.size(), fill);
  values_ = {};
}

void Codes::rank(CodedValue::Some values, Range blocks, RankedBlocks* ranked, Prefetch prefetch) const {
  const std::uint32_t rows = std::min(rows_, blocks.end * kBlockRows) - (blocks.begin * kBlockRows);
  CodedValue::rank(values, layout_.bits, &blocks_[blocks.begin * layout_.size_bytes()], rows, ranked, prefetch);
}

// Orders of one metric go in fours and twos. Each turn prefetches its share of the next blocks, so that memory is
// always busy.
void Codes::Shelf::serve() {
  if (orders.empty()) return;
  std::ranges::sort(orders, {}, [](const Order* order) { return order->value->probe.metric; });
  std::vector<const CodedValue*> values;
  values.reserve(orders.size());
  std::vector<Range> turns;
  for (const Order* const order : orders) values.push_back(order->value);
  for (std::uint32_t first = 0; first < values.size(); first = turns.back().end) {
    std::uint32_t count = CodedValue::kMostAtOnce;
    while (first + count > values.size() || values[first + count - 1]->probe.metric != values[first]->probe.metric)
      count /= 2;
    turns.push_back({first, first + count});
  }
  const std::size_t block_bytes = codes->layout_.size_bytes();
  const auto step_bytes = static_cast<std::uint32_t>(divide_up(kLineBytes, turns.size()));
  std::array<RankedBlocks, CodedValue::kMostAtOnce> ranked{};
  for (std::uint32_t first = blocks.begin; first < blocks.end; first += kBlocksAtOnce) {
    const Range some = blocks.piece(first, kBlocksAtOnce);
    const std::uint8_t* ahead = &codes->blocks_[(some.end < blocks.end ? some.end : first) * block_bytes];
    for (const Range turn : turns) {
      codes->rank({&values[turn.begin], turn.size()}, some, ranked.data(), {ahead, step_bytes});
      ahead += some.size() * block_bytes / turns.size();
      for (std::uint32_t i = turn.begin; i < turn.end; ++i) {
        for (std::uint32_t block = first; block < some.end; ++block)
          orders[i]->bounds[block] = {ranked[i - turn.begin].lowest[block - first], orders[i]->segment, block};
      }
    }
  }
  for (const Order* const order : orders) --*order->unserved;
  orders.clear();
}

CpuPass::CpuPass(std::span<const Source> sources, std::vector<PlacedBound>& bounds) {
  const auto blocks_in = [](const Source& own) { return own.codes ? divide_up(own.codes->rows_, kBlockRows) : 0; };
  std::size_t count = 0;
  for (const Source& own : sources) count += blocks_in(own);
  bounds.resize(count);
  orders_.reserve(sources.size());
  count = 0;
  for (std::uint32_t segment = 0; segment < sources.size(); count += blocks_in(sources[segment++])) {
    const auto& [codes, value] = sources[segment];
    if (!codes) continue;
    orders_.push_back({.value = value, .segment = segment, .bounds = bounds.data() + count, .unserved = &unserved_});
    for (Codes::Shelf& shelf : codes->shelves_) stops_.emplace_back(&shelf, &orders_.back());
  }
  unserved_ = stops_.size();
}

CpuPass::~CpuPass() {
  if (unserved_ == 0) return;
  for (const auto& [shelf, order] : stops_) {
    const std::scoped_lock lock(shelf->mutex);
    std::erase(shelf->orders, order);
  }
}

void CpuPass::leave_orders() {
  for (const auto& [shelf, order] : stops_) {
    const std::scoped_lock lock(shelf->mutex);
    shelf->orders.push_back(order);
  }
}

// Lookups with other segments count the shelves otherwise, so a round may miss some. Those are served afterwards, and
// those that another thread is still serving are waited for.
//
// Threads beyond the cores sleep instead. That leaves time to the lookups that are past their pass, so that their
// clients come back sooner, and more share each round.
Steps CpuPass::run(Workers& workers, Copy::Sharing& sharing) {
  const auto serve_next = [&](std::size_t /*task*/) {
    if (unserved_ == 0) return;
    if (workers.count() > 1 && sharing.servers >= workers.count()) {
      std::this_thread::sleep_for(std::chrono::microseconds(400));
      return;
    }
    std::size_t number = sharing.next_shelf;
    while (!sharing.next_shelf.compare_exchange_weak(number, (number + 1) % stops_.size())) {
    }
    Codes::Shelf& shelf = *stops_[number % stops_.size()].first;
    ++sharing.servers;
    if (const std::unique_lock lock(shelf.mutex, std::try_to_lock); lock) shelf.serve();
    --sharing.servers;
  };
  const auto serve_own = [&](std::size_t number) {
    const auto [shelf, order] = stops_[number];
    const std::scoped_lock lock(shelf->mutex);
    if (std::ranges::count(shelf->orders, order) > 0) shelf->serve();
  };
  co_await tasks_in_steps(workers, stops_.size(), serve_next);
  if (unserved_ > 0) co_await tasks_in_steps(workers, stops_.size(), serve_own);
}

}  // namespace minima::index
