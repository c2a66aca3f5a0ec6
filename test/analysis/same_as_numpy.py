"""same_as_numpy.py DEVICE SEED holds Define, Select and Cut against NumPy, on random expressions."""

import csv
import json
import math
import operator
import os
import random
import subprocess
import sys
from types import SimpleNamespace

import numpy as np

DEVICE, SEED = sys.argv[1], int(sys.argv[2])
random.seed(SEED)
np.seterr(all="ignore")

KINDS = {"flag": bool, "tiny": int, "small": int, "count": int, "narrow": float, "wide": float}
OF_ONE = {
    name: getattr(np, name.replace("a", "arc", 1) if name[0] == "a" else name)
    for name in "exp log log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh".split()
}
EXACT_OF_ONE = {"abs": np.abs, "sqrt": np.sqrt, "floor": np.floor, "ceil": np.ceil}
OF_TWO = {"pow": np.power, "atan2": np.arctan2, "hypot": np.hypot}
COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}


class FailsEvent(Exception):
    pass


def integer(value):
    if not -(2**63) <= value < 2**63:
        raise FailsEvent
    return int(value)


def quotient(a, b):
    if b == 0:
        raise FailsEvent
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def delta_phi(a, b):
    return np.float64(math.remainder(a - b, math.tau) if np.isfinite(a - b) else np.nan)


def real(depth, scope):
    text, value = make(random.choice([float, float, float, int]), depth, scope)
    return text, lambda at: np.float64(value(at))


def infix(symbol, function, left, right):
    return f"({left[0]} {symbol} {right[0]})", lambda at: function(left[1](at), right[1](at))


def call(name, function, *arguments, exact=True):
    """Libraries round such functions differently, which `at.noise` stands for."""
    return (
        f"{name}({', '.join(text for text, _ in arguments)})",
        lambda at: function(*(value(at) for _, value in arguments)) * (1 if exact else at.noise),
    )


def leaf(kind, scope):
    """`scope` has the rows that can be named: "" for the module's own, and the table that a total goes through."""
    if not scope or random.random() < 0.25:
        if kind is int and random.random() < 0.5:
            table = random.choice(["source", "some"])
            return random.choice(
                [(f"count({table})", lambda at: len(at.tables[table])), ("event.number", lambda at: at.number)]
            )
        value = {bool: random.random() < 0.5, int: random.randint(-9, 9), float: random.randint(-40, 40) / 8}[kind]
        return json.dumps(value), lambda at: np.float64(value) if kind is float else value
    table, column = random.choice(scope), random.choice([name for name in KINDS if KINDS[name] is kind])
    return f"{table}.{column}".lstrip("."), lambda at: at.rows[table][column]


def total(kind, depth, scope):
    name = random.choice({bool: ["any", "all"], int: ["count", "sum"], float: ["sum", "min", "max"]}[kind])
    table = "some" if "" in scope else random.choice(["source", "some"])
    inner = bool if name == "count" else kind
    column = random.choice([name for name in KINDS if KINDS[name] is inner])
    named = f"{table}.{column}", lambda at: at.rows[table][column]
    other = make(inner, depth, [table, *(row for row in scope if row == "")])
    text, value = infix(*(("!=", operator.ne) if inner is bool else ("-", operator.sub)), named, other)
    fold = {
        "any": any,
        "all": all,
        "count": sum,
        "sum": lambda each: sum(each, np.float64(0) if kind is float else 0),
        "min": lambda each: np.min([*each, np.inf]),
        "max": lambda each: np.max([*each, -np.inf]),
    }[name]
    return f"{name}{text}", lambda at: fold(
        value(SimpleNamespace(**vars(at) | {"rows": at.rows | {table: row}})) for row in at.tables[table]
    )


def indexed(kind, depth, scope):
    column, index = random.choice([name for name in KINDS if KINDS[name] is kind]), random.randint(0, 2)
    text, otherwise = make(kind, depth, scope)
    return (
        f"(count(some) > {index} ? some.{column}[{index}] : {text})",
        lambda at: at.tables["some"][index][column] if len(at.tables["some"]) > index else otherwise(at),
    )


