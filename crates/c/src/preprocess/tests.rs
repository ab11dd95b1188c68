use super::*;
use limpide_ir::Target;
use limpide_source::Format;

fn options(dialect: &str) -> Options {
    Options {
        dialect: Dialect::parse(dialect).unwrap(),
        epoch: 951_827_696,
        ..Options::new(Target::X86_64)
    }
}

fn start(path: &Path, text: &[u8], options: &Options) -> Preprocessor {
    let features = Features {
        has_builtin: |name| name == b"__builtin_trap",
        has_attribute: |name, _| name == b"packed",
    };
    Preprocessor::new(
        path,
        text.to_vec(),
        options,
        Default::default(),
        features,
        Names::default(),
        Diagnostics::default(),
    )
}

/// The tokens that the parser gets, with a space between each two, and the diagnostics.
fn drain(preprocessor: &mut Preprocessor) -> (String, String) {
    let mut words = Vec::new();
    while let token = preprocessor.next_token()
        && token.kind != TokenKind::End
    {
        words.push(match preprocessor.take_pragma() {
            Some(pragma) => format!("{pragma:?}"),
            None => String::from_utf8_lossy(token.spelling(&preprocessor.names)).into_owned(),
        });
    }
    (
        words.join(" "),
        preprocessor
            .diagnostics
            .render(&preprocessor.sources, Format::Plain),
    )
}

fn run(text: impl AsRef<[u8]>, options: &Options) -> (String, String) {
    drain(&mut start(Path::new("t.c"), text.as_ref(), options))
}

#[track_caller]
fn check_in(dialect: &str, text: &str, expected: &str) {
    assert_eq!(
        run(text, &options(dialect)),
        (expected.into(), String::new())
    );
}

#[track_caller]
fn check(text: &str, expected: &str) {
    check_in("gnu17", text, expected);
}

#[track_caller]
fn check_error(text: impl AsRef<[u8]>, expected: &str) {
    let messages = run(text, &options("gnu17")).1;
    assert!(messages.starts_with(expected), "{messages}");
}

fn print(text: &str, options: &Options, print: PrintOptions) -> String {
    String::from_utf8(start(Path::new("t.c"), text.as_bytes(), options).print(print)).unwrap()
}

#[test]
fn tokens_cross_line_splices() {
    check(
        "ab\\\ncd 1e\\ \n+5 \"a\\\\\nn\" -\\\r\n> /\\\n* x *\\\n/ ..\\\n. // \\\nhidden",
        r#"abcd 1e+5 "a\n" -> ..."#,
    );
    check(&format!("{0}\\\n{0}", "x".repeat(100)), &"x".repeat(200));
}

#[test]
fn source_is_read_as_editors_save_it() {
    let text = b"\xEF\xBB\xBF#define A \\\r\n 1\r\n\x0c/* caf\xE9 */ A __LINE__";
    assert_eq!(run(text, &options("gnu17")), ("1 3".into(), String::new()));
    check("#define caf\\u00e9 1\ncafé a$b", "1 a$b");
    check_error(
        b"\xFF\xFEi\0n\0t\0",
        "t.c:1:1: error: the file is encoded in UTF-16",
    );
    check_error("a = “b”;", "t.c:1:5: error: stray character U+201C");
}

#[test]
fn lexical_rules_follow_the_dialect() {
    check_in("c17", "??=define A ??(\nA <% %:%:", "[ <% %:%:");
    let (tokens, messages) = run("??( u8'a'", &options("gnu17"));
    assert_eq!(tokens, "? ? ( u8 'a'");
    assert!(messages.contains("[-Wtrigraphs]"), "{messages}");
    check_in(
        "c23",
        "#if 0\n1'0 /*\n#endif */\n#elif true\n1'000 u8'a'\n#endif",
        "1'000 u8'a'",
    );
    check_in("c89", "a //**/ b", "a / b");
}

#[test]
fn a_macro_is_not_expanded_inside_itself() {
    check(
        "#define a a + b\n#define b a\n#define id(x) x\na id(id(a))",
        "a + a a + a",
    );
    check(
        "#define f(a) a * g\n#define g(a) f(a)\nf(2)(9)",
        "2 * 9 * g",
    );
    check(
        "#define id(x) x\n#define open id(open\nopen) id id\n(1)",
        "open id 1",
    );
}

#[test]
fn operands_are_pasted_and_stringized() {
    let macros =
        "#define cat(a, b, c) a ## b ## c\n#define s(x) #x\n#define xs(x) s(x)\n#define none\n";
    check(
        &format!("{macros}cat(1,,3) cat(,,) cat(<,<,=) cat(x y,,z w) cat(no,n,e) cat(L,,'a')"),
        "13 <<= x yz w L'a'",
    );
    check(
        &format!("{macros}s( a  +\n\"\\n\" ) xs(a none(b)) s()"),
        r#""a + \"\\n\"" "a (b)" """#,
    );
}

