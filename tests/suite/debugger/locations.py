"""Runs inside gdb: stops at every instruction, and checks the variables of every frame as locations.c describes."""

import re

import gdb


def elements(value):
    kind = value.type.strip_typedefs()
    if value.is_optimized_out and kind.code != gdb.TYPE_CODE_STRUCT:
        return [value]
    if kind.code == gdb.TYPE_CODE_STRUCT:
        return [value[field] for field in kind.fields()]
    if kind.code == gdb.TYPE_CODE_ARRAY:
        return [value[index] for index in range(kind.range()[1] + 1)]
    return [value]


def symbols(frame):
    block = frame.block()
    while True:
        yield from block
        if block.function:
            return
        block = block.superblock


def check(symbol, frame, must_show):
    number = re.search(r"_(\d+)$", symbol.name)
    if not number or (symbol.name.startswith("memory") and not must_show):
        return
    is_needed = must_show and symbol.name.startswith(("seen", "memory")) and symbol.line < frame.find_sal().line
    where = f"{symbol.name} in {frame.name()}, stopped at {gdb.newest_frame().pc():#x}"
    for expected, element in enumerate(elements(symbol.value(frame)), int(number[1])):
        if element.is_optimized_out:
            if is_needed:
                print(f"fault: no value for {where}")
        elif element != expected:
            print(f"fault: {element} for {where}")


def is_in_program(frame):
    table = frame.find_sal().symtab
    return table and table.filename in ("locations.c", "checkpoint.c")


gdb.execute("set suppress-cli-notifications on")
gdb.execute("break *main")
gdb.execute("continue" if gdb.selected_inferior().pid else "run")
checkpoints = 0
while is_in_program(gdb.newest_frame()):
    frame = gdb.newest_frame()
    at_checkpoint = frame.name() == "checkpoint"
    checkpoints += at_checkpoint and frame.pc() == frame.block().start
    while frame:
        for symbol in symbols(frame):
            check(symbol, frame, at_checkpoint)
        frame = frame.older()
    gdb.execute("stepi")
print(f"passed {checkpoints} checkpoints")
gdb.execute("delete")
gdb.execute("continue")
