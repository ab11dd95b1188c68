//! Takes floats out of the 64-bit values that carry them in pairs.
//!
//! ```text
//! f64 pair = load p                    x = load p
//! x = bitcast (trunc (bitcast pair))   y = load p + 4
//! y = bitcast (trunc (... >> 32))   →
//! ```
//!
//! A calling convention passes `struct { float x, y; }` as one value, and a struct that is only copied moves in words.
//! After inlining, that leaves floats which go through integer registers for nothing. Each is traced back, through
//! shifts, masks and phis, to a load or to the float that it was made from; `dce` then removes the carrier.
//! Needs SSA; keeps the CFG; linear, as each half of a value is traced once.

use crate::{Context, edit};
use limpide_analysis::Definitions;
use limpide_ir::{
    Access, Address, BinaryOp, Conversion, Function, Inst, InstId, Operand, Type, Var,
};
use rustc_hash::FxHashMap;

/// How many instructions back a half is traced.
const MAX_DEPTH: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Half {
    Low,
    High,
}

/// The bits of the float 0.
const ZERO: Operand = Operand::F32(0);

pub fn run(func: &mut Function, cx: &mut Context) -> bool {
    if !func.vars.iter().any(|var| var.ty == Type::F32) {
        return false;
    }
    let is_bitcast = |&id: &InstId| {
        matches!(
            func[id],
            Inst::Convert {
                op: Conversion::Bitcast,
                to: Type::F32,
                ..
            }
        )
    };
    let bitcasts: Vec<InstId> = func.all_insts().filter(is_bitcast).collect();
    if bitcasts.is_empty() {
        return false;
    }
    let mut tracer = Tracer {
        definitions: Definitions::new(func),
        known: FxHashMap::default(),
        func,
    };
    let mut changed = false;
    for id in bitcasts {
        let Inst::Convert { dst, value, .. } = tracer.func[id] else {
            unreachable!("it is a bitcast");
        };
        if let Some(&Inst::Convert {
            op: Conversion::Truncate,
            value: carrier,
            ..
        }) = tracer.definitions.inst(tracer.func, value)
            && let Some(value) = tracer.half(carrier, Half::Low, MAX_DEPTH)
        {
            tracer.func[id] = Inst::Copy { dst, value };
            cx.rule("float-of-pair", tracer.func.loc(id));
            changed = true;
        }
    }
    changed
}

struct Tracer<'a> {
    func: &'a mut Function,
    definitions: Definitions,
    known: FxHashMap<(Var, Half), Option<Operand>>,
}