#[test]
fn variable_arguments() {
    check(
        "#define none\n#define f(...) [__VA_OPT__((,))__VA_ARGS__]\nf() f(none) f(a,b)",
        "[ ] [ ] [ ( , ) a , b ]",
    );
    check(
        "#define s(x) #x\n#define f(x, ...) s([__VA_OPT__( x)])\nf(a,1) f(,1)",
        r#""[a]" "[]""#,
    );
    check(
        "#define f(x, ...) __VA_OPT__(a x ## x) ## b #__VA_OPT__(x x)\nf(,1) f(c)",
        r#"a b "" b """#,
    );
    check(
        "#define f(x, rest...) (x , ## rest)\nf(a) f(a,) f(a,b,c)",
        "( a ) ( a , ) ( a , b , c )",
    );
    check(
        "#define s(x) #x\n#define f(x, ...) s((x, ## __VA_ARGS__))\nf(a)",
        "\"(a)\"",
    );
}

#[test]
fn conditions() {
    let truths = [
        "-1 > 0u && (1 ? -1 : 0u) > 0 && -1 >> 1 == -1 && 1 << 2u > -1",
        "(1 || 1 / 0) && !(0 && 1 % 0) && 7 - 2 - 1 == 4 && 0x10 + 010 + 0b1 == 25",
        "'\\377' < 0 && 'ab' == 0x6162 && L'é' == 0xE9 && '\\n' == 10",
        "defined __GNUC__ && !defined(nothing) && nothing == 0 && __GNUC__ == 12",
        "__has_include(<stddef.h>) && !__has_include(\"nothing.h\")",
        "__has_attribute(__packed__) && !__has_attribute(x) && __has_c_attribute(gnu::packed)",
        "__has_builtin(__builtin_trap) && !__has_builtin(x) && __has_c_attribute(nodiscard) > 1",
    ];
    for truth in truths {
        check(
            &format!("#if {truth}\nyes\n#elif 1 / 0\n#else\nno\n#endif"),
            "yes",
        );
    }
    check(
        "#ifdef x\n#if ?\n#else\n#endif\nit's \"/*\"\n/**/ # elifndef x\nyes\n#endif",
        "yes",
    );
}

#[test]
fn built_in_macros() {
    check(
        "__COUNTER__ __COUNTER__ __DATE__ __TIME__",
        r#"0 1 "Feb 29 2000" "12:34:56""#,
    );
    check(
        "#line 70 \"a/b\\\\.c\"\n\n__LINE__ __FILE_NAME__ __BASE_FILE__",
        r#"71 "b\\.c" "t.c""#,
    );
    check(&format!("{}__LINE__", "// filler\n".repeat(999)), "1000");
}

#[test]
fn pragmas() {
    check(
        "#define a 1\n#pragma push_macro(\"a\")\n#undef a\na _Pragma(\"pop_macro(\\\"a\\\")\") a",
        "a 1",
    );
    check(
        "#define swap(a, b) b a\nswap(_Pragma(\"pack(pop, x)\"), _Pragma(\"pack(push, x, 2)\") s)",
        "Pack(Some(2)) s Pack(None)",
    );
}

#[test]
fn headers_are_found_in_order_and_read_once() {
    let folder = Path::new("/project");
    let files = [
        ("first one/x.h", "first\n#include_next <x.h>"),
        ("second/x.h", "second"),
        ("once.h", "#pragma once\nonce"),
        ("guarded.h", "#if !defined G\n#define G\nguarded\n#endif"),
        ("leaky.h", "#ifndef L\n#define L\n#endif\nleaky"),
        ("data", "AB"),
    ];
    let mut memory = limpide_source::MemoryFiles::default();
    for (name, text) in files {
        memory.insert(folder.join(name), text);
    }
    let mut options = options("c23");
    options.files = std::sync::Arc::new(memory);
    options.paths.user = vec![folder.join("first one"), folder.join("second")];
    let names = [
        "x.h",
        "once.h",
        "./once.h",
        "guarded.h",
        "guarded.h",
        "leaky.h",
        "leaky.h",
    ];
    let text = names.map(|name| format!("#include \"{name}\"\n")).concat()
        + "#undef G\n#include \"guarded.h\"\n#embed \"data\" prefix(0,)\n#embed \"data\" limit(1 - 1) if_empty(none)";
    let mut preprocessor = start(&folder.join("t.c"), text.as_bytes(), &options);
    let expected = "first second once guarded leaky leaky guarded 0 , 65 , 66 none";
    assert_eq!(drain(&mut preprocessor), (expected.into(), String::new()));
    let listed: Vec<_> = preprocessor
        .dependencies
        .into_iter()
        .map(|dependency| dependency.path)
        .collect();
    assert_eq!(listed, files.map(|file| folder.join(file.0)));
}

