//! Checks `guess`. Besides its loops, it gets a *question*: its expression as a function of the formula's parameters,
//! which can be asked about cases that the loops do not reach.

use std::sync::LazyLock;

use super::experiments::step;
use super::hints::Applied;
use super::inference::Application;
use super::tree::{Kind, LocalId, Node, Pattern};
use super::{FileChecker, Result};
use crate::builtins::{self, Scheme};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Guess, Step, Type, View};
use crate::syntax::ast::{self, Clause, Comparison, Prefix};

const MOST_PARAMETERS: usize = 4;

/// A condition that keeps something below a number of at least this is taken to limit the work, and not the game.
const LEAST_SIZE_LIMIT: i64 = 3;

static ANSWERS: LazyLock<[Scheme; 4]> =
    LazyLock::new(|| ["(int) -> int", "(bool) -> int", "(outcome) -> int", "(value) -> int"].map(Scheme::parse));
static PARAMETERS: LazyLock<[Scheme; 5]> = LazyLock::new(|| {
    ["(int) -> int", "(bool) -> int", "(str) -> int", "([int]) -> int", "([(int, int)]) -> int"].map(Scheme::parse)
});

impl FileChecker<'_> {
    pub(super) fn guess(&mut self, subject: &ast::Expr, clauses: &[Clause], span: Span) -> Result<Node> {
        let (outer, outer_loops) = (self.body.declared.len(), self.body.loop_variables.len());
        let (first_local, mut view, mut case) = (self.body.locals.len(), None, None);
        // A jump out of the loops would leave the collection unfinished.
        self.body.nesting.sealed += 1;
        let loops = self.with_clauses(clauses, span, |this| {
            let (bound, looped) =
                (this.body.declared[outer..].to_vec(), this.body.loop_variables[outer_loops..].to_vec());
            let subject = this.value(subject)?;
            this.require_one_of(&*ANSWERS, &subject, "it finds formulas for numbers, booleans, outcomes and values")?;
            let is_repeated = clauses.iter().any(|it| matches!(it, Clause::For(pattern, _) if binds_nothing(pattern)));
            let parameters = this.parameters(&subject, &bound, &looped, is_repeated, span)?;
            let mut operands: Vec<Node> =
                parameters.iter().map(|&id| this.use_local(id, this.body.locals[id.0].span)).collect();
            for parameter in &operands {
                let help = "a variable of a formula is an `int`, `bool`, `str`, `[int]` or `[(int, int)]`";
                this.require_one_of(&*PARAMETERS, parameter, help)?;
            }
            let mut steps = Vec::new();
            if let Some((found, position)) = this.view_of(&subject)
                && matches!(&operands[..], [only] if this.types.head(&only.ty) == Type::Int)
                && let Some(argument) = this.varying_argument(position, &bound, &parameters)
            {
                view = Some((found, argument));
                steps.push(step(Step::Subject, vec![position.clone()], span));
            }
            case = Some((parameters, bound, subject.clone()));
            operands.push(subject);
            steps.push(step(Step::Row, operands, span));
            Ok(Node::block(steps, span))
        })?;
        self.body.nesting.sealed -= 1;
        let (parameters, bound, subject) = case.expect("the clauses lead to the expression");
        let begin = step(Step::Begin(self.names(&parameters), Vec::new()), Vec::new(), span);

        let question = question(&loops, clauses.len(), &parameters, &bound, subject);
        let mut captured = question.as_ref().map(locals_in).unwrap_or_default();
        captured.retain(|id| id.0 < first_local);
        let mut arguments = Vec::new();
        if let Some(question) = question.filter(|_| captured.iter().all(|id| !self.body.locals[id.0].is_var)) {
            let local = |&id: &LocalId| self.use_local(id, span);
            arguments = [question].into_iter().chain(parameters.iter().chain(&captured).map(local)).collect();
        }
        let is_hidden = |name: &&str| !matches!(self.checker.find_call(self.scope, name), Ok(None));
        let hidden = builtins::all().iter().map(|row| row.name()).filter(is_hidden).map(String::from).collect();
        let guess = Guess { view, parameters: parameters.len(), question: None, hidden };
        Ok(Node::block(vec![begin, loops, step(Step::Guess(guess.into()), arguments, span)], span))
    }

    /// The variables that the expression mentions. But one or two integers that the loops run through are the parameters
    /// even if it reaches them only through a `let`, unless each case `is_repeated`, as for random draws.
    fn parameters(
        &mut self,
        subject: &Node,
        bound: &[LocalId],
        looped: &[LocalId],
        is_repeated: bool,
        span: Span,
    ) -> Result<Vec<LocalId>> {
        let used = locals_in(subject);
        let mentioned: Vec<LocalId> = bound.iter().copied().filter(|id| used.contains(id)).collect();
        let names = self.names(looped);
        let is_number =
            |id: &LocalId| matches!(self.types.head(&self.body.locals[id.0].ty), Type::Int | Type::Unknown(_));
        if (names.len() == 1 || names.len() == 2 && names[0] != names[1])
            && looped.iter().all(is_number)
            && self.types.head(&subject.ty) != Type::Value
            && (!is_repeated || mentioned.iter().all(|id| looped.contains(id)))
        {
            return Ok(looped.to_vec());
        }
        if (1..=MOST_PARAMETERS).contains(&mentioned.len()) {
            return Ok(mentioned);
        }
        let error = Diagnostic::new(format!(
            "`guess` needs an expression in one to four variables of its clauses, and this has {}",
            mentioned.len()
        ));
        Err(error.at(span).help(match mentioned.len() {
            0 => "as in `guess sg(heap(n)) for n in 0..100`",
            _ => "put numbers that play the same part in one list, as in `for xs in lists(5, 0..4)`",
        }))
    }

    fn require_one_of(&mut self, schemes: &'static [Scheme], node: &Node, help: &str) -> Result<()> {
        let (schemes, arguments) = (schemes.iter().enumerate().collect(), vec![(node.ty.clone(), node.span)]);
        let chosen =
            self.types.choose(Application { applied: Applied::Named("guess"), schemes, arguments, span: node.span });
        chosen.map(drop).map_err(|error| error.help(help))
    }

    /// The position whose Grundy value decides an expression, and how it does.
    fn view_of<'n>(&self, node: &'n Node) -> Option<(View, &'n Node)> {
        let flipped = |(view, position)| match view {
            View::Wins => Some((View::Loses, position)),
            View::Loses => Some((View::Wins, position)),
            _ => None,
        };
        match &node.kind {
            Kind::Builtin { overload, arguments } => {
                match (builtins::row(self.types.row(*overload)).name(), arguments.as_slice()) {
                    ("sg", [position]) => Some((View::Grundy, position)),
                    ("wins", [position]) => Some((View::Wins, position)),
                    ("outcome", [position]) => Some((View::Outcome, position)),
                    _ => None,
                }
            }
            Kind::Unary { prefix: Prefix::Not, operand } => flipped(self.view_of(operand)?),
            Kind::Compare { first, rest } => {
                let [(comparison, Node { kind: Kind::Word(word), .. })] = rest.as_slice() else { return None };
                let equal = match (self.view_of(first)?, word) {
                    ((View::Grundy | View::Outcome, position), 0) => (View::Loses, position),
                    ((View::Outcome, position), 2) => (View::Wins, position),
                    _ => return None,
                };
                match comparison {
                    Comparison::Equal => Some(equal),
                    Comparison::NotEqual => flipped(equal),
                    Comparison::Greater if *word == 0 => flipped(equal),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Which argument of a game is the one variable, if the others are the same in every case.
    fn varying_argument(&self, position: &Node, bound: &[LocalId], variables: &[LocalId]) -> Option<usize> {
        let (Kind::Call(call), [variable]) = (&position.kind, variables) else { return None };
        let varies = |node: &Node| match node.kind {
            Kind::Local(local) => bound.contains(&local),
            Kind::Builtin { .. } | Kind::Call(_) | Kind::Assign { .. } | Kind::Push { .. } | Kind::Pop { .. } => true,
            _ => false,
        };
        let varying: Vec<_> = call.arguments.iter().enumerate().filter(|(_, it)| it.holds(&varies)).collect();
        let [(index, Node { kind: Kind::Local(local), .. })] = varying[..] else { return None };
        (local == variable && self.checker.definitions[call.callee.0].kind == ast::DefinitionKind::Game)
            .then_some(index)
    }
}

fn binds_nothing(pattern: &ast::Pattern) -> bool {
    matches!(pattern.kind, ast::PatternKind::Ignore)
}

/// A block of the `let`s and conditions among the clauses that depend only on the parameters, and then the subject.
fn question(
    mut loops: &Node,
    clauses: usize,
    parameters: &[LocalId],
    bound: &[LocalId],
    subject: Node,
) -> Option<Node> {
    let (mut known, mut statements) = (parameters.to_vec(), Vec::new());
    let is_known =
        |node: &Node, known: &[LocalId]| locals_in(node).iter().all(|id| known.contains(id) || !bound.contains(id));
    for _ in 0..clauses {
        loops = match &loops.kind {
            Kind::For { body, .. } => body,
            Kind::If { branches, .. } => {
                let conditions = conjuncts(&branches[0].condition).into_iter();
                statements.extend(conditions.filter(|it| is_known(it, &known) && !limits_size(it)).cloned());
                &branches[0].then
            }
            Kind::Block { statements: inner } => {
                let [binding @ Node { kind: Kind::Let { pattern, value }, .. }, rest] = &inner[..] else { return None };
                if is_known(value, &known) && !locals_of(pattern).iter().any(|id| parameters.contains(id)) {
                    known.extend(locals_of(pattern));
                    statements.push(binding.clone());
                }
                rest
            }
            _ => return None,
        };
    }
    let span = subject.span;
    is_known(&subject, &known).then(|| Node::block(statements.into_iter().chain([subject]).collect(), span))
}

fn conjuncts(condition: &Node) -> Vec<&Node> {
    match &condition.kind {
        Kind::And { left, right } => [conjuncts(left), conjuncts(right)].concat(),
        _ => vec![condition],
    }
}

/// Whether a condition is like `len(xs) <= 4`.
fn limits_size(condition: &Node) -> bool {
    let Kind::Compare { rest, .. } = &condition.kind else { return false };
    matches!(
        rest.last(),
        Some((Comparison::Less | Comparison::LessOrEqual, Node { kind: Kind::Word(LEAST_SIZE_LIMIT..), .. }))
    )
}

fn locals_in(node: &Node) -> Vec<LocalId> {
    let mut locals = Vec::new();
    node.walk(&mut |node| match node.kind {
        Kind::Local(id) if !locals.contains(&id) => locals.push(id),
        _ => {}
    });
    locals
}

fn locals_of(pattern: &Pattern) -> Vec<LocalId> {
    match pattern {
        Pattern::Ignore => Vec::new(),
        Pattern::Local(id) => vec![*id],
        Pattern::Tuple(parts) | Pattern::Items(parts, _) | Pattern::Position(_, parts, _) => {
            parts.iter().flat_map(locals_of).collect()
        }
    }
}
