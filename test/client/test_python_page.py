"""Runs the examples of docs/python.md, which assert their own results."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from client_case import CLUSTER, ClientCase

PAGE = Path(__file__).parents[2] / "docs" / "python.md"


class PythonPage(ClientCase):
    def test_the_examples_run(self):
        examples = re.findall(r"^```python\n(.*?)^```", PAGE.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
        self.assertGreater(len(examples), 3)
        names = {"host": "PGHOST", "port": "PGPORT", "user": "PGUSER", "dbname": "PGDATABASE"}
        server = {names[key]: value for key, value in (word.split("=") for word in shlex.split(CLUSTER))}
        environment = os.environ | server | {"PGOPTIONS": "-c search_path=client"}
        subprocess.run([sys.executable, "-c", "\n".join(examples)], check=True, env=environment)
