//! The trees in an Earley chart. They share their parts, so there may be exponentially many, or with a cycle no end.
//!
//! A tree is a series of choices: of a complete item for each phrase, and of a link for each item. The series are
//! counted through like an odometer. A first choice leads only to what was found earlier, so every tree is finite.

use super::Chart;
use crate::digraph::postorder;
use crate::limits::{Limit, PARSE_STEPS};
use crate::{Grammar, Tree};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TreeCount {
    /// `u64::MAX` stands for that many or more.
    Finite(u64),
    Infinite,
}

impl fmt::Display for TreeCount {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            TreeCount::Finite(u64::MAX) => out.write_str("more than 10^19"),
            TreeCount::Finite(count) => count.fmt(out),
            TreeCount::Infinite => out.write_str("infinitely many"),
        }
    }
}

struct ForestChoice {
    taken: usize,
    options: usize,
}

#[derive(Default)]
struct Odometer {
    choices: Vec<ForestChoice>,
    /// How many of them the tree being built has used.
    used: usize,
}

impl Odometer {
    fn choose<T: Copy>(&mut self, options: &[T]) -> T {
        if self.used == self.choices.len() {
            self.choices.push(ForestChoice {
                taken: 0,
                options: options.len(),
            });
        }
        self.used += 1;
        options[self.choices[self.used - 1].taken]
    }

    /// Changes the last choice that has another option, and forgets those after it. False if there is none.
    fn turn(&mut self) -> bool {
        self.used = 0;
        while let Some(last) = self.choices.last_mut() {
            last.taken += 1;
            if last.taken < last.options {
                return true;
            }
            self.choices.pop();
        }
        false
    }
}

impl Chart {
    pub fn tree_count(&self) -> TreeCount {
        let Some(sentence) = self.sentence else {
            return TreeCount::Finite(0);
        };
        // The nodes are the items, and then the phrases.
        let phrase_node = |phrase: usize| self.items.len() + phrase;
        let mut edges: Vec<Vec<usize>> = Vec::new();
        for item in &self.items {
            let earlier = item.links.iter().map(|link| link.before);
            let passed = item.links.iter().filter_map(|link| link.phrase);
            edges.push(earlier.chain(passed.map(phrase_node)).collect());
        }
        edges.extend(self.phrases.iter().map(|items| items.to_vec()));

        let mut counts = vec![0u64; edges.len()];
        for node in postorder(&edges, [phrase_node(sentence)]) {
            // Every node has a tree, so one that is not counted yet lies on a cycle.
            if edges[node].iter().any(|&part| counts[part] == 0) {
                return TreeCount::Infinite;
            }
            let ways: Vec<u64> = match self.items.get(node) {
                None => edges[node].iter().map(|&item| counts[item]).collect(),
                Some(item) if item.dot == 0 => vec![1],
                Some(item) => item
                    .links
                    .iter()
                    .map(|link| {
                        let passed = link.phrase.map_or(1, |it| counts[phrase_node(it)]);
                        counts[link.before].saturating_mul(passed)
                    })
                    .collect(),
            };
            counts[node] = ways.into_iter().fold(0, u64::saturating_add);
        }
        TreeCount::Finite(counts[phrase_node(sentence)])
    }

    /// The first `most` trees, all different.
    pub fn trees(&self, grammar: &Grammar, most: usize) -> Result<Vec<Tree>, Limit> {
        let Some(sentence) = self.sentence else {
            return Ok(Vec::new());
        };
        let mut odometer = Odometer::default();
        let mut trees = vec![self.tree(grammar, sentence, &mut odometer)?];
        while trees.len() < most && odometer.turn() {
            trees.push(self.tree(grammar, sentence, &mut odometer)?);
        }
        Ok(trees)
    }

    fn tree(
        &self,
        grammar: &Grammar,
        sentence: usize,
        odometer: &mut Odometer,
    ) -> Result<Tree, Limit> {
        let mut tree = Tree::new();
        let mut pending = vec![(tree.leaf(grammar.start(), 0), sentence)];
        while let Some((node, phrase)) = pending.pop() {
            let mut item = &self.items[odometer.choose(&self.phrases[phrase])];
            tree.expand(grammar, node, item.rule);
            PARSE_STEPS.check(tree.nodes.len())?;
            for child in tree.nodes[node].children.clone().into_iter().rev() {
                let link = odometer.choose(&item.links);
                item = &self.items[link.before];
                tree.nodes[child].token = item.position;
                pending.extend(link.phrase.map(|phrase| (child, phrase)));
            }
        }
        Ok(tree)
    }
}
