#include "core/slices/parts.hpp"

#include <algorithm>
#include <cstdint>

namespace minima::slices {
namespace {

// A count of slice pairs times a part number.
__extension__ using Wide = unsigned __int128;

struct Place {
  std::uint32_t a;
  std::uint32_t b;
};

class Shares {
 public:
  explicit Shares(const Search& search) : search_(&search), before_b_(search.b.size() + 1) {
    for (std::uint32_t b = 0; b < search.b.size(); ++b) before_b_[b + 1] = before_b_[b] + weight(search.b, b);
    for (std::uint32_t a = 0; a < search.a.size(); ++a) total_ += row_weight(a);
  }

  // The first pair that starts at or after the part's share.
  [[nodiscard]] Place start_of(std::uint32_t part) const {
    Wide left = total_ * part / search_->options.parts;
    for (std::uint32_t a = 0; a < search_->a.size(); ++a) {
      if (left < row_weight(a)) {
        const auto into_row = static_cast<std::uint64_t>(divide_up<Wide>(left, weight(search_->a, a)));
        const auto b = std::ranges::lower_bound(before_b_, before_b_[first_b(a)] + into_row);
        return {.a = a, .b = static_cast<std::uint32_t>(b - before_b_.begin())};
      }
      left -= row_weight(a);
    }
    return {.a = search_->a.size(), .b = 0};
  }

 private:
  [[nodiscard]] std::uint32_t weight(const Corpus& corpus, std::uint32_t index) const {
    return std::max(search_->options.slicing.slices_in(corpus.length(index)), 1U);
  }
  [[nodiscard]] std::uint32_t first_b(std::uint32_t a) const { return search_->within_one_corpus ? a + 1 : 0; }
  [[nodiscard]] Wide row_weight(std::uint32_t a) const {
    return Wide{weight(search_->a, a)} * (before_b_.back() - before_b_[first_b(a)]);
  }

  const Search* search_;
  std::vector<std::uint64_t> before_b_;
  Wide total_ = 0;
};

}  // namespace

std::vector<Block> blocks_of_part(const Search& search) {
  const std::uint32_t columns = search.b.size();
  if (search.options.parts == 1) return {{.a = {0, search.a.size()}, .b = {0, columns}}};

  const Shares shares(search);
  const Place first = shares.start_of(search.options.part);
  const Place end = shares.start_of(search.options.part + 1);
  if (first.a == end.a) return {{.a = {first.a, first.a + 1}, .b = {first.b, end.b}}};
  return {{.a = {first.a, first.a + 1}, .b = {first.b, columns}},
          {.a = {first.a + 1, end.a}, .b = {0, columns}},
          {.a = {end.a, end.a + 1}, .b = {0, end.b}}};
}

}  // namespace minima::slices
