#include "cli/formats/json.hpp"

#include <fmt/core.h>
#include <yajl/yajl_parse.h>

#include <algorithm>
#include <exception>
#include <memory>
#include <utility>

#include "cli/formats/text.hpp"

namespace minima::cli {
namespace {

// Makes records of the parser's events. Numbers stay text, so that no digit is lost.
class RecordBuilder {
 public:
  RecordBuilder(std::string bare_key, const TakeRecord& take) : bare_key_(std::move(bare_key)), take_(&take) {}

  void set_line(std::uint64_t line) { line_ = line; }
  [[nodiscard]] bool is_wanted() const { return is_wanted_; }
  [[nodiscard]] bool is_open() const { return in_object_ || depth_ > 0 || in_outer_array_ || is_undecided_; }
  // Where the unfinished record starts, if there is one.
  [[nodiscard]] std::uint64_t open_line() const { return in_object_ || depth_ > 0 ? record_.line : line_; }

  void add_scalar(Field::Type type, std::string_view text) {
    if (std::exchange(is_undecided_, false)) begin_bare_list();
    if (!in_object_ && depth_ == 0) throw at_line(line_, "a row must be an object, or an array of numbers");
    Field& field = record_.fields.back();
    if (depth_ == 0) {
      field.type = type;
      field.text = text;
    } else if (type == Field::Type::string) {
      add_nested(json_string(text), array_element(text));
    } else {
      add_nested(type == Field::Type::null ? "null" : text, type == Field::Type::null ? "NULL" : text);
    }
  }

  void add_key(std::string_view key) {
    if (depth_ == 0) {
      record_.fields.push_back({std::string(key)});
    } else {
      add_nested(json_string(key) + ':', "");
    }
  }

  void open(char bracket) {
    if (std::exchange(is_undecided_, false)) in_outer_array_ = true;
    if (in_object_ || depth_ > 0) {
      open_nested(bracket);
    } else if (bracket == '{') {
      record_ = {line_, {}};
      in_object_ = true;
    } else if (in_outer_array_) {
      begin_bare_list();
    } else {
      is_undecided_ = true;
    }
  }

  void close(char bracket) {
    if (depth_ > 0) {
      record_.fields.back().text += bracket;
      record_.fields.back().as_array += '}';
      if (--depth_ == 0 && !in_object_) is_wanted_ = (*take_)(record_);
    } else if (std::exchange(in_object_, false)) {
      is_wanted_ = (*take_)(record_);
    } else if (std::exchange(is_undecided_, false)) {
      throw at_line(line_, "the array is empty");
    } else {
      in_outer_array_ = false;
    }
  }

 private:
  static std::string array_element(std::string_view text) {
    std::string element = "\"";
    for (const char character : text) element.append(character == '"' || character == '\\' ? 1 : 0, '\\') += character;
    return element + '"';
  }

  void begin_bare_list() {
    record_ = {line_, {{bare_key_}}};
    open_nested('[');
  }

  void open_nested(char bracket) {
    record_.fields.back().type = Field::Type::nested;
    add_nested({&bracket, 1}, "{");
    ++depth_;
  }

  void add_nested(std::string_view json, std::string_view element) {
    Field& field = record_.fields.back();
    const char last = field.text.empty() ? '[' : field.text.back();
    if (last != '[' && last != '{' && last != ':') {
      field.text += ',';
      field.as_array += ',';
    }
    field.text += json;
    field.as_array += element;
  }

  std::string bare_key_;
  const TakeRecord* take_;
  Record record_;
  std::uint64_t line_ = 1;
  int depth_ = 0;  // within a field
  bool in_object_ = false;
  bool in_outer_array_ = false;
  bool is_undecided_ = false;  // after a first bracket, which may open a vector or the array of all rows
  bool is_wanted_ = true;
};

class JsonParser {
 public:
  explicit JsonParser(RecordBuilder& builder)
      : builder_(&builder), handle_(yajl_alloc(&callbacks(), nullptr, this), yajl_free) {
    yajl_config(handle_.get(), yajl_allow_multiple_values, 1);
  }

