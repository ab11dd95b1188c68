use super::{TacOptions, parse, print_module};
use crate::{Inst, Linking, Module, Operand, Target, Type, verify_module};
use limpide_source::Loc;

fn read(source: &str) -> Module {
    parse(
        source.as_bytes(),
        Loc(1),
        Target::X86_64,
        Linking::default(),
        &TacOptions::default(),
    )
    .unwrap()
}

const EVERY_FORM: &str = r#"target x86_64-linux-gnu
data table size 32 internal read_only align 8 section ".x y" = "a\0\xff\"é",
    8: "text"[1],
    16: @2 - @3 size 4
label @2 in @f
label @3 in @f
extern data counter thread_local hidden
extern function "odd name" weak no_return
alias function g = @f
indirect function chosen by @f
constructor @f 101
assembly ".text\n"

function f(i64 p !restrict, i64 s !by_value.24.8, call, f64 load.1, ...) -> i32, f64 cold no_overflow {
    slot buffer size 16 align 16
    i64 div
    f32 unset
    t1 = call + -1
    t2 = call * call
    t3 = call - t2 !wraps
    t4 = call ult t1
    i64 t5 = load.s32 div - 8 !volatile !int.3.1
    i64 t6 = zext.i8 t4
    f32 t7 = unset * 1.5f
    f64 t8 = 5L < undef ? f64.7ff8000000000000 : -0.0
    t9 = neg 3
    store.i64 &buffer[8] + 4, 7 !pointer
    memory.copy &buffer, @table[4], 16
    memory.fill p, 255, 3 !volatile
    i64 t10 = builtin thread_local(@counter)
    t11 = builtin atomic_compare_exchange.i8.seq_cst(p, 0, t1)
    builtin x87 +(p, s, s)
    t12, f64 t13 = (*p)(0L, undef.f64, s !by_value.24.8) !variadic
    asm "add %1, %0" ("+r" i64: t5 -> i64 t14, "m" i32: *p, "=a" i8: -> t15) ("cc") !volatile
    switch t15 (-1 to 4: L1, 9: L2) else goto L3
L1: ifFalse load.1 unordered t8 goto L3 !unlikely
L2: goto *p (@2: L1, @3: L4)
L3: @"odd name"("x\n")
    unreachable
L4: return t3, load.1
}
"#;

#[test]
fn every_form_prints_as_it_was_read() {
    let printed = print_module(&read(EVERY_FORM));
    let mut lines = [EVERY_FORM, &printed].map(|text| text.lines().collect::<Vec<_>>());
    // Globals are numbered, and so listed, in the order they are first mentioned.
    for lines in lines.iter_mut() {
        lines[..11].sort_unstable();
    }
    assert_eq!(lines[0], lines[1]);
}

#[test]
fn temporaries_avoid_the_users_names() {
    let printed = print_module(&read("t1 = 1; t3 = 2\nx = t1 && t3"));
    assert_eq!(
        printed,
        "t1 = 1\nt3 = 2\nt2 = t1 != 0\nt4 = t3 != 0\nx = t2 & t4\n"
    );
}

#[test]
fn a_fragments_inputs_are_what_some_path_reads_first() {
    let module = read("top: if c goto skip; y = 1; z = 1\nskip: x = y; i = 0; if i goto top");
    let inputs = &module.fragment.as_ref().unwrap().inputs;
    let inputs: Vec<_> = inputs
        .iter()
        .map(|input| (module.names.text(input.name), input.default))
        .collect();
    assert_eq!(
        inputs,
        [
            ("c".into(), None),
            ("y".into(), None),
            ("z".into(), Some(0))
        ]
    );
}

#[test]
fn outputs_that_exchange_their_values_print_as_one_assignment() {
    let mut module = read("t1 = x; x = y; y = t1");
    let func = &mut module.functions[0];
    let ids = func.all_insts().collect::<Vec<_>>();
    let [x, y] = [0, 1].map(|index| Operand::Var(func.params[index].var));
    for &id in ids[..3].iter() {
        func.remove(id);
    }
    func[ids[3]] = Inst::Return([y, x].into());
    assert_eq!(print_module(&module), "x, y = y, x\n");
}

#[test]
fn the_verifier_names_each_broken_rule() {
    let complaint = |source: &str, damage: fn(&mut crate::Function)| {
        let mut module = read(&format!("function f(c) {{\n{source}\n}}"));
        damage(&mut module.functions[0]);
        verify_module(&module).map_or_else(|error| error.message, |()| String::new())
    };
    let as_ssa = |func: &mut crate::Function| func.is_ssa = true;
    assert_eq!(
        complaint("x = 1; if c goto L; y = x\nL: return x", as_ssa),
        ""
    );
    assert!(complaint("if c goto L; x = 1\nL: return x", as_ssa).contains("not dominated"));
    assert!(complaint("x = 1; x = 2", as_ssa).contains("assigned twice"));
    assert!(
        complaint("x = c + 1", |func| func.vars[0].ty = Type::I64)
            .contains("expected i32, found i64")
    );
    assert!(
        complaint("x = c", |func| func.remove(func.terminator(func.entry())))
            .contains("terminator")
    );
    let lone_phi = |func: &mut crate::Function| {
        let dst = func.new_temp(Type::I32);
        let inputs = vec![(func.entry(), Operand::Int(0))];
        func.prepend(func.layout[2], Inst::Phi { dst, inputs }, Loc::NONE);
        func.is_ssa = true;
    };
    assert!(complaint("if c goto L; x = 1\nL: return", lone_phi).contains("each predecessor"));
}

#[test]
fn an_expression_in_place_of_an_operand_gets_advice() {
    for source in [
        "x = (a + b)",
        "L: if a + b < c goto L",
        "a[i] = b + c",
        "x = a + b[i]",
        "x = a[i * j]",
        "return *p",
    ] {
        let outcome = parse(
            source.as_bytes(),
            Loc(1),
            Target::X86_64,
            Linking::default(),
            &TacOptions::default(),
        );
        let errors = outcome.err().unwrap();
        assert!(
            errors[0]
                .fix
                .as_ref()
                .is_some_and(|fix| fix.message.contains("temporary")),
            "{source}"
        );
    }
}

#[test]
fn a_variable_may_be_a_keyword_in_capitals() {
    assert_eq!(print_module(&read("i64 Then = 1")), "i64 Then = 1\n");
}

#[test]
fn a_fragments_arrays_keep_their_cells_through_the_text() {
    let printed = print_module(&read("a[0] = n; x = b[0]"));
    assert_eq!(
        printed,
        "input a = 262144, b = 524288\nstore a, n\nx = load b\n"
    );
    assert_eq!(print_module(&read(&printed)), printed);
}
