//! The variables and labels of the function being read, and what must wait for its end.

use super::asm::{NumberedExit, give_edges};
use super::paired::PairedVectors;
use super::reals::{self, Holder};
use super::{Parsed, TacParser, semantic};
use crate::text::lex::{TacToken, TokenKind};
use crate::{Arg, Block, Builder, Function, GlobalId, Inst, InstId, Operand, Slot, Type, Var};
use index_vec::{IndexVec, index_vec};
use limpide_source::{Loc, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

pub(super) struct WrittenLabel<'a> {
    pub block: Block,
    first: TacToken<'a>,
    defined: bool,
}

pub(super) struct OpenFunction<'a> {
    pub builder: Builder,
    pub vars: FxHashMap<&'a str, Var>,
    /// The first mention of each variable that has no written type.
    pub untyped: Vec<(Var, TacToken<'a>)>,
    pub slots: FxHashMap<&'a str, Slot>,
    pub labels: FxHashMap<&'a str, WrittenLabel<'a>>,
    /// The line numbers that something jumps to. The others start no block.
    jumped_to: FxHashSet<&'a str>,
    /// Names that are indexed.
    pub arrays: FxHashSet<&'a str>,
    pub assigned_arrays: FxHashSet<&'a str>,
    /// Names that are assigned or computed with, and so hold a value.
    pub scalars: FxHashSet<&'a str>,
    pub reals: FxHashSet<Holder<'a>>,
    /// The names after `live-out`.
    pub live_out: Option<Vec<String>>,
    pub prints: bool,
    /// Variables that follow a `&`, and their cells.
    pub in_memory: Vec<(Var, i32)>,
    /// What `input` has given to a fragment's inputs.
    pub defaults: FxHashMap<Var, i32>,
    /// What `param` has set aside.
    pub arguments: Vec<(Arg, Loc)>,
    pub paired: PairedVectors,
    pub no_overflow: bool,
    pub numbered_exits: FxHashMap<Loc, NumberedExit>,
    /// How many errors there were before this function.
    earlier_errors: usize,
}

impl OpenFunction<'_> {
    pub fn new(global: GlobalId, at: Loc) -> Self {
        OpenFunction {
            builder: Builder::new(Function::new(global, at)),
            vars: FxHashMap::default(),
            untyped: Vec::new(),
            slots: FxHashMap::default(),
            labels: FxHashMap::default(),
            jumped_to: FxHashSet::default(),
            arrays: FxHashSet::default(),
            assigned_arrays: FxHashSet::default(),
            scalars: FxHashSet::default(),
            reals: FxHashSet::default(),
            live_out: None,
            prints: false,
            in_memory: Vec::new(),
            defaults: FxHashMap::default(),
            arguments: Vec::new(),
            paired: PairedVectors::default(),
            no_overflow: false,
            numbered_exits: FxHashMap::default(),
            earlier_errors: 0,
        }
    }
}

