//! Types as C source spells them.

use super::*;
use limpide_source::Names;

impl IntKind {
    pub fn name(self) -> &'static str {
        match self {
            IntKind::Bool => "_Bool",
            IntKind::Char => "char",
            IntKind::SChar => "signed char",
            IntKind::UChar => "unsigned char",
            IntKind::Short => "short",
            IntKind::UShort => "unsigned short",
            IntKind::Int => "int",
            IntKind::UInt => "unsigned int",
            IntKind::Long => "long",
            IntKind::ULong => "unsigned long",
            IntKind::LongLong => "long long",
            IntKind::ULongLong => "unsigned long long",
            IntKind::Int128 => "__int128",
            IntKind::UInt128 => "unsigned __int128",
        }
    }
}

impl FloatKind {
    pub fn name(self) -> &'static str {
        match self {
            FloatKind::Float => "float",
            FloatKind::Double => "double",
            FloatKind::LongDouble => "long double",
            FloatKind::Fp16 => "__fp16",
            FloatKind::Float16 => "_Float16",
            FloatKind::Float32 => "_Float32",
            FloatKind::Float64 => "_Float64",
            FloatKind::Float128 => "_Float128",
            FloatKind::Float32x => "_Float32x",
            FloatKind::Float64x => "_Float64x",
        }
    }
}

impl Qualifiers {
    /// The keywords, each followed by a space.
    pub fn spell(self) -> String {
        let words = ["const ", "volatile ", "restrict ", "_Atomic "];
        Qualifiers::all()
            .iter()
            .zip(words)
            .filter(|&(flag, _)| self.contains(flag))
            .map(|(_, word)| word)
            .collect()
    }
}

impl Types {
    /// The type as in a cast, such as `int (*)[3]`.
    pub fn display(&self, ty: Type, names: &Names) -> String {
        self.declaration(ty, "", names)
    }

    /// The type without the typedef names that it is written with.
    pub fn display_expanded(&self, ty: Type, names: &Names) -> String {
        TypePrinter {
            types: self,
            names,
            expand: true,
        }
        .declare(ty, String::new())
    }

    /// A declaration of `name` with this type, such as `int (*rows)[3]`.
    pub fn declaration(&self, ty: Type, name: &str, names: &Names) -> String {
        TypePrinter {
            types: self,
            names,
            expand: false,
        }
        .declare(ty, name.to_owned())
    }
}

struct TypePrinter<'a> {
    types: &'a Types,
    names: &'a Names,
    expand: bool,
}

impl TypePrinter<'_> {
    /// Grows the declarator from the inside out until only a specifier is left.
    fn declare(&self, mut ty: Type, mut declarator: String) -> String {
        let specifier = loop {
            if let Some((name, named)) = self
                .types
                .alias(ty)
                .filter(|_| !self.expand || self.is_nameless(ty))
            {
                ty = ty.without(named.qualifiers());
                break self.names.text(name).into_owned();
            }
            let grouped = || {
                if declarator.starts_with('*') {
                    format!("({declarator})")
                } else {
                    declarator.clone()
                }
            };
            (declarator, ty) = match self.types.kind(ty) {
                TypeKind::Pointer(pointee) => (
                    format!("*{}{declarator}", ty.qualifiers().spell())
                        .trim_end()
                        .to_owned(),
                    pointee,
                ),
                TypeKind::Array(element, length) => {
                    let length = match length {
                        ArrayLength::Fixed(length) => length.to_string(),
                        ArrayLength::Unknown => String::new(),
                        ArrayLength::Variable(_) | ArrayLength::Unspecified => "*".to_owned(),
                    };
                    (
                        format!("{}[{length}]", grouped()),
                        element.with(ty.qualifiers()),
                    )
                }
                TypeKind::Function(signature) => (
                    format!(
                        "{}({}){}",
                        grouped(),
                        self.parameters(signature),
                        attribute_of(signature)
                    ),
                    signature.result,
                ),
                kind => break self.specifier(kind),
            };
        };
        let gap = if declarator.is_empty() || declarator.starts_with('[') {
            ""
        } else {
            " "
        };
        format!("{}{specifier}{gap}{declarator}", ty.qualifiers().spell())
    }

    fn is_nameless(&self, ty: Type) -> bool {
        match self.types.kind(ty) {
            TypeKind::Record(record) => self.types.records[record].tag.is_none(),
            TypeKind::Enum(id) => self.types.enums[id].tag.is_none(),
            _ => false,
        }
    }

    fn parameters(&self, signature: Signature) -> String {
        if !signature.prototyped {
            return String::new();
        }
        let named = self
            .types
            .parameters(signature)
            .iter()
            .map(|&ty| self.declare(ty, String::new()));
        let list: Vec<_> = named
            .chain(signature.variadic.then(|| "...".to_owned()))
            .collect();
        if list.is_empty() {
            "void".to_owned()
        } else {
            list.join(", ")
        }
    }

    fn specifier(&self, kind: TypeKind) -> String {
        let bit_precise =
            |bits: u16, signed| format!("{}_BitInt({bits})", if signed { "" } else { "unsigned " });
        let tagged = |keyword: &str, tag: Option<Symbol>| {
            format!(
                "{keyword} {}",
                tag.map_or("<anonymous>".into(), |tag| self.names.text(tag))
            )
        };
        match kind {
            TypeKind::Void => "void".to_owned(),
            TypeKind::NullPtr => "nullptr_t".to_owned(),
            TypeKind::Int(kind) => kind.name().to_owned(),
            TypeKind::Float(kind) => kind.name().to_owned(),
            TypeKind::BitInt(Integer { bits, signed }) => bit_precise(bits.into(), signed),
            TypeKind::HugeInt(IntegerWidth { bits, signed }) => bit_precise(bits, signed),
            TypeKind::Complex(part) => format!("_Complex {}", self.declare(part, String::new())),
            TypeKind::Vector(element, lanes) => {
                format!("__vector({lanes}) {}", self.declare(element, String::new()))
            }
            TypeKind::Enum(id) => tagged("enum", self.types.enums[id].tag),
            TypeKind::Record(id) => {
                let record = &self.types.records[id];
                tagged(if record.is_union { "union" } else { "struct" }, record.tag)
            }
            _ => "<error>".to_owned(),
        }
    }
}

fn attribute_of(signature: Signature) -> &'static str {
    match signature.abi {
        limpide_ir::Abi::Standard => "",
        limpide_ir::Abi::Microsoft => " __attribute__((ms_abi))",
    }
}
