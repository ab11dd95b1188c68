//! Flags that act together, or that act on the assembler, the linker or the compiler's own resources.

use super::{Check, Shell, tests};

tests![
    contraction_follows_dialect_flag_and_pragma,
    processors_have_the_macros_that_gcc_gives_them,
    flags_combine_as_in_gcc,
    settings_are_read_back_from_their_text,
    a_function_may_ask_for_the_passes,
    single_passes_can_be_held_back,
    assembler_flags_reach_compiled_code,
    debugging_information_is_compressed,
    objects_record_what_is_asked,
    fast_math_flushes_subnormals,
    foreign_bytecode_is_refused,
    running_out_of_memory_is_one_line,
    a_small_stack_is_enough,
    little_memory_means_few_threads,
];

/// The macros that match `pattern` must be the same as gcc's under each set of flags.
fn compare_macros(shell: &Shell, pattern: &str, sets: &[&str]) -> Check {
    for flags in sets {
        let macros =
            format!("{flags} -w -dM -E -xc /dev/null | grep -E ' __({pattern})(__)? ' | sort");
        shell.prints(&format!("diff <(gcc {macros}) <(limpide {macros})"), "")?;
    }
    Ok(())
}

fn processors_have_the_macros_that_gcc_gives_them(shell: &Shell) -> Check {
    if !cfg!(target_arch = "x86_64") {
        return Ok(());
    }
    let pattern = "SSS?E[23]?|SSE4_.|AVX2?|FMA|F16C|BMI2?|POPCNT|LZCNT|MOVBE|XSAVE|PCLMUL|BIGGEST_ALIGNMENT|k8|haswell|\
        SSE4A|VAES|VPCLMULQDQ|GFNI|AVXVNNI|XSAVE(C|S|OPT)|CLWB|CLZERO|RDPID|FSGSBASE|FP_FAST_FMA[A-Za-z0-9]*|\
        GCC_HAVE_SYNC_COMPARE_AND_SWAP_16";
    let sets = [
        "-march=core2",
        "-march=x86-64-v2",
        "-march=x86-64-v4",
        "-march=haswell",
        "-march=btver2",
        "-march=znver2",
        "-march=alderlake",
        "-mcx16 -msse4a",
        "-mno-avx -march=haswell",
        "-mavx2 -march=x86-64",
        "-mfma -mno-sse4.1",
        "-march=haswell -march=nocona",
    ];
    compare_macros(shell, pattern, &sets)?;
    for (architecture, count) in [
        ("armv8-a+crc", "1"),
        ("armv8.1-a", "1"),
        ("armv8.1-a+nocrc", "0"),
    ] {
        let macros = format!("limpide --target=aarch64 -march={architecture} -dM -E -xc /dev/null");
        shell.prints(
            &format!("{macros} | grep -c __ARM_FEATURE_CRC32 || true"),
            count,
        )?;
    }
    shell.prints(
        "limpide -march=x86-64-v4 -dM -E -xc /dev/null | grep -c AVX512",
        "5",
    )
}

fn flags_combine_as_in_gcc(shell: &Shell) -> Check {
    let pattern = "[A-Z_]*(FAST|FINITE|ROUNDING|TRAPPING|ASSOCIATIVE|RECIPROCAL)_MATH(_ONLY)?|NO_MATH_ERRNO|\
        NO_SIGNED_ZEROS|EXCEPTIONS|GCC_HAVE_DWARF2_CFI_ASM|GCC_IEC_559";
    let sets = [
        "-Ofast",
        "-ffast-math -ftrapping-math",
        "-frounding-math -ffast-math",
        "-fno-math-errno -ffast-math -fno-fast-math",
        "-fmath-errno -Ofast",
        "-funsafe-math-optimizations",
        "-fno-asynchronous-unwind-tables",
        "-fno-unwind-tables",
        "-fexceptions -fno-asynchronous-unwind-tables -fno-unwind-tables",
    ];
    compare_macros(shell, pattern, &sets)?;
    for (flags, expected) in [
        ("-ftrapv -fwrapv", "-fwrapv"),
        ("-ftrapv -fwrapv -fno-wrapv", "-ftrapv"),
        ("-fwrapv -fno-trapv", "-fwrapv"),
        ("-flto -fno-builtin-puts -fbuiltin", "-fno-builtin"),
        ("-falign-functions=24:7", "-falign-functions=32"),
    ] {
        shell.prints(
            &format!("limpide show tac {flags} hello.c | grep -o 'settings .*\"'"),
            &format!("settings \"{expected}\""),
        )?;
    }
    Ok(())
}

