//! Three ways to evaluate the attributes of a finished tree. They differ only in the order in which they run its tasks.

use super::plan::{Instruction, Plans};
use super::{Attributes, Evaluation, Instance};
use crate::digraph::{cycles, postorder};
use crate::parse::ParserInput;
use crate::{Grammar, NodeId, Outcome, Tree, error};
use index_vec::{IndexVec, index_vec};
use limpide_source::{Diagnostic, Loc, Stage};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evaluator {
    /// In a topological order of the tree's dependency graph.
    Dependency,
    /// Pass after pass over the tree, until one changes nothing.
    FixedPoint,
    /// By plans made from the rules, with no graph of the tree.
    Static,
}

#[derive(Clone, Copy, Debug)]
pub struct Strategy {
    pub evaluator: Evaluator,
    /// A tree with a cycle is iterated to a fixed point, not refused.
    pub iterates_cycles: bool,
    pub most_rounds: usize,
}

impl<'a> Evaluation<'a> {
    /// The tasks of a tree, none of which has run.
    pub fn of_tree(
        grammar: &'a Grammar,
        attributes: &'a Attributes,
        input: &'a ParserInput<'a>,
        tree: &Tree,
    ) -> Self {
        let mut this = Evaluation::new(grammar, attributes, input);
        for visit in tree.walk() {
            this.add_tasks(tree, visit.node, visit.position);
        }
        this
    }

    pub fn evaluate(&mut self, tree: &Tree, strategy: Strategy) -> Outcome<()> {
        if strategy.evaluator == Evaluator::Static {
            return self.follow_plans(tree);
        }
        let definers: FxHashMap<_, _> = self
            .tasks
            .iter()
            .zip(0..)
            .filter_map(|(it, n)| Some((it.target?, n)))
            .collect();
        let needs = |reads: &[Instance]| {
            reads
                .iter()
                .filter_map(|read| definers.get(read).copied())
                .collect()
        };
        let needs: Vec<Vec<usize>> = self.tasks.iter().map(|task| needs(&task.reads)).collect();
        match cycles(&needs).first() {
            Some(cycle) if !strategy.iterates_cycles => Err(self
                .cycle_error(tree, cycle)
                .help("--cycles iterate looks for a fixed point")
                .into()),
            Some(cycle) => {
                self.repeat(tree, strategy.most_rounds, |_, _| true)?;
                let stuck = cycles(&needs)
                    .into_iter()
                    .find(|it| it.iter().any(|&task| !self.tasks[task].is_done));
                if self.tasks.iter().all(|task| task.is_done) {
                    return Ok(());
                }
                let advice = "to iterate, the cycle needs a first value: write 'A.x ?? 0'";
                Err(self
                    .cycle_error(tree, stuck.as_ref().unwrap_or(cycle))
                    .help(advice)
                    .into())
            }
            None if strategy.evaluator == Evaluator::FixedPoint => {
                self.repeat(tree, strategy.most_rounds, |this, task| {
                    !this.tasks[task].is_done
                        && needs[task].iter().all(|&it| this.tasks[it].is_done)
                })
            }
            None => postorder(&needs, 0..needs.len())
                .into_iter()
                .try_for_each(|task| self.run(tree, task).map(drop)),
        }
    }

    fn cycle_error(&self, tree: &Tree, cycle: &[usize]) -> Box<Diagnostic> {
        const MOST_NAMED: usize = 12;
        let targets = cycle
            .iter()
            .chain(&cycle[..1])
            .filter_map(|&task| self.tasks[task].target);
        let mut names: Vec<_> = targets.map(|instance| self.name(tree, instance)).collect();
        if names.len() > MOST_NAMED {
            names.splice(MOST_NAMED - 2..names.len() - 1, ["…".to_owned()]);
        }
        self.error(
            tree,
            cycle[0],
            &format!("the attributes form a cycle: {}", names.join(" needs ")),
        )
    }

    fn repeat(
        &mut self,
        tree: &Tree,
        most_rounds: usize,
        is_due: impl Fn(&Self, usize) -> bool,
    ) -> Outcome<()> {
        for round in 1..=most_rounds {
            let mut changed = false;
            self.budget.spend(self.tasks.len())?;
            for task in 0..self.tasks.len() {
                changed |= is_due(self, task) && self.run(tree, task)?;
            }
            if !changed {
                self.rounds = Some(round);
                return Ok(());
            }
        }
        let message = format!("the attributes reach no fixed point in {most_rounds} rounds");
        Err(error(Stage::Semantic, Loc::NONE, message)
            .help("--rounds raises the bound")
            .into())
    }

    fn follow_plans(&mut self, tree: &Tree) -> Outcome<()> {
        let Some(Plans(plans)) = Plans::new(self.grammar, self.attributes)? else {
            let message = "there is no static order: the attributes are not strongly non-circular";
            return Err(error(Stage::Semantic, Loc::NONE, message)
                .help("use --evaluator dependency")
                .into());
        };
        // A rule's equations are sorted by position, so the walk met each node's in their order.
        let mut tasks_of: IndexVec<NodeId, Vec<usize>> = index_vec![Vec::new(); tree.nodes.len()];
        for (index, task) in self.tasks.iter().enumerate() {
            tasks_of[task.node].push(index);
        }
        let plans_of = |node: NodeId| tree.nodes[node].rule.map_or(&[][..], |rule| &plans[rule]);
        // From the top down, each node has all its inherited attributes when its turn comes.
        for visit in tree.walk().filter(|visit| visit.position == 0) {
            let mut visits = Vec::from_iter(
                plans_of(visit.node)
                    .last()
                    .map(|plan| (visit.node, plan.iter())),
            );
            while let Some((node, plan)) = visits.last_mut() {
                match plan.next() {
                    None => _ = visits.pop(),
                    Some(&Instruction::Run(equation))
                        if self.tasks[tasks_of[*node][equation]].is_done => {}
                    Some(&Instruction::Run(equation)) => {
                        _ = self.run(tree, tasks_of[*node][equation])?
                    }
                    Some(Instruction::Visit(it)) => {
                        let child = tree.nodes[*node].children[it.place - 1];
                        if self
                            .value(
                                tree,
                                Instance {
                                    node: child,
                                    attribute: it.attribute,
                                },
                            )
                            .is_none()
                        {
                            visits.push((child, plans_of(child)[it.attribute].iter()));
                        }
                    }
                }
            }
        }
        Ok(())
    }
}
