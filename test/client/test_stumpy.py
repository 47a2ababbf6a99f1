"""The series functions against STUMPY, on a real electrocardiogram with gaps cut into it."""

import importlib.util
import unittest
from pathlib import Path

import numpy as np
from client_case import CLUSTER, rows, sql

ECG = Path("../shared/data/series/ecg.csv.gz").resolve()
SIZE = 256


@unittest.skipUnless(CLUSTER and ECG.exists(), "no cluster or no data sets")
@unittest.skipUnless(importlib.util.find_spec("stumpy"), "STUMPY is not installed")
class Stumpy(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.series = np.loadtxt(ECG, skiprows=1)
        cls.series[[0, 40_000, 107_999]] = cls.series[70_000:70_700] = np.nan
        sql("DROP SCHEMA IF EXISTS client CASCADE; CREATE SCHEMA client; CREATE TABLE ecg (i serial, value float8)")
        sql(f"\\copy ecg (value) FROM PROGRAM 'gzip -dc {ECG}' CSV HEADER")
        sql(
            "CREATE TABLE s AS SELECT array_agg(CASE WHEN i NOT IN (1, 40001, 108000) "
            "AND i NOT BETWEEN 70001 AND 70700 THEN value END ORDER BY i) AS series FROM ecg"
        )

    def assert_profile(self, arguments, expected):
        found = np.array(
            rows(f"SELECT distance, nearest - 1 AS nearest FROM s, minima.series_profile({arguments})"), float
        )
        distances = expected[:, 0].astype(float)
        known = np.isfinite(distances)
        np.testing.assert_array_equal(np.isfinite(found[:, 0]), known)
        np.testing.assert_allclose(found[known, 0], distances[known], rtol=0, atol=1e-6)
        # Without normalizing, whole numbers tie now and then.
        self.assertGreater(np.mean(found[known, 1] == expected[known, 1]), 0.999)

    def test_stump(self):
        import stumpy

        self.assert_profile(f"series, {SIZE}", stumpy.stump(self.series, SIZE))
        against = stumpy.stump(self.series[:9000], SIZE, self.series[60_000:], ignore_trivial=False)
        self.assert_profile(f"series[:9000], {SIZE}, series[60001:]", against)

    def test_aamp(self):
        import stumpy

        self.assert_profile(f"series, {SIZE}, normalized => false", stumpy.aamp(self.series, SIZE))

    def test_match(self):
        import stumpy

        pattern = self.series[5000 : 5000 + SIZE] + np.arange(SIZE) % 3
        literal = "{" + ",".join(map(str, pattern)) + "}"
        for normalized in [True, False]:
            expected = stumpy.match(pattern, self.series, max_distance=np.inf, max_matches=200, normalize=normalized)
            call = f"minima.series_matches(series, '{literal}', 200, normalized => {normalized})"
            found = rows(f"SELECT distance, start - 1 FROM s, {call}")
            np.testing.assert_allclose(np.array(found, float), expected.astype(float), rtol=0, atol=1e-6)
