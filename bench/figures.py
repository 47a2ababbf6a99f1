from typing import Any, NamedTuple

# Google Benchmark's entry for the median of each case, by the case's name.
Medians = dict[str, dict[str, Any]]


class Figure(NamedTuple):
    name: str
    measured: str
    target: str = ""
    met: bool = True


def timing_of_call(entry: dict[str, Any]) -> str:
    parts = f" (read {entry['read_ms']:,.0f}, compute {entry['compute_ms']:,.0f})" if "read_ms" in entry else ""
    return f"{entry['real_time']:,.0f} ms{parts}"
