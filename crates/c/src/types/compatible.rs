//! Compatible and composite types (C17 6.2.7), promotions and the usual arithmetic conversions (6.3.1).

use super::*;
use smallvec::SmallVec;

impl Types {
    /// Whether the types are compatible, qualifiers included.
    #[inline]
    pub fn compatible(&self, a: Type, b: Type) -> bool {
        a == b || (a.qualifiers() == b.qualifiers() && self.compatible_kinds(a, b))
    }

    /// Whether the types are compatible once their outermost qualifiers are dropped.
    #[inline]
    pub fn compatible_unqualified(&self, a: Type, b: Type) -> bool {
        a.index() == b.index() || self.compatible_kinds(a, b)
    }

    /// Whether two types are standard integers or enumerations of one rank.
    pub fn differ_only_in_sign(&self, a: Type, b: Type) -> bool {
        // Signed and unsigned kinds alternate, after the three of `char`.
        let rank = |ty| match self.int_kind(ty)? {
            IntKind::Char => Some(1),
            kind => Some(kind as u8 / 2),
        };
        rank(a).is_some() && rank(a) == rank(b)
    }

    fn compatible_kinds(&self, a: Type, b: Type) -> bool {
        use TypeKind::*;
        match (self.kind(a), self.kind(b)) {
            (Error, _) | (_, Error) => true,
            (Pointer(a), Pointer(b)) | (Complex(a), Complex(b)) => self.compatible(a, b),
            (Vector(a, a_lanes), Vector(b, b_lanes)) => a_lanes == b_lanes && self.compatible(a, b),
            (Array(_, ArrayLength::Fixed(a)), Array(_, ArrayLength::Fixed(b))) if a != b => false,
            (Array(a, _), Array(b, _)) => self.compatible(a, b),
            (Function(a), Function(b)) => self.compatible_signatures(a, b),
            (Enum(id), Int(kind)) | (Int(kind), Enum(id)) => self.enums[id].underlying == kind,
            (a, b) => a == b,
        }
    }

    fn compatible_signatures(&self, a: Signature, b: Signature) -> bool {
        let a_parameters = self.parameters(a);
        let b_parameters = self.parameters(b);
        let unchanged_by_promotion = |signature: Signature| {
            let unchanged = |&ty: &Type| self.compatible_unqualified(ty, self.promote_argument(ty));
            !signature.variadic && self.parameters(signature).iter().all(unchanged)
        };
        self.compatible_unqualified(a.result, b.result)
            && a.abi == b.abi
            && match (a.prototyped, b.prototyped) {
                (false, false) => true,
                (true, false) if b_parameters.is_empty() => unchanged_by_promotion(a),
                (false, true) if a_parameters.is_empty() => unchanged_by_promotion(b),
                _ => {
                    a.variadic == b.variadic
                        && a_parameters.len() == b_parameters.len()
                        && a_parameters
                            .iter()
                            .zip(b_parameters)
                            .all(|(&a, &b)| self.compatible_parameters(a, b))
                }
            }
    }

    /// A transparent union matches each of its members.
    fn compatible_parameters(&self, a: Type, b: Type) -> bool {
        let has_member = |union: Type, member: Type| {
            let fits = |ty| {
                self.size_of(ty) == self.size_of(union) && self.compatible_unqualified(ty, member)
            };
            let union = self.record(union).filter(|record| record.transparent);
            union.is_some_and(|union| self.fields_of(union).iter().any(|field| fits(field.ty)))
        };
        self.compatible_unqualified(a, b) || has_member(a, b) || has_member(b, a)
    }

