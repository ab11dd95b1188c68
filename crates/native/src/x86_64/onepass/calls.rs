//! Calls, and inline assembly, which is much like one.

use super::Translator;
use super::frame::reserved_registers;
use super::values::{Move, Moves, Value};
use crate::asm::{self, Placement};
use crate::code::Symbol;
use crate::convention::{ArgAssigner, ArgPlace};
use crate::onepass::FrameSpace;
use crate::reg::{Reg, RegClass};
use crate::x86_64::inline_asm::{AsmValue, DIALECT};
use crate::x86_64::inst::{AluOp, Inst as X86};
use crate::x86_64::operand::{Base, Callee, Mem, Size};
use crate::x86_64::regs::{R11, RAX, RBP, RSP, SYSTEM_V};
use crate::x86_64::sequences::{self, Emit};
use crate::x86_64::transfer::Catch;
use limpide_ir::{Arg, Asm, AsmPlace, Call, CallFlags, PassMode, Type};
use smallvec::SmallVec;

impl Translator<'_, '_> {
    pub(super) fn emit_call(&mut self, callee: Callee) {
        self.frame.is_needed = true;
        self.emit(X86::Call(callee));
    }

    pub(super) fn call(&mut self, call: &Call) -> Result<(), String> {
        let (mut places, mut moves, mut x87_results) = (SYSTEM_V.assigner(), Moves::new(), None);
        for &Arg { value, ty, pass } in &call.args {
            let src = self.value(value);
            match (places.assign(ty, pass), pass) {
                (ArgPlace::Reg(reg), _) => moves.push(Move {
                    ty,
                    dst: reg.into(),
                    src,
                }),
                (_, PassMode::X87Result { count }) => {
                    let kept = self.scratch();
                    self.put(Type::I64, kept.into(), src);
                    x87_results = Some((kept, count));
                }
                _ => {}
            }
        }
        if u64::from(places.stack_bytes) > FrameSpace::MAX_BYTES {
            return Err("the arguments of this call pass the limit of 2 GiB of stack".into());
        }
        let release = (places.stack_bytes > 0).then(|| self.push_arguments(call, &places));

        let callee = call
            .direct_callee()
            .map(|global| Callee::Direct(Symbol::Global(global)))
            .unwrap_or_else(|| {
                let src = self.value(call.callee);
                moves.push(Move {
                    ty: Type::I64,
                    dst: R11.into(),
                    src,
                });
                Callee::Indirect(R11.into())
            });
        self.move_all(&moves);
        if call.flags.contains(CallFlags::VARIADIC) {
            self.load(
                Type::I32,
                RAX,
                Value::Int(places.used[RegClass::Float as usize].into()),
            );
        }
        sequences::join_arguments(self, &call.args);
        self.frame.is_needed = true;
        self.out.call_catching(callee, Catch::of(call));
        sequences::split_results(self, &call.args);

        if let Some(release) = release {
            self.emit(release);
        }
        if let Some((kept, count)) = x87_results {
            let to = self.memory_at(Value::Mem(kept), 0);
            sequences::x87_pop_results(self, to, count);
        }
        self.take_results(call);
        Ok(())
    }

    /// Stores the arguments that travel on the stack, and gives the instruction that frees their room.
    fn push_arguments(&mut self, call: &Call, total: &ArgAssigner) -> X86 {
        let bytes = total.stack_bytes.next_multiple_of(16) as i32;
        let mut release = X86::Alu {
            op: AluOp::Add,
            size: Size::S64,
            dst: RSP,
            src: bytes.into(),
        };
        if total.stack_align > 16 {
            let kept = self.scratch().plus(8);
            self.emit(sequences::store(Type::I64, kept, RSP));
            release = sequences::load(Type::I64, RSP, kept.into());
        }
        self.alu(AluOp::Sub, Size::S64, RSP, bytes);
        if total.stack_align > 16 {
            self.alu(AluOp::And, Size::S64, RSP, -(total.stack_align as i32));
        }
        let mut places = SYSTEM_V.assigner();
        for &Arg { value, ty, pass } in &call.args {
            let ArgPlace::Stack(offset) = places.assign(ty, pass) else {
                continue;
            };
            let to = Mem::at(RSP, offset as i32);
            if let PassMode::ByValue { size, .. } = pass {
                self.copy_argument(to, value, size);
            } else {
                let value = self.value(value);
                self.store_argument(to, ty, value);
            }
        }
        release
    }

    /// An `int` fills its whole word, as other compilers make it do, since hand-written assembly relies on that.
    fn store_argument(&mut self, to: Mem, ty: Type, value: Value) {
        if ty != Type::I32 {
            return self.put(ty, to.into(), value);
        }
        let word = if let Value::Int(number) = value {
            Value::Int(ty.signed(number))
        } else {
            self.load(ty, RAX, value);
            Value::Reg(RAX)
        };
        self.put(Type::I64, to.into(), word);
    }

