//! Calls of builtins. A builtin is recognized when its name is called and has no declaration, so none costs anything
//! until it is used.

mod assembly;
mod atomic;
mod bits;
mod fold;
pub(super) mod intrinsic;
pub(crate) mod library;
mod math;
mod overflow;
mod query;
mod varargs;
mod vector;
mod x86;

use super::{Checker, Purpose};
use crate::constant;
use crate::tree::*;
use crate::types::{IntKind, Qualifiers, Type};
use limpide_abi::OwnBuiltins;
use limpide_source::{Loc, Symbol};

/// A call of a builtin, before it is checked.
struct BuiltinCall<'a> {
    name: Symbol,
    arguments: &'a mut [ExprId],
    at: Loc,
}

/// The ways in which builtins are checked.
#[derive(Clone, Copy)]
enum BuiltinForm {
    /// A node of its own, with fixed parameter types and a result type.
    Typed(Builtin, &'static [Type], Type),
    /// A bit operation on an integer of this type.
    Bits(Builtin, Type),
    AnyBits(bits::BitsForm),
    /// With the type of the operands, if the name fixes it.
    Overflow(Builtin, Option<Type>),
    /// `__builtin_add_overflow_p`
    WouldOverflow(Builtin),
    /// The first argument, converted to `void *`, with at most this many more that are only hints.
    SamePointer(usize),
    Alloca,
    FrameAddress(Builtin),
    SetJump,
    LongJump,
    ExpectWithProbability,
    Prefetch,
    ConstantP,
    ObjectSize(Builtin),
    ClassifyType,
    Line,
    File,
    Function,
    Varargs(varargs::VarargsForm),
    Math(math::MathForm),
    Atomic(atomic::AtomicForm),
    Shuffle,
    ShuffleVector,
    X86(x86::X86Form),
    /// With its index among the platform's.
    Assembly(u8),
    ClearPadding,
    AssociationBarrier,
}

impl BuiltinForm {
    fn named(name: &[u8]) -> Option<BuiltinForm> {
        use Builtin as B;
        let Some(name) = name.strip_prefix(b"__builtin_") else {
            return atomic::AtomicForm::named(name).map(BuiltinForm::Atomic);
        };
        Some(match name {
            b"expect" => BuiltinForm::Typed(B::Expect, &[Type::LONG, Type::LONG], Type::LONG),
            b"unreachable" => BuiltinForm::Typed(B::Unreachable, &[], Type::VOID),
            b"trap" => BuiltinForm::Typed(B::Trap, &[], Type::VOID),
            b"expect_with_probability" => BuiltinForm::ExpectWithProbability,
            b"alloca" | b"alloca_with_align" => BuiltinForm::Alloca,
            b"setjmp" => BuiltinForm::SetJump,
            b"longjmp" => BuiltinForm::LongJump,
            b"frame_address" => BuiltinForm::FrameAddress(B::FrameAddress),
            b"return_address" => BuiltinForm::FrameAddress(B::ReturnAddress),
            b"extract_return_addr" | b"frob_return_addr" => BuiltinForm::SamePointer(0),
            b"assume_aligned" => BuiltinForm::SamePointer(2),
            b"prefetch" => BuiltinForm::Prefetch,
            b"constant_p" => BuiltinForm::ConstantP,
            b"object_size" => BuiltinForm::ObjectSize(B::ObjectSize),
            b"dynamic_object_size" => BuiltinForm::ObjectSize(B::DynamicObjectSize),
            b"classify_type" => BuiltinForm::ClassifyType,
            b"clear_padding" => BuiltinForm::ClearPadding,
            b"assoc_barrier" => BuiltinForm::AssociationBarrier,
            b"LINE" => BuiltinForm::Line,
            b"FILE" => BuiltinForm::File,
            b"FUNCTION" => BuiltinForm::Function,
            b"shuffle" => BuiltinForm::Shuffle,
            b"shufflevector" => BuiltinForm::ShuffleVector,
            b"bswap16" => BuiltinForm::Bits(B::ByteSwap, Type::int(IntKind::UShort)),
            b"bswap32" => BuiltinForm::Bits(B::ByteSwap, Type::UNSIGNED),
            b"bswap64" => BuiltinForm::Bits(B::ByteSwap, Type::int(IntKind::ULongLong)),
            b"bswap128" => BuiltinForm::Bits(B::ByteSwap, Type::int(IntKind::UInt128)),
            _ => {
                let other = || {
                    varargs::VarargsForm::named(name)
                        .map(BuiltinForm::Varargs)
                        .or_else(|| math::MathForm::named(name).map(BuiltinForm::Math))
                };
                return BuiltinForm::of_bits(name)
                    .or_else(|| bits::BitsForm::named(name).map(BuiltinForm::AnyBits))
                    .or_else(|| BuiltinForm::of_overflow(name))
                    .or_else(other);
            }
        })
    }