impl<'a> TacParser<'a, '_> {
    pub(super) fn open_body(&mut self, global: GlobalId, at: Loc) {
        self.body = OpenFunction {
            earlier_errors: self.errors.len(),
            ..OpenFunction::new(global, at)
        };
        self.body.builder.func.settings = self.module.settings;
    }

    /// `x.1` is another variable that the source calls `x`.
    pub(super) fn source_name(&mut self, text: &str) -> Option<Symbol> {
        let stem = text
            .rsplit_once('.')
            .filter(|(_, suffix)| suffix.parse::<u32>().is_ok())
            .map_or(text, |it| it.0);
        Some(self.module.names.intern(stem))
    }

    pub(super) fn typed_variable(&mut self, name: TacToken<'a>, ty: Type) -> Var {
        let symbol = self.source_name(name.text);
        *self
            .body
            .vars
            .entry(name.text)
            .or_insert_with(|| self.body.builder.func.new_var(ty, symbol))
    }

    pub(super) fn variable(&mut self, name: TacToken<'a>) -> Var {
        self.body.vars.get(name.text).copied().unwrap_or_else(|| {
            let is_real = self.body.reals.contains(&Holder::Variable(name.text));
            let var = self.typed_variable(name, if is_real { Type::F64 } else { Type::I32 });
            self.body.untyped.push((var, name));
            var
        })
    }

    pub(super) fn block_named(&mut self, name: TacToken<'a>) -> Block {
        if let Some(label) = self.body.labels.get(name.text) {
            return label.block;
        }
        let block = self.body.builder.new_block();
        let prefix = if name.kind == TokenKind::Number {
            "L"
        } else {
            ""
        };
        self.body.builder.func.blocks[block].name =
            self.source_name(&format!("{prefix}{}", name.text));
        self.body.labels.insert(
            name.text,
            WrittenLabel {
                block,
                first: name,
                defined: false,
            },
        );
        block
    }

    /// `L1`, `7` or `(7)`, as the target of a jump.
    pub(super) fn label(&mut self) -> Parsed<Block> {
        let enclosed = self.eat("(");
        let name = if self.peek().kind == TokenKind::Number {
            self.advance()
        } else {
            self.take(TokenKind::Word, "a label")?
        };
        if enclosed {
            self.expect(")")?;
        }
        Ok(self.block_named(name))
    }

    /// The label or line number that comes next, and how many tokens it takes.
    fn label_ahead(&self) -> Option<(TacToken<'a>, usize)> {
        let [first, second, third] = [0, 1, 2].map(|count| self.ahead(count));
        match first.kind {
            TokenKind::Word | TokenKind::Number if second.is(":") => Some((first, 2)),
            TokenKind::Word if first.is("label") && second.kind == TokenKind::Word => {
                Some((second, 2 + usize::from(third.is(":"))))
            }
            TokenKind::Number if second.is(")") => Some((first, 2)),
            TokenKind::Number if second.kind == TokenKind::Word => Some((
                TacToken {
                    text: first.text.trim_end_matches('.'),
                    ..first
                },
                1,
            )),
            TokenKind::Sign
                if first.is("(") && second.kind == TokenKind::Number && third.is(")") =>
            {
                Some((second, 3))
            }
            _ => None,
        }
    }

    fn starts_block(&self, label: TacToken) -> bool {
        label.kind == TokenKind::Word || self.body.jumped_to.contains(label.text)
    }

    /// The block that the next statement's label starts, if it has one.
    pub(super) fn following_block(&mut self) -> Option<Block> {
        let position = self.position;
        self.skip_separators();
        let label = self
            .label_ahead()
            .map(|label| label.0)
            .filter(|&label| self.starts_block(label));
        self.position = position;
        label.map(|label| self.block_named(label))
    }

    fn place_label(&mut self, name: TacToken<'a>) -> Parsed<()> {
        let block = self.block_named(name);
        let label = self
            .body
            .labels
            .get_mut(name.text)
            .expect("it was just entered");
        if std::mem::replace(&mut label.defined, true) {
            let error = semantic(
                name.at,
                format!("the label '{}' is defined twice", name.text),
            );
            return Err(Box::new(error.note(label.first.at, "first defined here")));
        }
        label.first = name;
        // Nobody wrote the jump that falls into the label, so it has no position.
        let at = std::mem::replace(&mut self.body.builder.at, Loc::NONE);
        self.body.builder.start(block);
        self.body.builder.at = at;
        Ok(())
    }

    /// A block that starts at a numbered line is named after it, even if nothing jumps there.
    fn name_block_after(&mut self, line: TacToken) {
        if self.peek().ends_statement() {
            return;
        }
        let name = self.module.names.intern(format!("L{}", line.text));
        self.module.numbered_lines.insert(self.peek().at, name);
        let builder = &mut self.body.builder;
        let block = builder.current().unwrap_or_else(|| {
            let unreachable = builder.new_block();
            builder.start(unreachable);
            unreachable
        });
        if builder.func.first(block).is_none() && builder.func.blocks[block].name.is_none() {
            builder.func.blocks[block].name = Some(name);
        }
    }

    /// A type may be written at any one assignment, and a jump may go back, so both are looked for beforehand.
    fn survey(&mut self, range: Range<usize>) {
        for index in range {
            let token = self.tokens[index];
            let next = self.tokens[index + 1];
            if next.kind == TokenKind::Word
                && let Some(ty) = self.type_named(token)
                && !(next.ends_condition() && self.tokens[index + 2].starts_label())
            {
                let var = self.typed_variable(next, ty);
                let known = self.body.builder.func.type_of(var);
                if known != ty {
                    self.errors.push(*semantic(
                        next.at,
                        format!("'{}' is already {}", next.text, known.name()),
                    ));
                }
            } else if token.is_keyword("goto") || token.is_keyword("else") {
                self.body
                    .jumped_to
                    .insert(self.tokens[index + 1 + usize::from(next.is("("))].text);
            } else if token.kind == TokenKind::Word && next.is("[") {
                self.body.arrays.insert(token.text);
            }
        }
    }

    /// Finds what each name holds, in code that people wrote.
    fn survey_names(&mut self, ranges: &[Range<usize>]) {
        let statements: Vec<&[TacToken]> = ranges
            .iter()
            .flat_map(|range| self.tokens[range.clone()].split(TacToken::ends_statement))
            .collect();
        let body = &mut self.body;
        let is_declared_real =
            |name: &&str| body.builder.func.type_of(body.vars[name]) == Type::F64;
        let declared = body.vars.keys().copied().filter(is_declared_real).collect();
        body.reals = reals::find(&statements, &declared, self.module.textbook_memory);

        body.scalars.extend(body.vars.keys());
        for tokens in statements {
            let only_lists = |token: &TacToken| token.is_keyword("live") || token.is("print");
            if tokens.iter().any(only_lists) {
                continue;
            }
            for (index, token) in tokens.iter().enumerate() {
                if !tokens.get(index + 1).is_some_and(|next| next.is("[")) {
                    body.scalars.insert(token.text);
                }
            }
        }
    }

    pub(super) fn statements(&mut self, ranges: &[Range<usize>]) {
        for range in ranges.iter() {
            self.survey(range.clone());
        }
        if !self.exact {
            self.survey_names(ranges);
        }
        for range in ranges {
            self.position = range.start;
            while self.skip_separators().kind != TokenKind::End && self.position < range.end {
                self.recovering(|parser| {
                    if let Some((label, length)) = parser.label_ahead() {
                        parser.position += length;
                        if parser.starts_block(label) {
                            return parser.place_label(label);
                        }
                        parser.name_block_after(label);
                        return Ok(());
                    }
                    parser.body.builder.at = parser.peek().at;
                    parser.statement()?;
                    parser.end_statement()
                });
            }
        }
    }

    /// The function, with an empty `Return` where it ends, and the places of all its returns. There is none if it
    /// had errors, which have been recorded.
    pub(super) fn close_body(&mut self) -> Option<(Function, Vec<InstId>)> {
        if self.errors.len() == self.body.earlier_errors {
            for label in self.body.labels.values().filter(|label| !label.defined) {
                let TacToken { text, at, .. } = label.first;
                let advice = format!(
                    "write `{text}:` before an instruction, or alone on the last line for the end"
                );
                self.errors
                    .push(semantic(at, format!("the label '{text}' is not defined")).help(advice));
            }
            self.errors.extend(
                self.body
                    .arguments
                    .first()
                    .map(|it| *semantic(it.1, "no call takes this parameter")),
            );
        }
        if self.errors.len() > self.body.earlier_errors {
            return None;
        }
        if self.body.builder.current().is_some() {
            self.body.builder.ret(&[]);
        }
        let func = &mut self.body.builder.func;
        let mut func = std::mem::replace(func, Function::new(func.global, func.at));
        replace_phis(&mut func);
        give_edges(&mut func, &self.body.numbered_exits);
        drop_implied_entry(&mut func);
        let returns: Vec<_> = func
            .all_insts()
            .filter(|&id| matches!(func[id], Inst::Return(_)))
            .collect();
        for &id in &returns {
            if matches!(&func[id], Inst::Return(values) if values.is_empty()) {
                // No operand is a constant vector.
                let zero = |&ty: &Type| {
                    if ty.is_scalar() {
                        Operand::from_bits(ty, 0)
                    } else {
                        Operand::Undefined
                    }
                };
                func[id] = Inst::Return(func.results.iter().map(zero).collect());
            }
        }
        Some((func, returns))
    }

    pub(super) fn close_function(&mut self) -> Parsed<()> {
        let Some((mut func, _)) = self.close_body() else {
            return Ok(());
        };
        self.finish_pairs(&mut func)?;
        let assigned = assigned_variables(&func);
        for (var, name) in std::mem::take(&mut self.body.untyped)
            .into_iter()
            .filter(|(var, _)| !assigned[*var])
        {
            if !self.module.textbook_memory || !self.body.arrays.contains(name.text) {
                let error = semantic(
                    name.at,
                    format!("'{}' is read, but never assigned", name.text),
                );
                return Err(Box::new(
                    error.help("make it a parameter, or assign it first"),
                ));
            }
            let value = Operand::Int(self.array(name)?.cell.into());
            func.prepend(func.entry(), Inst::Copy { dst: var, value }, name.at);
        }
        if !self.body.in_memory.is_empty() {
            let error = semantic(func.at, "inside a function, only a slot has an address");
            return Err(Box::new(error.help(
                "declare `slot x size 4`, and reach it with `load &x` and `store &x, v`",
            )));
        }
        self.module.functions.push(func);
        Ok(())
    }
}

