//! `limpide show` and `limpide check`. docs/tour.md holds a whole example of each stage.

use super::{Check, Shell, tests};

tests![
    worked_examples,
    every_stage_in_every_format,
    misuse_of_show,
    early_stages_ignore_later_errors,
    views_are_plain_off_a_terminal,
    shown_code_compiles_again,
    system_headers_are_left_out,
    dataflow_on_fragments,
    lazy_code_motion_agrees_with_the_book,
    dependences_and_shared_values,
    textbook_passes_find_what_they_should,
    diffs_keep_their_names,
    positions_survive_inlining,
    check_repeats_the_input,
];

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

const STAGES: &str = "tokens cst ast symbols tac quads triples dag deps cfg dominators postdominators loops liveness reaching \
                      available lcm ssa passes remarks ir isel interference regalloc frames memory stack asm";

/// The lines of a command's output, with single spaces.
fn squeezed(command: &str) -> String {
    format!("{command} | tr -s ' ' | sed 's/^ //'")
}

fn worked_examples(shell: &Shell) -> Check {
    shell.succeeds(&format!("'{ROOT}/tools/accept' $L stages"))
}

fn every_stage_in_every_format(shell: &Shell) -> Check {
    shell.write(
        "a.c",
        "int puts(const char *);\nint f(int n) { int s = 0; while (n--) s += puts(\"<&\\\"\"); return s; }",
    );
    shell.succeeds(&format!(
        "cp '{ROOT}/examples/static-links.mini' b.mini; cp '{ROOT}/examples/loop.tac' c.tac"
    ))?;
    let inputs = [
        ("a.c", "cst"),
        ("-O2 a.c", "cst"),
        ("-O2 b.mini", ""),
        ("c.tac", "tokens cst ast symbols"),
    ];
    let inputs = inputs.into_iter().chain([(
        "--target=wasm32-wasi -O2 a.c",
        "cst isel interference regalloc",
    )]);
    for ((input, absent), stage) in
        inputs.flat_map(|input| STAGES.split(' ').map(move |stage| (input, stage)))
    {
        let show = |format| shell.run(&format!("limpide show {stage} --format {format} {input}"));
        let text = show("text")?;
        let json = show("json")?;
        let svg = show("svg")?;
        if absent.split(' ').any(|it| it == stage) {
            text.expect_status(2)
                .and_then(|()| text.expect_message("does not apply"))?;
            continue;
        }
        text.expect(text.status == 0 && !text.stdout.is_empty(), "some text")?;
        let document = serde_json::from_str::<serde_json::Value>(&json.stdout).unwrap_or_default();
        json.expect(
            document["version"] == 1 && document["stage"] == stage,
            "JSON of version 1",
        )?;
        svg.expect(
            svg.status == 2 || roxmltree::Document::parse(&svg.stdout).is_ok(),
            "well-formed SVG",
        )?;
    }
    Ok(())
}

fn misuse_of_show(shell: &Shell) -> Check {
    shell.write(
        "inlined.c",
        "static int one(void) { return 1; }\nint two(void) { return 2 * one(); }",
    );
    shell.fails(
        "limpide show tac --format svg hello.c",
        2,
        "it applies to cst, ast",
    )?;
    shell.fails(
        "limpide show cfg --steps hello.c",
        2,
        "--steps does not apply",
    )?;
    shell.fails(
        "limpide show tac --function absent hello.c",
        2,
        "'absent' is not defined",
    )?;
    shell.fails("limpide show ir -O2 --function one inlined.c", 2, "inlined")?;
    shell.fails("limpide show tac hello.c inlined.c", 2, "one source")?;
    shell.fails(
        "limpide show stack --target=x86_64-linux-gnu hello.c",
        2,
        "wasm32-wasi",
    )?;
    shell.fails("limpide show tac hello.c -o hello.c", 1, "would overwrite")?;
    shell.fails("limpide check -O0 hello.c", 2, "no pass to check")
}

