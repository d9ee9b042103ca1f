"""Batches as spreadsheets save them give the clean file's results, or a message with the cause."""

import subprocess

RESULTS = ["0x18", "0x395db"]
G = "188da80eb03090f67cbf20eb43a18800f4ff0afd82ff1012,07192b95ffc8da78631011ed6b24cdd573f977a11e794811"
X, Y = G.split(",")
TWICE = (
    "0xdafebf5828783f2ad35534631588a3f629a70fb16982a888"
    " 0xdd6bda0d993da0fa46b27bbc141b868f59331afa5c7e93ab"
)


def check(text, expected, *options, schedule="montgomery_ladder"):
    command = ["atomc", "run", schedule, *options, "--batch", "/dev/stdin"]
    done = subprocess.run(command, input=text.encode(), capture_output=True, check=False)
    lines = done.stdout.decode().splitlines() or [done.stderr.decode()]
    assert len(lines) == len(expected), f"{text!r} gives {lines}"
    for line, wanted in zip(lines, expected):
        right = line == wanted if wanted.startswith("0x") else wanted in line and "error" in line
        assert right, f"{text!r} gives {line}, not {wanted}"
    assert done.returncode == (0 if all(each.startswith("0x") for each in expected) else 2)


ROWS = [
    "2,10,125",
    "2; 10; 125;;",
    "2\t10\t125\t",
    '"2","10","125"',
    '"2 10 125",,',
    '="2","=""10""",\'125',
    "2 10 (0xa) 00:7d",
    "2,10.0,125 # a comment, with a comma",
]
check("\ufeffsep=,\r\n" + "\r\n,,\r\n\r\n".join(ROWS), ["0x18"] * len(ROWS))

# A header says where each column is.
check('Test vectors,,\n,,\nModulus,"Base",EXPONENT\n125,2,10\n"1,000,003",171,1000\n', RESULTS)
check('note;n;e;m\n"two\nlines; ""quoted""";125;10;2\n;1000003;1000;171', RESULTS)
check("exponent\tmy note\tbase\tmodulus\n10\ta b\t2\t125\n1000\t\t171\t1000003", RESULTS)
check("exponent base modulus\n10 2 125\nmodulus base exponent\n1000003 171 1000", RESULTS)
check("# modulus,base,exponent\n125,2,10\n1000003,171,1000", RESULTS)
check("base (hex),exponent_hex,modulus\n2,a,125\nab,3e8,1000003", RESULTS)
check("base,exponent,modulus\n2,,125\n2,10,125,7", ["exponent is empty", "found 4 fields"])
check("Potenz,Basis,Rest\n10,2,125", ["this header has no column 'base'"])
check("m,e,d,n\n2,3,10,125", ["several columns for 'exponent'"])
check("order,modulus,exponent,base\n100,125,10,2", ["0x18"], schedule="blinded_exponent")

# What a spreadsheet has destroyed.
check(
    "2;3;1,23457E+45\n2,3,1.23E+45\n#NUM!,3,7\n1234567890123450000000,3,7\n2,10,125",
    ["scientific", "scientific", "'#NUM!'", "rounded", "0x18"],
)

# Among hexadecimal without 0x, digits alone are ambiguous. One stray word is only a mistake.
check("ab 3e8 f4243\n2 a 7d\n2 10 7d\n2 0x10 11", ["0x395db", "0x18", "ambiguous", "write 0x11 if"])
check("abc 1 3\n2 10 125", ["starts with 0x", "0x18"])

CURVE = ["--curve", "p192"]
check(f"2,0x{X},0x{Y}\n2 04{X}{Y}\n2;03{X}\n2,{G}", [TWICE] * 4, *CURVE)
check(f"y,x,scalar\n{Y},{X},2\npoint,k\n03{X},2", [TWICE] * 2, *CURVE)

# A wrapper's further points. With r = G and d = 1, the correction is -G.
PAIR = {"schedule": "perturbation_point"}
DOUBLE = TWICE.replace(" ", ",")
check(f"1 {TWICE} {G} 02{X}\n1;{DOUBLE};03{X};02{X}", [TWICE] * 2, *CURVE, **PAIR)
check(f'correction,d,point\n02{X},1,"{DOUBLE}"', [TWICE], *CURVE, f"--param=r=03{X}", **PAIR)
