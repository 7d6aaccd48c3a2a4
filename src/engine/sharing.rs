//! Shares the cases of a long `check`, `table` or `plot` with a second thread, where they are independent.
//!
//! Both threads go through all the cases, each in a runtime of its own, and run only those that they claim. The
//! second never reports anything: if it meets a failure, the first runs that case again itself. So the output, and
//! the first counterexample, are those of one thread.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use hashbrown::HashSet;

use super::backend;
use crate::builtins;
use crate::data::Data;
use crate::input::Input;
use crate::ir::{self, FunctionId, Op, Program, Routine, Step};
use crate::limits::{self, Stop, Stopped};
use crate::runtime::{Cases, Fault, Result, Runtime, Silent};

/// A statement is not shared before it has run this long, nor if a case takes less than the second of these.
const PATIENCE: Duration = Duration::from_millis(150);
const CHEAPEST_CASE: Duration = Duration::from_nanos(500);
/// A claim is for about this much work.
const CLAIM: Duration = Duration::from_millis(2);
const NO_CASE: u64 = u64::MAX;

/// The ranges of cases that a thread has claimed, and its rows, if the statement collects any.
type Share = (Vec<Range<u64>>, Vec<Vec<Data>>);

struct Shared {
    /// The first case that nobody has claimed.
    next: AtomicU64,
    size: u64,
    /// The first case of the claim that each thread is on.
    working_on: [AtomicU64; 2],
    /// Where the second thread's claim began when it failed.
    failed_at: AtomicU64,
}

/// One thread's way through the cases.
struct Claims {
    shared: Arc<Shared>,
    thread: usize,
    case: u64,
    own: Vec<Range<u64>>,
}

impl Claims {
    fn is_own(&mut self) -> bool {
        self.case += 1;
        if self.own.last().is_none_or(|claim| claim.end < self.case) {
            // The second thread may be waited for as soon as it has claimed, so it says first where it may be.
            self.shared.working_on[self.thread].store(self.shared.next.load(SeqCst), SeqCst);
            let start = self.shared.next.fetch_add(self.shared.size, SeqCst);
            self.shared.working_on[self.thread].store(start, SeqCst);
            self.own.push(start..start + self.shared.size);
        }
        self.own.last().is_some_and(|claim| claim.start < self.case)
    }
}

/// Runs a top-level statement.
pub fn run(runtime: &mut Runtime, function: FunctionId, no_jit: bool, memory: usize) -> Result<()> {
    let run = |runtime: &mut Runtime, skipped: u64, may_share: bool| {
        let (started, work) = (Instant::now(), runtime.work_done());
        runtime.cases = Some(Box::new(First {
            function,
            no_jit,
            memory,
            started,
            work,
            case: 0,
            skipped,
            look_at: may_share.then_some(1),
            partner: None,
        }));
        let result = runtime.call(function, &[], &mut []);
        (result, runtime.cases.take().and_then(|mut cases| cases.earlier_failure(runtime)))
    };
    match run(runtime, 0, true) {
        (result, None) => result,
        // A table needs its rows again, while a `check` can go straight to the case.
        (_, Some(case)) => {
            let collects = runtime.collections.drain(..).count() > 0;
            run(runtime, if collects { 0 } else { case }, false).0
        }
    }
}

/// The first thread's part.
struct First {
    function: FunctionId,
    no_jit: bool,
    memory: usize,
    started: Instant,
    /// What [`Runtime::work_done`] was at the start.
    work: (u64, usize),
    case: u64,
    /// The cases before this one are known to hold.
    skipped: u64,
    /// The case at which to look at the clock next, while sharing is still in question.
    look_at: Option<u64>,
    partner: Option<Partner>,
}

struct Partner {
    claims: Claims,
    stop: Stop,
    share: mpsc::Receiver<Share>,
}

impl Drop for Partner {
    fn drop(&mut self) {
        self.stop.raise(Stopped::Interrupted);
        // The channel closes once the thread has given its memory back.
        while self.share.recv().is_ok() {}
    }
}

impl First {
    /// Cases that build on each other's tables would only be solved twice. Those that solve nothing, or that keep
    /// starting tables of their own, do not.
    fn consider(&mut self, runtime: &Runtime) {
        let (elapsed, (positions, tables)) = (self.started.elapsed(), runtime.work_done());
        self.look_at = Some(self.case + (self.case / 16).clamp(1, 1024));
        if elapsed < PATIENCE {
            return;
        }
        self.look_at = None;
        let (positions, tables, each) =
            (positions.saturating_sub(self.work.0), (tables - self.work.1) as u64, elapsed.div_f64(self.case as f64));
        let are_independent = positions <= 2048 || (tables >= 2 && 8 * tables >= self.case.min(800));
        let has_room = limits::parallelism(self.memory) > 1 && runtime.stop.room() > self.memory / 4 * 3;
        if are_independent && has_room && each >= CHEAPEST_CASE && is_pure(&runtime.program, self.function) {
            self.partner = self.start_partner(runtime, CLAIM.div_duration_f64(each) as u64 + 1);
        }
    }

