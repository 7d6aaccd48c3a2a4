//! What the text of each game says about it: which theories apply, and which parameters never change.

use std::sync::Arc;

use petgraph::graph::DiGraph;

use super::Context;
use crate::builtins::{self, Inline};
use crate::check::Checked;
use crate::check::tree::{Body, Call, DefinitionId, Kind, Node};
use crate::flow::propagate;
use crate::ir::{Ending, Features, Game, Heap, Parameter, Type};
use crate::store::Position;
use crate::syntax::ast::{DefinitionKind, Operator};

/// What later files need to know about a definition.
#[derive(Clone, Copy, Default)]
pub struct Flow {
    /// Those of a game and of every game that it moves to.
    features: Features,
    /// Those of the positions that it builds as values, or gets from what it uses.
    held: Features,
    /// Whether it, or a game that it moves to, moves to a position that it has as a value.
    is_open: bool,
}

/// `sum([a, b])` is read as `a + b` up to this many items.
const MOST_WRITTEN_TERMS: usize = 8;

/// One term of the sum that a move goes to.
pub enum Term<'a> {
    Game(&'a Call),
    /// `sum(list)`.
    List(&'a Node),
    Other(&'a Node),
}

impl Context<'_> {
    /// The call that a node is, if it is one of a game.
    pub(super) fn game_call<'n>(&self, node: &'n Node) -> Option<&'n Call> {
        let Kind::Call(call) = &node.kind else { return None };
        (self.checker.definitions[call.callee.0].kind == DefinitionKind::Game).then_some(call)
    }

    /// How a node is lowered, and its arguments, if it calls a built-in that is more than a call.
    pub(super) fn inline<'n>(&self, node: &'n Node) -> Option<(Inline, &'n [Node])> {
        let Kind::Builtin { overload, arguments } = &node.kind else { return None };
        Some((builtins::row(self.types.row(*overload)).inline?, arguments))
    }

    pub(super) fn terms<'n>(&self, position: &'n Node) -> Vec<Term<'n>> {
        match (&position.kind, self.game_call(position), self.inline(position)) {
            (Kind::Binary { operator: Operator::Add, left, right }, ..) => {
                [left, right].into_iter().flat_map(|term| self.terms(term)).collect()
            }
            (Kind::Word(word), ..) if *word == Position::NOTHING.0 => Vec::new(),
            (_, Some(call), _) => vec![Term::Game(call)],
            (.., Some((Inline::SumOfPositions, [list]))) => match &list.kind {
                Kind::List { items } if (2..=MOST_WRITTEN_TERMS).contains(&items.len()) => {
                    items.iter().flat_map(|term| self.terms(term)).collect()
                }
                _ => vec![Term::List(list)],
            },
            _ => vec![Term::Other(position)],
        }
    }
}

/// What one body does by itself.
#[derive(Default)]
struct Text<'a> {
    flow: Flow,
    /// The games that it moves to, or the `memo fn`s that it calls, each with the call and whether that is in a sum.
    recursions: Vec<(DefinitionId, &'a Call, bool)>,
    /// The games whose positions it builds as values.
    built: Vec<DefinitionId>,
    /// The nodes of the graph, for functions and `let`s, from which it can get positions.
    sources: Vec<usize>,
}

impl<'a> Text<'a> {
    fn of(context: &Context, body: &'a Body) -> Self {
        let mut text = Text::default();
        text.read(context, &body.root);
        text
    }

    fn read(&mut self, context: &Context, node: &'a Node) {
        let holds_positions = |ty: &Type| ty.holds(&|ty| *ty == Type::Position);
        let is_position = || context.types.resolve(&node.ty) == Type::Position;
        let own = &mut self.flow;
        match &node.kind {
            Kind::Mover => own.features |= Features::SIDES,
            Kind::End { ending: Ending::Win, side: None, .. } => own.features |= Features::WIN,
            Kind::End { ending: Ending::Win, .. } => own.features |= Features::WINNER | Features::SIDES,
            Kind::End { ending: Ending::Draw, .. } => own.features |= Features::DRAW,
            Kind::End { ending: Ending::Score, side, .. } => {
                own.features |= Features::SCORE | Features::SIDES.when(side.is_some())
            }
            Kind::Move(written) => {
                own.features |= Features::SCORE.when(written.gain.is_some()) | Features::AGAIN.when(written.again);
                self.read_move(context, &written.position);
                return written.gain.iter().chain(&written.label).for_each(|part| self.read(context, part));
            }
            Kind::Word(word) if is_position() => {
                own.held |= if *word == Position::VICTORY.0 { Features::WIN } else { Features::SUMS }
            }
            Kind::Binary { left, .. } | Kind::Assign { target: left, operator: Some(_), .. }
                if context.types.resolve(&left.ty) == Type::Position =>
            {
                own.held |= Features::SUMS
            }
            Kind::Builtin { .. } => match context.inline(node) {
                Some((Inline::SumOfPositions, _)) => own.held |= Features::SUMS,
                // A position that is only asked about cannot be moved to.
                Some((Inline::Query(_), [position, others @ ..])) => {
                    if let Some(call) = context.game_call(position) {
                        return call.arguments.iter().chain(others).for_each(|argument| self.read(context, argument));
                    }
                }
                _ => {}
            },
            Kind::Call(call @ Call { callee: id, .. }) => {
                let signature = &context.checker.definitions[id.0];
                let gives_positions = holds_positions(&signature.result)
                    || signature.parameters.iter().any(|it| it.is_var && holds_positions(&it.ty));
                match signature.kind {
                    DefinitionKind::Game => self.built.push(*id),
                    _ => self.sources.extend(gives_positions.then_some(id.0)),
                }
                self.recursions.extend((signature.kind == DefinitionKind::Memo).then_some((*id, call, false)));
            }
            Kind::Variable(id) if holds_positions(&context.checker.variables[id.0].ty) => {
                self.sources.push(context.checker.definitions.len() + context.checker.variables[id.0].global.0);
            }
            _ => {}
        }
        node.children().into_iter().for_each(|child| self.read(context, child));
    }

