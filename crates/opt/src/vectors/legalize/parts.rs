//! A variable that is wider than any register, as several of the widest that fits.
//!
//! ```text
//! v256 x = load p              x = load p
//! y = part.v128.1(x)     →     x.1 = load p + 16
//!                              y = x.1
//! ```

use super::is_needed_whole;
use crate::edit::Cursor;
use crate::vectors::{VectorInst, VectorWriter, operation};
use index_vec::IndexVec;
use limpide_ir::{
    Access, Function, Inst, Intrinsic, Operand, Type, Var, VectorBytes, VectorOp, VectorWidth,
};
use smallvec::SmallVec;

type Parts<T> = SmallVec<[T; 4]>;

/// Tells whether there was anything to split. No arithmetic on the wide vectors may be left.
pub(super) fn split_variables(func: &mut Function, widest: VectorWidth, pointer: Type) -> bool {
    let is_too_wide = |ty: Type| ty.vector_width() > Some(widest);
    let has_work = func.vars.iter().any(|var| is_too_wide(var.ty))
        || func
            .all_insts()
            .any(|id| width_named_by(&func[id]) > Some(widest));
    if !has_work || is_needed_whole(func, is_too_wide) {
        return false;
    }

    // Each wide variable lives on as its own first part.
    let mut parts = IndexVec::new();
    for var in func.vars.indices() {
        let data = func.vars[var];
        let mut own = Parts::new();
        if is_too_wide(data.ty) {
            func.vars[var].ty = widest.ty();
            own.push(var);
            for _ in 1..data.ty.bytes() / widest.ty().bytes() {
                own.push(func.new_var(widest.ty(), data.name));
            }
        }
        parts.push(own);
    }

    for index in 0..func.layout.len() {
        let mut cursor = Cursor::new(func, func.layout[index]);
        while let Some(site) = cursor.next(func) {
            let mut splitter = VariableSplitter {
                code: VectorWriter { func, site },
                parts: &parts,
                widest,
                pointer,
            };
            if splitter.replace_site() {
                func.remove_redundant(site);
            }
        }
    }
    true
}

/// The width that an instruction has whatever its operands are.
fn width_named_by(inst: &Inst) -> Option<VectorWidth> {
    match inst {
        Inst::Store { access, .. } => access.ty.vector_width(),
        Inst::Intrinsic(call) if let Intrinsic::Vector(_, width) = call.op => Some(width),
        _ => None,
    }
}

struct VariableSplitter<'a> {
    code: VectorWriter<'a>,
    /// A variable that fits has none.
    parts: &'a IndexVec<Var, Parts<Var>>,
    widest: VectorWidth,
    pointer: Type,
}

impl VariableSplitter<'_> {
    /// One part of a vector that is at least as wide as the widest that fits.
    fn part(&self, vector: Operand, index: usize) -> Operand {
        match vector {
            Operand::Var(var) if index > 0 => self.parts[var][index].into(),
            _ => vector,
        }
    }

    fn count(&self, ty: Type) -> usize {
        ty.bytes() as usize / self.widest.bytes()
    }

    fn replace_site(&mut self) -> bool {
        let inst = &self.code.func[self.code.site];
        let is_wide = |dst: Var| !self.parts[dst].is_empty();
        if width_named_by(inst) <= Some(self.widest) && !inst.result().is_some_and(is_wide) {
            return false;
        }
        match inst.clone() {
            Inst::Load {
                dst,
                address,
                access,
            } => {
                for (index, &dst) in self.parts[dst].iter().enumerate() {
                    let address =
                        self.code
                            .displaced(address, index * self.widest.bytes(), self.pointer);
                    let access = self.narrowed(access);
                    self.code.push(Inst::Load {
                        dst,
                        address,
                        access,
                    });
                }
            }
            Inst::Store {
                address,
                value,
                access,
            } => {
                for index in 0..self.count(access.ty) {
                    let address =
                        self.code
                            .displaced(address, index * self.widest.bytes(), self.pointer);
                    self.code
                        .store(address, self.part(value, index), self.narrowed(access));
                }
            }
            ref inst @ Inst::Intrinsic(_) => {
                // An operation that only moves bytes does nothing without a result.
                if let Some(inst) = VectorInst::of(inst) {
                    self.split_operation(inst);
                }
            }
            inst => self.repeat_for_each_part(&inst),
        }
        true
    }

    fn narrowed(&self, access: Access) -> Access {
        Access {
            ty: self.widest.ty(),
            ..access
        }
    }

    /// For a copy, a choice or a phi, whose vectors are all wide.
    fn repeat_for_each_part(&mut self, inst: &Inst) {
        let whole = inst.result().expect("the instruction has a wide result");
        for (index, &part) in self.parts[whole].iter().enumerate() {
            let mut copy = inst.clone();
            copy.for_each_result_mut(|dst| *dst = part);
            copy.for_each_operand_mut(|operand| {
                if operand
                    .as_var()
                    .is_some_and(|var| !self.parts[var].is_empty())
                {
                    *operand = self.part(*operand, index);
                }
            });
            self.code.push(copy);
        }
    }

    fn split_operation(&mut self, inst: VectorInst) {
        let VectorInst {
            dst,
            op,
            width,
            args,
        } = inst;
        let widest = self.widest;
        let results = match self.parts[dst].is_empty() {
            true => Parts::from_slice(&[dst]),
            false => self.parts[dst].clone(),
        };
        let constant = |dst, bytes| operation(dst, VectorOp::Constant(bytes), widest, &[]);
        for (index, &dst) in results.iter().enumerate() {
            let copy = |value| Inst::Copy { dst, value };
            let part = match op {
                VectorOp::Constant(bytes) => {
                    let own = &bytes[index * widest.bytes()..][..widest.bytes()];
                    constant(dst, VectorBytes::new(own))
                }
                VectorOp::Join => {
                    let in_half = self.count(width.ty()) / 2;
                    copy(self.part(args[index / in_half], index % in_half))
                }
                VectorOp::Part(narrow, number) if narrow < widest => {
                    let in_part = widest.lanes(narrow.ty()) as u8;
                    let source = self.part(args[0], usize::from(number / in_part));
                    operation(
                        dst,
                        VectorOp::Part(narrow, number % in_part),
                        widest,
                        &[source],
                    )
                }
                VectorOp::Part(_, number) => {
                    copy(self.part(args[0], usize::from(number) * results.len() + index))
                }
                VectorOp::ZeroPad(narrow) if narrow < widest && index == 0 => {
                    operation(dst, op, widest, &[args[0]])
                }
                VectorOp::ZeroPad(narrow) if index < self.count(narrow.ty()) => {
                    copy(self.part(args[0], index))
                }
                VectorOp::ZeroPad(_) => constant(dst, VectorBytes::zero(widest)),
                _ => unreachable!("{op:?} has been split into halves"),
            };
            self.code.push(part);
        }
    }
}
