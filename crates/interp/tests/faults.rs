//! What the interpreter reports, and what an observer sees.

use limpide_interp::{Environment, Limits, RunObserver, Site, Trace};
use limpide_ir::{Linking, Target, text};
use limpide_source::Loc;

/// The output, and the status or the fault's message.
fn run(source: &str, observer: Option<&mut dyn RunObserver>) -> (String, Result<i32, String>) {
    let module = text::parse(
        source.as_bytes(),
        Loc(1),
        Target::X86_64,
        Linking::default(),
        &Default::default(),
    )
    .unwrap();
    let mut output = Vec::new();
    let environment = Environment {
        arguments: &[],
        input: &mut std::io::empty(),
        output: &mut output,
        errors: &mut std::io::sink(),
        limits: Limits {
            steps: 10_000,
            call_depth: 100,
            memory_bytes: 1 << 20,
        },
        observer: observer.map(|observer| observer as _),
    };
    let outcome = limpide_interp::run(&[&module], environment).map_err(|fault| fault.message);
    (String::from_utf8(output).unwrap(), outcome)
}

#[test]
fn each_fault_is_named() {
    for (body, message) in [
        ("L: goto L", "limit of 10000 steps"),
        ("main()", "stack overflow"),
        ("slot big size 2000000; store &big, 1", "limit of 1 MiB"),
        (
            "slot a size 8; x = load &a - 1",
            "out-of-bounds read of 4 bytes at offset -1 of 'a'",
        ),
        ("ptr p = 0; store p + 4, 1", "null pointer"),
        ("ptr p = malloc(4L); free(p); x = load p", "has been freed"),
        ("ptr p = malloc(4L); free(p); free(p)", "freed twice"),
        ("ptr p = leak(); x = load p", "lifetime has ended"),
        (
            r#"slot a size 2; strcpy(&a, "abc")"#,
            "out-of-bounds write of 4 bytes",
        ),
        (r#"store.i8 "abc", 0"#, "read-only"),
        (r#"printf("%d")"#, "more arguments"),
        (
            r#"slot a size 8; __strcpy_chk(&a, "abcd", 4L)"#,
            "5 bytes go where there is room for 4",
        ),
        (
            r#"slot a size 8; __sprintf_chk(&a, 1, 4L, "%d", 1234)"#,
            "5 bytes go where there is room for 4",
        ),
        ("x = 0; x = 1 / x", "division by zero"),
        ("fork()", "'fork' is neither defined"),
    ] {
        let source =
            format!("function leak() {{ slot a size 4; return &a }}\nfunction main() {{ {body} }}");
        let outcome = run(&source, None).1;
        assert!(
            outcome.as_ref().is_err_and(|fault| fault.contains(message)),
            "{body}: {outcome:?}"
        );
    }
}

/// Declarations for the cases below, whose `main` has the slots `a` and `b`, and in `d` the distance between them.
const PRELUDE: &str = r#"
    data hidden size 4 internal address_not_taken
    data open size 4
    function liar() no_return { return }
    function same(ptr p) -> ptr { return p }
    function pass_on(ptr p !restrict) -> ptr { return p }
    function move(ptr to !restrict, ptr from) { x = load from; store to, x; return }
    function sum(ptr p !restrict, ptr q !restrict) -> i32 { x = load p; y = load q; t = x + y; return t }
    function indirect(ptr p !restrict) { slot s size 8; store &s, p; ptr q = load &s; store p, 1; store q, 2; return }
    function nested(ptr p !restrict) { ptr q = pass_on(p); store p, 1; store q, 2; return }
"#;

fn run_main(body: &str) -> Result<i32, String> {
    let start =
        "slot a size 16; slot b size 16; slot cell size 8; slot copy size 8; ptr d = 4294967296";
    run(
        &format!("{PRELUDE} function main() -> i32 {{ {start}; {body}; return 0 }}"),
        None,
    )
    .1
}

#[test]
fn each_breach_of_the_semantics_is_reported() {
    let stray = "out-of-bounds write of 4 bytes at offset 4294967296 of 'a'";
    let scopes = "scope 1 in 0; scope 2 in 1; scope 3 in 0; slot s size 4 scope 1";
    for (body, message) in [
        (
            "x = 2147483647; x = x + 1 !no_overflow",
            "signed overflow: 2147483647 + 1 does not fit in 32 bits",
        ),
        ("x = -2147483648; x = 0 - x !no_overflow", "signed overflow"),
        ("i64 x = d * d !no_overflow", "does not fit in 64 bits"),
        ("x = -2147483648; x = x % -1", "divided by -1"),
        (
            "if d goto L; return 0; L: unreachable; M: nop",
            "unreachable",
        ),
        ("liar()", "'liar' returns"),
        (
            "ptr n = ptrtoint.i64 &b; ptr p = &a + d !address; store p, 1",
            stray,
        ),
        ("ptr p = &a + d; store p, 1", stray),
        (
            "ptr p = &a + d !address; ptr q = same(p); ptr r = d ? q : &b; store r, 1",
            stray,
        ),
        (
            "ptr p = &a + d !address; store &cell, p; memory.copy &copy, &cell, 8; ptr q = load &copy; store q, 1",
            stray,
        ),
        (
            "ptr p = &a + d !address; ptr q = builtin member(p, 4); store q, 1",
            stray,
        ),
        (
            "ptr n = ptrtoint.i64 &a; ptr n = n + d; ptr p = inttoptr.i64 n; store p, 1",
            "'b' through a number",
        ),
        (
            "ptr n = ptrtoint.i64 @open; ptr n = n - d; ptr p = inttoptr.i64 n; x = load p",
            "'hidden' through a number",
        ),
        (
            "ptr p = &b + 4; ptr n = ptrtoint.i64 &a; ptr n = n + d; store n, 1",
            "'b' through a number",
        ),
        ("memory.copy &a, &a[4], 8", "overlaps"),
        ("move(&a, &a[2])", "restrict parameter 'to' of 'move'"),
        (
            &format!("{scopes}; store &s, 1"),
            "'s', outside its lifetime",
        ),
        (
            &format!("{scopes}; builtin enter_scope.2(); builtin enter_scope.3(); x = load &s"),
            "outside its lifetime",
        ),
        (
            "ptr m = builtin stack_save(); ptr p = builtin alloca.8(4); builtin stack_restore(m); store p, 1",
            "has ended",
        ),
        (
            "feenableexcept(4); f64 x = 0.0; f64 x = 1.0 / x",
            "traps: division by zero",
        ),
    ] {
        let outcome = run_main(body);
        assert!(
            outcome.as_ref().is_err_and(|fault| fault.contains(message)),
            "{body}: {outcome:?}"
        );
    }
}

#[test]
fn what_the_semantics_allow_runs() {
    let nan = "feclearexcept(61); f64 n = f64.7ff8000000000000";
    for (body, status) in [
        ("x = 2147483647; x = x + 2; return x", 1),
        (
            "ptr p = &a + d !address; ptr p = p - d !address; store p, 5; x = load &a; return x",
            5,
        ),
        (
            "ptr m = ptrtoint.i64 &b; ptr n = ptrtoint.i64 &a; ptr n = n + d; ptr p = inttoptr.i64 n; store p, 1",
            0,
        ),
        (
            "ptr e = &b - &a; ptr p = e + &a; store p, 5; x = load &b; return x",
            5,
        ),
        (
            "store &cell, &a; x = load &cell; y = load &cell[4]; store &copy, x; store &copy[4], y; ptr p = load &copy; store p, 1",
            0,
        ),
        (
            "store &cell, &a; store &cell, &b; ptr p = load &cell; store p, 1",
            0,
        ),
        ("memory.copy &a, &a, 8; memory.copy &a, &a[8], 8", 0),
        (
            "move(&a, &a[4]); x = sum(&a, &a); indirect(&a); nested(&a)",
            0,
        ),
        (
            "scope 1 in 0; scope 2 in 1; slot s size 4 scope 1; builtin enter_scope.2(); store &s, 5; builtin enter_scope.1(); x = load &s; return x",
            5,
        ),
        (
            "ptr e = 1; ptr p = same(&a) unwind ptr e; x = e == 0; return x",
            1,
        ),
        (
            "builtin x87_from.i64(&a, 49); builtin x87 fsqrt(&b, &a); i64 n = builtin x87_to.i64(&b); x = n == 7; return x",
            1,
        ),
        (
            "ptr n = builtin object_size.2(&a); x = n ule 16; return x",
            1,
        ),
        (
            &format!(
                "{nan}; x = n isless 1.0; x = n == n; f64 m = n + n; x = fetestexcept(61); return x"
            ),
            0,
        ),
        (
            &format!("{nan}; x = n < 1.0; x = fetestexcept(61); return x"),
            1,
        ),
    ] {
        assert_eq!(run_main(&format!("{body}; end: nop")), Ok(status), "{body}");
    }
}

#[test]
fn a_trace_shows_records_among_the_output() {
    let source = "function inner(ptr static_link, k) { twice = k + k; putchar(10); return twice }
                  function main() { slot frame size 4; x = inner(&frame, 3); return x }";
    let locate = |_: &Site| Some("here".into());
    let expected = "\
call #0 main()
    locals        x = 0, frame = 0
| call #1 inner(k = 3)
|     locals        twice = 0
|     return point  here, in main
|     dynamic link  #0 main
|     static link   #0 main

| return #1 inner(k = 3) -> 6
|     locals        twice = 6
return #0 main() -> 6
    locals        x = 6, frame = 0
";
    assert_eq!(
        run(source, Some(&mut Trace::new(&locate))),
        (expected.into(), Ok(6))
    );
}
