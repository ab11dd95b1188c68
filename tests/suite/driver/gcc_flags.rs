//! gcc's less usual flags: each is followed, harmless, or refused with a reason.

use super::{Check, Shell, tests};
use limpide_compiler::options::CompilerOptions;
use std::collections::BTreeSet;

tests![
    none_of_gccs_flags_is_unknown,
    long_names_mean_the_short_ones,
    idle_flags_are_admitted,
    types_are_described_as_cgo_expects,
    values_are_checked,
    a_tool_gets_every_error,
    only_the_first_errors_search_for_names,
    one_builtin_can_be_turned_off,
    unused_definitions_can_be_kept,
    definitions_can_be_placed_as_written,
    volatile_bit_fields_can_be_accessed_whole,
    stack_checks_are_probes,
    coverage_can_be_limited_to_some_files,
    the_x87_starts_with_the_precision_asked_for,
];

/// The classes of gcc's help that bear on C.
const CLASSES: &str = "common c target optimizers undocumented warnings params";

/// The flags that gcc's help lists, without their values.
fn listed_names(shell: &Shell, gcc: &str) -> Result<BTreeSet<String>, String> {
    let script = format!("{gcc} --help; for class in {CLASSES}; do {gcc} --help=$class; done");
    let help = shell.run(&script)?;
    help.expect_status(0)?;
    let mut names = BTreeSet::new();
    for line in help.stdout.lines().filter(|line| line.starts_with("  -")) {
        let name = line.trim_start().split([' ', '\t', '<', '[', '{']).next();
        names.insert(
            name.unwrap()
                .split_inclusive('=')
                .next()
                .unwrap()
                .to_owned(),
        );
    }
    Ok(names)
}

/// Those names with some value, and with each value and negation that gcc offers to complete them with.
fn spellings(shell: &Shell, gcc: &str) -> Result<BTreeSet<String>, String> {
    let names = listed_names(shell, gcc)?;
    let mut spellings = BTreeSet::new();
    for flag in shell
        .run(&format!("{gcc} --completion=-"))?
        .stdout
        .split_whitespace()
    {
        let name = flag.split_inclusive('=').next().unwrap();
        let is_listed = names.contains(name)
            || !name.starts_with("--") && names.contains(&name.replacen("no-", "", 1));
        if is_listed && !flag.ends_with(['=', '-']) {
            spellings.insert(flag.to_owned());
        }
    }
    for name in names {
        let has_values = spellings
            .range(name.clone()..)
            .next()
            .is_some_and(|it| it.starts_with(&name));
        match name.as_str() {
            "--param=" | "-Werror=" => {}
            _ if name.ends_with('=') && has_values => {}
            _ if name.ends_with(['=', '-', ',']) => _ = spellings.insert(name + "4"),
            _ => _ = spellings.insert(name),
        }
    }
    Ok(spellings)
}

fn none_of_gccs_flags_is_unknown(shell: &Shell) -> Check {
    let mut unknown = Vec::new();
    for target in ["x86_64-linux-gnu", "aarch64-linux-gnu"] {
        let gcc = format!("{target}-gcc-12");
        if shell.succeeds(&format!("command -v {gcc}")).is_err() {
            continue;
        }
        let flags = spellings(shell, &gcc)?;
        if flags.len() < 2000 {
            return Err(format!("{gcc} lists only {} flags", flags.len()));
        }
        for flag in flags {
            // The last argument is a file, or else the flag's value.
            if let Err(failure) = CompilerOptions::parse(["--target", target, &flag, "c"]) {
                let message = failure.to_string();
                if message.contains("unrecognized") || message.contains("unknown warning") {
                    unknown.push(format!("{flag} ({target})"));
                }
            }
        }
    }
    if unknown.is_empty() {
        Ok(())
    } else {
        Err(format!("these are unknown:\n{}", unknown.join("\n")))
    }
}

fn long_names_mean_the_short_ones(shell: &Shell) -> Check {
    shell.write("sub/b.h", "B");
    let flags = "--preprocess --no-line-commands --define-macro A=1 --define-macro=B=2 --include-directory sub \
        --include=b.h --optimize=2 --std c99 --language c --output out";
    let script = format!("echo A __OPTIMIZE__ __STDC_VERSION__ | limpide {flags} -; xargs <out");
    shell.prints(&script, "2 1 1 199901L")?;
    let features =
        "--PIC --unsigned-char --macro-prefix-map=sub=top --debug-prefix-map=a=b --no-builtin";
    shell.write("sub/f.c", "__PIC__ __CHAR_UNSIGNED__ __FILE__");
    shell.prints(
        &format!("limpide -E -P {features} sub/f.c | xargs"),
        "2 1 top/f.c",
    )?;
    shell.fails("limpide --wrapw hello.c", 1, "option '--wrapw'")?;
    let link =
        "limpide hello.c --for-linker --defsym=one=1 --for-linker=--defsym=two=2 --force-link=ndef";
    shell.prints(&format!("{link}; nm a.out | grep -cw -e one -e two"), "2")?;
    shell.fails(
        "limpide hello.c --for-linker",
        1,
        "'--for-linker' needs a value",
    )
}

