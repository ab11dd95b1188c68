//! A parser's run: its steps, the tree, and the attributes.

use super::{Block, Method, Sheet, Values, Workbench};
use crate::document::counted;
use limpide_draw::text::{BAD, PLAIN};
use limpide_draw::{Arrangement, Cell, Graph, Shape, Table};
use limpide_grammar::attribute::{Actions, Evaluation, Strategy};
use limpide_grammar::parse::{self, Move, ParseObserver, ParserInput};
use limpide_grammar::{Grammar, NodeId, Outcome, Tree};
use limpide_source::Diagnostic;
use serde::Serialize;

/// How many steps are kept, and how many symbols of the stack and of the input in each.
const MOST_STEPS: usize = 5000;
const WINDOW: usize = 16;
/// Deeper nodes are indented no further, and say their depth.
const DEEPEST_INDENT: usize = 60;

#[derive(Clone, Copy, Debug)]
pub enum Evaluating {
    OnTheTree(Strategy),
    WhileParsing,
}

#[derive(Serialize)]
pub struct ParserRun {
    pub method: String,
    pub accepted: bool,
    /// There may be more than `steps` holds.
    pub step_count: usize,
    pub backtracks: usize,
    pub steps: Vec<ParseRow>,
    /// In preorder. Empty for a rejected input.
    pub tree: Vec<ShownNode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attributes: Option<Values>,
    /// Why the input was rejected, or why its attributes have no values.
    #[serde(serialize_with = "message_of")]
    pub error: Option<Diagnostic>,
}

fn message_of<S: serde::Serializer>(
    error: &Option<Diagnostic>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    error
        .as_ref()
        .map(|error| &error.message)
        .serialize(serializer)
}

#[derive(Serialize)]
pub struct ParseRow {
    /// From the bottom, with the states between the symbols for LR. A deep stack starts with `…`.
    pub stack: Vec<String>,
    /// The state on top.
    pub state: Option<usize>,
    /// How many tokens have been read, and the next few.
    pub position: usize,
    pub input: Vec<String>,
    pub action: String,
    /// The table has a conflict here.
    pub is_guess: bool,
    /// The attribute rules that ran, with their values.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub effects: Vec<String>,
}

#[derive(Serialize)]
pub struct ShownNode {
    pub symbol: String,
    pub depth: usize,
    pub children: Vec<usize>,
    /// For a token that is not spelled as its terminal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// `val = 3`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<String>,
}

struct Recorder<'a> {
    grammar: &'a Grammar,
    input: &'a ParserInput<'a>,
    actions: Option<Actions<'a>>,
    run: ParserRun,
}

impl ParseObserver for Recorder<'_> {
    fn step(
        &mut self,
        parse::ParserStep {
            symbols,
            states,
            position,
            action,
            is_guess,
        }: parse::ParserStep,
    ) {
        let grammar = self.grammar;
        let run = &mut self.run;
        run.step_count += 1;
        run.backtracks += usize::from(action == Move::Backtrack);
        if run.steps.len() == MOST_STEPS {
            return;
        }
        let hidden = symbols.len().saturating_sub(WINDOW);
        let mut stack = Vec::from_iter((hidden > 0).then(|| "…".to_owned()));
        for index in hidden..=symbols.len() {
            stack.extend(states.get(index).map(usize::to_string));
            stack.extend(grammar.names(symbols.get(index).copied()));
        }
        let rest = self.input.lexemes.get(position..).unwrap_or_default();
        let name = |it: &parse::Lexeme| {
            it.terminal
                .map_or(it.text, |terminal| grammar.name(terminal))
                .to_owned()
        };
        let input = rest
            .iter()
            .take(WINDOW)
            .map(name)
            .chain((rest.len() > WINDOW).then(|| "…".into()))
            .collect();
        let action = match action {
            Move::Shift(state) => format!("shift {state}"),
            Move::Reduce(rule) => format!("reduce {}", grammar.rule_text(rule)),
            Move::Expand(rule) => format!("expand {}", grammar.rule_text(rule)),
            Move::Match(terminal) => format!("match {}", grammar.name(terminal)),
            Move::Backtrack => "backtrack".into(),
            Move::Accept => "accept".into(),
            Move::Error => "error".into(),
        };
        let state = states.last().copied();
        run.steps.push(ParseRow {
            stack,
            state,
            position,
            input,
            action,
            is_guess,
            effects: Vec::new(),
        });
    }

    fn reach(&mut self, tree: &Tree, node: NodeId, position: usize) {
        let Some(actions) = &mut self.actions else {
            return;
        };
        let mut step = self.run.steps.get_mut(self.run.step_count - 1);
        actions.reach(tree, node, position, &mut |text, value| {
            if let Some(step) = &mut step {
                let target = text.split([':', '=']).next().unwrap_or(text).trim();
                step.effects.push(value.map_or(text.into(), |it| {
                    format!("{target} = {}", super::attributes::brief(&it))
                }));
            }
        });
    }
}