    fn of_platform(name: &[u8], builtins: &OwnBuiltins) -> Option<BuiltinForm> {
        if builtins.implements(name) {
            let varargs = varargs::VarargsForm::of_named_abi(name).map(BuiltinForm::Varargs);
            return varargs.or_else(|| x86::X86Form::named(name).map(BuiltinForm::X86));
        }
        builtins.assembly_named(name).map(BuiltinForm::Assembly)
    }

    fn of_bits(name: &[u8]) -> Option<BuiltinForm> {
        const FAMILIES: [(&[u8], Builtin, bool); 6] = [
            (b"clz", Builtin::LeadingZeros, false),
            (b"ctz", Builtin::TrailingZeros, false),
            (b"popcount", Builtin::PopCount, false),
            (b"parity", Builtin::Parity, false),
            (b"clrsb", Builtin::LeadingSignBits, true),
            (b"ffs", Builtin::FirstSet, true),
        ];
        FAMILIES.iter().find_map(|&(stem, builtin, signed)| {
            Some(BuiltinForm::Bits(
                builtin,
                sized(name.strip_prefix(stem)?, signed)?,
            ))
        })
    }

    fn of_overflow(name: &[u8]) -> Option<BuiltinForm> {
        let operation = |name: &[u8]| match name {
            b"add" => Some(Builtin::AddOverflow),
            b"sub" => Some(Builtin::SubOverflow),
            b"mul" => Some(Builtin::MulOverflow),
            _ => None,
        };
        if let Some(stem) = name.strip_suffix(b"_overflow_p") {
            return operation(stem).map(BuiltinForm::WouldOverflow);
        }
        match name.strip_suffix(b"_overflow")? {
            stem @ [_, _, _] => Some(BuiltinForm::Overflow(operation(stem)?, None)),
            [sign @ (b's' | b'u'), rest @ ..] => {
                let (stem, size) = rest.split_at_checked(3)?;
                Some(BuiltinForm::Overflow(
                    operation(stem)?,
                    Some(sized(size, *sign == b's')?),
                ))
            }
            _ => None,
        }
    }
}

/// The type that the suffix `l`, `ll` or `imax`, or none, stands for.
fn sized(suffix: &[u8], signed: bool) -> Option<Type> {
    let suffix = if suffix == b"imax" { b"ll" } else { suffix };
    let rank = [&b""[..], b"l", b"ll"]
        .iter()
        .position(|&known| known == suffix)?;
    Some(Type::int(
        IntKind::ALL[IntKind::Int as usize + 2 * rank + usize::from(!signed)],
    ))
}

/// The answer of `__has_builtin`, for the names that all targets share.
pub(crate) fn has_builtin(name: &[u8]) -> bool {
    let plain = name.strip_prefix(b"__builtin_").unwrap_or(name);
    BuiltinForm::named(name).is_some()
        || crate::parse::is_builtin_keyword(name)
        || library::find(&String::from_utf8_lossy(plain)).is_some()
}

impl Checker<'_> {
    pub(super) fn builtin_node(
        &mut self,
        builtin: Builtin,
        arguments: &[ExprId],
        ty: Type,
        at: Loc,
    ) -> ExprId {
        if arguments.iter().any(|&argument| self.is_wrong(argument)) {
            return self.wrong(at);
        }
        self.lint_builtin(builtin, arguments, at);
        let arguments = List::append(&mut self.unit.expr_lists, arguments.iter().copied());
        self.node(ExprKind::Builtin(builtin, arguments), ty, at)
    }

