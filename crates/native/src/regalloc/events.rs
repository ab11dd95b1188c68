//! What the allocator did, for whoever is watching. Without a watcher nothing is computed or kept.

use super::colour::SpillMeasure;
use super::graph::InterferenceGraph;
use super::webs::Webs;
use crate::machine::{BlockId, MachineBody};
use crate::reg::{Reg, RegSet};

/// A web goes by the name of one of its virtual registers.
#[derive(Clone, Debug, PartialEq)]
pub enum AllocationEvent {
    /// The two sides of a copy became one web.
    Coalesce {
        kept: Reg,
        merged: Reg,
        test: CoalescingTest,
    },
    /// They did not, because they interfere.
    KeepCopy { dst: Reg, src: Reg },
    /// They did not, because the merged web might be harder to colour.
    RiskyCopy { dst: Reg, src: Reg },
    /// The web lives across calls, and will have this callee-saved register if it can.
    Reserve { web: Reg, colour: Reg },
    /// The web left the graph with fewer neighbours than colours, so it is sure to get one.
    Simplify { web: Reg, degree: u32 },
    /// The web left the graph as the cheapest to spill, though it may yet get a colour.
    Optimistic { web: Reg, degree: u32, cost: f32 },
    /// Select gave the web this colour.
    Select { web: Reg, colour: Reg },
    /// The web gets no colour.
    Spill { web: Reg, cause: SpillCause },
    /// A node of the finished graph.
    Node {
        web: Reg,
        members: Vec<Reg>,
        neighbours: Vec<Reg>,
        /// The physical registers that it interferes with.
        conflicts: RegSet,
        cost: f32,
        colour: Option<Reg>,
    },
    /// Within the loop with this header, the web has another colour, or none.
    Split {
        web: Reg,
        header: BlockId,
        colour: Option<Reg>,
    },
}

/// What allowed two webs that do not interfere to be merged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CoalescingTest {
    /// Nothing more was asked.
    Aggressive,
    Briggs,
    George,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SpillCause {
    /// Several times more webs are live than there are registers.
    Crowded,
    /// It lives across calls, got no callee-saved register, and would gain nothing by another.
    Calls,
    /// Its neighbours have taken every colour.
    NoColour,
}

#[derive(Default)]
pub(super) struct EventLog {
    events: Option<Vec<AllocationEvent>>,
}

impl EventLog {
    pub fn recording() -> EventLog {
        EventLog {
            events: Some(Vec::new()),
        }
    }

    #[inline]
    pub(super) fn is_recording(&self) -> bool {
        self.events.is_some()
    }

    pub fn into_events(self) -> Vec<AllocationEvent> {
        self.events.unwrap_or_default()
    }

    #[inline]
    pub(super) fn record(&mut self, event: impl FnOnce() -> AllocationEvent) {
        if let Some(events) = &mut self.events {
            events.push(event());
        }
    }

    pub(super) fn record_graph(
        &mut self,
        body: &MachineBody,
        graph: &InterferenceGraph,
        webs: &Webs,
        measure: SpillMeasure,
    ) {
        let Some(events) = &mut self.events else {
            return;
        };
        let mut members = vec![Vec::new(); body.regs.len()];
        for reg in body.regs.indices() {
            members[webs.of(reg).index()].push(reg);
        }
        for (web, data) in webs.virtuals() {
            if data.references == 0 {
                continue;
            }
            let mut neighbours = graph.neighbours[web].to_vec();
            neighbours.sort_unstable();
            events.push(AllocationEvent::Node {
                web,
                members: std::mem::take(&mut members[web.index()]),
                neighbours,
                conflicts: data.forbidden.intersection(data.class_registers()),
                cost: measure.cost(data),
                colour: data.colour,
            });
        }
    }
}
