//! Selects inline assembly.
//!
//! [`asm::plan`] has found a physical register for each operand that needs one. An operand for which any register would
//! do stays virtual all the same, so that the allocator may choose better. The others are copied to and from the
//! registers that were planned.

use super::patterns::AsmPatterns;
use super::{MachineBuilder, OperandRole, Operation, Pin};
use crate::asm::{self, Placement};
use crate::code::Label;
use crate::reg::{Reg, RegSet};
use limpide_ir::{Asm, AsmExits, AsmOperand, AsmPlace, InstId, Operand, Type, Var};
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

/// A variable that the statement leaves in a register.
struct AsmOutput {
    var: Var,
    reg: Reg,
}

pub fn select_asm<'a, S: AsmPatterns<'a>>(selector: &mut S, asm: &Asm) {
    let features = selector.builder().func.settings.features;
    let plan = match asm::plan(
        asm,
        selector.builder().module,
        features,
        S::DIALECT,
        RegSet::EMPTY,
    ) {
        Ok(plan) => plan,
        Err(message) => return selector.builder().fail(message),
    };
    let may_be_virtual = plan.touched.len() <= MAX_VIRTUAL_REGISTERS;
    // The registers that the plan gave to operands; those of them that are kept; and those of these that carry an input.
    let mut planned = RegSet::EMPTY;
    let mut fixed = RegSet::EMPTY;
    let mut inputs = RegSet::EMPTY;
    let mut values = Vec::with_capacity(asm.operands.len());
    let mut outputs = Vec::new();
    for (index, (operand, &placement)) in asm.operands.iter().zip(&plan.operands).enumerate() {
        let (Placement::Reg(physical) | Placement::AddressIn(physical)) = placement else {
            values.push((selector.without_register(operand.place), OperandRole::Use));
            continue;
        };
        planned.insert(physical);
        let is_address = matches!(placement, Placement::AddressIn(_));
        let ty = if is_address {
            Type::I64
        } else {
            operand.ty.widened()
        };
        let is_tied = operand.constraint.bytes().any(|byte| byte.is_ascii_digit());
        let is_movable =
            plan.movable >> index & 1 == 1 && !is_tied && S::DIALECT.is_natural(physical, ty);
        let is_memory = matches!(operand.place, AsmPlace::Memory(_));

        let AsmRegister { reg, role } = if may_be_virtual && is_movable && !is_memory {
            virtual_operand(selector, operand, ty)
        } else {
            fixed.insert(physical);
            if let Some(value) = operand.place.input() {
                put_in_any_class(selector, physical, value, ty);
                inputs.insert(physical);
            }
            // It counts among the clobbers, which say that it is written.
            AsmRegister {
                reg: physical,
                role: OperandRole::Use,
            }
        };
        if let AsmPlace::Output(var) | AsmPlace::InOut(_, var) = operand.place {
            outputs.push(AsmOutput { var, reg });
        }
        let value = if is_address {
            S::in_memory_at(reg)
        } else {
            S::in_register(reg)
        };
        values.push((value, role));
    }
    for operand in &asm.operands {
        if let AsmPlace::Stored { to, .. } = operand.place {
            values.push((
                selector.without_register(AsmPlace::Memory(to)),
                OperandRole::Use,
            ));
        }
    }

    let build = selector.builder();
    let labels: Vec<_> = asm
        .labels()
        .iter()
        .map(|_| build.buffer.new_label())
        .collect();
    let clobbers = plan.touched.without(planned).union(fixed);
    build.needs.asm_registers = build.needs.asm_registers.union(clobbers);
    build.emit(S::defining(clobbers.without(inputs)));
    build.emit(S::statement(AsmOp {
        source: build.current,
        values,
        labels: labels.clone(),
        clobbers,
    }));
    if let Some(exits) = &asm.exits {
        add_edges(build, exits, &labels);
    }
    for output in outputs {
        take_output(selector, output);
    }
}

fn take_output<'a, S: AsmPatterns<'a>>(selector: &mut S, output: AsmOutput) {
    let build = selector.builder();
    let Some(dst) = build.wanted(output.var) else {
        return;
    };
    let ty = build.func.type_of(output.var);
    if output.reg.is_virtual() || S::DIALECT.is_natural(output.reg, ty) {
        build.copy(dst, output.reg);
    } else {
        selector.change_class(dst, output.reg, other_class(ty));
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
    operand: &AsmOperand,
    ty: Type,
) -> AsmRegister {
    let build = selector.builder();
    let mut copy_of = |value, role| {
        let reg = build.temp(ty);
        build.put(reg, value, ty);
        AsmRegister { reg, role }
    };
    match operand.place {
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
        AsmPlace::Memory(_) => unreachable!("the address of memory stays in its planned register"),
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
