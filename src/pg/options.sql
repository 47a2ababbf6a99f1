-- Each family's options, and the arguments that a search shares with its batch job and its proxy. This is the one place
-- that lists them. An argument whose default is NULL may be NULL; NULL for another gives no result.

DEFINE @seeded AS seeded boolean DEFAULT false;
DEFINE @slice_options AS metric text DEFAULT 'l1', lags int4range DEFAULT NULL, min_activity float8 DEFAULT 0, @seeded;
DEFINE @slice_pairs AS query text, size int, shift int, max_distance float8 DEFAULT NULL, @against;
DEFINE @slice_neighbors AS query text, size int, shift int, k int DEFAULT 1, max_distance float8 DEFAULT NULL, @against;

DEFINE @vector_metric AS metric text DEFAULT 'cosine';
DEFINE @vector_pairs AS query text, max_distance float8, @vector_metric, @against;
DEFINE @vector_neighbors AS query text, k int DEFAULT 1, @vector_metric, max_distance float8 DEFAULT NULL, @against;

DEFINE @against AS against text DEFAULT NULL;

DEFINE @directed AS directed boolean DEFAULT true;
DEFINE @graph_additions AS changes text DEFAULT NULL, points text DEFAULT NULL;
DEFINE @path_options AS @directed, @graph_additions;

DEFINE @series_options AS normalized boolean DEFAULT true;

-- The properties of a function that takes a query. It is PARALLEL UNSAFE, since the query may call anything. Its cost keeps
-- the planner from repeating it in a loop, yet stays below jit_above_cost.
DEFINE @takes_query AS STABLE PARALLEL UNSAFE COST 10000000;