def chosen(kind, depth, scope):
    (test, holds), (yes, if_true), (no, if_false) = (make(each, depth, scope) for each in (bool, kind, kind))
    return f"({test} ? {yes} : {no})", lambda at: if_true(at) if holds(at) else if_false(at)


def condition(_kind, depth, scope):
    form = random.choice(["&&", "||", "!", "isnan", *COMPARISONS])
    if form in COMPARISONS:
        sides = [make(random.choice([int, float]), depth, scope) for _ in range(2)]
        return infix(form, lambda a, b: bool(getattr(operator, COMPARISONS[form])(a, b)), *sides)
    if form == "isnan":
        text, value = real(depth, scope)
        return f"isnan({text})", lambda at: bool(np.isnan(value(at)))
    (left, first), (right, second) = make(bool, depth, scope), make(bool, depth, scope)
    return {
        "!": (f"!{left}", lambda at: not first(at)),
        "&&": (f"({left} && {right})", lambda at: first(at) and second(at)),
        "||": (f"({left} || {right})", lambda at: first(at) or second(at)),
    }[form]


def on_integers(_kind, depth, scope):
    functions = {"+": operator.add, "-": operator.sub, "*": operator.mul, "&": operator.and_, "|": operator.or_}
    functions |= {"/": quotient, "%": lambda a, b: a - b * quotient(a, b), "min": min, "max": max}
    name, sides = random.choice(list(functions)), [make(int, depth, scope) for _ in range(2)]
    return (call if name.isalpha() else infix)(name, lambda a, b: integer(functions[name](a, b)), *sides)


def on_reals(_kind, depth, scope):
    operators = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "%": np.fmod}
    extremes = {"min": np.minimum, "max": np.maximum}
    first = make(float, depth, scope)
    name = random.choice([*operators] * 4 + [*extremes, *OF_ONE, *EXACT_OF_ONE, *OF_TWO, "deltaPhi", "deltaR"])
    if name in OF_ONE | EXACT_OF_ONE:
        return call(name, (OF_ONE | EXACT_OF_ONE)[name], first, exact=name in EXACT_OF_ONE)
    second = real(depth, scope)
    if name in operators:
        return infix(name, operators[name], first, second)
    if name == "deltaR":
        more = real(0, scope), real(0, scope)
        return call(name, lambda a, b, c, d: np.hypot(a - c, delta_phi(b, d)), first, second, *more, exact=False)
    return call(name, (extremes | OF_TWO | {"deltaPhi": delta_phi})[name], first, second, exact=name in extremes)


def make(kind, depth, scope):
    """Returns an expression's text, and a function that works it out."""
    if depth == 0:
        return leaf(kind, scope)
    usual = {bool: condition, int: on_integers, float: on_reals}[kind]
    return random.choice([usual] * 7 + [total, indexed, chosen])(kind, random.randint(0, depth - 1), scope)


def agree(a, b, tolerance):
    if isinstance(b, int):
        return a == b
    return (np.isnan(a) and np.isnan(b)) or a == b or abs(a - b) <= tolerance * abs(b) < np.inf


def draw(kind, places, scope):
    """An expression that fails no event and does not hang on rounding, with its values."""
    while True:
        text, value = make(kind, 4, scope)
        try:
            runs = [[value(SimpleNamespace(**at, noise=noise)) for at in places] for noise in (1, 1 + 1e-14, 1 - 1e-14)]
        except FailsEvent:
            continue
        if all(agree(a, b, 1e-11) for run in runs[1:] for a, b in zip(run, runs[0])):
            return text, runs[0]


