//! The `__atomic` and `__sync` builtins, all reduced to a few operations on integers and pointers.

use super::BuiltinCall;
use crate::check::Checker;
use crate::constant;
use crate::tree::{AtomicOp, BinaryOp, Builtin, ExprId, ExprKind, FULL_BARRIER};
use crate::types::Type;
use limpide_source::Loc;

const RELEASE: i128 = 3;
const SEQUENTIAL: i128 = 5;
const WIDEST_LOCK_FREE: u64 = 8;
/// The size of the widest integer that can be atomic.
const PAIR: u64 = 16;

#[derive(Clone, Copy)]
pub(super) enum AtomicForm {
    /// Its arguments are those of the node.
    Direct(Builtin),
    /// Values are passed by their addresses, and may have any type.
    Indirect(Builtin),
    /// A `__sync` function with a pointer and a value.
    Legacy(Builtin),
    CompareAndSwap {
        yields_value: bool,
    },
    LockRelease,
    Synchronize,
    TestAndSet,
    Clear,
    Fence(Builtin),
    AlwaysLockFree,
    IsLockFree,
}

const EXCHANGE: Builtin = Builtin::AtomicFetchThen(AtomicOp::Exchange);

impl AtomicForm {
    pub fn named(name: &[u8]) -> Option<AtomicForm> {
        // A size at the end only repeats what the pointer says.
        let (sized, name) = match name {
            [stem @ .., b'_', b'1' | b'2' | b'4' | b'8' | b'n'] => (true, stem),
            [stem @ .., b'_', b'1', b'6'] => (true, stem),
            _ => (false, name),
        };
        let by_size = if sized {
            AtomicForm::Direct
        } else {
            AtomicForm::Indirect
        };
        if let Some(name) = name.strip_prefix(b"__atomic_") {
            return Some(match name {
                b"load" => by_size(Builtin::AtomicLoad),
                b"store" => by_size(Builtin::AtomicStore),
                b"exchange" => by_size(EXCHANGE),
                b"compare_exchange" => by_size(Builtin::AtomicCompareExchange),
                b"test_and_set" => AtomicForm::TestAndSet,
                b"clear" => AtomicForm::Clear,
                b"thread_fence" => AtomicForm::Fence(Builtin::ThreadFence),
                b"signal_fence" => AtomicForm::Fence(Builtin::SignalFence),
                b"always_lock_free" => AtomicForm::AlwaysLockFree,
                b"is_lock_free" => AtomicForm::IsLockFree,
                _ => AtomicForm::Direct(update(name, b"fetch_", b"_fetch")?),
            });
        }
        Some(match name.strip_prefix(b"__sync_")? {
            b"bool_compare_and_swap" => AtomicForm::CompareAndSwap {
                yields_value: false,
            },
            b"val_compare_and_swap" => AtomicForm::CompareAndSwap { yields_value: true },
            b"lock_test_and_set" => AtomicForm::Legacy(EXCHANGE),
            b"lock_release" => AtomicForm::LockRelease,
            b"synchronize" => AtomicForm::Synchronize,
            name => AtomicForm::Legacy(update(name, b"fetch_and_", b"_and_fetch")?),
        })
    }
}

/// The update named by an operation with the prefix that yields the old value, or the suffix that yields the new one.
fn update(name: &[u8], old: &[u8], new: &[u8]) -> Option<Builtin> {
    let operation = |name: &[u8]| {
        Some(match name {
            b"add" => AtomicOp::Add,
            b"sub" => AtomicOp::Sub,
            b"and" => AtomicOp::And,
            b"or" => AtomicOp::Or,
            b"xor" => AtomicOp::Xor,
            b"nand" => AtomicOp::Nand,
            _ => return None,
        })
    };
    match name.strip_prefix(old) {
        Some(name) => operation(name).map(Builtin::AtomicFetchThen),
        None => operation(name.strip_suffix(new)?).map(Builtin::AtomicThenFetch),
    }
}

