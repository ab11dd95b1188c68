//! `-fprofile-generate` and `-fprofile-use`: what is counted, where it is kept, and what becomes of a bad profile.

use super::{Check, Shell, tests};

tests![
    profile_counts_reach_the_remarks,
    profile_steers_the_passes,
    profile_keeps_long_calls_out_of_line,
    profile_gives_trip_counts_and_the_order_of_cases,
    profile_outlives_comments_and_debugging,
    profile_survives_fork_threads_and_longjmp,
    profile_files_are_placed_as_by_gcc,
    bad_profiles_warn,
    profile_is_kept_in_three_address_code,
    profile_of_coverage_will_do,
    profile_counters_spare_resolvers,
];

const WORK: &str = r#"int printf(const char *, ...);
static unsigned twice(unsigned x) { return 2 * x + 1; }
static unsigned thrice(unsigned x) { return 3 * x; }
unsigned (*volatile steps[])(unsigned) = {twice, thrice};
unsigned table[4000];
void idle(int n) { for (int i = 0; i < n; i++) table[i] += i; }
static unsigned mix(unsigned x) {
#define ROUND x ^= x >> 7; x *= 77; x += table[x & 63];
    ROUND ROUND ROUND ROUND ROUND ROUND ROUND ROUND ROUND ROUND
    return x;
}
int main(int count, char **arguments) {
    unsigned state = 1;
    for (int i = 0; i < 1000; i++) {
        state = steps[i % 10 == 0](state);
        switch (i % 4 ? 7 : i % 5) {
        case 0: state += i; break;
        case 1: state ^= 5; break;
        case 2: state -= 9; break;
        case 3: state *= 3; break;
        case 7: state = mix(state); break;
        }
    }
    if (count > 1) {
        state = mix(state);
        for (int i = 0; i < count * 99; i++) table[i] += 3;
    }
    printf("%u\n", state);
}
"#;

const TRAIN: &str = "limpide -O2 -fverify -fprofile-generate a.c -o a; ./a > wanted";
const REMARKS: &str = "limpide show remarks -O2 -fverify -fprofile-use=a.gcda a.c > remarks";

fn remarks_hold(shell: &Shell, texts: &[&str]) -> Check {
    let outcome = shell.run(&format!("{REMARKS}; cat remarks"))?;
    outcome.expect(outcome.stderr.is_empty(), "no warning")?;
    for text in texts {
        outcome.expect(outcome.stdout.contains(text), format_args!("{text:?}"))?;
    }
    Ok(())
}

fn profile_counts_reach_the_remarks(shell: &Shell) -> Check {
    shell.write("a.c", WORK);
    shell.succeeds(TRAIN)?;
    remarks_hold(
        shell,
        &[
            "'main' ran once",
            "'twice' ran 900 times",
            "'idle' never ran",
            "this switch ran 1000 times, which is hot; 75% went the same way",
            "its loop starts over 1000 times",
        ],
    )?;
    shell.succeeds("./a; ./a 1")?;
    remarks_hold(shell, &["'main' ran 3 times", "'mix' ran 2251 times"])
}

fn profile_keeps_long_calls_out_of_line(shell: &Shell) -> Check {
    for (rounds, remark) in [(1, "inlined 'mix'"), (20, "it runs for so long")] {
        let program = format!(
            "unsigned table[64];
             volatile int rounds = {rounds};
             static unsigned mix(unsigned x) {{
             #define ROUND x ^= x >> 7; x *= 77; x += table[x & 63];
                 for (int i = 0; i < rounds; i++) {{ ROUND ROUND ROUND ROUND ROUND ROUND }}
                 return x;
             }}
             int main(void) {{
                 for (int i = 0; i < 5000; i++) table[i & 63] = mix(i) + mix(~i);
             }}"
        );
        shell.write("a.c", &program);
        shell.succeeds(&format!("rm -f a.gcda; {TRAIN}"))?;
        remarks_hold(shell, &[remark])?;
    }
    Ok(())
}

