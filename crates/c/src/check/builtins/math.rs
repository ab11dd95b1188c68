//! The builtins behind the macros of `<math.h>`, `<complex.h>` and `<tgmath.h>`.

use super::BuiltinCall;
use crate::check::Checker;
use crate::constant::float;
use crate::tree::*;
use crate::types::{FloatKind, HalfTypes, IntKind, Qualifiers, Type, TypeKind};
use limpide_source::Loc;

#[derive(Clone, Copy)]
pub(super) enum MathForm {
    Infinity(Type),
    Nan {
        ty: Type,
        signaling: bool,
    },
    /// `fabs` or `copysign`, with the number of operands.
    Sign(Builtin, usize, Type),
    /// A question about one operand of any real floating type.
    Test(Builtin),
    Compare(BinaryOp),
    /// A question about two operands.
    Order(Builtin),
    Classify,
    Complex,
    /// `creal` or `cimag`, with the type of the part.
    Part {
        ty: Type,
        imaginary: bool,
    },
    Conjugate(Type),
    TypeGeneric,
    /// `powi`, a power with an `int` for its exponent.
    IntegerPower(Type),
    /// `lceil` and its like: a function that rounds, and the type that its result is converted to.
    RoundTo {
        function: &'static str,
        ty: Type,
        result: Type,
    },
}

impl MathForm {
    pub fn named(name: &[u8]) -> Option<MathForm> {
        const SUFFIXES: [(&[u8], FloatKind); 10] = [
            (b"", FloatKind::Double),
            (b"f", FloatKind::Float),
            (b"l", FloatKind::LongDouble),
            (b"q", FloatKind::Float128),
            (b"f16", FloatKind::Float16),
            (b"f32", FloatKind::Float32),
            (b"f64", FloatKind::Float64),
            (b"f128", FloatKind::Float128),
            (b"f32x", FloatKind::Float32x),
            (b"f64x", FloatKind::Float64x),
        ];
        Some(match name {
            b"isinf_sign" => MathForm::Test(Builtin::IsInfinite),
            b"isfinite" => MathForm::Test(Builtin::IsFinite),
            b"isnormal" => MathForm::Test(Builtin::IsNormal),
            b"isgreater" => MathForm::Compare(BinaryOp::Gt),
            b"isgreaterequal" => MathForm::Compare(BinaryOp::Ge),
            b"isless" => MathForm::Compare(BinaryOp::Lt),
            b"islessequal" => MathForm::Compare(BinaryOp::Le),
            b"islessgreater" => MathForm::Order(Builtin::IsLessOrGreater),
            b"isunordered" => MathForm::Order(Builtin::IsUnordered),
            b"fpclassify" => MathForm::Classify,
            b"complex" => MathForm::Complex,
            b"tgmath" => MathForm::TypeGeneric,
            _ => {
                return SUFFIXES.iter().find_map(|&(suffix, kind)| {
                    MathForm::typed(name.strip_suffix(suffix)?, Type::float(kind))
                });
            }
        })
    }

    fn typed(stem: &[u8], ty: Type) -> Option<MathForm> {
        Some(match stem {
            b"inf" | b"huge_val" => MathForm::Infinity(ty),
            b"nan" => MathForm::Nan {
                ty,
                signaling: false,
            },
            b"nans" => MathForm::Nan {
                ty,
                signaling: true,
            },
            b"fabs" => MathForm::Sign(Builtin::Abs, 1, ty),
            b"copysign" => MathForm::Sign(Builtin::CopySign, 2, ty),
            b"signbit" => MathForm::Test(Builtin::SignBit),
            b"isnan" => MathForm::Test(Builtin::IsNan),
            b"isinf" => MathForm::Test(Builtin::IsInfinite),
            b"finite" => MathForm::Test(Builtin::IsFinite),
            b"creal" => MathForm::Part {
                ty,
                imaginary: false,
            },
            b"cimag" => MathForm::Part {
                ty,
                imaginary: true,
            },
            b"conj" => MathForm::Conjugate(ty),
            _ if ![Type::FLOAT, Type::DOUBLE, Type::LONG_DOUBLE].contains(&ty) => return None,
            b"powi" => MathForm::IntegerPower(ty),
            _ => {
                let (function, result) = match stem {
                    b"iceil" => ("ceil", IntKind::Int),
                    b"lceil" => ("ceil", IntKind::Long),
                    b"llceil" => ("ceil", IntKind::LongLong),
                    b"ifloor" => ("floor", IntKind::Int),
                    b"lfloor" => ("floor", IntKind::Long),
                    b"llfloor" => ("floor", IntKind::LongLong),
                    b"irint" => ("lrint", IntKind::Int),
                    b"iround" => ("lround", IntKind::Int),
                    _ => return None,
                };
                MathForm::RoundTo {
                    function,
                    ty,
                    result: Type::int(result),
                }
            }
        })
    }
}

