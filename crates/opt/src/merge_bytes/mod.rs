//! Load and store merging, for words that the source handles a byte at a time.
//!
//! ```text
//! a = load.i8 p
//! b = load.i8 p + 1      →     x = load.i16 p
//! t = b << 8
//! x = a | t
//! ```
//!
//! Each byte of a value is [traced](trace) to a byte of memory or of another value. If the bytes turn out consecutive,
//! the whole expression is one load, one byte swap, or both. Likewise, neighbouring [stores] become one. Nothing leaves
//! its block, or passes a write that it does not merge with. Needs SSA; keeps the CFG; each trace has a budget.

mod stores;
mod trace;

use crate::Context;
use crate::edit::{self, Cursor};
use index_vec::index_vec;
use limpide_analysis::{Definitions, may_cross};
use limpide_ir::{
    Access, Address, BinaryOp, Block, Conversion, Effects, Function, Inst, InstId, Operand, Type,
    UnaryOp, Var,
};
use stores::PendingStore;
use trace::{ByteOrder, ByteRun, ByteSource, ByteTracer, LoadEpochs, ZERO};

/// How many operands one trace may look at.
const TRACE_BUDGET: u32 = 48;

struct ByteMerger<'a, 'cx> {
    func: &'a mut Function,
    cx: &'a mut Context<'cx>,
    definitions: Definitions,
    epochs: LoadEpochs,
    /// The latest stores, which have one base, and no other access between them.
    stores: Vec<PendingStore>,
    changed: bool,
}

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !func.settings.merge_accesses {
        return false;
    }
    let mut merger = ByteMerger {
        definitions: Definitions::new(func),
        epochs: LoadEpochs {
            current: 0,
            loaded_in: index_vec![0; func.vars.len()],
        },
        stores: Vec::new(),
        changed: false,
        func,
        cx,
    };
    for index in 0..merger.func.layout.len() {
        merger.visit_block(merger.func.layout[index]);
    }
    merger.changed
}

impl ByteMerger<'_, '_> {
    fn visit_block(&mut self, block: Block) {
        self.epochs.current += 1;
        let mut cursor = Cursor::new(self.func, block);
        while let Some(id) = cursor.next(self.func) {
            let effects = self.cx.effects(&self.func[id]);
            match self.func[id] {
                Inst::Binary {
                    dst,
                    op: BinaryOp::Or | BinaryOp::Add,
                    left,
                    right: right @ Operand::Var(_),
                    ..
                } if self.may_place_bytes(left) || self.may_place_bytes(right) => {
                    self.merge_value(id, dst);
                }
                Inst::Store {
                    address,
                    value,
                    access,
                } if !access.volatile && access.ty.is_int() => self.add_store(PendingStore {
                    inst: id,
                    address,
                    value,
                    ty: access.ty,
                }),
                ref inst if inst.is_terminator() || !may_cross(Effects::WRITES, effects) => {
                    self.merge_stores();
                }
                _ => {}
            }
            if let Inst::Load { dst, access, .. } = self.func[id]
                && !access.volatile
            {
                self.epochs.loaded_in[dst] = self.epochs.current;
            } else if !may_cross(Effects::READS | Effects::MAY_TRAP, effects) {
                self.epochs.current += 1;
            }
        }
    }

    /// A quick test that spares most sums the trace.
    fn may_place_bytes(&self, value: Operand) -> bool {
        matches!(
            self.definitions.inst(self.func, value),
            Some(Inst::Binary {
                op: BinaryOp::Shl | BinaryOp::Or | BinaryOp::And,
                ..
            })
        )
    }

    /// Replaces the instruction that computes `dst`, if all that it does is to put consecutive bytes together.
    fn merge_value(&mut self, id: InstId, dst: Var) {
        let mut tracer = ByteTracer {
            func: self.func,
            definitions: &self.definitions,
            epochs: Some(&self.epochs),
            budget: TRACE_BUDGET,
        };
        let Some(bytes) = tracer.trace(dst.into()) else {
            return;
        };
        let high_zeros = bytes.iter().rev().take_while(|&&byte| byte == ZERO).count();
        let size = bytes.len() - high_zeros;
        let Some(run) = ByteRun::of(&bytes[..size]) else {
            return;
        };
        let Some(ty @ (Type::I16 | Type::I32 | Type::I64)) = Type::int_of_size(size as u64) else {
            return;
        };
        let mut value = match run.lowest {
            ByteSource::At(base, offset) if let Ok(offset) = offset.try_into() => {
                self.load(id, Address { base, offset }, ty)
            }
            // A trace that gets nowhere gives the bytes of `dst` itself.
            ByteSource::Of(var, 0) if var != dst && ty != Type::I16 => self.truncated(id, var, ty),
            _ => return,
        };
        match run.order {
            ByteOrder::Same => self.cx.rule("whole-word", self.func.loc(id)),
            ByteOrder::Reversed => {
                self.cx.rule("byte-swap", self.func.loc(id));
                value = self.swapped(id, value, ty);
            }
        }
        let from = ty.widened();
        let to = self.func.type_of(dst);
        self.func[id] = if from.bytes() < to.bytes() {
            Inst::Convert {
                dst,
                op: Conversion::ZeroExtend,
                from,
                to,
                value,
            }
        } else {
            // Unlike a copy, this can be traced through, when `dst` is part of a wider word.
            Inst::binary(dst, BinaryOp::Or, to, value, Operand::Int(0))
        };
        self.changed = true;
    }

    fn emit(&mut self, next: InstId, ty: Type, make: impl FnOnce(Var) -> Inst) -> Operand {
        edit::define_before(self.func, &mut self.definitions, next, ty, make)
    }

    fn load(&mut self, next: InstId, address: Address, ty: Type) -> Operand {
        let loaded = self.emit(next, ty.widened(), |dst| Inst::Load {
            dst,
            address,
            access: Access::plain(ty),
        });
        let LoadEpochs { current, loaded_in } = &mut self.epochs;
        loaded_in.resize(self.func.vars.len(), *current);
        loaded
    }

    /// A variable's value, cut to a type if it is wider.
    fn truncated(&mut self, next: InstId, var: Var, to: Type) -> Operand {
        let from = self.func.type_of(var);
        if from.bytes() <= to.bytes() {
            return var.into();
        }
        self.emit(next, to, |dst| Inst::Convert {
            dst,
            op: Conversion::Truncate,
            from,
            to,
            value: var.into(),
        })
    }

    /// The low bytes of a value, as many as `narrow` has, in reverse and zero-extended.
    fn swapped(&mut self, next: InstId, value: Operand, narrow: Type) -> Operand {
        let ty = narrow.widened();
        let swapped = self.emit(next, ty, |dst| Inst::Unary {
            dst,
            op: UnaryOp::ByteSwap,
            ty,
            value,
        });
        if narrow == ty {
            return swapped;
        }
        let unused_bits = Operand::Int((ty.bits() - narrow.bits()).into());
        self.emit(next, ty, |dst| {
            Inst::binary(dst, BinaryOp::UShr, ty, swapped, unused_bits)
        })
    }
}
