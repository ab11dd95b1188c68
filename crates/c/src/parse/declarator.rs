//! Declarators, parameter lists and type names.
//!
//! A declarator is read into a list of steps, in the order in which they apply to the type of the specifiers:
//! the `*`s, then the suffixes from right to left, then what is in parentheses.

use super::{Keyword, Parse, Parser};
use crate::check::{
    Attributes, Declarator, DeclaratorStep, LiteralStorage, ParameterDemands, ParameterList,
    Specifiers,
};
use crate::preprocess::Standard;
use crate::token::TokenKind::*;
use crate::tree::{GlobalFlags, List, ScopeKind};
use crate::types::{ArrayLength, Qualifiers, Signature, Type};
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NameRule {
    Required,
    Abstract,
    /// The name is optional.
    Parameter,
}

impl Parser<'_> {
    /// A declarator with the `asm` label and the attributes after it. `declarator` starts as [`Declarator::bare`].
    pub(super) fn declarator(
        &mut self,
        declarator: &mut Declarator,
        specifiers: &Specifiers,
        naming: NameRule,
    ) -> Parse<()> {
        let first = self.derivations.len();
        self.attributes(&mut declarator.attributes)?;
        self.declarator_steps(declarator, naming)?;
        if self.keyword == Keyword::Asm && naming == NameRule::Required {
            self.asm_label(declarator)?;
        }
        self.attributes(&mut declarator.attributes)?;
        match self.derivations[first..] {
            [] if declarator.attributes.is_empty() => {}
            [DeclaratorStep::Pointer(qualifiers)]
                if declarator.attributes.is_empty()
                    && !specifiers.deduced
                    && self.sema.is_plain_pointee(specifiers.ty) =>
            {
                declarator.ty = self
                    .sema
                    .unit
                    .types
                    .pointer_to(specifiers.ty)
                    .with(qualifiers);
                self.derivations.truncate(first);
            }
            _ => self.apply_steps(declarator, specifiers, naming, first),
        }
        Ok(())
    }

    #[inline(never)]
    fn asm_label(&mut self, declarator: &mut Declarator) -> Parse<()> {
        self.advance();
        let label = self.parenthesized(Self::string)?;
        declarator.asm_label = self.sema.literal_symbol(label);
        Ok(())
    }

    /// Gives a declarator its type, by its attributes and the steps from index `first` on.
    #[inline(never)]
    fn apply_steps(
        &mut self,
        declarator: &mut Declarator,
        specifiers: &Specifiers,
        naming: NameRule,
        first: usize,
    ) {
        let Declarator {
            at,
            ref mut attributes,
            ..
        } = *declarator;
        let steps = &self.derivations[first..];
        let last = steps
            .iter()
            .rfind(|step| !matches!(step, DeclaratorStep::Attributes(_)));
        if let Some(&DeclaratorStep::Array { length, .. }) = last {
            declarator.array = Some(length);
        }
        if !steps.is_empty() || attributes.details.is_some() || !attributes.marks.is_empty() {
            if specifiers.deduced && last.is_some() {
                self.sema
                    .error(at, "a type can only be deduced for a plain name");
            }
            declarator.ty = self.sema.derive(
                specifiers.ty,
                steps,
                attributes,
                naming == NameRule::Parameter,
                at,
            );
            self.derivations.truncate(first);
        }
        if attributes.flags.contains(GlobalFlags::CONSTEXPR) && declarator.ty != Type::ERROR {
            declarator.ty = declarator.ty.with(Qualifiers::CONST);
        }
    }

    /// A declarator that cannot be that of a function's definition.
    #[inline(always)]
    pub(super) fn plain_declarator(
        &mut self,
        declarator: &mut Declarator,
        specifiers: &Specifiers,
        naming: NameRule,
    ) -> Parse<()> {
        let mark = self.sema.arena_mark();
        self.declarator(declarator, specifiers, naming)?;
        self.sema.forget_prototypes(mark);
        Ok(())
    }

    /// declarator: ('*' qualifiers)* (name | '(' declarator ')') (brackets | parameter-list)*
    #[inline(always)]
    fn declarator_steps(&mut self, declarator: &mut Declarator, naming: NameRule) -> Parse<()> {
        let nesting = self.depths.nesting;
        while self.eat(Star) {
            self.descend()?;
            self.pointer(declarator)?;
        }
        let suffixes = self.derivations.len();
        declarator.at = self.token.at;
        if self.is_name() && naming != NameRule::Abstract {
            declarator.name = Some(self.token.text);
            self.advance();
            while self.starts_standard_attributes() {
                self.attribute_list(&mut declarator.attributes)?;
            }
        } else if self.is(LeftParen) && (naming == NameRule::Required || !self.parameters_follow())
        {
            self.grouped_declarator(declarator, naming)?;
        } else if naming == NameRule::Required {
            return Err(self.expected("a name"));
        }
        if self.is(LeftParen) || self.is(LeftBracket) {
            self.suffixes(declarator, naming, suffixes)?;
        }
        self.depths.nesting = nesting;
        Ok(())
    }

    /// '(' attributes declarator ')'
    #[inline(never)]
    fn grouped_declarator(&mut self, declarator: &mut Declarator, naming: NameRule) -> Parse<()> {
        self.parenthesized(|parser| {
            if parser.starts_attributes() {
                let step = parser.embedded_attributes(declarator)?;
                parser.derivations.push(step);
            }
            parser.declarator_steps(declarator, naming)
        })
    }

    /// (brackets | parameter-list)*, whose steps go in at the index `suffixes`.
    #[inline(never)]
    fn suffixes(
        &mut self,
        declarator: &mut Declarator,
        naming: NameRule,
        suffixes: usize,
    ) -> Parse<()> {
        // Attributes after a suffix apply to the type that it makes, so their step comes after its own.
        let mut after_suffix = suffixes;
        while self.is(LeftParen) || self.is(LeftBracket) {
            self.descend()?;
            let step = if self.is(LeftParen) {
                let (signature, list) = self.parameter_list()?;
                let follows_name = DeclaratorStep::are_attributes(&self.derivations[suffixes..]);
                if follows_name {
                    declarator.parameters = Some(list);
                }
                // What may be a definition is judged once that is known.
                if !follows_name || naming != NameRule::Required {
                    self.sema.warn_of_missing_parameter_types(list);
                }
                DeclaratorStep::Function(signature)
            } else if self.starts_standard_attributes() {
                let step = self.embedded_attributes(declarator)?;
                self.derivations.insert(after_suffix, step);
                continue;
            } else {
                self.brackets()?
            };
            self.derivations.insert(suffixes, step);
            after_suffix = suffixes + 1;
        }
        Ok(())
    }

    /// At a `(` where the name may be missing: whether it opens a parameter list rather than a group.
    #[inline(never)]
    fn parameters_follow(&mut self) -> bool {
        let next = self.peek();
        matches!(next.kind, RightParen | Ellipsis)
            || self.starts_type(next) && self.keyword_of(next) != Keyword::Attribute
    }

    /// The qualifiers and attributes after a `*`.
    #[inline]
    fn pointer(&mut self, declarator: &mut Declarator) -> Parse<()> {
        let index = self.derivations.len();
        let mut qualifiers = Qualifiers::empty();
        let mut written = Qualifiers::empty();
        self.derivations.push(DeclaratorStep::Pointer(qualifiers));
        loop {
            if self.keyword.is_qualifier() {
                qualifiers |= self.qualifier(&mut written);
                self.derivations[index] = DeclaratorStep::Pointer(qualifiers);
            } else if self.starts_attributes() {
                self.descend()?;
                let step = self.embedded_attributes(declarator)?;
                self.derivations.push(step);
            } else {
                return Ok(());
            }
        }
    }

    /// Attributes inside a declarator, as a step of it.
    #[inline(never)]
    fn embedded_attributes(&mut self, declarator: &mut Declarator) -> Parse<DeclaratorStep> {
        let mut embedded = self.attributes_of_type()?;
        // Wherever it stands, `vector_size` applies to the innermost type.
        if let Some(details) = &mut embedded.attributes.details
            && let size @ Some(_) = details.vector_size.take()
        {
            declarator.attributes.details().vector_size = size;
        }
        self.sema.embedded.push(embedded);
        Ok(DeclaratorStep::Attributes(self.sema.embedded.len() - 1))
    }

    #[inline]
    fn qualifiers(&mut self, attributes: &mut Attributes) -> Parse<Qualifiers> {
        let mut qualifiers = Qualifiers::empty();
        let mut written = Qualifiers::empty();
        loop {
            if self.keyword.is_qualifier() {
                qualifiers |= self.qualifier(&mut written);
            } else if self.starts_attributes() {
                self.attribute_list(attributes)?;
            } else {
                return Ok(qualifiers);
            }
        }
    }

    /// '[' 'static'? qualifiers 'static'? (expression | '*')? ']'
    #[inline(never)]
    fn brackets(&mut self) -> Parse<DeclaratorStep> {
        let open = self.advance();
        let mut is_static = self.eat_keyword(Keyword::Static);
        let qualifiers = self.qualifiers(&mut Attributes::default())?;
        is_static |= self.eat_keyword(Keyword::Static);
        let length = if self.is(RightBracket) && !is_static {
            ArrayLength::Unknown
        } else if self.is(Star) && self.peek().kind == RightBracket {
            self.advance();
            if self.sema.scope_kind() != ScopeKind::Prototype {
                return Err(self.fail(
                    open,
                    "'[*]' is only allowed in the parameters of a prototype",
                ));
            }
            ArrayLength::Unspecified
        } else {
            let bound = self.assignment()?;
            self.sema.array_length(bound)
        };
        self.close(RightBracket, open)?;
        Ok(DeclaratorStep::Array {
            length,
            qualifiers,
            is_static,
        })
    }

    /// '(' (parameter (',' parameter)* (',' '...')? | names)? ')'
    fn parameter_list(&mut self) -> Parse<(Signature, ParameterList)> {
        let open = self.advance();
        let mark = self.sema.arena_mark();
        let first_bound = self.sema.pending_bounds.len();
        self.sema.open_scope(ScopeKind::Prototype, open);
        let mut types = SmallVec::<[Type; 8]>::new();
        let mut demands = ParameterDemands::default();
        let mut variadic = false;
        let has_names = self.is_name()
            && !self.starts_type(self.token)
            && matches!(self.peek().kind, Comma | RightParen);
        let old_style = has_names || self.is(RightParen) && !self.sema.since(Standard::C23);
        let mut more = !self.is(RightParen);
        while more {
            if has_names {
                let (name, at) = self.name("the name of a parameter")?;
                self.sema.name_parameter(name, at);
            } else if self.eat(Ellipsis) {
                if types.is_empty() && !self.sema.since(Standard::C23) {
                    self.sema.error(
                        self.previous.at,
                        "'...' needs a parameter before it until C23",
                    );
                }
                variadic = true;
                break;
            } else if let Some(ty) = self.parameter(types.len(), &mut demands)? {
                types.push(ty);
            }
            more = self.eat(Comma);
        }
        let scope = self.sema.used_scope();
        self.sema.close_scope(self.token.at);
        self.close(RightParen, open)?;
        let unit = &mut self.sema.unit;
        let bounds = List::moved(
            &mut unit.expr_lists,
            &mut self.sema.pending_bounds,
            first_bound,
        );
        let parameters = unit.types.parameter_list(&types);
        self.sema.note_demands(parameters, demands);
        let signature = Signature {
            result: Type::ERROR,
            parameters,
            variadic,
            prototyped: !old_style,
            abi: limpide_ir::Abi::Standard,
        };
        Ok((
            signature,
            ParameterList {
                open,
                scope,
                mark,
                old_style,
                bounds,
            },
        ))
    }

    /// `None` for the `void` that means there are no parameters.
    #[inline]
    fn parameter(&mut self, index: usize, demands: &mut ParameterDemands) -> Parse<Option<Type>> {
        let mut specifiers = self.specifiers(Attributes::default())?;
        if specifiers.implicit_int
            && self.token.at == specifiers.at
            && self.previous.kind != Identifier
        {
            let (name, at) = self.name("a parameter")?;
            self.sema.unknown_type(name, at);
            specifiers.ty = Type::ERROR;
            specifiers.implicit_int = false;
        }
        let is_plain_void =
            self.sema.types().is_void(specifiers.ty) && specifiers.ty.qualifiers().is_empty();
        if index == 0 && is_plain_void && self.is(RightParen) {
            return Ok(None);
        }
        let first_bound = self.sema.pending_bounds.len();
        let mut declarator = Declarator::bare(&specifiers);
        self.plain_declarator(&mut declarator, &specifiers, NameRule::Parameter)?;
        if self.sema.compares_parameters() {
            self.sema.note_parameter_brackets(&declarator, first_bound);
        }
        let ty = self.sema.declare_parameter(&specifiers, &mut declarator);
        self.sema.add_demands(demands, index, &declarator);
        Ok(Some(ty))
    }

    /// The bounds of its variable-length arrays are left pending.
    pub(super) fn type_name(&mut self) -> Parse<Type> {
        let specifiers = self.type_specifiers("a type")?;
        self.abstract_declarator(&specifiers)
    }

    /// A type name up to its `)`. If braces follow that, it may have the storage classes of a compound literal.
    pub(super) fn cast_type_name(&mut self) -> Parse<(Type, LiteralStorage)> {
        let specifiers = self.typed_specifiers("a type")?;
        let ty = self.abstract_declarator(&specifiers)?;
        if specifiers.has_storage_words() {
            if self.peek().kind == LeftBrace {
                return Ok((ty, self.sema.literal_storage(&specifiers)));
            }
            self.refuse_storage(specifiers.at, "a type");
        }
        Ok((ty, LiteralStorage::PLAIN))
    }

    #[inline(always)]
    fn abstract_declarator(&mut self, specifiers: &Specifiers) -> Parse<Type> {
        let mut declarator = Declarator::bare(specifiers);
        self.plain_declarator(&mut declarator, specifiers, NameRule::Abstract)?;
        if specifiers.alignas > 0 && self.peek().kind != LeftBrace {
            self.sema.error(
                specifiers.at,
                "only the type name of a compound literal can have '_Alignas'",
            );
        }
        Ok(self.sema.adorn(declarator.ty, &declarator.attributes))
    }

    pub(super) fn unevaluated_type_name(&mut self) -> Parse<Type> {
        let first_bound = self.sema.pending_bounds.len();
        let ty = self.type_name()?;
        self.sema.pending_bounds.truncate(first_bound);
        Ok(ty)
    }
}
