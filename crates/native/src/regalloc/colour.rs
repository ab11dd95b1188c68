//! Colours the interference graph by *simplify* and *select*.
//!
//! With K colours, a node with fewer than K neighbours can be coloured whatever they get. So it
//! can be set aside, which lowers their degrees and may let them be set aside too.
//!
//! - **Simplify** removes such nodes one by one and pushes them on a stack. When every node that
//!   is left has K neighbours or more, it pushes the one with the least spill cost for its degree,
//!   as a *potential spill*.
//! - **Select** pops the nodes, and gives each a colour that none of its neighbours has. Only a
//!   potential spill can find none, and then it is an *actual spill*.
//!
//! Chaitin (1982) spills as soon as simplify is stuck. Putting that off until select is the
//! *optimistic colouring* of Briggs, Cooper and Torczon (1994). It pays when neighbours happen to
//! share a colour, as here with K = 2:
//!
//! ```text
//! a --- b     simplify                               select
//! |     |     push a: 2 neighbours, potential spill  pop c: red
//! d --- c     push b: 1 neighbour left               pop d: blue
//!             push d: 1 neighbour left               pop b: blue
//!             push c: none left                      pop a: red, as both neighbours are blue
//! ```
//!
//! # Register hints
//!
//! Any free colour is correct, but some are better (*biased colouring*, in the same paper). A copy
//! costs nothing if its two sides have one colour. So a web that is waiting on the stack keeps a
//! [`RegisterHint`]: the colour that would save it most. Select scores each free colour by the copies that
//! it saves, less the hints of waiting neighbours that it would spoil.
//!
//! # Calls
//!
//! A web that is live across a call is best in a callee-saved register. Those are few, and each
//! costs a save and a restore. So the colouring runs twice:
//!
//! 1. Only the webs that are live across calls are coloured, with only the callee-saved registers.
//!    What a web wins here is just a hint, as it may yet lose to the values of a hot loop.
//! 2. All webs are coloured, with all registers.
//!
//! The result is each web's [`Web::colour`]. The time is linear in the edges, but for a heap of
//! the potential spills.

use super::RegisterFile;
use super::events::{AllocationEvent, EventLog, SpillCause};
use super::graph::InterferenceGraph;
use super::webs::{Web, Webs};
use crate::machine::MachineBody;
use crate::reg::{Reg, RegSet};
use index_vec::IndexVec;
use limpide_analysis::refill;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// What saving and restoring a callee-saved register costs, if a load costs 1.
const SAVE_COST: f32 = 1.5;
/// A caller-saved register must save this share of a web's spill cost to be worth having.
const MIN_CALLER_SAVED_GAIN: f32 = 0.1;
/// How much a neighbour's hint counts against a colour. It is below 1 since the neighbour may not
/// get that colour anyway.
const NEIGHBOUR_HINT_WEIGHT: f32 = 0.9;
/// How much a copy counts if its other side has as yet only a hint.
const PARTNER_HINT_WEIGHT: f32 = 0.5;
/// Favours the callee-saved register that the first round chose for a web, which leaves the other
/// webs the ones that it chose for them.
const FIRST_ROUND_BONUS: f32 = 1.05;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Round {
    /// The webs that are live across calls, with the callee-saved registers.
    CalleeSaved,
    /// Every web, with every register.
    All,
}

/// How simplify compares the potential spills.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum SpillMeasure {
    #[default]
    Weighted,
    /// Chaitin's, just as the books give it.
    Textbook,
}

impl SpillMeasure {
    #[inline]
    pub fn cost(self, web: &Web) -> f32 {
        match self {
            SpillMeasure::Weighted => web.weighted_spill_cost(),
            SpillMeasure::Textbook => web.spill_cost(),
        }
    }

    /// A good web to spill costs little, and makes room for many neighbours.
    #[inline]
    fn priority(self, cost: f32, degree: u32) -> f32 {
        match self {
            // A web that is forbidden every register may be a candidate without any neighbour.
            SpillMeasure::Weighted => cost / (degree + 1) as f32,
            SpillMeasure::Textbook => cost / degree as f32,
        }
    }
}