fn settings_are_read_back_from_their_text(shell: &Shell) -> Check {
    let flags = "-march=haswell -fcf-protection -fno-trapping-math -fno-ipa-sra -fno-asynchronous-unwind-tables \
        -fzero-call-used-regs=used -fpatchable-function-entry=3,1 -fstack-protector --param ssp-buffer-size=4";
    let show = "limpide show tac --target=x86_64-linux";
    let script = format!(
        "{show} {flags} hello.c >a.tac; {show} -ffast-math a.tac >b.tac; {show} a.tac >c.tac"
    );
    shell.prints(
        &format!(
            "{script}; diff <(grep settings a.tac) <(grep settings c.tac); grep -c avx2 b.tac"
        ),
        "1",
    )?;
    shell.write(
        "probed.tac",
        "function f() settings \"-fstack-clash-protection\" {\n return\n}\n",
    );
    shell.fails(
        "limpide --target=wasm32-wasi -c probed.tac",
        1,
        "not supported on wasm32",
    )
}

fn a_function_may_ask_for_the_passes(shell: &Shell) -> Check {
    let body = "(x) settings \"LEVEL\" {\n a = 1200\n b = a + 34\n return b\n}\n";
    shell.write(
        "two.tac",
        &format!(
            "function fast{}function slow{}",
            body.replace("LEVEL", "-O2"),
            body.replace("LEVEL", "-O0")
        ),
    );
    for level in ["-O0", "-O2"] {
        shell.prints(
            &format!("limpide {level} -S two.tac; grep -c 1234 two.s"),
            "1",
        )?;
    }
    Ok(())
}

fn single_passes_can_be_held_back(shell: &Shell) -> Check {
    shell.write("pair.c", "void set(char *p) { p[0] = 1; p[1] = 2; }");
    shell.write(
        "stop.c",
        "_Noreturn void stop(void); void g(void); void f(int *p) { if (*p) stop(); g(); if (*p) stop(); }",
    );
    for (file, flag, pattern) in [
        ("pair.c", "-fno-store-merging", "store"),
        ("stop.c", "-fno-crossjumping", "stop()"),
    ] {
        let count = format!("{file} | grep -v settings | grep -c '{pattern}'");
        shell.prints(
            &format!("limpide show ir -O2 {count}; limpide show ir -O2 {flag} {count}"),
            "1\n2",
        )?;
    }
    Ok(())
}

fn assembler_flags_reach_compiled_code(shell: &Shell) -> Check {
    shell.prints(
        "limpide -Wa,--defsym,marker=7 -c hello.c; nm hello.o | grep -c marker",
        "1",
    )?;
    shell.prints(
        "limpide -v -Wa,--noexecstack -c hello.c 2>&1 | grep -c noexecstack || true",
        "0",
    )
}

fn debugging_information_is_compressed(shell: &Shell) -> Check {
    let members: String = (0..200)
        .map(|index| format!("int member_{index};"))
        .collect();
    shell.write("wide.c", &format!("struct wide {{ {members} }} wide;"));
    let count = "grep -c '\\.debug_info .* C '";
    shell.prints(
        &format!("limpide -g -gz -c wide.c; readelf -SW wide.o | {count}"),
        "1",
    )?;
    shell.prints(
        &format!("limpide -gz wide.o hello.c; readelf -SW a.out | {count}"),
        "1",
    )
}

fn objects_record_what_is_asked(shell: &Shell) -> Check {
    // The second goes through the assembler.
    for flags in ["", "-Wa,-W"] {
        let compile = format!("limpide {flags} -O2 -fno-PIE -DSECRET -c hello.c");
        let section = "readelf -p .GCC.command.line hello.o | grep -o -- '-O2.*'";
        shell.prints(
            &format!("{compile} -frecord-gcc-switches; {section}"),
            "-O2 -fno-PIE -frecord-gcc-switches",
        )?;
        shell.prints(
            &format!("{compile} -fno-ident; grep -c limpide hello.o || true"),
            "0",
        )?;
        let facts = "readelf -wi hello.o | grep -o -E 'Version: *[45]|-O2 -fno-PIE|decl_file *: [0-9]+' | uniq | xargs";
        let script =
            format!("{compile} -gdwarf-5 -grecord-gcc-switches; {facts}; addr2line -se hello.o 0");
        shell.prints(&script, "Version: 5 -O2 -fno-PIE decl_file : 1\nhello.c:2")?;
    }
    Ok(())
}