impl ParserRun {
    /// An error is one that leaves nothing to show: the method cannot run at all.
    pub fn new(
        bench: &Workbench,
        method: Method,
        input: &ParserInput,
        evaluating: Evaluating,
    ) -> Outcome<ParserRun> {
        let grammar = bench.grammar;
        let attributes = bench.definition.attributes.as_ref();
        let while_parsing = attributes.filter(|_| matches!(evaluating, Evaluating::WhileParsing));
        let actions = while_parsing
            .map(|it| Actions::new(grammar, it, input, matches!(method, Method::Ll(_))))
            .transpose()?;
        let (steps, tree) = Default::default();
        let run = ParserRun {
            method: method.to_string(),
            accepted: false,
            step_count: 0,
            backtracks: 0,
            steps,
            tree,
            attributes: None,
            error: None,
        };
        let mut recorder = Recorder {
            grammar,
            input,
            actions,
            run,
        };
        let parsed = match method {
            Method::Ll(k) => parse::by_ll(grammar, &bench.ll(k)?, input, &mut recorder)?,
            Method::Lr(method) => parse::by_lr(grammar, &bench.lr(method)?, input, &mut recorder)?,
            Method::Backtrack => parse::by_backtracking(grammar, input, &mut recorder)?,
        };
        let Recorder {
            actions, mut run, ..
        } = recorder;
        let tree = match parsed {
            Ok(tree) => tree,
            Err(rejection) => {
                return Ok(ParserRun {
                    error: Some(rejection.diagnostic(grammar, input)),
                    ..run
                });
            }
        };
        let (mut nodes, numbers) = nodes_of(grammar, &tree, Some(input));
        let evaluated = match (attributes, evaluating) {
            (Some(attributes), Evaluating::OnTheTree(strategy)) => {
                let mut evaluation = Evaluation::of_tree(grammar, attributes, input, &tree);
                let failure = evaluation.evaluate(&tree, strategy).err();
                Some((evaluation, failure))
            }
            _ => actions.map(Actions::finish),
        };
        if let Some((evaluation, failure)) = evaluated {
            run.attributes = Some(Values::new(&evaluation, &tree, &numbers, &mut nodes));
            run.error = failure.map(|error| *error);
        }
        Ok(ParserRun {
            accepted: true,
            tree: nodes,
            ..run
        })
    }

    fn trace(&self) -> Table {
        let mut table = Table::new(["stack", "input", "action"]).numeric([1]);
        for step in &self.steps {
            let action = format!(
                "{}{}",
                step.action,
                if step.is_guess { " (conflict)" } else { "" }
            );
            let action = Cell::styled(if step.is_guess { BAD } else { PLAIN }, action);
            table.row([
                step.stack.join(" ").into(),
                step.input.join(" ").into(),
                action,
                step.effects.join("; ").into(),
            ]);
        }
        table
    }
}

