#include "core/index/hashes.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "core/index/keys.hpp"
#include "core/stepwise.hpp"

namespace minima::index {
namespace {

using Piece = std::uint16_t;
constexpr std::uint32_t kPieceBits = 16;
constexpr std::uint32_t kPieceValues = 1 << kPieceBits;
// Comparing a listed row takes as long as scanning this many.
constexpr std::uint64_t kRowsForAListedOne = 4;

Rank rank_of_bits(double bits, std::uint32_t row) {
  constexpr double kMostExact = 1 << 24;  // a float holds every integer up to this
  return rank_of(static_cast<float>(std::min(bits, kMostExact)), row % kBlockRows);
}

// The values of a piece with up to `bits` bits set.
std::span<const Piece> flips_within(std::uint32_t bits) {
  static const std::vector<Piece> all = [] {
    std::vector<Piece> own(kPieceValues);
    std::iota(own.begin(), own.end(), 0);
    std::ranges::sort(own, {}, std::popcount<Piece>);
    return own;
  }();
  return {all.begin(), std::ranges::upper_bound(all, static_cast<int>(bits), {}, std::popcount<Piece>)};
}

// Calls visit(piece, its value) for each list that may hold a row within the radius.
template <class Visit>
void for_each_list(Bytes value, std::uint32_t radius, const Visit& visit) {
  const auto pieces = static_cast<std::uint32_t>(value.size() / sizeof(Piece));
  for (std::uint32_t piece = 0; piece < std::min(pieces, radius + 1); ++piece) {
    for (const Piece flip : flips_within((radius / pieces) - (piece > radius % pieces ? 1 : 0)))
      visit(piece, static_cast<Piece>(element_at<Piece>(value.data(), piece) ^ flip));
  }
}

// The form of a segment for lookups of hashes with a radius: for each piece, the rows in the order of its value.
class PieceTables final : public Resident {
 public:
  static constexpr const char* kName = "pieces";

  static std::uint64_t bytes_for(const Corpus& rows) {
    return rows.length(0) / sizeof(Piece) * (std::uint64_t{rows.size()} + kPieceValues) * sizeof(std::uint32_t);
  }

  explicit PieceTables(Values values) : Resident(Device::cpu), values_(std::move(values)) {}

  // Returns false, and finds nothing, if a scan is quicker or the rows have another length than the value.
  bool find(const Lookup& lookup, std::uint32_t radius, std::uint32_t segment, std::vector<PlacedBound>& bounds) const {
    const Corpus& rows = values_.corpus;
    const std::size_t length = lookup.value.size();
    if (tables_.empty() || length != rows.length(0)) return false;
    std::vector<std::span<const std::uint32_t>> lists;
    std::size_t count = 0;
    for_each_list(lookup.value, radius, [&](std::uint32_t piece, Piece value) {
      const Table& table = tables_[piece];
      count += lists.emplace_back(table.rows.data() + table.first[value], table.first[value + 1] - table.first[value])
                   .size();
    });
    if (count * kRowsForAListedOne > rows.size()) return false;
    std::vector<std::uint32_t> listed;
    listed.reserve(count);
    for (const auto list : lists) __builtin_prefetch(list.data());
    for (const auto list : lists) listed.insert(listed.end(), list.begin(), list.end());

    constexpr std::size_t kAhead = 32;
    const KeyFunction key(lookup.question, lookup.value);
    const auto first_word = [](Bytes hash) { return element_at<std::uint64_t>(hash.data(), 0); };  // settles short ones
    std::vector<std::pair<std::uint32_t, double>> near;
    for (std::size_t i = 0; i < count; ++i) {
      __builtin_prefetch(&rows.bytes[listed[std::min(i + kAhead, count - 1)] * length]);
      const Bytes row = rows.bytes.subspan(listed[i] * length, length);
      if (length >= sizeof(std::uint64_t) &&
          std::cmp_greater(std::popcount(first_word(row) ^ first_word(lookup.value)), radius))
        continue;
      const double bits = key({row}).least;
      if (bits <= radius) near.emplace_back(listed[i], bits);
    }
    std::ranges::sort(near);
    near.erase(std::ranges::unique(near).begin(), near.end());
    for (const auto& [row, bits] : near)
      bounds.push_back({{.least = rank_of_bits(bits, row)}, segment, row / kBlockRows});
    return true;
  }

