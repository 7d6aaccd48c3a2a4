//! Shares the cases of a long `check`, `table`, `plot` or `guess` with other threads, where they are independent.
//!
//! All threads go through all the cases, each in a machine of its own, and run only those that they claim. Only the
//! first reports anything: if another meets a failure, the first runs that case again itself. So the output, and the
//! first counterexample, are those of one thread.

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
    working_on: Vec<AtomicU64>,
    /// The start of the earliest claim in which a thread other than the first has failed.
    failed_at: AtomicU64,
}

impl Shared {
    /// Whether all the cases before this one have been run.
    fn has_reached(&self, case: u64) -> bool {
        self.working_on.iter().all(|start| start.load(SeqCst) >= case)
    }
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
            // A thread may be waited for as soon as it has claimed, so it says first where it may be.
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
            partners: None,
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
fn work_done(machine: &Machine) -> (u64, u64) {
    (machine.budget.positions(), machine.tables.made)
}

/// The first thread's part.
struct First {
    function: FunctionId,
    settings: Settings,
    /// When the first case began.
    started: Option<Instant>,
    /// What [`work_done`] was at the start.
    work: (u64, u64),
    case: u64,
    /// The cases before this one are known to hold.
    skipped: u64,
    /// The case at which to look at the clock next, while sharing is still in question.
    look_at: Option<u64>,
    partners: Option<Partners>,
}

/// The other threads, and the first one's own claims.
struct Partners {
    claims: Claims,
    stops: Vec<Stop>,
    shares: mpsc::Receiver<Share>,
}

impl Drop for Partners {
    fn drop(&mut self) {
        self.stops.iter().for_each(|stop| stop.raise(Stopped::Interrupted));
        // The channel closes once the threads have given their memory back.
        while self.shares.recv().is_ok() {}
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
            (positions.saturating_sub(self.work.0), tables - self.work.1, elapsed.div_f64(self.case as f64));
        let are_independent = positions <= 2048 || (tables >= 2 && 8 * tables >= self.case.min(800));
        let memory = self.settings.memory_limit();
        let most = threads::parallelism(memory, self.settings.threads);
        let has_room = most > 1 && machine.stop.room() > memory / 4 * 3;
        if are_independent && has_room && each >= CHEAPEST_CASE && is_pure(&machine.program, self.function) {
            let partners = self.start_partners(machine, most, CLAIM.div_duration_f64(each) as u64 + 1);
            self.partners = Some(partners);
            machine.note(Method::Threads);
        }
    }

    fn start_partners(&self, machine: &Machine, threads: usize, size: u64) -> Partners {
        let working_on = (0..threads).map(|thread| if thread == 0 { 0 } else { NO_CASE }.into()).collect();
        let shared = Arc::new(Shared { next: self.case.into(), size, working_on, failed_at: NO_CASE.into() });
        let (sender, shares) = mpsc::channel();
        let start = |thread| {
            let claims = Claims { shared: shared.clone(), thread, case: 0, own: Vec::new() };
            self.start_partner(machine, Other(claims, sender.clone()))
        };
        let stops = (1..threads).map_while(start).collect();
        let claims = Claims { shared, thread: 0, case: self.case, own: std::iter::once(0..self.case).collect() };
        Partners { claims, stops, shares }
    }

    fn start_partner(&self, machine: &Machine, part: Other) -> Option<Stop> {
        let (function, settings, program) = (self.function, self.settings.clone(), machine.program.clone());
        let (stop, first_stop) = (Stop::default(), machine.stop.clone());
        stop.set_memory_limit(settings.memory_limit());
        let own_stop = stop.clone();
        let work = move |floor| {
            let (shared, thread, _open) = (part.0.shared.clone(), part.0.thread, part.1.clone());
            let (mut machine, world) = settings.start(&own_stop, Box::new(Silent), Box::new(std::io::empty()));
            (machine.program, machine.stack_floor) = (program, floor);
            world.borrow_mut().cases = Some(Box::new(part));
            if machine.install().and_then(|()| machine.call(function, &[], &mut [])).is_err() {
                let start = shared.working_on[thread].load(SeqCst);
                // The first thread may be on a later case that never ends, once all the earlier ones are done.
                while start != NO_CASE && own_stop.check().is_ok() {
                    if shared.failed_at.fetch_min(start, SeqCst) >= start && shared.has_reached(start) {
                        return first_stop.raise(Stopped::Superseded);
                    }
                    threads::sleep(CLAIM);
                }
            }
            shared.working_on[thread].store(NO_CASE, SeqCst);
        };
        let memory = self.settings.memory_limit();
        threads::spawn_helper("cases", move || stack::for_program(memory, work)).ok().map(|()| stop)
    }
}

impl Cases for First {
    fn claim(&mut self, machine: &mut Machine) -> bool {
        self.started.get_or_insert_with(Instant::now);
        if self.look_at == Some(self.case) {
            self.consider(machine);
        }
        self.case += 1;
        self.partners.as_mut().map_or(self.case > self.skipped, |partners| partners.claims.is_own())
    }

    fn gather(&mut self, machine: &Machine, rows: &mut Vec<Vec<Data>>) -> Result<()> {
        let Some(partners) = &mut self.partners else { return Ok(()) };
        partners.claims.shared.working_on[0].store(NO_CASE, SeqCst);
        let mut shares = Vec::new();
        while shares.len() < partners.stops.len() {
            machine.stop.check()?;
            match partners.shares.recv_timeout(CLAIM) {
                Ok(share) => shares.push(share),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => {
                    partners.claims.shared.failed_at.fetch_min(partners.claims.own[0].end, SeqCst);
                    return Err(Fault::from(Stopped::Superseded));
                }
            }
        }
        shares.push((std::mem::take(&mut partners.claims.own), std::mem::take(rows)));
        let (mut claims, mut sources) = (Vec::new(), Vec::new());
        for (own, rows) in shares {
            claims.extend(own.into_iter().map(|claim| (claim, sources.len())));
            sources.push(rows.into_iter());
        }
        claims.sort_by_key(|(claim, _)| claim.start);
        claims.into_iter().for_each(|(claim, source)| rows.extend(sources[source].by_ref().take(claim.count())));
        self.partners = None;
        Ok(())
    }

    fn earlier_failure(&mut self, machine: &Machine) -> Option<u64> {
        let partners = self.partners.take()?;
        let (shared, own) = (partners.claims.shared.clone(), partners.claims.shared.working_on[0].load(SeqCst));
        while !shared.has_reached(own.min(shared.failed_at.load(SeqCst))) && machine.stop.check().is_ok() {
            threads::sleep(CLAIM / 4);
        }
        let failed_at = shared.failed_at.load(SeqCst);
        drop(partners);
        machine.stop.withdraw(Stopped::Superseded);
        (failed_at < own && machine.stop.check().is_ok()).then_some(failed_at)
    }
}

/// Another thread's part.
struct Other(Claims, mpsc::Sender<Share>);

impl Cases for Other {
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

/// Whether another machine would see the same as the first: nothing that the statement or any game can reach, even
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
