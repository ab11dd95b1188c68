//! What stands outside functions: headers, data and declarations.

use super::operand::pass_named;
use super::{GlobalKey, Parsed, TacParser, semantic};
use crate::text::Spelled;
use crate::text::lex::TokenKind;
use crate::{
    AllocationSize, Attributes, Data, DataRef, DataRefKind, Definition, Global, GlobalId,
    GlobalKind, Initializer, Linkage, Param, PassMode, Signature, StackProtector, Target, Type,
    Visibility,
};

pub(super) const FUNCTION_WORDS: [&str; 4] = ["function", "func", "procedure", "proc"];
const END_WORDS: [&str; 5] = ["end", "endfunc", "EndFunc", "endfunction", "endproc"];
/// No slot is larger, so that offsets fit an operand.
pub(super) const MAX_SIZE: u64 = i32::MAX as u64;

impl TacParser<'_, '_> {
    /// Reads the next item, unless it is an instruction.
    pub(super) fn item(&mut self) -> Parsed<bool> {
        let word = self.peek();
        let next = self.ahead(1);
        let named = matches!(
            next.kind,
            TokenKind::Word | TokenKind::Number | TokenKind::String
        );
        let read: fn(&mut Self) -> Parsed<()> = match word.text {
            _ if word.kind != TokenKind::Word => return Ok(false),
            _ if self.at_function() => Self::function,
            "target" if named => Self::target,
            "data" if named => Self::data,
            "extern" if named => Self::external,
            "alias" if named => Self::alias,
            "indirect" if named => Self::indirect,
            "label" if next.is("@") => Self::label_address,
            "constructor" if next.is("@") => |it| {
                it.initializer()
                    .map(|entry| it.module.constructors.push(entry))
            },
            "destructor" if next.is("@") => |it| {
                it.initializer()
                    .map(|entry| it.module.destructors.push(entry))
            },
            "assembly" if named => |it| it.string().map(|text| it.module.assembly.extend(text)),
            _ => return Ok(false),
        };
        self.advance();
        read(self)?;
        self.end_statement().map(|()| true)
    }

    fn at_function(&self) -> bool {
        FUNCTION_WORDS.contains(&self.peek().text)
            && matches!(
                self.ahead(1).kind,
                TokenKind::Word | TokenKind::Number | TokenKind::String
            )
    }

    fn target(&mut self) -> Parsed<()> {
        let start = self.position;
        self.skip_statement();
        let triple: String = self.tokens[start..self.position]
            .iter()
            .map(|token| token.text)
            .collect();
        let at = self.tokens[start].at;
        let current = self.module.target.triple();
        self.exact = true;
        if triple == current {
            Ok(())
        } else if Target::ALL.iter().any(|target| target.triple() == triple) {
            let error = semantic(at, format!("this code is for {triple}, not {current}"));
            Err(Box::new(
                error.help(format!("compile it with --target={triple}")),
            ))
        } else {
            Err(semantic(at, format!("unknown target '{triple}'")))
        }
    }

    /// A global by name, quoted name or number. Until it is declared, it is a function of another unit.
    pub(super) fn global(&mut self) -> Parsed<GlobalId> {
        let key = match self.peek().kind {
            TokenKind::Number => GlobalKey::Number(self.integer()?),
            TokenKind::String => self
                .string()
                .map(|name| GlobalKey::Name(self.module.names.intern(name)))?,
            _ => self
                .take(TokenKind::Word, "a name")
                .map(|name| GlobalKey::Name(self.module.names.intern(name.text)))?,
        };
        Ok(self.global_for(key))
    }

    pub(super) fn global_for(&mut self, key: GlobalKey) -> GlobalId {
        *self.globals.entry(key).or_insert_with(|| {
            let name = if let GlobalKey::Name(name) = key {
                Some(name)
            } else {
                None
            };
            let linkage = if name.is_some() {
                Linkage::External
            } else {
                Linkage::Internal
            };
            self.module.globals.push(Global::new(
                name,
                GlobalKind::Function,
                linkage,
                Definition::Elsewhere(None),
            ))
        })
    }

    /// `@name`, which something must declare.
    pub(super) fn mention(&mut self) -> Parsed<GlobalId> {
        self.expect("@")?;
        let token = self.peek();
        let id = self.global()?;
        if !self.declared.contains(&id) {
            self.mentioned.push((id, token));
        }
        Ok(id)
    }

    pub(super) fn declare(&mut self, kind: GlobalKind, definition: Definition) -> Parsed<GlobalId> {
        let token = self.peek();
        let id = self.global()?;
        let global = &mut self.module.globals[id];
        if !self.declared.insert(id) {
            let error = semantic(token.at, format!("'{}' is declared twice", token.text));
            return Err(Box::new(error.note(global.at, "first declared here")));
        }
        global.kind = kind;
        global.definition = definition;
        global.at = token.at;
        Ok(id)
    }

