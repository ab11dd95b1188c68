//! A compilation that is looked at on its way. It calls the stages that [`Compilation::run`] calls, hands what they
//! give to `limpide_views`, and goes only as far as the views that are wanted.

mod back;
mod front;

use crate::Compilation;
use crate::failure::{Failure, Result};
use crate::options::{CompilerOptions, Language, SourceFile};
use limpide_ir::Module;
use limpide_opt::{Observer, VariableNames};
use limpide_source::Sources;
use limpide_views::front::Records;
use limpide_views::passes::{History, Remarks, SsaWatcher};
use limpide_views::{Document, Lens, Request, Stage, View, code, flow, machine};

const NOT_LOWERED: &str = "has no code: it is not defined here, or is static and nothing uses it";
const NOT_KEPT: &str =
    "has no code after the passes: it is inlined wherever it is needed; see `remarks`";

const COLOURINGS: [(Stage, machine::Subject); 2] = [
    (Stage::Interference, machine::Subject::Edges),
    (Stage::Regalloc, machine::Subject::Colours),
];

/// What a stage is a view of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum StageSubject {
    FrontEnd,
    /// The code as the source has it, with nothing folded.
    WrittenCode,
    /// The code that the passes get, and what they make of it.
    OptimizedCode,
    BackEnd,
}

fn subject(stage: Stage, options: &CompilerOptions, request: &Request) -> StageSubject {
    use Stage::*;
    match stage {
        _ if request.as_written && stage.has_form_as_written() => StageSubject::WrittenCode,
        Tokens | Cst | Ast | Symbols => StageSubject::FrontEnd,
        Tac | Quads | Triples | Ssa => StageSubject::WrittenCode,
        // The command line decides which code is analysed, since the source has not been read yet.
        Dag | Deps | Cfg | Dominators | Postdominators | Loops | Liveness | Reaching
        | Available | Lcm => {
            if options.has_passes() {
                StageSubject::OptimizedCode
            } else {
                StageSubject::WrittenCode
            }
        }
        Passes | Remarks | Ir => StageSubject::OptimizedCode,
        Isel | Interference | Regalloc | Frames | Memory | Stack | Asm => StageSubject::BackEnd,
    }
}

/// Why a stage does not apply to a source, if it does not.
pub fn obstacle(
    stage: Stage,
    source: &SourceFile,
    options: &CompilerOptions,
    request: &Request,
) -> Option<&'static str> {
    let language = source.language;
    let is_native = options.target().is_native();
    let subject = subject(stage, options, request);
    if language.is_assembly() {
        Some("assembly goes straight to the assembler")
    } else if language == Language::Tac && subject == StageSubject::FrontEnd {
        Some("three-address code has no front end; its first stage is `tac`")
    } else if stage == Stage::Cst && language != Language::Mini {
        Some("the C parser builds its tree without a derivation; see `ast`")
    } else if stage.needs_registers() && subject == StageSubject::BackEnd && !is_native {
        Some("WebAssembly has no registers; see `stack`")
    } else if stage == Stage::Stack && is_native {
        Some("stack code is for --target=wasm32-wasi")
    } else {
        None
    }
}

/// The stages to show, and those that are ready. After a failure, `documents` holds the stages before it.
pub struct Inspection {
    stages: Vec<Stage>,
    request: Request,
    file: String,
    pub documents: Vec<Document>,
}

impl Inspection {
    /// Each stage must apply: see [`obstacle`].
    pub fn new(source: &SourceFile, stages: Vec<Stage>, request: Request) -> Inspection {
        Inspection {
            stages,
            request,
            file: source.name().to_string_lossy().into(),
            documents: Vec::new(),
        }
    }

    fn wants(&self, stage: Stage) -> bool {
        self.stages.contains(&stage)
    }

    fn wants_any(&self, is_meant: impl Fn(Stage) -> bool) -> bool {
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
        make_view: impl FnOnce(Lens) -> V,
    ) {
        // A stage that has been shown as written is not shown again by the passes or the back end.
        let is_made = self
            .documents
            .iter()
            .any(|document| document.stage == stage);
        if self.wants(stage) && !is_made {
            let view = make_view(self.lens(sources));
            self.documents.push(Document::new(stage, &self.file, view));
        }
    }

    /// Adds a note to the views that have been made of some stages.
    fn note(&mut self, is_meant: impl Fn(Stage) -> bool, note: &'static str) {
        for document in &mut self.documents {
            if is_meant(document.stage) {
                document.note(note);
            }
        }
    }

    /// Called when no function fits the request. That is a failure if it named one.
    fn refuse_function(&self, complaint: &str) -> Result {
        match &self.request.function {
            Some(name) => Err(Failure::misuse(format_args!(
                "function '{name}' {complaint}"
            ))),
            None => Ok(()),
        }
    }

    fn require_code(&self, sources: &Sources, module: &Module, complaint: &str) -> Result {
        if self.lens(sources).functions(module).next().is_none() {
            self.refuse_function(complaint)?;
        }
        Ok(())
    }

