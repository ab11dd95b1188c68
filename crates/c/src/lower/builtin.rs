//! The builtins, and the code of those that deal with the stack and with what the compiler knows.

use super::Lowering;
use super::call::CallTarget;
use super::value::Rvalue;
use crate::constant;
use crate::tree::{self, BinaryOp, Builtin, ExprId, ExprKind};
use crate::types::Type;
use limpide_abi::{DataModel, OwnAssembly, Platform};
use limpide_ir::{self as ir, Access, Inst, Intrinsic, Operand};

/// An operand that is only inspected is given up on past this depth.
const DEEPEST_INSPECTED: u32 = 16;
/// The most frames that `__builtin_frame_address` walks up.
const DEEPEST_FRAME: i128 = 1024;

impl Lowering<'_> {
    pub(super) fn builtin(
        &mut self,
        expr: ExprId,
        builtin: Builtin,
        arguments: &[ExprId],
    ) -> Rvalue {
        use Builtin::*;
        let ty = self.unit[expr].ty;
        let at = self.unit[expr].at;
        self.code.at = at;
        match builtin {
            Alloca => {
                let asked = self.constant_argument(arguments, 1, 0) / 8;
                self.alloca(arguments[0], DataModel::MAX_ALIGN.max(asked as u32))
            }
            Expect => {
                let value = self.value(arguments[0]);
                self.effect(arguments[1]);
                value
            }
            Unreachable | Trap => {
                if builtin == Trap {
                    self.code.intrinsic(Intrinsic::Trap, &[], None);
                } else {
                    self.report_unreachable();
                }
                self.code.push(Inst::Unreachable);
                Rvalue::Void
            }
            Prefetch => {
                let write = self.constant_argument(arguments, 1, 0) != 0;
                let locality = self.constant_argument(arguments, 2, 3);
                let address = self.scalar(arguments[0]);
                self.code.intrinsic(
                    Intrinsic::Prefetch {
                        write,
                        locality: locality.clamp(0, 3) as u8,
                    },
                    &[address],
                    None,
                );
                Rvalue::Void
            }
            ConstantP => Rvalue::Scalar(self.is_constant(arguments[0])),
            Folded | UnlessStatic => self.value(arguments[0]),
            ObjectSize | DynamicObjectSize => Rvalue::Scalar(self.object_size(
                builtin,
                arguments[0],
                self.constant_argument(arguments, 1, 0) as u8,
            )),
            FrameAddress | ReturnAddress => {
                Rvalue::Scalar(self.frame_link(builtin, self.constant_argument(arguments, 0, 0)))
            }
            Assembly(index) => self.assembly_builtin(index, arguments, ty),
            ClearPadding => self.clear_padding(arguments[0]),
            SetJump => self.set_jump(arguments[0]),
            LongJump => self.long_jump(arguments[0]),
            LeadingZeros | TrailingZeros | LeadingSignBits | FirstSet | PopCount | Parity => {
                Rvalue::Scalar(self.bit_count(builtin, arguments))
            }
            ByteSwap => {
                let value = self.value(arguments[0]);
                self.code.at = at;
                self.swap_bytes(value, ty)
            }
            AddOverflow => self.checked(BinaryOp::Add, arguments),
            SubOverflow => self.checked(BinaryOp::Sub, arguments),
            MulOverflow => self.checked(BinaryOp::Mul, arguments),
            VaStart => self.va_start(arguments[0]),
            VaArg => self.va_arg(arguments[0], ty),
            VaCopy => self.va_copy(arguments[0], arguments[1]),
            VaArgPackLength if let Some(pack) = self.expansions.variadic_arguments() => {
                self.integer(pack.len() as i128, ty)
            }
            VaArgPack | VaArgPackLength => {
                self.error(at, "'__builtin_va_arg_pack' works only in an inline function that is called directly");
                self.integer(0, ty)
            }
            Abs | CopySign | SignBit | IsNan | IsInfinite | IsFinite | IsNormal | Classify
            | IsUnordered | IsLessOrGreater | QuietCompare(_) => {
                self.float_builtin(expr, builtin, arguments)
            }
            Complex => {
                let parts = [self.value(arguments[0]), self.value(arguments[1])];
                self.complex(parts, ty)
            }
            AtomicLoad
            | AtomicStore
            | AtomicFetchThen(_)
            | AtomicThenFetch(_)
            | AtomicCompareExchange => self.atomic_builtin(expr, builtin, arguments),
            ThreadFence | SignalFence => {
                let order = self.memory_order(arguments[0]);
                let order = if builtin == ThreadFence {
                    order
                } else {
                    ir::MemoryOrder::Relaxed
                };
                self.code.intrinsic(Intrinsic::Fence(order), &[], None);
                Rvalue::Void
            }
            Shuffle => self.shuffle(
                &arguments[..arguments.len() - 1],
                arguments[arguments.len() - 1],
                ty,
            ),
            ShuffleVector => self.shuffle_by_constants(&arguments[..2], &arguments[2..], ty),
            ConvertVector => self.convert_vector(arguments[0], ty),
        }
    }

    fn assembly_builtin(&mut self, index: u8, arguments: &[ExprId], ty: Type) -> Rvalue {
        let code = &Platform::of(self.target).builtins.assembly[usize::from(index)].code;
        if ty != Type::VOID {
            let result = self.code.func.new_temp(self.pointer);
            self.own_assembly(code, &[ir::AsmPlace::Output(result)]);
            return Rvalue::Scalar(result.into());
        }
        let input = arguments
            .first()
            .map(|&argument| ir::AsmPlace::Input(self.scalar(argument)));
        self.own_assembly(code, input.as_slice());
        Rvalue::Void
    }

    /// Inline assembly that the platform supplies. All its operands are words.
    pub(super) fn own_assembly(&mut self, code: &OwnAssembly, places: &[ir::AsmPlace]) {
        let mut operands = Vec::new();
        for (&constraint, &place) in code.constraints.iter().zip(places) {
            operands.push(ir::AsmOperand {
                constraint: constraint.into(),
                ty: self.pointer,
                place,
            });
        }
        self.code.push(Inst::Asm(Box::new(ir::Asm {
            template: code.template.as_bytes().into(),
            operands,
            clobbers: code.clobbers.iter().map(|&name| name.into()).collect(),
            volatile: true,
            ..ir::Asm::default()
        })));
    }

    fn constant_argument(&self, arguments: &[ExprId], index: usize, default: i128) -> i128 {
        arguments
            .get(index)
            .and_then(|&argument| constant::integer(self.unit, argument))
            .unwrap_or(default)
    }

    fn alloca(&mut self, size: ExprId, align: u32) -> Rvalue {
        let ty = self.type_of(size);
        let size = self.value(size);
        let size = self.convert(size, ty, Type::SIZE).scalar();
        self.guards.allocas += 1;
        Rvalue::Scalar(self.grow_stack(size, align))
    }

    /// Whether evaluating `expr` can neither be noticed nor fail.
    pub(super) fn is_harmless(&self, expr: ExprId, depth: u32) -> bool {
        use ExprKind::*;
        let harmless = |operand| depth < DEEPEST_INSPECTED && self.is_harmless(operand, depth + 1);
        let node = &self.unit[expr];
        match node.kind {
            _ if node.ty.is_volatile() || node.ty.is_atomic() => false,
            _ if self.code.float_mode().environment && self.types.is_float(node.ty) => false,
            Int(_) | WideInt(_) | Float(_) | Enumerator(_) | String(_) | Local(_) | Global(_) => {
                true
            }
            AddressOf(object) | Decay(object) => self.has_harmless_address(object, depth + 1),
            Convert(operand) | Cast(operand) | Unary(_, operand) | Member(operand, _) => {
                harmless(operand)
            }
            Binary(BinaryOp::Div | BinaryOp::Rem, left, right) => {
                harmless(left)
                    && constant::integer(self.unit, right).is_some_and(|divisor| divisor > 0)
            }
            Binary(_, left, right)
            | PointerAdd(left, right)
            | PointerSub(left, right)
            | PointerDiff(left, right)
            | And(left, right)
            | Or(left, right) => harmless(left) && harmless(right),
            Conditional(condition, then, otherwise) => {
                harmless(condition) && harmless(then) && harmless(otherwise)
            }
            Builtin(
                tree::Builtin::Folded
                | tree::Builtin::ObjectSize
                | tree::Builtin::DynamicObjectSize
                | tree::Builtin::ConstantP,
                _,
            ) => true,
            SizeOfVla(_) => true,
            _ => false,
        }
    }

    pub(super) fn has_harmless_address(&self, object: ExprId, depth: u32) -> bool {
        match self.unit[object].kind {
            _ if depth >= DEEPEST_INSPECTED => false,
            ExprKind::Local(_) | ExprKind::Global(_) => true,
            ExprKind::Deref(pointer) => self.is_harmless(pointer, depth + 1),
            ExprKind::Index(pointer, index) => {
                self.is_harmless(pointer, depth + 1) && self.is_harmless(index, depth + 1)
            }
            ExprKind::Member(record, _) => self.has_harmless_address(record, depth + 1),
            _ => self.is_harmless(object, depth),
        }
    }

    /// A frame begins with the address of the caller's frame, and the return address follows that.
    fn frame_link(&mut self, builtin: Builtin, level: i128) -> Operand {
        if builtin == Builtin::ReturnAddress && level == 0 {
            return self
                .code
                .intrinsic(Intrinsic::ReturnAddress, &[], Some(self.pointer));
        }
        if level > DEEPEST_FRAME {
            self.error(
                self.code.at,
                format!("a frame {level} levels up is too far; the limit is {DEEPEST_FRAME}"),
            );
            return Operand::Undefined;
        }
        let access = Access::plain(self.pointer);
        let own = self
            .code
            .intrinsic(Intrinsic::FrameAddress, &[], Some(self.pointer));
        let frame = (0..level).fold(own, |frame, _| self.code.load(frame.into(), access));
        match builtin {
            Builtin::FrameAddress => frame,
            _ => self.code.load(
                ir::Address {
                    base: frame,
                    offset: self.pointer.bytes() as i32,
                },
                access,
            ),
        }
    }

    /// The program's five words cannot hold the C library's `jmp_buf`, so they point to one in this frame.
    fn set_jump(&mut self, words: ExprId) -> Rvalue {
        let words = self.scalar(words);
        let buffer = Operand::Slot(
            self.code
                .func
                .new_slot(limpide_abi::JUMP_BUFFER_SIZE, DataModel::MAX_ALIGN, None),
            0,
        );
        self.code
            .store(words.into(), buffer, Access::plain(self.pointer));
        self.call_setjmp(buffer)
    }

    pub(super) fn call_setjmp(&mut self, buffer: Operand) -> Rvalue {
        let function = self.symbols.runtime("_setjmp");
        self.symbols.module.globals[function].attributes |= ir::Attributes::RETURNS_TWICE;
        self.lifetimes.note_returning_twice();
        self.emit_call(
            CallTarget::fixed(function, Type::INT),
            &[(Rvalue::Scalar(buffer), Type::SIZE)],
            None,
        )
    }

    fn long_jump(&mut self, words: ExprId) -> Rvalue {
        let words = self.scalar(words);
        let buffer = Rvalue::Scalar(self.code.load(words.into(), Access::plain(self.pointer)));
        self.call_longjmp(buffer, 1);
        Rvalue::Void
    }

    pub(super) fn call_longjmp(&mut self, buffer: Rvalue, result: i64) {
        self.call_runtime(
            "_longjmp",
            &[
                (buffer, Type::SIZE),
                (Rvalue::Scalar(Operand::Int(result)), Type::INT),
            ],
            Type::VOID,
        );
        self.code.push(Inst::Unreachable);
    }

    fn va_start(&mut self, list: ExprId) -> Rvalue {
        if self.expansions.is_active() {
            self.error(
                self.code.at,
                "'va_start' cannot be used in a function that must be inlined",
            );
        }
        let list = self.scalar(list);
        match self.frame.variadic_buffer {
            Some(buffer) => {
                self.code
                    .store(list.into(), buffer.into(), Access::plain(self.pointer))
            }
            None => _ = self.code.intrinsic(Intrinsic::VaStart, &[list], None),
        }
        Rvalue::Void
    }

    /// The convention of the `va_list` that `address` points at.
    fn abi_of_list(&self, address: ExprId) -> limpide_ir::Abi {
        let list = self.types.pointee(self.type_of(address));
        let list = list.expect("a 'va_list' is given by its address");
        self.types.abi_of_va_list(list, self.target)
    }

    fn va_arg(&mut self, list: ExprId, ty: Type) -> Rvalue {
        if self.types.is_vla(ty) {
            let copy = self.va_arg(list, Type::SIZE).scalar();
            return Rvalue::Memory(copy.into());
        }
        let abi = self.abi_of_list(list);
        let list = self.scalar(list);
        let layout = self.argument_layout(ty);
        let address = limpide_abi::va_arg(self.target, abi, &mut self.code, list, &layout);
        self.load_at(address.into(), ty)
    }

    fn va_copy(&mut self, to: ExprId, from: ExprId) -> Rvalue {
        let size = match self.abi_of_list(to) {
            limpide_ir::Abi::Standard => self.types.model.va_list_size(),
            limpide_ir::Abi::Microsoft => self.pointer.bytes().into(),
        };
        let to = self.scalar(to);
        let from = self.scalar(from);
        self.copy_memory(to.into(), from.into(), size, false);
        Rvalue::Void
    }
}
