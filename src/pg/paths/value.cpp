// The input, output and equality functions of minima.graph. Every value comes from make_graph() or checked(), so its
// digest can be trusted.
#include "pg/paths/value.hpp"

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "core/elements.hpp"
#include "pg/arguments.hpp"
#include "pg/guard.hpp"
#include "pg/rows.hpp"

namespace minima::pg {
namespace {

using paths::Header;

static_assert(Interrupts::kPieceItems % 12 == 0,
              "base64 is coded a piece at a time, in groups of 3 bytes and 4 characters");

// The base64 functions take bytes as uint8 from PostgreSQL 18 on, and as char in earlier versions.
using RawByte = std::conditional_t<(PG_VERSION_NUM >= 180000), std::uint8_t, char>;

WritableBytes allocate(std::size_t size_bytes) {
  return {from_postgres([&] { return static_cast<std::uint8_t*>(palloc(size_bytes)); }), size_bytes};
}

// The detoasted value, including its length word.
Bytes whole(Datum graph) {
  const varlena* const value = from_postgres([&] { return PG_DETOAST_DATUM(graph); });
  return {reinterpret_cast<const std::uint8_t*>(value), VARSIZE(value)};
}

// After an error the transaction's clean-up frees the hash's state.
paths::Digest digest_of(Bytes value) {
  pg_cryptohash_ctx* const hash = from_postgres([] { return pg_cryptohash_create(PG_SHA256); });
  bool good = pg_cryptohash_init(hash) == 0;
  for (const Bytes part : paths::digested_parts(value)) {
    Interrupts(check_for_interrupts).for_each_piece(part, [&](Bytes piece) {
      good = good && pg_cryptohash_update(hash, piece.data(), piece.size()) == 0;
    });
  }
  paths::Digest digest{};
  if (!good || pg_cryptohash_final(hash, digest.data(), digest.size()) != 0) {
    throw Error(Failure::engine, fmt::format("could not compute a SHA-256 digest: {}", pg_cryptohash_error(hash)));
  }
  from_postgres([&] { pg_cryptohash_free(hash); });
  return digest;
}

Datum as_datum(WritableBytes value) {
  SET_VARSIZE(value.data(), value.size());
  return PointerGetDatum(value.data());
}

// Removes the line breaks that SQL's encode() writes into base64, and that editors add.
Bytes without_line_breaks(Bytes text) {
  if (std::memchr(text.data(), '\n', text.size()) == nullptr) return text;
  const WritableBytes kept = allocate(text.size());
  auto end = kept.begin();
  Interrupts(check_for_interrupts).for_each_piece(text, [&](Bytes piece) {
    end = std::ranges::copy_if(piece, end, [](std::uint8_t byte) { return byte != '\n' && byte != '\r'; }).out;
  });
  return {kept.begin(), end};
}

Datum checked(WritableBytes value) {
  paths::check_value(value, Interrupts(check_for_interrupts));
  if (digest_of(value) != records_in<Header>(value).front().digest) {
    throw Error(Failure::bad_data, "invalid graph value: its digest does not match its contents",
                "It was changed or damaged. Build it again with graph_agg() or grid().");
  }
  return as_datum(value);
}

}  // namespace

Datum make_graph(const paths::GraphView& graph) {
  const WritableBytes value = allocate(paths::value_bytes(graph));
  paths::write_value(graph, value, Interrupts(check_for_interrupts));
  records_in<Header>(value).front().digest = digest_of(value);
  return as_datum(value);
}

Header graph_header(Datum graph) {
  const varlena* const start =
      from_postgres([&] { return PG_DETOAST_DATUM_SLICE(graph, 0, sizeof(Header) - VARHDRSZ); });
  Header header{};
  std::memcpy(&header, start, std::min<std::size_t>(sizeof header, VARSIZE(start)));
  return header;
}

paths::GraphView graph_contents(Datum graph) { return paths::graph_in(whole(graph)); }

MINIMA_FUNCTION(graph_in) {
  const char* const text = PG_GETARG_CSTRING(0);
  const Bytes coded = without_line_breaks({reinterpret_cast<const std::uint8_t*>(text), std::strlen(text)});
  const WritableBytes value = allocate(VARHDRSZ + (coded.size() / 4 * 3) + 3);
  std::size_t size = VARHDRSZ;
  Interrupts(check_for_interrupts).for_each_piece(coded, [&](Bytes piece) {
    const int decoded = pg_b64_decode(reinterpret_cast<const char*>(piece.data()), static_cast<int>(piece.size()),
                                      reinterpret_cast<RawByte*>(&value[size]), static_cast<int>(value.size() - size));
    if (decoded < 0) {
      throw Error(Failure::bad_data, "invalid graph value: it is not base64", "graph_agg() and grid() build graphs.");
    }
    size += static_cast<std::size_t>(decoded);
  });
  return checked(value.first(size));
}

MINIMA_FUNCTION(graph_out) {
  const Bytes bytes = whole(PG_GETARG_DATUM(0)).subspan(VARHDRSZ);
  const WritableBytes text = allocate((divide_up<std::size_t>(bytes.size(), 3) * 4) + 1);
  std::size_t size = 0;
  Interrupts(check_for_interrupts).for_each_piece(bytes, [&](Bytes piece) {
    size += static_cast<std::size_t>(pg_b64_encode(reinterpret_cast<const RawByte*>(piece.data()),
                                                   static_cast<int>(piece.size()), reinterpret_cast<char*>(&text[size]),
                                                   static_cast<int>(text.size() - size)));
  });
  text[size] = 0;
  return PointerGetDatum(text.data());
}

MINIMA_FUNCTION(graph_recv) {
  auto* const message = reinterpret_cast<StringInfo>(PG_GETARG_POINTER(0));
  const int size = message->len - message->cursor;
  const WritableBytes value = allocate(VARHDRSZ + static_cast<std::size_t>(size));
  from_postgres([&] { pq_copymsgbytes(message, VARDATA(value.data()), size); });
  return checked(value);
}

// The value is its own binary form.
MINIMA_FUNCTION(graph_send) {
  return from_postgres([&] { return PointerGetDatum(PG_DETOAST_DATUM_COPY(PG_GETARG_DATUM(0))); });
}

MINIMA_FUNCTION(graph_equal) {
  return BoolGetDatum(graph_header(PG_GETARG_DATUM(0)).digest == graph_header(PG_GETARG_DATUM(1)).digest);
}

// Hash indexes store the result, so it must never change.
MINIMA_FUNCTION(graph_hash) {
  return UInt32GetDatum(element_at<std::uint32_t>(graph_header(PG_GETARG_DATUM(0)).digest.data(), 0));
}

MINIMA_FUNCTION(graph_info) {
  const Datum graph = Arguments(fcinfo).datum("graph");
  const Header header = graph_header(graph);
  const auto bigint = [](std::uint64_t count) { return static_cast<std::int64_t>(count); };
  return return_row(fcinfo, {bigint(header.vertex_count), bigint(header.edge_count),
                             bigint(from_postgres([graph] { return toast_raw_datum_size(graph); }))});
}

}  // namespace minima::pg
