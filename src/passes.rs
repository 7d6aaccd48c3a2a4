//! Rewrites of the IR that make it faster and leave its meaning alone.
//!
//! They run when a function is first needed, so the `let`s that have been evaluated by then are constants.

mod bits;
mod characters;
mod counters;
mod emitter;
mod fusion;
mod heap_rules;
mod hoisting;
mod inline;
mod intervals;
mod matching;
mod names;
mod overlays;
mod parts;
mod patches;
mod projections;
mod ranges;
mod repeats;
mod runs;
#[cfg(feature = "jit")]
mod shifts;
mod simplify;
mod slicing;
mod splicing;
mod summary;
mod surveys;
mod temporaries;
mod ties;
mod unroll;

pub use heap_rules::{HeapRules, Split, Verdict, heap_rules};
pub use hoisting::hoist;
pub use projections::{Site, sites_of};
#[cfg(feature = "jit")]
pub use shifts::{shift_of, shifts};
pub use summary::{Family, ROUND};
pub use temporaries::mark_last_uses;

use hashbrown::HashMap;

use crate::ir::{self, Function, FunctionId, GameId, GlobalId, Op, Operand, Part, Program, Register, Slot, Word};
use crate::strategy::{Method, Shortcut, Strategy};

/// A loop of no more rounds than this does little work.
const FEW_ROUNDS: u64 = 256;

/// What is known of the running program.
pub trait Known {
    fn program(&self) -> &Program;
    fn is_ready(&self, global: GlobalId) -> bool;
    fn slot(&self, slot: Slot) -> Word;
    fn words(&self, list: Word) -> &[Word];
}

/// What a function is about to be compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    Grundy,
    Outcomes,
    Scores,
    Labels,
    /// A list of moves with names, for a search. It may end at a move to `victory`, and leave moves to replays.
    Survey {
        ends_at_victory: bool,
        defers: bool,
    },
    /// The number of moves, as the function's result.
    Count {
        ends_at_victory: bool,
    },
    /// One move that a survey has deferred.
    Replay(u8),
    /// The moves of one site without the endings, or else the endings alone.
    Projection(Option<u8>),
    Other,
}

/// A function as it was lowered, with the changes that its goal cannot do without.
pub fn adapt(program: &Program, id: FunctionId, goal: Goal) -> Function {
    let mut function = Function::clone(&program.functions[id.0]);
    if goal != Goal::Labels {
        drop_labels(&mut function);
    }
    let finish = |body: &mut Function| {
        if let Goal::Survey { ends_at_victory: true, .. } | Goal::Count { ends_at_victory: true } = goal {
            surveys::end_at_victory(body);
        }
        if let Goal::Survey { .. } = goal {
            names::name_moves(program, id, body);
        }
    };
    match goal {
        Goal::Survey { defers: false, .. } => finish(&mut function),
        Goal::Survey { defers: true, .. } => {
            let game = program.games.iter().position(|game| game.body == id).expect("only a body is surveyed");
            surveys::defer(program, GameId(game), &mut function, finish);
        }
        Goal::Count { .. } => {
            finish(&mut function);
            surveys::count(program, &mut function);
        }
        Goal::Replay(site) => {
            function = surveys::replay(program, &function, site.into()).expect("its survey has found a replay");
        }
        Goal::Projection(site) => projections::project(program, &mut function, site.map(usize::from)),
        _ => {}
    }
    function
}

/// Whether the survey of a game's body would leave any move to a replay.
pub fn defers_moves(program: &Program, game: GameId, ends_at_victory: bool) -> bool {
    let survey = adapt(program, program.games[game.0].body, Goal::Survey { ends_at_victory, defers: true });
    ir::any(&survey.body, &|op| matches!(op, Op::Move(option) if option.site.is_some()))
}

