//! What each stage gives a view.

use limpide_ir::{Linking, Target, text};
use limpide_mini::ast::FunctionId;
use limpide_mini::derivation::{Derivation, Node, NodeId};
use limpide_mini::{
    Frames, MAX_DEPTH, MiniOptions, Storage, Token, TreeOutline, analyze, compile, lex, parse,
};
use limpide_source::{Loc, Sources};

const START: Loc = Loc(1);
const FRAGMENT: MiniOptions = MiniOptions {
    fragment: true,
    live_out: None,
};

#[test]
fn tokens_are_the_longest_matches() {
    let tokens = lex("total<=10 re\u{301}el".as_bytes(), START).unwrap();
    let shown: Vec<_> = tokens.iter().map(Token::to_string).collect();
    assert_eq!(
        shown,
        ["ID(total)", "LE", "INT(10)", "TYPE(re\u{301}el)", "END"]
    );
}

#[test]
fn the_derivation_is_left_recursive_and_holds_every_token() {
    fn show(derivation: &Derivation, tokens: &[Token], id: NodeId) -> String {
        match &derivation.nodes[id] {
            Node::Token(index) => tokens[*index].lexeme().into(),
            Node::Rule(rule, children) => {
                let parts: Vec<_> = children
                    .iter()
                    .map(|&child| show(derivation, tokens, child))
                    .collect();
                if parts.len() == 1 {
                    parts.concat()
                } else {
                    format!("{rule}[{}]", parts.join(" "))
                }
            }
        }
    }
    let tokens = lex(b"a = 1 - 2 - 3 * 4;", START).unwrap();
    let derivation = parse(&tokens, true).unwrap().derivation.unwrap();
    assert_eq!(
        show(&derivation, &tokens, derivation.root()),
        "statement[simple[a = sum[sum[1 - 2] - term[3 * 4]]] ;]"
    );
}

#[test]
fn the_tree_prints_as_a_term() {
    let checked = analyze(b"a = 2 + 3 * 4", START, &FRAGMENT).unwrap();
    let outline = TreeOutline::new(&checked.tree, Some(&checked.symbols));
    assert_eq!(
        outline.to_string(),
        "Assign(a, Add(Int(2), Mul(Int(3), Int(4))))"
    );
}

#[test]
fn a_fragment_lowers_to_textbook_code() {
    let source = b"x = (2 + 3) * (y - 4)";
    let lowered = compile(
        &Sources::default(),
        source,
        START,
        Target::X86_64,
        Linking::default(),
        &FRAGMENT,
    )
    .unwrap();
    assert_eq!(
        text::print_module(&lowered.module),
        "t1 = 2 + 3\nt2 = y - 4\nt3 = t1 * t2\nx = t3\n"
    );
}

#[test]
fn a_record_lists_parameters_then_locals() {
    let checked = analyze(
        b"void f(int k) { real r; int a[3]; void g() { r = 1.0; } }",
        START,
        &FRAGMENT,
    )
    .unwrap();
    let frames = Frames::new(&checked.symbols, Target::X86_64);
    let fields = frames.records[FunctionId::new(1)].fields.iter();
    let fields: Vec<_> = fields
        .map(|field| (field.offset, field.size, frames.storage[field.variable]))
        .collect();
    assert_eq!(
        fields,
        [
            (0, 4, Storage::Register),
            (8, 8, Storage::SharedFrame(0)),
            (16, 12, Storage::Slot)
        ]
    );
}

#[test]
fn a_chain_of_operators_counts_towards_the_depth_limit() {
    let chain = "1+".repeat(MAX_DEPTH as usize) + "1";
    let errors = analyze(chain.as_bytes(), START, &FRAGMENT).err().unwrap();
    assert!(
        matches!(&errors[..], [only] if only.message.contains("limit")),
        "{errors:?}"
    );
}

#[test]
fn an_input_has_the_position_of_its_name() {
    let source = b"x = 2 * n";
    let lowered = compile(
        &Sources::default(),
        source,
        START,
        Target::X86_64,
        Linking::default(),
        &FRAGMENT,
    )
    .unwrap();
    assert_eq!(lowered.module.fragment.unwrap().inputs[0].at, START.plus(8));
}
