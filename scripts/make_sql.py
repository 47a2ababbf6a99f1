"""For the Makefile: `make_sql.py SCRIPT SOURCE...` writes an extension's script, in plain SQL.

A script named NAME--OLD--NEW.sql upgrades from the release OLD, whose routines are listed in upgrades/OLD/NAME.txt.
docs/releasing.md describes what the sources may hold besides SQL.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

# Blank lines and comments, and then a statement.
STATEMENT = re.compile(r"((?:(?:--[^\n]*)?\n)*)(\w(?:\$\$.*?\$\$|BEGIN ATOMIC.*?\nEND|'[^']*'|[^'])*?);\n", re.DOTALL)
ROUTINE = re.compile(r"((?:STREAMED |KEYED )*)(FUNCTION|PROCEDURE|AGGREGATE) minima\.(\w+)\((.*?)\)\s*(.*)", re.DOTALL)
# As regprocedure prints them.
TYPE_NAMES = {
    "int": "integer",
    "float8": "double precision",
    "varbit": "bit varying",
    "timestamp": "timestamp without time zone",
    "timestamptz": "timestamp with time zone",
}
ID_COLUMNS = ("id", "id_a", "id_b", "group_id")


class Argument(NamedTuple):
    name: str
    type: str
    default: str

    def __str__(self) -> str:
        return f"{self.name} {self.type}".strip() + (f" DEFAULT {self.default}" if self.default else "")


def arguments_in(text: str) -> list[Argument]:
    found = re.findall(r"(?:([\w\"]+) )?([\w.\[\]]+)(?: DEFAULT ([^,]+))?(?:,|$)", " ".join(text.split()))
    return [Argument(*words) for words in found]


def listed(items: list[str], indent: str) -> str:
    """In parentheses, and on lines of their own if they would make a long one."""
    lines = [""]
    for item in items:
        if len(lines[-1] + item) > 100:
            lines.append("")
        lines[-1] += item + ", "
    if len(lines) == 1:
        return f"({', '.join(items)})"
    return "(" + "".join(f"\n{indent}    {line.rstrip()}" for line in lines).rstrip(",") + f"\n{indent})"


@dataclass
class Routine:
    kind: str
    name: str
    arguments: list[Argument]
    definition: str  # all that follows the arguments, but for the symbol of a C function
    comment: str
    symbol: str = ""
    akin: str = ""  # the name whose privileges it takes in an upgrade, if the release has no namesake
    retires: str = ""  # its name before it was retired

    def signature(self, name: str = "") -> str:
        types = (re.sub(r"\w+", lambda word: TYPE_NAMES.get(word[0], word[0]), own.type) for own in self.arguments)
        return f"{name or self.name}({','.join(types)})"

    def call(self, name: str) -> str:
        return f"minima.{name}({', '.join(f'${place + 1}' for place in range(len(self.arguments)))})"

    def properties(self) -> str:
        """The result and the properties for an SQL function that calls this one, and that the planner can inline."""
        return re.sub(r" STRICT| SUPPORT \S+| LANGUAGE .*", "", " ".join(self.definition.split()))

    def sql(self, exists: bool) -> str:
        arguments = [str(own) for own in self.arguments]
        text = f"CREATE {'OR REPLACE ' * exists}{self.kind} minima.{self.name}"
        text += f"({', '.join(arguments)}) " if self.retires else listed(arguments, "") + "\n    "
        text += self.definition
        if self.symbol:
            text += f"\n    LANGUAGE c AS 'MODULE_PATHNAME', 'minima_{self.symbol}'"
        comment = ("internal: " if self.name.startswith("_") else "") + self.comment.replace("'", "''")
        return f"{text};\nCOMMENT ON {self.kind} minima.{self.signature()} IS '{comment}';\n\n"


def as_json(pairs: list[tuple[Argument, str]]) -> str:
    """An SQL expression for the values by their arguments' names. No setting changes how it writes a float."""
    forms = [
        f"'{own.name}', " + (f"minima._exact_text({value})" if own.type == "float8" else f"{value}::{own.type}")
        for own, value in pairs
    ]
    return "jsonb_build_object" + listed(forms, "    ")