/// With `fixed`, the result is a body only for the instance whose fixed parameters have these words. It comes with
/// the rewrites that have switches of their own, and have changed it.
pub fn optimise(
    known: &dyn Known,
    id: FunctionId,
    goal: Goal,
    fixed: Option<&[Word]>,
    strategy: &Strategy,
) -> (Function, Vec<Method>) {
    let (mut function, mut methods) = (normalise(known, id, goal, fixed), Vec::new());
    if strategy.allows(Shortcut::Bits) && bits::skip_rounds(&mut function) {
        methods.push(Method::Bits);
        simplify::simplify(known, &mut function);
    }
    let is_fold = matches!(goal, Goal::Grundy | Goal::Outcomes | Goal::Scores);
    if is_fold && strategy.allows(Shortcut::Repeats) && repeats::skip_repeats(&mut function) {
        methods.push(Method::Repeats);
        simplify::simplify(known, &mut function);
    }
    if strategy.allows(Shortcut::Matching) && matching::match_slices(known, &mut function) {
        methods.push(Method::Matching);
        simplify::simplify(known, &mut function);
    }
    let splices = strategy.allows(Shortcut::Splicing) && strategy.allows(Shortcut::Packing);
    if splices && strategy.allows(Shortcut::Overlays) && overlays::overlay_items(&mut function) {
        methods.push(Method::Overlays);
        simplify::simplify(known, &mut function);
    }
    if splices && splicing::splice_keys(&mut function) {
        methods.push(Method::Splicing);
        simplify::simplify(known, &mut function);
    }
    if strategy.allows(Shortcut::Patches) && strategy.allows(Shortcut::Packing) && patches::patch_copies(&mut function)
    {
        methods.push(Method::Patches);
        simplify::simplify(known, &mut function);
    }
    temporaries::save_temporaries(&mut function, goal);
    if goal == Goal::Grundy {
        parts::name_parts(known.program(), id, &mut function);
        parts::drop_order(&mut function);
        if unroll::unroll_inner_loops(&mut function) {
            simplify::simplify(known, &mut function);
        }
    }
    ranges::remove_checks(known, &mut function, goal, &strategy.thresholds);
    simplify::remove_unused(&mut function, &|_| false);
    (function, methods)
}

/// Families of the moves of one instance of a game.
pub fn summarise(known: &dyn Known, body: FunctionId, fixed: &[Word]) -> Vec<Family> {
    summary::families(&normalise(known, body, Goal::Outcomes, Some(fixed)))
}

/// A function with small calls inlined, constants folded and loops counted, so that spellings differ less.
fn normalise(known: &dyn Known, id: FunctionId, goal: Goal, fixed: Option<&[Word]>) -> Function {
    let mut function = adapt(known.program(), id, goal);
    ir::walk_mut(&mut function.body, &mut |op| {
        if let (&mut Op::LoadFixed(result, index), Some(fixed)) = (&mut *op, fixed) {
            *op = Op::Copy(result, fixed[index].into());
        }
    });
    inline::inline_calls(known.program(), id, &mut function);
    simplify::simplify(known, &mut function);
    if goal == Goal::Labels {
        return function;
    }
    let rewrites: [&dyn Fn(&mut Function) -> bool; 4] = [
        &characters::uncount_characters,
        &counters::count_loops,
        &|function| fusion::fuse_lists(known.program(), function),
        &ties::solve_ties,
    ];
    for rewrite in rewrites {
        if rewrite(&mut function) {
            simplify::simplify(known, &mut function);
        }
    }
    function
}

fn drop_labels(body: &mut Function) {
    ir::walk_mut(&mut body.body, &mut |op| {
        if let Op::Move(option) = op {
            option.label = None;
        }
    });
}

/// How many times each register is written. One that is written once keeps its value wherever it can be read.
fn write_counts(function: &Function) -> Vec<u32> {
    let mut counts = vec![0; function.registers as usize];
    function.parameters.iter().chain(&function.owners).for_each(|register| counts[register.index()] += 1);
    ir::walk(&function.body, &mut |op| op.results().iter().for_each(|result| counts[result.index()] += 1));
    counts
}

/// How many times each register is read, by an operation or at the end of the function.
fn read_counts(function: &Function) -> Vec<u32> {
    let mut counts = vec![0; function.registers as usize];
    function.results.iter().chain(&function.owners).for_each(|register| counts[register.index()] += 1);
    ir::walk(&function.body, &mut |op| count_reads(op, &mut |register| counts[register] += 1));
    counts
}

