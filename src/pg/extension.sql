-- Every function acts with its caller's privileges, so every role may use them.
-- once: 0.1.0
GRANT USAGE ON SCHEMA minima TO PUBLIC;