fn idle_flags_are_admitted(shell: &Shell) -> Check {
    let flags = "-Wreorder -fpermissive -std=gnu++17 -Werror=reorder";
    shell.prints(
        &format!(
            "limpide {flags} -c hello.c 2>&1 | grep -c 'warning.* is valid for .* but not for C'"
        ),
        "4",
    )?;
    shell.prints(&format!("limpide {flags} -Werror hello.o"), "")?;
    shell.fails(
        "limpide -Wreorder -Werror -c hello.c",
        1,
        "not for C [-Werror]",
    )?;
    shell.prints(
        "limpide -Werror -fdump-tree-all -c hello.c 2>&1 | grep -c 'has no effect'",
        "1",
    )?;
    shell.prints("limpide -Werror -fmudflap -fcheck-pointer-bounds -c hello.c 2>&1 | grep -c 'protects nothing'", "2")?;
    shell.prints("limpide -fforce-addr -fno-split-stack -fno-chkp-optimize -Wanalyzer-malloc-leak -c hello.c", "")
}

fn a_tool_gets_every_error(shell: &Shell) -> Check {
    shell.write("many.c", &"int x = ;\n".repeat(70));
    for (flags, count) in [("", "50"), ("-w", "70"), ("-fmax-errors=3 -w", "3")] {
        shell.prints(
            &format!("limpide {flags} -c many.c 2>log || grep -c ': error:' log"),
            count,
        )?;
    }
    Ok(())
}

fn only_the_first_errors_search_for_names(shell: &Shell) -> Check {
    shell.write(
        "members.c",
        &format!(
            "struct {{ int length; }} v; void f(void) {{\n{}}}",
            "v.lenght;\n".repeat(70)
        ),
    );
    shell.prints(
        "limpide -w -c members.c 2>log || grep -c 'did you mean' log",
        "51",
    )
}

fn types_are_described_as_cgo_expects(shell: &Shell) -> Check {
    shell.write("types.c", "_Complex float z; enum undefined *p;");
    let script = "limpide -w -gdwarf-2 -c types.c; readelf -wi types.o >dump";
    shell.prints(
        &format!("{script}; grep -c -e ': complex float' -e DW_AT_declaration dump"),
        "2",
    )
}

fn values_are_checked(shell: &Shell) -> Check {
    shell.prints(
        "limpide -flto=8 -flto=jobserver -flto=thin -flto=full -flto=0 -fno-inline-atomics -finline-hint-functions \
         -ffp-contract=fast-honor-pragmas -fexcess-precision=none -fprofile-reproducible=serial -c hello.c",
        "",
    )?;
    for flag in [
        "-fexcess-precision=more",
        "-fpack-struct=3",
        "-fprofile-reproducible=often",
        "-finput-charset=EBCDIC",
        "-fwide-exec-charset=UTF-16LE",
        "-save-temps=here",
    ] {
        shell.fails(&format!("limpide {flag} -c hello.c"), 1, "the choices are")?;
    }
    shell.fails(
        "limpide '-fprofile-filter-files=(' -c hello.c",
        1,
        "invalid regular expression",
    )
}

fn one_builtin_can_be_turned_off(shell: &Shell) -> Check {
    shell.write(
        "calls.c",
        "#include <string.h>\nint f(void) { return strlen(\"abc\") + strcmp(\"a\", \"b\"); }\n",
    );
    let undefined = "-O2 -c calls.c; nm -uj calls.o";
    shell.prints(
        &format!("limpide -fno-builtin-strlen -fbuiltin {undefined}"),
        "strlen",
    )?;
    shell.prints(
        &format!("limpide -fno-builtin-strcmp {undefined}"),
        "strcmp",
    )
}

