//! Selects inline assembly. An operand that any register would do for stays virtual; the others are copied to and from
//! the physical registers that were planned for them.

use super::switch::SwitchSelector;
use super::{Builder, Operation, Pin, Role};
use crate::asm::{self, Dialect, Placement};
use crate::code::Label;
use crate::reg::{Reg, RegClass, RegSet};
use limpide_ir::{Asm, AsmExits, AsmOperand, AsmPlace, InstId, Operand, Type};
use rustc_hash::FxHashMap;

/// With more registers than this to find, the plan's own are used, which are known to be enough.
const MAX_VIRTUAL_REGISTERS: usize = 8;

#[derive(Clone, Debug)]
pub struct AsmOp<V> {
    pub source: InstId,
    /// The operands, and then the slot of each that is stored.
    pub values: Vec<(V, Role)>,
    /// Where the labels of `asm goto` are.
    pub labels: Vec<Label>,
    /// Physical registers that it may change at any time, besides its operands.
    pub clobbers: RegSet,
}

pub trait AsmSelector<'a>: SwitchSelector<'a> {
    /// Where an operand has ended up.
    type Value;

    fn in_register(reg: Reg, is_address: bool) -> Self::Value;
    /// An operand for which the plan has no register.
    fn written_out(&mut self, place: AsmPlace) -> Self::Value;
    /// Moves the bits of a scalar to the other class of registers.
    fn change_class(&mut self, dst: Reg, src: Reg, from: Type);
    /// These two have no code, and say that registers are about to be overwritten.
    fn defining(regs: RegSet) -> Self::Operation;
    fn undefined(reg: Reg) -> Self::Operation;
    fn statement(asm: AsmOp<Self::Value>) -> Self::Operation;
}

/// Gives the physical registers that the statement changes. An error is the message for the user.
pub fn select_asm<'a, S: AsmSelector<'a>>(
    selector: &mut S,
    asm: &Asm,
    dialect: &Dialect,
) -> Result<RegSet, String> {
    let plan = asm::plan(asm, selector.builder().module, dialect, RegSet::EMPTY)?;
    let may_be_virtual = plan.touched.len() <= MAX_VIRTUAL_REGISTERS;
    // The planned registers of operands, the physical registers that carry an input, and those that carry anything.
    let (mut planned, mut inputs, mut fixed) = (RegSet::EMPTY, RegSet::EMPTY, RegSet::EMPTY);
    let (mut values, mut outputs) = (Vec::with_capacity(asm.operands.len()), Vec::new());
    for (index, (operand, &placement)) in asm.operands.iter().zip(&plan.operands).enumerate() {
        let (Placement::Reg(physical) | Placement::AddressIn(physical)) = placement else {
            values.push((selector.written_out(operand.place), Role::Use));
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
            plan.movable >> index & 1 == 1 && !is_tied && RegClass::of(ty) == physical.class();
        let (reg, role) = match operand.place {
            _ if may_be_virtual
                && is_movable
                && let Some(found) = virtual_operand(selector, operand, ty) =>
            {
                found
            }
            // The clobbers stand for the physical operands, so that none is listed twice as written.
            place => {
                if let Some(value) = place.input() {
                    put_in_any_class(selector, physical, value, ty);
                    inputs.insert(physical);
                }
                (physical, Role::Use)
            }
        };
        if reg == physical {
            fixed.insert(physical);
        }
        if let AsmPlace::Output(var) | AsmPlace::InOut(_, var) = operand.place {
            outputs.push((var, reg));
        }
        values.push((S::in_register(reg, is_address), role));
    }
    for operand in &asm.operands {
        if let AsmPlace::Stored { to, .. } = operand.place {
            values.push((selector.written_out(AsmPlace::Memory(to)), Role::Use));
        }
    }
    let labels: Vec<_> = asm
        .labels()
        .iter()
        .map(|_| selector.buffer().new_label())
        .collect();
    let build = selector.builder();
    let clobbers = plan.touched.without(planned).union(fixed);
    build.emit(S::defining(clobbers.without(inputs)));
    build.emit(S::statement(AsmOp {
        source: build.current,
        values,
        labels: labels.clone(),
        clobbers,
    }));
    if let Some(exits) = &asm.exits {
        name_edges(build, exits, &labels);
    }
    for (var, reg) in outputs {
        let build = selector.builder();
        let (Some(dst), ty) = (build.wanted(var), build.func.type_of(var)) else {
            continue;
        };
        if reg.is_virtual() || reg.class() == RegClass::of(ty) {
            build.copy(dst, reg);
        } else {
            selector.change_class(dst, reg, other_class(ty));
        }
    }
    Ok(clobbers)
}

/// The edge that the code takes by running to its end comes first.
fn name_edges<T: Operation>(build: &mut Builder<T>, exits: &AsmExits, labels: &[Label]) {
    let frequencies: FxHashMap<_, _> = build.edge_frequencies().collect();
    build.edge(exits.next, frequencies[&exits.next]);
    for (target, &label) in exits.labels.iter().zip(labels) {
        build.edge(*target, frequencies[target]);
        build.pin(Pin::Label(label));
    }
}

/// The address of memory never stays virtual.
fn virtual_operand<'a, S: AsmSelector<'a>>(
    selector: &mut S,
    operand: &AsmOperand,
    ty: Type,
) -> Option<(Reg, Role)> {
    let build = selector.builder();
    let (value, role) = match operand.place {
        AsmPlace::Input(Operand::Var(var)) => return Some((build.var(var), Role::Use)),
        AsmPlace::Input(value) => (value, Role::Use),
        AsmPlace::InOut(value, _)
        | AsmPlace::Stored {
            input: Some(value), ..
        } => (value, Role::Update),
        // An output that starts to live before the statement shares no register with its inputs.
        AsmPlace::Output(_) | AsmPlace::Stored { input: None, .. } => {
            let reg = build.temp(ty.max(Type::I64));
            build.emit(S::undefined(reg));
            return Some((reg, Role::Update));
        }
        AsmPlace::Memory(_) => return None,
    };
    let reg = build.temp(ty);
    build.put(reg, value, ty);
    Some((reg, role))
}

fn put_in_any_class<'a>(selector: &mut impl AsmSelector<'a>, dst: Reg, value: Operand, ty: Type) {
    if dst.class() == RegClass::of(ty) {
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