    /// `None` if `name` is not a builtin, or only stands for a library function.
    pub(super) fn call_builtin(
        &mut self,
        name: Symbol,
        arguments: &mut [ExprId],
        at: Loc,
    ) -> Option<ExprId> {
        let text = self.pp.names.bytes(name);
        let form = match BuiltinForm::named(text) {
            Some(form) => form,
            None => BuiltinForm::of_platform(
                text.strip_prefix(b"__builtin_")?,
                &self.platform().builtins,
            )?,
        };
        for argument in arguments.iter_mut() {
            *argument = self.value(*argument);
        }
        let is_sound = !arguments.iter().any(|&argument| self.is_wrong(argument));
        let result = if is_sound {
            self.check_builtin(
                form,
                &mut BuiltinCall {
                    name,
                    arguments,
                    at,
                },
            )
        } else {
            None
        };
        Some(result.unwrap_or_else(|| self.wrong(at)))
    }

    /// The few library functions that are not left to the library.
    #[inline]
    pub(super) fn replace_library_call(
        &mut self,
        function: GlobalId,
        arguments: &mut [ExprId],
        at: Loc,
    ) -> Option<ExprId> {
        let Global {
            name,
            definition: Definition::None,
            ..
        } = self.unit[function]
        else {
            return None;
        };
        match (self.pp.names.bytes(name), &*arguments) {
            (b"alloca", &[size]) if self.types().is_integer(self.ty(size)) => self.check_builtin(
                BuiltinForm::Alloca,
                &mut BuiltinCall {
                    name,
                    arguments,
                    at,
                },
            ),
            _ => self.fold_library_call(function, arguments, at),
        }
    }

    /// Checks that the call has from `least` to `most` arguments.
    fn arity(&mut self, call: &BuiltinCall, least: usize, most: usize) -> Option<()> {
        let given = call.arguments.len();
        if !(least..=most).contains(&given) {
            let (expected, at_least) = if given < least {
                (least, least < most)
            } else {
                (most, false)
            };
            self.report(self.wrong_argument_count(
                Some(call.name),
                expected,
                at_least,
                given,
                call.at,
            ));
            return None;
        }
        Some(())
    }

    /// The arguments of a call that must have exactly `N`.
    fn exactly<const N: usize>(&mut self, call: &BuiltinCall) -> Option<[ExprId; N]> {
        self.arity(call, N, N)?;
        call.arguments[..].try_into().ok()
    }

    fn argument(&mut self, call: &BuiltinCall, index: usize, ty: Type) -> ExprId {
        self.convert_for(Purpose::Argument(index, None), call.arguments[index], ty)
    }

    /// Reports that an argument is not `what` it must be.
    fn misuse<T>(&mut self, call: &BuiltinCall, index: usize, what: &str) -> Option<T> {
        let rule = format!(
            "argument {} of {} must be {what}",
            index + 1,
            self.quote(call.name)
        );
        self.reject_operand(call.arguments[index], self.at(call.arguments[index]), &rule);
        None
    }

    /// An argument that must be a constant from 0 to `most`, as a literal.
    fn small_constant(&mut self, call: &BuiltinCall, index: usize, most: i128) -> Option<ExprId> {
        let argument = call.arguments[index];
        let what = format!("argument {} of {}", index + 1, self.quote(call.name));
        let value = self.integer_constant_value(argument, &what)?;
        if !(0..=most).contains(&value) {
            self.error(
                self.at(argument),
                format!("{what} must be from 0 to {most}"),
            );
            return None;
        }
        Some(self.int(value, Type::INT, self.at(argument)))
    }