fn unused_definitions_can_be_kept(shell: &Shell) -> Check {
    shell.write(
        "idle.c",
        "static inline void hinted(void) {} static void plain(void) {} static const char id[] = \"1\";",
    );
    for (flags, names) in [
        ("-O2", ""),
        ("-O2 -fkeep-inline-functions", "hinted"),
        ("-O2 -fkeep-static-functions -fkeep-static-consts", "plain"),
    ] {
        shell.prints(
            &format!("limpide {flags} -c idle.c; nm -j --quiet idle.o"),
            names,
        )?;
    }
    shell.prints(
        "limpide -fkeep-static-consts -c idle.c; nm -j idle.o | grep -x id",
        "id",
    )
}

fn definitions_can_be_placed_as_written(shell: &Shell) -> Check {
    shell.write(
        "order.c",
        "int f3(void); static int f1(void) { return 1; } int f2(void) { return f3(); } int f3(void) { return 3; }\n\
         static inline void f4(void) {} static char v1 = 1; long v2 = 2; char v3 = 3;",
    );
    let script = "limpide -O2 -fno-toplevel-reorder -c order.c; for kind in f v; do nm -nj order.o | grep ^$kind; done | xargs";
    shell.prints(script, "f1 f2 f3 v1 v2 v3")?;
    shell.fails(
        "echo 'asm(\"\");' | limpide -fno-toplevel-reorder -c -",
        1,
        "<stdin>:1:1: error",
    )?;
    shell.write(
        "zeros.c",
        "int given = 0, other, *third = 0; _Thread_local int mine = 0; const int none = 0;",
    );
    let script =
        "limpide -fno-zero-initialized-in-bss -c zeros.c; nm -P zeros.o | cut -d' ' -f1,2 | xargs";
    shell.prints(script, "given D mine D none R other B third D")
}

fn volatile_bit_fields_can_be_accessed_whole(shell: &Shell) -> Check {
    shell.write(
        "device.c",
        "struct { unsigned low : 8, high : 8; } volatile device; void set(void) { device.high = device.low; }",
    );
    for (flags, bytes) in [
        ("--target=aarch64", "0"),
        ("--target=aarch64 -fno-strict-volatile-bitfields", "2"),
        ("--target=x86_64", "2"),
        ("--target=x86_64 -fstrict-volatile-bitfields", "0"),
    ] {
        let script = format!(
            "limpide -O2 {flags} -S device.c; grep -cE '(ldrb|strb|movb|movzbl).*[[(]' device.s || true"
        );
        shell.prints(&script, bytes)?;
    }
    Ok(())
}

fn stack_checks_are_probes(shell: &Shell) -> Check {
    shell.write(
        "deep.c",
        "void use(char *); void f(void) { char room[100000]; use(room); }",
    );
    let script = "code() { limpide -S -o - deep.c $*; }
        cmp <(code -fstack-check) <(code -fstack-clash-protection)
        cmp <(code -fstack-check -fno-stack-clash-protection) <(code -fstack-check)
        cmp <(code -fstack-check -fno-stack-check) <(code)
        cmp <(code -fstack-check=specific -fstack-check=no) <(code)
        cmp -s <(code -fstack-check) <(code) || echo probes";
    shell.prints(script, "probes")
}

fn coverage_can_be_limited_to_some_files(shell: &Shell) -> Check {
    shell.write("lib/part.h", "static int in_header(void) { return 0; }\n");
    shell.write(
        "lib/whole.c",
        "#include \"part.h\"\nint in_source(void) { return in_header(); }\n",
    );
    let compile = "limpide --coverage -c lib/whole.c -fprofile-note=notes";
    for (flags, pattern, found) in [
        ("", "in_[a-z]*", "in_header in_source"),
        (
            "'-fprofile-exclude-files=^none;\\.h$'",
            "in_[a-z]*",
            "in_source",
        ),
        (
            "'-fprofile-filter-files=(part|other)'",
            "in_[a-z]*",
            "in_header",
        ),
        ("-fprofile-prefix-map=lib=src", "[a-z]*/whole", "src/whole"),
    ] {
        let script = format!("{compile} {flags}; grep -ao '{pattern}' notes | sort -u | xargs");
        shell.prints(&script, found)?;
    }
    Ok(())
}

fn the_x87_starts_with_the_precision_asked_for(shell: &Shell) -> Check {
    shell.fails(
        "limpide --target=aarch64-linux -mpc64 -c hello.c",
        1,
        "-mpc64",
    )?;
    if !cfg!(target_arch = "x86_64") {
        return Ok(());
    }
    shell.write(
        "sum.c",
        "volatile long double tiny = 0x1p-60; int main(void) { return 1 + tiny != 1; }",
    );
    shell.prints(
        "limpide run -mpc64 sum.c; limpide run sum.c || echo exact",
        "exact",
    )
}
