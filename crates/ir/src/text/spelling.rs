//! The words of the text form. The printer and the parser share these tables, so they cannot disagree.

use crate::{
    AliasClass, AtomicOp, BinaryOp, Cond, Conversion, Intrinsic, Linkage, MemoryOrder, Scope,
    SlotContents, Type, UnaryOp, VectorAccess, VectorOp, Visibility, X87Op,
};
use std::fmt::Write;

/// Something that the text form writes as one word or sign. Integer and float operators share theirs.
pub trait Spelled: Copy + 'static {
    const VALUES: &'static [Self];

    fn spelling(self) -> &'static str;

    /// Everything that is written `text`.
    fn all_spelled(text: &str) -> impl Iterator<Item = Self> {
        Self::VALUES
            .iter()
            .copied()
            .filter(move |value| value.spelling() == text)
    }

    fn from_spelling(text: &str) -> Option<Self> {
        Self::all_spelled(text).next()
    }
}

macro_rules! spell {
    ($type:ident: $($($variant:ident)|+ $text:literal),+) => {
        impl Spelled for $type {
            const VALUES: &'static [Self] = &[$($($type::$variant),+),+];

            fn spelling(self) -> &'static str {
                match self { $($($type::$variant)|+ => $text),+ }
            }
        }
    };
}

spell!(BinaryOp: Add | FAdd "+", Sub | FSub "-", Mul | FMul "*", SDiv | FDiv "/", UDiv "udiv", SRem "%", URem "urem",
    And "&", Or "|", Xor "^", Shl "<<", UShr "ushr", SShr ">>", RotateLeft "rotl", RotateRight "rotr",
    SMulHigh "mulhi", UMulHigh "umulhi");
spell!(UnaryOp: Neg | FNeg "neg", Not "~", LeadingZeros "clz", TrailingZeros "ctz", CountOnes "popcount",
    ByteSwap "bswap", FAbs "fabs", FSqrt "fsqrt");
spell!(Cond: Eq | FEq "==", Ne | FNe "!=", SLt | FLt "<", SLe | FLe "<=", SGt | FGt ">", SGe | FGe ">=",
    ULt "ult", ULe "ule", UGt "ugt", UGe "uge", FUnordered "unordered",
    FQuietLt "isless", FQuietLe "islessequal", FQuietGt "isgreater", FQuietGe "isgreaterequal");
spell!(Conversion: SignExtend "sext", ZeroExtend "zext", Truncate "trunc", SignedToFloat "itof",
    UnsignedToFloat "utof", FloatToSigned "ftoi", FloatToUnsigned "ftou", FloatToFloat "ftof", Bitcast "bitcast",
    AddressToInteger "ptrtoint", IntegerToAddress "inttoptr");
spell!(SlotContents: Plain "plain", Addressed "addressed", Array "array", SmallBuffer "small_buffer", Buffer "buffer");
spell!(AliasClass: Any "any", Short "short", Int "int", Long "long", Float "float", Double "double",
    Pointer "pointer");
spell!(MemoryOrder: Relaxed "relaxed", Acquire "acquire", Release "release", AcquireRelease "acq_rel",
    Sequential "seq_cst");
spell!(AtomicOp: Exchange "exchange", Add "add");
spell!(Linkage: Internal "internal", External "external", Weak "weak", Common "common", InlineOnly "inline_only");
spell!(Visibility: Default "default", Protected "protected", Hidden "hidden");

impl Spelled for Type {
    const VALUES: &'static [Self] = &Type::ALL;

    fn spelling(self) -> &'static str {
        self.name()
    }
}

/// Whether a name would be misread where a variable or a callee stands. Only the part before a dot counts.
pub(super) fn is_reserved(name: &str) -> bool {
    const WORDS: [&str; 24] = [
        "if", "else", "goto", "return", "switch", "load", "store", "phi", "undef", "builtin",
        "asm", "ptr", "inf", "nan", "true", "false", "not", "then", "function", "func", "proc",
        "memory", "minus", "uminus",
    ];
    let stem = name.split('.').next().unwrap_or(name);
    WORDS.contains(&stem)
        || Type::from_spelling(stem).is_some()
        || UnaryOp::from_spelling(stem).is_some()
        || Conversion::from_spelling(stem).is_some()
}

pub(super) fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$' | '.')
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_numeric() && c != '.') && text.chars().all(is_name_part)
}

/// Bytes as a string literal on one line. `\x` takes exactly two digits.
pub fn quoted(bytes: &[u8]) -> String {
    let mut out = String::from('"');
    for chunk in bytes.utf8_chunks() {
        let escape = |out: &mut String, bytes: &[u8]| {
            for byte in bytes {
                _ = write!(out, "\\x{byte:02x}");
            }
        };
        for c in chunk.valid().chars() {
            match c {
                '\0' => out.push_str("\\0"),
                '\n' => out.push_str("\\n"),
                '\t' => out.push_str("\\t"),
                '"' | '\\' => out.extend(['\\', c]),
                _ if c == ' ' || c.is_ascii_graphic() || c.is_alphanumeric() => out.push(c),
                _ => escape(&mut out, c.encode_utf8(&mut [0; 4]).as_bytes()),
            }
        }
        escape(&mut out, chunk.invalid());
    }
    out + "\""
}

