//! The format of debugging information: each version and level of detail, as the tools that read it see it.

use super::objects::ROUTES;
use super::{Check, Shell, tests};
use crate::programs::{demands_all_targets, machine};

tests![
    every_version_is_well_formed,
    other_processor_is_well_formed,
    every_version_shows_the_same_values,
    strict_versions_use_nothing_later,
    levels_of_detail,
    tools_see_inlined_frames,
    blocks_without_code_hide_nothing,
    dropped_functions_leave_the_rest,
    arrays_have_their_variable_lengths,
    statics_labels_and_named_types,
    macros_have_their_places,
    assembly_has_lines_in_the_version,
    webassembly_has_lines,
];

const VERIFY: &str = "llvm-dwarfdump-22 --verify --quiet";
/// Reading the C library's own description, if that is installed, would take most of the time.
const GDB: &str = "gdb -nx -batch -iex 'set debug-file-directory absent'";

/// Has an inlined call in a loop, a split structure, a parameter that dies early, a tail call and bit-fields.
const OPTIMIZED: &str = r#"struct pair { long low, high; };
struct __attribute__((packed)) flags { char tag; int small : 3; unsigned wide : 30; } flags = {1, -2, 123456789};
_Thread_local int own = 8;
volatile int input = 3;
void stop(long value);
static inline __attribute__((always_inline)) long scaled(long amount, int factor) {
    long product = amount * factor;
    stop(product);
    return product + amount;
}
__attribute__((noinline)) long work(int count, int early) {
    struct pair sum = {early, 100};
    for (int i = 0; i < count; i++) {
        sum.low += scaled(sum.high, 7);
        sum.high += input;
    }
    return sum.low + sum.high;
}
__attribute__((noinline)) void last(int count) { stop(work(count, input)); }
int main(void) { last(input); return own - 8; }
"#;

const STOP: &str = "void stop(long value) { if (value == 1) *(volatile int *)0 = 0; }\n";

fn write_optimized(shell: &Shell) {
    shell.write("unit.c", OPTIMIZED);
    shell.write("stop.c", STOP);
}

fn is_absent(target: &str) -> bool {
    !demands_all_targets() && machine(target).obstacle().is_some()
}

/// One function is text for the assembler, and the others are encoded beside it.
const MIXED_ROUTE: &str =
    r#"sed -i 's|sum.high += input;|__asm__("/* text */"); &|' unit.c; limpide $FLAGS -c unit.c"#;

/// Builds by each route in each version. The tools complain on standard error. As with gcc, gdb minds
/// that no line includes `<stdc-predef.h>`.
fn well_formed(shell: &Shell, target: &str, versions: &str) -> Check {
    for route in [ROUTES[0], ROUTES[1], MIXED_ROUTE] {
        write_optimized(shell);
        let route = route.replace("limpide", &format!("limpide {target}"));
        let script = format!(
            "limpide {target} -c stop.c
            for version in {versions}; do
                FLAGS=\"-O2 -g3 -gdwarf-$version\"; {route}; limpide {target} unit.o stop.o
                {VERIFY} unit.o a.out; readelf -w a.out > dump
                {GDB} -iex 'set complaints 100' -readnow a.out 2>&1 | grep -v 'at zero line' >&2 || true
                readelf -wi a.out | awk '/Version:/ {{ print $2 }}'
                dwz a.out -o smaller
            done | xargs"
        );
        shell.prints(&script, versions)?;
    }
    Ok(())
}

fn every_version_is_well_formed(shell: &Shell) -> Check {
    well_formed(shell, "", "2 3 4 5")
}

fn other_processor_is_well_formed(shell: &Shell) -> Check {
    let other = if cfg!(target_arch = "aarch64") {
        "x86_64"
    } else {
        "aarch64"
    };
    if is_absent(other) {
        return Ok(());
    }
    well_formed(shell, &format!("--target={other}-linux-gnu"), "5")
}

fn every_version_shows_the_same_values(shell: &Shell) -> Check {
    shell.write(
        "commands",
        "break stop\nrun\nup\nprint amount\nprint factor\nup\nprint i\nprint sum.high\nprint flags\nprint own\n",
    );
    let expected = "100\n7\n0\n100\n{tag = 1 '\\001', small = -2, wide = 123456789}\n8";
    let builds = [
        ("-gdwarf-2", ROUTES[0]),
        ("-gdwarf-4 -ffunction-sections", ROUTES[0]),
        ("-gdwarf-4", ROUTES[1]),
        ("-g", ROUTES[0]),
        ("-g -gz", ROUTES[1]),
        ("-g", ROUTES[2]),
        ("-g", MIXED_ROUTE),
    ];
    for (flags, route) in builds {
        write_optimized(shell);
        let session = format!("{GDB} -x commands a.out | sed -n 's/^\\$[0-9]* = //p'");
        let script = format!("FLAGS='-O2 {flags}'; {route}; limpide unit.o stop.c; {session}");
        shell.prints(&script, expected)?;
    }
    Ok(())
}

