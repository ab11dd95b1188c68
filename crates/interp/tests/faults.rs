//! What the interpreter reports, and what an observer sees.

use limpide_interp::{Environment, Limits, Observer, Site, Trace};
use limpide_ir::{Linking, Target, text};
use limpide_source::Loc;

/// The output, and the status or the fault's message.
fn run(source: &str, observer: Option<&mut dyn Observer>) -> (String, Result<i32, String>) {
    let module =
        text::parse(source.as_bytes(), Loc(1), Target::X86_64, Linking::default(), &Default::default()).unwrap();
    let mut output = Vec::new();
    let environment = Environment {
        arguments: &[],
        input: &mut std::io::empty(),
        output: &mut output,
        errors: &mut std::io::sink(),
        limits: Limits { steps: 10_000, call_depth: 100, memory_bytes: 1 << 20 },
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
        ("slot a size 8; x = load &a - 1", "out-of-bounds read of 4 bytes at offset -1 of 'a'"),
        ("ptr p = 0; store p + 4, 1", "null pointer"),
        ("ptr p = malloc(4L); free(p); x = load p", "has been freed"),
        ("ptr p = malloc(4L); free(p); free(p)", "freed twice"),
        ("ptr p = leak(); x = load p", "lifetime has ended"),
        (r#"slot a size 2; strcpy(&a, "abc")"#, "out-of-bounds write of 4 bytes"),
        (r#"store.i8 "abc", 0"#, "read-only"),
        (r#"printf("%d")"#, "more arguments"),
        ("x = 0; x = 1 / x", "division by zero"),
        ("fork()", "'fork' is neither defined"),
    ] {
        let source = format!("function leak() {{ slot a size 4; return &a }}\nfunction main() {{ {body} }}");
        let outcome = run(&source, None).1;
        assert!(outcome.as_ref().is_err_and(|fault| fault.contains(message)), "{body}: {outcome:?}");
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
    assert_eq!(run(source, Some(&mut Trace::new(&locate))), (expected.into(), Ok(6)));
}
