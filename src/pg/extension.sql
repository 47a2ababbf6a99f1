\echo Use "CREATE EXTENSION pg_minima" to load this file. \quit

-- Every function acts with its caller's privileges, so every role may use them.
GRANT USAGE ON SCHEMA minima TO PUBLIC;

