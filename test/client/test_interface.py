"""The flags that scripts can be written against. A release may add to them, and take none away."""

import re

from client_case import ClientCase

SLICES = (
    "-? --help --query --id --data --name --size --seconds --shift --metric --lags --min-activity --seeded "
    "--device --threads"
)
SEARCH = SLICES + " --max-distance --vectors"
PAIRS = SEARCH + " --against --against-query --into --parts"
FLAGS = {
    "": "-? --help -V --version -h --host -p --port -U --username -d --dbname -W --password",
    "load": "-? --help --first-id --prune --format --array --encoding --id --data --name",
    "pairs": PAIRS,
    "neighbors": PAIRS + " -k --k",
    "groups": SEARCH,
    "overlaps": SLICES + " --max-distance --against --against-query",
    "find": SEARCH.replace(" --query", "") + " -k --k --format --array --encoding",
    "matrix": SLICES + " -o --output --labels",
    "doctor": "-? --help",
}


class Interface(ClientCase):
    def test_the_commands_and_their_flags(self):
        commands = self.succeed("--help").partition("Subcommands:")[2].partition("Examples:")[0]
        self.assertEqual(re.findall(r"^  (\w+)", commands, re.MULTILINE), list(FLAGS)[1:])
        for command, flags in FLAGS.items():
            names = re.findall(
                r"^ {2,6}(-[-\w?]+(?:, ?-[-\w]+)?)", self.succeed(*command.split(), "--help"), re.MULTILINE
            )
            self.assertEqual(" ".join(names).replace(",", " ").split(), flags.split(), command)