impl Checker<'_> {
    pub(super) fn atomic_builtin(
        &mut self,
        form: AtomicForm,
        call: &mut BuiltinCall,
    ) -> Option<ExprId> {
        let at = call.at;
        let byte = Type::int(crate::types::IntKind::UChar);
        Some(match form {
            AtomicForm::Direct(builtin) => self.direct_atomic(builtin, call)?,
            AtomicForm::Indirect(builtin) => self.indirect_atomic(builtin, call)?,
            AtomicForm::Legacy(builtin) => {
                self.arity(call, 2, usize::MAX)?;
                let order = self.int(FULL_BARRIER, Type::INT, at);
                self.direct_atomic(
                    builtin,
                    &mut BuiltinCall {
                        arguments: &mut [call.arguments[0], call.arguments[1], order],
                        ..*call
                    },
                )?
            }
            AtomicForm::CompareAndSwap { yields_value } => {
                self.compare_and_swap(call, yields_value)?
            }
            AtomicForm::LockRelease => {
                self.arity(call, 1, usize::MAX)?;
                let object = self.atomic_object(call, false)?;
                // A pair is stored by an exchange. The order tells lowering that it must not call libatomic.
                let is_pair = self.types().size_of(object) == PAIR;
                let order = if is_pair { FULL_BARRIER } else { RELEASE };
                let arguments = &mut [
                    call.arguments[0],
                    self.int(0, Type::INT, at),
                    self.int(order, Type::INT, at),
                ];
                self.direct_atomic(
                    Builtin::AtomicStore,
                    &mut BuiltinCall { arguments, ..*call },
                )?
            }
            AtomicForm::Synchronize => {
                let order = self.int(SEQUENTIAL, Type::INT, at);
                self.builtin_node(Builtin::ThreadFence, &[order], Type::VOID, at)
            }
            AtomicForm::TestAndSet | AtomicForm::Clear => {
                let [_, order] = self.exactly(call)?;
                let sets = matches!(form, AtomicForm::TestAndSet);
                let arguments = &mut [
                    self.reinterpret(call, 0, byte)?,
                    self.int(sets.into(), byte, at),
                    order,
                ];
                let result = self.direct_atomic(
                    if sets { EXCHANGE } else { Builtin::AtomicStore },
                    &mut BuiltinCall { arguments, ..*call },
                )?;
                if sets {
                    self.convert(result, Type::BOOL)
                } else {
                    result
                }
            }
            AtomicForm::Fence(builtin) => {
                self.arity(call, 1, 1)?;
                let order = self.argument(call, 0, Type::INT);
                self.builtin_node(builtin, &[order], Type::VOID, at)
            }
            AtomicForm::AlwaysLockFree => {
                let [size, _] = self.exactly(call)?;
                self.constant_lock_freedom(size, at)
                    .or_else(|| self.misuse(call, 0, "an integer constant"))?
            }
            AtomicForm::IsLockFree => {
                let [size, object] = self.exactly(call)?;
                if self.depends_on_library(size) {
                    let parameters = [Type::SIZE, self.pointer_to_anything()];
                    let arguments = &mut [size, object];
                    return Some(self.call_support(
                        "__atomic_is_lock_free",
                        &parameters,
                        arguments,
                        Type::BOOL,
                        at,
                    ));
                }
                let answer = self
                    .constant_lock_freedom(size, at)
                    .unwrap_or_else(|| self.computed_lock_freedom(call));
                // Without the comma, the answer can be a constant expression.
                if self.only_names(object) {
                    answer
                } else {
                    self.comma(object, answer, at)
                }
            }
        })
    }

    /// Whether objects of this size are known to be libatomic's, which alone can tell whether it takes a lock for them.
    fn depends_on_library(&self, size: ExprId) -> bool {
        let size = constant::integer(&self.unit, size).and_then(|size| u64::try_from(size).ok());
        self.platform().pair_exchange.is_some() && size.is_some_and(|size| !is_lock_free(size))
    }

    fn constant_lock_freedom(&mut self, size: ExprId, at: Loc) -> Option<ExprId> {
        let size = constant::integer(&self.unit, size)?;
        Some(self.int(
            u64::try_from(size).is_ok_and(is_lock_free).into(),
            Type::BOOL,
            at,
        ))
    }

    /// [`is_lock_free`] of the first argument, at run time.
    fn computed_lock_freedom(&mut self, call: &BuiltinCall) -> ExprId {
        let size = self.argument(call, 0, Type::SIZE);
        let at = call.at;
        let (saving, saved) = self.save(size);
        let mut answer = self.int(0, Type::INT, at);
        for bytes in (1..=WIDEST_LOCK_FREE).filter(|&bytes| is_lock_free(bytes)) {
            let size = self.unit.exprs.push(self.unit[saved]);
            let bytes = self.int(bytes.into(), Type::SIZE, at);
            let is_equal = self.node(ExprKind::Binary(BinaryOp::Eq, size, bytes), Type::INT, at);
            answer = self.node(
                ExprKind::Binary(BinaryOp::BitOr, answer, is_equal),
                Type::INT,
                at,
            );
        }
        let answer = self.convert(answer, Type::BOOL);
        self.comma(saving, answer, at)
    }

    /// Whether a pointer is a number, a variable or the address of one, so that evaluating it does nothing.
    fn only_names(&self, mut pointer: ExprId) -> bool {
        use ExprKind::*;
        while let Convert(inner)
        | Cast(inner)
        | AddressOf(inner)
        | Decay(inner)
        | Member(inner, _) = self.unit[pointer].kind
        {
            pointer = inner;
        }
        matches!(self.unit[pointer].kind, Int(_) | Local(_) | Global(_))
    }

    /// The type that the first argument points to.
    fn atomic_object(&mut self, call: &BuiltinCall, any_type: bool) -> Option<Type> {
        let types = self.types();
        let allowed = |&ty: &Type| {
            types.is_integer(ty) || types.is_pointer(ty) || any_type && types.is_complete(ty)
        };
        let Some(ty) = types.pointee(self.ty(call.arguments[0])).filter(allowed) else {
            return self.misuse(
                call,
                0,
                if any_type {
                    "a pointer to an object"
                } else {
                    "a pointer to an integer or a pointer"
                },
            );
        };
        let size = types.size_of(ty);
        let suits_library = size == PAIR || any_type && size > 0;
        let has_library = self.platform().pair_exchange.is_some();
        if !(is_lock_free(size) || has_library && suits_library) {
            self.error(
                call.at,
                format!(
                    "atomic operations on objects of {} bytes are not supported",
                    types.size_of(ty)
                ),
            );
            return None;
        }
        Some(ty.unqualified())
    }

    /// A value for an atomic object of type `ty`. As in GCC, integers and pointers mix freely.
    fn atomic_operand(&mut self, call: &BuiltinCall, index: usize, ty: Type) -> ExprId {
        let value = call.arguments[index];
        let mixes =
            self.types().is_pointer(self.ty(value)) || self.types().is_integer(self.ty(value));
        if mixes {
            self.convert(value, ty)
        } else {
            self.argument(call, index, ty)
        }
    }

    fn direct_atomic(&mut self, builtin: Builtin, call: &mut BuiltinCall) -> Option<ExprId> {
        let (count, value) = match builtin {
            Builtin::AtomicLoad => (2, None),
            Builtin::AtomicCompareExchange => (6, Some(2)),
            _ => (3, Some(1)),
        };
        self.arity(call, count, count)?;
        let ty = self.atomic_object(call, false)?;
        for index in 1..count {
            call.arguments[index] = match Some(index).cmp(&value) {
                std::cmp::Ordering::Less => self.reinterpret(call, index, ty)?,
                std::cmp::Ordering::Equal => self.atomic_operand(call, index, ty),
                std::cmp::Ordering::Greater => self.argument(call, index, Type::INT),
            };
        }
        let result = match builtin {
            Builtin::AtomicStore => Type::VOID,
            Builtin::AtomicCompareExchange => Type::BOOL,
            _ => ty,
        };
        Some(self.builtin_node(builtin, call.arguments, result, call.at))
    }

    /// A pointer argument, as a pointer to `ty` that may point to any object.
    fn reinterpret(&mut self, call: &BuiltinCall, index: usize, ty: Type) -> Option<ExprId> {
        let pointer = call.arguments[index];
        let Some(pointee) = self.types().pointee(self.ty(pointer)) else {
            return self.misuse(call, index, "a pointer");
        };
        if self.types().compatible_unqualified(pointee, ty) {
            return Some(pointer);
        }
        let aliasing = self.unit.types.aliasing(ty);
        let to = self.unit.types.pointer_to(aliasing);
        Some(self.convert(pointer, to))
    }

    fn indirect_atomic(&mut self, builtin: Builtin, call: &mut BuiltinCall) -> Option<ExprId> {
        // How many arguments there are, and which point to the value to store and to the place for the old one.
        let (count, stored, result) = match builtin {
            Builtin::AtomicLoad => (3, None, Some(1)),
            Builtin::AtomicStore => (3, Some(1), None),
            Builtin::AtomicCompareExchange => (6, Some(2), None),
            _ => (4, Some(1), Some(2)),
        };
        self.arity(call, count, count)?;
        let object = self.atomic_object(call, true)?;
        let at = call.at;
        let types = self.types();
        let size = types.size_of(object);
        let is_aligned_pair = size == PAIR && u64::from(types.align_of(object)) >= PAIR;
        if !is_lock_free(size) && !is_aligned_pair {
            return self.library_atomic(builtin, size, call);
        }
        let is_word = types.is_integer(object) || types.is_pointer(object);
        let word = if is_word {
            object
        } else {
            types.integer_of_size(types.size_of(object), false)?
        };
        call.arguments[0] = self.reinterpret(call, 0, word)?;
        for index in stored.into_iter().chain(result) {
            let pointer = self.reinterpret(call, index, word)?;
            call.arguments[index] = self.deref(pointer, at);
        }
        let mut arguments = call.arguments.to_vec();
        let target = result.map(|index| arguments.remove(index));
        let value = self.direct_atomic(
            builtin,
            &mut BuiltinCall {
                arguments: &mut arguments,
                ..*call
            },
        )?;
        let Some(target) = target else {
            return Some(value);
        };
        let assignment = self.node(ExprKind::Assign(target, value), word, at);
        Some(self.cast(Type::VOID, assignment, at))
    }

    /// Libatomic's functions for any object take its size, then the builtin's own arguments but for `weak`.
    fn library_atomic(
        &mut self,
        builtin: Builtin,
        size: u64,
        call: &BuiltinCall,
    ) -> Option<ExprId> {
        let (name, pointers, result) = match builtin {
            Builtin::AtomicLoad => ("__atomic_load", 2, Type::VOID),
            Builtin::AtomicStore => ("__atomic_store", 2, Type::VOID),
            Builtin::AtomicCompareExchange => ("__atomic_compare_exchange", 3, Type::BOOL),
            _ => ("__atomic_exchange", 3, Type::VOID),
        };
        let mut arguments = vec![self.int(size.into(), Type::SIZE, call.at)];
        for index in 0..pointers {
            arguments.push(self.reinterpret(call, index, Type::CHAR)?);
        }
        let mut orders = call.arguments[pointers..].to_vec();
        if builtin == Builtin::AtomicCompareExchange {
            let weak = orders.remove(0);
            arguments[0] = self.comma(weak, arguments[0], call.at);
        }
        let mut parameters = vec![Type::SIZE];
        parameters.resize(1 + pointers, self.pointer_to_anything());
        arguments.extend(orders);
        parameters.resize(arguments.len(), Type::INT);
        Some(self.call_support(name, &parameters, &mut arguments, result, call.at))
    }

    fn compare_and_swap(&mut self, call: &BuiltinCall, yields_value: bool) -> Option<ExprId> {
        self.arity(call, 3, usize::MAX)?;
        let ty = self.atomic_object(call, false)?;
        let at = call.at;
        let expected = self.atomic_operand(call, 1, ty);
        let (saving, saved) = self.save(expected);
        let seen = self.unit.exprs.push(self.unit[saved]);
        let [strong, order, on_failure] =
            [0, FULL_BARRIER, FULL_BARRIER].map(|value| self.int(value, Type::INT, at));
        let arguments = &mut [
            call.arguments[0],
            self.address_of(saved, at),
            call.arguments[2],
            strong,
            order,
            on_failure,
        ];
        let swapped = self.direct_atomic(
            Builtin::AtomicCompareExchange,
            &mut BuiltinCall { arguments, ..*call },
        )?;
        let swapped = self.comma(saving, swapped, at);
        Some(if yields_value {
            self.comma(swapped, seen, at)
        } else {
            swapped
        })
    }
}

fn is_lock_free(size: u64) -> bool {
    size.is_power_of_two() && size <= WIDEST_LOCK_FREE
}
