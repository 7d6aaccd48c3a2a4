//! Shares the cases of a long `check`, `table` or `plot` with a second thread, where they are independent.
//!
//! Both threads go through all the cases, each in a machine of its own, and run only those that they claim. The
//! second never reports anything: if it meets a failure, the first runs that case again itself. So the output, and
//! the first counterexample, are those of one thread.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::Settings;
use crate::data::Data;
use crate::ir::{self, FunctionId, Op, Program, Routine};
use crate::limits::{Stop, Stopped};
use crate::machine::{Fault, Machine, Result};
use crate::platform::clock::Instant;
use crate::platform::{stack, threads};
use crate::strategy::{Method, Shortcut};
use crate::world::{self, Cases, Silent};

/// A statement is not shared if a case takes less than this.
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
pub fn run(machine: &mut Machine, world: &world::Shared, function: FunctionId, settings: &Settings) -> Result<()> {
    let run = |machine: &mut Machine, skipped: u64, may_share: bool| {
        world.borrow_mut().cases = Some(Box::new(First {
            function,
            settings: settings.clone(),
            started: None,
            work: work_done(machine),
            case: 0,
            skipped,
            look_at: (may_share && settings.strategy.allows(Shortcut::Threads)).then_some(1),
            partner: None,
        }));
        let (result, cases) = (machine.call(function, &[], &mut []), world.borrow_mut().cases.take());
        (result, cases.and_then(|mut cases| cases.earlier_failure(machine)))
    };
    match run(machine, 0, true) {
        (result, None) => result,
        // A table needs its rows again, while a `check` can go straight to the case.
        (_, Some(case)) => {
            let collects = world.borrow_mut().collections.drain(..).count() > 0;
            run(machine, if collects { 0 } else { case }, false).0
        }
    }
}

/// The positions that have been worked on, and the number of tables.
fn work_done(machine: &Machine) -> (u64, usize) {
    (machine.budget.positions(), machine.tables.iter().len())
}

/// The first thread's part.
struct First {
    function: FunctionId,
    settings: Settings,
    /// When the first case began.
    started: Option<Instant>,
    /// What [`work_done`] was at the start.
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
    fn consider(&mut self, machine: &mut Machine) {
        let (elapsed, (positions, tables)) =
            (self.started.map_or(Duration::ZERO, |it| it.elapsed()), work_done(machine));
        self.look_at = Some(self.case + (self.case / 16).clamp(1, 1024));
        if elapsed < machine.strategy.thresholds.patience {
            return;
        }
        self.look_at = None;
        let (positions, tables, each) =
            (positions.saturating_sub(self.work.0), (tables - self.work.1) as u64, elapsed.div_f64(self.case as f64));
        let are_independent = positions <= 2048 || (tables >= 2 && 8 * tables >= self.case.min(800));
        let memory = self.settings.memory_limit();
        let has_room = threads::parallelism(memory) > 1 && machine.stop.room() > memory / 4 * 3;
        if are_independent && has_room && each >= CHEAPEST_CASE && is_pure(&machine.program, self.function) {
            self.partner = self.start_partner(machine, CLAIM.div_duration_f64(each) as u64 + 1);
        }
        if self.partner.is_some() {
            machine.note(Method::Threads);
        }
    }

