//! Looking at the front ends. A stage is shown even if a later one would find errors.

use super::{Inspection, StageSubject};
use crate::Compilation;
use crate::failure::{Failure, Result};
use crate::options::Language;
use limpide_c::token::TokenKind;
use limpide_ir::Module;
use limpide_source::{Diagnostics, Text};
use limpide_views::Stage;
use limpide_views::front::{Records, Tokens, c, mini};

const NOT_DEFINED: &str = "is not defined here";

/// What a front end hands to the later views, as far as they need it.
#[derive(Default)]
pub struct Translation {
    /// The code as the source has it, with nothing folded.
    pub written: Option<Module>,
    /// The code that the passes get.
    pub real: Option<Module>,
    pub records: Records,
}

impl Inspection {
    /// Then nothing need be parsed, not even to find where a function is.
    fn wants_only_all_tokens(&self) -> bool {
        self.stages == [Stage::Tokens] && self.request.function.is_none()
    }
}

impl Compilation<'_> {
    pub(super) fn inspect_front(&mut self, views: &mut Inspection) -> Result<Translation> {
        if self.source.language.is_small() {
            self.inspect_small_language(views)
        } else {
            self.inspect_c(views)
        }
    }

    fn needs_real_code(&self, views: &Inspection) -> bool {
        self.is_shown(views, StageSubject::OptimizedCode)
            || self.is_shown(views, StageSubject::BackEnd)
    }

    fn inspect_small_language(&mut self, views: &mut Inspection) -> Result<Translation> {
        let mut translation = Translation::default();
        if self.source.language == Language::Mini {
            translation.records = self.inspect_mini(views)?;
        }
        let needs_written = self.is_shown(views, StageSubject::WrittenCode);
        let needs_real = self.needs_real_code(views);
        if !needs_written && !needs_real {
            return Ok(translation);
        }
        let module = self.translate_small_language()?;
        if self.source.language == Language::Tac {
            translation.records = Records::of_code(views.lens(&self.sources), &module);
        }
        if needs_written && views.request.as_written && self.source.language == Language::Tac {
            let mut options = self.options.fragment.clone();
            options.as_written = true;
            translation.written = Some(self.translate_small_language_with(&options)?);
        } else if needs_written {
            translation.written = Some(module.clone());
        }
        if needs_real {
            translation.real = Some(module);
        }
        Ok(translation)
    }

    fn inspect_mini(&mut self, views: &mut Inspection) -> Result<Records> {
        let text = Text::new(self.read_source()?);
        let start = self.add_main_file(&text)?;
        let tokens = limpide_mini::lex(&text, start).map_err(|errors| self.reject(errors))?;
        if views.wants_only_all_tokens() {
            views.offer(Stage::Tokens, &self.sources, |lens| {
                mini::tokens(lens, &tokens)
            });
            return Ok(Records::default());
        }

        let parsed = limpide_mini::parse(&tokens, views.wants(Stage::Cst))
            .map_err(|errors| self.reject(errors))?;
        let tree = parsed.tree;
        if !mini::has_function(views.lens(&self.sources), &tree) {
            views.refuse_function(NOT_DEFINED)?;
        }
        views.offer(Stage::Tokens, &self.sources, |lens| {
            mini::narrow(lens, mini::tokens(lens, &tokens), &tree)
        });
        if let Some(derivation) = &parsed.derivation {
            views.offer(Stage::Cst, &self.sources, |lens| {
                mini::derivation(lens, derivation, &tokens, &tree)
            });
        }
        let needs_checking = views.wants_any(|stage| !matches!(stage, Stage::Tokens | Stage::Cst));
        if !needs_checking {
            return Ok(Records::default());
        }

        let symbols = limpide_mini::check(&tree, &self.mini_options())
            .map_err(|errors| self.reject(errors))?;
        let checked = limpide_mini::Checked { tree, symbols };
        let target = self.options.target();
        views.offer(Stage::Ast, &self.sources, |lens| mini::tree(lens, &checked));
        views.offer(Stage::Symbols, &self.sources, |lens| {
            mini::scopes(lens, &checked, target)
        });
        Ok(mini::records(views.lens(&self.sources), &checked, target))
    }

    fn inspect_c(&mut self, views: &mut Inspection) -> Result<Translation> {
        let mut translation = Translation::default();
        if views.wants_only_all_tokens() {
            let tokens = self.c_tokens(views)?;
            views.offer(Stage::Tokens, &self.sources, |_| tokens);
            return Ok(translation);
        }
        let mut tokens = None;
        if views.wants(Stage::Tokens) {
            tokens = Some(self.c_tokens(views)?);
            // The preprocessor is about to say it all again.
            self.diagnostics = Diagnostics::new(self.options.warnings.clone());
        }

        let (unit, names) = self.parse_c()?;
        if !c::has_function(views.lens(&self.sources), &unit, &names) {
            views.refuse_function(NOT_DEFINED)?;
        }
        if let Some(tokens) = tokens {
            views.offer(Stage::Tokens, &self.sources, |lens| {
                c::narrow(lens, tokens, &unit, &names)
            });
        }
        views.offer(Stage::Ast, &self.sources, |lens| {
            c::tree(lens, &unit, &names)
        });
        views.offer(Stage::Symbols, &self.sources, |lens| {
            c::scopes(lens, &unit, &names)
        });

        if views.wants(Stage::Frames) {
            translation.records = c::records(views.lens(&self.sources), &unit, &names);
        }
        if self.is_shown(views, StageSubject::WrittenCode) {
            let mut unfolded = self.lower_options();
            unfolded.fold_constants = false;
            translation.written = Some(self.lower_c_with(&unit, names.clone(), unfolded)?);
        }
        if self.needs_real_code(views) {
            translation.real = Some(self.lower_c(&unit, names)?);
        }
        Ok(translation)
    }

    /// The parser keeps no tokens, so the preprocessor runs once for them alone.
    fn c_tokens(&mut self, views: &Inspection) -> Result<Tokens> {
        let options = self.c_options();
        let diagnostics = std::mem::take(&mut self.diagnostics);
        let text = self.read_source()?;
        let mut preprocessor =
            limpide_c::preprocessor(self.source.name(), text, &options, diagnostics);
        let is_keyword = limpide_c::keywords(&options, &mut preprocessor.names);
        let mut tokens = Vec::new();
        loop {
            let token = preprocessor.next_token();
            if token.kind == TokenKind::End {
                break;
            }
            tokens.push(token);
        }
        self.sources = preprocessor.sources;
        self.diagnostics = preprocessor.diagnostics;
        self.headers = preprocessor.dependencies;
        if self.diagnostics.has_errors() {
            return Err(Failure::REPORTED);
        }
        Ok(c::tokens(
            views.lens(&self.sources),
            &tokens,
            &preprocessor.names,
            is_keyword,
        ))
    }
}