fn fast_math_flushes_subnormals(shell: &Shell) -> Check {
    shell.write(
        "tiny.c",
        "volatile double x = 0x1p-1022, y; int main(void) { y = x / 4; return y * 4 == x; }",
    );
    shell.prints("limpide -c tiny.c; limpide -ffast-math tiny.o; ./a.out; limpide tiny.o; ./a.out || echo kept", "kept")
}

fn foreign_bytecode_is_refused(shell: &Shell) -> Check {
    shell.write("own.c", "int puts(const char *text) { return 0; }");
    shell.succeeds("gcc -flto -c own.c; ar rc libown.a own.o; ar rcT thin.a own.o; printf 'BC\\xc0\\xde' >llvm.o")?;
    shell.fails("limpide hello.c own.o", 1, "'own.o' holds no machine code")?;
    shell.fails("limpide hello.c -L. -lown", 1, "libown.a(own.o)")?;
    shell.fails("limpide hello.c -Wl,thin.a", 1, "thin.a(own.o)")?;
    shell.fails("limpide hello.c llvm.o", 1, "LLVM's bytecode")?;
    shell.fails(
        "echo 'INPUT(own.o)' >script; limpide hello.c script",
        1,
        "own.o",
    )?;
    shell.prints(
        "test ! -e a.out; gcc -flto -ffat-lto-objects -c own.c; limpide hello.c own.o; ./a.out",
        "",
    )
}

fn running_out_of_memory_is_one_line(shell: &Shell) -> Check {
    let script = "truncate -s 900M big.c; ulimit -v 400000; limpide -c big.c 2>&1 || echo $?; test ! -e big.o";
    shell.prints(script, "limpide: error: out of memory\n1")
}

fn a_small_stack_is_enough(shell: &Shell) -> Check {
    shell.write(
        "deep.c",
        &format!("int x = {}1{};", "(".repeat(1000), ")".repeat(1000)),
    );
    shell.prints("limpide -c deep.c", "")?;
    shell.prints("ulimit -s 200; limpide -c deep.c 2>&1", "")
}

fn little_memory_means_few_threads(shell: &Shell) -> Check {
    shell.write("other.c", "int other;");
    shell.prints(
        "ulimit -v 400000; limpide -fthreads=64 -O2 hello.c other.c; ./a.out",
        "42",
    )
}

/// gcc fuses in its GNU dialects when it optimizes, and not in ISO C.
fn contraction_follows_dialect_flag_and_pragma(shell: &Shell) -> Check {
    let code = "double f(double a, double b, double c) { return a * b + c; }";
    shell.write("a.c", code);
    shell.write("off.c", &format!("#pragma STDC FP_CONTRACT OFF\n{code}"));
    shell.write(
        "a.tac",
        "function f(f64 a, f64 b) -> f64 {\n f64 c = a * b\n c = c + a\n return c\n}",
    );
    let cases = [
        ("-O2 a.c", true),
        ("-O0 a.c", false),
        ("-O2 -ffp-contract=off a.c", false),
        ("-O2 -std=c11 a.c", false),
        ("-O2 -std=c11 -ffp-contract=fast a.c", true),
        ("-O2 off.c", false),
        ("-O2 a.tac", false),
    ];
    for (arguments, is_fused) in cases {
        for target in [
            "--target=x86_64-linux-gnu -mfma",
            "--target=aarch64-linux-gnu",
        ] {
            let outcome = shell.run(&format!("limpide {target} -S -o - {arguments}"))?;
            outcome.expect_status(0)?;
            outcome.expect(
                outcome.stdout.contains("fmadd") == is_fused,
                format_args!("fused: {is_fused}"),
            )?;
        }
    }
    Ok(())
}
