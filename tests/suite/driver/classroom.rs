//! What a course needs of `show`, `run` and `check`: exercises as books write them, and a student's own pass.

use super::{Check, Shell, tests};

tests![
    exercises_and_books,
    a_copy_is_no_interference,
    risky_copies_are_kept,
    a_written_jump_makes_a_leader,
    one_phi_has_one_name,
    one_web_has_one_cost,
    post_dominators,
    tables_as_markdown_and_latex,
    columns_count_characters,
    arrays_are_given_and_printed,
    reals_need_no_types,
    only_an_unused_temporary_is_shown,
    many_results,
    a_pass_command_is_a_pass,
    a_bad_pass_command_is_refused,
    check_names_undefined_behaviour,
    check_explains_two_programs,
];

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn exercises_and_books(shell: &Shell) -> Check {
    shell.succeeds(&format!("'{ROOT}/tools/accept' $L classroom books"))
}

fn a_copy_is_no_interference(shell: &Shell) -> Check {
    let show = "limpide show interference --as-written -x tac -e";
    shell.prints(
        &format!("{show} 'b = a; c = a + b; return c' | head -1"),
        "3 variables, 0 edges, and 1 move",
    )?;
    shell.prints(
        &format!("{show} 'b = a; a = a + 1; c = a + b; return c' | head -1"),
        "3 variables, 1 edge, and 1 move",
    )
}

/// The path x - a - b - y takes two colours, and would be a triangle if its ends were merged.
fn risky_copies_are_kept(shell: &Shell) -> Check {
    shell.write("a.tac", "x = 1; a = 2; if a goto L; y = x; b = 3; goto M\nL: b = a + 1; print a; y = 4\nM: return y, b");
    shell.succeeds("limpide show regalloc --as-written --steps --registers 2 a.tac >out")?;
    shell.succeeds("grep 'nothing goes to memory' out && grep 'keep copy .*passes neither' out")
}

fn a_written_jump_makes_a_leader(shell: &Shell) -> Check {
    let count = |code| format!("limpide show cfg --as-written -x tac -e '{code}' | grep -c leader");
    shell.prints(&count("x = 1; goto L; L: y = 2"), "2")?;
    shell.prints(&count("x = 1; L: y = 2"), "1")
}

fn one_phi_has_one_name(shell: &Shell) -> Check {
    shell.write("a.c", "int g(int); int f(int n) { int s = 0; for (int i = 0; i < n; i++) s += i > 3 ? g(i) : g(-s); return s; }");
    let phis = |view| format!("limpide show {view} a.c | grep -o '[^ ]* = phi' | sort -u");
    shell.succeeds(&format!("{} >ssa; test -s ssa", phis("ssa")))?;
    shell.succeeds(&format!("{} | cmp ssa -", phis("passes -fpasses=ssa")))?;
    // Each phi that is left after all the passes was added by one of them, under that name.
    shell.succeeds(&format!(
        "{} >ir; test -s ir; {} | cmp ir -",
        phis("ir -O2"),
        phis("isel -O2")
    ))?;
    shell.succeeds(&format!(
        "test -z \"$({} | comm -13 - ir)\"",
        phis("passes -O2")
    ))
}

fn one_web_has_one_cost(shell: &Shell) -> Check {
    let command = format!(
        "limpide show regalloc -O2 --steps --registers 3 --format json '{ROOT}/examples/pressure.c'"
    );
    let outcome = shell.run(&command)?;
    let document: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    let function = &document["functions"][0];
    let steps = function["steps"].as_array().unwrap();
    let spills: Vec<_> = steps
        .iter()
        .filter(|step| step["action"] == "potential spill")
        .collect();
    outcome.expect(!spills.is_empty(), "a potential spill")?;
    for step in spills {
        let mut webs = function["webs"].as_array().unwrap().iter();
        let web = webs.find(|web| web["name"] == step["web"]).unwrap();
        let cost = format!("cost {:.1},", web["cost"].as_f64().unwrap());
        outcome.expect(step["detail"].as_str().unwrap().contains(&cost), cost)?;
    }
    Ok(())
}