def random_row():
    return {
        "flag": random.random() < 0.5,
        "tiny": random.randint(-3, 3),
        "small": random.randint(0, 65535),
        "count": random.randint(-(2**31), 2**31 - 1),
        "id": random.getrandbits(64),
        "narrow": np.float64(np.float32(random.gauss(0, 2))),
        "wide": np.float64(random.choice([0, random.gauss(0, 1), random.gauss(0, 1), random.gauss(0, 50)])),
    }


def read(name):
    with open(name) as file:
        return list(csv.DictReader(file))


def number(text, kind):
    return float(text) if kind is float else int({"true": "1", "false": "0"}.get(text, text))


inputs = [[random_row() for _ in range(40 if event == 5 else random.randint(1, 4))] for event in range(20)]
with open("in.csv", "w") as file:
    writer = csv.DictWriter(file, ["event", *random_row()])
    writer.writeheader()
    writer.writerows({"event": event, **row, "flag": int(row["flag"])} for event, rows in enumerate(inputs) for row in rows)

events = [
    {"number": event, "tables": {"source": rows, "some": [row for row in rows if row["flag"]]}, "rows": {}}
    for event, rows in enumerate(inputs)
]
rows = [event | {"rows": {"": row}} for event in events for row in event["tables"]["source"]]
config = [
    f'plugins = ["{os.environ["MODULES"]}"]',
    'source = {type = "CsvSource", files = ["in.csv"], table = "Mixed", event_column = "event"}',
    'modules.some = {type = "Select", table = "source", where = "flag"}',
]


def add(label, keys, written=None):
    config.append(f"modules.{label} = {{{keys}}}")
    config.append(f'modules.{label}_out = {{type = "CsvWriter", file = "{label}.csv", {written or f"table = {label!r}"}}}')


defined = {}
for label, places, scope, table in (("by_row", rows, [""], 'table = "source", '), ("by_event", events, [], "")):
    defined[label] = [(kind, *draw(kind, places, scope)) for kind in [bool, int, float, float] * 40]
    columns = ", ".join(f'c{index} = "{text}"' for index, (_, text, _) in enumerate(defined[label]))
    add(label, f'type = "Define", {table}columns = {{{columns}}}')

kept = {}
for index in range(10):
    (where, keeps), (key, keys) = draw(bool, rows, [""]), draw(int, rows, [""])
    first, sign = random.randint(1, 35), random.choice([1, -1])
    add(
        f"select{index}",
        f'type = "Select", table = "source", where = "{where}", sort_by = "{key}", first = {first}, '
        f"ascending = {json.dumps(sign > 0)}",
    )
    order = sorted((place for place in range(len(rows)) if keeps[place]), key=lambda place: sign * keys[place])
    kept[f"select{index}"] = [
        rows[place]["rows"][""]["id"]
        for event in range(len(events))
        for place in [place for place in order if rows[place]["number"] == event][:first]
    ]
    where, passes = draw(bool, events, [])
    add(f"cut{index}", f'type = "Cut", where = "{where}"', f'table = "source", when = "cut{index}"')
    kept[f"cut{index}"] = [row["id"] for each, passed in zip(inputs, passes) if passed for row in each]

if DEVICE != "cpu":  # Expressions run where their tables lie.
    config[2:] = [line.replace("source", "there") for line in config[2:]]
    config.append('modules.there = {type = "OnDevice", table = "source"}')
with open("job.toml", "w") as file:
    file.write("\n".join(config))
subprocess.run(["convoy", "run", "job.toml", "--quiet", "--batch", "7", "--device", DEVICE], check=True)

for label, expressions in defined.items():
    found = read(f"{label}.csv")
    for index, (kind, text, values) in enumerate(expressions):
        for row, value in zip(found, values, strict=True):
            cell = row[f"c{index}"]
            # A column of floats is written with only the digits that those need.
            is_float = kind is float and float(np.float32(cell)) == value
            assert is_float or agree(number(cell, kind), value, 1e-9), (text, cell, value)
for label, ids in kept.items():
    assert [int(row["id"]) for row in read(f"{label}.csv")] == ids, label
print(sum(map(len, defined.values())), "columns and", len(kept), "selections agree")
