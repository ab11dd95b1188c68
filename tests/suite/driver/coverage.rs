//! Coverage, profiling and the sizes of frames, as gcov, gprof and a program's hooks see them.

use super::{Check, Shell, tests};

tests![
    line_counts_are_those_of_the_source,
    branches_and_calls_are_counted,
    counts_survive_fork_and_threads,
    counts_of_another_build_are_not_merged,
    companion_files_are_named_as_by_gcc,
    coverage_works_on_the_other_processor,
    hooks_can_be_left_out,
    views_show_the_call_of_the_profiler,
    stack_usage_is_reported,
    large_frames_are_warned_of,
    instrumentation_is_refused_where_no_tool_reads_it,
];

/// Each line that has code ends with how often it runs.
const COUNTED: &str = r#"#include <setjmp.h>
#include <stdlib.h>
static jmp_buf back;
static void leave(int n) {           // 4
    if (n > 1)                       // 4
        longjmp(back, 1);            // 2
}                                    // 2
static int twice(int n) { return 2 * n; } // 4
int pick(int a, int b) {             // 4
    int x = a ? 1 : b ? 2 : 3;       // 4
    x += abs(x +                     // 4
             twice(a));              // 4
    switch (b) {                     // 4
    case 0:                          // 2
        break;                       // 2
    case 1:                          // 0
        return 0;                    // 0
    }
    for (int i = 0; i < 3; i++) {    // 16
        if (i == 1)                  // 12
            continue;                // 4
    }
    for (x = 0; x < 2; x++) a++;     // 12
again:                               // 12
    if (x-- > 0)                     // 12
        goto again;                  // 8
    return x;                        // 4
}
int main(void) {                     // 1
    for (volatile int i = 0; i < 4; i++) { // 5
        pick(i & 1, i & 2);          // 4
        if (setjmp(back) == 0)       // 4
            leave(i);                // 4
    }
    exit(0);                         // 1
}
"#;

/// Prints each line of `a.c` whose count is not the one in its comment, and then the number of lines.
const COMPARE: &str = r#"awk -F: '$2 > 0 {
    wanted = match($0, /\/\/ [0-9]+$/) ? substr($0, RSTART + 3) : "-"
    gsub(/[ *]/, "", $1); sub(/#####/, "0", $1)
    if ($1 != wanted) print; lines++
} END { print lines }'"#;

fn line_counts_are_those_of_the_source(shell: &Shell) -> Check {
    shell.write("a.c", COUNTED);
    for flags in ["-O0", "-O0 -g", "-O2 -g", "-O3 -fprofile-update=atomic"] {
        let build = format!("rm -f a.gcda; limpide -fverify --coverage {flags} a.c -o a; ./a");
        shell.prints(&format!("{build}; gcov -t a.c | {COMPARE}"), "36")?;
    }
    shell.write("b.c", "static void idle(void) {}\nint main(void) {}\n");
    shell.prints(
        "limpide --coverage b.c -o b; ./b; gcov -t b.c | grep -c '####.*idle'",
        "1",
    )
}

fn branches_and_calls_are_counted(shell: &Shell) -> Check {
    shell.write("a.c", COUNTED);
    shell.prints(
        "limpide --coverage a.c -o a; ./a; gcov -b -c -t a.c | grep -A6 '^function leave' | grep -v :",
        "function leave called 4 returned 50% blocks executed 100%\n\
         branch  0 taken 2 (fallthrough)\nbranch  1 taken 2\ncall    0 returned 0",
    )
}