    fn start_partner(&self, runtime: &Runtime, size: u64) -> Option<Partner> {
        let working_on = [0, NO_CASE].map(AtomicU64::new);
        let shared = Arc::new(Shared { next: self.case.into(), size, working_on, failed_at: NO_CASE.into() });
        let (stop, (sender, share)) = (Stop::default(), mpsc::channel());
        stop.set_memory_limit(self.memory);
        let (function, no_jit, memory, program) = (self.function, self.no_jit, self.memory, runtime.program.clone());
        let (own_stop, first_stop, claims) = (
            stop.clone(),
            runtime.stop.clone(),
            Claims { shared: shared.clone(), thread: 1, case: 0, own: Vec::new() },
        );
        limits::spawn_helper("cases", move || {
            limits::on_large_stack(memory, |floor| {
                let (shared, input) = (claims.shared.clone(), Input::new(Box::new(std::io::empty()), own_stop.clone()));
                let mut runtime = Box::new(Runtime::new(&own_stop, Box::new(Silent), input, backend::choose(no_jit)));
                (runtime.program, runtime.stack_floor, runtime.solver.plain) = (program, floor, no_jit);
                runtime.cases = Some(Box::new(Second(claims, sender.clone())));
                if runtime.install().and_then(|()| runtime.call(function, &[], &mut [])).is_err()
                    && own_stop.check().is_ok()
                {
                    shared.failed_at.store(shared.working_on[1].load(SeqCst), SeqCst);
                    // The first thread may be on a later case that never ends, once it is past all the earlier ones.
                    while shared.failed_at.load(SeqCst) != NO_CASE && own_stop.check().is_ok() {
                        if shared.working_on[0].load(SeqCst) > shared.failed_at.load(SeqCst) {
                            return first_stop.raise(Stopped::Superseded);
                        }
                        std::thread::sleep(CLAIM);
                    }
                }
                shared.working_on[1].store(NO_CASE, SeqCst);
            });
        })?;
        let claims = Claims { shared, thread: 0, case: self.case, own: std::iter::once(0..self.case).collect() };
        Some(Partner { claims, stop, share })
    }
}

impl Partner {
    /// Waits until the second thread has no case left before `limit`, or has failed.
    fn wait(&self, runtime: &Runtime, limit: u64) -> Result<(), Stopped> {
        let shared = &self.claims.shared;
        while shared.working_on[1].load(SeqCst) < limit && shared.failed_at.load(SeqCst) == NO_CASE {
            runtime.stop.check()?;
            std::thread::sleep(CLAIM / 4);
        }
        Ok(())
    }
}

impl Cases for First {
    fn claim(&mut self, runtime: &Runtime) -> bool {
        if self.look_at == Some(self.case) {
            self.consider(runtime);
        }
        self.case += 1;
        self.partner.as_mut().map_or(self.case > self.skipped, |partner| partner.claims.is_own())
    }

    fn gather(&mut self, runtime: &Runtime, rows: &mut Vec<Vec<Data>>) -> Result<()> {
        let Some(partner) = &mut self.partner else { return Ok(()) };
        partner.claims.shared.working_on[0].store(NO_CASE, SeqCst);
        let (their_claims, their_rows) = loop {
            runtime.stop.check()?;
            match partner.share.recv_timeout(CLAIM) {
                Ok(share) => break share,
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => {
                    partner.claims.shared.failed_at.fetch_min(partner.claims.own[0].end, SeqCst);
                    return Err(Fault::from(Stopped::Superseded));
                }
            }
        };
        let mut claims: Vec<_> = [&partner.claims.own, &their_claims]
            .into_iter()
            .enumerate()
            .flat_map(|(thread, own)| own.iter().map(move |it| (it.clone(), thread)))
            .collect();
        claims.sort_by_key(|(claim, _)| claim.start);
        let mut shares = [std::mem::take(rows), their_rows].map(Vec::into_iter);
        claims.into_iter().for_each(|(claim, thread)| rows.extend(shares[thread].by_ref().take(claim.count())));
        self.partner = None;
        Ok(())
    }

    fn earlier_failure(&mut self, runtime: &Runtime) -> Option<u64> {
        let partner = self.partner.take()?;
        let (shared, own) = (partner.claims.shared.clone(), partner.claims.shared.working_on[0].load(SeqCst));
        let _ = partner.wait(runtime, own);
        let failed_at = shared.failed_at.load(SeqCst);
        drop(partner);
        runtime.stop.withdraw(Stopped::Superseded);
        (failed_at < own && runtime.stop.check().is_ok()).then_some(failed_at)
    }
}

struct Second(Claims, mpsc::Sender<Share>);

impl Cases for Second {
    fn claim(&mut self, _: &Runtime) -> bool {
        self.0.is_own()
    }

    fn gather(&mut self, runtime: &Runtime, rows: &mut Vec<Vec<Data>>) -> Result<()> {
        let _ = self.1.send((std::mem::take(&mut self.0.own), std::mem::take(rows)));
        runtime.stop.raise(Stopped::Superseded);
        Err(Stopped::Superseded.into())
    }

    fn earlier_failure(&mut self, _: &Runtime) -> Option<u64> {
        None
    }
}

/// Whether a second runtime would see the same as the first: nothing that the statement or any game can reach, even
/// through a `let`, uses a `var`, input, output or `random`.
fn is_pure(program: &Program, statement: FunctionId) -> bool {
    let mut waiting: Vec<FunctionId> = program.games.iter().map(|game| game.body).chain([statement]).collect();
    let (mut seen, mut is_pure) = (waiting.iter().copied().collect::<HashSet<_>>(), true);
    while let Some(function) = waiting.pop() {
        ir::walk(&program.functions[function.0].body, &mut |op| {
            let mut reach = |next| waiting.extend(seen.insert(next).then_some(next));
            match op {
                Op::Call { function, .. } => reach(*function),
                Op::Require(global, _) => {
                    is_pure &= !program.globals[global.0].is_var;
                    reach(program.globals[global.0].initializer);
                }
                Op::Routine(call) => match &call.routine {
                    Routine::Builtin(row) => is_pure &= builtins::row(*row).effect.is_none(),
                    Routine::Experiment(step) => is_pure &= function == statement || matches!(step, Step::Refute(..)),
                    Routine::Primitive(_) => {}
                },
                _ => {}
            }
        });
    }
    is_pure
}