fn profile_steers_the_passes(shell: &Shell) -> Check {
    shell.write("a.c", WORK);
    shell.succeeds(TRAIN)?;
    remarks_hold(
        shell,
        &[
            "made a direct call of 'twice', which 90%",
            "inlined 'twice'",
            "the profile shows the call to be hot",
            "the call is rare, and its caller is hot",
            "tested for 7 before the switch",
            "loop not vectorized: it is expected to run rarely",
        ],
    )?;
    let sections = "-c a.c; objdump -t a.o | awk '$NF ~ /^(idle|main)$/ { print $NF, $4 }' | sort";
    shell.prints(
        &format!("limpide -O2 -fprofile-use {sections}; limpide a.o -o b; ./b | cmp - wanted"),
        "idle .text.unlikely\nmain .text.hot",
    )?;
    shell.prints(
        &format!("limpide -O2 -fprofile-use -fprofile-partial-training {sections}"),
        "idle .text\nmain .text.hot",
    )
}

fn profile_gives_trip_counts_and_the_order_of_cases(shell: &Shell) -> Check {
    shell.write(
        "a.c",
        "#define APART __attribute__((noipa))
        int items[999], tally[256];
        APART void brief(int n) { for (int i = 0; i < n; i++) items[i] += 3; }
        APART void lengthy(int n) { for (int i = 0; i < n; i++) items[i] += 3; }
        APART void count(unsigned char *p, long n) { for (long i = 0; i < n; i++) tally[p[i]]++; }
        APART void choose(int x) {
            switch (x) { case 0x111: brief(1); break; case 0x2222: lengthy(999); break; case 0x33333: tally[0]++; }
        }
        int main(void) {
            int values[] = {0x33333, 0x33333, 0x33333, 0x2222, 0x2222, 0x111};
            for (int i = 0; i < 600; i++) choose(values[i % 6]);
            count((unsigned char *)items, sizeof items);
        }\n",
    );
    shell.succeeds(TRAIN)?;
    remarks_hold(shell, &["too few iterations", "unrolled the loop 4 times"])?;
    if cfg!(target_arch = "x86_64") {
        shell.prints(
            "limpide -O2 -fprofile-use -c a.c
             objdump --disassemble=choose a.o | grep -oE '[$]0x(111|2222|33333),' | xargs",
            "$0x33333, $0x2222, $0x111,",
        )?;
    }
    Ok(())
}

fn profile_outlives_comments_and_debugging(shell: &Shell) -> Check {
    shell.write("a.c", WORK);
    shell.prints(
        &format!(
            "{TRAIN}; limpide -O2 -fprofile-use -c a.c; objdump -d a.o > first
             sed -i 's|;$|; /* A comment.\\n */|' a.c
             limpide -O2 -g -fverify -fprofile-use -c a.c; objdump -d a.o | cmp - first"
        ),
        "",
    )
}

fn profile_survives_fork_threads_and_longjmp(shell: &Shell) -> Check {
    shell.write(
        "a.c",
        "#include <pthread.h>\n#include <setjmp.h>\n#include <stdlib.h>\n#include <sys/wait.h>\n#include <unistd.h>
        static jmp_buf back;
        static volatile int sink;
        static void step(int i) { if (i & 1) sink++; }
        static void (*volatile pointer)(int) = step;
        static void *work(void *unused) { for (int i = 0; i < 200000; i++) pointer(i); return unused; }
        static void leave(int n) { if (n) longjmp(back, 1); }
        int main(void) {
            pthread_t other;
            pthread_create(&other, 0, work, 0);
            pthread_join(other, work(0));
            if (setjmp(back) == 0) leave(1);
            if (fork() == 0) { leave(0); exit(0); }
            exit(wait(0) < 0);
        }\n",
    );
    shell.succeeds("limpide -O2 -fverify -fprofile-generate -pthread a.c -o a; ./a")?;
    remarks_hold(
        shell,
        &[
            "'step' ran 400000 times",
            "'leave' ran 2 times",
            "'step', which 100%",
        ],
    )
}

