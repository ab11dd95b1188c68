//! The class of an attribute grammar, and the values and dependencies of the attributes of one tree.

use super::parsing::ShownNode;
use super::sheet::facts;
use super::{Block, Sheet};
use crate::document::{counted, listed};
use limpide_draw::{Arrangement, Graph, Shape, Stroke, Table};
use limpide_grammar::attribute::{self, Attributes, Circularity, Evaluation, Value};
use limpide_grammar::{Grammar, Tree};
use serde::Serialize;
use std::collections::BTreeMap;
use std::fmt::{self, Write};

#[derive(Serialize)]
pub struct Classification {
    pub synthesized: Vec<String>,
    pub inherited: Vec<String>,
    pub s_attributed: bool,
    pub l_attributed: bool,
    pub not_s_because: Option<String>,
    pub not_l_because: Option<String>,
    /// Both are null if the test was not computed.
    pub circular: Option<bool>,
    pub strongly_non_circular: Option<bool>,
    pub witness: Option<Witness>,
    pub not_computed: Option<String>,
}

#[derive(Serialize)]
pub struct Witness {
    pub sentence: String,
    pub rule: String,
    /// Each needs the next. The last is the first again.
    pub cycle: Vec<String>,
}

impl Classification {
    pub fn new(grammar: &Grammar, attributes: &Attributes) -> Classification {
        let named = |is_inherited: bool| {
            let all = grammar
                .nonterminals()
                .flat_map(|symbol| attributes.of[symbol].iter().map(move |it| (symbol, it)));
            all.filter(|it| it.1.is_inherited == is_inherited)
                .map(|(symbol, it)| format!("{}.{}", grammar.name(symbol), it.name))
                .collect()
        };
        let not_s_because = attributes.not_s_attributed(grammar).map(|it| it.reason);
        let not_l_because = attributes.not_l_attributed(grammar).map(|it| it.reason);
        let circularity = attributes.circularity(grammar);
        let witness = match &circularity {
            Ok(Circularity::Circular {
                rule,
                cycle,
                sentence,
            }) => Some(Witness {
                sentence: grammar.phrase(sentence),
                rule: grammar.rule_text(*rule),
                cycle: cycle
                    .iter()
                    .chain(&cycle[..1])
                    .map(|&it| attributes.occurrence_text(grammar, *rule, it))
                    .collect(),
            }),
            _ => None,
        };
        Classification {
            synthesized: named(false),
            inherited: named(true),
            s_attributed: not_s_because.is_none(),
            l_attributed: not_l_because.is_none(),
            not_s_because,
            not_l_because,
            circular: circularity.is_ok().then_some(witness.is_some()),
            strongly_non_circular: circularity
                .as_ref()
                .ok()
                .map(|it| matches!(it, Circularity::StronglyNonCircular)),
            witness,
            not_computed: circularity.err().map(|limit| limit.to_string()),
        }
    }
}

impl Sheet for Classification {
    fn blocks(&self) -> Vec<Block> {
        let answer = |reason: &Option<String>| {
            reason
                .as_ref()
                .map_or("yes".into(), |reason| format!("no: {reason}"))
        };
        let circular = match (&self.witness, &self.not_computed) {
            (
                Some(Witness {
                    sentence,
                    rule,
                    cycle,
                }),
                _,
            ) => {
                format!(
                    "yes: in the tree of '{sentence}', at {rule}, {}",
                    cycle.join(" needs ")
                )
            }
            (_, Some(limit)) => format!("not computed: {limit}"),
            _ if self.strongly_non_circular == Some(true) => {
                "no, and there is a static order".into()
            }
            _ => "no, but the order depends on the tree".into(),
        };
        vec![facts([
            ("synthesized", listed(&self.synthesized)),
            ("inherited", listed(&self.inherited)),
            ("S-attributed", answer(&self.not_s_because)),
            ("L-attributed", answer(&self.not_l_because)),
            ("circular", circular),
        ])]
    }
}

/// As a sheet, the dependency graph.
#[derive(Serialize)]
pub struct Values {
    /// The attributes of the root, in full.
    pub root: BTreeMap<String, String>,
    pub printed: Vec<String>,
    pub rounds: Option<usize>,
    /// In the order of evaluation, after the tokens' and before any that got no value.
    pub instances: Vec<ShownInstance>,
}

#[derive(Serialize)]
pub struct ShownInstance {
    /// An index into the tree.
    pub node: usize,
    pub name: String,
    /// A long one is cut short.
    pub value: Option<String>,
    pub equation: Option<String>,
    /// Indices of instances.
    pub needs: Vec<usize>,
}

