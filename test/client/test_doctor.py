"""doctor, the connection options and the help."""

import shlex
from urllib.parse import quote

from client_case import CLUSTER, ClientCase, sql


class Doctor(ClientCase):
    def test_versions_devices_and_a_remedy(self):
        report = dict(line.split(maxsplit=1) for line in self.succeed("doctor").splitlines())
        version = sql("SELECT extversion FROM pg_extension WHERE extname = 'pg_minima'")
        self.assertEqual([report["client"], report["extension"], report["engine"].split()[0]], [version] * 3)
        self.assertIn(sql("SHOW server_version"), report["server"])
        self.assertIn(sql("SELECT name FROM minima.devices() WHERE device = 'cpu'"), report["cpu"])
        usable, detail = sql("SELECT usable, detail FROM minima.devices() WHERE device = 'gpu' LIMIT 1").split("|")
        if usable == "t":
            self.assertIn("is in use", report["verdict"])
            self.assertIn(
                "not in use: minima.device is cpu",
                self.succeed("doctor", environment={"PGOPTIONS": "-c minima.device=cpu"}),
            )
        else:
            self.assertEqual(report["verdict"], "The GPU is not in use: " + detail)
            self.assertRegex(report["remedy"], "driver|toolkit|card")
            self.refuse("every call will fail", "doctor", environment={"PGOPTIONS": "-c minima.device=gpu"})

    def test_each_way_of_naming_a_database(self):
        server = dict(word.split("=") for word in shlex.split(CLUSTER))
        flags = ["-h", server["host"], "-p", server["port"], "-U", server["user"]]
        variables = {"PGHOST": server["host"], "PGPORT": server["port"], "PGUSER": server["user"]}
        elsewhere = {"PGHOST": str(self.folder)}
        uri = f"postgresql://{server['user']}@{quote(server['host'], safe='')}:{server['port']}/template1"
        for arguments, environment in [
            ([*flags, "-d", "template1"], elsewhere),
            (["--dbname", uri], elsewhere),
            ([], variables | {"PGDATABASE": "template1"}),
        ]:
            self.refuse("template1 lacks pg_minima", "doctor", *arguments, connection=[], environment=environment)
        self.refuse('database "it\'s \\ not" does not exist', "doctor", connection=[*flags, "-d", "it's \\ not"])
        self.refuse(str(self.folder), "doctor", connection=["-h", str(self.folder)])

    def test_help_has_examples(self):
        self.refuse("Examples:", connection=[])
        for command in ["load", "pairs", "neighbors", "matrix", "doctor"]:
            self.assertRegex(self.succeed(command, "--help"), f"Examples:\n +minima {command}")
