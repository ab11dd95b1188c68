//! Simplify and select, optimistically as in Briggs, with colours biased by copies.
//!
//! It runs twice. The webs that live across calls first compete among themselves for the few callee-saved registers.
//! What they win is only a wish, because they may yet lose to the values of a hot loop when the whole graph is
//! coloured. Linear in the edges, but for a heap of the webs that have too many neighbours.

use super::Palette;
use super::graph::Graph;
use super::trace::{Event, SpillCause, Trace};
use super::webs::{Web, Webs};
use crate::machine::Body;
use crate::reg::{Reg, RegSet};
use index_vec::IndexVec;
use limpide_analysis::refill;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// What saving and restoring a callee-saved register costs, against a load.
const SAVE_COST: f32 = 1.5;
/// A caller-saved register is not worth holding if it saves less than this share of a web's accesses to memory.
const LEAST_GAIN: f32 = 0.1;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Round {
    CalleeSaved,
    All,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Absent,
    InGraph,
    OnStack,
}

#[derive(Clone, Copy)]
struct Node {
    state: State,
    degree: u32,
    /// How many colours it can take.
    choices: u32,
    /// The register that it would gain most by having, and how much. Its neighbours avoid that one.
    wish: Option<Reg>,
    gain: f32,
}

#[derive(Default)]
pub(super) struct Colourer {
    nodes: IndexVec<Reg, Node>,
    members: Vec<Reg>,
    easy: Vec<Reg>,
    /// By cost for each neighbour, which only rises, so an entry may be too low but never too high.
    hard: BinaryHeap<Reverse<(u32, Reg)>>,
    stack: Vec<Reg>,
    /// The callee-saved registers that the prologue will save in any case.
    paid_for: RegSet,
}

struct Problem<'a> {
    graph: &'a Graph,
    palette: Palette,
    round: Round,
    save_cost: f32,
}

impl Problem<'_> {
    fn colours_of(&self, web: &Web) -> RegSet {
        let colours = self
            .palette
            .colours
            .intersection(web.class())
            .without(web.conflicts);
        if self.round == Round::All {
            colours
        } else {
            colours.intersection(self.palette.callee_saved)
        }
    }

    /// What a web loses if it gets no colour in this round.
    fn stake(&self, web: &Web) -> f32 {
        if self.round == Round::All {
            web.reluctance()
        } else {
            web.call_cost()
        }
    }
}

impl Colourer {
    pub fn run(
        &mut self,
        body: &Body,
        graph: &Graph,
        palette: Palette,
        webs: &mut Webs,
        trace: &mut Trace,
    ) {
        let absent = Node {
            state: State::Absent,
            degree: 0,
            choices: 0,
            wish: None,
            gain: 0.0,
        };
        refill(&mut self.nodes, webs.all.len(), absent);
        let save_cost = SAVE_COST * body.prologue_frequency;
        let mut problem = Problem {
            graph,
            palette,
            round: Round::CalleeSaved,
            save_cost,
        };
        self.paid_for = RegSet::EMPTY;
        self.gather(webs, |web| web.reloads > 0.0);
        self.colour(&problem, webs, &mut Trace::default());
        self.keep_worthwhile(save_cost, webs, trace);

        problem.round = Round::All;
        self.gather(webs, |_| true);
        for index in 0..self.members.len() {
            let web = self.members[index];
            for affinity in graph.affinities[web]
                .iter()
                .filter(|affinity| !affinity.other.is_virtual())
            {
                self.tempt(web, affinity.other, affinity.gain, webs);
            }
        }
        self.colour(&problem, webs, trace);
    }

    fn gather(&mut self, webs: &Webs, takes_part: impl Fn(&Web) -> bool) {
        let virtuals = webs.all.iter_enumerated().skip(Reg::PHYSICAL);
        self.members.clear();
        self.members.extend(
            virtuals
                .filter(|(_, web)| web.mentions > 0 && !web.is_spilled && takes_part(web))
                .map(|(reg, _)| reg),
        );
    }

    /// Turns the first round's colours into wishes, where they pay for saving the register.
    fn keep_worthwhile(&mut self, save_cost: f32, webs: &mut Webs, trace: &mut Trace) {
        let mut gains = [0.0; Reg::PHYSICAL];
        for web in self.members.iter().map(|&reg| &webs.all[reg]) {
            if let Some(colour) = web.colour {
                gains[colour.index()] += web.call_cost();
            }
        }
        for &reg in &self.members {
            let web = &mut webs.all[reg];
            let wish = web
                .colour
                .take()
                .filter(|colour| gains[colour.index()] >= save_cost);
            (self.nodes[reg].wish, self.nodes[reg].gain) =
                (wish, wish.map_or(0.0, |_| web.call_cost()));
            if let Some(colour) = wish {
                self.paid_for.insert(colour);
                trace.record(|| Event::Reserve { web: reg, colour });
            } else if web.call_cost() >= (1.0 - LEAST_GAIN) * web.spill_cost() {
                web.is_spilled = true;
                trace.record(|| Event::Spill {
                    web: reg,
                    cause: SpillCause::Calls,
                });
            }
        }
    }

