"""A pass of your own: constant folding within each basic block.

    limpide show passes --pass-command 'python3 examples/fold.py' -e 'x = 2; y = x * 7'
    limpide check --pass-command 'python3 examples/fold.py' examples/sort.mini

It reads three-address code on standard input, and writes it to standard output.
"""

import operator
import re
import sys

OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul}
# An optional label, and an assignment that names no type, so that it is of 32 bits.
ASSIGNMENT = re.compile(r"(\S+:)?(\s*)([\w.]+) = (\S+)(?: ([-+*]) (\S+))?( !\w+)?")

known: dict[str, int] = {}


def value_of(operand: str) -> int | None:
    return int(operand) if re.fullmatch(r"-?\d+", operand) else known.get(operand)


def fold(line: str) -> str:
    match = ASSIGNMENT.fullmatch(line)
    # Another path may lead to a label, and a line that we do not understand may assign anything.
    if match is None or match[1]:
        known.clear()
    if match is None:
        return line
    label, margin, target, left, sign, right, _ = match.groups("")
    value = value_of(left)
    if sign:
        other = value_of(right)
        value = None if value is None or other is None else OPERATORS[sign](value, other)
    if value is None:
        known.pop(target, None)
        return line
    known[target] = (value + 2**31) % 2**32 - 2**31
    return f"{label}{margin}{target} = {known[target]}"


for text in sys.stdin:
    print(fold(text.rstrip("\n")))
