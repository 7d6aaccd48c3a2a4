//! Checks `check`, `table`, `plot`, `guess` and `explain`. Each becomes its loops, with a step for every case.

use super::effects::Owner;
use super::hints::Applied;
use super::inference::Application;
use super::tree::{Kind, LocalId, Node};
use super::{FileChecker, Result};
use crate::builtins::{self, Scheme};
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::{Step, Type, View};
use crate::syntax::ast::{self, Clause, Comparison, Prefix, StatementKind};

impl FileChecker<'_> {
    pub(super) fn experiment(&mut self, statement: &ast::Statement) -> Result<Node> {
        let (clauses, span) = (statement.clauses.as_slice(), statement.span);
        let block = |steps| Ok(Node::block(steps, span));
        if let StatementKind::Check(condition) = &statement.kind {
            return block(vec![self.check(condition, clauses, span)?]);
        }
        self.uses.outside.push((self.body.owner, "prints", span));
        let variables = clauses.iter().filter(|clause| matches!(clause, Clause::For(..))).count();
        match &statement.kind {
            StatementKind::Plot { subject, file } if variables == 0 => {
                block(vec![self.with_clauses(clauses, span, |this| {
                    let help =
                        "say what varies, as in `plot sg(heap(n)) for n in 0..100`; only a `value` is drawn on its own";
                    let mut operands = vec![this.typed(subject, &Type::Value).map_err(|error| error.help(help))?];
                    operands.extend(file.as_ref().map(|file| this.typed(file, &Type::Str)).transpose()?);
                    Ok(step(Step::Thermograph, operands, span))
                })?])
            }
            StatementKind::Plot { subject, file } => {
                let [begin, rows] = self.rows(std::slice::from_ref(subject), clauses, span, Some("plot"), &mut None)?;
                self.body.nesting.sealed += 1;
                let file = file.as_ref().map(|file| self.typed(file, &Type::Str)).transpose()?;
                self.body.nesting.sealed -= 1;
                block(vec![begin, rows, step(Step::Plot, file.into_iter().collect(), span)])
            }
            StatementKind::Guess(subject) => {
                let mut view = None;
                let [begin, rows] =
                    self.rows(std::slice::from_ref(subject), clauses, span, Some("guess"), &mut view)?;
                block(vec![begin, rows, step(Step::Guess(view), vec![], span)])
            }
            StatementKind::Table(columns) => {
                let [begin, rows] = self.rows(columns, clauses, span, None, &mut None)?;
                block(vec![begin, rows, step(Step::Table, vec![], span)])
            }
            _ => block(vec![]),
        }
    }

    /// A failure shows the variables of the loops round the `check`, and then all that its clauses bind.
    fn check(&mut self, condition: &ast::Expr, clauses: &[Clause], span: Span) -> Result<Node> {
        let (outer, mut shown) = (self.body.declared.len(), self.body.loop_variables.clone());
        self.body.checks += usize::from(self.body.owner == Owner::Statement);
        self.with_clauses(clauses, span, |this| {
            let help = this.help_with_check(span);
            let condition = this.typed(condition, &Type::Bool);
            let condition = condition.map_err(|error| help.into_iter().fold(error, Diagnostic::help))?.into();
            shown.extend(&this.body.declared[outer..]);
            let shown = this.names(&shown).into_iter().zip(shown.iter().map(|&id| this.use_local(id, span))).collect();
            Ok(Node::statement(Kind::Check { condition, shown }, span))
        })
    }

    fn names(&self, locals: &[LocalId]) -> Vec<String> {
        locals.iter().map(|id| self.body.locals[id.0].name.clone()).collect()
    }

    /// The step that starts a collection, and the loops that fill it. A `drawn` one has one or two `int` variables.
    fn rows(
        &mut self,
        columns: &[ast::Expr],
        clauses: &[Clause],
        span: Span,
        drawn: Option<&str>,
        view: &mut Option<(View, usize)>,
    ) -> Result<[Node; 2]> {
        let (outer, mut names) = (self.body.declared.len(), Vec::new());
        let outer_loops = self.body.loop_variables.len();
        // A jump out of the loops would leave the collection unfinished.
        self.body.nesting.sealed += 1;
        let loops = self.with_clauses(clauses, span, |this| {
            let bound = this.body.declared[outer..].to_vec();
            let variables = this.body.loop_variables[outer_loops..].to_vec();
            names = this.names(&variables);
            let mut operands: Vec<Node> =
                variables.iter().map(|&id| this.use_local(id, this.body.locals[id.0].span)).collect();
            if let Some(word) = drawn {
                if !(1..=2).contains(&variables.len()) || (names.len() == 2 && names[0] == names[1]) {
                    let error = Diagnostic::new(format!(
                        "`{word}` needs one or two variables, each with its own name, and has {}",
                        variables.len()
                    ));
                    return Err(error.at(span).help(format!("as in `{word} sg(heap(n)) for n in 0..100`")));
                }
                let as_int = |variable| {
                    this.expect(variable, &Type::Int)
                        .map_err(|error| error.note(format!("the variables of `{word}` are numbers")))
                };
                operands = operands.into_iter().map(as_int).collect::<Result<_>>()?;
            }
            operands.extend(this.values(columns)?);
            let mut steps = Vec::new();
            if let (Some("guess"), Some(subject)) = (drawn, operands.last()) {
                this.require_guessable(subject)?;
                if let Some((found, position)) = this.view_of(subject)
                    && let Some(argument) = this.varying_argument(position, &bound, &variables)
                {
                    *view = Some((found, argument));
                    steps.push(step(Step::Subject, vec![position.clone()], span));
                }
            }
            steps.push(step(Step::Row, operands, span));
            Ok(Node::block(steps, span))
        })?;
        self.body.nesting.sealed -= 1;
        let headings = columns
            .iter()
            .map(|column| self.sources.text(column.span).split('\n').map(str::trim).collect::<Vec<_>>().join(" "));
        Ok([step(Step::Begin(names, headings.collect()), vec![], span), loops])
    }

    fn require_guessable(&mut self, subject: &Node) -> Result<()> {
        static KINDS: std::sync::LazyLock<[Scheme; 3]> =
            std::sync::LazyLock::new(|| ["(int) -> int", "(bool) -> int", "(outcome) -> int"].map(Scheme::parse));
        let (schemes, arguments) = (KINDS.iter().enumerate().collect(), vec![(subject.ty.clone(), subject.span)]);
        let chosen =
            self.types.choose(Application { applied: Applied::Named("guess"), schemes, arguments, span: subject.span });
        chosen.map(drop).map_err(|error| error.help("it finds formulas for numbers, booleans and outcomes"))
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

    pub(super) fn explain(&mut self, position: &ast::Expr, side: Option<&ast::Expr>, span: Span) -> Result<Node> {
        self.uses.outside.push((self.body.owner, "prints", span));
        let mut operands = vec![self.typed(position, &Type::Position)?];
        operands.extend(side.map(|side| self.typed(side, &Type::Side)).transpose()?);
        Ok(step(Step::Explain, operands, span))
    }
}

pub(super) fn step(step: Step, arguments: Vec<Node>, span: Span) -> Node {
    Node::statement(Kind::Experiment { step, arguments }, span)
}
