#include "cli/copy_stream.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <cstring>
#include <stdexcept>

#include "cli/formats/text.hpp"

#if PQXX_VERSION_MAJOR < 7
#include <pqxx/tablewriter>
#endif

namespace minima::cli {
namespace {

// The server reports a bad row only when its COPY ends.
constexpr std::size_t kMostRowsPerCopy = 50'000;

// The server's context is such as: COPY t, line 3, column year: "x". In another language it stays as it is.
std::string with_place(const std::string& message, const std::vector<CopyStream::Place>& places) {
  constexpr std::string_view kLine = ", line ";
  const std::size_t context = message.rfind("CONTEXT:  COPY ");
  const std::size_t number = message.find(kLine, context);
  if (number == std::string::npos) return message;
  char* end = nullptr;
  const std::size_t row = std::strtoull(&message[number + kLine.size()], &end, 10) - 1;
  if (row >= places.size() || places[row].file == nullptr) return message;
  const std::string_view rest = end;
  const std::size_t start = std::min(message.find("ERROR:  "), context);  // libpqxx 7 puts words of its own first
  return fmt::format("{}{}{}: {}", *places[row].file,
                     places[row].line == 0 ? "" : fmt::format(": line {}", places[row].line),
                     begins(rest, ", column ") ? rest.substr(0, rest.find_first_of(":\n")) : "",
                     message.substr(start, context - start));
}

}  // namespace

#if PQXX_VERSION_MAJOR < 7

// The stream_to of libpqxx 6 takes only tuples, and escapes UTF-8 so that the server cannot convert it.
class CopyStream::Copy {
 public:
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  Copy(pqxx::work& transaction, const std::string& table, const std::string& columns)
      : writer_(transaction, table, &columns, &columns + 1) {}
#pragma GCC diagnostic pop

  void write(const Texts& values) {
    line_.clear();
    for (const std::optional<std::string>& value : values) {
      value ? append_escaped(*value) : void(line_ += "\\N");
      line_ += '\t';
    }
    line_.back() = '\n';
    writer_.write_raw_line(line_);
  }

  void complete() { writer_.complete(); }

 private:
  // It relies on the NUL after the text, and on there being none within.
  void append_escaped(const std::string& text) {
    for (const char* rest = text.c_str();; ++rest) {
      const std::size_t plain = std::strcspn(rest, "\\\t\n\r");
      line_.append(rest, plain);
      rest += plain;
      if (*rest == '\0') return;
      line_ += {'\\', "\\tnr"[std::string_view("\\\t\n\r").find(*rest)]};
    }
  }

  pqxx::tablewriter writer_;
  std::string line_;
};

#else

class CopyStream::Copy {
 public:
  Copy(pqxx::work& transaction, const std::string& table, const std::string& columns)
      : stream_(pqxx::stream_to::raw_table(transaction, table, columns)) {}

  void write(const Texts& values) { stream_.write_row(values); }
  void complete() { stream_.complete(); }

 private:
  pqxx::stream_to stream_;
};

#endif

CopyStream::CopyStream(pqxx::work& transaction) : transaction_(&transaction) {}
CopyStream::~CopyStream() = default;

void CopyStream::write(const std::string& table, const std::string& columns, const Texts& values, Place place) {
  if (table != table_ || columns != columns_ || places_.size() == kMostRowsPerCopy) finish();
  if (!copy_) {
    copy_ = std::make_unique<Copy>(*transaction_, table, columns);
    table_ = table;
    columns_ = columns;
  }
  places_.push_back(place);
  copy_->write(values);
}

pqxx::work& CopyStream::finish() try {
  if (copy_) copy_->complete();
  copy_.reset();
  places_.clear();
  return *transaction_;
} catch (const pqxx::sql_error& error) {
  throw std::runtime_error(with_place(error.what(), places_));
}

}  // namespace minima::cli
