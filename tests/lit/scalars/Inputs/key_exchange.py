"""key_exchange.py CURVE...: compares ECDH with OpenSSL's, from keys as it writes and prints them."""

import pathlib
import re
import subprocess
import sys


def output(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=True).stdout


def printed(key, label, *options):
    text = output("openssl", "ec", "-in", key, "-text", "-noout", *options).decode()
    return re.findall(rf"{label}:\n((?: .*\n)+)", text)[0], text


for curve in sys.argv[1:]:
    for key in "own.pem", "peer.pem":
        output("openssl", "ecparam", "-name", curve, "-genkey", "-out", key)
    output("openssl", "pkey", "-in", "peer.pem", "-pubout", "-out", "public.pem")
    output("openssl", "pkey", "-in", "peer.pem", "-pubout", "-outform", "DER", "-out", "public.der")
    secret = output("openssl", "pkeyutl", "-derive", "-inkey", "own.pem", "-peerkey", "public.pem")
    pathlib.Path("scalar.txt").write_text("priv:\n" + printed("own.pem", "priv")[0])

    points = ["@public.pem", "@public.der"]
    for form in "uncompressed", "hybrid", "compressed":
        lines, text = printed("peer.pem", "pub", "-conv_form", form)
        pathlib.Path(form).write_text(text)
        points += ["@" + form, re.sub(r"[\s:]", "", lines)]
    negative = {"02": "03", "03": "02"}[points[-1][:2]] + points[-1][2:]
    rows = "".join(f"@scalar.txt {point}\n" for point in [*points, negative])
    pathlib.Path("batch.txt").write_text(rows)

    results = output("atomc", "run", "montgomery_ladder", "--curve", curve, "--batch", "batch.txt")
    *same, other = (line.split() for line in results.decode().splitlines())
    assert same == [same[0]] * len(points), f"{curve}: {same}"
    assert int(same[0][0], 16) == int.from_bytes(secret, "big"), curve
    assert other[0] == same[0][0] and other[1] != same[0][1], curve
