//! Checks calls of games, functions, built-ins and the two methods.

use super::effects::{Owner, Used};
use super::inference::Use;
use super::tree::{Call, DefinitionId, Kind, Node};
use super::{Result, Signature, Unit, hints};
use crate::builtins;
use crate::diagnostic::{Diagnostic, Span};
use crate::ir::Type;
use crate::syntax::ast::{self, DefinitionKind, Name};

impl Unit<'_> {
    pub(super) fn call(&mut self, name: &Name, arguments: &[ast::Argument], span: Span) -> Result<Node> {
        if let Some(id) = self.checker.find_call(self.scope, &name.text).map_err(|error| error.at(name.span))? {
            return self.call_definition(id, arguments, span);
        }
        if builtins::named(&name.text).next().is_none() {
            return Err(self.unknown_function(name));
        }
        if let Some(argument) = arguments.iter().find(|argument| argument.is_var) {
            return Err(Diagnostic::new(format!("`{}` changes none of its arguments", name.text))
                .at(argument.value.span)
                .help("drop the `var`"));
        }
        let mut operands = arguments.iter().map(|argument| self.value(&argument.value)).collect::<Result<Vec<_>>>()?;
        // Of several arguments, `min` and `max` take two at a time.
        while operands.len() > 2 && matches!(name.text.as_str(), "min" | "max") {
            let mut pairs = std::mem::take(&mut operands).into_iter();
            while let Some(first) = pairs.next() {
                operands.push(match pairs.next() {
                    Some(second) => self.call_builtin(name, vec![first, second], span)?,
                    None => first,
                });
            }
        }
        self.call_builtin(name, operands, span)
    }

    fn call_builtin(&mut self, name: &Name, operands: Vec<Node>, span: Span) -> Result<Node> {
        let all = || builtins::named(&name.text).map(|row| (row, builtins::scheme(row)));
        let schemes: Vec<_> = all().filter(|(_, scheme)| scheme.takes(operands.len())).collect();
        let Some(&(row, _)) = schemes.first() else {
            let forms = all().map(|(_, scheme)| scheme.text).collect::<Vec<_>>().join("; ");
            let error =
                Diagnostic::new(format!("`{}` does not take {}", name.text, count_of_arguments(operands.len())));
            return Err(error.at(span).note(format!("it takes: {forms}")));
        };
        self.uses.outside.extend(builtins::row(row).effect.map(|what| (self.context.owner, what, span)));
        let arguments = operands.iter().map(|operand| (operand.ty.clone(), operand.span)).collect();
        let (ty, overload) = self.types.choose(Use { name: format!("`{}`", name.text), schemes, arguments, span })?;
        Ok(Node::new(Kind::Builtin { overload, arguments: operands }, ty, span))
    }

    fn call_definition(&mut self, id: DefinitionId, arguments: &[ast::Argument], span: Span) -> Result<Node> {
        let signature = self.checker.definitions[id.0].clone();
        check_count(&signature, arguments.len(), span)?;
        if matches!(signature.result, Type::Unknown(_)) {
            self.check_now(Owner::Definition(id));
        }
        self.uses.names.push((self.context.owner, Used::Definition(id), span));
        let (mut operands, mut lent) = (Vec::new(), Vec::new());
        for (ast::Argument { is_var, value }, parameter) in arguments.iter().zip(&signature.parameters) {
            if *is_var != parameter.is_var {
                let (verb, help) =
                    if *is_var { ("does not change", "drop the `var`") } else { ("changes", "write `var` before it") };
                let error = Diagnostic::new(format!("`{}` {verb} its parameter `{}`", signature.name, parameter.name));
                return Err(error.at(value.span).help(help));
            }
            let node = if *is_var { self.place(value)? } else { self.value(value)? };
            let found = self.types.head(&node.ty);
            let node = self.expect(node, &parameter.ty).map_err(|error| {
                let error = error.note(format!("it is `{signature}`"));
                let help = format!(
                    "a parameter without a type is an `int`; to pass this, declare `{}: {}`",
                    parameter.name,
                    self.types.show(&found)
                );
                if parameter.ty == Type::Int && signature.scope == self.scope { error.help(help) } else { error }
            })?;
            if *is_var {
                let root = self.sources.text(node.root().span);
                if lent.contains(&root) {
                    return Err(Diagnostic::new(format!("`{root}` is passed as `var` twice in one call"))
                        .at(value.span)
                        .help("pass it once, with the indices"));
                }
                lent.push(root);
                if let Kind::Variable(variable) = node.root().kind {
                    self.uses.lent.push((id, variable, value.span));
                }
            }
            operands.push(node);
        }
        Ok(Node::new(
            Kind::Call(Call { callee: id, arguments: operands, span }),
            self.types.head(&signature.result),
            span,
        ))
    }

    pub(super) fn method(
        &mut self,
        receiver: &ast::Expr,
        name: &Name,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Result<Node> {
        let count = match name.text.as_str() {
            "push" => 1,
            "pop" => 0,
            _ => return Err(hints::unknown_method(name)),
        };
        if arguments.len() != count {
            let error = Diagnostic::new(format!("`{}` takes {}", name.text, count_of_arguments(count))).at(span);
            return Err(if count == 0 { error.help("`remove(xs, i)` gives a list without item `i`") } else { error });
        }
        let (item, list) = (self.types.fresh(), self.place(receiver)?);
        let is_string = self.types.head(&list.ty) == Type::Str;
        let list = self.expect(list, &Type::list(item.clone()));
        let list = list.map_err(|error| if is_string { error.help("a string grows with `+=`") } else { error })?.into();
        Ok(match arguments.first() {
            Some(argument) => Node::statement(Kind::Push { list, item: self.typed(argument, &item)?.into() }, span),
            None => Node::new(Kind::Pop { list }, self.types.head(&item), span),
        })
    }

    pub(super) fn game_named(&self, name: &Name) -> Result<DefinitionId> {
        match self.checker.find_call(self.scope, &name.text).map_err(|error| error.at(name.span))? {
            Some(id) if self.checker.definitions[id.0].kind == DefinitionKind::Game => Ok(id),
            None if builtins::named(&name.text).next().is_none() => Err(self.unknown_function(name)),
            _ => {
                Err(Diagnostic::new(format!("`{}` is not a game, so it cannot be a pattern", name.text)).at(name.span))
            }
        }
    }

    fn unknown_function(&self, name: &Name) -> Diagnostic {
        let own = self.checker.visible(self.scope).flat_map(|scope| scope.calls.keys().map(String::as_str));
        let known = own.chain(builtins::all().iter().map(|builtin| builtin.name()));
        let error = Diagnostic::new(format!("there is no game or function `{}`", name.text))
            .at(name.span)
            .suggest(&name.text, known);
        match self.checker.scopes.iter().find(|scope| scope.calls.contains_key(&name.text)) {
            Some(scope) => error.help(format!("add `import {}`", scope.name)),
            None if crate::load::bundled(&name.text).is_some() => error.help(format!("add `import {}`", name.text)),
            None => hints::for_unknown_function(error, &name.text),
        }
    }
}

pub(super) fn check_count(signature: &Signature, given: usize, span: Span) -> Result<()> {
    if given == signature.parameters.len() {
        return Ok(());
    }
    let message = format!("`{}` takes {}, not {given}", signature.name, count_of_arguments(signature.parameters.len()));
    Err(Diagnostic::new(message).at(span).note(format!("it is `{signature}`")))
}

fn count_of_arguments(count: usize) -> String {
    match count {
        0 => "no arguments".into(),
        1 => "1 argument".into(),
        _ => format!("{count} arguments"),
    }
}
