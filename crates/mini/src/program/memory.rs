//! Giving a textbook's imaginary memory a real place.

use super::{call, support};
use limpide_ir::{
    Arg, BinaryOp, Conversion, Data, Definition, Global, GlobalId, GlobalKind, Inst, Linkage,
    Module, Operand, TextbookArray, Type,
};

pub(super) const CELL_BYTES: u32 = 8;

/// Turns each cell number into an address, after a check that the cell exists. Returns the memory.
pub(super) fn place(module: &mut Module) -> GlobalId {
    let check = support(module, "cell");
    let pointer = module.target.pointer();
    let data = Definition::Data(Data {
        size: TextbookArray::MEMORY_CELLS as u64 * u64::from(CELL_BYTES),
        ..Data::default()
    });
    let memory = Global::new(
        Some(module.names.intern("mini.memory")),
        GlobalKind::Data,
        Linkage::Internal,
        data,
    );
    let id = module.globals.push(Global {
        align: CELL_BYTES,
        ..memory
    });
    let memory = Operand::Global(id, 0);
    for func in &mut module.functions {
        for id in func.all_insts().collect::<Vec<_>>() {
            let (cell, real) = match func[id] {
                Inst::Load { .. } | Inst::Store { .. } => {
                    (func.new_temp(Type::I32), func.new_temp(pointer))
                }
                _ => continue,
            };
            let (Inst::Load { address, .. } | Inst::Store { address, .. }) = &mut func[id] else {
                continue;
            };
            let written = std::mem::replace(address, Operand::Var(real).into());
            let args = [
                written.base,
                Operand::Int(written.offset.into()),
                Operand::Int(TextbookArray::MEMORY_CELLS.into()),
            ];
            let widened = match pointer {
                Type::I32 => Inst::Copy {
                    dst: real,
                    value: cell.into(),
                },
                to => Inst::Convert {
                    dst: real,
                    op: Conversion::ZeroExtend,
                    from: Type::I32,
                    to,
                    value: cell.into(),
                },
            };
            let steps = [
                call(check, &args.map(|arg| Arg::scalar(Type::I32, arg)), &[cell]),
                widened,
                Inst::binary(
                    real,
                    BinaryOp::Mul,
                    pointer,
                    real.into(),
                    Operand::Int(CELL_BYTES.into()),
                ),
                Inst::binary(real, BinaryOp::Add, pointer, real.into(), memory),
            ];
            for step in steps {
                func.insert_before(id, step);
            }
        }
    }
    id
}
