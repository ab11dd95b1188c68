//! The analyses against their definitions, on seeded random graphs.

use super::*;
use limpide_ir::{
    Block, Function, GlobalId, Hint, Inst, Linking, Module, Operand, Target, Test, Type,
};
use limpide_source::{Loc, Names};

/// A function whose block `n` leads to the one or two blocks `edges[n]`, or returns. Branches test its parameter.
fn graph(edges: &[Vec<usize>]) -> Function {
    let mut func = Function::new(GlobalId::new(0), Loc::NONE);
    let test = Test::nonzero(Type::I32, Operand::Var(func.new_temp(Type::I32)));
    func.layout = edges.iter().map(|_| func.new_block()).collect();
    for (index, targets) in edges.iter().enumerate() {
        let end = match targets[..] {
            [next] => Inst::Jump(Block::new(next)),
            [a, b] => Inst::Branch {
                test,
                then: Block::new(a),
                otherwise: Block::new(b),
                hint: Hint::None,
            },
            _ => Inst::Return(Default::default()),
        };
        func.append(Block::new(index), end, Loc::NONE);
    }
    func
}

fn random_graphs() -> impl Iterator<Item = Function> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..500).map(move |_| {
        let count = random.usize(2..14);
        let mut targets = || {
            (0..random.usize(0..8).min(2))
                .map(|_| random.usize(1..count))
                .collect()
        };
        graph(&(0..count).map(|_| targets()).collect::<Vec<_>>())
    })
}

fn reaches(cfg: &Cfg, from: Block, to: Block, avoiding: Block) -> bool {
    let mut seen = vec![avoiding];
    let mut pending = vec![from];
    while let Some(block) = pending.pop() {
        if !seen.contains(&block) {
            seen.push(block);
            pending.extend(cfg.successors(block));
        }
    }
    seen[1..].contains(&to)
}

#[test]
fn dominators_and_frontiers_match_their_definitions() {
    for func in random_graphs() {
        let cfg = Cfg::new(&func);
        let dominators = Dominators::new(&cfg);
        let frontiers = dominators.frontiers(&cfg);
        for &upper in cfg.reverse_postorder() {
            for &lower in cfg.reverse_postorder() {
                let dominates = !reaches(&cfg, func.entry(), lower, upper);
                assert_eq!(dominators.dominates(upper, lower), dominates);
                assert_eq!(dominators.subtree(upper).contains(&lower), dominates);
                let mut above =
                    std::iter::successors(Some(upper), |&block| dominators.parent(block));
                assert_eq!(
                    Some(dominators.common(upper, lower)),
                    above.find(|&block| dominators.dominates(block, lower))
                );
                let borders = cfg
                    .predecessors(lower)
                    .iter()
                    .any(|&source| dominators.dominates(upper, source));
                assert_eq!(
                    frontiers[upper].contains(&lower),
                    borders && (!dominates || upper == lower)
                );
            }
        }
    }
}

#[test]
fn a_graph_is_reducible_if_only_back_edges_close_cycles() {
    let mut irreducible_count = 0;
    for func in random_graphs() {
        let cfg = Cfg::new(&func);
        let mut is_reducible = true;
        for &head in cfg.reverse_postorder() {
            let mut closes_cycle = false;
            for &source in cfg.predecessors(head) {
                if cfg.is_reachable(source) && cfg.rank(source) >= cfg.rank(head) {
                    closes_cycle = true;
                    is_reducible &= !reaches(&cfg, func.entry(), source, head);
                }
            }
            assert_eq!(cfg.closes_cycle(head), closes_cycle);
        }
        assert_eq!(Dominators::new(&cfg).is_reducible(), is_reducible);
        irreducible_count += usize::from(!is_reducible);
    }
    assert!(irreducible_count > 0, "the graphs test both algorithms");
}

#[test]
fn a_loop_is_what_reaches_its_back_edges() {
    for func in random_graphs() {
        let cfg = Cfg::new(&func);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        for &header in cfg.reverse_postorder() {
            let latches = || {
                cfg.predecessors(header)
                    .iter()
                    .filter(|&&source| dominators.dominates(header, source))
            };
            assert_eq!(loops.headed_by(header).is_some(), latches().count() > 0);
            let Some(id) = loops.headed_by(header) else {
                continue;
            };
            for &block in cfg.reverse_postorder() {
                let inside =
                    block == header || latches().any(|&latch| reaches(&cfg, block, latch, header));
                assert_eq!(loops.contains(id, block), inside);
                assert_eq!(loops.blocks(id).contains(&block), inside);
            }
        }
    }
}

#[test]
fn a_variable_is_live_where_a_reader_can_be_reached() {
    for func in random_graphs() {
        let cfg = Cfg::new(&func);
        let liveness = Liveness::new(&func, &cfg);
        let reads = |block: Block| matches!(func[func.terminator(block)], Inst::Branch { .. });
        let nowhere = Block::new(func.blocks.len());
        for &block in &func.layout {
            let live = func
                .layout
                .iter()
                .any(|&reader| reads(reader) && reaches(&cfg, block, reader, nowhere));
            assert_eq!(
                func.vars
                    .indices()
                    .filter(|&var| liveness.is_live_in(block, var))
                    .count(),
                usize::from(live)
            );
        }
    }
}

#[test]
fn nested_loops_multiply_and_all_flow_leaves() {
    let func = graph(&[vec![1], vec![2, 4], vec![2, 3], vec![1], vec![]]);
    let module = Module::new(Target::X86_64, Linking::default(), Names::default());
    let cfg = Cfg::new(&func);
    let mut frequencies = Frequencies::default();
    frequencies.compute(
        &func,
        &module,
        &cfg,
        &Loops::new(&cfg, &Dominators::new(&cfg)),
    );
    let of = |block| frequencies.of(Block::new(block));
    assert!(of(2) > 8.0 * of(3) && of(3) > 8.0 * of(0));
    assert!((of(4) - 1.0).abs() < 1e-3);
}