    fn read_move(&mut self, context: &Context, position: &'a Node) {
        let terms = context.terms(position);
        let is_sum = terms.len() != 1 || matches!(terms[0], Term::List(_));
        self.flow.features |= Features::SUMS.when(is_sum);
        for term in terms {
            match term {
                Term::Game(call) => {
                    self.recursions.push((call.callee, call, is_sum));
                    call.arguments.iter().for_each(|argument| self.read(context, argument));
                }
                Term::Other(Node { kind: Kind::Word(_), .. }) => self.flow.features |= Features::WIN,
                Term::List(node) | Term::Other(node) => {
                    self.flow.is_open = true;
                    self.read(context, node);
                }
            }
        }
    }
}

/// Adds the games and `memo fn`s of a file to the program, all but their code.
pub fn analyse(context: &mut Context, checked: &Checked) {
    let definitions = context.checker.definitions.len();
    let first = definitions - checked.definitions.len();
    let mut texts: Vec<(usize, Text)> = Vec::new();
    for (id, body) in &checked.definitions {
        texts.push((id.0, Text::of(context, body)));
    }
    for (index, (_, body)) in checked.globals.iter().enumerate() {
        texts.push((definitions + context.lowered.held.len() + index, Text::of(context, body)));
    }
    // A game calls `memo fn`s, but its recursion is through its moves alone; and the other way round.
    for (node, text) in &mut texts {
        let kind = context.checker.definitions.get(*node).map(|signature| signature.kind);
        text.recursions.retain(|(id, ..)| Some(context.checker.definitions[id.0].kind) == kind);
    }
    let flows = spread(context, &texts, checked.globals.len());
    context.lowered.held = flows[definitions..].iter().map(|flow| flow.held).collect();
    context.lowered.definitions.iter_mut().zip(&flows).for_each(|(placed, flow)| placed.flow = *flow);

    let texts = &texts[..checked.definitions.len()];
    let groups = recursive_groups(first, texts);
    let fixed = fixed_parameters(context, first, texts, &groups);
    for (index, (id, text)) in texts.iter().enumerate() {
        let (signature, placed) = (context.checker.definitions[*id].clone(), context.lowered.definitions[*id]);
        if placed.game.is_none() {
            continue;
        }
        signature.parameters.iter().for_each(|parameter| context.declare_shapes(&parameter.ty));
        let heap = context.is_builtin(DefinitionId(*id)).then(|| Heap::named(&signature.name)).flatten();
        let parameters: Vec<_> = signature
            .parameters
            .iter()
            .zip(&fixed[index])
            .map(|(it, &fixed)| Parameter { ty: it.ty.clone(), fixed })
            .collect();
        let opaque = placed.flow.is_open && parameters.iter().any(|it| it.ty.holds(&|ty| *ty == Type::Position));
        let by_side = placed.flow.features.has(Features::SIDES) || opaque;
        let is_own =
            |other: &DefinitionId| other.0.checked_sub(first).is_some_and(|other| groups[other] == groups[index]);
        context.program.games.push(Arc::new(Game {
            name: signature.name.clone(),
            body: placed.function,
            key_width: usize::from(by_side)
                + parameters.iter().filter(|it| !it.fixed).map(|it| it.ty.width()).sum::<usize>(),
            parameters,
            by_side,
            links: Vec::new(),
            features: placed.flow.features,
            opaque,
            breaks: text.recursions.iter().any(|(other, _, is_sum)| *is_sum && is_own(other)),
            heap,
            span: signature.span,
        }));
    }
}

