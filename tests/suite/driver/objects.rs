//! What is in an object file: symbols, sections and debugging information, written directly or through `as`.

mod pools;
mod settings;

use super::{Check, Shell, tests};
use pools::*;
use settings::*;

tests![
    listing_and_object_agree,
    text_holds_no_data,
    constants_avoid_a_variables_section,
    jump_tables_go_with_their_functions,
    debugger_sees_variables_and_scopes,
    debugger_sees_optimized_frames,
    debugger_steps_over_computed_goto,
    backtrace_crosses_our_frames,
    thread_local_models,
    objects_are_reproducible,
    stack_cannot_jump_its_guard,
    indirect_branches_land_on_pads,
    thunks_replace_indirect_branches,
    calls_avoid_the_linkage_table,
    cleanups_run_however_linked,
    unwind_tables_are_optional,
    entries_are_aligned_and_patchable,
    callee_saves_every_register,
];

const DEBUGGED: &str = r#"typedef struct node { int value; unsigned flag : 3; struct node *next; } node;
enum colour { RED, GREEN };
static double scale[2] = {1.5, 2.5};
int walk(node *list, enum colour colour) {
    int total = 0;
    static char calls = 'x';
    for (node *at = list; at; at = at->next) {
        int total = at->value * scale[colour];
        calls += total;
    }
    return total;
}
int main(void) {
    node last = {4, 5, 0};
    return walk(&last, GREEN);
}
"#;

/// The three ways to an object: encoded, printed, and encoded but listed beside inline assembly.
pub const ROUTES: [&str; 3] = [
    "limpide $FLAGS -c unit.c",
    "limpide $FLAGS -S unit.c; limpide -c unit.s",
    r#"echo '__asm__(".text");' >> unit.c; limpide $FLAGS -c unit.c"#,
];

fn listing_and_object_agree(shell: &Shell) -> Check {
    let source = r#"
        extern int far, unused __attribute__((visibility("hidden")));
        int common, one = 1; static int zeros[9];
        const char text[] = "a\"b"; int *const pointer = &far;
        _Thread_local int own = 2;
        __attribute__((weak, visibility("protected"))) int weak(void) { return zeros[one]++ + own; }
        int other(void) __attribute__((alias("weak")));
        __attribute__((section("special"))) int placed(void) { return far; }
        int odd __asm__("odd name") = 3;"#;
    let symbols = "readelf -sW unit.o | awk '$4 ~ /FUNC|OBJECT|TLS|NOTYPE/ && $8 ~ /^[a-z]/ { print $8, $4, $5, $6 }'";
    let expected = "common OBJECT GLOBAL DEFAULT\nfar NOTYPE GLOBAL DEFAULT\nodd OBJECT GLOBAL DEFAULT\n\
        one OBJECT GLOBAL DEFAULT\nother FUNC GLOBAL DEFAULT\nown TLS GLOBAL DEFAULT\nplaced FUNC GLOBAL DEFAULT\n\
        pointer OBJECT GLOBAL DEFAULT\ntext OBJECT GLOBAL DEFAULT\nweak FUNC WEAK PROTECTED\nzeros OBJECT LOCAL DEFAULT";
    for route in ROUTES {
        shell.write("unit.c", source);
        shell.prints(
            &format!("FLAGS=-fcommon; {route}; {symbols} | sort"),
            expected,
        )?;
    }
    Ok(())
}

fn debug(shell: &Shell, flags: &str, commands: &str, expected: &[&str]) -> Check {
    for route in ROUTES {
        shell.write("unit.c", DEBUGGED);
        shell.write("commands", commands);
        let outcome = shell.run(&format!(
            "FLAGS='{flags}'; {route}; limpide unit.o; gdb -nx -batch -x commands a.out"
        ))?;
        for text in expected {
            outcome.expect(outcome.stdout.contains(text), format_args!("{text:?}"))?;
        }
    }
    Ok(())
}

fn debugger_sees_variables_and_scopes(shell: &Shell) -> Check {
    let commands = "break walk\nrun\nbreak 9\ncontinue\nprint total\nprint *at\nprint scale\nprint calls\n\
        break 11\ncontinue\nprint total\nup\nprint last.flag\nwhatis last\n";
    let expected = [
        "colour=GREEN) at unit.c:5",
        "$1 = 10",
        "$2 = {value = 4, flag = 5, next = 0x0}",
        "$3 = {1.5, 2.5}",
        "$4 = 120 'x'",
        "$5 = 0",
        "in main () at unit.c:15",
        "$6 = 5",
        "type = node",
    ];
    debug(shell, "-g", commands, &expected)
}

fn debugger_sees_optimized_frames(shell: &Shell) -> Check {
    let commands = "set backtrace past-main\nbreak walk\nrun\nbacktrace\n";
    debug(
        shell,
        "-g -O2 -fPIC",
        commands,
        &["#0  walk (list=", "_start"],
    )
}