def keyed(routine: Routine, columns: dict[str, list[Argument]]) -> Routine:
    """The twin NAME_by, whose ids have the type of its first argument."""

    def table(result: re.Match[str]) -> str:
        own = (
            column._replace(type="anyelement") if column.name in ID_COLUMNS else column for column in columns[result[1]]
        )
        return f"TABLE ({', '.join(map(str, own))})"

    return replace(
        routine,
        name=routine.name + "_by",
        arguments=[Argument("key", "anyelement", ""), *routine.arguments],
        definition=re.sub(r"SETOF (\S+)", table, routine.definition.replace(" STRICT", "")),
        comment=f"{routine.name} for ids of the type of key",
        akin=routine.name,
    )


def streamed(routine: Routine) -> list[Routine]:
    """PostgreSQL drains a C function in FROM before it returns a row, but not one in a select list."""
    name = "_" + routine.name
    body = f"LANGUAGE sql AS 'SELECT (r).* FROM (SELECT {routine.call(name)} AS r) AS s'"
    return [
        replace(routine, name=name, comment=f"call {routine.name}", akin=routine.akin and "_" + routine.akin),
        replace(routine, definition=f"{routine.properties()}\n    {body}", symbol=""),
    ]


def retired(routine: Routine, lacking: str) -> Routine:
    """The function as it was before it had the argument `lacking`."""
    count = [own.name for own in routine.arguments].index(lacking)
    short = Routine("FUNCTION", f"_{routine.name}_{count}", routine.arguments[:count], "", f"an earlier {routine.name}")
    call = short.call(routine.name)
    body = f"BEGIN ATOMIC SELECT * FROM {call}; END" if "SETOF" in routine.definition else f"RETURN {call}"
    return replace(short, definition=f"{routine.properties()} {body}", retires=routine.name)


class Sources:
    """The statements that the sources stand for, without those that the releases `done` have run."""

    def __init__(self, paths: list[str], done: list[str]):
        self.items: list[str | Routine] = []
        self.tables: dict[str, list[dict[str, str]]] = {}
        self.columns: dict[str, list[Argument]] = {}
        for path in paths:
            text, is_done = Path(path).read_text(encoding="utf-8"), False
            if rest := STATEMENT.sub("", text).strip():
                sys.exit(f"{path}: this is no statement: {rest[:80]}")
            for lead, statement in STATEMENT.findall(text):
                if once := re.search(r"^-- once: (.*)", lead, re.MULTILINE):
                    is_done = once[1] in done
                elif lead.startswith("\n"):
                    is_done = False
                self.add(lead, statement, is_done)

    def routines(self) -> list[Routine]:
        return [item for item in self.items if isinstance(item, Routine)]

    def expand(self, text: str, chosen: dict[str, str]) -> Iterator[str]:
        """The text once for each way to choose a row from the tables that it names."""
        name = next((name for name in re.findall(r"@\w+", text) if name in self.tables), None)
        if name is None:
            yield text
            return
        for row in [chosen] if name in chosen else self.tables[name]:
            yield from self.expand(re.sub(name + r"\b", row[name], text), chosen | row)

    def add(self, lead: str, statement: str, is_done: bool) -> None:
        if define := re.fullmatch(r"DEFINE (.*?) AS\s+(.*)", statement, re.DOTALL):
            names, *rows = ([cell.strip() for cell in line.split("|")] for line in [define[1], *define[2].split("\n")])
            self.tables |= {name: [dict(zip(names, row, strict=True)) for row in rows] for name in names}
        elif retire := re.fullmatch(r"RETIRED (.*)\sWITHOUT (\w+)", statement, re.DOTALL):
            names = re.findall(r"\w+", retire[1])
            self.items += [retired(own, retire[2]) for own in self.routines() if own.name in names]
        else:
            if created := re.fullmatch(r"CREATE TYPE (\S+) AS \((.*)\)", statement, re.DOTALL):
                self.columns[created[1]] = arguments_in(created[2])
            if is_done:
                return
            self.items.append(re.sub(r"^(---|-- once:).*\n", "", lead, flags=re.MULTILINE))
            comment = " ".join(re.findall(r"^--- (.*)", lead, re.MULTILINE))
            for text in self.expand(f"{comment}\n{statement}", {}):
                self.items += self.statements_of(*text.split("\n", 1))

    def statements_of(self, comment: str, text: str) -> list[str] | list[Routine]:
        if not (match := ROUTINE.fullmatch(text)):
            return [text + ";\n"]
        marks, kind, name, declared, rest = match.groups()
        arguments = arguments_in(declared)
        clauses = dict(re.findall(r"\s+(SYMBOL|AKIN TO) (\w+)", rest))
        rest = re.sub(r"\s+(SYMBOL|AKIN TO) \w+", "", rest)
        rest = rest.replace("@arguments", as_json([(own, own.name) for own in arguments]))
        rest = rest.replace("@defaults", as_json([(own, own.default) for own in arguments if own.default]))
        is_c = kind != "AGGREGATE" and "LANGUAGE" not in rest
        symbol = clauses.get("SYMBOL", name.lstrip("_")) if is_c else ""
        forms = [Routine(kind, name, arguments, rest, comment, symbol, clauses.get("AKIN TO", ""))]
        if "KEYED" in marks:
            forms.append(keyed(forms[0], self.columns))
        return [each for form in forms for each in streamed(form)] if "STREAMED" in marks else forms


