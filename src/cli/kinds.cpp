#include "cli/kinds.hpp"

#include <array>

namespace minima::cli {
namespace {

constexpr std::array<std::string_view, 5> kKindWords{"files", "bytes", "uint8 vectors", "audio fingerprints",
                                                     "float vectors"};

}  // namespace

std::string_view words_for(Kind kind) { return kKindWords.at(static_cast<std::size_t>(kind)); }

std::string comment_for(Kind kind) { return std::string("minima: ").append(words_for(kind)); }

std::optional<Kind> kind_in(std::string_view comment) {
  for (std::size_t i = 0; i < kKindWords.size(); ++i) {
    if (comment == comment_for(static_cast<Kind>(i))) return static_cast<Kind>(i);
  }
  return std::nullopt;
}

std::optional<Kind> common_kind(Kind a, Kind b) {
  if (a == b || b == Kind::files) return a;
  if (a == Kind::files) return b;
  if (a == Kind::floats || b == Kind::floats) return std::nullopt;
  return Kind::bytes;
}

}  // namespace minima::cli
