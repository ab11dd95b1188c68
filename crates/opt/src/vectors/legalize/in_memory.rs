//! On a target without vector registers, each `V128` variable becomes a slot, and each lane an access to it.
//!
//! ```text
//! w = insert.f32.1(v, x)       →      memory.copy &w, &v, 16
//!                                     store &w + 4, x
//! ```
//!
//! SROA can then keep the lanes in scalar variables.

use super::is_needed_whole;
use crate::edit::{Cursor, after_phis};
use crate::vectors::{VectorInst, VectorWriter};
use index_vec::{IndexVec, index_vec};
use limpide_ir::{
    Access, Address, BinaryOp, Block, Function, Inst, InstId, Intrinsic, Operand, Select, Slot,
    Type, Var, VectorOp,
};

const SIZE: u64 = 16;

/// Tells whether there was anything to move. Of vector operations, only constants and those on one lane may be left.
pub(super) fn move_variables(func: &mut Function, pointer: Type) -> bool {
    let has_no_scalar_form = |id| match &func[id] {
        Inst::Intrinsic(call) => matches!(call.op, Intrinsic::Vector(VectorOp::Lanes(..), _)),
        _ => false,
    };
    if is_needed_whole(func, Type::is_vector) || func.all_insts().any(has_no_scalar_form) {
        return false;
    }
    let homes = choose_homes(func);
    for index in 0..func.layout.len() {
        let mut cursor = Cursor::new(func, func.layout[index]);
        while let Some(site) = cursor.next(func) {
            let mut mover = VariableMover {
                code: VectorWriter { func, site },
                homes: &homes,
                pointer,
            };
            if mover.replace_site() {
                func.remove_redundant(site);
            }
        }
    }
    // Nothing names them any more.
    for var in func.vars.iter_mut().filter(|var| var.ty.is_vector()) {
        var.ty = Type::I32;
    }
    true
}

/// A vector that is built lane by lane stays in one slot: an insertion works in place if it is the only use of an
/// vector that the last insertion in its block made.
fn choose_homes(func: &mut Function) -> IndexVec<Var, Option<Slot>> {
    let mut mentions: IndexVec<Var, u32> = index_vec![0; func.vars.len()];
    for id in func.all_insts() {
        // A use that comes first sees the value of an earlier iteration, and so counts as several.
        func[id].for_each_use(|var| mentions[var] += if mentions[var] == 0 { 2 } else { 1 });
        func[id].for_each_result(|&var| mentions[var] += 1);
    }
    let mut homes = index_vec![None; func.vars.len()];
    let insts: Vec<InstId> = func.all_insts().collect();
    let mut unfinished = None;
    for id in insts {
        match VectorInst::of(&func[id]) {
            Some(inst) if matches!(inst.op, VectorOp::Insert(..)) && mentions[inst.dst] == 2 => {
                homes[inst.dst] = match inst.args[0].as_var() {
                    Some(source) if unfinished == Some(source) => homes[source],
                    _ => Some(func.new_slot(SIZE, SIZE as u32, None)),
                };
                unfinished = Some(inst.dst);
            }
            _ if func[id].is_terminator() => unfinished = None,
            _ => {}
        }
    }
    for var in func.vars.indices() {
        if func.type_of(var).is_vector() && homes[var].is_none() {
            homes[var] = Some(func.new_slot(SIZE, SIZE as u32, func.vars[var].name));
        }
    }
    homes
}

struct VariableMover<'a> {
    code: VectorWriter<'a>,
    homes: &'a IndexVec<Var, Option<Slot>>,
    pointer: Type,
}

