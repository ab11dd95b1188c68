//! A colouring as tables and as a drawing.

use super::colouring::{Colouring, ShownWeb, Subject};
use crate::document::{counted, listed};
use crate::{Printout, View};
use limpide_draw::text::{BAD, FAINT, GOOD, PLAIN};
use limpide_draw::{Arrangement, Cell, Graph, Node, Shape, Stroke, Table};
use rustc_hash::FxHashMap;

impl Colouring {
    fn noun(&self) -> &'static str {
        if self.as_written { "variable" } else { "web" }
    }

    fn summary(&self) -> String {
        let pairs = |list: fn(&ShownWeb) -> usize| self.webs.iter().map(list).sum::<usize>() / 2;
        let nodes = counted(self.webs.len(), self.noun());
        let mut text = format!(
            "{nodes}, {}",
            counted(pairs(|web| web.neighbours.len()), "edge")
        );
        let moves = pairs(|web| web.moves.len());
        if moves > 0 {
            text += &format!(", and {}", counted(moves, "move"));
        }
        if self.subject == Subject::Edges {
            return text;
        }
        let integers = self.integer_colours.len();
        if self.as_written {
            text += &format!("; {}", counted(integers, "register"));
        } else {
            let floats = self.float_colours.len();
            text += &format!(
                "; {} and {floats} float",
                counted(integers, "integer colour")
            );
        }
        let is_spilled = |web: &&ShownWeb| web.register.is_none() && !web.constant;
        match self.webs.iter().filter(is_spilled).count() {
            0 => text + "; nothing goes to memory",
            spilled => format!("{text}; {spilled} spilled"),
        }
    }

    fn steps_table(&self) -> Table {
        let mut table = Table::new(["step", "action", self.noun()]).numeric([0]);
        for (number, step) in (1_usize..).zip(&self.steps) {
            let style = if step.action.contains("spill") {
                BAD
            } else {
                PLAIN
            };
            let subject = match step.members[..] {
                [] => step.web.clone(),
                _ => step.members.join("&"),
            };
            let action = Cell::styled(style, step.action);
            table.row([number.into(), action, subject.into(), (&step.detail).into()]);
        }
        table
    }

    fn edges_table(&self) -> Table {
        let mut table = Table::new([self.noun(), "degree", "interferes with"]).numeric([1]);
        for web in &self.webs {
            let remark = if !web.moves.is_empty() {
                format!("move: {}", listed(&web.moves))
            } else if !web.excluded.is_empty() {
                format!("not in {}", listed(&web.excluded))
            } else {
                String::new()
            };
            table.row([
                Cell::from(&web.name),
                web.neighbours.len().into(),
                listed(&web.neighbours).into(),
                Cell::styled(FAINT, remark),
            ]);
        }
        table
    }

    fn colours_table(&self) -> Table {
        let header = [self.noun(), "place", "degree", "cost", "coalesced with"];
        let mut table = Table::new(header).numeric([2, 3]);
        for web in &self.webs {
            let mut others = web.members.clone();
            others.retain(|member| *member != web.name);
            let style = if web.register.is_some() { GOOD } else { BAD };
            table.row([
                Cell::from(&web.name),
                Cell::styled(style, web.place()),
                web.neighbours.len().into(),
                format!("{:.1}", web.cost).into(),
                others.join(", ").into(),
            ]);
        }
        table
    }

    fn node(&self, web: &ShownWeb) -> Node {
        let mut node = Node::new(Shape::Oval, &web.name);
        node.id.clone_from(&web.name);
        if self.subject == Subject::Colours {
            let mut colours = self.integer_colours.iter().chain(&self.float_colours);
            node.lines.push(web.place().into());
            node.colour = colours.position(|colour| colour == web.place());
            if web.register.is_none() {
                node.stroke = Stroke::Dashed;
            }
        }
        node
    }
}

impl View for Colouring {
    fn printout(&self) -> Printout {
        let summary = Printout::default()
            .line(self.summary())
            .then(Printout::note(self.note));
        let steps = Printout::default().table(self.steps_table());
        let webs = Printout::default().table(match self.subject {
            Subject::Edges => self.edges_table(),
            Subject::Colours => self.colours_table(),
        });
        if self.as_written && !self.steps.is_empty() {
            Printout::paragraphs([summary, steps, webs])
        } else {
            Printout::paragraphs([steps, summary.then(webs)])
        }
    }

    fn graphs(&self) -> Vec<Graph> {
        let mut graph = Graph::new("", Arrangement::Ring);
        let numbers: FxHashMap<_, _> = self.webs.iter().map(|web| &web.name).zip(0..).collect();
        for (index, web) in self.webs.iter().enumerate() {
            graph.node(self.node(web));
            let later = |names: &[String]| -> Vec<usize> {
                let known = names.iter().filter_map(|name| numbers.get(name).copied());
                known.filter(|&other| other > index).collect()
            };
            for other in later(&web.neighbours) {
                graph.edge(index, other);
            }
            for other in later(&web.moves) {
                let edge = graph.edge(index, other);
                edge.stroke = Stroke::Dashed;
                edge.class = "move".into();
            }
        }
        vec![graph]
    }
}
