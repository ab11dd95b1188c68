//! `-flto`: what a link merges, and what it must leave as the linker would have had it.

use super::{Check, Shell, tests};

tests![
    every_kind_of_link_merges,
    constants_and_dead_code_cross_files,
    symbols_resolve_as_in_the_linker,
    constructors_keep_their_order,
    archives_load_the_same_members,
    the_linker_s_names_stay,
    libraries_reach_the_program,
    assembly_keeps_its_symbols,
    functions_keep_their_settings,
    fixed_registers_and_canaries_stay_as_in_their_units,
    changed_objects_link_as_machine_code,
    units_of_another_version_are_not_merged,
    diagnostics_come_once,
    a_debugger_sees_both_files,
    sanitizers_and_coverage_survive,
    a_profile_promotes_a_call_across_files,
    large_programs_merge_in_groups,
    contraction_matters_only_to_floats,
    the_linker_s_reports_are_of_the_user_s_link,
    threads_change_no_byte,
];

/// `merged` is a link that must not fall back on the machine code. `defined` lists some of a program's symbols.
const HELPERS: &str = r#"
merged() { limpide -v -fverify -O2 -flto "$@" 2> log; grep -q merged-0.o log && ! grep -A3 note: log >&2; }
defined() { nm --defined-only a.out | awk '{ print $3 }' | { grep -xE "$1" || true; } | sort | xargs; }
"#;

fn prints(shell: &Shell, script: &str, expected: &str) -> Check {
    shell.prints(&format!("{HELPERS}{script}"), expected)
}

/// A program that prints 42.
fn write_two_files(shell: &Shell) {
    shell.write(
        "scale.c",
        "static volatile int factor = 6;\nint scale(int value) {\n    return value * factor;\n}\n",
    );
    shell.write(
        "main.c",
        "int scale(int), printf(const char *, ...);\nstatic volatile int factor = 7;\n\
         int main(void) {\n    printf(\"%d\\n\", scale(factor));\n}\n",
    );
}

fn every_kind_of_link_merges(shell: &Shell) -> Check {
    write_two_files(shell);
    for flags in [
        "-static",
        "-fno-pie -no-pie",
        "-fPIC",
        "-s -Wl,-Map,map -Wl,--gc-sections -ffunction-sections",
        "-g3 -gz",
        "-flto=auto -fstack-protector-all",
    ] {
        let script = format!("merged {flags} main.c scale.c; ./a.out; defined scale 2> log");
        prints(shell, &script, "42")?;
    }
    let compile = "limpide -O2 -flto -c main.c scale.c";
    for (link, left) in [("", ""), ("-fno-lto", "\nscale"), ("-rdynamic", "\nscale")] {
        let script = format!("{compile}; limpide {link} main.o scale.o; ./a.out; defined scale");
        prints(shell, &script, &format!("42{left}"))?;
    }
    Ok(())
}

fn constants_and_dead_code_cross_files(shell: &Shell) -> Check {
    shell.write(
        "a.c",
        "int is_tracing, limit = 4; extern void *stderr; int fflush(void *); void trace(void) { fflush(stderr); }
         __attribute__((used)) int kept = 1; __attribute__((externally_visible)) int shown = 2;",
    );
    shell.write(
        "b.c",
        "extern int is_tracing, limit; void trace(void);
         int main(void) { if (is_tracing) trace(); return limit - 4; }",
    );
    let script = "merged a.c b.c -Wl,-z,now; ./a.out; defined 'is_tracing|limit|trace|kept|shown'";
    prints(shell, script, "kept shown")
}