fn post_dominators(shell: &Shell) -> Check {
    shell.write(
        "a.tac",
        "A: if c goto C\nB: if d goto E; goto D\nC: x = 2\nD: return x\nE: goto E",
    );
    shell.succeeds("limpide show postdominators --steps --format markdown a.tac >out")?;
    shell.succeeds(
        "grep -E 'A \\| D \\| - ' out && grep -E 'C \\| D \\| A ' out && grep -E 'D \\| exit ' out",
    )?;
    shell.succeeds("grep 'never reach the exit: E' out && grep -F '| A | {A, D} |' out")
}

fn tables_as_markdown_and_latex(shell: &Shell) -> Check {
    let quads = "limpide show quads -x tac -e 'a_1 = b | c' --format";
    shell.succeeds(&format!(
        "{quads} markdown | grep -F '| \\| | b | c | a\\_1 |'"
    ))?;
    shell.succeeds(&format!(
        "{quads} latex | grep -F '& $|$ & b & c & a\\_1 \\\\'"
    ))?;
    shell.write(
        "a.c",
        "int g; int f(int n) { while (n > g) n -= 2; return n; }",
    );
    let stages = "tokens symbols quads triples dag deps dominators postdominators loops liveness reaching available lcm \
                  'ssa --steps' remarks interference regalloc frames memory";
    shell.succeeds(&format!(
        "for stage in {stages}; do
           limpide show $stage -O2 --format markdown a.c | grep '^|---' || exit 1
           limpide show $stage -O2 --format latex a.c | grep 'begin{{tabular}}' || exit 1
         done"
    ))
}

fn columns_count_characters(shell: &Shell) -> Check {
    shell.succeeds("! limpide run -x tac -e 'é ← é × ?' 2>out; grep ':1:9: error' out")?;
    shell.write("a.c", &format!("/* {} */ int x = y;", "é".repeat(600)));
    shell.succeeds(
        "! limpide -c -fdiagnostics-format=json a.c 2>out; grep '\"byte_column\":1216' out",
    )?;
    shell.succeeds("grep '\"column\":616' out")
}

fn arrays_are_given_and_printed(shell: &Shell) -> Check {
    let run = |flags: &str, code: &str| format!("limpide run {flags} -x tac -e '{code}'");
    let swap = "t1 = a[i]; t2 = a[i+1]; a[i] = t2; a[i+1] = t1";
    shell.prints(&run("--set 'a=[3,1,2],i=0'", swap), "a = [1, 3, 2]")?;
    shell.prints(&run("-O2 --set a=3,1,2,i=1", swap), "a = [3, 2, 1]")?;
    shell.prints(&run("--set 'a[5]=7,i=4'", swap), "a = {4: 7}")?;
    shell.prints(
        &run("--live-out a", "a[1] = 5; a[3] = -2"),
        "a = {1: 5, 3: -2}",
    )?;
    shell.prints(
        &run("--set 'a=[1,2]'", "a[0] = 2.5; print a, 1; return 0"),
        "[2.5, 2] 1\n0",
    )?;
    let bytes = "t1 = 4 * i; x = a[t1]";
    shell.prints(&run("--set 'a:4=[3,1,2],i=2'", bytes), "x = 2")?;
    shell.succeeds(&format!(
        "! {} 2>out; grep -F 'a:4=[...]' out",
        run("--set 'a=[3,1,2],i=2'", bytes)
    ))?;
    shell.succeeds(&format!(
        "! {} 2>out; grep 'no textbook.s array' out",
        run("--set n=1,2", "x = n")
    ))
}

fn reals_need_no_types(shell: &Shell) -> Check {
    let run = |flags: &str, code: &str| format!("limpide run {flags} -x tac -e '{code}'");
    shell.prints(
        &run("--set n=3", "x = n * 0.5; y = n / 2"),
        "x = 1.5\ny = 1",
    )?;
    shell.prints(
        &run(
            "--live-out s",
            "s = 0; i = 0; L: s = s + 0.25; i = i + 1; if i < 2.5 goto L",
        ),
        "s = 0.75",
    )?;
    // Written types hold, whatever else the array is given.
    shell.prints(
        &run("", "a[0] = 1; a[1] = 2.5; i = a[0]; f64 x = a[i]"),
        "i = 1\nx = 2.5",
    )?;
    shell.succeeds(&format!(
        "! {} 2>out; grep 'is an integer' out",
        run("--set n=2.5", "x = n + 1")
    ))
}