    /// The type that has all the information in two compatible ones.
    pub fn composite(&mut self, a: Type, b: Type) -> Type {
        use TypeKind::*;
        let merged = match (self.kind(a), self.kind(b)) {
            _ if a == b => return a,
            (Error, _) => return b,
            (Pointer(x), Pointer(y)) => match self.composite(x, y) {
                pointee if pointee == x => return a,
                pointee => self.pointer_to(pointee),
            },
            (Array(x, x_length), Array(y, y_length)) => {
                let known =
                    matches!(y_length, ArrayLength::Fixed(_)) || x_length == ArrayLength::Unknown;
                let element = self.composite(x, y);
                self.array_of(element, if known { y_length } else { x_length })
            }
            (Function(x), Function(y)) if x.prototyped && y.prototyped => {
                let mut parameters: SmallVec<[Type; 8]> = self.parameters(x).into();
                for (index, parameter) in parameters.iter_mut().enumerate() {
                    *parameter = self.composite(*parameter, self.parameters(y)[index]);
                }
                let result = self.composite(x.result, y.result);
                if result == x.result && parameters.as_slice() == self.parameters(x) {
                    return a;
                }
                self.function_like(Signature { result, ..x }, &parameters)
            }
            (Function(x), Function(y))
                if !x.prototyped && (y.prototyped || !y.parameters.is_empty()) =>
            {
                return b;
            }
            _ => return a,
        };
        merged.with(a.qualifiers())
    }

    /// The integer promotions. The result is unqualified.
    #[inline]
    pub fn promote(&self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Int(kind) if kind < IntKind::Int => Type::INT,
            TypeKind::Enum(id) => Type::int(self.enums[id].underlying.max(IntKind::Int)),
            TypeKind::Float(FloatKind::Fp16) => Type::FLOAT,
            _ => ty.unqualified(),
        }
    }

    /// The default argument promotions.
    pub fn promote_argument(&self, ty: Type) -> Type {
        if let TypeKind::Float(FloatKind::Float | FloatKind::Fp16) = self.kind(ty) {
            Type::DOUBLE
        } else {
            self.promote(ty)
        }
    }

    /// The common type of two promoted arithmetic types.
    pub fn common(&mut self, a: Type, b: Type) -> Type {
        use TypeKind::*;
        match (self.kind(a), self.kind(b)) {
            (Int(x), Int(y)) if x == y => a,
            (Complex(_), _) | (_, Complex(_)) => {
                let part = self.common(self.element(a).unwrap_or(a), self.element(b).unwrap_or(b));
                self.complex_of(part)
            }
            (Float(x), Float(y)) if (self.format_of(x), x) < (self.format_of(y), y) => b,
            (Float(_), _) => a,
            (_, Float(_)) => b,
            _ => self.common_integer(a, b),
        }
    }

    fn common_integer(&mut self, a: Type, b: Type) -> Type {
        let (Some(x), Some(y)) = (self.width(a), self.width(b)) else {
            return Type::ERROR;
        };
        // A standard type outranks a `_BitInt` of its width; signed and unsigned kinds alternate.
        let rank = |ty: Type, width: IntegerWidth| {
            (width.bits, self.int_kind(ty).map(|kind| kind as u8 / 2))
        };
        let ((higher, high), (_, low)) = if (rank(a, x), !x.signed) >= (rank(b, y), !y.signed) {
            ((a, x), (b, y))
        } else {
            ((b, y), (a, x))
        };
        if high.signed && !low.signed && high.bits == low.bits {
            self.to_unsigned(higher)
        } else {
            higher
        }
    }

    /// The unsigned type that corresponds to an integer type.
    pub fn to_unsigned(&mut self, ty: Type) -> Type {
        use IntKind::*;
        match (self.kind(ty), self.int_kind(ty)) {
            (TypeKind::BitInt(_) | TypeKind::HugeInt(_), _) => self.bit_int(IntegerWidth {
                signed: false,
                ..self.width(ty).expect("it is an integer")
            }),
            (_, Some(Char)) => Type::int(UChar),
            (_, Some(kind @ (SChar | Short | Int | Long | LongLong | Int128))) => {
                Type::int(IntKind::ALL[kind as usize + 1])
            }
            (_, Some(kind)) => Type::int(kind),
            _ => ty,
        }
    }
}
