//! Chooses, for each piece of code, between the evaluator and native code.

use std::rc::Rc;
use std::sync::Arc;

use crate::eval;
use crate::ir::{self, Fold, Function, Op};
use crate::machine::{Code, Entry, Machine, Mode, Prepare, Result, Unit};
use crate::passes::{self, Goal};
use crate::solve::plan::{self, Facts, Question};
use crate::strategy::{Method, Shortcut};

/// The time of the passes and of Cranelift grows faster than a function's size, so anything larger than this is
/// evaluated as it is.
const LARGEST_COMPILED: usize = 20_000;

#[cfg(feature = "jit")]
pub fn choose(no_jit: bool) -> Prepare {
    use crate::jit::Compiler;
    let compiler: std::cell::LazyCell<Option<Compiler>> = std::cell::LazyCell::new(Compiler::new);
    Rc::new(move |machine, unit| {
        let (function, is_worth_it) = function_of(machine, unit)?;
        let Some(compiler) = (if is_worth_it && !no_jit { compiler.as_ref() } else { None }) else {
            return Ok(evaluated(machine.as_body(unit), function));
        };
        let start = crate::platform::clock::Instant::now();
        let code = compiler.compile(machine, unit, function.clone());
        machine.record.compiled += 1;
        machine.record.compile_time += start.elapsed();
        Ok(code.unwrap_or_else(|| evaluated(machine.as_body(unit), function)))
    })
}

#[cfg(not(feature = "jit"))]
pub fn choose(_no_jit: bool) -> Prepare {
    Rc::new(|machine, unit| function_of(machine, unit).map(|(function, _)| evaluated(machine.as_body(unit), function)))
}

fn evaluated(unit: Unit, function: Arc<Function>) -> Code {
    let (needs_set, is_bounded) =
        (matches!(unit, Unit::Body(_, Mode::Fold(Fold::Grundy))), passes::is_bounded(&function));
    let may_ask = passes::may_ask(&function);
    Code {
        function,
        may_ask,
        can_batch: false,
        entry: Entry::Evaluated(eval::evaluate),
        needs_set,
        is_bounded,
        shifts: Vec::new(),
        _owner: None,
    }
}

/// The function that a unit runs, rewritten if the plan allows, and whether it is worth compiling.
fn function_of(machine: &mut Machine, unit: Unit) -> Result<(Arc<Function>, bool)> {
    let fixed = if let Unit::Instance(table) = unit { Some(machine.tables[table].fixed.clone()) } else { None };
    let (unit, games) = (machine.as_body(unit), &machine.program.games);
    let (id, goal) = match unit {
        Unit::Function(id) => (id, Goal::Other),
        Unit::Body(game, Mode::StandIn) => {
            (games[game.0].stand_in.expect("only a stated stand-in is looked for"), Goal::Other)
        }
        Unit::Body(game, mode) => (games[game.0].body, goal_of(machine, mode)),
        Unit::Instance(_) => unreachable!("it has become a body"),
    };
    let mut function = machine.program.functions[id.0].clone();
    let is_straight = matches!(unit, Unit::Function(_)) && function.parameters.is_empty() && !has_loop(&function);
    let is_worth_it = !is_straight && ir::size(&function.body) <= LARGEST_COMPILED;
    let is_rewritten = plan::chooses(Method::Rewrites, Question::Code, Facts::empty(), &machine.strategy);
    if is_straight && is_rewritten {
        passes::mark_last_uses(&mut Arc::make_mut(&mut function).body);
    } else if is_worth_it && is_rewritten {
        evaluate_constants(machine, &function)?;
        let (mut optimised, methods) = passes::optimise(machine, id, goal, fixed.as_deref(), &machine.strategy);
        methods.into_iter().for_each(|method| _ = machine.note(method));
        if matches!(unit, Unit::Body(..))
            && machine.strategy.allows(Shortcut::Hoisting)
            && passes::hoist(&mut optimised, &mut |words| machine.store.lists.lasting_zeros(words).ok())
        {
            machine.note(Method::Hoisting);
        }
        function = Arc::new(optimised);
        machine.note(Method::Rewrites);
    } else if matches!(unit, Unit::Body(..)) {
        function = Arc::new(passes::adapt(&machine.program, id, goal));
    }
    Ok((function, is_worth_it && !matches!(unit, Unit::Body(_, Mode::FirstListing))))
}

fn goal_of(machine: &Machine, mode: Mode) -> Goal {
    match mode {
        Mode::Fold(fold) if plan::chooses(Method::Scan, Question::Loop(fold), Facts::empty(), &machine.strategy) => {
            match fold {
                Fold::Grundy => Goal::Grundy,
                Fold::Score => Goal::Scores,
                _ => Goal::Outcomes,
            }
        }
        Mode::List { labels: true } => Goal::Labels,
        Mode::Count { ends_at_victory } => Goal::Count { ends_at_victory },
        Mode::Survey { ends_at_victory, defers } => Goal::Survey { ends_at_victory, defers },
        Mode::Replay(site) => Goal::Replay(site),
        Mode::Projection(site) => Goal::Projection(site),
        Mode::List { labels: false } | Mode::FirstListing => Goal::Survey { ends_at_victory: false, defers: false },
        Mode::Fold(_) | Mode::Fill(_) | Mode::Seek | Mode::Edges | Mode::StandIn => Goal::Other,
    }
}

fn has_loop(function: &Function) -> bool {
    ir::any(&function.body, &|op| matches!(op, Op::For(_) | Op::Loop(_)))
}

/// Evaluates the `let`s of a function that are mere arithmetic, such as a modulus, so that they are compiled as
/// constants. Doing that early cannot be observed; if one fails, it fails again where it is used.
fn evaluate_constants(machine: &mut Machine, function: &Function) -> Result<()> {
    let (program, mut wanted) = (machine.program.clone(), Vec::new());
    let mut read = |ops: &[Op]| {
        ir::walk(ops, &mut |op| wanted.extend(if let Op::Require(global, _) = op { Some(*global) } else { None }))
    };
    read(&function.body);
    ir::walk(&function.body, &mut |op| {
        if let Op::Call { function, .. } = op {
            read(&program.functions[function.0].body);
        }
    });
    for global in wanted {
        let initializer = &program.functions[program.globals[global.0].initializer.0];
        let does_more = |op: &Op| {
            matches!(op, Op::For(_) | Op::Loop(_) | Op::Call { .. } | Op::Routine(_) | Op::Query(_) | Op::Require(..))
        };
        if !ir::any(&initializer.body, &does_more) && machine.require(global).is_err() {
            machine.stop.check()?;
        }
    }
    Ok(())
}
