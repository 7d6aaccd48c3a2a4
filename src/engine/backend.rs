//! Chooses, for each piece of code, between the evaluator and native code.

use std::cell::LazyCell;
use std::rc::Rc;
use std::time::Instant;

use crate::eval;
use crate::ir::{self, Fold, Function, Op};
use crate::jit::Compiler;
use crate::passes::{self, Goal};
use crate::runtime::{Code, Entry, Mode, Prepare, Result, Runtime, Unit};

/// Cranelift's time grows faster than a function's size, so the evaluator runs anything larger than this.
const LARGEST_COMPILED: usize = 20_000;

pub fn choose(no_jit: bool) -> Prepare {
    let compiler: LazyCell<Option<Compiler>> = LazyCell::new(Compiler::new);
    Rc::new(move |runtime, unit| {
        let (id, goal) = match unit {
            Unit::Function(id) => (id, Goal::Other),
            Unit::Body(game, mode) => (runtime.program.games[game.0].body, goal_of(mode)),
        };
        let function = runtime.program.functions[id.0].clone();
        let is_straight = matches!(unit, Unit::Function(_)) && function.parameters.is_empty() && !has_loop(&function);
        let is_wanted = !no_jit && !is_straight && ir::size(&function.body) <= LARGEST_COMPILED;
        if let Some(compiler) = is_wanted.then(|| compiler.as_ref()).flatten() {
            evaluate_constants(runtime, &function)?;
            let start = Instant::now();
            let code = compiler.compile(runtime, unit, passes::optimise(runtime, id, goal));
            runtime.note_compilation(start.elapsed());
            if let Some(code) = code {
                if let (Unit::Function(id), Entry::Native(entry)) = (unit, code.entry) {
                    compiler.publish(id, entry);
                }
                return Ok(code);
            }
        }
        Ok(Code { function, entry: Entry::Evaluated(eval::evaluate), takes_mex: false, bounded: false, _owner: None })
    })
}

fn goal_of(mode: Mode) -> Goal {
    match mode {
        Mode::Fold(Fold::Grundy) => Goal::Grundy,
        Mode::Fold(Fold::Outcome | Fold::Misere) => Goal::Outcomes,
        Mode::List { labels: true } => Goal::Labels,
        Mode::Count => Goal::Count,
        Mode::Fold(Fold::Score | Fold::Memo) | Mode::List { labels: false } | Mode::Edges => Goal::Other,
    }
}

fn has_loop(function: &Function) -> bool {
    ir::any(&function.body, &|op| matches!(op, Op::For(_) | Op::Loop(_)))
}

/// Evaluates the `let`s of a function that are mere arithmetic, such as a modulus, so that they are compiled as
/// constants. Doing that early cannot be observed; if one fails, it fails again where it is used.
fn evaluate_constants(runtime: &mut Runtime, function: &Function) -> Result<()> {
    let (program, mut wanted) = (runtime.program.clone(), Vec::new());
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
        if !ir::any(&initializer.body, &does_more) && runtime.require(global).is_err() {
            runtime.stop.check()?;
        }
    }
    Ok(())
}
