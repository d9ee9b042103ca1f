"""Prints a schedule that reads a matrix of 512 KB."""

entries = ", ".join(["0x100000000", "0"] * 32768)
print(f"""schedule large(m: group, d: secret bits[k]) -> group computes m ** d {{
  matrix M = [{entries}];
  reg a = 1;
  for i in reverse 0..k {{ a = sqr(a) * (d[i] ? m : M[i] ? 1 : 1); }}
  return a;
}}""")