fn strict_versions_use_nothing_later(shell: &Shell) -> Check {
    write_optimized(shell);
    let later = [
        ("4", "GNU|call_site|all_tail|entry_value|noreturn"),
        ("3", "GNU|stack_value|exprloc|flag_present|sec_offset"),
        ("2", "GNU|stack_value|AT_ranges|entry_pc|call_line|form_tls"),
    ];
    for (version, words) in later {
        let script = format!(
            "limpide -O2 -g3 -gdwarf-{version} -gstrict-dwarf unit.c stop.c; {VERIFY} a.out
            readelf -waio a.out > dump; grep -E '{words}' dump || true
            readelf -SW a.out | grep -o ' .debug_mac[a-z]*'"
        );
        shell.prints(&script, " .debug_macinfo")?;
    }
    Ok(())
}

fn levels_of_detail(shell: &Shell) -> Check {
    write_optimized(shell);
    let found = "readelf -wi unit.o | { grep -o -E 'inlined_sub|TAG_variable|AT_macros|decl_column' || true; } | sort -u | xargs";
    for (flags, expected) in [
        ("-g3 -g0", ""),
        ("-g1", "decl_column inlined_sub"),
        ("-ggdb1 -gno-column-info", "inlined_sub"),
        ("-g1 -g", "TAG_variable decl_column inlined_sub"),
        (
            "-g3 -gdwarf",
            "AT_macros TAG_variable decl_column inlined_sub",
        ),
    ] {
        let script =
            format!("export LC_ALL=C; limpide -O2 {flags} -D_Thread_local= -c unit.c; {found}");
        shell.prints(&script, expected)?;
    }
    shell.fails("limpide -gdwarf-6 -c unit.c", 1, "no DWARF version '6'")
}

fn tools_see_inlined_frames(shell: &Shell) -> Check {
    write_optimized(shell);
    // The last byte of the first call in `work`.
    let address = "objdump -d --disassemble=work a.out | grep -A1 -m1 '<stop>' | awk 'END { print $1 }' | tr -d :";
    for flags in ["-g", "-gdwarf-4 -g1"] {
        let script = format!(
            "limpide -O2 {flags} unit.c stop.c; set +o pipefail; at=$(printf %x $((0x$({address}) - 1)))
            addr2line -sfie a.out $at | xargs
            llvm-symbolizer-22 -se a.out 0x$at | xargs"
        );
        let expected = "scaled unit.c:8 work unit.c:14\nscaled unit.c:8:5 work unit.c:14:20";
        shell.prints(&script, expected)?;
    }
    Ok(())
}

fn blocks_without_code_hide_nothing(shell: &Shell) -> Check {
    shell.write("stop.c", STOP);
    shell.write(
        "unit.c",
        "void stop(long value);
        static inline void outer(int never) {
            int x = 5;
            { if (never) { int x = 6, y = 7; stop(x + y); } }
            stop(x);
        }
        int main(void) { outer(0); }",
    );
    let session =
        format!("{GDB} -ex 'break stop' -ex run -ex up -ex 'info locals' a.out | grep '^[xy] ='");
    let script = format!("limpide -O2 -g unit.c stop.c; {VERIFY} a.out; dwz a.out; {session}");
    shell.prints(&script, "x = 5")
}

fn dropped_functions_leave_the_rest(shell: &Shell) -> Check {
    let unused = "long unused(int n) { long sum = 0; while (n--) sum += scaled(sum, n); return sum; }\nint unread = 1;\n";
    shell.write("unit.c", &format!("{OPTIMIZED}{unused}"));
    shell.write("stop.c", STOP);
    for version in [4, 5] {
        let script = format!(
            "limpide -O2 -gdwarf-{version} -ffunction-sections -fdata-sections -Wl,--gc-sections unit.c stop.c
            nm a.out | grep -E 'unused|unread' || true
            {GDB} -ex 'break stop' -ex run -ex backtrace a.out | grep -o 'unit.c:[0-9]*' | xargs"
        );
        shell.prints(&script, "unit.c:8 unit.c:14 unit.c:19 unit.c:20")?;
    }
    Ok(())
}

fn arrays_have_their_variable_lengths(shell: &Shell) -> Check {
    shell.write("stop.c", "void stop(void *data, int n) {}\n");
    shell.write(
        "unit.c",
        "void stop(void *data, int n);
        static inline __attribute__((always_inline)) void show(long rows, long columns) {
            typedef short row[columns];
            row grid[rows];
            for (int i = 0; i < rows * columns; i++) grid[i / columns][i % columns] = i;
            row *second = grid + 1;
            stop(grid, sizeof grid);
            stop(second, grid[rows - 1][columns - 1] + (rows ^ columns ^ (long)grid));
        }
        volatile int two = 2;
        int main(void) { show(two, two + 1); }",
    );
    shell.write(
        "commands",
        "break stop\nrun\nup\nprint grid\nprint *second\nprint sizeof grid\n",
    );
    let session = format!("{GDB} -x commands a.out | sed -n 's/^\\$[0-9]* = //p'");
    let expected = "{{0, 1, 2}, {3, 4, 5}}\n{3, 4, 5}\n12";
    shell.prints(
        &format!("limpide -O2 -g unit.c stop.c; {session}"),
        expected,
    )?;
    let plain = "sed -i 's/inline __attribute__((always_inline))//' unit.c";
    shell.prints(
        &format!("{plain}; limpide -g unit.c stop.c; {session}"),
        expected,
    )
}

