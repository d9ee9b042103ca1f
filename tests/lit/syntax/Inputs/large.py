"""large.py SHAPE COUNT: prints a schedule with that many of something."""

import sys

shape, count = sys.argv[1], int(sys.argv[2])


def nest(before, middle, after=""):
    return before * count + middle + after * count


def each(pattern):
    return "".join(pattern.format(i=i) for i in range(count))


bodies = {
    "parentheses": lambda: f"let x = {nest('(', 'k', ')')};",
    "sum": lambda: f"let x = {nest('k + ', 'k')};",
    "nested_sum": lambda: f"let x = {nest('(k + ', 'k', ')')};",
    "unary": lambda: f"let x = {nest('-', 'k')};",
    "selects": lambda: f"let x = {nest('k ? 0 : ', 'k')};",
    "indices": lambda: f"let x = {nest('d[', 'k', ']')};",
    "calls": lambda: f"reg x = {nest('sqr(', '1', ')')};",
    "lists": lambda: f"matrix M = {nest('[', '0', ']')};",
    "blocks": lambda: nest("if k {", "", "}"),
    "else_if": lambda: nest("if k {} else ", "{}"),
    "matrix": lambda: f"matrix M = [{nest('7,', '')}];",
    "rows": lambda: f"matrix M = [{nest('[1, 2],', '')}];",
    "matrices": lambda: each("matrix M{i} = [" + "7," * 65536 + "];\n"),
    "constants": lambda: each("const C{i} = 1 << 131000;\n"),
    "digits": lambda: f"const C = 0x{nest('f', '')};",
    "bytes": lambda: "",
}
header = "schedule s(m: ring, d: secret bits[k]) -> ring computes m ** d {\n"
# The schedule ends in a mistake, so that reaching it shows that the rest was read and accepted.
text = header + bodies[shape]() + "\nreturn accepted; }\n"
print(text.ljust(count) if shape == "bytes" else text, end="")