/// The colour that a web would gain most by having.
#[derive(Clone, Copy)]
struct RegisterHint {
    colour: Reg,
    gain: f32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum NodeState {
    /// It takes no part in this round, or select has dealt with it.
    #[default]
    Inactive,
    /// It waits for simplify.
    InGraph,
    /// It waits for select.
    OnStack,
}

/// What the colouring keeps for each web.
#[derive(Clone, Copy, Default)]
struct WebNode {
    state: NodeState,
    /// How many of its neighbours are still in the graph.
    degree: u32,
    /// Its K: how many colours it could take if it had no neighbours.
    colour_count: u32,
    hint: Option<RegisterHint>,
    /// The same as its [`Web::colour`], but at hand for the loop over a web's neighbours.
    colour: Option<Reg>,
}

impl WebNode {
    /// Its hint, if it has yet to choose a colour.
    fn pending_hint(&self) -> Option<RegisterHint> {
        self.hint.filter(|_| self.state == NodeState::OnStack)
    }
}

/// An entry in the heap of potential spills, which are ordered by `priority`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SpillCandidate {
    /// Its spill cost over its degree, as the bits of a float. Floats that are not negative are
    /// ordered like their bits.
    priority: u32,
    web: Reg,
}

/// What stays fixed during a round.
struct ColouringProblem<'a> {
    graph: &'a InterferenceGraph,
    registers: RegisterFile,
    round: Round,
    measure: SpillMeasure,
    /// What the first use of a callee-saved register costs this function.
    save_cost: f32,
}

impl ColouringProblem<'_> {
    fn includes(&self, web: &Web) -> bool {
        let needs_colour = web.references > 0 && !web.is_spilled;
        match self.round {
            Round::CalleeSaved => needs_colour && web.reload_cost > 0.0,
            Round::All => needs_colour,
        }
    }

    /// The colours that a web could take if it had no neighbours.
    fn colours_for(&self, web: &Web) -> RegSet {
        let of_its_class = self.registers.colours.intersection(web.class_registers());
        let allowed = of_its_class.without(web.forbidden);
        match self.round {
            Round::CalleeSaved => allowed.intersection(self.registers.callee_saved),
            Round::All => allowed,
        }
    }

    /// What it costs if a web gets no colour in this round.
    fn spill_cost(&self, web: &Web) -> f32 {
        match self.round {
            Round::CalleeSaved => web.caller_save_cost(),
            Round::All => self.measure.cost(web),
        }
    }
}

#[derive(Default)]
pub(super) struct Colourer {
    pub measure: SpillMeasure,
    nodes: IndexVec<Reg, WebNode>,
    /// The webs that take part in this round.
    members: Vec<Reg>,
    /// A queue of the webs that have fewer neighbours than colours.
    low_degree: Vec<Reg>,
    /// The other webs, the best to spill first.
    high_degree: BinaryHeap<Reverse<SpillCandidate>>,
    /// How many of those still have a high degree, and are in the graph.
    high_degree_count: usize,
    stack: Vec<Reg>,
    /// Registers that are in use already. If one is callee-saved, using it again costs nothing.
    used: RegSet,
}

impl Colourer {
    pub fn run(
        &mut self,
        body: &MachineBody,
        graph: &InterferenceGraph,
        registers: RegisterFile,
        webs: &mut Webs,
        log: &mut EventLog,
    ) {
        refill(&mut self.nodes, webs.all.len(), WebNode::default());
        self.used = RegSet::EMPTY;
        let mut problem = ColouringProblem {
            graph,
            registers,
            round: Round::CalleeSaved,
            measure: self.measure,
            save_cost: SAVE_COST * body.prologue_frequency,
        };
        // Only the outcome of the first round is logged, not its steps.
        let mut no_log = EventLog::default();
        self.gather_members(&problem, webs);
        self.simplify(&problem, webs, &mut no_log);
        self.select(&problem, webs, &mut no_log);
        self.turn_colours_into_hints(&problem, webs, log);

        problem.round = Round::All;
        self.gather_members(&problem, webs);
        self.hint_physical_registers(graph, webs);
        self.simplify(&problem, webs, log);
        self.select(&problem, webs, log);
    }

