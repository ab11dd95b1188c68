//! Declaration specifiers: storage classes, qualifiers and the words that name a type.

use super::{Keyword, Parse, Parser};
use crate::check::{Attributes, Embedded, Specifiers, StorageClass, TagKind};
use crate::preprocess::Standard;
use crate::token::{Token, TokenKind};
use crate::tree::GlobalFlags;
use crate::types::{FloatKind, HalfTypes, IntKind, IntegerWidth, Qualifiers, Type};
use limpide_source::{Loc, Sources, Warning};

/// The type specifiers seen so far, which may come in any order.
#[derive(Default)]
struct TypeWords {
    base: Option<BaseType>,
    longs: u8,
    short: bool,
    signed: Option<bool>,
    complex: bool,
    clashes: bool,
    has_any: bool,
}

#[derive(Clone, Copy)]
enum BaseType {
    Char,
    Int,
    Int128,
    BitInt(u16),
    Float(FloatKind),
    /// A type that no other word can modify.
    Whole(Type),
    Deduced,
}

impl TypeWords {
    #[inline]
    fn is_empty(&self) -> bool {
        !self.has_any
    }

    #[inline]
    fn set(&mut self, base: BaseType) {
        self.has_any = true;
        self.clashes |= self.base.replace(base).is_some();
    }
}