fn profile_files_are_placed_as_by_gcc(shell: &Shell) -> Check {
    shell.prints(
        r#"mkdir sub; train() { limpide -O2 "$@" -c hello.c -o sub/../sub/x.o; limpide "$@" sub/x.o -o x; ./x > out; }
        use() { limpide -O2 "$@" -c hello.c -o sub/../sub/x.o; }
        train -fprofile-generate; ls sub; use -fprofile-use; use -fbranch-probabilities; use -fprofile-use=sub/x.gcda
        rm sub/x.gcda; train -fprofile-generate=data; ls data | sed 's/.*#sub#^/^/'
        use -fprofile-use=data; use -fprofile-use -fprofile-dir=data
        short="-fprofile-prefix-path=$(pwd -P)"; train -fprofile-generate=moved $short; ls moved; use -fprofile-use=moved $short"#,
        "x.gcda\nx.o\n^#sub#x.gcda\nsub#^#sub#x.gcda",
    )
}

fn bad_profiles_warn(shell: &Shell) -> Check {
    shell.write("a.c", WORK);
    shell.succeeds(&format!("{TRAIN}; cp a.gcda good; cp a.c original"))?;
    let cases = [
        ("rm a.gcda", "there is no profile", "missing-profile"),
        (
            "echo 'void added(void) {}' >> a.c",
            "no counts of 'added'",
            "missing-profile",
        ),
        (
            "sed -i 's/count > 1/count > 1 || !*arguments/' a.c",
            "'main' has changed",
            "coverage-mismatch",
        ),
        ("truncate -s -9 a.gcda", "is damaged", "coverage-mismatch"),
        (": > a.gcda", "is damaged", "coverage-mismatch"),
        (
            "rm a.gcda; gcc -fprofile-generate a.c -o a; ./a",
            "another compiler",
            "coverage-mismatch",
        ),
    ];
    for (change, message, warning) in cases {
        let build = "limpide -O2 -fverify -fprofile-use a.c -o a";
        let script =
            format!("cp good a.gcda; cp original a.c; {change}; {build}; ./a | cmp - wanted");
        let outcome = shell.run(&script)?;
        outcome.expect_status(0)?;
        outcome.expect_message(message)?;
        shell.prints(&format!("{build} -c -Wno-{warning}"), "")?;
    }
    Ok(())
}

fn profile_is_kept_in_three_address_code(shell: &Shell) -> Check {
    shell.write(
        "a.tac",
        "function f(x, i64 p) -> i32 calls 12 hot 100 identity 7 {
            if x < 0 goto L1 !chance.0.000000025
            switch x (1: L1, 5: L2) else goto L3 !chance.0.75 !chance.0 !chance.0.25
        L1: (*p)() !callee.9.1
        L2: return 1
        L3: return 2
        }\n",
    );
    shell.prints(
        "limpide show ir a.tac > b.tac; limpide show ir b.tac | cmp - b.tac
         grep -oE 'calls.*7|!(chance|callee)[.0-9]*' b.tac | xargs",
        "calls 12 hot 100 identity 7 !chance.0.000000025 !chance.0.75 !chance.0 !chance.0.25 !callee.9.1",
    )?;
    shell.fails(
        "sed -i 's/ !chance.0 / /' a.tac; limpide -c a.tac",
        1,
        "must have a chance",
    )
}

fn profile_of_coverage_will_do(shell: &Shell) -> Check {
    shell.write("a.c", WORK);
    shell.succeeds("limpide -O2 -fprofile-arcs a.c -o a; ./a")?;
    remarks_hold(
        shell,
        &["'twice' ran 900 times", "this switch ran 1000 times"],
    )
}

/// In a static program, a resolver runs before there are thread-local variables.
fn profile_counters_spare_resolvers(shell: &Shell) -> Check {
    shell.write(
        "a.c",
        "static int zero(void) { return 0; }
        void *helper(void) { return zero; }
        void *resolver(void) { return helper(); }
        int chosen(void) __attribute__((ifunc(\"resolver\")));
        int main(void) { return chosen(); }\n",
    );
    shell.succeeds("limpide -static -fprofile-generate a.c -o a; ./a; test -s a.gcda")
}
