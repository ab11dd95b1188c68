// levels: -O2
function rarely_needed(a, b) {
    product = a * 77
    if b goto done
    note(product)
done:
    return
    // has: if
    // has: a * 77
}

function overwritten(i64 p, b) {
    x = load p
    store p, 0
    if b goto done
    note(x)
done:
    return
    // keeps: load p
    // keeps: store p, 0
}
