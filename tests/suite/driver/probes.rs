//! What build systems ask, and which flags are accepted.

use super::{Check, Shell, tests};

tests![
    identity,
    include_list,
    line_markers_name_files_or_gcc_words,
    linker_is_named,
    usual_flags_are_accepted_in_silence,
    flags_that_matter_are_refused,
    mistakes_are_explained,
    response_files,
    help_manual_and_completions,
    every_flag_is_documented,
    strict_floats_can_be_asked_for_again,
    machine_flags_belong_to_their_target,
    a_forbidden_extension_is_not_used,
    sources_learn_of_protections,
    preprocessor_flags_come_last,
    a_warning_named_outranks_its_group,
    a_group_of_errors_includes_the_default_warnings,
    a_missing_check_is_admitted,
    a_group_makes_errors_of_flow_warnings,
    the_amendment_of_1994_has_a_version,
];

fn identity(shell: &Shell) -> Check {
    shell.prints(
        "limpide --version | grep -c 'not from the Free Software Foundation'",
        "1",
    )?;
    shell.prints("limpide --version | grep -ci clang || true", "0")?;
    shell.prints(
        "limpide -dumpversion; limpide -print-sysroot; limpide -print-multi-os-directory",
        "12.2.0\n../lib",
    )?;
    shell.prints(
        "limpide -dumpmachine --target arm64-unknown-linux-gnu",
        "aarch64-linux-gnu",
    )?;
    shell.prints(
        "limpide -E -dM - </dev/null | grep -w __GNUC__",
        "#define __GNUC__ 12",
    )?;
    shell.prints(
        "limpide -O2 --print-search-dirs -c absent.c | cut -d: -f1",
        "install\nprograms\nlibraries",
    )?;
    shell.prints(
        "test -f \"$(limpide -print-file-name=crt1.o)\"; limpide -print-file-name=absent",
        "absent",
    )?;
    shell.prints(
        "limpide -v 2>&1 | grep -c '^gcc version 12.2.0 (limpide'",
        "1",
    )?;
    shell.fails("limpide '-?'", 1, "unrecognized")
}

fn include_list(shell: &Shell) -> Check {
    let script = "mkdir a b; limpide -xc -E -v -iquote a -Ib -nostdinc - </dev/null 2>&1 >/dev/null | sed -n '/^#include/,$p'";
    let list = "#include \"...\" search starts here:\n a\n#include <...> search starts here:\n b\nEnd of search list.";
    shell.prints(script, list)
}

fn line_markers_name_files_or_gcc_words(shell: &Shell) -> Check {
    let script = "echo '#include <float.h>' | limpide -E - | grep -o '\"<.*\"' | sort -u";
    shell.prints(script, "\"<built-in>\"\n\"<stdin>\"")
}

fn linker_is_named(shell: &Shell) -> Check {
    shell.prints(
        "limpide -Wl,--version | grep -c '^GNU ld'; test ! -e a.out",
        "1",
    )?;
    shell.prints("$(limpide -print-prog-name=ld) -v | grep -c GNU", "1")?;
    shell.prints(
        "limpide -v hello.c 2>&1 | grep -c '^ [^ ]*/ld .* -L/usr/lib'",
        "1",
    )
}

fn usual_flags_are_accepted_in_silence(shell: &Shell) -> Check {
    let flags = "-std=gnu11 -funsigned-char -fPIC -DPIC -fvisibility=hidden -pthread -O3 -g -gdwarf-4 -pipe \
        -ffunction-sections -fdata-sections -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -Wall -Wextra \
        -Wpedantic -pedantic-errors -Winline -Winvalid-pch -Wformat=2 -Wstrict-aliasing=1 -Wcast-align -Wshadow \
        -Wno-such-warning -fdiagnostics-color=always -ffile-prefix-map=a=b -fstack-protector-strong -Wdate-time \
        -Werror=format-security -D_FORTIFY_SOURCE=2 -Wl,-z,relro -fno-rtti -fno-exceptions -flto=auto -mtune=generic \
        -funroll-loops -fno-tree-vectorize -fno-strict-aliasing -fwrapv -fcommon -march=native -Wp,-DONE,-UTWO";
    shell.prints(&format!("limpide {flags} hello.c; ./a.out"), "42")
}

