//! A compilation that is looked at on its way. It calls the stages that [`Compilation::run`] calls, hands what they
//! give to `limpide_views`, and goes only as far as the views that are wanted.

mod back;
mod front;

use super::Compilation;
use crate::failure::{Failure, Result};
use crate::options::{Language, Options, Source};
use limpide_ir::{Module, Target};
use limpide_opt::Observer;
use limpide_source::Sources;
use limpide_views::passes::{History, Remarks, SsaWatcher};
use limpide_views::{Document, Lens, Request, Stage, View, code, flow};

/// The stages to show, and those that are ready. After a failure, `documents` holds the stages before it.
pub struct Inspection {
    stages: Vec<Stage>,
    request: Request,
    file: String,
    pub documents: Vec<Document>,
}

impl Inspection {
    /// Each stage must apply: see [`obstacle`].
    pub fn new(source: &Source, stages: Vec<Stage>, request: Request) -> Inspection {
        Inspection {
            stages,
            request,
            file: source.name().to_string_lossy().into(),
            documents: Vec::new(),
        }
    }

    fn wants(&self, is_meant: impl Fn(Stage) -> bool) -> bool {
        self.stages.iter().copied().any(is_meant)
    }

    fn lens<'a>(&'a self, sources: &'a Sources) -> Lens<'a> {
        Lens {
            sources,
            file: &self.file,
            request: &self.request,
        }
    }

    /// Makes a view if it is wanted.
    fn offer<V: View + 'static>(
        &mut self,
        stage: Stage,
        sources: &Sources,
        view: impl FnOnce(Lens) -> V,
    ) {
        if self.stages.contains(&stage) {
            self.documents
                .push(Document::new(stage, &self.file, view(self.lens(sources))));
        }
    }

    /// Fails unless the function that was asked for `exists`.
    fn require_function(&self, exists: bool, complaint: &str) -> Result {
        match &self.request.function {
            Some(name) if !exists => Err(Failure::misuse(format_args!(
                "function '{name}' {complaint}"
            ))),
            _ => Ok(()),
        }
    }

    fn require_code(&self, sources: &Sources, module: &Module, complaint: &str) -> Result {
        self.require_function(
            self.lens(sources).functions(module).next().is_some(),
            complaint,
        )
    }

    fn offer_analyses(&mut self, sources: &Sources, module: &Module) {
        self.offer(Stage::Dag, sources, |lens| code::dags(lens, module));
        self.offer(Stage::Deps, sources, |lens| code::dependences(lens, module));
        self.offer(Stage::Cfg, sources, |lens| flow::cfg(lens, module));
        self.offer(Stage::Dominators, sources, |lens| {
            flow::dominators(lens, module)
        });
        self.offer(Stage::Loops, sources, |lens| flow::loops(lens, module));
        self.offer(Stage::Liveness, sources, |lens| {
            flow::liveness(lens, module)
        });
        self.offer(Stage::Reaching, sources, |lens| {
            flow::reaching(lens, module)
        });
        self.offer(Stage::Available, sources, |lens| {
            flow::available(lens, module)
        });
    }
}

/// Why a stage does not apply to a source, if it does not.
pub fn obstacle(stage: Stage, source: &Source, options: &Options) -> Option<&'static str> {
    let is_wasm = options.target() == Target::Wasm32;
    Some(match source.language {
        Language::Assembly | Language::AssemblyWithMacros => {
            "assembly goes straight to the assembler"
        }
        Language::Tac if stage < Stage::Tac => {
            "three-address code has no front end; its first stage is `tac`"
        }
        language if stage == Stage::Cst && language != Language::Mini => {
            "the C parser builds its tree without a derivation; see `ast`"
        }
        _ if stage.needs_registers() && is_wasm => "WebAssembly has no registers; see `stack`",
        _ if stage == Stage::Stack && !is_wasm => "stack code is for --target=wasm32-wasi",
        _ => return None,
    })
}

const NOT_LOWERED: &str = "has no code: it is not defined here, or is static and nothing uses it";
const NOT_KEPT: &str =
    "has no code after the passes: it is inlined wherever it is needed; see `remarks`";

