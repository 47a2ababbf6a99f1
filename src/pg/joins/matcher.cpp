#include "pg/joins/matcher.hpp"

#include <algorithm>
#include <iterator>

namespace minima::pg {
namespace {

// Takes the first rows off the list, as far as they have the same key.
template <class Key>
SideValues::Rows take_run(SideValues::Rows& rows, const Key& key) {
  const auto end = std::ranges::upper_bound(rows, key(rows.front()), {}, key);
  const SideValues::Rows run(rows.begin(), end);
  rows = rows.subspan(run.size());
  return run;
}

auto by_hash(const SideBlock& block) {
  return [values = block.values.get()](std::uint32_t row) { return values->hash_of(row); };
}

auto by_shape(const SideBlock& block) {
  return [values = block.values.get()](std::uint32_t row) { return values->shape_of(row); };
}

std::vector<std::uint32_t> searched_among(SideValues::Rows rows, const SideValues& values) {
  std::vector<std::uint32_t> searched;
  searched.reserve(rows.size());
  Interrupts(check_for_interrupts).for_each_piece(rows, [&](SideValues::Rows piece) {
    std::ranges::copy_if(piece, std::back_inserter(searched),
                         [&](std::uint32_t row) { return values.is_searched(row); });
  });
  return searched;
}

}  // namespace

Steps Matcher::match(const SideBlock& outer, const SideBlock& inner) {
  outer_ = &outer;
  inner_ = &inner;
  Rows outer_rows = outer.values->sorted_rows();
  Rows inner_rows = inner.values->sorted_rows();
  while (!outer_rows.empty() && !inner_rows.empty()) {
    check_for_interrupts();
    const auto order = outer.values->hash_of(outer_rows.front()) <=> inner.values->hash_of(inner_rows.front());
    const Rows outer_run = std::is_lteq(order) ? take_run(outer_rows, by_hash(outer)) : Rows();
    const Rows inner_run = std::is_gteq(order) ? take_run(inner_rows, by_hash(inner)) : Rows();
    if (std::is_neq(order)) continue;
    // NOLINTNEXTLINE(misc-const-correctness): co_await advances it
    Steps steps = are_few(outer_run, inner_run) ? test_all(outer_run, inner_run) : match_keys(outer_run, inner_run);
    co_await steps;
  }
}

// The pairs that raise an error come first, so that it need not wait for the searches.
Steps Matcher::match_keys(Rows outer, Rows inner) {
  for (const bool searches : {false, true}) {
    for (Rows outer_left = outer; !outer_left.empty();) {
      const Rows outer_run = take_run(outer_left, by_shape(*outer_));
      const std::uint32_t shape = outer_->values->shape_of(outer_run.front());
      const Rows same = shape == Searched::kOdd ? inner.first(0)
                                                : Rows(std::ranges::equal_range(inner, shape, {}, by_shape(*inner_)));
      if (searches) {
        co_await search_in_rounds(outer_run, same);
      } else {
        co_await test_all(outer_run, {inner.begin(), same.begin()});
        co_await test_all(outer_run, {same.end(), inner.end()});
      }
    }
  }
}

Steps Matcher::test_all(Rows outer, Rows inner) {
  for (std::size_t i = 0; i < outer.size() && !inner.empty(); ++i) {
    for (std::size_t j = 0; j < inner.size() && !is_done(outer[i]); ++j) {
      if (take(outer[i], inner[j], false)) co_await next_step();
    }
  }
}

// Where one match is enough, each round searches the outer rows that still lack one against the next inner rows. The
// first round takes a few, and each later one as many as it would have needed to match most outer rows.
Steps Matcher::search_in_rounds(Rows outer, Rows inner) {
  constexpr std::size_t kFirstRows = 16;
  constexpr std::size_t kRetreat = 64;
  const std::vector<std::uint32_t> all = searched_among(inner, *inner_->values);
  const bool are_same = outer.data() == inner.data() && outer.size() == inner.size();
  std::vector<std::uint32_t> wanting = are_same ? all : searched_among(outer, *outer_->values);
  drop_done(wanting);
  bool may_halve = outer_->values == inner_->values && radius_->is_symmetric();
  std::size_t round_rows = rules_->needs_one_match ? kFirstRows : all.size();
  for (Rows left = all; !left.empty() && !wanting.empty();) {
    const Rows some = left.first(std::min(round_rows, left.size()));
    const bool is_small = are_few(wanting, some);
    const bool is_within = !is_small && may_halve && 2 * wanting.size() * some.size() > all.size() * all.size();
    bool has_ended = true;
    if (is_small) co_await test_all(wanting, some);
    if (is_within) co_await search(all, all, true, has_ended);
    if (!is_small && !is_within) co_await search(wanting, some, false, has_ended);
    may_halve &= !is_within;
    if (has_ended) left = left.subspan(is_within ? left.size() : some.size());
    const std::size_t wanted = wanting.size();
    const std::size_t matches = drop_done(wanting);
    round_rows =
        has_ended ? some.size() * std::max<std::size_t>(2, wanted / (matches + 1)) : divide_up(some.size(), kRetreat);
  }
}

// A search within twins compares each pair once, and no row with itself. One that mostly finds further matches for
// rows that need no more is given up.
Steps Matcher::search(Rows outer, Rows inner, bool is_within, bool& has_ended) {
  const std::uint32_t shape = inner_->values->shape_of(inner.front());
  inner_->values->write(inner, radius_->element_of(shape), call_->input());
  if (!is_within) outer_->values->write(outer, radius_->element_of(shape), call_->input());
  if (!radius_->start(*call_, shape)) {
    call_->input().clear();
    co_return;
  }
  ++counts_->searches;
  counts_->searched_pairs += is_within ? outer.size() * (outer.size() - 1) / 2 : outer.size() * inner.size();
  std::size_t tolerated = (1 << 16) + (4 * (outer.size() + inner.size()));
  while (const std::optional<Radius::Found> found = radius_->next(*call_)) {
    if (found->outer >= outer.size() || found->inner >= inner.size()) throw malformed_results();
    const std::uint32_t a = outer[found->outer];
    const std::uint32_t b = inner[found->inner];
    if (is_done(a) && (!is_within || is_done(b)) && --tolerated == 0) {
      call_->release();
      has_ended = false;
      co_return;
    }
    if (take(a, b, found->is_sure)) co_await next_step();
    if (is_within && take(b, a, found->is_sure)) co_await next_step();
  }
  if (!is_within || (inner_->rows.are_shared() && rules_->orders_rows)) co_return;
  for (const std::uint32_t row : outer) {
    if (take(row, row, false)) co_await next_step();
  }
}

std::size_t Matcher::drop_done(std::vector<std::uint32_t>& outer) const {
  return std::erase_if(outer, [this](std::uint32_t row) { return is_done(row); });
}

// The other conditions come first, so that a pair that fails them raises no error.
bool Matcher::take(std::uint32_t outer, std::uint32_t inner, bool is_sure) {
  check_for_interrupts();
  if (is_done(outer)) return false;
  rules_->clear_pair();
  outer_->rows.show(outer);
  inner_->rows.show(inner);
  if (!rules_->passes(rules_->others) || (!is_sure && !rules_->passes(rules_->radius))) return false;
  (*matched_)[outer] = true;
  return true;
}

}  // namespace minima::pg