    fn offer_analyses(&mut self, sources: &Sources, module: &Module) {
        self.offer(Stage::Dag, sources, |lens| code::dags(lens, module));
        self.offer(Stage::Deps, sources, |lens| code::dependences(lens, module));
        self.offer(Stage::Cfg, sources, |lens| flow::cfg(lens, module));
        self.offer(Stage::Dominators, sources, |lens| {
            flow::dominators(lens, module)
        });
        self.offer(Stage::Postdominators, sources, |lens| {
            flow::postdominators(lens, module)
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
        self.offer(Stage::Lcm, sources, |lens| {
            flow::lazy_code_motion(lens, module)
        });
    }
}

impl Compilation<'_> {
    pub fn inspect(&mut self, views: &mut Inspection) -> Result {
        let most = limpide_native::regalloc::TextbookProblem::MAX_REGISTERS;
        if views.request.as_written && self.options.native.registers > Some(most) {
            return Err(Failure::misuse(format_args!(
                "--as-written takes at most {most} registers"
            )));
        }
        self.variable_names = VariableNames::Pinned;
        let translation = self.inspect_front(views)?;
        if let Some(module) = translation.written {
            views.require_code(&self.sources, &module, NOT_LOWERED)?;
            self.inspect_written(views, module)?;
        }
        if let Some(module) = translation.real {
            views.require_code(&self.sources, &module, NOT_LOWERED)?;
            self.inspect_optimized(views, module, &translation.records)?;
        }
        views.documents.sort_by_key(|document| document.stage);
        Ok(())
    }

    fn is_shown(&self, views: &Inspection, wanted: StageSubject) -> bool {
        views.wants_any(|stage| subject(stage, self.options, &views.request) == wanted)
    }

    fn inspect_written(&mut self, views: &mut Inspection, mut module: Module) -> Result {
        views.offer(Stage::Tac, &self.sources, |lens| {
            code::listing(lens, &module)
        });
        views.offer(Stage::Quads, &self.sources, |lens| {
            code::quads(lens, &module)
        });
        views.offer(Stage::Triples, &self.sources, |lens| {
            code::triples(lens, &module)
        });
        let as_written = views.request.as_written;
        if as_written {
            code::join_blocks(&mut module);
            let registers = self.options.native.registers;
            for (stage, subject) in COLOURINGS {
                views.offer(stage, &self.sources, |lens| {
                    machine::colouring_as_written(lens, &module, registers, subject)
                });
            }
        }
        if as_written || !self.options.has_passes() {
            views.offer_analyses(&self.sources, &module);
        }
        if views.wants(Stage::Ssa) {
            let mut watcher = SsaWatcher::new(views.lens(&self.sources), &module);
            if as_written {
                self.variable_names = VariableNames::AsWritten;
            }
            self.run_passes("ssa", &mut module, Some(&mut watcher))?;
            self.variable_names = VariableNames::Pinned;
            views.offer(Stage::Ssa, &self.sources, |lens| {
                watcher.view(lens, &module)
            });
        }
        Ok(())
    }

    fn inspect_optimized(
        &mut self,
        views: &mut Inspection,
        mut module: Module,
        records: &Records,
    ) -> Result {
        // The register allocator has remarks too.
        let needs_back_end = self.is_shown(views, StageSubject::BackEnd)
            || views.wants(Stage::Remarks) && self.has_passes();
        // Mini and three-address code are shown without what they need to run, until a back end takes them.
        let mut whole_program = None;
        if needs_back_end && self.source.language.is_small() {
            whole_program = Some(self.optimized_program(module.clone())?);
        }

        let is_about_passes = |stage| matches!(stage, Stage::Passes | Stage::Remarks);
        let chosen = views.lens(&self.sources).chosen(&module);
        let mut history = History::new(chosen, views.wants(Stage::Passes));
        if views.wants_any(is_about_passes) {
            self.optimize(&mut module, Some(&mut history as &mut dyn Observer))?;
        } else {
            self.optimize(&mut module, None)?;
            views.require_code(&self.sources, &module, NOT_KEPT)?;
        }
        if self.options.has_passes() {
            views.offer_analyses(&self.sources, &module);
        }
        views.offer(Stage::Passes, &self.sources, |lens| {
            history.view(lens, &module, |_, _| true)
        });
        views.offer(Stage::Ir, &self.sources, |lens| {
            code::listing(lens, &module)
        });

        let mut module = whole_program.unwrap_or(module);
        let mut spills = Vec::new();
        if needs_back_end {
            spills = self.inspect_back_end(views, &mut module, records)?;
        }
        views.offer(Stage::Remarks, &self.sources, |lens| {
            Remarks::new(lens, &module, &history, &spills)
        });
        if !self.has_passes() {
            views.note(
                is_about_passes,
                "At -O0 nothing is optimized: add -O2, or -fpasses=LIST.",
            );
        }
        Ok(())
    }

    /// An input that the user gave no value is 0.
    fn optimized_program(&mut self, mut module: Module) -> Result<Module> {
        if let Some(fragment) = &mut module.fragment {
            for input in &mut fragment.inputs {
                input.default = Some(0);
            }
        }
        let mut module = self.complete(module)?;
        self.optimize(&mut module, None)?;
        Ok(module)
    }
}
