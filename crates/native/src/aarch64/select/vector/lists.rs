//! The instructions that name two to four consecutive registers: lookups in tables, and loads and stores of structures.
//!
//! Colouring cannot keep registers together, so each list gets physical ones, with copies to or from them. The allocator
//! mostly gives a value the register that it is copied to, and then the copy disappears.
//!
//! ```text
//! r = arm.ld3.16b.0(p)            ld3 {v16.16b - v18.16b}, [p]
//! b = arm.ld3.16b.2(p)     →      r = v16
//!                                 b = v18
//! ```
//!
//! An instruction of the IR has one result, so there each member of a structure is loaded alone. Here, those that see
//! the same memory become one load again.

use super::Selector;
use crate::aarch64::inst::Inst;
use crate::aarch64::regs::v;
use crate::reg::Reg;
use limpide_ir::arm::{A64Instruction, FirstOperand};
use limpide_ir::{self as ir, InstId, Intrinsic, Operand, Type, Var};
use smallvec::SmallVec;
use std::ops::Range;

/// The registers that lists take in turn. No call passes or preserves them.
const LIST_REGISTERS: Range<u8> = 16..32;
/// How many instructions may lie between the loads of two members.
const MAX_DISTANCE: usize = 32;

#[derive(Default)]
pub struct RegisterLists {
    /// How many of the registers have been taken in this round.
    taken: u8,
    /// The latest tables, which keep their registers in case they are used again.
    tables: Vec<PlacedList>,
    waiting: Vec<WaitingMember>,
}

struct PlacedList {
    members: SmallVec<[Reg; 4]>,
    first: u8,
}

/// A member that an earlier instruction will load.
struct WaitingMember {
    load: InstId,
    number: u8,
    dst: Reg,
}

impl RegisterLists {
    /// The first of `count` registers. They follow the last ones that were taken, so that several lists can be live.
    fn take(&mut self, count: u8) -> u8 {
        if LIST_REGISTERS.start + self.taken + count > LIST_REGISTERS.end {
            self.taken = 0;
        }
        let first = LIST_REGISTERS.start + self.taken;
        self.taken += count;
        self.tables.retain(|table| {
            let end = table.first + table.members.len() as u8;
            end <= first || first + count <= table.first
        });
        first
    }

    fn place(&mut self, members: &[Reg]) -> u8 {
        if let Some(table) = self.tables.iter().find(|table| *table.members == *members) {
            return table.first;
        }
        let first = self.take(members.len() as u8);
        self.tables.push(PlacedList {
            members: members.into(),
            first,
        });
        first
    }
}

impl Selector<'_> {
    /// Gives the first of the registers.
    pub(super) fn in_consecutive_registers(&mut self, members: &[Reg]) -> Reg {
        if let [only] = *members {
            return only;
        }
        let first = self.lists.place(members);
        for (number, &member) in (first..).zip(members) {
            self.build.copy(v(number), member);
        }
        v(first)
    }

    pub(super) fn access_structures(
        &mut self,
        instruction: A64Instruction,
        dst: Reg,
        args: &[Operand],
    ) {
        let (&address, members) = args.split_last().expect("an access has an address");
        if instruction.first_operand() == FirstOperand::Written {
            return self.load_member(instruction, dst, address);
        }
        let size = instruction.arrangement.bytes();
        let members: SmallVec<[Reg; 4]> = members
            .iter()
            .map(|&member| self.low_reg(member, size))
            .collect();
        let address = self.reg(address, Type::I64);
        let first = self.in_consecutive_registers(&members);
        self.emit(Inst::simd(instruction, &[first, address]));
    }

    /// Selection goes backwards, so each member hands its work on to the one before it, and the first does it all.
    fn load_member(&mut self, instruction: A64Instruction, dst: Reg, address: Operand) {
        let current = self.build.current;
        let mut members: Vec<_> = self
            .lists
            .waiting
            .extract_if(.., |member| member.load == current)
            .collect();
        members.push(WaitingMember {
            load: current,
            number: instruction.number,
            dst,
        });
        if let Some((load, result)) = self.earlier_member(instruction, address) {
            // Asking for its result makes sure that it is selected.
            self.build.var(result);
            for member in members {
                self.lists.waiting.push(WaitingMember { load, ..member });
            }
            return;
        }
        let address = self.reg(address, Type::I64);
        let first = self
            .lists
            .take(instruction.row().operands.views[0].register_count());
        self.emit(Inst::simd(instruction, &[v(first), address]));
        for member in members {
            self.build.copy(member.dst, v(first + member.number));
        }
    }

    /// The nearest load of a member of the same structures, and its result.
    fn earlier_member(
        &self,
        instruction: A64Instruction,
        address: Operand,
    ) -> Option<(InstId, Var)> {
        let func = self.build.func;
        let facts = &self.build.survey.facts.insts;
        let current = self.build.current;
        let earlier = std::iter::successors(func.previous(current), |&id| func.previous(id));
        for id in earlier.take(MAX_DISTANCE) {
            if facts[id].epoch != facts[current].epoch {
                break;
            }
            if let ir::Inst::Intrinsic(call) = &func[id]
                && let Intrinsic::Machine(op) = call.op
                && A64Instruction::from(op).with(instruction.number) == instruction
                && call.args[0] == address
            {
                return Some((id, call.dst?));
            }
        }
        None
    }
}
