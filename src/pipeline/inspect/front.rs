//! Looking at the front ends. A stage is shown even if a later one would find errors.

use super::{Compilation, Inspection};
use crate::failure::{Failure, Result};
use crate::options::Language;
use limpide_c::token::TokenKind;
use limpide_ir::Module;
use limpide_source::{Diagnostics, Text};
use limpide_views::Stage;
use limpide_views::front::{Records, Tokens, c, mini};

const NOT_DEFINED: &str = "is not defined here";

#[derive(Default)]
pub struct Translation {
    /// The code as the source has it, with nothing folded.
    pub written: Option<Module>,
    /// The code that the passes get.
    pub real: Option<Module>,
    pub records: Records,
}

impl Inspection {
    fn wants_only_all_tokens(&self) -> bool {
        self.stages == [Stage::Tokens] && self.request.function.is_none()
    }
}

impl Compilation<'_> {
    pub(super) fn inspect_front(
        &mut self,
        it: &mut Inspection,
        needs_written: bool,
        needs_real: bool,
    ) -> Result<Translation> {
        let records = match self.source.language {
            Language::Mini => Some(self.inspect_mini(it)?),
            Language::Tac => None,
            _ => return self.inspect_c(it, needs_written, needs_real),
        };
        if !needs_written && !needs_real {
            return Ok(Translation::default());
        }
        let module = self.translate_small_language()?;
        let records = records.unwrap_or_else(|| Records::of_code(it.lens(&self.sources), &module));
        Ok(Translation {
            written: needs_written.then(|| module.clone()),
            real: needs_real.then_some(module),
            records,
        })
    }

    fn inspect_mini(&mut self, it: &mut Inspection) -> Result<Records> {
        let text = Text::new(self.source.read()?);
        let start = self.add_main_file(&text)?;
        let tokens = limpide_mini::lex(&text, start).map_err(|errors| self.reject(errors))?;
        if it.wants_only_all_tokens() {
            it.offer(Stage::Tokens, &self.sources, |lens| {
                mini::tokens(lens, &tokens)
            });
            return Ok(Records::default());
        }

        let parsed = limpide_mini::parse(&tokens, it.stages.contains(&Stage::Cst))
            .map_err(|errors| self.reject(errors))?;
        let tree = parsed.tree;
        it.require_function(
            mini::has_function(it.lens(&self.sources), &tree),
            NOT_DEFINED,
        )?;
        it.offer(Stage::Tokens, &self.sources, |lens| {
            mini::narrow(lens, mini::tokens(lens, &tokens), &tree)
        });
        if let Some(derivation) = &parsed.derivation {
            it.offer(Stage::Cst, &self.sources, |lens| {
                mini::derivation(lens, derivation, &tokens, &tree)
            });
        }
        if !it.wants(|stage| stage > Stage::Cst) {
            return Ok(Records::default());
        }

        let symbols = limpide_mini::check(&tree, &self.mini_options())
            .map_err(|errors| self.reject(errors))?;
        let (checked, target) = (
            limpide_mini::Checked { tree, symbols },
            self.options.target(),
        );
        it.offer(Stage::Ast, &self.sources, |lens| mini::tree(lens, &checked));
        it.offer(Stage::Symbols, &self.sources, |lens| {
            mini::scopes(lens, &checked, target)
        });
        Ok(mini::records(it.lens(&self.sources), &checked, target))
    }

    fn inspect_c(
        &mut self,
        it: &mut Inspection,
        needs_written: bool,
        needs_real: bool,
    ) -> Result<Translation> {
        let tokens = it
            .stages
            .contains(&Stage::Tokens)
            .then(|| self.c_tokens(it))
            .transpose()?;
        let tokens = match tokens {
            Some(tokens) if it.wants_only_all_tokens() => {
                it.offer(Stage::Tokens, &self.sources, |_| tokens);
                return Ok(Translation::default());
            }
            tokens => tokens,
        };
        self.diagnostics = Diagnostics::new(self.options.warnings.clone());
        let (unit, names) = self.parse_c()?;
        it.require_function(
            c::has_function(it.lens(&self.sources), &unit, &names),
            NOT_DEFINED,
        )?;
        if let Some(tokens) = tokens {
            it.offer(Stage::Tokens, &self.sources, |lens| {
                c::narrow(lens, tokens, &unit, &names)
            });
        }
        it.offer(Stage::Ast, &self.sources, |lens| {
            c::tree(lens, &unit, &names)
        });
        it.offer(Stage::Symbols, &self.sources, |lens| {
            c::scopes(lens, &unit, &names)
        });

        let records = it
            .stages
            .contains(&Stage::Frames)
            .then(|| c::records(it.lens(&self.sources), &unit, &names));
        let unfolded = limpide_c::lower::Options {
            fold_constants: false,
            ..self.lower_options()
        };
        let written = needs_written
            .then(|| self.lower_c_with(&unit, names.clone(), unfolded))
            .transpose()?;
        let real = needs_real.then(|| self.lower_c(&unit, names)).transpose()?;
        Ok(Translation {
            written,
            real,
            records: records.unwrap_or_default(),
        })
    }

    /// The parser keeps no tokens, so the preprocessor runs once for them alone.
    fn c_tokens(&mut self, it: &Inspection) -> Result<Tokens> {
        let (options, diagnostics) = (self.c_options(), std::mem::take(&mut self.diagnostics));
        let mut preprocessor = limpide_c::preprocessor(
            self.source.name(),
            self.source.read()?,
            &options,
            diagnostics,
        );
        let is_keyword = limpide_c::keywords(&options, &mut preprocessor.names);
        let tokens = std::iter::repeat_with(|| preprocessor.next_token());
        let tokens: Vec<_> = tokens
            .take_while(|token| token.kind != TokenKind::End)
            .collect();
        (self.sources, self.diagnostics) = (preprocessor.sources, preprocessor.diagnostics);
        self.headers = preprocessor.dependencies;
        if self.diagnostics.has_errors() {
            return Err(Failure::REPORTED);
        }
        Ok(c::tokens(
            it.lens(&self.sources),
            &tokens,
            &preprocessor.names,
            is_keyword,
        ))
    }
}