/// The word or words that follow `builtin`.
pub(super) fn intrinsic_name(op: Intrinsic) -> String {
    use Intrinsic::*;
    let atomic = |name: &str, ty: Type, order: MemoryOrder| {
        format!("atomic_{name}.{}.{}", ty.name(), order.spelling())
    };
    match op {
        Alloca { align } => format!("alloca.{align}"),
        StackSave => "stack_save".into(),
        StackRestore => "stack_restore".into(),
        VaStart => "va_start".into(),
        FrameAddress => "frame_address".into(),
        ReturnAddress => "return_address".into(),
        ThreadLocal => "thread_local".into(),
        Prefetch { write, locality } => format!(
            "prefetch.{}.{locality}",
            if write { "write" } else { "read" }
        ),
        Check(check) => check.name(),
        Trap => "trap".into(),
        Nop => "nop".into(),
        AtomicLoad(ty, order) => atomic("load", ty, order),
        AtomicStore(ty, order) => atomic("store", ty, order),
        AtomicUpdate(op, ty, order) => atomic(op.spelling(), ty, order),
        AtomicCompareExchange(ty, order) => atomic("compare_exchange", ty, order),
        Fence(order) => format!("fence.{}", order.spelling()),
        X87(X87Op::Binary(op)) => format!("x87 {}", op.spelling()),
        X87(X87Op::Unary(op)) => format!("x87 {}", op.spelling()),
        X87(X87Op::Compare(cond)) => format!("x87 {}", cond.spelling()),
        X87(X87Op::From(ty)) => format!("x87_from.{}", ty.name()),
        X87(X87Op::To(ty)) => format!("x87_to.{}", ty.name()),
        Vector(op, width) => format!("vector.{}", op.name(width)),
        Machine(op) => op.to_string(),
        VectorMemory(access, width) => format!("vector.{}", access.name(width)),
        MultiplyAdd(ty) => format!("fma.{}", ty.name()),
        IsConstant(ty) => format!("is_constant.{}", ty.name()),
        ObjectSize {
            kind,
            dynamic: false,
        } => format!("object_size.{kind}"),
        ObjectSize {
            kind,
            dynamic: true,
        } => format!("dynamic_object_size.{kind}"),
        Member => "member".into(),
        Object => "object".into(),
        EnterScope(scope) => format!("enter_scope.{}", scope.index()),
    }
}

/// The inverse of [`intrinsic_name`], for all but the x87 operators.
pub(super) fn named_intrinsic(name: &str) -> Option<Intrinsic> {
    use Intrinsic::*;
    if let Some(op) = crate::MachineOp::parse(name) {
        return Some(Machine(op));
    }
    let parts: Vec<&str> = name.split('.').collect();
    Some(match parts[..] {
        ["alloca", align] => Alloca {
            align: align
                .parse()
                .ok()
                .filter(|align: &u32| align.is_power_of_two())?,
        },
        ["prefetch", mode @ ("read" | "write"), level] => Prefetch {
            write: mode == "write",
            locality: level.parse().ok()?,
        },
        ["check", ref rest @ ..] => Check(crate::AccessCheck::named(rest)?),
        ["vector", ..] => {
            let name = name["vector".len()..].trim_start_matches('.');
            if let Some((op, width)) = VectorOp::named(name) {
                return Some(Vector(op, width));
            }
            let (access, width) = VectorAccess::named(name)?;
            VectorMemory(access, width)
        }
        ["fma", ty] => MultiplyAdd(Type::from_spelling(ty)?),
        ["fence", order] => Fence(Spelled::from_spelling(order)?),
        ["x87_from", ty] => X87(X87Op::From(Type::from_spelling(ty)?)),
        ["x87_to", ty] => X87(X87Op::To(Type::from_spelling(ty)?)),
        ["is_constant", ty] => IsConstant(Type::from_spelling(ty)?),
        ["object_size", kind] => ObjectSize {
            kind: kind.parse().ok()?,
            dynamic: false,
        },
        ["dynamic_object_size", kind] => ObjectSize {
            kind: kind.parse().ok()?,
            dynamic: true,
        },
        ["enter_scope", scope] => EnterScope(Scope::from_raw(scope.parse().ok()?)),
        [atomic, ty, order] => {
            let ty = Type::from_spelling(ty)?;
            let order = Spelled::from_spelling(order)?;
            match atomic.strip_prefix("atomic_")? {
                "load" => AtomicLoad(ty, order),
                "store" => AtomicStore(ty, order),
                "compare_exchange" => AtomicCompareExchange(ty, order),
                update => AtomicUpdate(Spelled::from_spelling(update)?, ty, order),
            }
        }
        _ => [
            StackSave,
            StackRestore,
            VaStart,
            FrameAddress,
            ReturnAddress,
            ThreadLocal,
            Trap,
            Nop,
            Member,
            Object,
        ]
        .into_iter()
        .find(|&op| intrinsic_name(op) == name)?,
    })
}

/// The x87 operation that is written as this float operator.
pub(super) fn x87_operator(text: &str) -> Option<X87Op> {
    (BinaryOp::all_spelled(text)
        .find(|op| op.is_float())
        .map(X87Op::Binary))
    .or_else(|| {
        UnaryOp::all_spelled(text)
            .find(|op| op.is_float())
            .map(X87Op::Unary)
    })
    .or_else(|| {
        Cond::all_spelled(text)
            .find(|cond| cond.is_float())
            .map(X87Op::Compare)
    })
}