fn counts_survive_fork_and_threads(shell: &Shell) -> Check {
    shell.write(
        "a.c",
        "#include <pthread.h>\n#include <sys/wait.h>\n#include <unistd.h>
        static void *work(void *unused) {                         // 2
            for (volatile int i = 0; i < 500000; i++);            // 1000002
            return unused;                                        // 2
        }
        int main(void) {                                          // 1
            pthread_t other;
            pthread_create(&other, 0, work, 0);                   // 1
            pthread_join(other, work(0));                         // 1
            if (fork() == 0)                                      // 1
                execl(\"/bin/true\", \"true\", (char *)0);        // 1
            return wait(0) < 0;                                   // 1
        }\n",
    );
    let build = "limpide --coverage -pthread -fno-builtin a.c -o a; ./a";
    shell.prints(&format!("{build}; gcov -t a.c | {COMPARE}"), "15")
}

fn counts_of_another_build_are_not_merged(shell: &Shell) -> Check {
    shell.prints(
        "limpide --coverage hello.c -o hello; cp hello.gcno first; ./hello
         limpide --coverage hello.c -o hello; cmp hello.gcno first; ./hello
         gcov -t hello.c | grep -c '^ *2:.*main'
         sed -i '1i\\\\' hello.c; limpide --coverage hello.c -o hello; ./hello 2>messages
         gcov -t hello.c | grep -c '^ *1:.*main'",
        "42\n42\n1\n42\n1",
    )
}

fn companion_files_are_named_as_by_gcc(shell: &Shell) -> Check {
    shell.prints(
        "mkdir out; limpide -ftest-coverage hello.c; limpide -fstack-usage hello.c -o out/hello
         limpide --coverage -c hello.c -o out/x.y.o; limpide -fstack-usage -c hello.c -o /dev/null
         limpide -fprofile-arcs -fprofile-dir=counts hello.c -o out/p; out/p
         find . -name '*.su' -o -name '*.gc*' | sed 's/#.*#out#/#/' | LC_ALL=C sort",
        "42\n./a-hello.gcno\n./counts/#p-hello.gcda\n./hello.su\n./out/hello.su\n./out/x.y.gcno",
    )
}

fn coverage_works_on_the_other_processor(shell: &Shell) -> Check {
    if std::env::var_os("LIMPIDE_TEST_ALL_TARGETS").is_none() || !cfg!(target_arch = "x86_64") {
        return Ok(());
    }
    shell.write("a.c", COUNTED);
    let run = "limpide --target=aarch64-linux-gnu -static --coverage -pg a.c -o a; qemu-aarch64 a";
    shell.prints(
        &format!(
            "{run}; aarch64-linux-gnu-gcov -t a.c | {COMPARE}
             aarch64-linux-gnu-gprof -b -p a gmon.out | awk '$NF == \"pick\" {{ print $4 }}'"
        ),
        "36\n4",
    )
}

fn hooks_can_be_left_out(shell: &Shell) -> Check {
    shell.write("part.h", "static int from_header(void) { return 0; }\n");
    shell.write(
        "a.c",
        r#"#include <stdio.h>
        #include "part.h"
        #define QUIET __attribute__((no_instrument_function))
        QUIET void __cyg_profile_func_enter(void *function, void *caller) { putchar('('); }
        QUIET void __cyg_profile_func_exit(void *function, void *caller) { putchar(')'); }
        static inline __attribute__((always_inline, const)) int inlined(void) { return 0; }
        static int by_name(void) { return 0; }
        int main(void) { return inlined() + inlined() + by_name() + from_header(); }"#,
    );
    shell.prints(
        "limpide run -O2 -finstrument-functions a.c; echo
         limpide run -finstrument-functions{,-exclude-function-list=x\\,y_n,-exclude-file-list=part} a.c",
        "(()()()())\n(()())",
    )
}

fn views_show_the_call_of_the_profiler(shell: &Shell) -> Check {
    shell.prints("limpide show asm -O2 -pg hello.c | grep -c mcount", "1")
}

const FRAMES: &str = "void use(char *);
int leaf(int n) { return n; }
void large(void) { char bytes[1000]; use(bytes); }
void varying(int n) { char bytes[n]; use(bytes); }
";

fn stack_usage_is_reported(shell: &Shell) -> Check {
    shell.write("a.c", FRAMES);
    for flags in ["-O0", "-O2", "--target=aarch64-linux-gnu -O2"] {
        shell.prints(
            &format!(
                "limpide {flags} -fstack-usage -c a.c; awk '{{ print $1, int($2 / 100), $3 }}' a.su"
            ),
            "a.c:2:5:leaf 0 static\na.c:3:6:large 10 static\na.c:4:6:varying 0 dynamic",
        )?;
    }
    Ok(())
}

fn large_frames_are_warned_of(shell: &Shell) -> Check {
    shell.write("a.c", FRAMES);
    for flags in ["-O0", "-O2", "--target=aarch64-linux-gnu"] {
        let warned = |flag: &str| {
            format!("limpide {flags} {flag} -c a.c 2>&1 | grep warning | cut -d\\' -f2 | xargs")
        };
        shell.prints(&warned("-Wframe-larger-than=512"), "large")?;
        shell.prints(&warned("-Wstack-usage=512"), "large varying")?;
        shell.prints(
            &format!("limpide {flags} -Wframe-larger-than=1kB -Wframe-larger-than=1KiB -c a.c"),
            "",
        )?;
    }
    shell.fails(
        "rm a.o; limpide -Werror=frame-larger-than=512 -c a.c || { test ! -e a.o; exit 9; }",
        9,
        "the frame of 'large' has",
    )
}

fn instrumentation_is_refused_where_no_tool_reads_it(shell: &Shell) -> Check {
    shell.fails(
        "limpide --target=wasm32-wasi --coverage -c hello.c",
        1,
        "'--coverage' is not supported on wasm32-wasi",
    )?;
    shell.fails(
        "limpide run --interpret --coverage hello.c",
        2,
        "no library",
    )?;
    shell.fails("limpide run --coverage -e 'print 1'", 2, "only for C")
}
