// levels: -O2
function join(i64 p, a) -> i32 {
    if a goto other
    note(1)
    store p, 10
    goto done
other:
    note(2)
    store p, 20
done:
    x = load p
    return x
    // lacks: load
}

function clobbered(i64 p, i64 q, a) -> i32 {
    if a goto other
    store p, 10
    goto done
other:
    store p, 20
done:
    store q, 30
    x = load p
    return x
    // keeps: store q, 30
    // keeps: load p
}