fn early_stages_ignore_later_errors(shell: &Shell) -> Check {
    let tokens = squeezed("printf '#define N 1.5\\r\\nint ) N' | limpide show tokens -");
    shell.prints(
        &tokens,
        "2:1 KEYWORD(int)\n2:5 RPAREN\n2:7 REAL(1.5) from N",
    )?;
    shell.succeeds("limpide show cst -e 'a = vrai + 3'")?;
    shell.fails("limpide show ast -e 'a = vrai + 3'", 1, "semantic")
}

fn views_are_plain_off_a_terminal(shell: &Shell) -> Check {
    shell.prints("limpide show cfg hello.c | grep -c $'\\e' || true", "0")?;
    shell.succeeds("CLICOLOR_FORCE=1 limpide show cfg hello.c | grep $'\\e'")?;
    shell.write("long.c", &";".repeat(100_000));
    shell.prints(
        &squeezed("limpide show tokens long.c | head -1"),
        "1:1 SEMICOLON",
    )
}

fn shown_code_compiles_again(shell: &Shell) -> Check {
    let headers = "#include <byteswap.h>\n#include <stdio.h>\n#include <stdlib.h>\n";
    shell.write(
        "a.c",
        &format!(
            "{headers}int main(int n, char **v) {{ printf(\"%d\\n\", bswap_16(n) + atoi(\"2\")); }}"
        ),
    );
    for stage in ["tac", "tac -O2", "ssa", "ir -O2"] {
        shell.prints(
            &format!("limpide show {stage} a.c >a.tac; limpide run a.tac"),
            "258",
        )?;
    }
    Ok(())
}

fn system_headers_are_left_out(shell: &Shell) -> Check {
    shell.write(
        "a.c",
        "#include <byteswap.h>\nint f(int n) { return bswap_16(n); }",
    );
    shell.prints("limpide show cfg a.c | grep ^function", "function f")?;
    shell.prints(&squeezed("limpide show symbols a.c | grep -c ."), "4")?;
    shell.prints(
        "limpide show cfg --function __bswap_16 a.c | grep ^function",
        "function __bswap_16",
    )
}

fn dataflow_on_fragments(shell: &Shell) -> Check {
    let show = |arguments: &str, code: &str| {
        squeezed(&format!(
            "limpide show {arguments} -x tac -e '{code}' | tail -n +2"
        ))
    };
    // The outputs are live at the end, and the virtual entry is no block.
    shell.prints(
        &show("liveness --per statement --live-out y", "x = a; y = x"),
        "L0 {a} {x} {a} {x}\nL0+1 {x} {y} {x} {y}",
    )?;
    shell.prints(
        &show("liveness", "A: n = n - 1; if n goto A"),
        "A {n} {n} {n} {n}",
    )?;
    // `a = a + b` generates nothing, and an expression stays available round a loop that leaves it alone.
    let available = show("available", "A: a = a + b; x = c * d; B: if x goto B");
    shell.prints(
        &available,
        "A {c * d} {a + b} {} {c * d}\nB {} {} {c * d} {c * d}",
    )?;
    let cycle = "if c goto B; A: x = 1; B: x = 2; if d goto A; return x; C: return 0";
    shell.succeeds(&format!(
        "limpide show loops -x tac -e '{cycle}' | grep irreducible"
    ))?;
    shell.succeeds(&format!(
        "limpide show cfg -x tac -e '{cycle}' | grep '^C:.*unreachable'"
    ))
}