    fn gather_members(&mut self, problem: &ColouringProblem, webs: &Webs) {
        self.members.clear();
        for (web, data) in webs.virtuals() {
            if problem.includes(data) {
                self.members.push(web);
                self.nodes[web].state = NodeState::InGraph;
            }
        }
    }

    /// Moves every web from the graph to the stack.
    fn simplify(&mut self, problem: &ColouringProblem, webs: &Webs, log: &mut EventLog) {
        self.sort_by_degree(problem, webs);
        self.high_degree_count = self.high_degree.len();
        // First in, first out. So the webs that had most neighbours are pushed last, and choose
        // their colours first.
        let mut queue_front = 0;
        while self.stack.len() < self.members.len() {
            if let Some(&web) = self.low_degree.get(queue_front) {
                queue_front += 1;
                let degree = self.nodes[web].degree;
                log.record(|| AllocationEvent::Simplify { web, degree });
                self.push_on_stack(problem.graph, web, log);
            } else {
                let web = self.choose_potential_spill(problem, webs);
                self.high_degree_count -= 1;
                log.record(|| AllocationEvent::Optimistic {
                    web,
                    degree: self.nodes[web].degree,
                    cost: problem.spill_cost(&webs.all[web]),
                });
                self.push_on_stack(problem.graph, web, log);
            }
        }
    }

    /// Finds each web's degree, and puts it in `low_degree` or `high_degree`.
    fn sort_by_degree(&mut self, problem: &ColouringProblem, webs: &Webs) {
        self.low_degree.clear();
        self.high_degree.clear();
        match problem.round {
            Round::CalleeSaved => self.count_neighbours_in_graph(problem.graph),
            Round::All => self.discount_spilled_neighbours(problem, webs),
        }
        for &web in &self.members {
            let degree = self.nodes[web].degree as usize;
            let colour_count = problem.colours_for(&webs.all[web]).len();
            self.nodes[web].colour_count = colour_count as u32;
            if degree < colour_count {
                self.low_degree.push(web);
            } else {
                let candidate = self.spill_candidate(problem, webs, web);
                self.high_degree.push(Reverse(candidate));
            }
        }
    }

    fn count_neighbours_in_graph(&mut self, graph: &InterferenceGraph) {
        for &web in &self.members {
            let is_in_graph = |&&other: &&Reg| self.nodes[other].state == NodeState::InGraph;
            self.nodes[web].degree =
                graph.neighbours[web].iter().filter(is_in_graph).count() as u32;
        }
    }

    /// Finds the same degrees more quickly, where nearly all webs are in the graph.
    fn discount_spilled_neighbours(&mut self, problem: &ColouringProblem, webs: &Webs) {
        let neighbours = &problem.graph.neighbours;
        for &web in &self.members {
            self.nodes[web].degree = neighbours[web].len() as u32;
        }
        for (web, data) in webs.virtuals() {
            if problem.includes(data) {
                continue;
            }
            for &neighbour in &neighbours[web] {
                let node = &mut self.nodes[neighbour];
                if node.state == NodeState::InGraph {
                    node.degree -= 1;
                }
            }
        }
    }

    fn spill_candidate(&self, problem: &ColouringProblem, webs: &Webs, web: Reg) -> SpillCandidate {
        let cost = problem.spill_cost(&webs.all[web]);
        let priority = problem.measure.priority(cost, self.nodes[web].degree);
        SpillCandidate {
            priority: priority.to_bits(),
            web,
        }
    }

    /// The web in the graph that is best to spill.
    ///
    /// The heap is not updated as degrees fall. That only raises priorities, so it is enough to
    /// correct an entry when it comes to the top.
    fn choose_potential_spill(&mut self, problem: &ColouringProblem, webs: &Webs) -> Reg {
        while let Some(Reverse(listed)) = self.high_degree.pop() {
            if self.nodes[listed.web].state != NodeState::InGraph {
                continue;
            }
            let current = self.spill_candidate(problem, webs, listed.web);
            if current.priority <= listed.priority {
                return listed.web;
            }
            self.high_degree.push(Reverse(current));
        }
        unreachable!("a web in the graph has either a low degree or a high one")
    }