 private:
  struct Table {
    std::vector<std::uint32_t> first;  // of the rows of each value
    std::vector<std::uint32_t> rows;
  };

  // Only rows of one length, end to end, get tables.
  Steps build(Workers& workers) override {
    const Corpus& rows = values_.corpus;
    const std::uint64_t length = rows.length(0);
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
      if (rows.length(row) != length || rows.extents[row].start != row * length) co_return;
    }
    tables_.resize(length / sizeof(Piece));
    set_size(bytes_for(rows));
    const auto sort_by = [&](std::size_t piece) {
      Table& table = tables_[piece];
      table.rows.resize(rows.size());
      const auto list = [&rows, length, piece](std::size_t row, const auto& emit) {
        emit(element_at<Piece>(&rows.bytes[row * length], piece), static_cast<std::uint32_t>(row));
      };
      return group_in_steps(rows.size(), kPieceValues, table.first, list,
                            [&table](std::uint32_t place, std::uint32_t row) { table.rows[place] = row; });
    };
    co_await in_parallel(workers, tables_.size(), sort_by);
  }

  Values values_;
  std::vector<Table> tables_;
};

// Null where tables would not pay for uniform hashes, or have no room.
std::shared_ptr<PieceTables> tables_for(const Lookup& lookup, const Segment& segment) {
  constexpr std::size_t kMostBytes = 128;
  const Corpus& rows = segment.values().corpus;
  const std::size_t pieces = lookup.value.size() / sizeof(Piece);
  const double radius = lookup.question.keys.most;
  if (rows.size() < kPieceValues / 2 || rows.length(0) != lookup.value.size() || lookup.value.size() > kMostBytes ||
      radius < 0 || 2 * radius >= static_cast<double>(pieces * kPieceBits)) {
    return nullptr;
  }
  const std::size_t lists =
      pieces * flips_within(static_cast<std::uint32_t>(static_cast<std::size_t>(radius) / pieces)).size();
  if (lists * (1 + (rows.size() / kPieceValues)) * kRowsForAListedOne > rows.size()) return nullptr;
  if (auto tables = segment.find_form<PieceTables>()) return tables;
  return lookup.copy->may_grow(PieceTables::bytes_for(rows)) ? segment.form<PieceTables>(segment.values()) : nullptr;
}

Steps scan_blocks(const Lookup& lookup, Workers& workers, std::span<PlacedBound> bounds) {
  const KeyFunction key(lookup.question, lookup.value);
  const auto per_task = divide_up<std::size_t>(1 << 16, lookup.value.size() + 64);
  const auto bound_some = [&](std::size_t task) {
    for (std::size_t i = task * per_task; i < std::min((task + 1) * per_task, bounds.size()); ++i) {
      const Corpus& corpus = lookup.segments()[bounds[i].segment].values().corpus;
      const Range rows = Range{0, corpus.size()}.piece(bounds[i].block * kBlockRows, kBlockRows);
      Ranks ranks;
      ranks.fill(kNoRank);
      for (std::uint32_t row = rows.begin; row < rows.end; ++row)
        ranks[row - rows.begin] = rank_of_bits(key({corpus.vector(row)}).least, row);
      static_cast<BlockBound&>(bounds[i]) = BlockBound::of(ranks);
    }
  };
  co_await tasks_in_steps(workers, divide_up(bounds.size(), per_task), bound_some);
}

}  // namespace

Steps bound_hashes(const Lookup& lookup, Workers& workers, std::vector<PlacedBound>& bounds) {
  std::vector<PlacedBound> listed;
  for (std::uint32_t number = 0; number < lookup.segments().size(); ++number) {
    const Segment& segment = *lookup.segments()[number].shared;
    const std::shared_ptr<PieceTables> tables = tables_for(lookup, segment);
    if (tables) co_await tables->finish(workers);
    if (!tables || !tables->find(lookup, static_cast<std::uint32_t>(lookup.question.keys.most), number, listed)) {
      for (std::uint32_t block = 0; block * kBlockRows < segment.values().corpus.size(); ++block)
        bounds.push_back({{}, number, block});
    }
    co_await next_step();
  }
  co_await scan_blocks(lookup, workers, bounds);
  bounds.insert(bounds.end(), listed.begin(), listed.end());
}

}  // namespace minima::index