/// The sets are those that section 9.5 of the Dragon Book gives for its running example, worked on through the blocks
/// on the edges into B9 and B11.
fn lazy_code_motion_agrees_with_the_book(shell: &Shell) -> Check {
    let example = format!("'{ROOT}/examples/lazy.tac'");
    let shown = shell.run(&format!("limpide show lcm --steps --format json {example}"))?;
    let document = serde_json::from_str::<serde_json::Value>(&shown.stdout).unwrap_or_default();
    let placement = &document["functions"][0];
    let [anticipated, available, postponable, used] =
        [0, 1, 2, 3].map(|index| &placement["analyses"][index]);
    let expected = [
        (anticipated, "in", "B3 B4 B5 B6 B7 B8→B9 B9 B10→B9"),
        (
            available,
            "in",
            "B4 B6 B7 B8 B8→B11 B8→B9 B9 B10 B10→B9 B10→B11 B11",
        ),
        (placement, "earliest", "B3 B5"),
        (postponable, "in", "B4"),
        (placement, "latest", "B4 B5"),
        (used, "out", "B4 B5 B6 B7 B8 B8→B9 B9 B10 B10→B9"),
        (placement, "insert", "B4 B5"),
        (placement, "replace", "B5 B7 B9"),
    ];
    for (table, column, labels) in expected {
        let blocks = table["blocks"].as_array().into_iter().flatten();
        let holding = blocks.filter(|block| block[column][0] == "b + c");
        let found: Vec<_> = holding
            .filter_map(|block| block["label"].as_str())
            .collect();
        shown.expect(
            found.join(" ") == labels,
            format_args!("`b + c` in '{column}' of {labels}, not of {found:?}"),
        )?;
    }
    shown.expect(used["steps"][0]["block"].is_string(), "the solver's steps")?;
    // The pass does what the view says.
    let sums =
        format!("limpide show ir -fpasses=lcm {example} | grep -F 'b + c' | cut -d: -f1 | xargs");
    shell.prints(&sums, "B4 B5")
}

fn dependences_and_shared_values(shell: &Shell) -> Check {
    let deps =
        squeezed("limpide show deps -x tac -e 'x = load p; y = x; x = 2; store p, x' | tail -n 2");
    shell.prints(
        &deps,
        "3 x = 2 2 (anti x), 1 (output x)\n4 store p, x 3 (data x), 1 (memory)",
    )?;
    let dag = squeezed(
        "limpide show dag -x tac -e 'a = b + c; b = a - d; c = b + c; d = a - d' | grep computed",
    );
    shell.prints(&dag, "n4 - n2 n3 b, d computed 2 times")
}

fn textbook_passes_find_what_they_should(shell: &Shell) -> Check {
    for (passes, code, wanted, count) in [
        ("local-copy,local-dce", "t1 = y; x = t1 + 1", "t1", 0),
        ("local-cse", "x = a + b; y = b + a", "+", 1),
        ("local-cse", "x = load p; store q, 1; y = load p", "load", 2),
        (
            "local-const",
            "k = 2; A: x = k * 3; if c goto A",
            "x = 6",
            0,
        ),
        (
            "global-const",
            "k = 2; A: x = k * 3; if c goto A",
            "x = 6",
            1,
        ),
        ("global-cse", "x = a * b; A: y = a * b; if c goto A", "*", 1),
        ("global-cse", "if c goto A; x = a * b; A: y = a * b", "*", 2),
        (
            "global-dce",
            "x = 1; if c goto A; x = 2; return x; A: return 0",
            "x = 1",
            0,
        ),
        ("global-dce", "t1 = f(1); return 0", "f(1)", 1),
    ] {
        let script = format!(
            "limpide show ir -fpasses={passes} -x tac -e '{code}' >out; grep -cF -- '{wanted}' out || true"
        );
        shell.prints(&script, &count.to_string())?;
    }
    Ok(())
}

fn diffs_keep_their_names(shell: &Shell) -> Check {
    shell.write("a.c", "int f(int a) { a * 7; return (a + 1) * (a + 2); }");
    shell.prints(
        &squeezed("limpide show passes -fpasses=local-dce a.c | grep '^[-+]'"),
        "- t1 = a * 7",
    )
}

fn positions_survive_inlining(shell: &Shell) -> Check {
    shell.write(
        "a.c",
        "static int cube(int x) {\n    return x * x * x;\n}\nint f(int n) { return cube(n) + 1; }",
    );
    shell.succeeds("limpide show asm -O2 --function f a.c | grep 'line 2: return x \\* x'")
}

fn check_repeats_the_input(shell: &Shell) -> Check {
    shell.succeeds(
        "echo 20 22 | limpide check -e 'print(lire() + lire())' | grep 'wrote 3 bytes'",
    )?;
    shell.succeeds("limpide check hello.c < <(yes) | grep ^same")?;
    shell.succeeds(
        "! limpide check --timeout 1 -e 'while (vrai) {}' >out; grep 'did not end within 1 s' out",
    )
}