#[test]
fn errors_are_located() {
    check_error("a /* b", "t.c:1:3: error: unterminated comment");
    check_error("\n#if 1\n", "t.c:2:2: error: unterminated conditional");
    check_error("#if 1 +\n#endif", "t.c:1:8: error: expected a value");
    check_error(
        "#define f(a) #b",
        "t.c:1:14: error: '#' is not followed by a macro parameter",
    );
    check_error(
        "#define f(a, b)\nf(1)",
        "t.c:2:1: error: macro 'f' takes 2 arguments, but is given 1",
    );
    check_error(
        "#define f(a)\nf(1",
        "t.c:2:1: error: unterminated call of macro 'f'",
    );
    check_error(
        "#define a 1\n#define a 1\n#define a 2",
        "t.c:3:9: warning: 'a' redefined",
    );
    check_error(
        "#include <nothing.h>",
        "t.c:1:10: error: nothing.h: No such file",
    );
}

#[test]
fn diagnostics_trace_macros() {
    let mut preprocessor = start(
        Path::new("t.c"),
        b"#define in @\n#define out in\n out",
        &options("gnu17"),
    );
    let messages = drain(&mut preprocessor).1;
    let expected = [
        "t.c:3:2: error: stray '@' in the program",
        "t.c:2:13: note: in the expansion of macro 'out'",
        "t.c:1:12: note: in the expansion of macro 'in'",
    ];
    assert_eq!(
        messages
            .lines()
            .filter(|line| line.starts_with("t.c"))
            .collect::<Vec<_>>(),
        expected
    );
    let json = preprocessor
        .diagnostics
        .render(&preprocessor.sources, Format::Json);
    assert!(
        json.contains(r#""macros":[{"message":"in the expansion of macro 'out'","location":{"#),
        "{json}"
    );
}

#[test]
fn runaway_input_is_refused() {
    let doubling = format!(
        "#define d(x) x x x x x x x x\n{}1{}",
        "d(".repeat(30),
        ")".repeat(30)
    );
    check_error(doubling, "t.c:2:1: error: macro expansion is too large");
}

#[test]
fn printed_text_reads_back_the_same() {
    let text = "#define id(x) x\n#include <stdbool.h>\n-id(-) id(a)b id(1e)+ id(/)*\nid(\ntrue) _Pragma(\"pack(1)\") c";
    let printed = print(
        text,
        &options("gnu17"),
        PrintOptions {
            definitions: true,
            ..PrintOptions::default()
        },
    );
    let preprocessed = Options {
        input: InputKind::Preprocessed,
        ..options("gnu17")
    };
    assert_eq!(run(&printed, &preprocessed), run(text, &options("gnu17")));
    assert!(
        run(printed + "@", &preprocessed)
            .1
            .starts_with("t.c:6:1: error")
    );
}

#[test]
fn assembly_keeps_its_comments_and_dollars() {
    let options = Options {
        input: InputKind::Assembly,
        ..options("gnu17")
    };
    let plain = PrintOptions {
        no_line_markers: true,
        ..PrintOptions::default()
    };
    assert_eq!(
        print("#define N 4\n# 1 isn't C\n mov $N, %eax", &options, plain),
        "# 1 isn't C\n mov $4, %eax\n"
    );
}

/// Where a header's definitions are read late, they must mean the same, and be as faulty, as in the main file.
#[test]
fn definitions_in_a_header_are_checked_at_once() {
    for definition in [
        "F(a,b) a + b",
        "F( a , b ) a /* # */ b",
        "F() 1",
        "F(a, a) a",
        "F(a,) a",
        "F(a b) a",
        "F(1) a",
        "F(a",
        "F+1",
        "F(a) #b",
        "F(a) %:b",
        "F(a) %\\\n:b",
        "F a \\\n ##",
        "F __VA_ARGS__",
        "F __V\\\nA_OPT__",
        "F /* open",
    ] {
        for rest in ["", "F(1, 2)"] {
            let text = format!("#define {definition}\n");
            let mut files = limpide_source::MemoryFiles::default();
            files.insert("h.c", text.as_str());
            let options = Options {
                files: std::sync::Arc::new(files),
                ..options("gnu17")
            };
            let has_error = |messages: &str| messages.contains("error:");
            let direct = run(&text, &options).1;
            let included = run(format!("#include \"h.c\"\n{rest}"), &options);
            if rest.is_empty() {
                assert_eq!(included.1.is_empty(), direct.is_empty(), "{definition}");
                assert_eq!(has_error(&included.1), has_error(&direct), "{definition}");
            } else if direct.is_empty() {
                assert_eq!(included.0, run(text + rest, &options).0, "{definition}");
            }
        }
    }
}

#[test]
fn a_long_run_of_tokens_stops_at_a_directive() {
    let run = "A ".repeat(300);
    check(
        &format!("{run}\n#define A 1\nA\n#undef A\nA"),
        &format!("{run}1 A"),
    );
}