    fn take_results(&mut self, call: &Call) {
        let mut results = SYSTEM_V.results_of(self.func, call);
        if call.results.len() <= 1 && call.exception.is_none() {
            return results
                .next()
                .map_or((), |(var, reg)| self.assign(var, Value::Reg(reg)));
        }
        let mut moves = Moves::new();
        for (var, reg) in results {
            let dst = self.home(var);
            moves.retain(|earlier| earlier.dst != dst);
            moves.push(Move {
                ty: self.func.type_of(var),
                dst,
                src: Value::Reg(reg),
            });
        }
        self.move_all(&moves);
    }

    pub(super) fn inline_asm(&mut self, asm: &Asm) -> Result<(), String> {
        let plan = asm::plan(asm, self.module, &DIALECT, reserved_registers(self.func))?;
        let (mut inputs, mut outputs, mut values) =
            (Moves::new(), Vec::new(), SmallVec::<[AsmValue; 8]>::new());
        for (operand, &placement) in asm.operands.iter().zip(&plan.operands) {
            let (input, output) = match operand.place {
                AsmPlace::Input(input) | AsmPlace::Memory(input) => (Some(self.value(input)), None),
                AsmPlace::InOut(input, output) => (Some(self.value(input)), Some(output)),
                AsmPlace::Output(output) => (None, Some(output)),
                AsmPlace::Stored { input, .. } => (input.map(|input| self.value(input)), None),
            };
            values.push(match (placement, input) {
                (Placement::Memory, Some(Value::Address(mem))) => AsmValue::Mem(mem),
                (Placement::Memory, Some(Value::Far(global, offset))) => {
                    AsmValue::Mem(Mem::new(Base::Global(global), offset))
                }
                (Placement::Memory, Some(Value::FarInFrame(slot, offset))) => {
                    AsmValue::Mem(self.start_of(slot).plus(offset))
                }
                (Placement::AddressIn(reg), Some(src)) => {
                    inputs.push(Move {
                        ty: Type::I64,
                        dst: reg.into(),
                        src,
                    });
                    AsmValue::Mem(Mem::at(reg, 0))
                }
                (Placement::Reg(reg), _) => {
                    inputs.extend(
                        input.map(|src| self.move_across_classes(operand.ty.widened(), reg, src)),
                    );
                    outputs.extend(output.map(|var| (var, reg)));
                    AsmValue::Reg(reg)
                }
                _ => AsmValue::Constant,
            });
        }
        for operand in &asm.operands {
            if let AsmPlace::Stored { to, .. } = operand.place {
                values.push(AsmValue::Mem(self.pointee(to)));
            }
        }
        // The statement may call, or push.
        self.frame.is_needed = true;
        self.move_all(&inputs);
        let labels: Vec<_> = asm
            .labels()
            .iter()
            .map(|&block| self.label(self.flow.destination(block)))
            .collect();
        self.out.asm(asm, &values, &labels)?;
        if let Some(exits) = &asm.exits {
            self.go_to(self.flow.destination(exits.next));
        }

        let func = self.func;

        let (natural, foreign): (Vec<_>, Vec<_>) = outputs
            .into_iter()
            .partition(|&(var, reg)| RegClass::of(func.type_of(var)) == reg.class());
        let parked: Vec<_> = foreign
            .into_iter()
            .map(|(var, reg)| (var, self.park(word_of(reg), Value::Reg(reg))))
            .collect();
        let moves: Moves = natural
            .into_iter()
            .map(|(var, reg)| Move {
                ty: func.type_of(var),
                dst: self.home(var),
                src: Value::Reg(reg),
            })
            .collect();
        self.move_all(&moves);
        for (var, src) in parked {
            let dst = self.home(var);
            self.put(func.type_of(var), dst, src);
        }
        Ok(())
    }

    /// A float that is wanted in an integer register, or the reverse, goes through memory.
    fn move_across_classes(&mut self, ty: Type, dst: Reg, src: Value) -> Move {
        if RegClass::of(ty) == dst.class() {
            return Move {
                ty,
                dst: dst.into(),
                src,
            };
        }
        Move {
            ty: word_of(dst),
            dst: dst.into(),
            src: self.park(ty, src),
        }
    }

    pub(super) fn park(&mut self, ty: Type, value: Value) -> Value {
        let place = Mem::at(RBP, self.homes.frame.take(8, 8));
        self.put(ty, place.into(), value);
        Value::Mem(place)
    }
}

fn word_of(reg: Reg) -> Type {
    if reg.class() == RegClass::Int {
        Type::I64
    } else {
        Type::F64
    }
}
