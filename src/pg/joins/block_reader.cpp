#include "pg/joins/block_reader.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/corpus.hpp"
#include "pg/memory.hpp"

namespace minima::pg {
namespace {

// Tells whether a row of one block passes the join's other conditions with any row of another.
class Partners {
 public:
  Partners(const JoinRules& rules, const SideBlock& block) : rules_(&rules), rows_(&block.rows) {
    Interrupts interrupts(check_for_interrupts);
    for (std::uint32_t row = 0; row < rows_->size(); ++row) {
      interrupts.tick();
      rules.clear_pair();
      rows_->show(row);
      if (const auto hash = block.source->hash()) interrupts.append(by_hash_, {*hash, row});
    }
    interrupts.sort(by_hash_);
  }

  // For the row that is in the pair, whose keys have that hash. The last partner is tried first, and then those after
  // it, since tables often lie in the order of what a condition compares.
  bool has_one(std::uint32_t hash) {
    const auto all = std::ranges::equal_range(by_hash_, hash, {}, &Entry::first);
    for (std::size_t tried = 0; tried < all.size(); ++tried, ++place_) {
      check_for_interrupts();
      ResetExprContext(rules_->context);
      place_ %= all.size();
      rows_->show(all[static_cast<std::ptrdiff_t>(place_)].second);
      if (rules_->passes(rules_->others)) return true;
    }
    return false;
  }

 private:
  using Entry = std::pair<std::uint32_t, std::uint32_t>;

