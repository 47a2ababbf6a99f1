#include "pg/search.hpp"

namespace minima::pg {

CorpusQueries Search::queries_of(const Invocation& invocation) {
  CorpusQueries queries;
  queries.query = invocation.arguments->text("query");
  queries.against = invocation.arguments->text_if_given("against");
  queries.key_type = invocation.arguments->has("target") ? KeyType::of_first_column()
                                                         : KeyType(invocation.function, *invocation.arguments);
  queries.wants_digests = invocation.wants_digests;
  return queries;
}

std::optional<Row> Search::next_member() {
  const auto member = call_.next<Member>();
  if (!member) return std::nullopt;
  return Row{a().at(member->index), a().at(member->first)};
}

Datum return_search(FunctionCallInfo fcinfo, const char* function, OpenSearch open) {
  return return_rows(fcinfo, [&](const Arguments& arguments) {
    std::unique_ptr<Search> search = open({.function = function, .arguments = &arguments});
    search->start();
    return search;
  });
}

}  // namespace minima::pg
