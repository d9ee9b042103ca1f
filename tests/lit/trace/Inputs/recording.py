"""Reads the folder that `atomc trace` writes, without NumPy."""

import array
import ast
import json
from pathlib import Path


def matrix(folder, name):
    data = Path(folder, name).read_bytes()
    start = 10 + int.from_bytes(data[8:10], "little")
    assert data[:8] == b"\x93NUMPY\x01\x00" and start % 64 == 0
    header = ast.literal_eval(data[10:start].decode())
    numbers = array.array({"<f4": "f", "<f8": "d", "<i8": "q"}[header["descr"]], data[start:])
    rows, columns = header["shape"]
    assert len(numbers) == rows * columns and not header["fortran_order"]
    return [numbers[row * columns : (row + 1) * columns] for row in range(rows)]


def part(folder, function):
    """The positions in a round of the first call of a function."""
    parts = json.loads(Path(folder, "trace.json").read_text())["trace"]["parts"]
    return next(range(p["begin"], p["end"]) for p in parts if p["function"] == function)