  const JoinRules* rules_;
  const SideRows* rows_;
  std::vector<Entry> by_hash_;
  std::size_t place_ = 0;
};

}  // namespace

// Sides that may be twins are read in step, so that one scan finds each page where the other has just read it.
void BlockReader::read_outer(SideBlock& outer, SideBlock& inner) {
  const bool are_same = std::exchange(has_same_sides_, false);
  bool are_alike = !are_same && outer.source->is_like(*inner.source);
  while (outer.source->peek() != nullptr && has_room(outer, inner)) {
    are_alike = are_alike && inner.source->peek() != nullptr && outer.source->has_same_next(*inner.source);
    const Hash hash = take_row(outer);
    are_alike = are_alike && take_twin(inner, hash);
  }
  toast_.finish();
  if (!outer.source->may_fail()) outer.values->finish(outer.rows);
  for (std::uint32_t row = 0; row < inner.rows.size() && inner.source->plain_column(); ++row)
    inner.rows.plain_value(row) = outer.rows.plain_value(row);
  if (are_same && outer.source->peek() == nullptr) {
    inner.rows.share(outer.rows);
    inner.source->drop_all();
    are_alike = true;
  }
  if (are_alike && inner.source->peek() == nullptr) inner.values = outer.values;
}

void BlockReader::read_inner(const SideBlock& outer, SideBlock& inner) {
  const bool are_twins = inner.values == outer.values;
  for (std::uint32_t row = 0; !are_twins && !inner.source->may_fail() && row < inner.rows.size(); ++row) {
    check_for_interrupts();
    rules_->clear_pair();
    inner.rows.show(row);
    add_value(inner, inner.source->hash(), false);
  }
  while (inner.source->peek() != nullptr && has_room(inner, outer)) take_row(inner);
  if (!are_twins && !inner.source->may_fail()) inner.values->finish(inner.rows);
  toast_.finish();
}

Steps BlockReader::give_values(SideBlock& outer, SideBlock& inner) {
  if (inner.values == outer.values) {
    if (compute_values(outer, inner, 0) == outer.rows.size()) {
      co_await next_step();
      co_return;
    }
    inner.values = std::make_shared<SideValues>();
  }
  for (std::uint32_t inner_done = 0; inner_done < inner.rows.size();) {
    inner_done = compute_values(inner, outer, inner_done);
    for (std::uint32_t outer_done = 0; outer_done < outer.rows.size();) {
      outer_done = compute_values(outer, inner, outer_done);
      co_await next_step();
    }
  }
}

// The memory that is left must hold both blocks, a copy of their values for a search, and the search's own memory. It
// should also leave room for other calls. A small join does not ask for it, so that it needs no engine.
bool BlockReader::has_room(const SideBlock& own, const SideBlock& opposite, std::uint64_t uncounted_bytes) {
  constexpr std::uint64_t kSmallBytes = 1 << 20;
  constexpr std::uint64_t kBlocksInLimit = 8;
  const std::uint64_t bytes = own.size_bytes();
  reservation_.cover(bytes + (own.values == opposite.values ? opposite.rows.size_bytes() : opposite.size_bytes()));
  if (bytes - uncounted_bytes < kSmallBytes || own.rows.size() == 0) return true;
  if (!most_block_bytes_) most_block_bytes_ = Reservation::ask_room() / kBlocksInLimit;
  return bytes - uncounted_bytes < *most_block_bytes_ && (uncounted_bytes > 0 || own.rows.size() < kMaxCorpusRows);
}

BlockReader::Hash BlockReader::take_row(SideBlock& block) {
  rules_->clear_pair();
  block.source->show_next();
  const Hash hash = block.source->hash();
  block.rows.add(!block.source->may_fail() && add_value(block, hash, block.source->plain_column().has_value()));
  block.source->drop();
  return hash;
}

// The pair has been cleared for the outer row.
bool BlockReader::take_twin(SideBlock& inner, Hash hash) {
  inner.source->show_next();
  if (inner.source->hash() != hash) return false;
  inner.rows.add(true);
  inner.source->drop();
  return true;
}

// Of the row in the pair. Returns whether the block's values keep its column.
bool BlockReader::add_value(SideBlock& block, Hash hash, bool may_keep_column) {
  const NullableDatum value = hash ? block.source->value() : NullableDatum{.value = 0, .isnull = true};
  if (!hash || value.isnull) {
    block.values->add_none();
    return false;
  }
  const InContext for_the_row(rules_->context->ecxt_per_tuple_memory);
  const bool is_varlena = block.source->gives_varlena();
  const auto* const column =
      may_keep_column && is_varlena ? reinterpret_cast<varlena*>(DatumGetPointer(value.value)) : nullptr;
  return block.values->add(radius_->read(is_varlena ? toast_.fetch(value.value) : value.value, block.side), *hash,
                           column);
}

// Only a row that has a partner gets its value, since PostgreSQL's own plan computes no other. Twins share a value if
// either has one. It begins at the row `first`, and returns where it has ended for want of room.
std::uint32_t BlockReader::compute_values(SideBlock& block, SideBlock& opposite, std::uint32_t first) {
  if (!block.source->may_fail()) return block.rows.size();
  const bool are_twins = block.values == opposite.values;
  block.values = std::make_shared<SideValues>();
  if (are_twins) opposite.values = block.values;
  Partners partners(*rules_, opposite);
  std::optional<Partners> twins_partners;
  if (are_twins) twins_partners.emplace(*rules_, block);
  while (block.values->size() < first) block.values->add_none();
  const std::uint64_t taken_bytes = block.size_bytes();
  std::uint32_t row = first;
  for (; row < block.rows.size() && (row == first || has_room(block, opposite, taken_bytes)); ++row) {
    rules_->clear_pair();
    block.rows.show(row);
    const Hash hash = block.source->hash();
    bool is_needed = hash && partners.has_one(*hash);
    if (hash && !is_needed && twins_partners) {
      opposite.rows.show(row);
      is_needed = twins_partners->has_one(*hash);
      block.rows.show(row);
    }
    add_value(block, is_needed ? hash : std::nullopt, false);
    check_for_interrupts();
  }
  toast_.finish();
  block.values->finish(block.rows);
  return row;
}

}  // namespace minima::pg
