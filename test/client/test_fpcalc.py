"""minima.chromaprint against the real fpcalc, on sound that is made here."""

import shutil
import subprocess
import unittest
import wave

import numpy as np
from client_case import ClientCase, sql

RATE = 11025


def write_tune(path, seed, seconds):
    """Chords of three random notes, four to a second."""
    random = np.random.default_rng(seed)
    notes = 220 * 2 ** (random.integers(0, 36, (4 * seconds, 3, 1)) / 12)
    sound = np.sin(2 * np.pi * notes * np.arange(RATE // 4) / RATE).sum(axis=1).ravel()
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((sound * 9000).astype("<i2").tobytes())


def fpcalc(*arguments):
    # Chromaprint 1.5 with FFmpeg 5 takes the end of a file for an error, after it has printed all.
    return subprocess.run(["fpcalc", *map(str, arguments)], capture_output=True, text=True, check=False).stdout


def parsed(text):
    return bytes.fromhex(sql(f"SELECT encode(minima.chromaprint($text${text}$text$), 'hex')"))


@unittest.skipUnless(shutil.which("fpcalc"), "fpcalc is not installed")
class Fpcalc(ClientCase):
    def test_every_form_of_its_output_gives_its_raw_items(self):
        for seed, seconds in enumerate([4, 11, 60]):
            tune = self.folder / "tune.wav"
            write_tune(tune, seed, seconds)
            items = np.array(fpcalc("-raw", "-plain", tune).split(","), "<u4")
            self.assertGreater(len(items), 2 * seconds)
            for form in ["-text", "-json", "-plain"]:
                for more in [[], ["-raw"], ["-raw", "-signed"], ["-ts"]]:
                    with self.subTest(seconds=seconds, form=form, more=more):
                        self.assertEqual(parsed(fpcalc(form, *more, tune)), items.tobytes())
            saved_on_windows = "\ufeff" + fpcalc(tune).replace("\n", "\r\n")
            self.assertEqual(parsed(saved_on_windows), items.tobytes())
