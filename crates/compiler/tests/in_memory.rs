//! The library compiles and shows programs that exist only in memory.

use limpide_compiler::failure::{self, Result};
use limpide_compiler::options::CompilerOptions;
use limpide_compiler::{Compilation, Inspection, MemoryHost, Product, obstacle};
use limpide_ir::Target;
use limpide_opt::{Form, Pass};
use limpide_source::MemoryFiles;
use limpide_views::{Format, Request, Stage};

const MAIN: &str = r#"#include <stddef.h>
#include <answer.h>
#include "lib/../lib/answer.h"
#if __has_include(<stdio.h>) || __has_include("/etc/passwd") || __has_include("Cargo.toml")
#error the disk shows through
#endif
const char date[] = __DATE__, word[] = {
#embed "word.txt"
};
size_t twice_the_answer(void) { return 2 * answer(); }
"#;

fn host() -> MemoryHost {
    let mut files = MemoryFiles::default();
    files.insert("main.c", MAIN);
    files.insert(
        "lib/answer.h",
        "#pragma once\nstatic int answer(void) { return 617; }\n",
    );
    files.insert("word.txt", "embedded");
    files.insert("wrong.c", "\n#include \"absent.h\"\n");
    files.insert("product.mini", "print(6 * 7)");
    files.insert("product.tac", "x = 6 * 7\n");
    files.insert("start.S", "#define NOTHING nop\nNOTHING\n");
    let leap_day_of_2000 = 951_827_696;
    MemoryHost::new(files, leap_day_of_2000)
}

/// The product of the one source, and the messages.
fn compile_with(options: &CompilerOptions) -> (Result<Product>, String) {
    let host = host();
    let source = options.sources().next().unwrap();
    let mut compilation = Compilation::new(source, options, &host);
    (compilation.run(), compilation.messages())
}

fn compile(flags: &str) -> (Result<Product>, String) {
    compile_with(&CompilerOptions::parse(flags.split(' ')).unwrap())
}

fn finished(flags: &str) -> Vec<u8> {
    match compile(flags) {
        (Ok(Product::Finished(bytes)), _) => bytes,
        (other, messages) => panic!("{flags}: {other:?}\n{messages}"),
    }
}

fn contains(bytes: &[u8], text: &str) -> bool {
    bytes
        .windows(text.len())
        .any(|window| window == text.as_bytes())
}

#[test]
fn each_language_becomes_an_object_for_each_target() {
    for target in Target::ALL {
        let magic = if target.is_native() {
            b"\x7fELF"
        } else {
            b"\0asm"
        };
        for level in ["-O0", "-O2"] {
            let object =
                |input| finished(&format!("--target={} {level} -c {input}", target.triple()));
            for input in ["-Ilib main.c", "product.mini", "product.tac"] {
                assert!(object(input).starts_with(magic), "{input}");
            }
            let object = object("-Ilib main.c");
            for text in ["twice_the_answer", "Feb 29 2000", "embedded"] {
                assert!(contains(&object, text), "{text}");
            }
        }
    }
    assert!(contains(&finished("-O2 -S -Ilib main.c"), "1234"));
}

#[test]
fn each_language_has_its_views() {
    for (flags, result) in [
        ("-O2 -Ilib main.c", "1234"),
        ("-O2 product.mini", "42"),
        ("-O2 --live-out=x product.tac", "42"),
    ] {
        let host = host();
        let options = CompilerOptions::parse(flags.split(' ')).unwrap();
        let source = options.sources().next().unwrap();
        let stages: Vec<_> = Stage::all()
            .filter(|&stage| obstacle(stage, source, &options, &Request::default()).is_none())
            .collect();
        let mut views = Inspection::new(source, stages.clone(), Request::default());
        Compilation::new(source, &options, &host)
            .inspect(&mut views)
            .unwrap();

        let shown: Vec<_> = views
            .documents
            .iter()
            .map(|document| document.stage)
            .collect();
        assert_eq!(shown, stages);
        let code = views
            .documents
            .iter()
            .find(|document| document.stage == Stage::Ir)
            .unwrap();
        assert!(code.render(Format::Text).contains(result), "{flags}");
    }
}

#[test]
fn a_missing_file_is_an_error() {
    let (product, messages) = compile("-c wrong.c");
    assert!(product.is_err());
    assert!(
        messages.starts_with("wrong.c:2:10: error: absent.h: No such file"),
        "{messages}"
    );

    // Tests run beside this file's folder.
    let (product, _) = compile("-c -xc Cargo.toml");
    assert!(
        product
            .unwrap_err()
            .to_string()
            .contains("cannot read 'Cargo.toml'")
    );
}

#[test]
fn assembly_is_left_to_the_caller() {
    let (Ok(Product::ForAssembler(text)), _) = compile("-c start.S") else {
        panic!("the library has no assembler")
    };
    assert!(contains(&text, "nop") && !contains(&text, "NOTHING"));
}

#[test]
fn an_internal_error_names_the_pass_and_the_function() {
    let mut options = CompilerOptions::parse(["-O2", "-Ilib", "main.c"]).unwrap();
    options.opt.passes.push(Pass::new(
        "faulty",
        Form::Either,
        |_, _| panic!("on purpose"),
        "",
    ));
    let failure = compile_with(&options).0.unwrap_err();
    assert_eq!(failure.status, failure::Failure::INTERNAL);
    let report =
        "internal compiler error in pass 'faulty' on function 'twice_the_answer': on purpose";
    assert!(failure.to_string().contains(report), "{failure}");
}