fn flags_that_matter_are_refused(shell: &Shell) -> Check {
    for flag in [
        "-fopenmp",
        "-fsanitize=thread",
        "-fnon-call-exceptions",
        "-m32",
        "-mavx512fp16",
        "-fpcc-struct-return",
        "-fsplit-stack",
    ] {
        shell.fails(
            &format!("limpide {flag} -c hello.c"),
            1,
            &format!("'{flag}' is not supported"),
        )?;
    }
    for flag in [
        "-fno-such-thing",
        "-fsuch-thing",
        "-msuch-thing",
        "-Wsuch-thing",
        "-gsuch",
        "-qversion",
        "-V",
    ] {
        shell.fails(&format!("limpide {flag} -c hello.c"), 1, flag)?;
    }
    shell.fails(
        "limpide -fzero-call-used-regs=some -c hello.c",
        1,
        "unsupported value",
    )?;
    shell.fails("limpide -ffenv-access -c hello.c", 1, "unrecognized")?;
    shell.fails(
        "limpide --target=aarch64-linux -fcf-protection -c hello.c",
        1,
        "does not apply to aarch64",
    )?;
    shell.fails(
        "limpide --target=x86_64-linux -mbranch-protection=bti -c hello.c",
        1,
        "does not apply to x86_64",
    )?;
    shell.fails(
        "limpide --target=wasm32-wasi -fstack-protector-all -c hello.c",
        1,
        "not supported on wasm32",
    )
}

fn mistakes_are_explained(shell: &Shell) -> Check {
    shell.fails("limpide", 1, "no input files")?;
    shell.fails(
        "limpide absent.c",
        1,
        "cannot read 'absent.c': No such file",
    )?;
    shell.fails(
        "truncate -s 3G huge.c; limpide huge.c",
        1,
        "larger than the limit",
    )?;
    shell.fails("limpide hello.c -o", 1, "'-o' needs a value")?;
    shell.fails("limpide -fwarpv hello.c", 1, "did you mean '-fwrapv'?")?;
    shell.fails("limpide -std=c18x hello.c", 1, "unsupported standard")?;
    shell.fails(
        "limpide --target=x86_64-w64-mingw32 hello.c",
        1,
        "wasm32-wasi",
    )?;
    shell.fails(
        "limpide -fpasses=dce,absent hello.c",
        1,
        "unknown pass 'absent'",
    )?;
    shell.fails("limpide main.cpp", 1, "C++")?;
    shell.fails(
        "limpide -c hello.c hello.c -o both.o",
        1,
        "-o names one file",
    )?;
    shell.fails("limpide run", 2, "no input files")?;
    shell.fails("limpide run --absent hello.c", 2, "unrecognized")
}

fn response_files(shell: &Shell) -> Check {
    shell.write("outer", "\u{feff}-E -P\r\n@inner\r\n");
    shell.write("inner", "'-DWORDS=a b' \"my file.c\"");
    shell.write("my file.c", "WORDS");
    shell.write("endless", "@endless");
    shell.prints("limpide @outer | grep .", "a b")?;
    shell.fails("limpide @endless", 1, "nested more than")
}

fn help_manual_and_completions(shell: &Shell) -> Check {
    shell.prints(
        "limpide --help | grep -c '^Examples:'; limpide run --help | grep -c '^Examples:'",
        "1\n1",
    )?;
    shell.prints("limpide manual | grep -c '^.TH LIMPIDE 1'", "1")?;
    shell.prints("limpide -fpasses=help | grep -c '^inline '", "1")?;
    let complete = "COMP_WORDS=(limpide -fwr); COMP_CWORD=1; _limpide limpide -fwr limpide; echo ${COMPREPLY[@]}";
    shell.prints(
        &format!("source <(limpide completions bash); {complete}"),
        "-fwrapv",
    )
}

fn every_flag_is_documented(shell: &Shell) -> Check {
    let manual = include_str!("../../../docs/command-line.md");
    let help = shell.run("limpide --help")?;
    let usages = help
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix("  ")?.split("  ").next());
    let missing: Vec<_> = usages
        .filter(|usage| usage.starts_with('-') && !manual.contains(&format!("`{usage}`")))
        .collect();
    if missing.is_empty() {
        Ok(())
    } else {
        Err(format!("docs/command-line.md lacks {missing:?}"))
    }
}

fn strict_floats_can_be_asked_for_again(shell: &Shell) -> Check {
    shell.write(
        "sum.c",
        "int puts(const char *); volatile double z = -0.0; int main(void) { double s = z + 0.0; \
        puts(__builtin_signbit(s) ? \"fast\" : \"strict\"); }",
    );
    let macros = "-E -dM - </dev/null | grep -c __FAST_MATH__ || true";
    shell.prints(
        &format!("limpide run -Ofast sum.c; limpide -Ofast {macros}"),
        "fast\n1",
    )?;
    for flags in [
        "-Ofast -O2",
        "-fno-fast-math -Ofast",
        "-fsigned-zeros -Ofast",
        "-O2 -ffast-math -fno-finite-math-only",
    ] {
        shell.prints(
            &format!("limpide run {flags} sum.c; limpide {flags} {macros}"),
            "strict\n0",
        )?;
    }
    Ok(())
}

