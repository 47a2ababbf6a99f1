"""pgvector's own Python package against the index, written as for HNSW but for the access method's name."""

import importlib.util
import shlex
import unittest
from pathlib import Path

import numpy as np
import psycopg
from client_case import CLUSTER, ClientCase, sql
from scipy.spatial.distance import cdist

VECTORS = np.random.default_rng(1).normal(size=(3000, 16)).astype("f4")
QUERY = VECTORS[7] + np.float32(0.3)
COSINES = cdist([QUERY], VECTORS, "cosine")[0]


def nearest(distances, count=10):
    return np.argsort(distances)[:count].tolist()


@unittest.skipUnless(importlib.util.find_spec("pgvector"), "the Python package pgvector is not installed")
class PgvectorClients(ClientCase):
    def setUp(self):
        super().setUp()
        if not sql("SELECT name FROM pg_available_extensions WHERE name = 'vector'"):
            self.skipTest("the extension vector is not installed")
        sql("CREATE EXTENSION pg_minima_vector CASCADE")
        self.addCleanup(sql, "DROP SCHEMA client CASCADE")

    def assert_index_scans(self, run, count):
        self.assertEqual(run("SELECT pg_stat_get_xact_numscans('nearest'::regclass)"), count)

    def assert_example(self, page):
        text = (Path(__file__).parents[2] / page).read_text(encoding="utf-8")
        example = text.partition("```pgsql\n")[2].partition("```")[0]
        self.assertEqual(sql("DROP EXTENSION pg_minima_vector; " + example), example.split()[-1])

    def test_the_example_in_the_manual(self):
        self.assert_example("docs/index.md")

    def test_the_move_in_the_readme(self):
        sql("CREATE TABLE items AS SELECT i AS id, ARRAY[i, 1]::vector(2) AS embedding FROM generate_series(1, 999) i")
        sql("CREATE INDEX ON items USING hnsw (embedding vector_cosine_ops)")
        self.assert_example("README.md")
        self.assertIn("USING minima", sql("SELECT indexdef FROM pg_indexes WHERE tablename = 'items'"))

    def test_psycopg(self):
        from pgvector.psycopg import register_vector

        connection = self.enterContext(psycopg.connect(CLUSTER, options="-c search_path=client"))
        register_vector(connection)
        connection.execute("CREATE TABLE items (id int PRIMARY KEY, embedding vector(16))")
        connection.execute("CREATE INDEX nearest ON items USING minima (embedding vector_cosine_ops)")
        with connection.cursor().copy("COPY items FROM STDIN WITH (FORMAT BINARY)") as copy:
            copy.set_types(["int4", "vector"])
            for row in enumerate(VECTORS):
                copy.write_row(row)

        # From the sixth time on, psycopg prepares a statement, and from the eleventh its plan may be generic.
        ordered = "SELECT id FROM items ORDER BY embedding <=> %s LIMIT %s"
        within = "SELECT id FROM items WHERE 1 - (embedding <=> %s) > %s ORDER BY embedding <=> %s LIMIT 100"
        for _ in range(12):
            self.assertEqual([row[0] for row in connection.execute(ordered, (QUERY, 10))], nearest(COSINES))
            found = [row[0] for row in connection.execute(within, (QUERY, 0.6, QUERY))]
            self.assertEqual(found, nearest(COSINES, np.sum(COSINES < 0.4)))
        self.assert_index_scans(lambda query: connection.execute(query).fetchone()[0], 24)

    def test_sqlalchemy(self):
        from pgvector.sqlalchemy import HALFVEC, VECTOR
        from sqlalchemy import Index, Integer, cast, create_engine, select, text
        from sqlalchemy.orm import DeclarativeBase, Session, mapped_column

        class Base(DeclarativeBase):
            pass

        class Item(Base):
            __tablename__ = "items"
            id = mapped_column(Integer, primary_key=True, autoincrement=False)
            embedding = mapped_column(VECTOR(16))

        halves = cast(Item.embedding, HALFVEC(16))
        options = {"postgresql_using": "minima", "postgresql_with": {"m": 16, "ef_construction": 64}}
        Index("nearest", Item.embedding, postgresql_ops={"embedding": "vector_l2_ops"}, **options)
        Index("halves", halves.label("embedding"), postgresql_ops={"embedding": "halfvec_l2_ops"}, **options)
        server = dict(word.split("=") for word in shlex.split(CLUSTER))
        engine = create_engine("postgresql+psycopg://", connect_args=server | {"options": "-c search_path=client"})
        self.addCleanup(engine.dispose)
        Base.metadata.create_all(engine)
        session = self.enterContext(Session(engine))
        session.add_all(Item(id=number, embedding=vector) for number, vector in enumerate(VECTORS))

        def ids(query):
            return [item.id for item in session.scalars(query)]

        distances = cdist([QUERY], VECTORS)[0]
        for order, expected in [
            (Item.embedding.l2_distance(QUERY), distances),
            (Item.embedding.cosine_distance(QUERY), COSINES),
            (Item.embedding.l1_distance(QUERY), cdist([QUERY], VECTORS, "cityblock")[0]),
            (Item.embedding.max_inner_product(QUERY), -VECTORS @ QUERY),
            (halves.l2_distance(QUERY), cdist([QUERY.astype("f2")], VECTORS.astype("f2"))[0]),
        ]:
            self.assertEqual(ids(select(Item).order_by(order).limit(10)), nearest(expected))
        within = select(Item).filter(Item.embedding.l2_distance(QUERY) < 3.5)
        self.assertEqual(sorted(ids(within)), np.flatnonzero(distances < 3.5).tolist())
        self.assert_index_scans(lambda query: session.scalar(text(query)), 5)
        self.assertEqual(session.scalar(text("SELECT pg_stat_get_xact_numscans('halves'::regclass)")), 1)