/// The nodes in preorder, with a leaf `ε` under each empty rule, and the index that each of the tree's own has there.
pub(super) fn nodes_of(
    grammar: &Grammar,
    tree: &Tree,
    input: Option<&ParserInput>,
) -> (Vec<ShownNode>, Vec<usize>) {
    let mut nodes = Vec::<ShownNode>::new();
    let mut numbers = vec![0; tree.nodes.len()];
    let mut path = Vec::<usize>::new();
    let mut add = |symbol: &str, depth: usize, text| {
        let number = nodes.len();
        path.truncate(depth);
        if let Some(&parent) = path.last() {
            nodes[parent].children.push(number);
        }
        path.push(number);
        nodes.push(ShownNode {
            symbol: symbol.into(),
            depth,
            children: Vec::new(),
            text,
            values: Vec::new(),
        });
        number
    };
    for visit in tree.walk().filter(|visit| visit.position == 0) {
        let node = &tree.nodes[visit.node];
        let name = grammar.name(tree.nodes[visit.node].symbol);
        let text = input
            .filter(|_| node.rule.is_none())
            .map(|input| input.lexeme(node.token).text);
        let text = text.filter(|&text| text != name && text != name.trim_matches(['\'', '"']));
        numbers[visit.node.index()] = add(name, visit.depth, text.map(str::to_owned));
        if node.rule.is_some() && node.children.is_empty() {
            add("ε", visit.depth + 1, None);
        }
    }
    (nodes, numbers)
}

impl ShownNode {
    fn label(&self) -> String {
        self.text.as_ref().map_or(self.symbol.clone(), |text| {
            format!("{}({text})", self.symbol)
        })
    }
}

pub(super) fn tree_graph(title: &str, nodes: &[ShownNode]) -> Graph {
    let mut graph = Graph::new(title, Arrangement::Down);
    for (number, node) in nodes.iter().enumerate() {
        let mut drawn = limpide_draw::Node::new(
            if node.children.is_empty() {
                Shape::Plain
            } else {
                Shape::Box
            },
            node.label(),
        );
        drawn.lines.extend_from_slice(&node.values);
        graph.node(limpide_draw::Node {
            id: number.to_string(),
            ..drawn
        });
        for &child in &node.children {
            graph.edge(number, child);
        }
    }
    graph
}

fn outline(nodes: &[ShownNode]) -> Vec<String> {
    let mut is_last = vec![true; nodes.len()];
    let mut open = Vec::new();
    for &child in nodes
        .iter()
        .flat_map(|node| node.children.iter().rev().skip(1))
    {
        is_last[child] = false;
    }
    let line = |(node, &is_last): (&ShownNode, &bool)| {
        open.truncate(node.depth.saturating_sub(1));
        let mut line: String = open.iter().take(DEEPEST_INDENT).copied().collect();
        if node.depth > 0 {
            line += if is_last { "└─ " } else { "├─ " };
            open.push(if is_last { "   " } else { "│  " });
        }
        if node.depth > DEEPEST_INDENT {
            line += &format!("(depth {}) ", node.depth);
        }
        node.values
            .iter()
            .fold(line + &node.label(), |line, value| line + "  " + value)
    };
    nodes.iter().zip(&is_last).map(line).collect()
}

impl Sheet for ParserRun {
    fn blocks(&self) -> Vec<Block> {
        let mut heading = format!("{}, {}", self.method, counted(self.step_count, "step"));
        if self.backtracks > 0 {
            heading += &format!(", {}", counted(self.backtracks, "backtrack"));
        }
        let mut blocks = vec![Block::Heading(heading), Block::Table(self.trace())];
        if self.steps.len() < self.step_count {
            let end = if self.accepted { "accept" } else { "error" };
            blocks.push(Block::Text(format!(
                "… and {} more, the last of which is: {end}",
                self.step_count - MOST_STEPS
            )));
        }
        if self.accepted {
            blocks.push(Block::Lines(outline(&self.tree)));
        }
        blocks.extend(self.attributes.iter().flat_map(Values::results));
        blocks
    }

    fn graphs(&self) -> Vec<Graph> {
        Vec::from_iter(self.accepted.then(|| tree_graph("", &self.tree)))
    }
}