    /// Reads one property of a global, if one comes next.
    fn property(&mut self, id: GlobalId) -> Parsed<bool> {
        if self.eat("align") {
            self.module.globals[id].align = self.alignment()?;
        } else if self.eat("allocates") {
            let size = self.integer()?;
            let count = if self.eat("*") {
                Some(self.integer()?)
            } else {
                None
            };
            self.module.globals[id].allocation_size = Some(AllocationSize { size, count });
        } else if self.eat("section") {
            let name = self.string()?;
            self.module.globals[id].section = Some(self.module.names.intern(name));
        } else {
            let word = self.peek();
            let global = &mut self.module.globals[id];
            if let Some(linkage) = Linkage::from_spelling(word.text) {
                global.linkage = linkage;
            } else if let Some(visibility) = Visibility::from_spelling(word.text) {
                global.visibility = visibility;
            } else if let Some(attribute) = Attributes::from_name(&word.text.to_uppercase()) {
                global.attributes |= attribute;
                self.module.has_postponed_intrinsics |= attribute == Attributes::INTRINSIC;
            } else if word.is("thread_local") && global.kind == GlobalKind::Data {
                global.kind = GlobalKind::ThreadLocal;
            } else {
                return Ok(false);
            }
            self.advance();
        }
        Ok(true)
    }

    fn properties(&mut self, id: GlobalId) -> Parsed<()> {
        while self.property(id)? {}
        Ok(())
    }

    fn kind(&mut self) -> Parsed<GlobalKind> {
        if self.eat("data") {
            Ok(GlobalKind::Data)
        } else {
            self.expect("function").map(|()| GlobalKind::Function)
        }
    }

    fn result_types(&mut self) -> Parsed<Vec<Type>> {
        if self.eat("->") {
            self.list(Self::ty)
        } else {
            Ok(Vec::new())
        }
    }

    fn external(&mut self) -> Parsed<()> {
        let kind = self.kind()?;
        let id = self.declare(kind, Definition::Elsewhere(None))?;
        if self.eat("(") {
            let signature = Signature {
                params: self.closed_list(Self::ty)?.into(),
                results: self.result_types()?.into(),
            };
            self.module.globals[id].definition = Definition::Elsewhere(Some(Box::new(signature)));
        }
        self.properties(id)
    }

    fn alias(&mut self) -> Parsed<()> {
        let kind = self.kind()?;
        let id = self.declare(kind, Definition::Elsewhere(None))?;
        self.properties(id)?;
        self.expect("=")?;
        self.module.globals[id].definition = Definition::Alias(self.mention()?);
        Ok(())
    }

    fn indirect(&mut self) -> Parsed<()> {
        self.expect("function")?;
        let id = self.declare(GlobalKind::Function, Definition::Elsewhere(None))?;
        self.properties(id)?;
        self.expect("by")?;
        self.module.globals[id].definition = Definition::Indirect(self.mention()?);
        Ok(())
    }

    fn label_address(&mut self) -> Parsed<()> {
        self.expect("@")?;
        let id = self.declare(GlobalKind::Data, Definition::Code)?;
        self.expect("in")?;
        self.module.globals[id].kind = GlobalKind::Label {
            function: self.mention()?,
        };
        Ok(())
    }

    fn initializer(&mut self) -> Parsed<Initializer> {
        let function = self.mention()?;
        let priority = if self.peek().kind == TokenKind::Number {
            Some(self.integer()?)
        } else {
            None
        };
        Ok(Initializer { function, priority })
    }

    fn data(&mut self) -> Parsed<()> {
        let at = self.peek().at;
        let id = self.declare(GlobalKind::Data, Definition::Data(Data::default()))?;
        self.expect("size")?;
        let mut data = Data {
            size: self.integer()?,
            ..Data::default()
        };
        if data.size > i64::MAX as u64 {
            return Err(semantic(
                at,
                format!("a global holds at most {} bytes", i64::MAX),
            ));
        }
        self.properties(id)?;
        if self.eat("=") {
            data.bytes = self.string()?;
        }
        let mut end = 0;
        while self.eat(",") {
            let token = self.skip_separators();
            let (link, bytes) = self.data_ref()?;
            if link.offset < end {
                return Err(semantic(
                    token.at,
                    "addresses in data must be in order and must not overlap",
                ));
            }
            end = link.offset + bytes;
            data.refs.push(link);
        }
        let length = end.max(data.bytes.len() as u64);
        if length > data.size {
            return Err(semantic(
                at,
                format!(
                    "the contents take {length} bytes, but the size is {}",
                    data.size
                ),
            ));
        }
        data.bytes.resize(length as usize, 0);
        self.module.globals[id].definition = Definition::Data(data);
        Ok(())
    }