fn debugger_steps_over_computed_goto(shell: &Shell) -> Check {
    shell.write(
        "jump.c",
        "int main(void) {\n void *next = &&done;\n goto *next;\n return 1;\n done: return 0;\n}\n",
    );
    let steps = "gdb -nx -batch -ex 'break main' -ex run -ex next -ex next a.out 2>&1 | grep -oE '^[0-9]+' | xargs";
    shell.prints(&format!("limpide -g jump.c; {steps}"), "2 3 5")
}

fn backtrace_crosses_our_frames(shell: &Shell) -> Check {
    shell.write(
        "depth.c",
        "#include <execinfo.h>\n
        int dive(int n) { void *frames[64]; volatile char room[n + 1]; room[0] = 0;
            return (n ? dive(n - 1) : backtrace(frames, 64)) + room[0]; }
        int main(void) { return dive(7) - dive(2); }",
    );
    shell.prints(
        "for level in -O0 -O2; do limpide -fPIC $level depth.c; ./a.out || echo $?; done",
        "5\n5",
    )
}

fn thread_local_models(shell: &Shell) -> Check {
    shell.write(
        "count.c",
        "_Thread_local int count = 4; static _Thread_local int step = 2; void next(void) { count += step++; }",
    );
    shell.write(
        "main.c",
        "extern _Thread_local int count; void next(void); int main(void) { next(); next(); return count; }",
    );
    for model in ["global-dynamic", "initial-exec"] {
        let library = format!("limpide -fPIC -ftls-model={model} -shared count.c -o libcount.so");
        shell.prints(
            &format!("{library}; limpide main.c $PWD/libcount.so; ./a.out || echo $?"),
            "9",
        )?;
    }
    shell.prints("limpide -static main.c count.c; ./a.out || echo $?", "9")
}

fn objects_are_reproducible(shell: &Shell) -> Check {
    shell.write("one/unit.c", DEBUGGED);
    shell.write("other/unit.c", DEBUGGED);
    let build =
        "for d in one other; do (cd $d; limpide -g -ffile-prefix-map=$PWD=. -c $PWD/unit.c); done";
    shell.succeeds(&format!("{build}; cmp one/unit.o other/unit.o"))
}

fn stack_cannot_jump_its_guard(shell: &Shell) -> Check {
    // The thread's stack lies above one guard page, and that above memory where a large frame could land unnoticed.
    let source = r#"#include <pthread.h>
        #include <sys/mman.h>
        enum { PAGE = 4096, STACK = 32 * PAGE };
        void *fixed(void *unused) { volatile char room[48 * PAGE + 100]; room[0] = 1; return unused; }
        void *dynamic(void *size) { volatile char room[(long)size]; room[0] = 1; return 0; }
        int main(int argc, char **argv) {
            fixed(0), dynamic((void *)(48L * PAGE));
            char *memory = mmap(0, 2 * STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            mprotect(memory + STACK - PAGE, PAGE, PROT_NONE);
            pthread_attr_t attributes; pthread_t thread;
            pthread_attr_init(&attributes), pthread_attr_setstack(&attributes, memory + STACK, STACK);
            if (argc > 1) pthread_create(&thread, &attributes, *argv[1] == 'f' ? fixed : dynamic, (void *)(48L * PAGE));
            return argc > 1 ? pthread_join(thread, 0) : 0;
        }"#;
    let statuses = "limpide unit.o; ulimit -c 0; for how in '' f d; do ./a.out $how && echo 0 || echo $?; done 2>/dev/null";
    shell.write("unit.c", source);
    shell.prints(&format!("limpide -c unit.c; {statuses}"), "0\n0\n0")?;
    for (level, route) in ["-O0", "-O2"]
        .into_iter()
        .flat_map(|level| [(level, ROUTES[0]), (level, ROUTES[1])])
    {
        let flags = format!("{level} -fstack-clash-protection");
        shell.prints(
            &format!("FLAGS='{flags}'; {route}; {statuses}"),
            "0\n139\n139",
        )?;
    }
    Ok(())
}

fn indirect_branches_land_on_pads(shell: &Shell) -> Check {
    let source = "#include <setjmp.h>
        jmp_buf place; int getpid(void), getppid(void), getuid(void), getgid(void), geteuid(void);
        int main(int n, char **argv) {
            void *volatile target = &&done;
            switch (n) { case 0: getpid(); case 1: getppid(); case 2: getuid(); case 3: getgid(); case 4: geteuid(); }
            if (!setjmp(place)) goto *target;
            done: return 0;
        }";
    let marks = "objdump -d unit.o | grep -oE 'endbr64|notrack' | sort | xargs; readelf -n unit.o | grep -o 'IBT.*'";
    for (level, route) in ["-O0", "-O2"]
        .into_iter()
        .flat_map(|level| ROUTES.map(|route| (level, route)))
    {
        shell.write("unit.c", source);
        let script =
            format!("FLAGS='{level} -fcf-protection'; {route}; limpide unit.o; ./a.out; {marks}");
        shell.prints(&script, "endbr64 endbr64 endbr64 notrack\nIBT, SHSTK")?;
    }
    Ok(())
}