/// The flow of every definition and then of every `let`, old and new.
fn spread(context: &Context, texts: &[(usize, Text)], new_globals: usize) -> Vec<Flow> {
    let held = context.lowered.held.iter().map(|&held| Flow { held, ..Flow::default() });
    let mut flows: Vec<Flow> = context.lowered.definitions.iter().map(|placed| placed.flow).chain(held).collect();
    flows.resize(flows.len() + new_globals, Flow::default());
    texts.iter().for_each(|(node, text)| flows[*node] = text.flow);
    let is_game = |node: usize| context.checker.definitions.get(node).is_some_and(|it| it.kind == DefinitionKind::Game);
    let moves = texts
        .iter()
        .filter(|(node, _)| is_game(*node))
        .flat_map(|(node, text)| text.recursions.iter().map(|(id, ..)| (id.0, *node)));
    let moves: Vec<(usize, usize)> = moves.collect();

    let mut open: Vec<bool> = flows.iter().map(|flow| flow.is_open).collect();
    propagate(&mut open, &moves, |target, source| *source && !std::mem::replace(target, true));
    // Node 2i has the features of i, and node 2i + 1 what it holds.
    let mut features: Vec<Features> = flows.iter().flat_map(|flow| [flow.features, flow.held]).collect();
    let mut edges: Vec<(usize, usize)> =
        moves.iter().flat_map(|&(to, from)| [(2 * to, 2 * from), (2 * to + 1, 2 * from + 1)]).collect();
    for (node, text) in texts {
        edges.extend(text.built.iter().flat_map(|id| [(2 * id.0, 2 * node + 1), (2 * id.0 + 1, 2 * node + 1)]));
        edges.extend(text.sources.iter().map(|source| (2 * source + 1, 2 * node + 1)));
        edges.extend(open[*node].then_some((2 * node + 1, 2 * node)));
    }
    propagate(&mut features, &edges, |target, source| std::mem::replace(target, *target | *source) != *target);
    features.chunks(2).zip(open).map(|(pair, is_open)| Flow { features: pair[0], held: pair[1], is_open }).collect()
}

/// For each new definition, the number of its group of mutually recursive ones.
fn recursive_groups(first: usize, texts: &[(usize, Text)]) -> Vec<usize> {
    let mut graph = DiGraph::<(), (), usize>::default();
    let nodes: Vec<_> = texts.iter().map(|_| graph.add_node(())).collect();
    for (index, (_, text)) in texts.iter().enumerate() {
        for callee in text.recursions.iter().filter_map(|(id, ..)| id.0.checked_sub(first)) {
            graph.add_edge(nodes[index], nodes[callee], ());
        }
    }
    let mut groups = vec![0; texts.len()];
    for (number, group) in petgraph::algo::kosaraju_scc(&graph).iter().enumerate() {
        group.iter().for_each(|node| groups[node.index()] = number);
    }
    groups
}

/// A parameter is fixed if every call within its recursive group passes a fixed parameter for it. A definition that
/// is not recursive has none, since each of its positions would get a table of its own.
fn fixed_parameters(context: &Context, first: usize, texts: &[(usize, Text)], groups: &[usize]) -> Vec<Vec<bool>> {
    let counts: Vec<usize> = texts.iter().map(|(id, _)| context.checker.definitions[*id].parameters.len()).collect();
    let starts: Vec<usize> =
        counts.iter().scan(0, |next, count| Some(std::mem::replace(next, *next + count))).collect();
    let (mut varies, mut edges) = (vec![false; counts.iter().sum()], Vec::new());
    for (caller, (_, text)) in texts.iter().enumerate() {
        let within = |(id, call, _): &(DefinitionId, &'_ Call, bool)| {
            id.0.checked_sub(first)
                .filter(|&callee| groups[callee] == groups[caller])
                .map(|callee| (callee, call.arguments.iter().map(|it| &it.kind).cloned().collect::<Vec<_>>()))
        };
        let calls: Vec<_> = text.recursions.iter().filter_map(within).collect();
        if calls.is_empty() {
            varies[starts[caller]..][..counts[caller]].fill(true);
        }
        for (callee, arguments) in calls {
            for (index, argument) in arguments.iter().enumerate() {
                match argument {
                    Kind::Local(local) if local.0 < counts[caller] => {
                        edges.push((starts[caller] + local.0, starts[callee] + index))
                    }
                    _ => varies[starts[callee] + index] = true,
                }
            }
        }
    }
    propagate(&mut varies, &edges, |target, source| *source && !std::mem::replace(target, true));
    starts
        .iter()
        .zip(&counts)
        .map(|(&start, &count)| varies[start..][..count].iter().map(|varies| !varies).collect())
        .collect()
}