impl Compilation<'_> {
    pub fn inspect(&mut self, it: &mut Inspection) -> Result {
        // The command line decides which code is analysed, since the source has not been read yet.
        let has_passes = !self.options.opt.passes.is_empty();
        let needs_written = it.wants(|stage| {
            (Stage::Tac..=Stage::Ssa).contains(&stage) && !(has_passes && stage.analyzes_code())
        });
        let needs_real =
            it.wants(|stage| stage > Stage::Ssa || has_passes && stage.analyzes_code());
        let front::Translation {
            written,
            real,
            records,
        } = self.inspect_front(it, needs_written, needs_real)?;
        if let Some(module) = written {
            it.require_code(&self.sources, &module, NOT_LOWERED)?;
            self.inspect_written(it, module)?;
        }
        let Some(mut module) = real else {
            return Ok(());
        };
        it.require_code(&self.sources, &module, NOT_LOWERED)?;

        // Mini and three-address code are shown without what they need to run, until a back end takes them.
        let needs_back_end =
            it.wants(|stage| stage > Stage::Ir || stage == Stage::Remarks && self.has_passes());
        let is_small = matches!(self.source.language, Language::Mini | Language::Tac);
        let program = (is_small && needs_back_end)
            .then(|| self.optimized_program(module.clone()))
            .transpose()?;

        let mut history = History::new(
            it.lens(&self.sources).chosen(&module),
            it.stages.contains(&Stage::Passes),
        );
        let is_watched = it.wants(|stage| matches!(stage, Stage::Passes | Stage::Remarks));
        self.optimize(
            &mut module,
            is_watched.then_some(&mut history as &mut dyn Observer),
        )?;
        if !is_watched {
            it.require_code(&self.sources, &module, NOT_KEPT)?;
        }
        if has_passes {
            it.offer_analyses(&self.sources, &module);
        }
        it.offer(Stage::Passes, &self.sources, |lens| {
            history.view(lens, &module, |_, _| true)
        });
        it.offer(Stage::Ir, &self.sources, |lens| {
            code::listing(lens, &module)
        });

        let mut module = program.unwrap_or(module);
        let spills = if needs_back_end {
            self.inspect_back_end(it, &mut module, &records)?
        } else {
            Vec::new()
        };
        it.offer(Stage::Remarks, &self.sources, |lens| {
            Remarks::new(lens, &module, &history, &spills)
        });
        for document in it
            .documents
            .iter_mut()
            .filter(|it| !self.has_passes() && matches!(it.stage, Stage::Passes | Stage::Remarks))
        {
            document.note("At -O0 nothing is optimized: add -O2, or -fpasses=LIST.");
        }
        it.documents.sort_by_key(|document| document.stage);
        Ok(())
    }

    fn inspect_written(&mut self, it: &mut Inspection, mut module: Module) -> Result {
        it.offer(Stage::Tac, &self.sources, |lens| {
            code::listing(lens, &module)
        });
        it.offer(Stage::Quads, &self.sources, |lens| {
            code::quads(lens, &module)
        });
        it.offer(Stage::Triples, &self.sources, |lens| {
            code::triples(lens, &module)
        });
        if self.options.opt.passes.is_empty() {
            it.offer_analyses(&self.sources, &module);
        }
        if it.stages.contains(&Stage::Ssa) {
            let mut watcher = SsaWatcher::new(it.lens(&self.sources).chosen(&module));
            self.run_passes("ssa", &mut module, Some(&mut watcher))?;
            it.offer(Stage::Ssa, &self.sources, |lens| {
                watcher.view(lens, &module)
            });
        }
        Ok(())
    }

    /// An input that the user gave no value is 0.
    fn optimized_program(&mut self, mut module: Module) -> Result<Module> {
        module
            .fragment
            .iter_mut()
            .flat_map(|it| &mut it.inputs)
            .for_each(|input| input.default = Some(0));
        let mut module = self.complete(module)?;
        self.optimize(&mut module, None)?;
        Ok(module)
    }
}
