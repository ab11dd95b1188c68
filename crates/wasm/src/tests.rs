//! Any control-flow graph must become a valid module that takes the same path.

use crate::limits::MAX_TABLE;
use crate::structure::{BranchLabel, Structure, StructureItem};
use crate::{compile, listing};
use limpide_analysis::Cfg;
use limpide_ir::{
    BinaryOp, Block, Builder, Definition, Function, Global, GlobalKind, Hint, Inst, Linkage,
    Linking, Module, Operand, PassMode, Switch, SwitchCase, Target, Test, Type,
};
use limpide_source::{Loc, Names};

/// One function whose blocks jump anywhere, so that most of its loops are irreducible.
fn tangle(seed: u64) -> Module {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut module = Module::new(Target::Wasm32, Linking::default(), Names::default());
    let name = Some(module.names.intern("tangle"));
    let global = module.globals.push(Global::new(
        name,
        GlobalKind::Function,
        Linkage::External,
        Definition::Code,
    ));
    let mut builder = Builder::new(Function::new(global, Loc::NONE));
    builder.func.results.push(Type::I32);
    let state = builder.param(Type::I32, None, PassMode::Scalar);
    let blocks: Vec<Block> = (0..random.usize(1..24))
        .map(|_| builder.new_block())
        .collect();
    for &block in &blocks {
        builder.start(block);
        let next = builder.binary(BinaryOp::Mul, Type::I32, state.into(), Operand::Int(3));
        builder.copy(state, next);
        let kind = random.u8(0..8);
        let mut any = || blocks[random.usize(..blocks.len())];
        match kind {
            0 => builder.ret(&[state.into()]),
            1 | 2 => builder.jump(any()),
            3 => {
                let cases = (0..6)
                    .map(|value| SwitchCase {
                        low: value,
                        high: value,
                        target: any(),
                    })
                    .collect();
                builder.push(Inst::Switch(Box::new(Switch {
                    ty: Type::I32,
                    value: state.into(),
                    cases,
                    default: any(),
                    chances: Vec::new(),
                })));
            }
            _ => builder.branch(
                Test::nonzero(Type::I32, state.into()),
                any(),
                any(),
                Hint::None,
            ),
        }
    }
    module.functions.push(builder.finish());
    module
}

#[test]
fn tangled_graphs_validate() {
    for seed in 0..500 {
        let object = compile(&mut tangle(seed), false, None).unwrap();
        wasmparser::validate(&object)
            .map(drop)
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
    }
}

#[test]
fn every_edge_arrives_at_its_target() {
    for seed in 0..500 {
        let func = &tangle(seed).functions[0];
        let cfg = Cfg::new(func);
        let structure = Structure::new(func, &cfg);
        assert_eq!(structure.blocks().count(), cfg.reverse_postorder().len());
        for (from, to) in structure
            .blocks()
            .flat_map(|from| cfg.successors(from).iter().map(move |&to| (from, to)))
        {
            let route = structure.route(from, to);
            let (BranchLabel::Before(position) | BranchLabel::Repeat(position)) = route.label;
            let arrival = structure.items[position..]
                .iter()
                .find_map(|item| match item {
                    StructureItem::Code(block) => Some(*block),
                    StructureItem::Dispatch(entries) => {
                        Some(entries[route.selector.unwrap() as usize])
                    }
                    StructureItem::LoopStart | StructureItem::LoopEnd { .. } => None,
                });
            assert_eq!(arrival, Some(to), "seed {seed}");
        }
    }
}

#[test]
fn a_listing_ties_stack_code_to_its_instruction() {
    let mut module = tangle(1);
    let lines = listing(&mut module).unwrap().remove(0).lines;
    assert!(lines[0].text.starts_with("(func $tangle"));
    let product = lines
        .iter()
        .position(|line| line.text.trim() == "i32.mul")
        .unwrap();
    assert!(matches!(
        module.functions[0][lines[product].origin.unwrap()],
        Inst::Binary {
            op: BinaryOp::Mul,
            ..
        }
    ));
    assert!(matches!(
        module.functions[0][lines[product + 1].origin.unwrap()],
        Inst::Copy { .. }
    ));
}

/// A ring of blocks, each of which can be entered from outside, needs a dispatch to all of them.
#[test]
fn a_dispatch_is_split_into_tables_that_engines_accept() {
    let mut module = tangle(0);
    let mut builder = Builder::new(Function::new(module.functions[0].global, Loc::NONE));
    let value = builder.param(Type::I32, None, PassMode::Scalar).into();
    let ring: Vec<Block> = (0..MAX_TABLE + 10).map(|_| builder.new_block()).collect();
    let cases = (0..)
        .zip(&ring)
        .map(|(number, &target)| SwitchCase {
            low: number,
            high: number,
            target,
        })
        .collect();
    builder.push(Inst::Switch(Box::new(Switch {
        ty: Type::I32,
        value,
        cases,
        default: ring[0],
        chances: Vec::new(),
    })));
    for (index, &block) in ring.iter().enumerate() {
        builder.start(block);
        builder.jump(ring[(index + 1) % ring.len()]);
    }
    module.functions[0] = builder.finish();

    let object = compile(&mut module, false, None).unwrap();
    wasmparser::validate(&object).map(drop).unwrap();
    let mut sizes = Vec::new();
    for payload in wasmparser::Parser::new(0).parse_all(&object) {
        let wasmparser::Payload::CodeSectionEntry(body) = payload.unwrap() else {
            continue;
        };
        for operator in body.get_operators_reader().unwrap() {
            if let wasmparser::Operator::BrTable { targets } = operator.unwrap() {
                sizes.push(targets.len() as usize);
            }
        }
    }
    assert!(sizes.ends_with(&[MAX_TABLE, 10]), "{sizes:?}");
    assert!(sizes.iter().all(|&size| size <= MAX_TABLE), "{sizes:?}");
}

#[test]
fn each_vector_instruction_has_the_name_of_its_opcode() {
    use wasm_encoder::{CodeSection, Encode, FunctionSection, TypeSection};
    for instruction in limpide_ir::wasm::INSTRUCTIONS {
        let mut code = vec![0xfd];
        u32::from(instruction.opcode).encode(&mut code);
        let mut body = wasm_encoder::Function::new([]);
        body.raw(code).instructions().end();
        let mut types = TypeSection::new();
        types.ty().function([], []);
        let mut module = wasm_encoder::Module::new();
        module.section(&types);
        module.section(FunctionSection::new().function(0));
        module.section(CodeSection::new().function(&body));
        let text = wasmprinter::print_bytes(module.finish()).unwrap();
        assert!(
            text.lines().any(|line| line.trim() == instruction.name),
            "{text}"
        );
    }
}