impl Tracer<'_> {
    /// One half of a 64-bit value as a float, if that can be had without taking the value apart.
    fn half(&mut self, carrier: Operand, half: Half, depth: u32) -> Option<Operand> {
        let Operand::Var(var) = carrier else {
            return match carrier {
                Operand::Undefined => Some(carrier),
                _ => Some(Operand::F32(bits_of(carrier.bits()?, half))),
            };
        };
        if let Some(&known) = self.known.get(&(var, half)) {
            return known;
        }
        let id = self.definitions.of(carrier)?;
        let found = self.trace(var, id, half, depth.checked_sub(1)?);
        self.known.insert((var, half), found);
        found
    }

    fn trace(&mut self, var: Var, id: InstId, half: Half, depth: u32) -> Option<Operand> {
        match self.func[id] {
            Inst::Convert {
                op: Conversion::Bitcast,
                value,
                ..
            } => self.half(value, half, depth),
            Inst::Convert {
                op: Conversion::ZeroExtend,
                from: Type::I32,
                value,
                ..
            } => match half {
                Half::Low => self.word(value, depth),
                Half::High => Some(ZERO),
            },
            Inst::Binary {
                op, left, right, ..
            } => match (op, right, half) {
                (BinaryOp::UShr | BinaryOp::SShr, Operand::Int(32), Half::Low) => {
                    self.half(left, Half::High, depth)
                }
                (BinaryOp::Shl, Operand::Int(32), Half::High) => self.half(left, Half::Low, depth),
                (BinaryOp::UShr, Operand::Int(32), Half::High)
                | (BinaryOp::Shl, Operand::Int(32), Half::Low) => Some(ZERO),
                (BinaryOp::And, Operand::Int(mask), _) => match bits_of(mask as u64, half) {
                    0 => Some(ZERO),
                    u32::MAX => self.half(left, half, depth),
                    _ => None,
                },
                (BinaryOp::Or, ..) => match [
                    self.half(left, half, depth)?,
                    self.half(right, half, depth)?,
                ] {
                    [ZERO, only] | [only, ZERO] => Some(only),
                    _ => None,
                },
                _ => None,
            },
            Inst::Load {
                address, access, ..
            } if access.ty.bytes() == 8 && !access.volatile => {
                let offset = address
                    .offset
                    .checked_add(if half == Half::High { 4 } else { 0 })?;
                Some(self.load_beside(id, Address { offset, ..address }))
            }
            Inst::Phi { .. } => Some(self.split_phi(var, id, half, depth)),
            _ => None,
        }
    }

    /// A 32-bit integer as a float.
    fn word(&mut self, word: Operand, depth: u32) -> Option<Operand> {
        let id = self.definitions.of(word)?;
        match self.func[id] {
            Inst::Convert {
                op: Conversion::Bitcast,
                value,
                ..
            } => Some(value),
            Inst::Convert {
                op: Conversion::Truncate,
                value,
                ..
            } => self.half(value, Half::Low, depth),
            Inst::Load {
                address, access, ..
            } if access.ty == Type::I32 && !access.volatile => Some(self.load_beside(id, address)),
            _ => None,
        }
    }

    /// At the place of the wide load, so that it sees the same memory.
    fn load_beside(&mut self, load: InstId, address: Address) -> Operand {
        let access = Access::plain(Type::F32);
        self.add(load, Type::F32, |dst| Inst::Load {
            dst,
            address,
            access,
        })
    }

    /// A phi of halves. An input that cannot be traced is taken apart at the end of its block.
    fn split_phi(&mut self, var: Var, phi: InstId, half: Half, depth: u32) -> Operand {
        let mut inputs = edit::phi_inputs(self.func, phi).to_vec();
        let dst = self.func.new_temp(Type::F32);
        let id = self.func.insert_before(
            phi,
            Inst::Phi {
                dst,
                inputs: Vec::new(),
            },
        );
        self.definitions.record(self.func, id);
        // A loop leads back to this phi.
        self.known.insert((var, half), Some(dst.into()));
        let ty = self.func.type_of(var);
        for (source, value) in &mut inputs {
            *value = match self.half(*value, half, depth) {
                Some(float) => float,
                None => self.take_apart(*value, ty, half, self.func.terminator(*source)),
            };
        }
        *edit::phi_inputs_mut(self.func, id) = inputs;
        dst.into()
    }

    fn take_apart(&mut self, mut value: Operand, ty: Type, half: Half, next: InstId) -> Operand {
        if ty == Type::F64 {
            value = self.convert(next, Conversion::Bitcast, ty, Type::I64, value);
        }
        if half == Half::High {
            let count = Operand::Int(32);
            value = self.add(next, Type::I64, |dst| {
                Inst::binary(dst, BinaryOp::UShr, Type::I64, value, count)
            });
        }
        value = self.convert(next, Conversion::Truncate, Type::I64, Type::I32, value);
        self.convert(next, Conversion::Bitcast, Type::I32, Type::F32, value)
    }

    fn convert(
        &mut self,
        next: InstId,
        op: Conversion,
        from: Type,
        to: Type,
        value: Operand,
    ) -> Operand {
        self.add(next, to, |dst| Inst::Convert {
            dst,
            op,
            from,
            to,
            value,
        })
    }

    fn add(&mut self, next: InstId, ty: Type, make: impl FnOnce(Var) -> Inst) -> Operand {
        edit::define_before(self.func, &mut self.definitions, next, ty, make)
    }
}

fn bits_of(bits: u64, half: Half) -> u32 {
    match half {
        Half::Low => bits as u32,
        Half::High => (bits >> 32) as u32,
    }
}