pub(super) fn assigned_variables(func: &Function) -> IndexVec<Var, bool> {
    let mut assigned = index_vec![false; func.vars.len()];
    for param in &func.params {
        assigned[param.var] = true;
    }
    for id in func.all_insts() {
        func[id].for_each_result(|&var| assigned[var] = true);
    }
    assigned
}

/// Each phi gets a variable of its own that its predecessors assign, which is right on critical edges too.
fn replace_phis(func: &mut Function) {
    for id in func
        .all_insts()
        .filter(|&id| func[id].is_phi())
        .collect::<Vec<_>>()
    {
        let Inst::Phi { dst, inputs } = std::mem::replace(&mut func[id], Inst::Unreachable) else {
            continue;
        };
        let carrier = func.new_temp(func.type_of(dst));
        func[id] = Inst::Copy {
            dst,
            value: carrier.into(),
        };
        for (from, value) in inputs {
            func.insert_before(
                func.terminator(from),
                Inst::Copy {
                    dst: carrier,
                    value,
                },
            );
        }
    }
}

/// A body that starts with a label needs an entry block before it only if something jumps there.
fn drop_implied_entry(func: &mut Function) {
    let Some(&second) = func.layout.get(1) else {
        return;
    };
    let mut edges = 0;
    for &block in &func.layout {
        func[func.terminator(block)]
            .for_each_successor(|&target| edges += usize::from(target == second));
    }
    let implied = |id| func[id] == Inst::Jump(second) && func.loc(id) == Loc::NONE;
    if edges == 1 && func.first(func.entry()).is_some_and(implied) {
        func.layout.remove(0);
    }
}
