//! The warnings that need flow: what they do not depend on, their levels, and their cost.

use super::{Check, Shell, tests};

tests![
    flow_warnings_are_the_same_in_every_build,
    some_flow_warnings_are_on_by_default,
    flow_warnings_have_levels,
    the_analysis_survives_deep_and_long_functions,
];

fn flow_warnings_are_the_same_in_every_build(shell: &Shell) -> Check {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/errors/flow");
    for file in ["strings.c", "lifetimes.c"] {
        let compile = format!("limpide -Wall -Wextra {folder}/{file}");
        shell.prints(
            &format!("{compile} -fsyntax-only 2> expected; grep -q warning expected"),
            "",
        )?;
        for flags in [
            "-O0 -g",
            "-O3 -D_FORTIFY_SOURCE=3",
            "-O1 -fsanitize=address,undefined",
        ] {
            shell.prints(&format!("{compile} {flags} -c 2>&1 | diff expected -"), "")?;
        }
    }
    Ok(())
}

fn some_flow_warnings_are_on_by_default(shell: &Shell) -> Check {
    shell.write(
        "faults.c",
        "#include <stdlib.h>\n#include <string.h>\nchar b[4];\n\
         void copy(void) { strcpy(b, \"four\"); }\n\
         void release(void) { free(b); }\n\
         void loop(void) { for (int i = 0; i <= 4; i++) b[i] = 0; }\n\
         int *local(void) { int x, *p = &x; return p; }\n\
         int unset(void) { int x; return x; }\n",
    );
    shell.prints(
        "limpide -c faults.c 2>&1 | grep -o '\\[-W.*\\]' | tr -d '\\n'",
        "[-Wstringop-overflow][-Wfree-nonheap-object][-Waggressive-loop-optimizations][-Wreturn-local-addr]",
    )?;
    shell.prints("limpide -w -c faults.c 2>&1", "")
}

fn flow_warnings_have_levels(shell: &Shell) -> Check {
    shell.write(
        "levels.c",
        "#include <stdio.h>\n#include <stdlib.h>\n\
         int sure(int *p) { free(p); return *p; }\n\
         int sometimes(int *p, int c) { if (c) free(p); return *p; }\n\
         int compared(int *p, int *q) { free(p); return p == q; }\n\
         void number(int n) { char b[8]; sprintf(b, \"%d\", n); puts(b); }\n\
         void *large(void) { return malloc(5000); }\n",
    );
    for (flag, count) in [
        ("-Wuse-after-free=1", "1"),
        ("-Wuse-after-free=2", "2"),
        ("-Wuse-after-free=3", "3"),
        ("-Wformat-overflow=1", "0"),
        ("-Wformat-overflow=2", "1"),
        ("-Walloc-size-larger-than=4KiB", "1"),
    ] {
        shell.prints(
            &format!(
                "limpide {flag} -fsyntax-only levels.c 2>&1 | {{ grep -c warning: || true; }}"
            ),
            count,
        )?;
    }
    Ok(())
}

fn the_analysis_survives_deep_and_long_functions(shell: &Shell) -> Check {
    let sum = " + n".repeat(20_000);
    let conditions = format!("{}n{}", "({ while (".repeat(40), ") n--; n; })".repeat(40));
    let source = format!(
        "int sum(int n) {{ return n{sum}; }}\n\
         int nest(int n) {{ return {conditions}; }}\n\
         int unset(void) {{ int x; return x; }}\n"
    );
    shell.write("large.c", &source);
    shell.prints(
        "limpide -Wuninitialized -fsyntax-only large.c 2>&1 | grep -c warning:",
        "1",
    )
}