    fn start_partner(&self, machine: &Machine, size: u64) -> Option<Partner> {
        let working_on = [0, NO_CASE].map(AtomicU64::new);
        let shared = Arc::new(Shared { next: self.case.into(), size, working_on, failed_at: NO_CASE.into() });
        let (stop, (sender, share)) = (Stop::default(), mpsc::channel());
        stop.set_memory_limit(self.settings.memory_limit());
        let (function, settings, program) = (self.function, self.settings.clone(), machine.program.clone());
        let (own_stop, first_stop, claims) = (
            stop.clone(),
            machine.stop.clone(),
            Claims { shared: shared.clone(), thread: 1, case: 0, own: Vec::new() },
        );
        threads::spawn_helper("cases", move || {
            stack::for_program(settings.memory_limit(), |floor| {
                let (mut machine, world) = settings.start(&own_stop, Box::new(Silent), Box::new(std::io::empty()));
                let shared = claims.shared.clone();
                (machine.program, machine.stack_floor) = (program, floor);
                world.borrow_mut().cases = Some(Box::new(Second(claims, sender.clone())));
                if machine.install().and_then(|()| machine.call(function, &[], &mut [])).is_err()
                    && own_stop.check().is_ok()
                {
                    shared.failed_at.store(shared.working_on[1].load(SeqCst), SeqCst);
                    // The first thread may be on a later case that never ends, once it is past all the earlier ones.
                    while shared.failed_at.load(SeqCst) != NO_CASE && own_stop.check().is_ok() {
                        if shared.working_on[0].load(SeqCst) > shared.failed_at.load(SeqCst) {
                            return first_stop.raise(Stopped::Superseded);
                        }
                        threads::sleep(CLAIM);
                    }
                }
                shared.working_on[1].store(NO_CASE, SeqCst);
            });
        })
        .ok()?;
        let claims = Claims { shared, thread: 0, case: self.case, own: std::iter::once(0..self.case).collect() };
        Some(Partner { claims, stop, share })
    }
}

impl Partner {
    /// Waits until the second thread has no case left before `limit`, or has failed.
    fn wait(&self, machine: &Machine, limit: u64) -> Result<(), Stopped> {
        let shared = &self.claims.shared;
        while shared.working_on[1].load(SeqCst) < limit && shared.failed_at.load(SeqCst) == NO_CASE {
            machine.stop.check()?;
            threads::sleep(CLAIM / 4);
        }
        Ok(())
    }
}

impl Cases for First {
    fn claim(&mut self, machine: &mut Machine) -> bool {
        self.started.get_or_insert_with(Instant::now);
        if self.look_at == Some(self.case) {
            self.consider(machine);
        }
        self.case += 1;
        self.partner.as_mut().map_or(self.case > self.skipped, |partner| partner.claims.is_own())
    }

    fn gather(&mut self, machine: &Machine, rows: &mut Vec<Vec<Data>>) -> Result<()> {
        let Some(partner) = &mut self.partner else { return Ok(()) };
        partner.claims.shared.working_on[0].store(NO_CASE, SeqCst);
        let (their_claims, their_rows) = loop {
            machine.stop.check()?;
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

    fn earlier_failure(&mut self, machine: &Machine) -> Option<u64> {
        let partner = self.partner.take()?;
        let (shared, own) = (partner.claims.shared.clone(), partner.claims.shared.working_on[0].load(SeqCst));
        let _ = partner.wait(machine, own);
        let failed_at = shared.failed_at.load(SeqCst);
        drop(partner);
        machine.stop.withdraw(Stopped::Superseded);
        (failed_at < own && machine.stop.check().is_ok()).then_some(failed_at)
    }
}

struct Second(Claims, mpsc::Sender<Share>);

impl Cases for Second {
    fn claim(&mut self, _: &mut Machine) -> bool {
        self.0.is_own()
    }

    fn gather(&mut self, machine: &Machine, rows: &mut Vec<Vec<Data>>) -> Result<()> {
        let _ = self.1.send((std::mem::take(&mut self.0.own), std::mem::take(rows)));
        machine.stop.raise(Stopped::Superseded);
        Err(Stopped::Superseded.into())
    }

    fn earlier_failure(&mut self, _: &Machine) -> Option<u64> {
        None
    }
}

/// Whether a second machine would see the same as the first: nothing that the statement or any game can reach, even
/// through a `let`, uses a `var`, input, output or `random`.
fn is_pure(program: &Program, statement: FunctionId) -> bool {
    let mut own_steps = Vec::new();
    ir::walk(&program.functions[statement.0].body, &mut |op| {
        let is_step = matches!(op, Op::Routine(call) if matches!(call.routine, Routine::Experiment(_)));
        own_steps.extend(is_step.then_some(std::ptr::from_ref(op)));
    });
    let is_observable = |op: &Op| program.is_observable(op) && !own_steps.contains(&std::ptr::from_ref(op));
    !program.reaches(
        program.games.iter().flat_map(|game| game.stand_in.into_iter().chain([game.body])).chain([statement]),
        is_observable,
    )
}
