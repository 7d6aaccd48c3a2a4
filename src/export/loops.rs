//! Writes loops and comprehensions. Ranges and enumerators that the language does not store are not stored here either.

use super::code::{self, Expr, Form, Level, is_heavy};
use super::effects::{Effects, State};
use super::writer::{Writer, braced};
use crate::builtins::{self, Adapter, Inline, Reduction};
use crate::check::tree::{Kind, Node, Pattern};
use crate::ir::Type;

/// What takes the items of a comprehension.
#[derive(Clone)]
pub struct Sink {
    name: String,
    /// Without one, the items are collected.
    reduction: Option<Reduction>,
    is_map: bool,
    /// The condition on which the loops end early.
    is_decided: Option<String>,
    /// How many of its loops enclose the place that is being written.
    depth: usize,
}

impl Writer<'_, '_> {
    /// How a built-in is special, and its arguments.
    pub fn inline<'n>(&self, node: &'n Node) -> Option<(Inline, &'n [Node])> {
        let Kind::Builtin { overload, arguments } = &node.kind else { return None };
        Some((builtins::row(self.types.row(*overload)).inline?, arguments))
    }

    pub fn is_progression(&self, node: &Node) -> bool {
        match self.inline(node) {
            Some((Inline::Adapter(Adapter::Reversed | Adapter::Step), [inner, ..])) => self.is_progression(inner),
            _ => matches!(node.kind, Kind::Range { .. }),
        }
    }

    pub fn is_lazy(&self, node: &Node) -> bool {
        self.is_progression(node) || matches!(self.inline(node), Some((Inline::Enumerator(_), _)))
    }

    /// Whether a node may be evaluated again at little cost, and without a statement.
    pub fn is_cheap(&self, node: &Node) -> bool {
        let is_simple = match &node.kind {
            Kind::Word(_) | Kind::Local(_) | Kind::Unary { .. } | Kind::Field { .. } | Kind::Index { .. } => true,
            Kind::Variable(id) => self.program.global(*id).constant.is_some(),
            Kind::Binary { .. } => self.ty(node) == Type::Int,
            _ => matches!(self.inline(node), Some((Inline::Length, _))),
        };
        is_simple && node.children().into_iter().all(|child| self.is_cheap(child))
    }

    /// A list, or a `Range` for it.
    pub fn indexable(&mut self, node: &Node) -> Expr {
        if !self.is_progression(node) {
            return self.expr(node);
        }
        let name = match (&node.kind, self.inline(node)) {
            (Kind::Range { inclusive: false, .. }, _) => "range",
            (Kind::Range { .. }, _) => "range_through",
            (_, Some((Inline::Adapter(Adapter::Step), _))) => "spaced",
            _ => "backwards",
        };
        let operands: Vec<_> = node.children().into_iter().map(|child| (child, "")).collect();
        let operands = self.operands_by(&operands, &Effects::default(), |it, node, _| it.indexable(node));
        self.helper(name, &operands).with(Form::Special)
    }

    /// The same, or `Cases` for an enumerator.
    pub fn iterable(&mut self, node: &Node) -> Expr {
        match self.inline(node) {
            Some((Inline::Enumerator(_), _)) => self.call_helper(node).with(Form::Special),
            _ => self.indexable(node),
        }
    }

    /// The list that a lazy node stands for.
    pub fn stored(&mut self, node: &Node) -> Expr {
        let items = self.iterable(node);
        self.helper("to_list", &[items])
    }

    /// Writes a loop, with shared copies of the large values that it puts in keys, so that they are hashed only once.
    pub fn sharing(&mut self, repeated: &Node, write: impl FnOnce(&mut Self)) {
        let (arguments, mut renamed) = (self.program.shared_arguments(repeated), Vec::new());
        let writes = if arguments.is_empty() { Default::default() } else { self.effects([repeated]).writes };
        for argument in arguments {
            let Kind::Local(id) = argument.kind else { continue };
            let is_changed = writes.contains(&State::Local(id.0)) || !self.is_read(id);
            if let Some(name) = self.locals[id.0].clone().filter(|_| !is_changed && self.shared.insert(id)) {
                let copy = self.helper("shared", &[Expr::primary(&name)]);
                let name_of_copy = self.names.take(&format!("shared_{name}"));
                self.line(format!("[[maybe_unused]] const auto& {name_of_copy} = {copy};"));
                self.locals[id.0] = Some(name_of_copy);
                renamed.push((id, name));
            }
        }
        write(self);
        for (id, name) in renamed {
            self.shared.remove(&id);
            self.locals[id.0] = Some(name);
        }
    }

    pub fn while_loop(&mut self, condition: &Node, body: &Node) {
        let (lines, head) = self.scope(|it| {
            let mut head = it.expr(condition);
            if !it.lines.is_empty() {
                it.line(format!("if ({}) break;", head.negated()));
                head = Expr::primary("true");
            }
            it.statement(body, &[]);
            head
        });
        self.lines.extend(braced(&format!("while ({head})"), lines));
    }

    pub fn for_loop(&mut self, pattern: &Pattern, source: &Node, body: &Node) {
        let is_clause = ends_in_yield(body);
        let change_depth = |it: &mut Self, by: isize| {
            it.sinks
                .last_mut()
                .filter(|_| is_clause)
                .into_iter()
                .for_each(|sink| sink.depth = sink.depth.wrapping_add_signed(by))
        };
        self.each(pattern, source, &self.effects([body]), &mut |it| {
            change_depth(it, 1);
            it.statement(body, &[]);
            change_depth(it, -1);
        });
        let is_decided =
            self.sinks.last().filter(|sink| is_clause && sink.depth > 0).and_then(|it| it.is_decided.clone());
        self.lines.extend(is_decided.map(|condition| format!("if ({condition}) break;")));
    }

    /// A loop whose body has the effects `later`.
    fn each(&mut self, pattern: &Pattern, source: &Node, later: &Effects, body: &mut dyn FnMut(&mut Self)) {
        let (item, span) = (self.ty(source).item(), source.span);
        let is_counted = matches!(pattern, Pattern::Local(_) | Pattern::Ignore);
        let pair = if let Pattern::Tuple(parts) | Pattern::Items(parts, _) = pattern { parts.as_slice() } else { &[] };
        match (&source.kind, self.inline(source), pair) {
            // A loop that counts up to the greatest `int` and through it would overflow, so it must start far below.
            (Kind::Range { start, end, inclusive }, ..)
                if is_counted && (!inclusive || self.program.constant(start).is_some_and(|first| first < 1 << 62)) =>
            {
                let is_steady = self.is_cheap(end) && !self.effects([&**end]).is_disturbed_by(later);
                let (start, end) = self.pair(start, end);
                self.counting(pattern, start, (end, is_steady), *inclusive, |it, _| body(it));
            }
            (_, Some((Inline::Adapter(Adapter::Enumerate), [cases])), [first, second])
                if self.is_lazy(cases) && !self.is_progression(cases) =>
            {
                let counter = self.declare("counter", "ll", &code::integer(0), false);
                self.each(second, cases, later, &mut |it| {
                    it.bind(first, Expr::primary(format!("{counter}++")), &Type::Int, false, span);
                    body(it);
                });
            }
            (_, Some((Inline::Adapter(Adapter::Enumerate | Adapter::Zip), lists)), [first, second]) => {
                let (counter, parts) =
                    if lists.len() == 1 { (first, vec![second]) } else { (&Pattern::Ignore, vec![first, second]) };
                self.in_step(counter, lists, &parts, later, body);
            }
            _ => {
                let mut items = match &source.kind {
                    Kind::List { items } if !items.is_empty() && !is_heavy(&item) => self.braced_list(items),
                    _ => self.iterable(source),
                };
                let is_new = matches!(source.kind, Kind::List { .. } | Kind::Slice { .. }) || items.form != Form::Usual;
                if self.ty(source) == Type::Str {
                    items = self.helper("chars", &[items]);
                } else if !is_new && !self.can_borrow(source, later) {
                    items = self.saved(source, items, "items");
                }
                // An entry of a map is not quite a pair, so a name for it is a copy.
                let can_borrow = !matches!((self.ty(source), pair), (Type::Map(..), []));
                let (lines, declarator) = self.scope(|it| {
                    let (declarator, left) = it.declarator(pattern, &item, can_borrow, span);
                    left.into_iter().for_each(|(part, value, ty)| it.open(part, value, &ty, span));
                    body(it);
                    declarator
                });
                self.lines.extend(braced(&format!("for ({declarator} : {items})"), lines));
            }
        }
    }

    /// Items that need no `vector`. They must have one type.
    fn braced_list(&mut self, items: &[Node]) -> Expr {
        let mut items = self.operands(items);
        if items.iter().any(|item| item.form != Form::Narrow) {
            items = items.into_iter().map(Expr::widened).collect();
        }
        Expr::primary(format!("{{{}}}", code::listed(&items)))
    }

    /// The end comes with whether it may be evaluated in every round.
    fn counting(
        &mut self,
        pattern: &Pattern,
        start: Expr,
        end: (Expr, bool),
        inclusive: bool,
        body: impl FnOnce(&mut Self, &str),
    ) {
        let (lines, head) = self.scope(|it| {
            let name = if let Pattern::Local(id) = pattern { it.introduce(*id) } else { it.names.take("i") };
            let (limit, declared) = match end {
                (end, true) => (end.within(Level::Sum), String::new()),
                (end, false) => {
                    let limit = it.names.take(if inclusive { "last" } else { "end" });
                    (limit.clone(), format!(", {limit} = {end}"))
                }
            };
            body(it, &name);
            format!(
                "for (ll {name} = {start}{declared}; {name} {} {limit}; {name}++)",
                if inclusive { "<=" } else { "<" }
            )
        });
        self.lines.extend(braced(&head, lines));
    }

    /// Goes through one list or two by their index.
    fn in_step(
        &mut self,
        counter: &Pattern,
        lists: &[Node],
        parts: &[&Pattern],
        later: &Effects,
        body: impl FnOnce(&mut Self),
    ) {
        let (mut later, mut held) = (later.clone(), Vec::new());
        later.add(&self.effects(lists));
        for list in lists {
            let value = self.indexable(list);
            held.push(self.held(list, value, &later));
        }
        let lengths: Vec<Expr> = held.iter().map(|list| self.helper("len", std::slice::from_ref(list))).collect();
        let end = if let [only] = lengths.as_slice() { only.clone() } else { Expr::call("min", &lengths) };
        self.counting(counter, code::integer(0), (end, true), false, |it, index| {
            for ((list, value), part) in
                lists.iter().zip(&held).zip(parts).filter(|(_, part)| !matches!(part, Pattern::Ignore))
            {
                let (ty, element) = (it.ty(list), value.method("at", &[Expr::primary(index)]));
                let item = it.item(&ty, element);
                it.bind(part, item, &ty.item(), ty != Type::Str, list.span);
            }
            body(it);
        });
    }

    /// Builds a map that is written out, or a comprehension.
    pub fn collect(&mut self, node: &Node, name: &str) -> Expr {
        let (ty, is_map) = (self.spell(node), matches!(self.ty(node), Type::Map(..)));
        let name = self.names.take(if name.is_empty() { "items" } else { name });
        self.line(format!("{ty} {name};"));
        self.sinks.push(Sink { name: name.clone(), reduction: None, is_map, is_decided: None, depth: 0 });
        match &node.kind {
            Kind::Comprehension { loops, .. } => self.statement(loops, &[]),
            _ => node.children().into_iter().for_each(|entry| self.yield_item(entry)),
        }
        self.sinks.pop();
        Expr::primary(name).with(Form::Fresh)
    }

    /// `sum`, `any` and their kin, of a comprehension or of a lazy list.
    pub fn reduce(&mut self, reduction: Reduction, source: &Node, name: &str) -> Expr {
        let item = self.ty(source).item();
        let spelt = self.unit.spell(&item, source.span);
        let (usual, declaration) = match reduction {
            Reduction::Sum | Reduction::Xor | Reduction::Count => ("total", "ll {} = 0;".into()),
            Reduction::Any => ("any", "bool {} = false;".into()),
            Reduction::All => ("all", "bool {} = true;".into()),
            Reduction::Min => ("least", format!("Extreme<{spelt}, std::less<>> {{}};")),
            Reduction::Max => ("greatest", format!("Extreme<{spelt}, std::greater<>> {{}};")),
        };
        let is_extreme = matches!(reduction, Reduction::Min | Reduction::Max);
        let name = self.names.take(if name.is_empty() || is_extreme { usual } else { name });
        self.line(declaration.replace("{}", &name));
        // A list in brackets is evaluated in full, since its items may have effects.
        let is_decided = match (reduction, &source.kind) {
            (_, Kind::Comprehension { is_lazy: false, .. }) => None,
            (Reduction::Any, _) => Some(name.clone()),
            (Reduction::All, _) => Some(format!("!{name}")),
            _ => None,
        };
        self.sinks.push(Sink { name: name.clone(), reduction: Some(reduction), is_map: false, is_decided, depth: 0 });
        if let Kind::Comprehension { loops, .. } = &source.kind {
            self.statement(loops, &[]);
        } else {
            let items = self.iterable(source);
            let (lines, each) = self.scope(|it| {
                let each = it.names.take("item");
                it.accept(Expr::primary(&each));
                each
            });
            let spelt = if is_heavy(&item) { format!("const {spelt}&") } else { spelt };
            self.lines.extend(braced(&format!("for ({spelt} {each} : {items})"), lines));
        }
        self.sinks.pop();
        self.unit.needed.extend(is_extreme.then_some("Extreme"));
        if is_extreme { Expr::primary(name).method("result", &[]) } else { Expr::primary(name).with(Form::Fresh) }
    }

    pub fn yield_item(&mut self, item: &Node) {
        let sink = self.sinks.last().cloned().expect("a comprehension has a sink");
        if let (true, Kind::Tuple { fields }) = (sink.is_map, &item.kind) {
            let (key, value) = self.pair(&fields[0], &fields[1]);
            return self.line(format!("{}[{key}] = {value};", sink.name));
        }
        let item = self.expr(item);
        self.accept(item);
    }

    fn accept(&mut self, item: Expr) {
        let Sink { name, reduction, is_decided, depth, .. } =
            self.sinks.last().cloned().expect("a comprehension has a sink");
        let decide = |condition: Expr, result: bool| {
            let leave = is_decided.as_ref().filter(|_| depth > 0).map(|_| "break;".into());
            braced(&format!("if ({condition})"), [format!("{name} = {result};")].into_iter().chain(leave).collect())
        };
        self.lines.extend(match reduction {
            None => vec![format!("{name}.push_back({item});")],
            Some(Reduction::Sum | Reduction::Count) => vec![format!("{name} += {item};")],
            Some(Reduction::Xor) => vec![format!("{name} ^= {item};")],
            Some(Reduction::Min | Reduction::Max) => vec![format!("{name}.add({item});")],
            Some(Reduction::Any) => decide(item, true),
            Some(Reduction::All) => decide(item.negated(), false),
        });
    }
}

/// Whether a statement is the rest of the clauses of a comprehension.
fn ends_in_yield(node: &Node) -> bool {
    match &node.kind {
        Kind::For { .. } | Kind::If { .. } | Kind::Block { .. } => {
            node.children().last().is_some_and(|it| ends_in_yield(it))
        }
        kind => matches!(kind, Kind::Yield { .. }),
    }
}
