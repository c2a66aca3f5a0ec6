"""same_as_library.py FILE TREE [FLAGS...] runs Convoy on a file with each string of flags.

It fails unless Convoy gives every number that uproot or pyarrow gives, in scalars and in lists, and
names all other branches as unreadable.
"""

import re
import subprocess
import sys

import awkward as ak
import numpy as np


def leaves(name, array):
    if arrays := re.fullmatch(r"\d+ \* var \* (\d+) \* \w+", str(array.type)):
        yield from ((f"{name}_{element}", array[:, :, element]) for element in range(int(arrays[1])))
    elif not array.fields:
        yield name, array
    for field in array.fields:
        yield from leaves(f"{name}.{field}", array[field])


def named_branches(tree):
    seen = set()
    for top in tree.branches:
        own = top.name + "_2" if top.name in seen else top.name
        seen.add(top.name)
        for branch in [top, *top.itervalues(recursive=True)]:
            yield branch.name.split("[")[0].replace(top.name, own, 1), branch


def from_tree(tree):
    for name, branch in named_branches(tree):
        plain = re.fullmatch(r"(std::vector<|ROOT::VecOps::RVec<)?(bool|float|double|Double32_t|Float16_t|u?int\d+_t)>?(\[\d*\])*", branch.typename)
        if branch.branches:
            continue
        if not (plain or branch.typename.startswith("struct")) or name.endswith("fBits"):
            yield name, None
            continue
        for leaf, array in leaves(name, branch.array()):
            yield leaf, ak.flatten(array, axis=2) if array.ndim == 3 else array


def from_ntuple(ntuple):
    for name in ntuple.keys(recursive=False):
        if not name.startswith("_collection"):
            for leaf, array in leaves(name, ntuple[name].array()):
                yield re.sub(r"\.(\d+)$", r"._\1", leaf), array


def branches_of(path, tree):
    if path.endswith(".parquet"):
        import pyarrow.parquet

        table = pyarrow.parquet.read_table(path)
        for name in table.column_names:
            yield from leaves(name, ak.from_arrow(table[name]))
    else:
        import uproot

        events = uproot.open(path)[tree]
        yield from from_tree(events) if isinstance(events, uproot.TTree) else from_ntuple(events)


def is_numeric(array):
    form = r"\d+ \* ((option\[)?(var|\d+) \* )?\??(bool|float32|float64|u?int\d+)\]?"
    return array is not None and re.fullmatch(form, str(array.type)) is not None


def tables_of(listing):
    """The tables' columns, and the names of the tables that lack some."""
    tables, incomplete = {}, set()
    for line in listing.splitlines()[1:]:
        if line.startswith("  "):
            if "cannot read" not in line:
                tables[next(reversed(tables))].append(line.split()[:2])
            else:
                incomplete.add(next(reversed(tables)))
        elif line:
            tables[line.split()[0]] = []
    return {name: columns for name, columns in tables.items() if columns}, incomplete


def branch_of(table, column, branches):
    return next(n for n in (f"{table}_{column}", column if table == "event" else table) if n in branches)


def lengths_of(array):
    return ak.to_numpy(ak.num(array)) if array.ndim == 2 else np.ones(len(array), int)


def check_table(table, columns, expected):
    with open(f"{table}.csv") as file:
        cells = list(zip(*(line.rstrip().split(",") for line in file)))
    for (column, kind), (_, *texts) in zip(columns, cells[1:], strict=True):
        name = branch_of(table, column, expected)
        array = expected.pop(name)
        lengths = lengths_of(array)
        values = ak.to_numpy(ak.flatten(array, axis=None))
        if kind == "uint32" and name.startswith("n"):  # uproot widens an RNTuple's counters.
            values = values.astype("uint32")
        assert kind == {"float32": "float", "float64": "double"}.get(values.dtype.name, values.dtype.name), name
        ours = np.array([float(t) if kind in ("float", "double") else int(t) for t in texts], values.dtype)
        np.testing.assert_array_equal(ours, values, name)
        np.testing.assert_array_equal(np.array(cells[0][1:], int), np.repeat(np.arange(len(array)), lengths), name)


def main(path, tree, *runs):
    parquet = path.endswith(".parquet")
    listing = subprocess.check_output(["convoy", "inspect", path] + ([] if parquet else ["--set", f"source.tree={tree}"]), text=True)
    numeric, in_file, others = {}, {}, 0
    for name, array in branches_of(path, tree):
        if is_numeric(array):
            numeric[name.replace(".", "_")] = array
            in_file[name.replace(".", "_")] = name
        else:
            assert re.search(rf"branch '[^']*{re.escape(name.split('.')[0])}[^']*' has the type", listing), name
            others += 1
    tables, incomplete = tables_of(listing)
    # The columns of a table whose lengths differ can only be read one by one.
    uneven = {
        table: tables.pop(table)
        for table, columns in list(tables.items())
        if len({lengths_of(numeric[branch_of(table, c, numeric)]).tobytes() for c, _ in columns}) > 1
    }
    with open("all.toml", "w") as config:
        config.write("[source]\ntype = 'ParquetSource'\n" if parquet else f"[source]\ntype = 'RootSource'\ntree = '{tree}'\n")
        for table in incomplete & set(tables):
            for column, _ in tables[table]:
                config.write(f"tables.'{table}'.'{column}' = '{in_file[branch_of(table, column, numeric)]}'\n")
        config.write("event_column = ''\nweight_column = ''\n[modules]\n")
        for index, table in enumerate(tables):
            config.write(f"w{index} = {{type = 'CsvWriter', table = 'source.{table}', file = '{table}.csv'}}\n")
    for flags in runs or [""]:
        command = ["convoy", "run", "all.toml", path, "--quiet", *flags.split()]
        subprocess.run(command, check=True)
        expected = dict(numeric)
        for table, columns in tables.items():
            check_table(table, columns, expected)
        for table, columns in uneven.items():
            for column in columns:
                keys = [
                    "source.table=Words",
                    f"source.columns={{word = '{in_file[branch_of(table, column[0], expected)]}'}}",
                    f"modules={{w = {{type = 'CsvWriter', table = 'source', file = '{table}.csv'}}}}",
                ]
                subprocess.run(command + [f"--set={key}" for key in keys], check=True)
                check_table(table, [column], expected)
        assert not expected, f"Convoy lacks {list(expected)}"
    print(f"{len(numeric)} equal, {others} refused")


main(*sys.argv[1:])
