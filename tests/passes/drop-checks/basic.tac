// levels: -Og -O1 -O2
extern function __memcpy_chk library
data strcpy size 8
extern function __strcpy_chk library

function unknown_room(i64 to, i64 from, i64 size) {
    i64 end = __memcpy_chk(to, from, size, -1)
    // has: = memcpy(to, from, size)
    // lacks: _chk
}

function known_room(i64 to, i64 from, i64 size) {
    i64 end = __memcpy_chk(to, from, size, 8)
    // keeps: __memcpy_chk(
}

// The plain name means something else in this unit.
function name_is_taken(i64 to, i64 from) {
    i64 end = __strcpy_chk(to, from, -1)
    // keeps: __strcpy_chk(
}
