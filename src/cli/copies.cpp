#include "cli/copies.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace minima::cli {
namespace {

// People delete copies, so neither may have sound that the other lacks. Matching stretches must cover nine tenths of
// each, and one of them says how to lay the two side by side. Then at most 68 bytes of each may stick out. That is two
// seconds, the pause that one rip of a track has and another has not.
//
// And no three seconds, or 96 bytes, may differ in more than two bits a byte. Music that is encoded anew at 24 kbit/s
// nearly always stays below that, and two seconds of other music give over 2.5. OFFSET 0 has each value read only once.
//
// What is short or steady has no slice to match, so equal fingerprints are copies too. Different sounds can have one
// that is very short or steady, and there the files' checksums must be equal.
constexpr const char* kCopies = R"(
    WITH prints AS MATERIALIZED (
        SELECT id, data, length(data) AS bytes, sha256(data) AS digest,
               CASE WHEN length(data) < 64 OR minima.slice_distance(data, data, 1000000, 1000000, min_activity => 17) IS NULL
                    THEN checksum END AS checksum
        FROM {prints} WHERE length(data) > 0
    )
    SELECT id_a, id_b, false AS is_equal
    FROM (SELECT id_a, id_b, range_agg(int4range(offset_a, offset_a + length)) AS in_a,
                             range_agg(int4range(offset_b, offset_b + length)) AS in_b,
                             array_agg(DISTINCT offset_a - offset_b) AS lags
          FROM {overlaps} GROUP BY id_a, id_b) AS shared
    JOIN prints AS a ON a.id = id_a JOIN prints AS b ON b.id = id_b
    WHERE (SELECT sum(upper(r) - lower(r)) FROM unnest(in_a) AS r) >= 0.9 * a.bytes
      AND (SELECT sum(upper(r) - lower(r)) FROM unnest(in_b) AS r) >= 0.9 * b.bytes
      AND EXISTS (
          SELECT FROM (SELECT substr(a.data, 1 + greatest(lag, 0), common) AS x, substr(b.data, 1 - least(lag, 0), common) AS y
                       FROM unnest(lags) AS lag, least(a.bytes - greatest(lag, 0), b.bytes + least(lag, 0)) AS common
                       WHERE greatest(a.bytes, b.bytes) - common <= 68 OFFSET 0) AS aligned
          WHERE NOT EXISTS (SELECT FROM generate_series(1, length(x) - 80, 16) AS start
                            WHERE minima.hamming_distance(substr(x, start, 96), substr(y, start, 96)) > 2 * 96))
    UNION ALL
    SELECT *, true FROM (SELECT first_value(id) OVER (PARTITION BY digest, checksum ORDER BY id) AS first, id FROM prints) AS equal
    WHERE first <> id)";

std::string copies_query(const Question& question) {
  std::string prints = fmt::format("(SELECT *, '' AS checksum FROM ({}) AS given) AS given", question.all_prints);
  if (const std::optional<Table>& table = question.source.table; table && has_readable_origins(*table)) {
    prints = fmt::format("(SELECT {}, {}, split_part({}, ' ', 3) FROM {}) AS given (id, data, checksum)",
                         table->columns.id, table->operand(), kOriginColumn, table->name);
  }
  return fmt::format(kCopies, fmt::arg("prints", prints), fmt::arg("overlaps", question.call_of("slice_overlaps")));
}

}  // namespace

// Each pair comes in both orders, so the two columns have the same ids, and rank them alike.
Copies::Copies(Snapshot& transaction, const Question& question) {
  const std::string query = fmt::format(
      "SELECT own, dense_rank() OVER (ORDER BY own) - 1, dense_rank() OVER (ORDER BY other) - 1, is_equal "
      "FROM ({}) AS pairs, LATERAL (VALUES (id_a, id_b), (id_b, id_a)) AS ends (own, other) ORDER BY 2, 3",
      copies_query(question));
  read_batches(transaction, query, 10'000, [&](const pqxx::result& batch) {
    for (const auto& row : batch) {
      if (row[1].as<std::size_t>() == recordings_.size())
        recordings_.push_back({row[0].c_str(), {}, recordings_.size()});
      Recording& own = recordings_.back();
      own.copies.push_back(row[2].as<std::size_t>());
      if (row[3].as<bool>()) own.first_equal = std::min(own.first_equal, own.copies.back());
    }
  });
}

std::vector<Group> Copies::chains() const {
  std::vector<Group> groups;
  std::vector<bool> is_taken(recordings_.size());
  for (std::size_t first = 0; first < recordings_.size(); ++first) {
    if (is_taken[first]) continue;
    is_taken[first] = true;
    std::vector<std::size_t> ranks{first};
    for (std::size_t i = 0; i < ranks.size(); ++i) {
      for (const std::size_t copy : recordings_[ranks[i]].copies) {
        if (!is_taken[copy]) ranks.push_back(copy);
        is_taken[copy] = true;
      }
    }
    std::sort(ranks.begin(), ranks.end());
    Group& group = groups.emplace_back();
    for (const std::size_t rank : ranks) group.push_back({recordings_[rank].id, "", "", rank});
  }
  return groups;
}

std::vector<Group> Copies::split(const std::vector<Group>& chains) const {
  std::vector<Group> groups;
  for (Group left : chains) {
    while (left.size() > 1) {
      Group group{left.front()};
      Group others;
      for (auto member = left.begin() + 1; member != left.end(); ++member)
        (are_copies(left.front(), *member) ? group : others).push_back(*member);
      if (group.size() > 1) groups.push_back(std::move(group));
      left = std::move(others);
    }
  }
  return groups;
}

bool Copies::are_copies(const Member& a, const Member& b) const {
  const Recording& own = recordings_[a.rank];
  return own.first_equal == recordings_[b.rank].first_equal ||
         std::binary_search(own.copies.begin(), own.copies.end(), b.rank);
}

}  // namespace minima::cli