def elder_of(routine: Routine, released: list[str]) -> str | None:
    """The released routine whose privileges a new one takes: a shorter form of it, or else any namesake."""
    names = (routine.name, routine.akin, routine.akin.removeprefix("_"))
    kin = [old for name in names for old in released if old.startswith(name + "(")]
    return next((old for old in kin if routine.signature().startswith(old[:-1] + ",")), kin[0] if kin else None)


def write_script(sources: Sources, released: list[str]) -> Iterator[str]:
    routines = sources.routines()
    present = {old: old for old in released}  # each released routine's signature once the retired ones are renamed
    for own in routines:
        if own.retires and (old := own.signature(own.retires)) in released:
            present[old] = own.signature()
            yield f"ALTER FUNCTION minima.{old} RENAME TO {own.name};\n"

    for item in sources.items:
        yield item if isinstance(item, str) else item.sql(exists=item.signature() in present.values())

    new = [own for own in routines if own.signature() not in present.values()]
    heirs = [
        f"('minima.{own.signature()}', 'minima.{present[elder]}')" for own in new if (elder := elder_of(own, released))
    ]
    if heirs:
        privileges = Path("src/script/privileges.sql").read_text(encoding="utf-8")
        yield "\n" + privileges.replace("@heirs", ",\n        ".join(heirs))

    gone = sorted(set(present.values()) - {own.signature() for own in routines})
    procedures = {own.name for own in routines if own.kind == "PROCEDURE"}
    if pinned := [old for old in gone if not re.match(r"_\w*\D\(", old) and old.split("(")[0] not in procedures]:
        sys.exit(f"{pinned[0]} is released, so it must stay with those arguments; see docs/releasing.md")
    if gone:
        yield "\nDROP ROUTINE\n" + ",\n".join(f"    minima.{old}" for old in gone) + ";\n"


def main(script: str, *paths: str) -> None:
    name, *versions = Path(script).stem.split("--")
    command, done, released = f"CREATE EXTENSION {name} CASCADE", [], []
    if len(versions) == 2:
        releases = sorted((own.name for own in Path("upgrades").iterdir()), key=lambda v: [*map(int, v.split("."))])
        command, done = f"ALTER EXTENSION {name} UPDATE", releases[: releases.index(versions[0]) + 1]
        released = Path("upgrades", versions[0], name + ".txt").read_text(encoding="utf-8").splitlines()
    head = f'\\echo Use "{command}" to load this file. \\quit\n\n'
    head += Path("src/script/schema.sql").read_text(encoding="utf-8")
    text = head + "".join(write_script(Sources(list(paths), done), released))
    Path(script).write_text(re.sub(r"\n{3,}", "\n\n", text), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
