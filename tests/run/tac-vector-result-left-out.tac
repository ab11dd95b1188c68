// prints: 1
// skip: wasm32
function nothing() -> v128 {
}
function main() -> i32 {
    v128 unused = nothing()
    print 1
    return 0
}