    fn tempt(&mut self, web: Reg, colour: Reg, gain: f32, webs: &Webs) {
        let node = &mut self.nodes[web];
        if gain > node.gain && !webs.all[web].conflicts.contains(colour) {
            (node.wish, node.gain) = (Some(colour), gain);
        }
    }

    fn colour(&mut self, problem: &Problem, webs: &mut Webs, trace: &mut Trace) {
        self.simplify(problem, webs, trace);
        while let Some(web) = self.stack.pop() {
            self.nodes[web].state = State::Absent;
            let Some(colour) = self.select(problem, web, webs) else {
                trace.record(|| Event::Spill {
                    web,
                    cause: SpillCause::NoColour,
                });
                continue;
            };
            trace.record(|| Event::Select { web, colour });
            webs.all[web].colour = Some(colour);
            if problem.round == Round::All {
                self.paid_for.insert(colour);
            }
            for affinity in &problem.graph.affinities[web] {
                if self.nodes[affinity.other].state == State::OnStack {
                    self.tempt(affinity.other, colour, affinity.gain, webs);
                }
            }
        }
    }

    /// Empties the graph onto the stack: a web with fewer neighbours than colours if there is one, and otherwise the
    /// one that is cheapest to lose.
    fn simplify(&mut self, problem: &Problem, webs: &Webs, trace: &mut Trace) {
        let Colourer {
            nodes,
            members,
            easy,
            hard,
            stack,
            ..
        } = self;
        let neighbours = &problem.graph.neighbours;
        let price = |web: Reg, node: &Node| {
            (problem.stake(&webs.all[web]) / (node.degree + 1) as f32).to_bits()
        };
        members
            .iter()
            .for_each(|&web| nodes[web].state = State::InGraph);
        for &web in members.iter() {
            nodes[web].degree = neighbours[web]
                .iter()
                .filter(|&&n| nodes[n].state == State::InGraph)
                .count() as u32;
            nodes[web].choices = problem.colours_of(&webs.all[web]).len() as u32;
            if nodes[web].degree < nodes[web].choices {
                easy.push(web);
            } else {
                hard.push(Reverse((price(web, &nodes[web]), web)));
            }
        }
        // First in, first out, so that the webs with the most neighbours choose first.
        let mut next = 0;
        while stack.len() < members.len() {
            let web = if let Some(&web) = easy.get(next) {
                next += 1;
                trace.record(|| Event::Simplify {
                    web,
                    degree: nodes[web].degree,
                });
                web
            } else {
                let Reverse((listed, web)) = hard.pop().expect("a web that is not easy is hard");
                if nodes[web].state != State::InGraph {
                    continue;
                }
                if price(web, &nodes[web]) > listed {
                    hard.push(Reverse((price(web, &nodes[web]), web)));
                    continue;
                }
                let (degree, cost) = (nodes[web].degree, problem.stake(&webs.all[web]));
                trace.record(|| Event::Optimistic { web, degree, cost });
                web
            };
            nodes[web].state = State::OnStack;
            stack.push(web);
            for &other in &neighbours[web] {
                let node = &mut nodes[other];
                if node.state == State::InGraph {
                    if node.degree == node.choices {
                        easy.push(other);
                    }
                    node.degree -= 1;
                }
            }
        }
        easy.clear();
        hard.clear();
    }

    /// The free colour that gains most, and takes least from the neighbours that have yet to choose.
    fn select(&self, problem: &Problem, reg: Reg, webs: &Webs) -> Option<Reg> {
        let web = &webs.all[reg];
        let mut free = problem.colours_of(web);
        let mut scores = [0.0f32; 32];
        let mut add = |colour: Reg, gain: f32| scores[usize::from(colour.number())] += gain;
        for &other in &problem.graph.neighbours[reg] {
            match (webs.all[other].colour, &self.nodes[other]) {
                (Some(colour), _) => free.remove(colour),
                (
                    None,
                    &Node {
                        state: State::OnStack,
                        wish: Some(wish),
                        gain,
                        ..
                    },
                ) => add(wish, -0.9 * gain),
                _ => {}
            }
        }
        for affinity in &problem.graph.affinities[reg] {
            let other = &self.nodes[affinity.other];
            match (
                affinity.other.is_virtual(),
                webs.all[affinity.other].colour,
                other.wish,
            ) {
                (false, ..) => add(affinity.other, affinity.gain),
                (_, Some(colour), _) => add(colour, affinity.gain),
                (_, _, Some(wish)) if other.state == State::OnStack => {
                    add(wish, 0.5 * affinity.gain.min(other.gain))
                }
                _ => {}
            }
        }
        if problem.round == Round::All {
            let call_cost = web.call_cost();
            for colour in free.intersection(problem.palette.callee_saved).iter() {
                let price = if self.paid_for.contains(colour) {
                    0.0
                } else {
                    problem.save_cost
                };
                // Keeping to the first round's choice leaves room for the others that it found.
                let loyalty = if self.nodes[reg].wish == Some(colour) {
                    1.05
                } else {
                    1.0
                };
                add(colour, loyalty * call_cost - price - f32::EPSILON);
            }
        }
        let score = |colour: Reg| scores[usize::from(colour.number())];
        free.iter().reduce(|best, colour| {
            if score(colour) > score(best) {
                colour
            } else {
                best
            }
        })
    }
}