fn statics_labels_and_named_types(shell: &Shell) -> Check {
    shell.write("stop.c", "int far = 6; void stop(void) {}\n");
    shell.write(
        "unit.c",
        "enum { SMALL = -1, LARGE = 40 }; enum { NEVER_USED }; struct header { int size; };
        extern int far; void stop(void);
        static const double ratio = 0.75;
        static inline int count(void *data) {
            static int calls = 10;
            static _Thread_local int mine = 20;
            stop();
            return calls++ + mine++ + ((struct header *)data)->size * ratio;
        }
        int main(void) {
            int size = LARGE + far;
            if (count(&size) > 0) goto done;
            return 1;
        done:
            stop();
        }",
    );
    shell.write(
        "commands",
        "break stop\nrun\nup\nprint calls\nprint ratio\nprint (int)SMALL\nprint far\nprint sizeof(struct header)\n\
        print mine\ndelete\nbreak main:done\n",
    );
    for level in ["-O0", "-O2"] {
        let session = format!(
            "{GDB} -x commands a.out | sed -n 's/^\\$[0-9]* = //p; s/^Breakpoint 2 at.*/label/p' | xargs"
        );
        let script = format!("limpide {level} -g -c unit.c; limpide unit.o stop.c; {session}");
        shell.prints(&script, "10 0.75 -1 6 4 20 label")?;
    }
    let count = "readelf -p .debug_str unit.o | grep -c NEVER_USED || true";
    shell.prints(count, "0")?;
    shell.prints(
        &format!("limpide -g -fno-eliminate-unused-debug-types -c unit.c; {count}"),
        "1",
    )
}

fn macros_have_their_places(shell: &Shell) -> Check {
    shell.write(
        "sub/twice.h",
        "\n#define TWICE(x, ...) ((x) * 2 /* no more */ __VA_ARGS__)\n",
    );
    let source = "#include \"sub/twice.h\"\n#include <limits.h>\n#define SIZE 1\nint first(void) { return SIZE; }\n\
        #undef SIZE\n#define SIZE \\\n 2\nint main(void) { return first() - TWICE(SIZE); }\n";
    shell.write(
        "commands",
        "break first\nrun\nprint SIZE\nup\nprint TWICE(SIZE, + GIVEN)\nprint __CHAR_BIT__ + SCHAR_MAX\n\
        info macro TWICE\ninfo macro GIVEN\n",
    );
    let expected = "$1 = 1\n$2 = 9\n$3 = 135\nDefined at ./sub/twice.h:2\n  included at ./unit.c:1\n\
        #define TWICE(x, ...) ((x) * 2 __VA_ARGS__)\nDefined at ./unit.c:0\n-DGIVEN=5";
    let builds = [
        ("", ROUTES[0]),
        ("", ROUTES[1]),
        ("-gdwarf-4", ROUTES[0]),
        ("-gdwarf-3 -gstrict-dwarf", ROUTES[0]),
    ];
    for (flags, route) in builds {
        shell.write("unit.c", source);
        let session = format!(
            "{GDB} -x commands a.out | grep -E '^([$]|Defined|  incl|#def|-D)' | sed \"s|$PWD|.|\""
        );
        let script = format!("FLAGS='-g3 -DGIVEN=5 {flags}'; {route}; limpide unit.o; {session}");
        shell.prints(&script, expected)?;
    }
    Ok(())
}

fn assembly_has_lines_in_the_version(shell: &Shell) -> Check {
    shell.write(
        "code.S",
        "#define NOTHING nop\n\t.text\nstart:\n\tNOTHING\n",
    );
    let facts = "readelf -wi code.o | awk '/Version:/ { print $2 }'; addr2line -se code.o 0";
    for (flags, expected) in [("-g", "5\ncode.S:4"), ("-gdwarf-3", "3\ncode.S:4")] {
        shell.prints(&format!("limpide {flags} -c code.S; {facts}"), expected)?;
    }
    Ok(())
}

fn webassembly_has_lines(shell: &Shell) -> Check {
    if is_absent("wasm32") {
        return Ok(());
    }
    write_optimized(shell);
    // The frames at the start of the inlined call, once the linker has moved it.
    let address = "llvm-dwarfdump-22 out.wasm | grep -A4 'abstract_origin.*\"scaled\"' | grep -m1 -E '(low|entry)_pc' | grep -o '0x[0-9a-f]*'";
    for flags in ["-O2 -g", "-O2 -g3 -gdwarf-4"] {
        let compile = format!("limpide --target=wasm32-wasi {flags}");
        let script = format!(
            "{compile} -c unit.c stop.c; {compile} stop.o unit.o -o out.wasm; {VERIFY} unit.o stop.o; set +o pipefail
            llvm-symbolizer-22 --output-style=GNU -se out.wasm $({address}) | xargs"
        );
        shell.prints(&script, "scaled unit.c:7 work unit.c:14")?;
    }
    Ok(())
}