    /// A place that the linker fills in, and its size.
    fn data_ref(&mut self) -> Parsed<(DataRef, u64)> {
        let offset = self.integer::<u32>()?.into();
        self.expect(":")?;
        let target = if self.peek().kind == TokenKind::String {
            self.literal()?
        } else {
            self.mention()?
        };
        let mut link = DataRef {
            offset,
            target,
            addend: self.displacement()?,
            kind: DataRefKind::Pointer,
        };
        if !self.eat("-") {
            return Ok((link, self.module.target.pointer().bytes().into()));
        }
        let from = self.mention()?;
        self.expect("size")?;
        let token = self.peek();
        let bytes = self.integer::<u8>()?;
        Type::int_of_size(bytes.into())
            .ok_or_else(|| token.error("a distance takes 1, 2, 4 or 8 bytes"))?;
        link.kind = DataRefKind::LabelDistance { from, bytes };
        Ok((link, bytes.into()))
    }

    /// Finds where the function that starts here ends: the end of its body, and what follows its last word.
    fn function_extent(&mut self) -> (usize, usize) {
        let start = self.position;
        let mut braced = false;
        let extent = loop {
            let here = self.position;
            let starts_statement = self.tokens[self.position - 1].kind == TokenKind::Separator;
            if self.peek().kind == TokenKind::End || starts_statement && self.at_function() {
                break (here, here - usize::from(starts_statement));
            }
            let token = self.advance();
            braced |= token.is("{");
            let ends = END_WORDS.contains(&token.text)
                && (self.peek().kind == TokenKind::Word || self.peek().ends_statement());
            if token.is("}") {
                break (here, here + 1);
            } else if ends && starts_statement && !braced {
                self.skip_statement();
                break (here, self.position);
            }
        };
        self.position = start;
        extent
    }

    fn function(&mut self) -> Parsed<()> {
        let (end, after) = self.function_extent();
        let outcome = self.function_until(end);
        self.position = after;
        outcome
    }

    /// What follows `calls`.
    fn profile(&mut self) -> Parsed<crate::FunctionProfile> {
        let calls = self.integer()?;
        self.expect("hot")?;
        let hot_count = self.integer()?;
        self.expect("identity")?;
        Ok(crate::FunctionProfile {
            calls,
            hot_count,
            identity: self.integer()?,
        })
    }

    fn function_until(&mut self, end: usize) -> Parsed<()> {
        let name = self.peek();
        let id = self.declare(GlobalKind::Function, Definition::Code)?;
        self.open_body(id, name.at);
        if self.eat("(") {
            self.closed_list(Self::parameter)?;
        }
        self.body.builder.func.results = self.result_types()?.into();
        loop {
            if self.eat("calls_setjmp") {
                self.body.builder.func.calls_setjmp = true;
            } else if self.eat("ms_abi") {
                self.body.builder.func.abi = crate::Abi::Microsoft;
            } else if self.eat("forges_pointers") {
                // Any sum without `!address` may lead anywhere, so the word says nothing more.
            } else if self.eat("stack_protector") {
                self.body.builder.func.settings.protections.stack_protector = StackProtector::All;
            } else if self.eat("settings") {
                self.settings()?;
            } else if self.eat("calls") {
                self.body.builder.func.profile = Some(self.profile()?);
            } else if self.eat("no_overflow") {
                self.body.no_overflow = true;
            } else if !self.property(id)? {
                break;
            }
        }
        if !self.eat(":") && !self.peek().is("{") {
            self.end_statement()?;
        }
        self.skip_separators();
        if self.eat("{") && !self.tokens[end].is("}") {
            return Err(name.error(format!("the body of '{}' has no closing '}}'", name.text)));
        }
        self.statements(std::slice::from_ref(&(self.position..end)));
        self.close_function()
    }

    /// Flags that change the function's settings from the command line's.
    fn settings(&mut self) -> Parsed<()> {
        let at = self.peek().at;
        let flags = self.string()?;
        for flag in String::from_utf8_lossy(&flags).split_whitespace() {
            if !self.body.builder.func.settings.apply(flag) {
                return Err(semantic(
                    at,
                    format!("'{flag}' is not a setting of a function"),
                ));
            }
        }
        Ok(())
    }

    fn parameter(&mut self) -> Parsed<()> {
        if self.eat("...") {
            self.body.builder.func.variadic = true;
            return Ok(());
        }
        let typed = self.ahead(1).kind == TokenKind::Word;
        let ty = if !typed || self.eat("int") {
            Type::I32
        } else {
            self.ty()?
        };
        let name = self.take(TokenKind::Word, "a parameter")?;
        if self.body.vars.contains_key(name.text) {
            return Err(semantic(
                name.at,
                format!("two parameters are named '{}'", name.text),
            ));
        }
        let mut param = Param {
            var: self.typed_variable(name, ty),
            pass: PassMode::Scalar,
            restrict: false,
        };
        if let Some(pairing) = self.pairing()? {
            return self.pair_parameter(pairing, param.var, name.at);
        }
        self.marks(|mark| match mark {
            ["restrict"] => {
                param.restrict = true;
                Some(())
            }
            _ => pass_named(mark).map(|pass| param.pass = pass),
        })?;
        self.body.builder.func.params.push(param);
        Ok(())
    }
}
