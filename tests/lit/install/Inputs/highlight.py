"""highlight.py TEXTMATE ANTLR: each token that the parser names is highlighted, as one piece."""

import json
import re
import sys
from pathlib import Path

textmate, antlr = (Path(argument).read_text() for argument in sys.argv[1:])
patterns = json.loads(textmate)["patterns"]


def scopes(line):
    """As an editor does it: the earliest match wins, and of those the first in the grammar."""
    found = []
    at = 0
    while True:
        matches = [(re.compile(p.get("match") or p["begin"]).search(line, at), p) for p in patterns]
        matches = [(match, pattern) for match, pattern in matches if match]
        if not matches:
            return found
        match, pattern = min(matches, key=lambda each: each[0].start())
        at = re.compile(pattern["end"]).search(line, match.end()).end() if "end" in pattern else match.end()
        found.append((line[match.start() : at], pattern.get("name", "captures").split(".")[0]))


parser_rules = re.sub(r"//.*", "", antlr.split("\nIdentifier :")[0])
tokens = set(re.findall(r"'([^']+)'", parser_rules))
assert {"schedule", "**"} <= tokens
for token in sorted(tokens):
    if [text for text, _ in scopes(token)] != [token]:
        sys.exit(f"not highlighted: {token}")
    if token.isalpha():
        assert scopes(f"{token}_x x{token}") == [], token

assert scopes("x = sqr(0x1f) /* if */ // for") == [
    ("=", "keyword"),
    ("sqr", "support"),
    ("(", "punctuation"),
    ("0x1f", "constant"),
    (")", "punctuation"),
    ("/* if */", "comment"),
    ("// for", "comment"),
]
assert scopes("12ab") == [("12ab", "invalid")]
