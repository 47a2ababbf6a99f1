from typing import Any, NamedTuple

# Google Benchmark's entry for the median of each case, by the case's name.
Medians = dict[str, dict[str, Any]]


class Figure(NamedTuple):
    name: str
    measured: str
    target: str = ""
    met: bool = True