/// Runs a pass on the body, with the writes and the reads of each register as they were before it. Returns whether it
/// has added a register, as every change by such a pass does.
fn rewrite_body(function: &mut Function, visit: impl FnOnce(&mut Function, &[Vec<u32>; 2], &mut Vec<Op>)) -> bool {
    let (totals, before) = ([write_counts(function), read_counts(function)], function.registers);
    let mut body = std::mem::take(&mut function.body);
    visit(function, &totals, &mut body);
    function.body = body;
    function.registers > before
}

/// Whether so many writes and reads are all that a register has, but for those that an owner has by being one.
fn are_all_uses(function: &Function, totals: &[Vec<u32>; 2], register: Register, uses: [u32; 2]) -> bool {
    let implied = u32::from(function.owners.contains(&register));
    (0..2).all(|kind| totals[kind].get(register.index()) == Some(&(uses[kind] + implied)))
}

/// How many times each register is written and read, other than by its releases.
fn uses_but_releases(function: &Function) -> Vec<[u32; 2]> {
    let mut uses = vec![[0; 2]; function.registers as usize];
    ir::walk(&function.body, &mut |op| {
        if !matches!(op, Op::Release(_)) {
            op.results().iter().for_each(|result| uses[result.index()][0] += 1);
            count_reads(op, &mut |register| uses[register][1] += 1);
        }
    });
    function.results.iter().for_each(|result| uses[result.index()][1] += 1);
    function.parameters.iter().for_each(|parameter| uses[parameter.index()][0] += 1);
    uses
}

/// How many times these operations write and read each register that they name.
fn uses_within(ops: &[Op]) -> HashMap<usize, [u32; 2]> {
    let mut uses: HashMap<usize, [u32; 2]> = HashMap::new();
    ir::walk(ops, &mut |op| {
        op.results().iter().for_each(|result| uses.entry(result.index()).or_default()[0] += 1);
        count_reads(op, &mut |register| uses.entry(register).or_default()[1] += 1);
    });
    uses
}

fn count_reads(op: &Op, count: &mut impl FnMut(usize)) {
    if let Op::Release(register) | Op::Unique(register) = op {
        count(register.index());
    }
    op.operands(&mut |operand| {
        if let Operand::Register(register) = operand {
            count(register.index());
        }
    });
}

fn has_moves(ops: &[Op]) -> bool {
    ir::any(ops, &|op| matches!(op, Op::Move(_)))
}

fn is_named(part: &Part) -> bool {
    matches!(part, Part::Call(_) | Part::Position(Operand::Constant(_)))
}

/// Whether a body does little work for any key: it calls nothing, and loops only a few times or over a list.
pub fn is_bounded(function: &Function) -> bool {
    let mut lengths = Vec::new();
    ir::walk(&function.body, &mut |op| {
        lengths.extend(matches!(op, Op::Length { .. }).then(|| Operand::from(op.results()[0])))
    });
    !ir::any(&function.body, &|op| match op {
        Op::For(each) => !(each.most_rounds.is_some_and(|rounds| rounds <= FEW_ROUNDS) || lengths.contains(&each.end)),
        Op::Run(run) => run.most_rounds > FEW_ROUNDS,
        Op::Move(option) => !option.parts.iter().all(is_named),
        Op::Loop(_) | Op::Call { .. } | Op::Routine(_) | Op::Query(_) | Op::Require(..) => true,
        _ => false,
    })
}

/// Whether a function may run the body of a game, by itself or through what it calls.
pub fn may_ask(function: &Function) -> bool {
    use ir::Primitive::{Character, Contains, Equal, KeyOf, KeyOfPieces, OfKey, PatchedKey, RefuseSlice};
    ir::any(&function.body, &|op| match op {
        Op::Routine(call) if call.edit.is_some() => false,
        Op::Routine(call) => !matches!(
            call.routine,
            ir::Routine::Primitive(
                Character | Contains | Equal | KeyOf | KeyOfPieces { .. } | OfKey | PatchedKey | RefuseSlice
            )
        ),
        _ => matches!(op, Op::Call { .. } | Op::Query(_) | Op::Require(..)),
    })
}