impl Parser<'_> {
    /// Whether `token` can start a type name.
    #[inline]
    pub(super) fn starts_type(&self, token: Token) -> bool {
        token.kind == TokenKind::Identifier
            && match self.keywords.get(token.text) {
                Keyword::None => self.sema.typedef(token.text).is_some(),
                keyword => keyword.is_specifier(),
            }
    }

    /// Whether the token after the current one can start a type name.
    pub(super) fn type_follows(&mut self) -> bool {
        let next = self.peek();
        self.starts_type(next)
    }

    /// Whether the current name, which is not a typedef, is followed by what could only follow a type.
    pub(super) fn is_used_as_type(&mut self) -> bool {
        let next = self.peek();
        let keyword = self.keyword_of(next);
        next.kind == TokenKind::Star
            || next.kind == TokenKind::Identifier
                && !matches!(keyword, Keyword::Attribute | Keyword::Asm)
    }

    /// `attributes` are those that came before.
    #[inline(always)]
    pub(super) fn specifiers(&mut self, attributes: Attributes) -> Parse<Specifiers> {
        let mut specifiers = Specifiers {
            ty: Type::INT,
            at: self.token.at,
            storage: StorageClass::None,
            attributes,
            alignas: 0,
            says_signed: false,
            implicit_int: false,
            deduced: false,
            has_tag: false,
        };
        // Most parameters, members, locals and casts have a single specifier.
        let first = self.common_type_word();
        let is_last = !self.keyword.is_specifier() && !self.is(TokenKind::LeftBracket);
        match first {
            Some(BaseType::Whole(ty)) if is_last => specifiers.ty = ty,
            Some(BaseType::Int) if is_last => specifiers.ty = Type::INT,
            Some(BaseType::Char) if is_last => specifiers.ty = Type::CHAR,
            _ => self.more_specifiers(&mut specifiers, first)?,
        }
        Ok(specifiers)
    }

    /// Takes a typedef name, `void`, `int` or `char`, if that is the current token.
    #[inline(always)]
    fn common_type_word(&mut self) -> Option<BaseType> {
        let base = match self.keyword {
            Keyword::None if self.is(TokenKind::Identifier) => {
                return self.typedef_name().map(BaseType::Whole);
            }
            Keyword::Void => BaseType::Whole(Type::VOID),
            Keyword::Int => BaseType::Int,
            Keyword::Char => BaseType::Char,
            _ => return None,
        };
        self.advance();
        Some(base)
    }

    /// Reads all the specifiers, or those after the `first`.
    fn more_specifiers(
        &mut self,
        specifiers: &mut Specifiers,
        first: Option<BaseType>,
    ) -> Parse<()> {
        let at = specifiers.at;
        let mut words = TypeWords::default();
        if let Some(base) = first {
            words.set(base);
        }
        let mut qualifiers = Qualifiers::empty();
        let mut written = Qualifiers::empty();
        let mut says_auto = false;
        let mut of_type = Vec::new();
        loop {
            let keyword = self.keyword;
            match keyword {
                Keyword::None if self.is(TokenKind::Identifier) && words.is_empty() => {
                    match self.typedef_name() {
                        Some(ty) => words.set(BaseType::Whole(ty)),
                        None => break,
                    }
                }
                Keyword::None if self.starts_standard_attributes() => match words.is_empty() {
                    true => self.attributes(&mut specifiers.attributes)?,
                    false => of_type.push(self.attributes_of_type()?),
                },
                Keyword::Attribute => self.gnu_attributes(&mut specifiers.attributes)?,
                Keyword::Atomic if self.peek().kind == TokenKind::LeftParen => {
                    words.set(BaseType::Whole(self.atomic_type()?))
                }
                Keyword::Auto => {
                    says_auto = true;
                    self.advance();
                }
                keyword if keyword.is_qualifier() => qualifiers |= self.qualifier(&mut written),
                keyword if keyword.is_type() => self.type_word(&mut words, specifiers)?,
                keyword if keyword.is_specifier() => {
                    if !words.is_empty() || !qualifiers.is_empty() {
                        self.late_storage_class();
                    }
                    self.declaration_word(specifiers)?
                }
                _ => break,
            }
        }
        specifiers.deduced = matches!(words.base, Some(BaseType::Deduced));
        if says_auto && words.is_empty() && self.sema.since(Standard::C23) {
            specifiers.deduced = true;
        } else if says_auto {
            self.set_storage(specifiers, StorageClass::Auto);
        }
        specifiers.says_signed = words.signed == Some(true);
        specifiers.implicit_int = words.is_empty() && !specifiers.deduced;
        let ty = self
            .resolve(&words)
            .unwrap_or_else(|| self.clashing_type(&words, at));
        specifiers.ty = if qualifiers.is_empty() {
            ty
        } else {
            self.sema.qualify(ty, qualifiers, at)
        };
        if !of_type.is_empty() {
            self.apply_to_type(specifiers, of_type);
        }
        Ok(())
    }

    #[cold]
    fn apply_to_type(&mut self, specifiers: &mut Specifiers, lists: Vec<Embedded>) {
        for embedded in lists {
            specifiers.ty =
                self.sema
                    .apply_embedded(specifiers.ty, embedded, &[], &mut specifiers.attributes);
        }
    }

    #[cold]
    fn clashing_type(&mut self, words: &TypeWords, at: Loc) -> Type {
        let named = if let Some(BaseType::Whole(ty)) = words.base {
            ty
        } else {
            Type::INT
        };
        let culprit = if self.sema.met_unknown_name {
            Type::ERROR
        } else {
            named
        };
        self.sema
            .wrong_type(culprit, at, "these type specifiers cannot be combined")
    }

    /// Takes the current name if it is a typedef name, or is meant as one.
    fn typedef_name(&mut self) -> Option<Type> {
        let Token { text: name, at, .. } = self.token;
        let ty = match self.sema.use_typedef(name, at) {
            Some(ty) => ty,
            None if self.is_used_as_type() => {
                self.sema.unknown_type(name, at);
                Type::ERROR
            }
            None => return None,
        };
        self.advance();
        Some(ty)
    }

    /// `written` collects the qualifiers of one list that come from no macro.
    pub(super) fn qualifier(&mut self, written: &mut Qualifiers) -> Qualifiers {
        let keyword = self.keyword;
        let at = self.advance();
        let qualifier = match keyword {
            Keyword::Const => Qualifiers::CONST,
            Keyword::Volatile => Qualifiers::VOLATILE,
            Keyword::Restrict => Qualifiers::RESTRICT,
            _ => {
                self.sema.feature(Standard::C11, at, "'_Atomic'");
                Qualifiers::ATOMIC
            }
        };
        if !Sources::is_from_macro(at) {
            if written.contains(qualifier) {
                self.repeated_qualifier();
            }
            *written |= qualifier;
        }
        qualifier
    }

    #[cold]
    fn repeated_qualifier(&mut self) {
        let Token { text, at, .. } = self.previous;
        self.sema.feature(Standard::C99, at, "a repeated qualifier");
        let message = format!(
            "{} is repeated; to qualify a pointer, it goes after the '*'",
            self.sema.quote(text)
        );
        self.sema.warn(Warning::DuplicateDeclSpecifier, at, message);
    }

    #[cold]
    fn late_storage_class(&mut self) {
        if self.keyword != Keyword::Alignas && self.sema.warns(Warning::OldStyleDeclaration) {
            let message = format!(
                "{} should come first in its declaration",
                self.sema.quote(self.token.text)
            );
            self.sema
                .warn(Warning::OldStyleDeclaration, self.token.at, message);
        }
    }

    fn set_storage(&mut self, specifiers: &mut Specifiers, storage: StorageClass) {
        if std::mem::replace(&mut specifiers.storage, storage) != StorageClass::None {
            self.sema.error(
                self.previous.at,
                "a declaration can only have one storage class",
            );
        }
    }

    /// A specifier that is not about the type.
    fn declaration_word(&mut self, specifiers: &mut Specifiers) -> Parse<()> {
        let keyword = self.keyword;
        let at = self.advance();
        let flags = &mut specifiers.attributes.flags;
        match keyword {
            Keyword::Typedef => self.set_storage(specifiers, StorageClass::Typedef),
            Keyword::Extern => self.set_storage(specifiers, StorageClass::Extern),
            Keyword::Static => self.set_storage(specifiers, StorageClass::Static),
            Keyword::Register => self.set_storage(specifiers, StorageClass::Register),
            Keyword::Inline => *flags |= GlobalFlags::INLINE,
            Keyword::Noreturn => *flags |= GlobalFlags::NO_RETURN,
            Keyword::ThreadLocal => *flags |= GlobalFlags::THREAD_LOCAL,
            Keyword::Constexpr => *flags |= GlobalFlags::CONSTEXPR,
            _ => {
                self.sema.feature(Standard::C11, at, "'_Alignas'");
                let align =
                    self.parenthesized(|parser| match parser.starts_type(parser.token) {
                        true => parser
                            .unevaluated_type_name()
                            .map(|ty| parser.sema.align_of_type(ty, at)),
                        false => parser.conditional(),
                    })?;
                specifiers.alignas = specifiers.alignas.max(self.sema.alignment(align));
                specifiers.attributes.align = specifiers.attributes.align.max(specifiers.alignas);
            }
        }
        Ok(())
    }

    #[inline]
    fn type_word(&mut self, words: &mut TypeWords, specifiers: &mut Specifiers) -> Parse<()> {
        let keyword = self.keyword;
        let at = self.advance();
        words.has_any = true;
        match keyword {
            Keyword::Void => words.set(BaseType::Whole(Type::VOID)),
            Keyword::Bool => words.set(BaseType::Whole(Type::BOOL)),
            Keyword::Char => words.set(BaseType::Char),
            Keyword::Int => words.set(BaseType::Int),
            Keyword::Float => words.set(BaseType::Float(FloatKind::Float)),
            Keyword::Double => words.set(BaseType::Float(FloatKind::Double)),
            Keyword::Float16 if self.sema.types().model.half_types != HalfTypes::None => {
                words.set(self.float_n(FloatKind::Float16, at))
            }
            Keyword::Float32 => words.set(self.float_n(FloatKind::Float32, at)),
            Keyword::Float32x => words.set(self.float_n(FloatKind::Float32x, at)),
            Keyword::Float64 => words.set(self.float_n(FloatKind::Float64, at)),
            Keyword::Float64x => words.set(self.float_n(FloatKind::Float64x, at)),
            Keyword::Float128 => words.set(self.float_n(FloatKind::Float128, at)),
            Keyword::AutoType => words.set(BaseType::Deduced),
            Keyword::Long => {
                words.longs = words.longs.saturating_add(1);
                if words.longs == 2 {
                    self.sema.note_long_long(at);
                }
            }
            Keyword::Short => words.clashes |= std::mem::replace(&mut words.short, true),
            Keyword::Complex => words.clashes |= std::mem::replace(&mut words.complex, true),
            Keyword::Signed | Keyword::Unsigned => {
                words.clashes |= words.signed.replace(keyword == Keyword::Signed).is_some()
            }
            Keyword::Int128 => {
                self.sema.extension(at, "'__int128'");
                words.set(BaseType::Int128);
            }
            Keyword::BitInt => words.set(self.bit_int(at)?),
            Keyword::Typeof => words.set(BaseType::Whole(self.type_of()?)),
            Keyword::TypeofUnqual => words.set(BaseType::Whole(self.type_of()?.unqualified())),
            Keyword::Struct | Keyword::Union | Keyword::Enum => {
                let kind = match keyword {
                    Keyword::Struct => TagKind::Struct,
                    Keyword::Union => TagKind::Union,
                    _ => TagKind::Enum,
                };
                specifiers.has_tag = true;
                words.set(BaseType::Whole(self.tag_specifier(
                    kind,
                    at,
                    at == specifiers.at,
                )?));
            }
            _ => {
                self.sema.error(
                    at,
                    format!(
                        "the type {} is not supported",
                        self.sema.quote(self.previous.text)
                    ),
                );
                words.set(BaseType::Whole(Type::ERROR));
            }
        }
        Ok(())
    }

    fn float_n(&mut self, kind: FloatKind, at: Loc) -> BaseType {
        self.sema.feature(Standard::C23, at, "the types '_FloatN'");
        BaseType::Float(kind)
    }

    #[inline(never)]
    fn bit_int(&mut self, at: Loc) -> Parse<BaseType> {
        self.sema.feature(Standard::C23, at, "'_BitInt'");
        let width = self.parenthesized(Self::conditional)?;
        match self
            .sema
            .integer_constant_value(width, "the width of a '_BitInt'")
        {
            Some(bits @ 1..=65535) => return Ok(BaseType::BitInt(bits as u16)),
            Some(65536..) => self
                .sema
                .error(at, "a '_BitInt' cannot have more than 65535 bits"),
            Some(_) => self
                .sema
                .error(at, "the width of a '_BitInt' must be positive"),
            None => {}
        }
        Ok(BaseType::Whole(Type::ERROR))
    }

    #[inline(never)]
    fn type_of(&mut self) -> Parse<Type> {
        self.parenthesized(|parser| {
            if parser.starts_type(parser.token) {
                return parser.type_name();
            }
            let expr = parser.unless_dead(true, Self::expression)?;
            Ok(parser.sema.type_of(expr))
        })
    }

    /// `_Atomic(type-name)`
    #[inline(never)]
    fn atomic_type(&mut self) -> Parse<Type> {
        let at = self.advance();
        let ty = self.parenthesized(Self::type_name)?;
        if !ty.qualifiers().is_empty() {
            return Ok(self.sema.wrong_type(
                ty,
                at,
                "'_Atomic(...)' cannot be applied to a qualified type",
            ));
        }
        Ok(self.sema.qualify(ty, Qualifiers::ATOMIC, at))
    }

    /// `None` if the words do not go together.
    #[inline]
    fn resolve(&mut self, words: &TypeWords) -> Option<Type> {
        let TypeWords {
            base,
            longs,
            short,
            signed,
            complex,
            clashes: false,
            ..
        } = *words
        else {
            return None;
        };
        let integer = |kind: IntKind| {
            Type::int(IntKind::ALL[kind as usize + usize::from(signed == Some(false))])
        };
        let real = match (base, short, longs, signed) {
            (Some(BaseType::Whole(ty)), false, 0, None) if !complex => return Some(ty),
            (Some(BaseType::Deduced), false, 0, None) => Type::INT,
            (None, false, 0, None) if complex => {
                self.sema
                    .extension(self.previous.at, "'_Complex' without a type");
                Type::DOUBLE
            }
            (None | Some(BaseType::Int), true, 0, _) => integer(IntKind::Short),
            (None | Some(BaseType::Int), false, 0, _) => integer(IntKind::Int),
            (None | Some(BaseType::Int), false, 1, _) => integer(IntKind::Long),
            (None | Some(BaseType::Int), false, 2, _) => integer(IntKind::LongLong),
            (Some(BaseType::Char), false, 0, None) => Type::CHAR,
            (Some(BaseType::Char), false, 0, _) => integer(IntKind::SChar),
            (Some(BaseType::Int128), false, 0, _) => integer(IntKind::Int128),
            (Some(BaseType::BitInt(129..)), ..) if complex => return None,
            (Some(BaseType::BitInt(bits)), false, 0, _) if bits > 1 || signed == Some(false) => {
                self.sema.unit.types.bit_int(IntegerWidth {
                    bits,
                    signed: signed != Some(false),
                })
            }
            (Some(BaseType::Float(kind)), false, 0, None) => Type::float(kind),
            (Some(BaseType::Float(FloatKind::Double)), false, 1, None) => Type::LONG_DOUBLE,
            _ => return None,
        };
        if complex && self.sema.types().is_integer(real) {
            self.sema
                .extension(self.previous.at, "complex integer types");
        }
        Some(if complex {
            self.sema.unit.types.complex_of(real)
        } else {
            real
        })
    }
}