/// The start of a value, at a cost that does not depend on the rest.
pub(super) fn brief(value: &Value) -> String {
    struct Bounded(String);
    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            const LONGEST: usize = 60;
            let fits = text.floor_char_boundary(LONGEST.saturating_sub(self.0.len()));
            self.0 += &text[..fits];
            if fits == text.len() {
                Ok(())
            } else {
                Err(fmt::Error)
            }
        }
    }
    let mut start = Bounded(String::new());
    if write!(start, "{value}").is_ok() {
        start.0
    } else {
        start.0 + "…"
    }
}

impl Values {
    /// Also writes each value into its node. `numbers` are the indices of the tree's nodes in `nodes`.
    pub(super) fn new(
        evaluation: &Evaluation,
        tree: &Tree,
        numbers: &[usize],
        nodes: &mut [ShownNode],
    ) -> Values {
        let definitions: BTreeMap<_, _> = evaluation
            .dependencies()
            .map(|(target, equation, reads)| (target, (equation, reads)))
            .collect();
        let given = evaluation
            .dependencies()
            .flat_map(|it| it.2)
            .filter(|read| !definitions.contains_key(read));
        let mut order = Vec::<attribute::Instance>::new();
        let mut indices = BTreeMap::new();
        for &instance in given.chain(&evaluation.order).chain(definitions.keys()) {
            indices
                .entry(instance)
                .or_insert_with(|| (order.len(), order.push(instance)).0);
        }
        let mut root = BTreeMap::new();
        for &instance in definitions.keys() {
            let Some(value) = evaluation.value(tree, instance) else {
                continue;
            };
            let name = evaluation.name(tree, instance);
            nodes[numbers[instance.node.index()]].values.push(format!(
                "{} = {}",
                name.rsplit('.').next().unwrap_or(&name),
                brief(&value)
            ));
            if instance.node == tree.root {
                root.insert(name, value.plain());
            }
        }
        let instances = order.iter().map(|&instance| ShownInstance {
            node: numbers[instance.node.index()],
            name: evaluation.name(tree, instance),
            value: evaluation.value(tree, instance).as_ref().map(brief),
            equation: definitions.get(&instance).map(|it| it.0.text.clone()),
            needs: definitions
                .get(&instance)
                .iter()
                .flat_map(|it| it.1)
                .map(|read| indices[read])
                .collect(),
        });
        let printed = evaluation.printed().map(str::to_owned).collect();
        Values {
            root,
            printed,
            rounds: evaluation.rounds,
            instances: instances.collect(),
        }
    }

    /// What was printed, and the root's values.
    pub(super) fn results(&self) -> Vec<Block> {
        let rounds = self.rounds.map(|rounds| {
            Block::Text(format!("A fixed point after {}.", counted(rounds, "round")))
        });
        let root = self.root.iter().map(|(name, value)| {
            format!(
                "{name} ={}{value}",
                if value.contains('\n') { '\n' } else { ' ' }
            )
        });
        let texts = [self.printed.clone(), root.collect()]
            .into_iter()
            .filter(|texts| !texts.is_empty());
        let lines = texts.map(|texts| {
            Block::Lines(
                texts
                    .iter()
                    .flat_map(|it| it.lines())
                    .map(str::to_owned)
                    .collect(),
            )
        });
        rounds.into_iter().chain(lines).collect()
    }
}

impl Sheet for Values {
    fn blocks(&self) -> Vec<Block> {
        let mut table = Table::new(["order", "attribute", "value", "needs", "by"]).numeric([0]);
        for (
            index,
            ShownInstance {
                name,
                value,
                equation,
                needs,
                ..
            },
        ) in self.instances.iter().enumerate()
        {
            let needs: Vec<_> = needs.iter().map(|it| (it + 1).to_string()).collect();
            let value = value.as_deref().unwrap_or("?");
            let equation = equation.as_deref().unwrap_or("the scanner");
            table.row([
                &(index + 1).to_string(),
                name,
                value,
                &listed(&needs),
                equation,
            ]);
        }
        [Block::Table(table)]
            .into_iter()
            .chain(self.results())
            .collect()
    }

    fn graphs(&self) -> Vec<Graph> {
        let mut graph = Graph::new(
            "Each arrow leads from an attribute to one that needs it",
            Arrangement::Down,
        );
        for (index, instance) in self.instances.iter().enumerate() {
            let label = format!(
                "{}: {} = {}",
                index + 1,
                instance.name,
                instance.value.as_deref().unwrap_or("?")
            );
            let stroke = if instance.value.is_some() {
                Stroke::Solid
            } else {
                Stroke::Dashed
            };
            graph.node(limpide_draw::Node {
                stroke,
                ..limpide_draw::Node::new(Shape::Box, label)
            });
            for &need in &instance.needs {
                graph.edge(need, index);
            }
        }
        vec![graph]
    }
}