impl Checker<'_> {
    pub(super) fn math_builtin(
        &mut self,
        form: MathForm,
        call: &mut BuiltinCall,
    ) -> Option<ExprId> {
        let at = call.at;
        if self.types().model.half_types == HalfTypes::None
            && self.pp.names.bytes(call.name).ends_with(b"f16")
        {
            return Some(self.reject(at, "'_Float16' is not supported on this target"));
        }
        Some(match form {
            MathForm::Infinity(ty) => {
                self.arity(call, 0, 0)?;
                self.float(float::infinity(self.types().float_format(ty)?), ty, at)
            }
            MathForm::Nan { ty, signaling } => {
                let [tag] = self.exactly(call)?;
                let Some(tag) = self.literal_text(tag) else {
                    // The library has only the quiet ones.
                    let Some(function) = self.library_builtin(call.name) else {
                        return self.misuse(call, 0, "a string literal");
                    };
                    let callee = self.global(function, at);
                    return Some(self.call(callee, call.arguments, at));
                };
                let tag = String::from_utf8_lossy(&self.unit[tag]);
                let (digits, radix) = tag
                    .strip_prefix("0x")
                    .or(tag.strip_prefix("0X"))
                    .map_or((&*tag, if tag.starts_with('0') { 8 } else { 10 }), |hex| {
                        (hex, 16)
                    });
                let payload = u128::from_str_radix(digits, radix).ok();
                self.float(
                    float::nan(self.types().float_format(ty)?, payload, signaling),
                    ty,
                    at,
                )
            }
            MathForm::Sign(builtin, count, ty) => {
                self.arity(call, count, count)?;
                for index in 0..count {
                    call.arguments[index] = self.argument(call, index, ty);
                }
                self.builtin_node(builtin, call.arguments, ty, at)
            }
            MathForm::Test(builtin) => {
                self.arity(call, 1, 1)?;
                self.floating_argument(call, 0)?;
                self.builtin_node(builtin, call.arguments, Type::INT, at)
            }
            MathForm::Compare(op) => {
                let pair = self.floating_pair(call)?;
                self.builtin_node(Builtin::QuietCompare(op), &pair, Type::INT, at)
            }
            MathForm::Order(builtin) => self
                .floating_pair(call)
                .map(|pair| self.builtin_node(builtin, &pair, Type::INT, at))?,
            MathForm::Classify => {
                self.arity(call, 6, 6)?;
                self.floating_argument(call, 5)?;
                for index in 0..5 {
                    call.arguments[index] = self.argument(call, index, Type::INT);
                }
                self.builtin_node(Builtin::Classify, call.arguments, Type::INT, at)
            }
            MathForm::Complex => {
                let [_, imaginary] = self.exactly(call)?;
                let part = self.floating_argument(call, 0)?;
                if !self
                    .types()
                    .compatible_unqualified(part, self.ty(imaginary))
                {
                    return self.misuse(call, 1, "of the type of the first");
                }
                let ty = self.unit.types.complex_of(part);
                self.builtin_node(Builtin::Complex, call.arguments, ty, at)
            }
            MathForm::Part { ty, imaginary } => {
                let operand = self.complex_argument(call, ty)?;
                let part = self.complex_part(imaginary, operand, at);
                self.rvalue(part, at)
            }
            MathForm::Conjugate(ty) => self
                .complex_argument(call, ty)
                .map(|operand| self.unary(UnaryOp::Complement, operand, at))?,
            MathForm::TypeGeneric => self.type_generic_call(call)?,
            MathForm::IntegerPower(ty) => self.integer_power(call, ty)?,
            MathForm::RoundTo {
                function,
                ty,
                result,
            } => {
                let name = format!("__builtin_{function}{}", self.function_suffix(ty)?);
                let name = self.pp.names.intern(name);
                let rounded = self.call_undeclared(name, call.arguments, at);
                self.cast(result, rounded, at)
            }
        })
    }

    fn function_suffix(&self, ty: Type) -> Option<&'static str> {
        match self.types().kind(ty) {
            TypeKind::Float(kind) => kind.function_suffix(),
            _ => None,
        }
    }

    /// A call of `powi`, whose symbol is in the compiler's support library.
    fn integer_power(&mut self, call: &mut BuiltinCall, ty: Type) -> Option<ExprId> {
        let name = format!("powi{}", self.function_suffix(ty)?);
        let symbol = format!("__powi{}2", self.types().float_format(ty)?.mode());
        let signature = self.unit.types.function(ty, &[ty, Type::INT], false, true);
        let name = self.pp.names.intern(name);
        let function = self.new_global(name, signature, Loc::NONE, Linkage::External);
        self.unit.globals[function].flags |= GlobalFlags::BUILTIN | GlobalFlags::CONST;
        self.unit.globals[function].asm_label = Some(self.pp.names.intern(symbol));
        let callee = self.global(function, call.at);
        Some(self.call(callee, call.arguments, call.at))
    }

    /// `__builtin_assoc_barrier`. Only fast math would regroup operations, and it cannot see through a `volatile`.
    pub(super) fn association_barrier(&mut self, value: ExprId, at: Loc) -> ExprId {
        let ty = self.ty(value).unqualified();
        if !self.current_settings().float.fast
            || self.body.global.is_none()
            || self.types().is_void(ty)
        {
            return self.rvalue(value, at);
        }
        let opaque = ty.with(Qualifiers::VOLATILE);
        let local = ExprKind::Local(self.temporary(opaque, at));
        let target = self.node(local, opaque, at);
        let stored = self.node(ExprKind::Assign(target, value), ty, at);
        let loaded = self.node(local, opaque, at);
        self.comma(stored, loaded, at)
    }

    fn floating_argument(&mut self, call: &BuiltinCall, index: usize) -> Option<Type> {
        let ty = self.ty(call.arguments[index]).unqualified();
        if self.types().is_float(ty) {
            Some(ty)
        } else {
            self.misuse(call, index, "a floating-point number")
        }
    }

    fn complex_argument(&mut self, call: &BuiltinCall, part: Type) -> Option<ExprId> {
        self.arity(call, 1, 1)?;
        let ty = self.unit.types.complex_of(part);
        Some(self.argument(call, 0, ty))
    }

    /// Two real arguments, of which one at least is floating, in their common type.
    fn floating_pair(&mut self, call: &BuiltinCall) -> Option<[ExprId; 2]> {
        let [left, right] = self.exactly(call)?;
        match self
            .arithmetic_type(BinaryOp::Lt, left, right)
            .filter(|&ty| self.types().is_float(ty))
        {
            Some(common) => Some([left, right].map(|operand| self.convert(operand, common))),
            None => self.misuse(
                call,
                usize::from(self.types().is_float(self.ty(left))),
                "a floating-point number",
            ),
        }
    }

    /// `__builtin_tgmath(functions..., arguments...)` calls the function whose varying parameters suit the arguments.
    fn type_generic_call(&mut self, call: &mut BuiltinCall) -> Option<ExprId> {
        self.arity(call, 3, usize::MAX)?;
        let signatures = call
            .arguments
            .iter()
            .map_while(|&function| self.types().signature(self.ty(function)));
        let lists: Vec<Vec<Type>> = signatures
            .map(|signature| self.types().parameters(signature).to_vec())
            .collect();
        let (functions, arguments) = call.arguments.split_at_mut(lists.len());
        let varies = |&index: &usize| {
            lists
                .iter()
                .any(|list| list[index].index() != lists[0][index].index())
        };
        let is_uniform = lists.iter().all(|list| list.len() == arguments.len());
        let generic: Vec<usize> = (0..arguments.len())
            .filter(|_| is_uniform)
            .filter(varies)
            .collect();
        let mut wanted = None;
        for &index in &generic {
            let ty = self.ty(arguments[index]).unqualified();
            let ty = if self.types().is_integer(ty) {
                Type::DOUBLE
            } else {
                ty
            };
            wanted = Some(wanted.map_or(ty, |wanted| self.unit.types.common(wanted, ty)));
        }
        let candidates = wanted
            .filter(|&ty| self.types().is_arithmetic(ty))
            .map(|ty| {
                let types = &mut self.unit.types;
                [
                    ty,
                    if types.is_complex(ty) {
                        ty
                    } else {
                        types.complex_of(ty)
                    },
                    Type::DOUBLE,
                ]
            });
        let taking = |ty| {
            lists
                .iter()
                .position(|list| self.types().compatible(list[generic[0]], ty))
        };
        let Some(chosen) = candidates.into_iter().flatten().find_map(taking) else {
            return Some(self.reject(
                call.at,
                "no function of this type-generic macro takes these arguments",
            ));
        };
        let callee = match self.unit[functions[chosen]].kind {
            ExprKind::Decay(function) => function,
            _ => functions[chosen],
        };
        Some(self.call(callee, arguments, call.at))
    }
}
