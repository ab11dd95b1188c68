//! From one source file to an object: [`Compilation::run`] is the whole compiler.
//!
//! Each stage is a method, so that a view can call the same ones, stop where it likes and look in between.

mod back;
mod clock;
mod front;
mod inspect;
mod levels;
mod provenance;
mod threads;

pub use inspect::{Inspection, obstacle};
pub use threads::with_deep_stack;

use crate::failure::{self, Failure, Result};
use crate::options::{Goal, Language, Options, Source};
use clock::Clock;
pub use clock::since_start;
use limpide_c::preprocess::Dependency;
use limpide_ir::{Level, Module, Target};
use limpide_opt::{Observer, Report};
use limpide_source::{Diagnostic, Diagnostics, Sources};
use provenance::Provenance;
use rayon::prelude::*;

/// Below this many instructions, a unit is compiled sooner than threads would pay for themselves.
const LARGE_UNIT: usize = 8_000;

/// What a source became: text or an object file, as the goal asks.
pub struct Product {
    pub bytes: Vec<u8>,
    pub headers: Vec<Dependency>,
}

/// Compiles every source of the command line. Each gives what to print on standard error, and its product.
pub fn compile_all(options: &Options) -> Vec<(String, Result<Product>)> {
    let compile = |source: &&Source| {
        let mut compilation = Compilation::new(source, options);
        let bytes = failure::guard(format_args!("in '{}'", source.name().display()), || {
            compilation.run()
        });
        let (messages, headers) = (
            compilation.messages(),
            std::mem::take(&mut compilation.headers),
        );
        discard(compilation, options);
        (messages, bytes.map(|bytes| Product { bytes, headers }))
    };
    let sources: Vec<_> = options.sources().collect();
    with_deep_stack(|| {
        // A thread that waits for one unit's functions works on another's, which would blur their times.
        if sources.len() < 2 || options.opt.clock.is_some() {
            return sources.iter().map(compile).collect();
        }
        let _slots = threads::enlist(options.threads);
        if !threads::are_several() {
            return sources.iter().map(compile).collect();
        }
        sources.par_iter().with_max_len(1).map(compile).collect()
    })
}

/// One source on its way through the compiler. The stages need [`with_deep_stack`].
pub struct Compilation<'a> {
    source: &'a Source,
    options: &'a Options,
    /// Filled by the front end.
    pub sources: Sources,
    pub diagnostics: Diagnostics,
    /// Which of Mini's variables lie in which slots, until a pass renumbers those.
    pub slot_places: Vec<limpide_mini::SlotPlace>,
    pub headers: Vec<Dependency>,
    /// A level that some function asks for, if its list of passes is longer than the command line's.
    raised_level: Option<Level>,
    provenance: Provenance,
    clock: Clock,
}

impl<'a> Compilation<'a> {
    pub fn new(source: &'a Source, options: &'a Options) -> Self {
        Compilation {
            source,
            options,
            sources: Sources::default(),
            diagnostics: Diagnostics::new(options.warnings.clone()),
            slot_places: Vec::new(),
            headers: Vec::new(),
            raised_level: None,
            provenance: Provenance::default(),
            clock: Clock::new(options.opt.clock.is_some()),
        }
    }

    pub fn run(&mut self) -> Result<Vec<u8>> {
        let goal = self.options.goal;
        let mut module = match self.source.language {
            Language::Assembly | Language::AssemblyWithMacros => return self.assemble_source(),
            _ if goal <= Goal::Preprocessed => return self.preprocess(),
            Language::C | Language::PreprocessedC | Language::Header => {
                let (unit, names) = self.parse_c()?;
                if goal == Goal::Checked || self.source.language == Language::Header {
                    return Ok(Vec::new());
                }
                if !self.lower_options().optimize && self.options.target() != Target::Wasm32 {
                    return self.generate_while_lowering(unit, names);
                }
                self.lower_c(&unit, names)?
            }
            Language::Mini | Language::Tac if goal == Goal::Checked => {
                self.translate_small_language()?
            }
            Language::Mini | Language::Tac => self
                .translate_small_language()
                .and_then(|it| self.complete(it))?,
        };
        if goal == Goal::Checked {
            return Ok(Vec::new());
        }
        let _slots = is_large(&module).then(|| threads::enlist(self.options.threads));
        self.optimize(&mut module, None)?;
        self.generate(module)
    }

    pub fn optimize(
        &mut self,
        module: &mut Module,
        observer: Option<&mut dyn Observer>,
    ) -> Result<Report> {
        let mut options = limpide_opt::Options {
            parallel: threads::are_several(),
            ..self.options.opt.clone()
        };
        if let Some(level) = self.raised_level {
            options.passes = limpide_opt::passes_of(level);
        }
        self.optimize_with(module, &options, observer)
    }

    /// Runs the passes that are named, in place of the command line's.
    pub fn run_passes(
        &mut self,
        names: &str,
        module: &mut Module,
        observer: Option<&mut dyn Observer>,
    ) -> Result {
        let passes = limpide_opt::parse_passes(names).expect("the names are in the table");
        let options = limpide_opt::Options {
            passes,
            are_chosen: true,
            budget: None,
            ..self.options.opt.clone()
        };
        self.optimize_with(module, &options, observer).map(drop)
    }

    fn optimize_with(
        &mut self,
        module: &mut Module,
        options: &limpide_opt::Options,
        observer: Option<&mut dyn Observer>,
    ) -> Result<Report> {
        let report = limpide_opt::optimize(module, options, observer).map_err(|failure| {
            let function = failure
                .function
                .map(|name| format!(" on function '{name}'"))
                .unwrap_or_default();
            Failure::internal(
                format_args!("in pass '{}'{function}", failure.pass),
                failure.message,
            )
        })?;
        self.clock.lap("optimize");
        self.clock.itemize(&report.times);
        Ok(report)
    }

    /// What to print on standard error: the diagnostics, and the time report if one was asked for.
    pub fn messages(&self) -> String {
        let mut text = self
            .diagnostics
            .render(&self.sources, self.options.diagnostic_format());
        text += &self.clock.report(self.source.name());
        text
    }

    /// Records errors, and returns the failure that they amount to.
    fn reject(&mut self, errors: impl IntoIterator<Item = Diagnostic>) -> Failure {
        errors
            .into_iter()
            .for_each(|error| self.diagnostics.report(&self.sources, error));
        Failure::REPORTED
    }
}

fn is_large(module: &Module) -> bool {
    module.functions.len() > 1
        && module
            .functions
            .iter()
            .map(|func| func.inst_bound())
            .sum::<usize>()
            >= LARGE_UNIT
}

/// Drops a large value, unless the end of the process is about to do it faster.
fn discard<T>(value: T, options: &Options) {
    if options.exits_soon {
        std::mem::forget(value);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::words::Word;
    use limpide_opt::{Form, Pass};

    #[test]
    fn an_internal_error_names_the_pass_and_the_function() {
        let mut words = crate::options::words::split(vec!["-xc".into(), "-O2".into()]).unwrap();
        words.push(Word::Text("int victim(void) { return 1; }".into()));
        let mut options = Options::from_words(words).unwrap();
        options.opt.passes.push(Pass::new(
            "faulty",
            Form::Either,
            |_, _| panic!("on purpose"),
            "",
        ));
        let Some((_, Err(failure))) = compile_all(&options).pop() else {
            panic!("the compilation succeeded")
        };
        assert_eq!(failure.status, 70);
        let report = "internal compiler error in pass 'faulty' on function 'victim': on purpose";
        assert!(failure.to_string().contains(report), "{failure}");
    }
}
