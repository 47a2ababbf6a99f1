#include "cli/formats/records.hpp"

#include <fmt/core.h>
#include <strings.h>

#include <algorithm>

#include "cli/formats/data_text.hpp"
#include "cli/formats/text.hpp"

namespace minima::cli {
namespace {

bool starts_with_day_or_month(std::string_view date) {
  const std::size_t digits = date.find_first_not_of("0123456789");
  return (digits == 1 || digits == 2) && date.find_first_of("/.-") == digits &&
         date.find_first_of("0123456789", digits) == digits + 1;
}

class RowMaker {
 public:
  RowMaker(const std::string& name, Reading& reading, DataText& data)
      : name_(&name), reading_(&reading), data_(&data) {}

  [[nodiscard]] std::uint64_t rows() const { return rows_; }

  Row row_of(const Record& record) {
    const Columns& columns = reading_->options.columns;
    used_.clear();
    quoted_.clear();
    quoted_.reserve(reading_->further.size());
    const Field* const data = use(record, columns.data);
    if (data == nullptr) {
      throw BadFile(fmt::format("it has no \"{}\"; {}", columns.data,
                                record.find("fingerprint") != nullptr ? "fpcalc's output needs --format fpcalc"
                                                                      : "--data names the key to use"));
    }
    Row row{row_name(*name_, rows_), Naming::by_place, data_->value_of(*data), id_of(use(record, columns.id)),
            record.line};
    if (const Field* const name = use(record, columns.name)) {
      row.naming = Naming::given;
      row.name = name->type == Field::Type::null ? std::nullopt : std::optional(name->text);
    }
    for (const FurtherColumn& column : reading_->further) {
      if (const Field* const field = use(record, column.name))
        row.further.push_back({&column, text_of(*field, column)});
    }
    for (const Field& field : record.fields) {
      constexpr std::size_t kMostNamed = 20;
      if (!field.key.empty() && reading_->unused_columns.size() < kMostNamed &&
          std::find(used_.begin(), used_.end(), &field) == used_.end()) {
        reading_->unused_columns.insert(field.key);
      }
    }
    ++rows_;
    return row;
  }

 private:
  const Field* use(const Record& record, const std::string& key) {
    const Field* const field = record.find(key);
    if (field != nullptr) used_.push_back(field);
    return field;
  }

  std::string_view id_of(const Field* field) {
    if (rows_ == 0) has_ids_ = field != nullptr;
    if (has_ids_ != (field != nullptr))
      throw BadFile(has_ids_ ? "it has no id, but the first row has" : "it has an id, but the first row has none");
    if (field == nullptr) return {};
    if (field->type == Field::Type::nested) throw BadFile("the id is an array or an object");
    const std::string_view id = field->type == Field::Type::cell ? trimmed(field->text) : field->text;
    if (id.empty()) throw BadFile("the id is empty");
    return id;
  }

  std::optional<std::string_view> text_of(const Field& field, const FurtherColumn& column) {
    if (field.type == Field::Type::null || (field.type == Field::Type::cell && field.text.empty())) return std::nullopt;
    if (field.type == Field::Type::nested && column.form == FurtherColumn::Form::array) return field.as_array;
    if (field.type == Field::Type::string && column.form == FurtherColumn::Form::json)
      return quoted_.emplace_back(json_string(field.text));
    // pandas writes integers as 1.0 once a column has had a gap.
    if (column.form == FurtherColumn::Form::integer && ends(field.text, ".0"))
      return std::string_view(field.text).substr(0, field.text.size() - 2);
    if (column.form == FurtherColumn::Form::date && starts_with_day_or_month(field.text)) {
      throw BadFile(fmt::format(
          "the {} {} could have the day first or the month. Write the year first, or set PGDATESTYLE to DMY or MDY",
          column.name, excerpt(field.text)));
    }
    return field.text;
  }

  const std::string* name_;
  Reading* reading_;
  DataText* data_;
  std::uint64_t rows_ = 0;
  bool has_ids_ = false;
  std::vector<const Field*> used_;
  std::vector<std::string> quoted_;  // the row has views of these, so it must not grow past its capacity
};

}  // namespace

const Field* Record::find(const std::string& key) const {
  for (const bool exactly : {true, false}) {
    const Field* found = nullptr;
    for (const Field& field : fields) {
      if (exactly ? field.key != key : strcasecmp(field.key.c_str(), key.c_str()) != 0) continue;
      if (found != nullptr) throw BadFile(fmt::format("it has \"{}\" twice", key));
      found = &field;
    }
    if (found != nullptr) return found;
  }
  return nullptr;
}

std::string json_string(std::string_view text) {
  std::string json = "\"";
  for (const char character : text) {
    const bool is_special = character == '"' || character == '\\' || static_cast<unsigned char>(character) < ' ';
    json += is_special ? fmt::format("\\u{:04x}", int{character}) : std::string(1, character);
  }
  return json + '"';
}

void read_rows(const ReadRecords& read, const std::string& name, Reading& reading, const TakeRow& take) {
  const auto read_naming_lines = [&](const TakeRecord& take_record) {
    read([&](const Record& record) {
      try {
        return take_record(record);
      } catch (const BadFile& error) {
        throw at_line(record.line, error.what());
      }
    });
  };
  DataText data(reading.data_column);
  read_naming_lines([&](const Record& record) {
    const Field* const field = record.find(reading.options.columns.data);
    return field != nullptr && data.survey(*field);
  });
  RowMaker maker(name, reading, data);
  read_naming_lines([&](const Record& record) {
    take(maker.row_of(record));
    return true;
  });
  if (maker.rows() == 0) throw BadFile("it has no rows");
}

}  // namespace minima::cli
