"""Runs inside gdb: stops at every statement of random.c, and writes what each frame shows to `stops`."""

import re

import gdb

CHARACTER = re.compile(r" '(\\.[0-7]*|[^\\])'")
LINE_TABLE_ROW = re.compile(r"^\d+ +(\d+) +(0x[0-9a-f]+) +(?:0x[0-9a-f]+ +)?Y", re.MULTILINE)


def shown(symbol, frame):
    """A value as `print` shows it. Of an address, only the symbol is the same in each build."""
    try:
        text = symbol.value(frame).format_string(address=False, repeat_threshold=0, max_elements=0)
    except gdb.error as error:
        text = "<optimized out>" if "optimized out" in str(error) else f"<error: {error}>"
    # Of an array whose length is optimized out, gdb shows only the address.
    if text == "" and symbol.type.code == gdb.TYPE_CODE_ARRAY:
        return "<optimized out>"
    return CHARACTER.sub("", text)


def write_frame(frame, out):
    # gdb looks for the length of an array in the selected frame.
    frame.select()
    line = frame.find_sal().line
    out.write(f"frame {line} {frame.name()}\n")
    block = frame.block()
    while True:
        for symbol in block:
            # A variable holds garbage until its declaration has run.
            if symbol.is_argument or (symbol.is_variable and symbol.line < line):
                out.write(f"variable {symbol.line} {symbol.name} {shown(symbol, frame)}\n")
        if block.function:
            break
        block = block.superblock


class Stop(gdb.Breakpoint):
    def stop(self):
        frame = gdb.newest_frame()
        stops.write(f"stop {shown(clock, frame)} {frame.pc():#x}\n")
        while frame:
            write_frame(frame, stops)
            frame = frame.older()
        gdb.newest_frame().select()
        return False


def statement_addresses():
    """`break LINE` would take only the first copy of a line, whereas `step` stops at them all."""
    with open("random.c") as source:
        lines = source.readlines()
    table = gdb.execute("maintenance info line-table random.c", to_string=True)
    is_unoptimized = gdb.current_progspace().filename.endswith("-O0")
    addresses = set()
    previous = None
    for line, address in LINE_TABLE_ROW.findall(table):
        # Unoptimized code has a row for each operator. A line's first is enough, unless a later one starts a statement.
        text = lines[int(line) - 1]
        may_start_statement = line != previous or text.count(";") > 1 or text.startswith(("for", "while"))
        if may_start_statement or not is_unoptimized:
            addresses.add(address)
        previous = line
    return sorted(addresses)


gdb.execute("set breakpoint always-inserted on")
clock = gdb.lookup_global_symbol("ticks")
gdb.execute("info line main", to_string=True)
for address in statement_addresses():
    Stop(f"*{address}")
with open("stops", "w") as stops:
    gdb.execute("continue" if gdb.selected_inferior().pid else "run")