    /// `value`, after the effects of all arguments but the first, whose values are only hints and are not used.
    fn after_hints(&mut self, call: &BuiltinCall, value: ExprId) -> ExprId {
        call.arguments[1..]
            .iter()
            .rev()
            .fold(value, |value, &hint| {
                if constant::truth(&self.unit, hint).is_some() {
                    value
                } else {
                    self.comma(hint, value, call.at)
                }
            })
    }

    /// An object or a function of the compiler's support libraries.
    fn support_symbol(&mut self, name: &str, ty: Type, at: Loc) -> ExprId {
        let name = self.pp.names.intern(name);
        let global = self.new_global(name, ty, Loc::NONE, Linkage::External);
        self.global(global, at)
    }

    fn call_support(
        &mut self,
        name: &str,
        parameters: &[Type],
        arguments: &mut [ExprId],
        result: Type,
        at: Loc,
    ) -> ExprId {
        let ty = self.unit.types.function(result, parameters, false, true);
        let function = self.support_symbol(name, ty, at);
        self.call(function, arguments, at)
    }

    fn own_frame_address(&mut self, at: Loc) -> ExprId {
        let level = self.int(0, Type::INT, at);
        let pointer = self.unit.types.pointer_to(Type::VOID);
        self.builtin_node(Builtin::FrameAddress, &[level], pointer, at)
    }

    fn clear_padding(&mut self, call: &BuiltinCall) -> Option<ExprId> {
        let [pointer] = self.exactly(call)?;
        let types = self.types();
        let has_known_bits =
            |ty| types.is_complete(ty) && !types.is_vla(ty) && !types.has_flexible_member(ty);
        let object = types.pointee(self.ty(pointer));
        if !object.is_some_and(|ty| has_known_bits(ty) && !ty.is_const() && !ty.is_atomic()) {
            return self.misuse(call, 0, "a pointer to a modifiable object of a fixed size");
        }
        Some(self.builtin_node(Builtin::ClearPadding, &[pointer], Type::VOID, call.at))
    }

    fn pointer_to_anything(&mut self) -> Type {
        self.unit
            .types
            .pointer_to(Type::VOID.with(Qualifiers::CONST | Qualifiers::VOLATILE))
    }

