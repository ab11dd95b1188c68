//! Allocates random functions for random small processors, and checks the checker.

use super::{AllocatedStep, Allocation, EventLog, Location, RegisterAllocator, RegisterFile};
use crate::machine::{
    BlockId, Constant, EdgeId, EdgeMove, InstData, InstKind, MachineBlock, MachineBody,
    MachineEdge, OperandRole, RegData, RegOperand,
};
use crate::reg::{Reg, RegSet};
use fastrand::Rng;
use limpide_ir::{InstId, Operand, Type};
use limpide_source::Span;

const ARGUMENTS: [Reg; 2] = [Reg::int(0), Reg::int(1)];

/// Each block has a phi for each of some variables, so any edge between any two blocks is valid.
struct BodyGenerator {
    random: Rng,
    body: MachineBody,
}

impl BodyGenerator {
    fn register(&mut self, constant: Option<Constant>) -> Reg {
        self.body.regs.push(RegData {
            constant,
            ..RegData::new(Type::I64)
        })
    }

    fn push(&mut self, kind: InstKind, operands: &[(Reg, OperandRole)]) {
        let start = self.body.operands.len();
        for &(reg, role) in operands {
            let may_be_memory = kind == InstKind::Plain
                && reg.is_virtual()
                && role != OperandRole::Def
                && self.random.bool();
            self.body.operands.push(RegOperand {
                reg,
                role,
                memory_bytes: if may_be_memory { 8 } else { 0 },
            });
        }
        self.body.insts.push(InstData {
            operands: Span::new(start, self.body.operands.len()),
            kind,
            source: InstId::new(0),
        });
    }

    fn copy(&mut self, dst: Reg, src: Reg) {
        self.push(
            InstKind::Copy,
            &[(dst, OperandRole::Def), (src, OperandRole::Use)],
        );
    }

    fn constant(&mut self) -> Reg {
        let value = if self.random.bool() { 1 } else { i64::MAX };
        self.register(Some(Constant::Operand(Operand::Int(value))))
    }

    /// Computes a new value from those at hand.
    fn compute(&mut self, at_hand: &[Reg]) -> Reg {
        let [left, right] = [(); 2].map(|()| at_hand[self.random.usize(..at_hand.len())]);
        let dst = self.register(None);
        match self.random.u8(..8) {
            0 => {
                self.copy(ARGUMENTS[0], left);
                self.copy(ARGUMENTS[1], right);
                self.push(
                    InstKind::Call,
                    &[
                        (ARGUMENTS[0], OperandRole::Use),
                        (ARGUMENTS[1], OperandRole::Use),
                        (ARGUMENTS[0], OperandRole::Def),
                    ],
                );
                self.copy(dst, ARGUMENTS[0]);
            }
            1 => {
                self.copy(ARGUMENTS[0], left);
                self.push(
                    InstKind::Plain,
                    &[
                        (right, OperandRole::Use),
                        (ARGUMENTS[0], OperandRole::Update),
                        (ARGUMENTS[1], OperandRole::Def),
                    ],
                );
                self.copy(dst, ARGUMENTS[1]);
            }
            2 => {
                let constant = self.constant();
                self.push(InstKind::Constant, &[(constant, OperandRole::Def)]);
                return constant;
            }
            3..=5 => {
                self.copy(dst, left);
                self.push(
                    InstKind::Plain,
                    &[(right, OperandRole::Use), (dst, OperandRole::Update)],
                );
            }
            _ => self.push(
                InstKind::Plain,
                &[
                    (left, OperandRole::Use),
                    (right, OperandRole::Use),
                    (dst, OperandRole::Def),
                ],
            ),
        }
        dst
    }

    fn edge(&mut self, to: usize, phis: &[Reg], variables: &[Reg]) {
        let start = self.body.moves.len();
        for (index, &dst) in phis.iter().enumerate() {
            let src = match self.random.u8(..12) {
                0 => self.constant(),
                1 | 2 => variables[self.random.usize(..variables.len())],
                _ => variables[index],
            };
            self.body.moves.push(EdgeMove { dst, src });
        }
        let from = self.body.blocks.next_idx();
        let moves = Span::new(start, self.body.moves.len());
        self.body.edges.push(MachineEdge {
            from,
            to: BlockId::new(to),
            frequency: self.random.f32(),
            moves,
        });
    }
}