impl VariableMover<'_> {
    fn is_vector(&self, var: Var) -> bool {
        self.homes.get(var).is_some_and(Option::is_some)
    }

    /// An undefined vector is in a slot that nothing writes.
    fn home(&mut self, vector: Operand) -> Operand {
        let slot = vector.as_var().and_then(|var| self.homes[var]);
        Operand::Slot(
            slot.unwrap_or_else(|| self.code.func.new_slot(SIZE, SIZE as u32, None)),
            0,
        )
    }

    fn lane_address(&mut self, vector: Operand, lane: Type, index: u8) -> Address {
        Address {
            base: self.home(vector),
            offset: i32::from(index) * lane.bytes() as i32,
        }
    }

    fn copy(&mut self, to: Operand, from: Operand, volatile: bool) {
        if to != from {
            self.code.push(Inst::CopyMemory {
                to,
                from,
                size: SIZE,
                volatile,
            });
        }
    }

    fn copy_vector(&mut self, to: Operand, vector: Operand) {
        if vector != Operand::Undefined {
            let from = self.home(vector);
            self.copy(to, from, false);
        }
    }

    fn pointer_to(&mut self, address: Address) -> Operand {
        let offset = i64::from(address.offset);
        match address.base.displaced(offset) {
            Some(constant) => constant,
            None if offset == 0 => address.base,
            None => self.code.binary(
                BinaryOp::Add,
                self.pointer,
                address.base,
                Operand::Int(offset),
            ),
        }
    }

    fn replace_site(&mut self) -> bool {
        let inst = &self.code.func[self.code.site];
        if let Some(inst) = VectorInst::of(inst) {
            self.move_operation(inst);
            return true;
        }
        let is_vector_store = matches!(inst, Inst::Store { access, .. } if access.ty.is_vector());
        let vector = inst.result().filter(|&dst| self.is_vector(dst));
        if !is_vector_store && vector.is_none() {
            return false;
        }
        let inst = inst.clone();
        let home = vector.map_or(Operand::Undefined, |dst| self.home(dst.into()));
        match inst {
            Inst::Store {
                address,
                value,
                access,
            } => {
                let to = self.pointer_to(address);
                let from = self.home(value);
                self.copy(to, from, access.volatile);
            }
            Inst::Load {
                address, access, ..
            } => {
                let from = self.pointer_to(address);
                self.copy(home, from, access.volatile);
            }
            Inst::Copy { value, .. } => self.copy_vector(home, value),
            Inst::Select(select) => {
                let Select {
                    test,
                    then,
                    otherwise,
                    ..
                } = *select;
                let [then, otherwise] = [then, otherwise].map(|vector| self.home(vector));
                let chosen = self.code.select(self.pointer, test, then, otherwise);
                self.copy(home, chosen, false);
            }
            Inst::Phi { inputs, .. } => self.move_phi(home, &inputs),
            _ => unreachable!("no other instruction gives a vector that can be cut"),
        }
        true
    }

    /// The phis of a block all read before any is assigned, so each input first goes to a slot of the phi's own.
    fn move_phi(&mut self, home: Operand, inputs: &[(Block, Operand)]) {
        let block = self
            .code
            .func
            .block_of(self.code.site)
            .expect("the phi is in a block");
        let incoming = self.home(Operand::Undefined);
        self.code.site = after_phis(self.code.func, block);
        self.copy(home, incoming, false);
        for &(source, value) in inputs {
            self.code.site = self.code.func.terminator(source);
            self.copy_vector(incoming, value);
        }
    }

    fn move_operation(&mut self, inst: VectorInst) {
        let VectorInst { dst, op, args, .. } = inst;
        match op {
            VectorOp::Constant(bytes) => {
                for index in 0..2 {
                    let address = self.lane_address(dst.into(), Type::I64, index);
                    let word = Operand::Int(bytes.lane(Type::I64, index.into()) as i64);
                    self.code.store(address, word, Access::plain(Type::I64));
                }
            }
            VectorOp::Extract(lane, index) => {
                let address = self.lane_address(args[0], lane, index);
                let access = Access::plain(lane);
                self.code.push(Inst::Load {
                    dst,
                    address,
                    access,
                });
            }
            VectorOp::Insert(lane, index) => {
                let home = self.home(dst.into());
                self.copy_vector(home, args[0]);
                let address = self.lane_address(dst.into(), lane, index);
                self.code.store(address, args[1], Access::plain(lane));
            }
            _ => unreachable!("{op:?} has been written as scalars"),
        }
    }
}
