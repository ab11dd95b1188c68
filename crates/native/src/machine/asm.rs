//! Selects inline assembly.
//!
//! [`asm::plan`] has found a physical register for each operand that needs one. An operand for which any register would
//! do stays virtual all the same, so that the allocator may choose better. The others are copied to and from the
//! registers that were planned.

use super::patterns::{AsmPatterns, Patterns};
use super::{MachineBuilder, OperandRole, Operation, Pin};
use crate::asm::{self, AsmDialect, AsmPlan, Placement};
use crate::code::Label;
use crate::reg::{Reg, RegSet};
use crate::settings::fixed_registers;
use limpide_ir::{Asm, AsmExits, AsmPlace, InstId, Intrinsic, Operand, Type, Var};
use rustc_hash::FxHashMap;

/// With more registers than this to find, the plan's own are used, which are known to be enough.
const MAX_VIRTUAL_REGISTERS: usize = 8;

#[derive(Clone, Debug)]
pub struct AsmOp<V> {
    pub source: InstId,
    /// The operands, and then the slot of each that is stored.
    pub values: Vec<(V, OperandRole)>,
    /// Where the labels of `asm goto` are.
    pub labels: Vec<Label>,
    /// Physical registers that it may change at any time, besides its operands.
    pub clobbers: RegSet,
}

/// A register operand, and what the statement does with it.
struct AsmRegister {
    reg: Reg,
    role: OperandRole,
}

/// The operands of one statement, as they are given their places.
struct AsmSelection<'s, V> {
    asm: &'s Asm,
    plan: &'s AsmPlan,
    /// How many registers beyond the plan's may be asked of the allocator, if it may choose at all.
    spare_registers: Option<usize>,
    values: Vec<(V, OperandRole)>,
    /// The register of each operand so far, if it has one.
    registers: Vec<Option<Reg>>,
    /// The registers that the plan gave to operands, and that have been exchanged for virtual ones.
    released: RegSet,
    /// Those that are kept, and those of them that carry an input.
    kept: RegSet,
    inputs: RegSet,
}

pub fn select_asm<'a, S: Patterns<'a>>(selector: &mut S, asm: &Asm) {
    let build = selector.builder();
    let settings = &build.func.settings;
    let plan = match asm::plan(asm, build.module, settings, S::DIALECT, RegSet::EMPTY) {
        Ok(plan) => plan,
        Err(message) => return build.fail(message),
    };
    let taken = plan.touched.union(fixed_registers(settings));
    let mut selection = AsmSelection {
        asm,
        plan: &plan,
        spare_registers: MAX_VIRTUAL_REGISTERS.checked_sub(taken.len()),
        values: Vec::with_capacity(asm.operands.len()),
        registers: Vec::with_capacity(asm.operands.len()),
        released: RegSet::EMPTY,
        kept: RegSet::EMPTY,
        inputs: RegSet::EMPTY,
    };
    for index in 0..asm.operands.len() {
        selection.add_operand(selector, index);
    }
    let mut values = selection.values;
    for operand in &asm.operands {
        if let AsmPlace::Stored { to, .. } = operand.place {
            let slot = selector.without_register(AsmPlace::Memory(to));
            values.push((slot, OperandRole::Use));
        }
    }

    let build = selector.builder();
    let labels: Vec<_> = asm
        .labels()
        .iter()
        .map(|_| build.buffer.new_label())
        .collect();
    let clobbers = plan
        .touched
        .without(selection.released)
        .union(selection.kept);
    build.needs.asm_registers = build.needs.asm_registers.union(clobbers);
    build.emit(S::defining(clobbers.without(selection.inputs)));
    build.emit(S::statement(AsmOp {
        source: build.current,
        values,
        labels: labels.clone(),
        clobbers,
    }));
    if let Some(exits) = &asm.exits {
        add_edges(build, exits, &labels);
    }
    for (operand, reg) in asm.operands.iter().zip(selection.registers) {
        if let AsmPlace::Output(var) | AsmPlace::InOut(_, var) = operand.place {
            take_output(selector, var, reg.expect("an output is in a register"));
        }
    }
}