fn only_an_unused_temporary_is_shown(shell: &Shell) -> Check {
    shell.prints("limpide run -x tac -e 't1 = 5; print t1'", "5")?;
    shell.prints("limpide run -e 't1 = 5; t2 = t1 * 2'", "t2 = 10")
}

fn many_results(shell: &Shell) -> Check {
    shell.write(
        "a.tac",
        "func f(a):\n f64 h = 0.5\n return a, h, 3, h, 5, h, 7, 8, 9, 10, 11, 12\nend
         a, f64 b, c, f64 d, e, f64 f, g, h, i, j, k, l = f(1)\nprint a, b, c, f, l\nreturn 0",
    );
    for flags in ["-O0", "-O2", "--interpret"] {
        shell.prints(&format!("limpide run {flags} a.tac"), "1 0.5 3 0.5 12\n0")?;
    }
    shell.succeeds(
        "limpide -c --target=aarch64-linux-gnu a.tac && limpide -c --target=wasm32-wasi a.tac",
    )
}

fn a_pass_command_is_a_pass(shell: &Shell) -> Check {
    let fold = format!("--pass-command \"python3 '{ROOT}/examples/fold.py'\"");
    shell.succeeds(&format!(
        "limpide show passes {fold} -e 'x = 2; y = x * 7' >out; grep '^pass command' out"
    ))?;
    shell.succeeds("grep '^+ *y = 14' out")?;
    shell.succeeds(&format!(
        "limpide check {fold} '{ROOT}/examples/sieve.c' | grep ^same"
    ))?;
    shell.succeeds(&format!(
        "limpide check {fold} '{ROOT}/examples/static-links.mini' | grep ^same"
    ))?;
    shell.succeeds(&format!(
        "! limpide check --pass-command 'sed s/+/-/' --set n=9 '{ROOT}/examples/loop.tac' >out"
    ))?;
    shell.succeeds(
        "grep \"first to change it is pass 'command'\" out && grep '^+ *sum = sum - t1' out",
    )?;
    shell.succeeds(&format!(
        "limpide show ir -fpasses=ssa,command --pass-command 'tee seen' '{ROOT}/examples/loop.tac' && grep phi seen"
    ))?;
    shell.prints("limpide run --pass-command 'echo x = 7 // $LIMPIDE_LIVE_OUT | tee seen' --set n=1 -e 'x = n'", "x = 7")?;
    shell.succeeds("grep '// x$' seen")
}

fn a_bad_pass_command_is_refused(shell: &Shell) -> Check {
    shell.write("a.c", "int f(int n) { return n + 1; }");
    let refusals = [
        ("false", "failed"),
        ("true", "printed nothing"),
        ("sed s/+/?/", "<output of sed s/+/?/>:4:"),
        ("head -1", "the code of 'f' is missing"),
    ];
    for (command, message) in refusals {
        let outcome = shell.run(&format!("limpide -c --pass-command '{command}' a.c"))?;
        outcome.expect_status(1)?;
        outcome.expect_message(message)?;
    }
    shell.succeeds("test ! -e a.o")
}

fn check_names_undefined_behaviour(shell: &Shell) -> Check {
    shell.write(
        "a.c",
        "int main(void) {\n    int zero = 0, x = 7 / zero;\n    return 0;\n}",
    );
    shell.succeeds("limpide check -w a.c >out || true; grep 'undefined behaviour: a.c:2:.*division by zero' out")?;
    shell.succeeds("! grep 'first to change' out")
}

fn check_explains_two_programs(shell: &Shell) -> Check {
    shell.write("b.tac", "x = 1");
    let outcome = shell.run("limpide check hello.c b.tac")?;
    outcome.expect_message("'hello.c' and 'b.tac' are two programs")?;
    outcome.expect(
        !outcome.stderr.contains("multiple definition"),
        "nothing from the linker",
    )
}