  void parse(std::string_view line, std::uint64_t number) {
    builder_->set_line(number);
    const yajl_status status =
        yajl_parse(handle_.get(), reinterpret_cast<const unsigned char*>(line.data()), line.size());
    if (status == yajl_status_error && !is_utf8(line)) throw at_line(number, kNotUtf8);
    // The parser has read the first character that it cannot take.
    const std::size_t place =
        std::min(std::max<std::size_t>(yajl_get_bytes_consumed(handle_.get()), 1) - 1, line.size());
    check(status, number, line.substr(place));
  }

  void finish() { check(yajl_complete_parse(handle_.get()), builder_->open_line(), ""); }

 private:
  // No exception may pass through yajl.
  template <class Event>
  static int relay(void* self, Event event) {
    JsonParser& parser = *static_cast<JsonParser*>(self);
    try {
      event(*parser.builder_);
    } catch (...) {
      parser.failure_ = std::current_exception();
    }
    return !parser.failure_ && parser.builder_->is_wanted() ? 1 : 0;
  }

  static int scalar(void* self, Field::Type type, std::string_view text) {
    return relay(self, [=](RecordBuilder& builder) { builder.add_scalar(type, text); });
  }

  template <char Bracket>
  static int bracket(void* self) {
    return relay(self, [](RecordBuilder& builder) {
      Bracket == '[' || Bracket == '{' ? builder.open(Bracket) : builder.close(Bracket);
    });
  }

  static const yajl_callbacks& callbacks() {
    static const yajl_callbacks all{
        [](void* self) { return scalar(self, Field::Type::null, ""); },
        [](void* self, int value) { return scalar(self, Field::Type::word, value != 0 ? "true" : "false"); },
        nullptr,
        nullptr,
        [](void* self, const char* text, std::size_t size) { return scalar(self, Field::Type::word, {text, size}); },
        [](void* self, const unsigned char* text, std::size_t size) {
          return scalar(self, Field::Type::string, {reinterpret_cast<const char*>(text), size});
        },
        bracket<'{'>,
        [](void* self, const unsigned char* text, std::size_t size) {
          return relay(self,
                       [=](RecordBuilder& builder) { builder.add_key({reinterpret_cast<const char*>(text), size}); });
        },
        bracket<'}'>,
        bracket<'['>,
        bracket<']'>};
    return all;
  }

  void check(yajl_status status, std::uint64_t line, std::string_view rest) {
    if (failure_) std::rethrow_exception(failure_);
    if (status != yajl_status_error) return;
    unsigned char* const message = yajl_get_error(handle_.get(), 0, nullptr, 0);
    const std::string cause(trimmed(reinterpret_cast<const char*>(message)));
    yajl_free_error(handle_.get(), message);
    const std::uint64_t start = builder_->open_line();
    throw at_line(line,
                  fmt::format("it is not JSON{}{}: {}", trimmed(rest).empty() ? "" : " at " + excerpt(trimmed(rest)),
                              start < line ? fmt::format(", in the row from line {}", start) : "", cause));
  }

  RecordBuilder* builder_;
  std::unique_ptr<yajl_handle_t, decltype(&yajl_free)> handle_;
  std::exception_ptr failure_;
};

}  // namespace

ReadRecords json_records(const std::string& path, const std::string& encoding, const std::string& bare_key) {
  return [=](const TakeRecord& take) {
    RecordBuilder builder(bare_key, take);
    JsonParser parser(builder);
    bool is_empty = true;
    read_lines(path, encoding, [&](std::string_view line, std::uint64_t number) {
      is_empty = is_empty && trimmed(line).empty();
      parser.parse(line, number);
      return builder.is_wanted();
    });
    if (is_empty) throw BadFile("it is empty");
    if (!builder.is_wanted()) return;
    if (builder.is_open()) throw at_line(builder.open_line(), "it is truncated: a bracket is never closed");
    parser.finish();
  };
}

}  // namespace minima::cli