fn random_function(seed: u64, max_invariants: usize) -> MachineBody {
    let mut maker = BodyGenerator {
        random: Rng::with_seed(seed),
        body: MachineBody {
            prologue_frequency: 1.0,
            ..MachineBody::default()
        },
    };
    for _ in 0..Reg::PHYSICAL {
        maker.register(None);
    }
    let blocks = maker.random.usize(2..12);
    let variable_count = maker.random.usize(1..10);
    let phis: Vec<Vec<Reg>> = (0..blocks)
        .map(|_| (0..variable_count).map(|_| maker.register(None)).collect())
        .collect();
    let invariants: Vec<Reg> = (0..maker.random.usize(..=max_invariants))
        .map(|_| maker.register(None))
        .collect();
    for block in 0..blocks {
        let first_inst = maker.body.insts.len();
        let first_edge = maker.body.edges.len();
        let mut at_hand = [&phis[block][..], &invariants].concat();
        if block == 0 {
            for &reg in at_hand.iter() {
                maker.push(InstKind::Plain, &[(reg, OperandRole::Def)]);
            }
        }
        for _ in 0..maker.random.usize(..12) {
            let value = maker.compute(&at_hand);
            let index = maker.random.usize(..variable_count);
            at_hand[index] = value;
        }
        if block + 1 == blocks {
            for &reg in at_hand.iter() {
                maker.push(InstKind::Plain, &[(reg, OperandRole::Use)]);
            }
        } else {
            let other_target = maker.random.bool().then(|| maker.random.usize(1..blocks));
            maker.edge(block + 1, &phis[block + 1], &at_hand);
            if let Some(to) = other_target {
                maker.edge(to, &phis[to], &at_hand);
            }
        }
        maker.body.blocks.push(MachineBlock {
            insts: Span::new(first_inst, maker.body.insts.len()),
            edges: Span::new(first_edge, maker.body.edges.len()),
            frequency: 10.0 * maker.random.f32(),
            loop_end: None,
            is_frameless: block < seed as usize % 3,
            source: None,
        });
    }
    let mut body = maker.body;
    for edge in body.edges.iter().filter(|edge| edge.to <= edge.from) {
        body.blocks[edge.to].loop_end = Some(edge.from + 1);
    }
    body.incoming.fill(
        blocks,
        body.edges
            .iter()
            .enumerate()
            .map(|(index, edge)| (edge.to, EdgeId::new(index))),
    );
    body
}

fn registers(seed: u64) -> RegisterFile {
    let limit = seed.is_multiple_of(5).then_some(seed as usize % 4 + 1);
    RegisterFile::new(
        RegSet((1 << (5 + seed % 8)) - 1),
        RegSet(0b1111_0000),
        limit,
    )
}

#[test]
fn random_functions_pass_the_checker() {
    let mut allocator = RegisterAllocator::default();
    let mut allocation = Allocation::default();
    // The last few have so many live values that some live in memory.
    let small = (0..600).map(|seed| (seed, 6));
    let large = (0..6).map(|seed| (seed, 400));
    for (seed, max_invariants) in small.chain(large) {
        let body = random_function(seed, max_invariants);
        allocator.allocate(
            &body,
            registers(seed),
            &mut EventLog::default(),
            &mut allocation,
        );
        assert_eq!(
            allocator.check(&body, registers(seed), &allocation),
            Ok(()),
            "seed {seed}"
        );
    }
}

#[test]
fn the_checker_notices_an_operand_in_the_wrong_register() {
    let mut allocator = RegisterAllocator::default();
    let mut allocation = Allocation::default();
    for seed in 0..50 {
        let body = random_function(seed, 6);
        let all = RegSet(0xffff);
        allocator.allocate(
            &body,
            registers(seed),
            &mut EventLog::default(),
            &mut allocation,
        );
        // The allocation's own registers ends before this register, so nothing is ever in it.
        *allocation.places.last_mut().unwrap() = Location::Reg(Reg::int(15));
        let fault = allocator
            .check(
                &body,
                RegisterFile {
                    all,
                    ..registers(seed)
                },
                &allocation,
            )
            .unwrap_err();
        assert!(fault.contains("does not find"), "seed {seed}: {fault}");
    }
}

#[test]
fn the_checker_notices_missing_spills() {
    let mut allocator = RegisterAllocator::default();
    let mut allocation = Allocation::default();
    let body = random_function(3, 400);
    allocator.allocate(
        &body,
        registers(3),
        &mut EventLog::default(),
        &mut allocation,
    );
    for step in &mut allocation.steps {
        if let AllocatedStep::Transfer {
            to: to @ Location::Slot(_),
            from: from @ Location::Reg(_),
            ..
        } = step
        {
            *to = *from;
        }
    }
    assert!(allocator.check(&body, registers(3), &allocation).is_err());
}

/// A random function in which every fifth value is a vector, and every seventh must avoid some
/// registers. The processor's calls preserve half of two registers.
fn function_of_mixed_widths(seed: u64) -> (MachineBody, RegisterFile) {
    let mut body = random_function(seed, 6);
    for (reg, data) in body.regs.iter_mut_enumerated() {
        if !reg.is_virtual() || (reg.index() % 5 == 0 && data.constant.is_none()) {
            data.ty = Type::V128;
        }
        if reg.is_virtual() && reg.index() % 7 == 0 {
            data.excluded = RegSet(0b1_0100_0000);
        }
    }
    let registers = RegisterFile {
        half_saved: RegSet(0b11_0000),
        ..RegisterFile::new(RegSet(0x1ff), RegSet(0b1111_0000), None)
    };
    (body, registers)
}

#[test]
fn wide_and_restricted_values_pass_the_checker() {
    let mut allocator = RegisterAllocator::default();
    let mut allocation = Allocation::default();
    let mut noticed = 0;
    for seed in 0..150 {
        let (body, registers) = function_of_mixed_widths(seed);
        allocator.allocate(&body, registers, &mut EventLog::default(), &mut allocation);
        let outcome = allocator.check(&body, registers, &allocation);
        assert_eq!(outcome, Ok(()), "seed {seed}");

        let all_half_saved = RegisterFile {
            half_saved: registers.callee_saved,
            ..registers
        };
        noticed += u32::from(allocator.check(&body, all_half_saved, &allocation).is_err());
    }
    assert!(noticed > 0, "the checker misses the loss of an upper half");
}
