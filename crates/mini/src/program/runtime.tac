// The run-time support of Mini and of fragments. Each printer ends with the character that it is given.
// A null string is the empty one, so that variables and arrays start as zero bytes.

function mini.print_string(ptr text, last) internal never_inline {
    ifFalse text goto done
next:
    c = load.u8 text
    ifFalse c goto done
    ignored = putchar(c)
    text = text + 1
    goto next
done:
    ignored = putchar(last)
}

// Writes a number and a zero byte just before `limit`, and returns where they start.
function mini.digits(i64 value, ptr limit) -> ptr internal {
    ptr start = limit - 1
    store.i8 start, 0
    i64 rest = value
    if value >= 0 goto next
    rest = -value
next:
    i64 digit = rest urem 10
    digit = digit + 48
    start = start - 1
    store.i8 start, digit
    rest = rest udiv 10
    if rest goto next
    if value >= 0 goto done
    start = start - 1
    store.i8 start, 45
done:
    return start
}

function mini.print_long(i64 value, last) internal never_inline {
    slot buffer size 32
    ptr text = mini.digits(value, &buffer[24])
    mini.print_string(text, last)
}

function mini.print_int(value, last) internal {
    i64 wide = sext.i32 value
    mini.print_long(wide, last)
}

function mini.print_bool(value, last) internal {
    ptr text = value ? "true" : "false"
    mini.print_string(text, last)
}

// The sign of a NaN differs between processors, so it is not shown.
function mini.print_real(f64 value, last) internal never_inline {
    slot buffer size 32
    ptr text = "nan"
    if value != value goto done
    text = gcvt(value, 15, &buffer)
done:
    mini.print_string(text, last)
}

function mini.print_float(f32 value, last) internal {
    f64 wide = ftof.f32 value
    mini.print_real(wide, last)
}

// A cell of a textbook's memory, whose size is 8.
function mini.print_cell(ptr cell, is_real, last) internal {
    if is_real goto real
    value = load cell
    mini.print_int(value, last)
    return
real:
    f64 number = load cell
    mini.print_real(number, last)
}

// As `[3, 1, 2]`, from cells that are `width` apart.
function mini.print_list(ptr cell, length, width, is_real, last) internal never_inline {
    ignored = putchar(91)
next:
    length = length - 1
    ifFalse length goto final
    mini.print_cell(cell, is_real, 44)
    ignored = putchar(32)
    left = width
skip:
    cell = cell + 8
    left = left - 1
    if left goto skip
    goto next
final:
    mini.print_cell(cell, is_real, 93)
    ignored = putchar(last)
}

// As `{0: 3, 4: 1}`, of the cells that are not zero. Each is printed once it is known whether another follows.
function mini.print_cells(ptr cell, count, is_real, last) internal never_inline {
    ignored = putchar(123)
    ptr waiting = 0
    index = 0
next:
    i64 bits = load cell
    ifFalse bits goto skip
    ifFalse waiting goto first
    mini.print_cell(waiting, is_real, 44)
    ignored = putchar(32)
first:
    mini.print_int(index, 58)
    ignored = putchar(32)
    waiting = cell
skip:
    cell = cell + 8
    index = index + 1
    if index < count goto next
    if waiting goto final
    mini.print_string("}", last)
    return
final:
    mini.print_cell(waiting, is_real, 125)
    ignored = putchar(last)
}

function mini.compare(ptr left, ptr right) -> i32 internal {
    left = left ? left : ""
    right = right ? right : ""
    order = strcmp(left, right)
    return order
}

// An integer with an optional sign, after white space and before white space or the end.
function mini.read(ptr place) -> i32 internal never_inline {
    i64 value = 0
    negative = 0
    ptr all = 0
    ignored = fflush(all)
skip:
    c = getchar()
    blank = mini.is_blank(c)
    if blank goto skip
    if c < 0 goto ended
    negative = c == 45
    if negative goto signed
    if c != 43 goto digit
signed:
    c = getchar()
digit:
    c = c - 48
    if c ugt 9 goto malformed
    i64 wide = zext.i32 c
    value = value * 10
    value = value + wide
    if value > 2147483648 goto large
    c = getchar()
    blank = mini.is_blank(c)
    if blank goto done
    if c >= 0 goto digit
done:
    result = trunc.i64 value
    if negative goto negate
    if result < 0 goto large
    return result
negate:
    result = -result
    return result
ended:
    mini.fail(place, "read() found the end of the input")
    unreachable
malformed:
    mini.fail(place, "read() found input that is not an integer")
    unreachable
large:
    mini.fail(place, "read() found a number too large for an int")
    unreachable
}
function mini.is_blank(c) -> i32 internal {
    if c == 32 goto yes
    c = c - 9
    if c ule 4 goto yes
    return 0
yes:
    return 1
}

function mini.read_input() -> i32 internal {
    value = mini.read("")
    return value
}

function mini.say(ptr text) internal cold {
    ptr length = strlen(text)
    ptr ignored = write(2, text, length)
}

function mini.say_number(value) internal cold never_inline {
    slot buffer size 32
    i64 wide = sext.i32 value
    ptr text = mini.digits(wide, &buffer[24])
    mini.say(text)
}

// What the program has printed comes out before the message.
function mini.start_failure(ptr place, ptr cause) internal cold {
    ptr all = 0
    ignored = fflush(all)
    mini.say(place)
    mini.say("run-time error: ")
    mini.say(cause)
}

function mini.stop() internal cold no_return {
    mini.say("\n")
    exit(1)
    unreachable
}

function mini.fail(ptr place, ptr cause) internal cold no_return never_inline {
    mini.start_failure(place, cause)
    mini.stop()
    unreachable
}

function mini.fail_division(ptr place) internal cold no_return never_inline {
    mini.fail(place, "division by zero")
    unreachable
}

function mini.fail_index(ptr place, index, length) internal cold no_return never_inline {
    mini.start_failure(place, "index ")
    mini.say_number(index)
    mini.say(" is out of range 0 to ")
    last = length - 1
    mini.say_number(last)
    mini.stop()
    unreachable
}

// The number of a cell of a textbook's memory.
function mini.cell(base, offset, count) -> i32 internal {
    cell = base + offset
    if cell ult count goto exists
    mini.fail_index("", cell, count)
    unreachable
exists:
    return cell
}

data mini.stack size 4 internal align 4
function mini.enter(cost, budget) internal inline_hint {
    taken = load @mini.stack
    taken = taken + cost
    store @mini.stack, taken
    if taken <= budget goto fits
    mini.fail("", "stack overflow: the recursion is too deep or never ends, or local arrays are too large")
    unreachable
fits:
    return
}
function mini.leave(cost) internal inline_hint {
    taken = load @mini.stack
    taken = taken - cost
    store @mini.stack, taken
}
