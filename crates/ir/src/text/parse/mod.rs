//! Reading three-address code: what the printer writes, and what textbooks and students write.
//!
//! One pass reads the statements, and skips to the next after an error. Words are keywords only where a variable
//! could not stand. Phis are replaced by copies, so the result is never in SSA form, and it has been verified.

mod again;
mod arrays;
mod asm;
mod body;
mod cursor;
mod expression;
mod items;
mod operand;
mod outputs;
mod paired;
mod reals;
mod statement;
mod textbook;

pub use again::parse_again;

use super::lex::{self, TacToken, TokenKind};
use crate::{GlobalId, Linking, Module, Settings, Target, verify};
use body::OpenFunction;
use limpide_source::{Diagnostic, Loc, Names, Stage, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Debug, Default)]
pub struct TacOptions {
    /// A fragment's outputs, in place of the names that it assigns.
    pub live_out: Option<Vec<String>>,
    /// Those of a function that names no others.
    pub settings: Settings,
    /// An array is no variable, so that `x = a[i]` is one instruction. Such code is for views, and is never run.
    pub as_written: bool,
}

const MAX_ERRORS: usize = 50;

type Parsed<T> = Result<T, Box<Diagnostic>>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum GlobalKey {
    Name(Symbol),
    Number(u32),
}

struct TacParser<'a, 'm> {
    tokens: Vec<TacToken<'a>>,
    position: usize,
    module: &'m mut Module,
    options: &'m TacOptions,
    errors: Vec<Diagnostic>,
    /// The text has a `target` line, so a compiler wrote it: calls are taken as they are, and need no completing.
    exact: bool,
    globals: FxHashMap<GlobalKey, GlobalId>,
    declared: FxHashSet<GlobalId>,
    /// Globals named after `@`, which must be declared somewhere.
    mentioned: Vec<(GlobalId, TacToken<'a>)>,
    literals: FxHashMap<Vec<u8>, GlobalId>,
    /// The names that follow `function`.
    function_names: FxHashSet<&'a str>,
    body: OpenFunction<'a>,
}

/// Reads a file whose first byte is at `start`.
pub fn parse(
    source: &[u8],
    start: Loc,
    target: Target,
    linking: Linking,
    options: &TacOptions,
) -> Result<Module, Vec<Diagnostic>> {
    let mut module = Module::new(target, linking, Names::default());
    module.settings = options.settings;
    let source = decode(source);
    let tokens = lex::tokens(&source, start).map_err(|error| vec![error])?;
    module.textbook_memory = textbook::uses_imaginary_memory(&tokens);
    TacParser::new(tokens, &mut module, options).run()?;
    Ok(module)
}

/// Each stray byte is replaced by one, so that positions hold and Latin-1 in a comment is harmless.
fn decode(source: &[u8]) -> String {
    source
        .utf8_chunks()
        .flat_map(|chunk| [chunk.valid(), &"\x1a\x1a\x1a\x1a"[..chunk.invalid().len()]])
        .collect()
}

/// Adds functions and data to a module. They may use its globals, and define those that it leaves undefined.
pub fn parse_into(module: &mut Module, source: &str) -> Result<(), Vec<Diagnostic>> {
    let tokens = lex::tokens(source, Loc::NONE).map_err(|error| vec![error])?;
    TacParser::new(tokens, module, &TacOptions::default()).run()
}

fn semantic(at: Loc, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(Stage::Semantic, at, message))
}

impl<'a, 'm> TacParser<'a, 'm> {
    fn new(tokens: Vec<TacToken<'a>>, module: &'m mut Module, options: &'m TacOptions) -> Self {
        let named = module
            .globals
            .iter_enumerated()
            .filter_map(|(id, it)| Some((GlobalKey::Name(it.name?), id)));
        let headers = tokens
            .windows(2)
            .filter(|pair| items::FUNCTION_WORDS.contains(&pair[0].text));
        TacParser {
            function_names: headers.map(|pair| pair[1].text).collect(),
            globals: named.collect(),
            declared: module
                .globals
                .indices()
                .filter(|&id| module.globals[id].is_defined())
                .collect(),
            tokens,
            position: 0,
            module,
            options,
            errors: Vec::new(),
            exact: false,
            mentioned: Vec::new(),
            literals: FxHashMap::default(),
            body: OpenFunction::new(GlobalId::new(0), Loc::NONE),
        }
    }

    fn run(mut self) -> Result<(), Vec<Diagnostic>> {
        let first_function = self.module.functions.len();
        let mut loose = Vec::new();
        while self.skip_separators().kind != TokenKind::End {
            let start = self.position;
            self.recovering(|parser| {
                if !parser.item()? {
                    parser.skip_statement();
                    loose.push(start..parser.position);
                }
                Ok(())
            });
        }
        if !loose.is_empty() {
            self.recovering(|parser| parser.fragment(&loose));
        }
        for (id, token) in std::mem::take(&mut self.mentioned) {
            if self.declared.insert(id) {
                let advice =
                    "declare it with `data`, `function`, `extern data` or `extern function`";
                self.errors.push(
                    semantic(token.at, format!("'@{}' is not declared", token.text)).help(advice),
                );
            }
        }
        if self.errors.is_empty() && !self.exact {
            self.complete_calls(first_function);
        }
        if self.errors.is_empty() {
            let faults = self.module.functions[first_function..]
                .iter()
                .filter_map(|it| verify(self.module, it).err());
            self.errors
                .extend(faults.map(|fault| *semantic(fault.at, fault.message)));
        }
        self.errors.sort_by_key(|error| error.at);
        if self.errors.is_empty() {
            Ok(())
        } else {
            Err(self.errors)
        }
    }

    /// Records the error of `read`, if it has one, and goes on at the next statement.
    fn recovering(&mut self, read: impl FnOnce(&mut Self) -> Parsed<()>) {
        if let Err(error) = read(self) {
            if self.errors.len() < MAX_ERRORS {
                self.errors.push(*error);
            }
            self.skip_statement();
        }
    }
}
