// The stored form of a graph, and the text of a map.
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <limits>
#include <string>

#include "core/paths/format.hpp"
#include "core/paths/grid.hpp"
#include "support/path_jobs.hpp"

namespace minima::testing {
namespace {

using paths::Edge;
using paths::EdgeRow;
using Value = std::vector<std::uint8_t>;

template <class Action>
std::string message_of(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

Value value_of(const std::vector<EdgeRow>& rows) {
  const paths::EdgeList list = edge_list(rows);
  Value value(paths::value_bytes(list.vertex_ids.size(), list.edges.size()));
  paths::write_value(list.view(), value, Interrupts());
  return value;
}

TEST(GraphBuilder, NumbersExtremeIdsInOrder) {
  constexpr auto kLeast = std::numeric_limits<std::int64_t>::min();
  constexpr auto kMost = std::numeric_limits<std::int64_t>::max();
  const paths::EdgeList list = edge_list(std::vector<EdgeRow>{{1, kMost, -1, 1}, {2, 16, kLeast, 1}, {3, -17, 15, -1}});
  EXPECT_EQ(list.vertex_ids, (std::vector<std::int64_t>{kLeast, -17, -1, 15, 16, kMost}));
  ASSERT_EQ(list.edges.size(), 2);
  EXPECT_EQ(std::pair(list.edges[0].source, list.edges[0].target), std::pair(5U, 2U));
  EXPECT_EQ(std::pair(list.edges[1].source, list.edges[1].target), std::pair(4U, 0U));
}

TEST(GraphValue, IsTheSameHoweverTheEdgesAreOrderedOrMissingOnesSpelt) {
  EXPECT_EQ(value_of({{1, 5, 6, 0.0, -1}, {2, 5, 6, 2, 3}, {3, 4, 5, -1, 1}}),
            value_of({{3, 4, 5, paths::kInfinity, 1}, {2, 5, 6, 2, 3}, {1, 5, 6, -0.0, -99}}));
}

TEST(GraphValue, EachKindOfDamageIsNamed) {
  const Value good = value_of({{1, 5, 6, 1, -1}, {2, 6, 7, 2, 3}});
  const auto message_after = [&](const std::function<void(Value&, paths::Header&, std::span<Edge>)>& damage) {
    Value value = good;
    damage(value, records_in<paths::Header>(WritableBytes(value)).front(),
           records_in<Edge>(WritableBytes(value).last(2 * sizeof(Edge))));
    const std::string message = message_of([&] { paths::check_value(value, Interrupts()); });
    return message.substr(message.find(": ") + 1);
  };
  using Header = paths::Header;
  using Edges = std::span<Edge>;
  EXPECT_EQ(message_after([](Value&, Header&, Edges) {}), "no error");
  EXPECT_EQ(message_after([](Value& value, Header&, Edges) { value.resize(55); }), " it is shorter than its header");
  EXPECT_EQ(message_after([](Value& value, Header&, Edges) { value.pop_back(); }),
            " its length is not what its header says");
  EXPECT_EQ(message_after([](Value&, Header& header, Edges) { header.edge_count += std::uint64_t{1} << 59; }),
            " its length is not what its header says");
  EXPECT_EQ(message_after([](Value&, Header& header, Edges) { header.version = 3; }),
            " its format version is 3, not 1 or 2");
  EXPECT_EQ(message_after([](Value& value, Header&, Edges) { value[sizeof(Header)] = 6; }),
            " its vertices are out of order");
  EXPECT_EQ(message_after([](Value&, Header&, Edges edges) { edges[1].target = 3; }), " an edge has an unknown vertex");
  EXPECT_EQ(message_after([](Value&, Header&, Edges edges) { std::swap(edges[0], edges[1]); }),
            " its edges are out of order");
  for (const double cost : {std::nan(""), paths::kInfinity, -0.0, -2.0, -1.0}) {
    EXPECT_EQ(message_after([&](Value&, Header&, Edges edges) { edges[0].cost = cost; }),
              " an edge has an impossible cost");
  }
}

TEST(GraphValue, DamageToItsAdditionsIsNamed) {
  const paths::EdgeList list = edge_list(std::vector<EdgeRow>{{1, 5, 6, 1, -1}, {2, 6, 7, 2, 3}});
  const auto message_for = [&](std::vector<paths::Vertex> ranks, double u_turn_cost,
                               std::vector<paths::Restriction> restrictions, std::vector<std::int64_t> ids,
                               std::size_t cut = 0) {
    paths::GraphView graph = list.view();
    graph.ranks = ranks;
    graph.turns = {.u_turn_cost = u_turn_cost, .restrictions = restrictions, .edge_ids = ids};
    Value value(paths::value_bytes(graph));
    paths::write_value(graph, value, Interrupts());
    value.resize(value.size() - cut);
    const std::string message = message_of([&] { paths::check_value(value, Interrupts()); });
    return message.substr(message.find(": ") + 1);
  };
  EXPECT_EQ(message_for({2, 0, 1}, paths::kInfinity, {{1, 2}, {0, 3}}, {1, 2, 1, 2, 1}), "no error");
  EXPECT_EQ(message_for({2, 0, 1}, 0, {}, {}, 4), " its length is not what its header says");
  EXPECT_EQ(message_for({}, 0, {}, {}, 32), " its length is not what its header says");
  EXPECT_EQ(message_for({}, 0, {{1, 2}}, {1, 2, 1}), " its length is not what its header says");
  EXPECT_EQ(message_for({1, 0}, 0, {}, {}), " some vertices have no rank");
  EXPECT_EQ(message_for({2, 0, 2}, 0, {}, {}), " its ranks are no order of its vertices");
  EXPECT_EQ(message_for({3, 0, 1}, 0, {}, {}), " its ranks are no order of its vertices");
  EXPECT_EQ(message_for({}, -1, {}, {}), " its cost of a U-turn is impossible");
  EXPECT_EQ(message_for({}, std::nan(""), {}, {}), " its cost of a U-turn is impossible");
  EXPECT_EQ(message_for({}, 0, {{1, 1}}, {1}), " a restriction is impossible");
  EXPECT_EQ(message_for({}, 0, {{1, 3}}, {1, 2}), " a restriction is impossible");
  EXPECT_EQ(message_for({}, 0, {{-1, 2}}, {1, 2}), " a restriction is impossible");
  EXPECT_EQ(message_for({}, 0, {{1, 2}, {1, 2}}, {2, 1, 1, 2}), " its restrictions are out of order");
}

TEST(GraphValue, HasALimit) {
  EXPECT_EQ(paths::value_bytes(1'000'000, 21'000'000), 680'000'056);
  EXPECT_THROW(paths::value_bytes(1'000'000, 22'000'000), Error);
}

TEST(MapText, IsReadAsPeopleSaveIt) {
  for (const char* text : {"010\n001", "0 1 0 \n0 0 1\n", "0\t1\t0\r\n0\t0\t1\r\n", "\ufeff0,1,0\r\n,,\r\n0,0,1",
                           "\n\n0; 1; 0;\r\r0; 0; 1;\n \n", "\"0\",\"1\",\"0\"\n\"0\",\"0\",\"1\"", "  010\n  001",
                           "type octile\nheight 2\nwidth 3\nmap\n.@G\nS.T\n",
                           "\ufefftype octile\r\nwidth  3 \r\nheight\t2\r\n\r\nmap\r\n.O. \r\n..W\r\n\r\n"}) {
    const paths::Grid grid = paths::parse_map(text, Interrupts());
    EXPECT_EQ(grid.width, 3) << text;
    EXPECT_EQ(grid.free, (std::vector{true, false, true, true, true, false})) << text;
  }
}

TEST(MapText, AnErrorNamesItsLineAndColumn) {
  const std::string header = "type octile\nheight 2\nwidth 3\nmap\n";
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {" \n\n", "the map is empty"},
           {"0 0\n\n0 0 0", "line 3, column 5 of the map: the row has more than 2 cells"},
           {"000\r\n00\r\n", "line 2, column 3 of the map: the row has fewer than 3 cells"},
           {"0 0\n0 2", "line 2, column 3 of the map: '2' is not a cell"},
           {"0\xc2\xa0"
            "1",
            "line 1, column 2 of the map: the byte 0xc2 is not a cell"},
           {"0 10 0", "line 1, column 4 of the map: a cell has more than one digit"},
           {"0,,1", "line 1, column 3 of the map: a cell is empty"},
           {"0\t\t1", "line 1, column 3 of the map: a cell is empty"},
           {header + "...\n.x.", "line 6, column 2 of the map: 'x' is not a cell"},
           {header + "....\n...", "line 5, column 4 of the map: the row has more than 3 cells"},
           {header + "...", "line 5, column 4 of the map: the map ends after 1 of its 2 rows"},
           {header + "...\n...\n...", "line 7, column 1 of the map: the map has more than its 2 rows"},
           {"type octile\nheight -2", "line 2, column 8 of the map: the height is not a positive number"},
           {"type octile\nheight 2\nmap\n..", "line 3, column 1 of the map: the header is incomplete"}}) {
    EXPECT_EQ(message_of([&input = text] { paths::parse_map(input, Interrupts()); }), message);
  }
}

}  // namespace
}  // namespace minima::testing