    /// Removes a web from the graph, which lowers the degrees of its neighbours.
    #[inline]
    fn push_on_stack(&mut self, graph: &InterferenceGraph, web: Reg, log: &EventLog) {
        self.nodes[web].state = NodeState::OnStack;
        self.stack.push(web);
        if self.high_degree_count == 0 && !log.is_recording() {
            // Every web is queued already, so the degrees no longer matter.
            return;
        }
        for &neighbour in &graph.neighbours[web] {
            let node = &mut self.nodes[neighbour];
            if node.state == NodeState::InGraph {
                node.degree -= 1;
                let has_just_become_low = node.degree + 1 == node.colour_count;
                if has_just_become_low {
                    self.low_degree.push(neighbour);
                    self.high_degree_count -= 1;
                }
            }
        }
    }

    /// Empties the stack, and colours each web that has a colour left.
    fn select(&mut self, problem: &ColouringProblem, webs: &mut Webs, log: &mut EventLog) {
        while let Some(web) = self.stack.pop() {
            self.nodes[web].state = NodeState::Inactive;
            let Some(colour) = self.best_free_colour(problem, webs, web) else {
                let cause = SpillCause::NoColour;
                log.record(|| AllocationEvent::Spill { web, cause });
                continue;
            };
            log.record(|| AllocationEvent::Select { web, colour });
            webs.all[web].colour = Some(colour);
            self.nodes[web].colour = Some(colour);
            if problem.round == Round::All {
                self.used.insert(colour);
            }
            // The webs that are copied to or from this one would now like the same colour.
            for affinity in &problem.graph.affinities[web] {
                if self.nodes[affinity.partner].state == NodeState::OnStack {
                    let gain = affinity.gain;
                    self.offer_hint(webs, affinity.partner, RegisterHint { colour, gain });
                }
            }
        }
    }

    /// Of the colours that no neighbour has, the one with the best score.
    fn best_free_colour(&self, problem: &ColouringProblem, webs: &Webs, web: Reg) -> Option<Reg> {
        let mut free = problem.colours_for(&webs.all[web]);
        let mut scores = ColourScores::default();
        for &neighbour in &problem.graph.neighbours[web] {
            let node = &self.nodes[neighbour];
            if let Some(colour) = node.colour {
                free.remove(colour);
            } else if let Some(hint) = node.pending_hint() {
                scores.add(hint.colour, -NEIGHBOUR_HINT_WEIGHT * hint.gain);
            }
        }
        self.score_copies(problem, webs, web, &mut scores);
        if problem.round == Round::All {
            let data = &webs.all[web];
            let callee_saved = problem.registers.callee_saved;
            let is_neutral_free = !free.without(scores.scored).without(callee_saved).is_empty();
            if data.reload_cost == 0.0 && is_neutral_free {
                // A callee-saved register can then win only by saving a copy.
                free = free.without(callee_saved.without(scores.scored));
            }
            self.score_callee_saved(problem, webs, web, free, &mut scores);
        }
        scores.best_of(free)
    }

    /// Credits each colour with the copies that it would make needless.
    fn score_copies(
        &self,
        problem: &ColouringProblem,
        webs: &Webs,
        web: Reg,
        scores: &mut ColourScores,
    ) {
        for affinity in &problem.graph.affinities[web] {
            let partner = affinity.partner;
            if !partner.is_virtual() {
                scores.add(partner, affinity.gain);
            } else if let Some(colour) = webs.all[partner].colour {
                scores.add(colour, affinity.gain);
            } else if let Some(hint) = self.nodes[partner].pending_hint() {
                let gain = affinity.gain.min(hint.gain);
                scores.add(hint.colour, PARTNER_HINT_WEIGHT * gain);
            }
        }
    }

