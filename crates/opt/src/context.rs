//! What a function pass works with: the rest of the module, the analyses of control flow, and the observer.

use crate::inline::Callees;
use crate::{Level, Notes, OptimizerOptions, SsaStep};
use limpide_analysis::{Cfg, Dominators, Frequencies, Heat, Loops, effects_of};
use limpide_ir::{
    Attributes, Block, Effects, Function, GlobalId, Inst, Module, RemarkKind, Settings, Type,
};
use limpide_source::Loc;
use std::sync::Arc;

/// An analysis that is computed when first asked for, in the memory of an earlier result.
#[derive(Default)]
struct Cached<T> {
    value: Arc<T>,
    /// Takes over while a pass still holds the last result.
    spare: Arc<T>,
    is_fresh: bool,
}

impl<T: Default> Cached<T> {
    fn get(&mut self, compute: impl FnOnce(&mut T)) -> Arc<T> {
        if !self.is_fresh {
            self.is_fresh = true;
            let is_held = |result: &Arc<T>| Arc::strong_count(result) > 1;
            if is_held(&self.value) {
                std::mem::swap(&mut self.value, &mut self.spare);
            }
            if is_held(&self.value) {
                self.value = Arc::default();
            }
            compute(Arc::get_mut(&mut self.value).expect("no pass holds it"));
        }
        self.value.clone()
    }
}

/// One thread's analyses, kept from pass to pass until the control flow changes.
#[derive(Default)]
pub(crate) struct Analyses {
    cfg: Cached<Cfg>,
    dominators: Cached<Dominators>,
    loops: Cached<Loops>,
    frequencies: Cached<Frequencies>,
}

impl Analyses {
    pub fn forget(&mut self) {
        self.cfg.is_fresh = false;
        self.dominators.is_fresh = false;
        self.loops.is_fresh = false;
        self.frequencies.is_fresh = false;
    }

    /// Follows the removal of unreachable blocks. Dominators and loops stay valid, since they ignore
    /// such blocks.
    pub fn drop_unreachable(&mut self) {
        Arc::make_mut(&mut self.cfg.value).drop_unreachable();
        self.frequencies.is_fresh = false;
    }

    /// Whether a pass has changed an edge without saying so.
    pub fn are_stale(&self, func: &Function) -> bool {
        if !self.cfg.is_fresh {
            return false;
        }
        let kept = &self.cfg.value;
        let actual = Cfg::new(func);
        let differs = |block| kept.successors(block) != actual.successors(block);
        kept.block_bound() != actual.block_bound() || func.blocks.indices().any(differs)
    }
}

/// What a profile says of each block. Without a profile, nothing is computed for it.
pub struct HeatMap(Option<Arc<Frequencies>>);

impl HeatMap {
    #[inline]
    pub fn of(&self, block: Block) -> Heat {
        self.0.as_ref().map_or(Heat::Unknown, |it| it.heat(block))
    }

    /// The iterations that a loop had in training, on average.
    pub fn trip_count(&self, header: Block) -> Option<f32> {
        self.0.as_ref().map(|it| it.trip_count(header))
    }
}

/// What a function pass gets besides the function.
pub struct Context<'a> {
    pub module: &'a Module,
    pub options: &'a OptimizerOptions,
    /// Those of the function that the pass works on.
    pub settings: Settings,
    pub(crate) callees: &'a Callees,
    pub(crate) analyses: &'a mut Analyses,
    pub(crate) notes: Notes<'a>,
    pub(crate) function: GlobalId,
    /// Attributes that the function gains when its passes are over.
    pub(crate) learned: Attributes,
    /// The longest chain of calls that has been inlined into the function.
    pub(crate) inlined_depth: u32,
}

impl Context<'_> {
    /// Each analysis is a snapshot: it stays readable while the pass edits the function.
    pub fn cfg(&mut self, func: &Function) -> Arc<Cfg> {
        self.analyses.cfg.get(|cfg| cfg.compute(func))
    }

    pub fn dominators(&mut self, func: &Function) -> Arc<Dominators> {
        let cfg = self.cfg(func);
        self.analyses
            .dominators
            .get(|dominators| dominators.compute(&cfg))
    }

    pub fn loops(&mut self, func: &Function) -> Arc<Loops> {
        let cfg = self.cfg(func);
        let dominators = self.dominators(func);
        self.analyses
            .loops
            .get(|loops| loops.compute(&cfg, &dominators))
    }

    pub fn frequencies(&mut self, func: &Function) -> Arc<Frequencies> {
        let cfg = self.cfg(func);
        let loops = self.loops(func);
        self.analyses
            .frequencies
            .get(|frequencies| frequencies.compute(func, self.module, &cfg, &loops))
    }

    pub fn heat_map(&mut self, func: &Function) -> HeatMap {
        HeatMap(func.profile.map(|_| self.frequencies(func)))
    }

    /// A pass must call this after it adds, removes or redirects a block or an edge.
    pub fn flow_changed(&mut self) {
        self.analyses.forget();
    }

    pub fn pointer(&self) -> Type {
        self.module.target.pointer()
    }

    /// What an instruction of the function does.
    #[inline]
    pub fn effects(&self, inst: &Inst) -> Effects {
        effects_of(inst, self.module, self.settings.float)
    }

    pub fn prefers_size(&self) -> bool {
        self.settings.level == Level::Os
            || self.module.globals[self.function].has(Attributes::COLD | Attributes::NEVER_RUN)
    }

    /// Says what was done at a source position, and why.
    #[inline]
    pub fn done(&mut self, at: Loc, message: impl FnOnce() -> String) {
        self.notes
            .remark(self.function, RemarkKind::Done, at, message);
    }

    /// Says what was left undone, and why.
    #[inline]
    pub fn missed(&mut self, at: Loc, message: impl FnOnce() -> String) {
        self.notes
            .remark(self.function, RemarkKind::Missed, at, message);
    }

    /// Names a rewrite that is too small for a remark.
    #[inline]
    pub fn rule(&mut self, rule: &'static str, at: Loc) {
        if let Some(observer) = &mut self.notes.observer {
            observer.rule(self.function, rule, at);
        }
    }

    #[inline]
    pub(crate) fn ssa_step(&mut self, step: SsaStep, func: &Function) {
        if let Some(observer) = &mut self.notes.observer {
            observer.ssa_step(step, func, self.module);
        }
    }
}
