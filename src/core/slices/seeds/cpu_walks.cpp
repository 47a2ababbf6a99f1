// The walks of one CPU thread. Highway is used only to get the popcount instruction. Heads lie anywhere in b, so the
// bytes around them are prefetched; otherwise memory latency would limit the speed.
#include "core/slices/seeds/cpu_walks.hpp"

#include "core/slices/seeds/walk.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/slices/seeds/cpu_walks.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace minima::slices::seeds::HWY_NAMESPACE {
namespace {

constexpr std::size_t kAhead = 12;

// Inlined, since the compiler drops the call of a function that does nothing but prefetch.
HWY_INLINE void fetch(const Corpus& corpus, std::span<const Head> heads, std::size_t i) {
  constexpr std::ptrdiff_t kLineBytes = 64;
  if (i + kAhead < heads.size()) __builtin_prefetch(&corpus.extents[heads[i + kAhead].b->vector]);
  if (i >= heads.size()) return;
  const std::uint8_t* const seed = corpus.data(heads[i].b->vector) + (std::size_t{heads[i].b->place} * kItemBytes);
  for (std::ptrdiff_t line = -2; line <= 2; ++line) __builtin_prefetch(seed + (line * kLineBytes));
}

template <class M>
void walk_by(const Search& search, std::span<const Head> heads, std::vector<Match>& found) {
  for (std::size_t i = 0; i < kAhead; ++i) fetch(search.b, heads, i);
  for (std::size_t i = 0; i < heads.size(); ++i) {
    fetch(search.b, heads, i + kAhead);
    if (const auto match = Walk<M>(search, *heads[i].a, *heads[i].b).closest()) found.push_back(*match);
  }
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage)
void walks(const Search& search, std::span<const Head> heads, std::vector<Match>& found) {
  with_metric(search.options.metric, []<class M>(M) { return &walk_by<M>; })(search, heads, found);
}

}  // namespace minima::slices::seeds::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace minima::slices::seeds {

HWY_EXPORT(walks);

void walk_heads(const Search& search, std::span<const Head> heads, std::vector<Match>& found) {
  HWY_DYNAMIC_DISPATCH(walks)(search, heads, found);
}

}  // namespace minima::slices::seeds
#endif
