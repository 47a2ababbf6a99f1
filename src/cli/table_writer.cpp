#include "cli/table_writer.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/formats/text.hpp"
#include "cli/interruption.hpp"

namespace minima::cli {
namespace {

// An array must not take the rows of another. A row without an origin may not say which it is from.
std::vector<Loaded> loaded_of_array(const Plan& plan, std::string_view array) {
  std::vector<Loaded> found;
  for (const Loaded& loaded : plan.loaded) {
    if (loaded.array == array || (!loaded.origin && loaded.array.empty())) found.push_back(loaded);
  }
  return found;
}

void add_counts(Merged& sum, const Merged& more) {
  sum = {sum.added + more.added, sum.replaced + more.replaced, sum.deleted + more.deleted,
         sum.kept + more.kept,   sum.repeated + more.repeated, sum.unproven + more.unproven};
}

std::optional<std::string> checked_text(const std::optional<std::string_view>& text) {
  if (!text) return std::nullopt;
  check_utf8(*text);
  return std::string(*text);
}

}  // namespace

TableWriter::TableWriter(Target& target, const Inventory& inventory, const LoadOptions& options)
    : target_(&target),
      inventory_(&inventory),
      merge_(target, inventory, options.prune),
      first_id_(options.first_id),
      prunes_(options.prune),
      algorithm_(inventory.algorithm()) {}

Pairing TableWriter::pairing_for(const Row& row) const {
  if (!first_id_.empty()) return Pairing::number;
  if (row.naming == Naming::whole_file) return Pairing::only_row;
  if (!row.id.empty()) return Pairing::id;
  return row.naming == Naming::given && target_->has_names() ? Pairing::name : Pairing::data;
}

void TableWriter::begin_part(const File& file, const Row& row) {
  if (!target_->exists()) target_->create(row.id);
  const bool needs_integers = row.id.empty() && target_->has_integer_ids();
  if (!needs_integers && !first_id_.empty())
    throw UsageError("--first-id is for integer ids that the files do not give");
  if (row.naming != Naming::given && target_->has_names() && !is_utf8(file.name))
    throw BadFile("its name is not UTF-8");

  const std::vector<Loaded> loaded = loaded_of_array(inventory_->plan_for(file), row.array);
  const Pairing pairing = pairing_for(row);
  Part& part = parts_.emplace_back(Part{&file, std::string(row.array)});
  const bool has_ids = pairing == Pairing::id || pairing == Pairing::number;
  // The rows of a new file may be in the table all the same, or have to wait until others are pruned.
  part.is_merged = !loaded.empty() ||
                   (inventory_->has_rows_without_origin() && (has_ids || pairing == Pairing::name)) ||
                   (has_ids && inventory_->has_loose_rows()) || (prunes_ && !inventory_->gone().empty());
  part.is_numbered = needs_integers && (!part.is_merged || has_ids);
  if (file.status && !has_ids && !target_->has_names() && !target_->has_origins()) written_.has_anonymous_rows = true;
  if (part.is_merged) merge_.begin_part(file, pairing, row.naming == Naming::given, loaded);
  origin_text_.clear();
}

void TableWriter::check_algorithm(int algorithm) {
  if (algorithm == 0) return;
  if (algorithm_ != 0 && algorithm_ != algorithm) {
    throw BadFile(
        fmt::format("its fingerprint is by fpcalc -algorithm {}, and others for {} are by {}. They would never match. "
                    "Make all with the same; the default is 2",
                    algorithm, target_->name(), algorithm_));
  }
  algorithm_ = algorithm;
}

const std::string& TableWriter::origin_text(const Row& row) {
  if (!origin_text_.empty() && row.algorithm == 0) return origin_text_;
  Origin origin = inventory_->origin_of(*parts_.back().file);
  if (row.naming == Naming::whole_file) origin.role = Origin::Role::whole_file;
  origin.checksum = row.checksum;
  origin.algorithm = row.algorithm;
  origin.array = row.array;
  return origin_text_ = origin.text();
}

std::int64_t TableWriter::take_ids(std::int64_t count) {
  if (written_.ids == 0) {
    written_.first_id =
        first_id_.empty()
            ? target_->first_free_id()
            : target_->run("SELECT bigint " + target_->transaction().quote(first_id_))[0][0].as<std::int64_t>();
  }
  if (std::int64_t end = 0; __builtin_add_overflow(written_.first_id, written_.ids + count, &end))
    throw std::runtime_error("the ids pass the range of bigint");
  return written_.first_id + std::exchange(written_.ids, written_.ids + count);
}

void TableWriter::add(const File& file, const Row& row) {
  check_for_signal();
  if (parts_.empty() || parts_.back().file != &file || parts_.back().array != row.array) begin_part(file, row);
  Part& part = parts_.back();
  if (row.data && !row.data->bytes.empty()) target_->note_kind(row.data->kind);
  check_algorithm(row.algorithm);

  std::vector<std::string> columns;
  Texts values;
  const auto put = [&](const std::string& column, std::optional<std::string> text) {
    columns.push_back(column);
    values.push_back(std::move(text));
  };
  const Columns& names = target_->columns();
  if (part.is_numbered) put(names.id, std::to_string(take_ids(1)));
  if (!row.id.empty()) put(names.id, target_->id_text(row.id));
  if (target_->has_names()) put(names.name, checked_text(row.name));
  put(names.data, row.data ? std::optional(text_for(target_->data_column(), *row.data)) : std::nullopt);
  for (const FurtherValue& value : row.further) put(value.column->sql_name, checked_text(value.text));
  if (target_->has_origins() && file.status) put(kOriginColumn, origin_text(row));

  if (part.is_merged) {
    merge_.add(columns, std::move(values), {&file.name, row.line});
  } else {
    target_->copy().write(target_->name(), fmt::format("{}", fmt::join(columns, ", ")), values, {&file.name, row.line});
    ++part.outcome.added;
  }
}

void TableWriter::prune() {
  std::string condition = target_->has_origins() ? is_second_row(kOriginColumn) : "false";
  std::vector<std::string> keys;
  for (const Loaded& loaded : inventory_->gone()) keys.push_back(target_->transaction().quote(loaded.key));
  if (!keys.empty()) condition += fmt::format(" OR {} IN ({})", inventory_->key_sql(), fmt::join(keys, ", "));
  target_->move_sequence();
  const pqxx::result done = target_->run(fmt::format("DELETE FROM {} AS t WHERE {}", target_->name(), condition));
  written_.pruned_rows = static_cast<std::int64_t>(done.affected_rows());
}

Written TableWriter::finish() {
  const std::vector<Merged> outcomes = merge_.change_rows([&](std::int64_t count) { return take_ids(count); });
  if (prunes_) prune();
  merge_.add_rows();
  auto outcome = outcomes.begin();
  for (Part& part : parts_) {
    if (part.is_merged) part.outcome = *outcome++;
  }
  for (auto part = parts_.begin(); part != parts_.end();) {
    Merged rows;
    for (const File* const file = part->file; part != parts_.end() && part->file == file; ++part)
      add_counts(rows, part->outcome);
    add_counts(written_.rows, rows);
    if (rows.replaced + rows.deleted + rows.kept == 0) {
      ++written_.new_files;
    } else {
      ++(rows.added + rows.replaced + rows.deleted > 0 ? written_.replaced_files : written_.unchanged_files);
    }
  }
  return written_;
}

}  // namespace minima::cli
