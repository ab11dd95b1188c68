//! The adjacency lists of the interference graph.
//!
//! Edges arrive in bunches: where a web is defined, it meets all the webs that are live. A bunch is
//! just copied. At the end, a counting sort gives each edge a place in the lists of both its ends,
//! and one pass over each list drops the repeats, with no need for Chaitin's bit matrix.
//!
//! ```text
//! bunches             sorted             without repeats
//! a meets b, c        a: b c b           a: b c
//! b meets a           b: a a             b: a
//!                     c: a               c: a
//! ```

use crate::reg::Reg;
use index_vec::IndexVec;
use limpide_analysis::refill;
use limpide_source::Span;
use std::ops::Index;

/// The edges from one web to several others.
struct EdgeBunch {
    web: Reg,
    /// A run of [`AdjacencyLists::met`].
    others: Span,
}

/// Once finished, it is read as `lists[web]`.
#[derive(Default)]
pub(super) struct AdjacencyLists {
    bunches: Vec<EdgeBunch>,
    met: Vec<Reg>,
    /// Each web's run of `neighbours`.
    runs: IndexVec<Reg, Span>,
    neighbours: Vec<Reg>,
    /// The latest web in whose list each has been found, by which a repeat is known.
    listed_by: IndexVec<Reg, Option<Reg>>,
}

impl AdjacencyLists {
    pub fn clear(&mut self) {
        self.bunches.clear();
        self.met.clear();
    }

    #[inline]
    pub fn connect(&mut self, web: Reg, others: &[Reg]) {
        if others.is_empty() {
            return;
        }
        let start = self.met.len();
        self.met.extend_from_slice(others);
        let others = Span::new(start, self.met.len());
        self.bunches.push(EdgeBunch { web, others });
    }

    pub fn finish(&mut self, web_count: usize) {
        self.make_room(web_count);
        self.distribute();
        self.drop_repeats();
    }

    /// Gives each web an empty run, with room after it for all its edges.
    fn make_room(&mut self, web_count: usize) {
        refill(&mut self.runs, web_count, Span::default());
        for bunch in &self.bunches {
            self.runs[bunch.web].end += bunch.others.len() as u32;
        }
        for &other in &self.met {
            self.runs[other].end += 1;
        }
        let mut start = 0;
        for run in &mut self.runs.raw[Reg::PHYSICAL..] {
            let count = run.end;
            *run = Span { start, end: start };
            start += count;
        }
        if self.neighbours.len() < start as usize {
            self.neighbours.resize(start as usize, Reg::int(0));
        }
    }

    fn distribute(&mut self) {
        let runs = self.runs.as_mut_slice();
        let neighbours = self.neighbours.as_mut_slice();
        for bunch in &self.bunches {
            let others = &self.met[bunch.others.range()];
            let own = &mut runs[bunch.web];
            neighbours[own.end as usize..][..others.len()].copy_from_slice(others);
            own.end += others.len() as u32;
            for &other in others {
                let run = &mut runs[other];
                neighbours[run.end as usize] = bunch.web;
                run.end += 1;
            }
        }
    }

    fn drop_repeats(&mut self) {
        refill(&mut self.listed_by, self.runs.len(), None);
        let listed_by = self.listed_by.as_mut_slice();
        for (web, run) in self.runs.iter_mut_enumerated().skip(Reg::PHYSICAL) {
            let list = &mut self.neighbours[run.range()];
            let mut index = 0;
            let mut length = list.len();
            while index < length {
                if listed_by[list[index]].replace(web) == Some(web) {
                    length -= 1;
                    list[index] = list[length];
                } else {
                    index += 1;
                }
            }
            run.end = run.start + length as u32;
        }
    }
}

impl Index<Reg> for AdjacencyLists {
    type Output = [Reg];

    #[inline]
    fn index(&self, web: Reg) -> &[Reg] {
        &self.neighbours[self.runs[web].range()]
    }
}
