//! A parser's run: its steps, the tree, and the attributes.

use super::rejection::explain_rejection;
use super::{
    Block, DerivationOrder, Method, Sheet, ShownChart, ShownDerivation, Values, Workbench,
};
use crate::document::counted;
use limpide_draw::text::{BAD, PLAIN};
use limpide_draw::{Arrangement, Cell, Graph, Shape, Table};
use limpide_grammar::attribute::{Actions, Evaluation, Strategy};
use limpide_grammar::parse::{self, Chart, Move, ParseObserver, Parsed, ParserInput, TreeCount};
use limpide_grammar::{Grammar, NodeId, Outcome, Tree};
use limpide_source::Diagnostic;
use serde::Serialize;

/// How many steps are kept, and how many symbols of the stack and of the input in each.
const MOST_STEPS: usize = 5000;
const WINDOW: usize = 16;
/// How many trees of an ambiguous input are kept, and how many nodes in all but the first.
const MOST_TREES: usize = 10;
const MOST_OTHER_NODES: usize = 20_000;
/// Deeper nodes are indented no further, and say their depth.
const DEEPEST_INDENT: usize = 60;

#[derive(Clone, Copy, Debug)]
pub enum Evaluating {
    OnTheTree(Strategy),
    WhileParsing,
}

#[derive(Default, Serialize)]
pub struct ParserRun {
    pub method: String,
    pub accepted: bool,
    /// Whether the rules derive the input, whatever this method made of it. None if a limit left that open.
    pub is_sentence: Option<bool>,
    /// There may be more than `steps` holds.
    pub step_count: usize,
    pub backtracks: usize,
    pub steps: Vec<ParseRow>,
    /// In preorder. Empty for a rejected input.
    pub tree: Vec<ShownNode>,
    /// Earley's parser has a chart in place of steps. It counts the trees, and keeps a few beside the first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chart: Option<ShownChart>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree_count: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub other_trees: Vec<Vec<ShownNode>>,
    /// One for each tree, if they are asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub derivations: Vec<ShownDerivation>,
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
    /// The index of the row of the table that gave the action.
    pub row: Option<usize>,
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
            row,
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
            row,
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
        if matches!(method, Method::Ll(_) | Method::Backtrack) {
            parse::refuse_left_recursion(grammar).map_err(|error| {
                let other = bench.clean_lr_parser().unwrap_or(Method::Earley).key();
                error.help(format!("use --method {other}, or --rewrite left-recursion"))
            })?;
        }
        let run = ParserRun {
            method: method.to_string(),
            ..ParserRun::default()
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
            Method::Earley => recorder.run.parse_by_chart(grammar, input)?,
        };
        let Recorder {
            actions, mut run, ..
        } = recorder;
        let tree = match parsed {
            Ok(tree) => tree,
            Err(rejection) => {
                let explained = explain_rejection(bench, method, input, &rejection);
                run.is_sentence = explained.is_sentence;
                run.error = Some(explained.error);
                return Ok(run);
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
            is_sentence: Some(true),
            tree: nodes,
            ..run
        })
    }

    /// Returns the first tree, and keeps the others.
    fn parse_by_chart(&mut self, grammar: &Grammar, input: &ParserInput) -> Outcome<Parsed> {
        let chart = Chart::new(grammar, input)?;
        self.chart = Some(ShownChart::new(grammar, input, &chart));
        if let Some(rejection) = chart.rejection(grammar) {
            return Ok(Err(rejection));
        }
        let first = chart.trees(grammar, 1)?.remove(0);
        let count = chart.tree_count();
        self.tree_count = Some(count.to_string());
        if count != TreeCount::Finite(1) {
            let most = (1 + MOST_OTHER_NODES / first.nodes.len()).clamp(2, MOST_TREES);
            for tree in &chart.trees(grammar, most)?[1..] {
                self.other_trees
                    .push(nodes_of(grammar, tree, Some(input)).0);
            }
        }
        Ok(Ok(first))
    }

    /// All that are kept.
    pub fn trees(&self) -> impl Iterator<Item = &Vec<ShownNode>> {
        self.accepted
            .then_some(&self.tree)
            .into_iter()
            .chain(&self.other_trees)
    }

    pub fn add_derivations(&mut self, order: DerivationOrder) {
        self.derivations = self
            .trees()
            .map(|tree| ShownDerivation::new(tree, order))
            .collect();
    }

    /// `Tree 2 of 5`, if the input has several.
    fn tree_title(&self, index: usize) -> Option<String> {
        let count = self
            .tree_count
            .as_ref()
            .filter(|_| !self.other_trees.is_empty())?;
        Some(format!("Tree {} of {count}", index + 1))
    }

    /// What is to be said of an input that has several trees.
    fn ambiguity(&self) -> Option<String> {
        let count = self
            .tree_count
            .as_ref()
            .filter(|_| !self.other_trees.is_empty())?;
        let mut text = format!("The input is ambiguous: by the rules alone, it has {count} trees.");
        let kept = self.trees().count();
        if *count != kept.to_string() {
            text += &format!(" Only {kept} are shown.");
        }
        if self.attributes.is_some() {
            text += " The attributes are those of the first.";
        }
        Some(text)
    }

    fn step_blocks(&self) -> Vec<Block> {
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
        blocks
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
        let mut blocks = match &self.chart {
            Some(chart) => chart.blocks(),
            None => self.step_blocks(),
        };
        blocks.extend(self.ambiguity().map(Block::Text));
        for (index, tree) in self.trees().enumerate() {
            blocks.extend(self.tree_title(index).map(Block::Heading));
            blocks.push(Block::Lines(outline(tree)));
            if let Some(derivation) = self.derivations.get(index) {
                blocks.extend(derivation.blocks());
            }
        }
        blocks.extend(self.attributes.iter().flat_map(Values::results));
        blocks
    }

    fn graphs(&self) -> Vec<Graph> {
        let trees = self.trees().enumerate();
        trees
            .map(|(index, tree)| tree_graph(&self.tree_title(index).unwrap_or_default(), tree))
            .collect()
    }
}