fn machine_flags_belong_to_their_target(shell: &Shell) -> Check {
    shell.prints(
        "limpide --target=x86_64-linux -m64 -msse2 -mmovbe -msahf -c hello.c",
        "",
    )?;
    shell.prints("limpide --target=aarch64-linux -mabi=lp64 -c hello.c", "")?;
    shell.fails(
        "limpide --target=aarch64-linux -msse2 -c hello.c",
        1,
        "does not apply to aarch64",
    )?;
    shell.fails(
        "limpide --target=wasm32-wasi -m64 -c hello.c",
        1,
        "does not apply to wasm32",
    )
}

fn a_forbidden_extension_is_not_used(shell: &Shell) -> Check {
    shell.write(
        "bits.c",
        "int f(unsigned x) { return __builtin_popcount(x) + __builtin_clz(x) + (x << x); }",
    );
    for (flags, count) in [
        ("-march=haswell", "3"),
        ("-mno-popcnt -march=haswell -mno-lzcnt -mno-bmi2", "0"),
        ("-mno-popcnt -msse4.2", "0"),
    ] {
        let compile = format!("limpide --target=x86_64-linux -O2 {flags} -S bits.c");
        shell.prints(
            &format!("{compile}; grep -c -E 'popcnt|lzcnt|shlx' bits.s || true"),
            count,
        )?;
    }
    Ok(())
}

fn sources_learn_of_protections(shell: &Shell) -> Check {
    let flags = "--target=x86_64-linux -fstack-protector-strong -fcf-protection -fno-math-errno";
    let names = "__SSP_STRONG__ __CET__ __NO_MATH_ERRNO__";
    shell.prints(
        &format!("echo {names} | limpide {flags} -E -P - | grep ."),
        "3 3 1",
    )?;
    if !cfg!(target_arch = "x86_64") {
        return Ok(());
    }
    let code = "leaf: _CET_ENDBR\nret\n.section .note.GNU-stack,\"\",@progbits\n";
    shell.write(
        "leaf.S",
        &format!("#ifdef __CET__\n#include <cet.h>\n#endif\n{code}"),
    );
    shell.prints("limpide -fcf-protection -r leaf.S hello.c -o both.o; readelf -n both.o | grep -c 'IBT, SHSTK'", "1")
}

fn preprocessor_flags_come_last(shell: &Shell) -> Check {
    let flags = "-Wp,-UA,-DA=3 -DA=2 -Xpreprocessor -D -Xpreprocessor B=x,y";
    shell.prints(
        &format!("echo A B | limpide {flags} -E -P - | grep ."),
        "3 x,y",
    )
}

fn a_warning_named_outranks_its_group(shell: &Shell) -> Check {
    shell.write("idle.c", "void f(int parameter) { int variable; }");
    for (flags, expected) in [
        ("-Wextra", ""),
        ("-Wall -Wextra -Wno-unused", ""),
        ("-Wno-unused-variable -Wunused -Wextra", "Wunused-parameter"),
        ("-Wunused-variable -Wno-unused", "Wunused-variable"),
    ] {
        shell.prints(
            &format!("limpide {flags} -c idle.c 2>log; grep -o 'Wunused[a-z-]*' log || true"),
            expected,
        )?;
    }
    Ok(())
}

fn a_group_of_errors_includes_the_default_warnings(shell: &Shell) -> Check {
    shell.write("call.c", "int f(void) { return g(); }");
    shell.fails(
        "limpide -Werror=all -c call.c",
        1,
        "implicit-function-declaration",
    )?;
    shell.succeeds("limpide -Wno-error=implicit-function-declaration -Werror=all -c call.c")?;
    shell.write("unset.c", "int f(void) { int x; return x; }");
    shell.fails("limpide -Werror=extra -c unset.c", 1, "uninitialized")
}

fn a_group_makes_errors_of_flow_warnings(shell: &Shell) -> Check {
    shell.write(
        "maybe.c",
        "int f(int c) { int x; if (c) x = c * 3; return x; }",
    );
    shell.fails(
        "limpide -Werror=all -c maybe.c",
        1,
        "[-Werror=maybe-uninitialized]",
    )
}

fn a_missing_check_is_admitted(shell: &Shell) -> Check {
    let count = "2>&1 | { grep -c 'warning.*lacks the check .-Wpadded' || true; }";
    shell.prints(
        &format!("limpide -Werror -Werror=padded -c hello.c {count}"),
        "1",
    )?;
    shell.prints(
        "limpide -Werror=padded -Wno-error=padded -Werror -Wpadded -c hello.c",
        "",
    )?;
    shell.prints("limpide -Werror=padded hello.o", "")?;
    shell.write(
        "gate.c",
        "#pragma GCC diagnostic error \"-Wpadded\"\nint x;",
    );
    shell.prints(&format!("limpide -Werror -c gate.c {count}"), "1")
}

fn the_amendment_of_1994_has_a_version(shell: &Shell) -> Check {
    let version =
        |name| format!("echo __STDC_VERSION__ | limpide -std=iso9899:{name} -E -P - | xargs");
    shell.prints(&version("199409"), "199409L")?;
    shell.prints(&version("1990"), "__STDC_VERSION__")
}