    /// A callee-saved register spares the web its stores and reloads around calls. But unless it
    /// is in use already, the prologue must save it.
    fn score_callee_saved(
        &self,
        problem: &ColouringProblem,
        webs: &Webs,
        web: Reg,
        free: RegSet,
        scores: &mut ColourScores,
    ) {
        let hinted = self.nodes[web].hint.map(|hint| hint.colour);
        let caller_save_cost = webs.all[web].caller_save_cost();
        for colour in free.intersection(problem.registers.callee_saved).iter() {
            let mut score = caller_save_cost;
            if hinted == Some(colour) {
                score *= FIRST_ROUND_BONUS;
            }
            if !self.used.contains(colour) {
                score -= problem.save_cost;
            }
            // A tie goes to a caller-saved register.
            scores.add(colour, score - f32::EPSILON);
        }
    }

    /// Ends the first round. A colour becomes a hint, if the webs that won it gain enough between
    /// them to pay for saving the register.
    fn turn_colours_into_hints(
        &mut self,
        problem: &ColouringProblem,
        webs: &mut Webs,
        log: &mut EventLog,
    ) {
        let mut total_gain = [0.0; Reg::PHYSICAL];
        for &web in &self.members {
            if let Some(colour) = webs.all[web].colour {
                total_gain[colour.index()] += webs.all[web].caller_save_cost();
            }
        }
        for &web in &self.members {
            let data = &mut webs.all[web];
            let gain = data.caller_save_cost();
            let won = data.colour.take();
            self.nodes[web].hint = None;
            self.nodes[web].colour = None;
            if let Some(colour) = won
                && total_gain[colour.index()] >= problem.save_cost
            {
                self.nodes[web].hint = Some(RegisterHint { colour, gain });
                self.used.insert(colour);
                log.record(|| AllocationEvent::Reserve { web, colour });
            } else if data.caller_save_cost() >= (1.0 - MIN_CALLER_SAVED_GAIN) * data.spill_cost() {
                // Calls would keep it out of any other register nearly all the time.
                data.is_spilled = true;
                let cause = SpillCause::Calls;
                log.record(|| AllocationEvent::Spill { web, cause });
            }
        }
    }

    /// A web that is copied to or from a physical register, as an argument is, would like that one.
    fn hint_physical_registers(&mut self, graph: &InterferenceGraph, webs: &Webs) {
        for index in 0..self.members.len() {
            let web = self.members[index];
            for affinity in &graph.affinities[web] {
                if !affinity.partner.is_virtual() {
                    let hint = RegisterHint {
                        colour: affinity.partner,
                        gain: affinity.gain,
                    };
                    self.offer_hint(webs, web, hint);
                }
            }
        }
    }

    /// A web keeps the best of the hints that it can follow.
    fn offer_hint(&mut self, webs: &Webs, web: Reg, hint: RegisterHint) {
        let node = &mut self.nodes[web];
        let best_gain = node.hint.map_or(0.0, |best| best.gain);
        if hint.gain > best_gain && !webs.all[web].forbidden.contains(hint.colour) {
            node.hint = Some(hint);
        }
    }
}

/// What one web would gain by each register of its class.
#[derive(Default)]
struct ColourScores {
    by_number: [f32; 32],
    /// The others are all at zero.
    scored: RegSet,
}

impl ColourScores {
    fn add(&mut self, colour: Reg, gain: f32) {
        self.by_number[usize::from(colour.number())] += gain;
        self.scored.insert(colour);
    }

    fn of(&self, colour: Reg) -> f32 {
        self.by_number[usize::from(colour.number())]
    }

    /// A tie goes to the register with the lowest number.
    fn best_of(&self, colours: RegSet) -> Option<Reg> {
        let mut contenders = colours.intersection(self.scored);
        if let Some(neutral) = colours.without(self.scored).first() {
            contenders.insert(neutral);
        }
        let mut best = contenders.first()?;
        for colour in contenders.iter() {
            if self.of(colour) > self.of(best) {
                best = colour;
            }
        }
        Some(best)
    }
}