impl<V> AsmSelection<'_, V> {
    fn add_operand<'a, S: Patterns<'a, Value = V>>(&mut self, selector: &mut S, index: usize) {
        let place = self.asm.operands[index].place;
        let mut register = None;
        let mut role = OperandRole::Use;
        let value = match self.plan.operands[index] {
            Placement::Constant | Placement::Memory => selector.without_register(place),
            Placement::Spilled => unreachable!("such an operand has been put in memory"),
            Placement::Shared(physical) => S::in_register(physical),
            Placement::AddressIn(physical) => self.memory_operand(selector, place, physical),
            Placement::Reg(physical) => {
                let chosen = self.register_operand(selector, index, physical);
                register = Some(chosen.reg);
                role = chosen.role;
                S::in_register(chosen.reg)
            }
        };
        self.values.push((value, role));
        self.registers.push(register);
    }

    fn memory_operand<'a, S: Patterns<'a, Value = V>>(
        &mut self,
        selector: &mut S,
        place: AsmPlace,
        physical: Reg,
    ) -> V {
        let address = place.input().expect("memory has an address");
        let Some(spare) = self.spare_registers else {
            self.keep(selector, physical, Some(address), Type::I64);
            return S::in_memory_at(physical);
        };
        self.released.insert(physical);
        self.spare_registers = Some(spare.saturating_sub(1));
        selector.memory_at(address, if spare > 0 { 2 } else { 1 })
    }

    fn register_operand<'a, S: Patterns<'a, Value = V>>(
        &mut self,
        selector: &mut S,
        index: usize,
        physical: Reg,
    ) -> AsmRegister {
        let operand = &self.asm.operands[index];
        let ty = operand.ty.widened();
        let only_named = |reg| AsmRegister {
            reg,
            role: OperandRole::Use,
        };
        if physical == S::DIALECT.stack_pointer {
            use_stack_pointer(selector, operand.place);
            return only_named(physical);
        }
        let output = self.plan.output_tied_to[index].and_then(|it| *self.registers.get(it)?);
        if let Some(reg) = output.filter(|reg| reg.is_virtual()) {
            return only_named(reg);
        }
        if let Some(place) = self.virtual_place(index, physical, S::DIALECT) {
            self.released.insert(physical);
            return virtual_operand(selector, place, ty);
        }
        self.keep(selector, physical, operand.place.input(), ty);
        // It counts among the clobbers, which say that it is written.
        only_named(physical)
    }

    /// If the allocator may choose an operand's register: its place, together with the input that is tied to it.
    fn virtual_place(&self, index: usize, physical: Reg, dialect: &AsmDialect) -> Option<AsmPlace> {
        let operand = &self.asm.operands[index];
        let is_movable = self.plan.movable >> index & 1 == 1;
        if self.spare_registers.is_none()
            || !is_movable
            || !dialect.is_natural(physical, operand.ty)
        {
            return None;
        }
        let mut ties = self.plan.output_tied_to.iter();
        let Some(tied) = ties.position(|&output| output == Some(index)) else {
            return Some(operand.place);
        };
        let input = &self.asm.operands[tied];
        match (operand.place, input.place) {
            (AsmPlace::Output(var), AsmPlace::Input(value))
                if tied > index && input.ty.widened() == operand.ty.widened() =>
            {
                Some(AsmPlace::InOut(value, var))
            }
            _ => None,
        }
    }

    /// Leaves an operand in the register that was planned for it.
    fn keep<'a, S: Patterns<'a, Value = V>>(
        &mut self,
        selector: &mut S,
        physical: Reg,
        input: Option<Operand>,
        ty: Type,
    ) {
        self.kept.insert(physical);
        if let Some(value) = input.filter(|&value| value != Operand::Undefined) {
            put_in_any_class(selector, physical, value, ty);
            self.inputs.insert(physical);
        }
    }
}

/// The allocator knows nothing of the stack pointer, so no plain copy reaches it.
fn use_stack_pointer<'a, S: Patterns<'a>>(selector: &mut S, place: AsmPlace) {
    let build = selector.builder();
    // A statement names it to say that it pushes or calls.
    build.needs.borrows_red_zone = true;
    if let Some(value) = place.input().filter(|&value| value != Operand::Undefined) {
        build.needs.is_dynamic = true;
        let unused = build.temp(Type::I64);
        selector.intrinsic(unused, Intrinsic::StackRestore, &[value]);
    }
}

fn take_output<'a, S: Patterns<'a>>(selector: &mut S, var: Var, reg: Reg) {
    let build = selector.builder();
    let Some(dst) = build.wanted(var) else {
        return;
    };
    let ty = build.func.type_of(var);
    if reg == S::DIALECT.stack_pointer {
        selector.intrinsic(dst, Intrinsic::StackSave, &[]);
    } else if reg.is_virtual() || S::DIALECT.is_natural(reg, ty) {
        build.copy(dst, reg);
    } else {
        selector.change_class(dst, reg, other_class(ty));
    }
}

/// The edge that the code takes by running to its end comes first.
fn add_edges<T: Operation>(build: &mut MachineBuilder<T>, exits: &AsmExits, labels: &[Label]) {
    let frequencies: FxHashMap<_, _> = build.edge_frequencies().collect();
    build.edge(exits.next, frequencies[&exits.next]);
    for (target, &label) in exits.labels.iter().zip(labels) {
        build.edge(*target, frequencies[target]);
        build.pin(Pin::Label(label));
    }
}

/// Gives an operand a virtual register, which holds its input if it has one.
fn virtual_operand<'a, S: AsmPatterns<'a>>(
    selector: &mut S,
    place: AsmPlace,
    ty: Type,
) -> AsmRegister {
    let build = selector.builder();
    let mut copy_of = |value, role| {
        let reg = build.temp(ty);
        build.put(reg, value, ty);
        AsmRegister { reg, role }
    };
    match place {
        AsmPlace::Input(Operand::Var(var)) => AsmRegister {
            reg: build.var(var),
            role: OperandRole::Use,
        },
        AsmPlace::Input(value) => copy_of(value, OperandRole::Use),
        AsmPlace::InOut(value, _)
        | AsmPlace::Stored {
            input: Some(value), ..
        } => copy_of(value, OperandRole::Update),
        // An output that starts to live before the statement shares no register with its inputs.
        AsmPlace::Output(_) | AsmPlace::Stored { input: None, .. } => {
            let reg = build.temp(if ty.is_int() { Type::I64 } else { ty });
            build.emit(S::undefined(reg));
            AsmRegister {
                reg,
                role: OperandRole::Update,
            }
        }
        AsmPlace::Memory(_) => unreachable!("memory is no register"),
    }
}

fn put_in_any_class<'a, S: AsmPatterns<'a>>(selector: &mut S, dst: Reg, value: Operand, ty: Type) {
    if S::DIALECT.is_natural(dst, ty) {
        return selector.builder().put(dst, value, ty);
    }
    let src = selector.builder().operand(value, ty);
    selector.change_class(dst, src, ty);
}

/// The type of the same size that lives in the other kind of register.
pub fn other_class(ty: Type) -> Type {
    match ty {
        Type::I32 => Type::F32,
        Type::I64 => Type::F64,
        Type::F32 => Type::I32,
        _ => Type::I64,
    }
}