    /// `None` after an error.
    fn check_builtin(&mut self, form: BuiltinForm, call: &mut BuiltinCall) -> Option<ExprId> {
        let at = call.at;
        let pointer = self.unit.types.pointer_to(Type::VOID);
        Some(match form {
            BuiltinForm::Typed(builtin, parameters, result) => {
                self.arity(call, parameters.len(), parameters.len())?;
                for (index, &parameter) in parameters.iter().enumerate() {
                    call.arguments[index] = self.argument(call, index, parameter);
                }
                self.builtin_node(builtin, call.arguments, result, at)
            }
            BuiltinForm::Bits(builtin, ty) => {
                self.arity(call, 1, 1)?;
                // `uint64_t` is the lowest-ranked type of its size.
                let unsigned = self
                    .types()
                    .integer_of_size(self.types().size_of(ty), false)?;
                let (ty, result) = if builtin == Builtin::ByteSwap {
                    (unsigned, unsigned)
                } else {
                    (ty, Type::INT)
                };
                let operand = self.argument(call, 0, ty);
                self.builtin_node(builtin, &[operand], result, at)
            }
            BuiltinForm::AnyBits(form) => self.bits_builtin(form, call)?,
            BuiltinForm::ExpectWithProbability => {
                self.arity(call, 3, 3)?;
                let value = self.argument(call, 0, Type::LONG);
                let value = self.rvalue(value, at);
                self.after_hints(call, value)
            }
            BuiltinForm::Overflow(builtin, ty) => self.overflow(builtin, ty, call)?,
            BuiltinForm::WouldOverflow(builtin) => self.would_overflow(builtin, call)?,
            BuiltinForm::SamePointer(hints) => {
                self.arity(call, 1, 1 + hints)?;
                let any = self.pointer_to_anything();
                let address = self.argument(call, 0, any);
                let address = self.cast(pointer, address, at);
                self.after_hints(call, address)
            }
            BuiltinForm::Alloca => {
                self.arity(call, 1, 2)?;
                call.arguments[0] = self.argument(call, 0, Type::SIZE);
                if call.arguments.len() == 2 {
                    call.arguments[1] = self.small_constant(call, 1, 1 << 30)?;
                }
                self.body.flags |= FunctionFlags::CALLS_ALLOCA;
                self.builtin_node(Builtin::Alloca, call.arguments, pointer, at)
            }
            BuiltinForm::FrameAddress(builtin) => {
                self.arity(call, 1, 1)?;
                let level = self.small_constant(call, 0, u16::MAX.into())?;
                self.builtin_node(builtin, &[level], pointer, at)
            }
            BuiltinForm::SetJump => {
                self.arity(call, 1, 1)?;
                let buffer = self.argument(call, 0, pointer);
                self.body.flags |= FunctionFlags::CALLS_SETJMP;
                self.builtin_node(Builtin::SetJump, &[buffer], Type::INT, at)
            }
            BuiltinForm::LongJump => {
                self.arity(call, 2, 2)?;
                let buffer = self.argument(call, 0, pointer);
                if constant::integer(&self.unit, call.arguments[1]) != Some(1) {
                    self.error(
                        self.at(call.arguments[1]),
                        "the second argument of '__builtin_longjmp' must be 1",
                    );
                }
                self.builtin_node(Builtin::LongJump, &[buffer], Type::VOID, at)
            }
            BuiltinForm::Prefetch => {
                self.arity(call, 1, 3)?;
                let any = self.pointer_to_anything();
                call.arguments[0] = self.argument(call, 0, any);
                for index in 1..call.arguments.len() {
                    call.arguments[index] = self.small_constant(call, index, 3)?;
                }
                self.builtin_node(Builtin::Prefetch, call.arguments, Type::VOID, at)
            }
            BuiltinForm::ConstantP => self
                .exactly(call)
                .map(|[operand]| self.constant_p(operand, at))?,
            BuiltinForm::ObjectSize(builtin) => {
                self.arity(call, 2, 2)?;
                let any = self.pointer_to_anything();
                let arguments = [
                    self.argument(call, 0, any),
                    self.small_constant(call, 1, 3)?,
                ];
                self.builtin_node(builtin, &arguments, Type::SIZE, at)
            }
            BuiltinForm::ClassifyType => self
                .exactly(call)
                .map(|[operand]| self.int(self.type_class(operand), Type::INT, at))?,
            BuiltinForm::Line | BuiltinForm::File | BuiltinForm::Function => {
                self.source_position(form, call)?
            }
            BuiltinForm::Varargs(form) => self.varargs_builtin(form, call)?,
            BuiltinForm::Math(form) => self.math_builtin(form, call)?,
            BuiltinForm::Atomic(form) => self.atomic_builtin(form, call)?,
            BuiltinForm::X86(form) => self.x86_builtin(form, call)?,
            BuiltinForm::Assembly(index) => self.assembly_builtin(index, call)?,
            BuiltinForm::ClearPadding => self.clear_padding(call)?,
            BuiltinForm::AssociationBarrier => self
                .exactly(call)
                .map(|[value]| self.association_barrier(value, at))?,
            BuiltinForm::Shuffle => self.shuffle(call)?,
            BuiltinForm::ShuffleVector => self.shuffle_vector(call)?,
        })
    }
}
