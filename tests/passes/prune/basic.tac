// levels: -O1 -O2
data forgotten_data size 4 internal
data table size 8 align 8 = "",
    0: @in_table

function forgotten() internal {
    store @forgotten_data, 1
    return
}

function in_table() internal {
    return
}

function marked() internal used {
    return
}
// lacks: forgotten
// keeps: function in_table(
// keeps: function marked(
