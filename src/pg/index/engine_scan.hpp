#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "pg/call.hpp"
#include "pg/index/format.hpp"
#include "pg/index/gate.hpp"
#include "pg/index/lookup.hpp"

namespace minima::pg {

// The engine's share of a scan's lookups. Where the gate knows the upcoming values, it asks for their first rows in
// one batch. A lookup that needs more than those goes on by itself.
class EngineScan final : public Immovable {
 public:
  EngineScan(Relation index, const IndexedColumn& column) : index_(index), column_(column) {}

  // Returns false if the engine cannot take the lookup. Its value must be valid and not empty, and `gate` may be null.
  bool begin(const IndexLookup& lookup, const ScanKeyData& key, Gate* gate);
  // Throws Overtaken if the engine cannot go on with it.
  std::optional<index::Found> next();
  // For a row that no snapshot sees any more.
  void note_dead(const index::Row& row);
  void end();

 private:
  struct Answer {
    std::vector<index::Found> rows;
    bool is_whole = false;
  };

  // The latest one.
  struct Batch {
    index::Question question;
    std::uint64_t mask_number = 0;
    std::unordered_map<std::string, Answer> answers;  // by value
    std::size_t uses = 0;
    Reservation reservation;
  };

  bool start(std::span<const Bytes> values, std::uint32_t wanted_rows);
  const Answer* waiting_answer();
  void ask_for_batch(ScanKeyData key);
  void go_on_alone();
  void report_dead();

  Relation index_;
  IndexedColumn column_;
  Meta meta_{};
  std::vector<std::uint64_t> dead_;  // positions in the log
  std::optional<Batch> batch_;
  bool batches_pay_ = true;
  std::uint32_t depth_ = 0;  // the most rows that a lookup has asked for since the latest batch
  // These are of the current lookup.
  index::Question question_;
  Bytes value_;
  Gate* gate_ = nullptr;
  const Answer* answer_ = nullptr;
  std::unique_ptr<Call> call_;
  std::uint32_t asked_ = 0;
  std::vector<std::uint64_t> given_;  // the sorted TIDs of an answer that was too short
};

}  // namespace minima::pg