fn symbols_resolve_as_in_the_linker(shell: &Shell) -> Check {
    shell.write(
        "a.c",
        "__attribute__((weak)) int choice(void) { return 1; }
         int first_choice(void) __attribute__((alias(\"choice\")));
         __attribute__((weak)) int tie(void) { return 3; }
         __attribute__((weak)) int outside(void) { return 0; }
         char shared[1]; _Thread_local int own = 5;
         static int hidden(void) { return 6; }
         static void *resolve(void) { return hidden; }
         int indirect(void) __attribute__((ifunc(\"resolve\")));
         int twice(void) { return 7; }
         int mismatched(int n) { return 8; }",
    );
    shell.write(
        "b.c",
        "int choice(void) { return 2; }
         __attribute__((weak)) int tie(void) { return 0; }
         __attribute__((weak)) int absent(void);
         char shared[64]; extern _Thread_local int own;
         static __attribute__((noinline)) int hidden(int n) { return n + own; }
         inline int twice(void) { return 7; }
         int first_choice(void), outside(void), indirect(void), mismatched(), printf(const char *, ...);
         int main(void) {
             for (volatile int i = 0; i < 64; i++) shared[i] = 4;
             printf(\"%d %d %d %d %d \", first_choice(), choice(), tie(), shared[63], hidden(0));
             printf(\"%d %d %d %d %d\\n\", indirect(), twice(), mismatched(), outside(), !absent);
         }",
    );
    shell.write("c.c", "int outside(void) { return 9; }");
    let script = "limpide -c c.c; merged -w -fcommon a.c b.c c.o; ./a.out";
    prints(shell, script, "1 2 3 4 5 6 7 8 9 1")?;
    shell.fails(
        "limpide -O2 -flto hello.c c.c c.c",
        1,
        "multiple definition",
    )
}

fn constructors_keep_their_order(shell: &Shell) -> Check {
    shell.write(
        "unit.c",
        "__attribute__((constructor)) static void start(void) { __builtin_printf(\"%d\", N); }",
    );
    let script = "for n in 1 2 4; do limpide -O2 -flto -DN=$n -c unit.c -o $n.o; done
        limpide -DN=3 -c unit.c -o 3.o; merged 1.o 2.o 3.o 4.o hello.c; ./a.out";
    prints(shell, script, "123442")?;
    shell.write(
        "listed.c",
        r#"static void start(void) { __builtin_printf("+"); }
           __attribute__((section(".init_array"), used)) static void (*entry)(void) = start;"#,
    );
    prints(shell, "merged 1.o listed.c 2.o hello.c; ./a.out", "1+242")
}

fn archives_load_the_same_members(shell: &Shell) -> Check {
    write_two_files(shell);
    shell.write(
        "plugin.c",
        "void anchor(void) {} __attribute__((constructor)) static void start(void) { __builtin_printf(\"+\"); }",
    );
    shell.write("dead.c", "void anchor(void); void dead(void) { anchor(); }");
    shell.succeeds(
        "limpide -O2 -flto -c main.c scale.c dead.c; limpide -c plugin.c
         ar rcs libfat.a plugin.o scale.o; ar rcsT libthin.a plugin.o scale.o
         mkdir x y; cp scale.o x/same.o; cp plugin.o y/same.o; ar qcs libsame.a x/same.o y/same.o",
    )?;
    for library in ["-lfat", "-lthin", "libsame.a"] {
        let whole = format!("-Wl,--whole-archive {library} -Wl,--no-whole-archive");
        for inputs in [format!("dead.o {library}"), whole] {
            let script = format!("merged -L. main.o {inputs}; ./a.out; defined 'scale|dead'");
            prints(shell, &script, "+42")?;
        }
        prints(
            shell,
            &format!("merged -L. main.o {library}; ./a.out"),
            "42",
        )?;
    }
    Ok(())
}

fn the_linker_s_names_stay(shell: &Shell) -> Check {
    write_two_files(shell);
    shell.write(
        "more.c",
        "int __real_scale(int); int __wrap_scale(int n) { return __real_scale(n) + 1; }",
    );
    let wrap = "merged main.c scale.c more.c -Wl,--wrap=scale; ./a.out";
    prints(shell, wrap, "43")?;

    shell.write(
        "more.c",
        "int one(int n) { return 1; } int two, three, four;",
    );
    shell.write("names.ld", "EXTERN(three)");
    let named = "merged main.c scale.c more.c -Wl,--defsym=scale=one -u two names.ld
        ./a.out; defined 'two|three|four'";
    prints(shell, named, "1\nthree two")?;

    shell.write("exports", "{ global: one; local: *; };");
    let library = "merged -shared -fPIC more.c scale.c -Wl,--version-script,exports";
    prints(shell, &format!("{library}; defined 'one|scale'"), "one")
}

fn libraries_reach_the_program(shell: &Shell) -> Check {
    shell.write(
        "heap.c",
        "int calls; static _Alignas(16) char room[1 << 16];
         void *malloc(unsigned long size) { return room + 8192 * calls++; }
         void free(void *block) {}",
    );
    shell.write(
        "main.c",
        "extern int calls; char *strdup(const char *); char *volatile copy;
         int main(void) { copy = strdup(\"text\"); return calls != 1; }",
    );
    prints(
        shell,
        "merged main.c heap.c; ./a.out; defined 'malloc'",
        "malloc",
    )?;
    // Only that link needed a trial.
    let trials = "grep -c /trial log; merged hello.c -lm; grep -c /trial log || true";
    prints(shell, trials, "1\n0")
}

fn assembly_keeps_its_symbols(shell: &Shell) -> Check {
    shell.write("a.c", "int first = 1, second = 2, third = 3;");
    shell.write(
        "b.c",
        r#"asm(".pushsection .data; .globl outer; outer: .quad first; .popsection");"#,
    );
    shell.write(
        "c.c",
        r#"extern int *outer, *inner;
           int main(void) {
               asm(".pushsection .data; .globl inner; inner: .quad second; .popsection");
               __builtin_printf("%d %d\n", *outer, *inner);
           }"#,
    );
    prints(shell, "merged a.c b.c c.c; ./a.out; defined third", "1 2")
}

fn functions_keep_their_settings(shell: &Shell) -> Check {
    shell.write("wraps.c", "int grows(int n) { return n + 1 > n; }");
    shell.write(
        "guarded.c",
        "int fill(int n) { volatile char text[32]; text[n] = 1; return text[n]; }",
    );
    shell.write(
        "main.c",
        "int grows(int), fill(int);
         int main(int count, char **words) { __builtin_printf(\"%d %d\\n\", grows(2147483646 + count), fill(count)); }",
    );
    let script = "limpide -O2 -flto -fwrapv -c wraps.c; limpide -O2 -flto -fstack-protector-strong -c guarded.c
        merged guarded.o wraps.o main.c; ./a.out; nm a.out | grep -c __stack_chk_fail; defined 'grows|fill'";
    prints(shell, script, "0 1\n1\nfill")
}

fn fixed_registers_and_canaries_stay_as_in_their_units(shell: &Shell) -> Check {
    if !cfg!(target_arch = "x86_64") {
        return Ok(());
    }
    shell.write(
        "main.c",
        r#"register long top asm("r14"); void helper(void); int guarded(void);
        __attribute__((noipa)) void use(char *text) { *text = 0; }
        int main(void) { long saved = top; top = 42; helper(); long seen = top; top = saved; return seen + guarded(); }"#,
    );
    shell.write(
        "helper.c",
        r#"void helper(void) { asm volatile("xorl %%r14d, %%r14d" ::: "r14"); }"#,
    );
    shell.write(
        "guarded.c",
        "void use(char *); int guarded(void) { char text[64]; use(text); return *text; }",
    );
    shell.prints(
        "limpide -O2 -flto main.c helper.c guarded.c; ./a.out || echo $?",
        "42",
    )?;
    shell.prints(
        "limpide -O2 -flto -c main.c helper.c
        limpide -O2 -flto -c guarded.c -fstack-protector -mstack-protector-guard-symbol=own_guard
        limpide -O2 -flto main.o helper.o guarded.o -Wl,--defsym=own_guard=40 -no-pie -Wl,--emit-relocs
        objdump -dr a.out | grep -c 'R_X86.*own_guard'",
        "2",
    )
}

fn changed_objects_link_as_machine_code(shell: &Shell) -> Check {
    write_two_files(shell);
    // Adds one to a byte of the stored unit.
    let damage = r"at=$(($(stat -c %s scale.o) - 40))
        dd if=scale.o bs=1 skip=$at count=1 2> log | tr '\000-\377' '\001-\377\000' > byte
        dd if=byte of=scale.o bs=1 seek=$at conv=notrunc 2> log";
    for change in [
        damage,
        "objcopy --weaken scale.o",
        "limpide -r scale.o -o part.o; mv part.o scale.o",
    ] {
        let script = format!(
            "limpide -O2 -flto -c scale.c; {change}; merged main.c scale.o; ./a.out; defined scale
             readelf -S a.out | grep -c limpide || true"
        );
        prints(shell, &script, "42\nscale\n0")?;
    }
    Ok(())
}

fn units_of_another_version_are_not_merged(shell: &Shell) -> Check {
    write_two_files(shell);
    // The trailer of gzip starts with the same checksum, so only the version is wrong.
    let script = r#"limpide -O2 -flto -c scale.c
        for change in '' 's/limpide IR ./limpide IR z/'; do
            head -c -4 scale.o | sed "$change" > body; gzip -c body | tail -c 8 > trailer
            head -c 4 trailer | cat body - > signed.o
            merged main.c signed.o; echo $(./a.out) $(defined scale)
        done"#;
    prints(shell, script, "42\n42 scale")
}

fn diagnostics_come_once(shell: &Shell) -> Check {
    shell.write(
        "a.c",
        r#"__attribute__((warning("too old"))) void old(void);
           int main(void) { asm(".warning \"odd\""); old(); }"#,
    );
    shell.write("b.c", "void old(void) {}");
    let count = "grep -c \"call to 'old'\" log; grep -c 'Warning: odd' log";
    shell.prints(
        &format!("limpide -O2 -flto a.c b.c 2> log; {count}"),
        "1\n1",
    )?;
    shell.prints(
        "! limpide -w -O2 -flto a.c 2> log; grep -c 'undefined reference' log",
        "1",
    )
}

fn a_debugger_sees_both_files(shell: &Shell) -> Check {
    write_two_files(shell);
    let script = r#"mkdir far; mv scale.c far; (cd far; limpide -O2 -g -flto -c scale.c)
        merged -g main.c far/scale.o; defined scale
        gdb -nx -batch -ex 'break scale.c:3' -ex run -ex backtrace -ex 'print factor' -ex up -ex 'print factor' a.out > said 2>&1
        sed -n 's/^#. .*\(scale\|main\) (.*) at .*\(scale.c:3\|main.c:4\)$/\1 \2/p; s/^[$]. = //p' said
        grep -c 'return value' said"#;
    prints(
        shell,
        script,
        "\nscale scale.c:3\nmain main.c:4\n6\nmain main.c:4\n7\n1",
    )
}

fn sanitizers_and_coverage_survive(shell: &Shell) -> Check {
    shell.write(
        "table.c",
        "int table[4] = {1};\nint get(int *p, int n) { return p[n] + 2147483647; }",
    );
    shell.write(
        "use.c",
        "extern int table[]; int get(int *, int);\nint main(int n, char **words) { table[1] = n; return !get(table, 4 * (n - 1)); }",
    );
    let address = "merged -g -fsanitize=address use.c table.c; ! ./a.out x 2> said
        grep -c \"global variable 'table' defined in 'table.c:1:5'\" said";
    prints(shell, address, "1")?;
    let undefined = "merged -fsanitize=undefined use.c table.c; ./a.out 2>&1 | cut -d: -f1,2,5";
    prints(shell, undefined, "table.c:2: signed integer overflow")?;
    let coverage =
        "limpide -O2 -flto --coverage -fwrapv -c use.c table.c; merged --coverage use.o table.o
        ./a.out; ./a.out; gcov -t table.c | awk '/int get/ { print $1 }'";
    prints(shell, coverage, "2:")
}

fn a_profile_promotes_a_call_across_files(shell: &Shell) -> Check {
    shell.write("step.c", "int step(int n) { return n * 3 + 987654321; }");
    shell.write(
        "main.c",
        "int step(int), (*volatile action)(int) = step;
         int main(void) { long sum = 0; for (int i = 0; i < 100000; i++) sum += action(i); __builtin_printf(\"%ld\\n\", sum); }",
    );
    let script = "for use in generate use; do
            limpide -O2 -flto -fprofile-$use -c main.c step.c; merged -fprofile-$use main.o step.o; ./a.out
        done
        objdump --disassemble=main a.out | grep -qiE '3ade68b1|0x68b1'";
    prints(shell, script, "98780431950000\n98780431950000")
}

fn large_programs_merge_in_groups(shell: &Shell) -> Check {
    write_two_files(shell);
    shell.write(
        "more.c",
        "int scale(int); int unused(void) { return scale(1); }",
    );
    // The room is that of the first two units, so the third starts a group, and `scale` must stay for it.
    let script = r#"limpide -O2 -flto -c main.c scale.c more.c
        stored() { size -A $1 | awk '$1 == ".limpide.ir" { print $2 }'; }
        for room in 1 $(($(stored main.o) + $(stored scale.o))) 100000; do
            merged --param lto-group-bytes=$room main.o scale.o more.o
            echo $(./a.out) $(grep -o 'merged-..o' log | sort -u | wc -l) $(defined 'scale|unused')
        done"#;
    prints(shell, script, "42 3 scale\n42 2 scale\n42 1")
}

/// `-std=c11` forbids fusing products and sums, and `-std=gnu11` allows it.
fn contraction_matters_only_to_floats(shell: &Shell) -> Check {
    shell.write(
        "strict.c",
        "int next(int n) { return n + 1; } double unfused(double x) { return x * x + 1; }",
    );
    shell.write(
        "main.c",
        "int next(int); double unfused(double);
         int main(int n, char **words) { return next(n) + unfused(n) * n + n != 5; }",
    );
    let script = "limpide -O2 -flto -std=c11 -c strict.c; merged strict.o main.c; ./a.out; defined 'next|unfused'";
    prints(shell, script, "unfused")?;
    let fused = "--target=aarch64-linux-gnu -O2 -S -o - -xc - | grep -c fmadd";
    let caller = r#"__attribute__((optimize("fp-contract=off"))) static int next(int n) { return n + 1; }
        double f(int n, double x) { return next(n) * x + x; }"#;
    shell.prints(&format!("echo '{caller}' | limpide {fused}"), "1")
}

fn the_linker_s_reports_are_of_the_user_s_link(shell: &Shell) -> Check {
    write_two_files(shell);
    let script = "limpide -O2 -flto -c scale.c
        for flag in -flto -fno-lto; do
            limpide -O2 $flag main.c scale.o -Wl,--dependency-file=rules -o app
            grep -v ' /\\|^/' rules | tr -d '\\\\' | xargs; grep -c limpide- rules || true
        done
        merged main.c scale.o -Wl,--cref,--print-memory-usage > report; ./a.out; defined scale
        grep -cE 'Cross Reference|Memory region' report";
    let rules = "app: scale.o scale.o:\n0";
    prints(shell, script, &format!("{rules}\n{rules}\n42\n\n2"))
}

fn threads_change_no_byte(shell: &Shell) -> Check {
    let mut texts = [String::new(), "int f0(int n) { return n; }\n".to_owned()];
    for index in 1..150 {
        let before = index - 1;
        let body = "n = (n ^ n >> 3) * 5 + 1; ".repeat(12);
        texts[index % 2] += &format!(
            "int f{before}(int); int f{index}(int n) {{ {body} return f{before}(n) + f{before}(-n); }}\n"
        );
    }
    shell.write("a.c", &texts[0]);
    shell.write("b.c", &texts[1]);
    shell.write(
        "c.c",
        "int f149(int); int main(int n, char **words) { return f149(n); }",
    );
    let script = "limpide -O2 -flto -c a.c b.c c.c
        for n in 1 4; do limpide -fthreads=$n a.o b.o c.o -o $n; done; cmp 1 4; nm 1 | grep -c ' T f[0-9]' || true";
    shell.prints(script, "0")
}
