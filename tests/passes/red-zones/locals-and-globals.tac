// Every list ends with this pass anyway. Only an earlier run registers a variable that is then no longer unused.
// passes: check-accesses, prune-checks, red-zones, prune
// flags: -fsanitize=address
target x86_64-linux-gnu
data unused size 40 internal align 4
data placed size 40 section "own" align 4
extern function stop no_return
// has: data unused size 96
// keeps: data placed size 40
// times 1: "1 32 13 4 name"
// times 1: __asan_register_globals(

function exposed() {
    slot name size 13 align 1
    fill(&name)
    return
    // has: __asan_stack_malloc_0(64L)
    // has: __asan_stack_free_0(
}
function private() -> i32 {
    slot count size 4 align 4
    store &count, 1
    x = load &count
    if x != 0 goto done
    stop()
    unreachable
done:
    return x
    // keeps: load &count
    // lacks: __asan_stack
    // times 1: __asan_handle_no_return()
}
