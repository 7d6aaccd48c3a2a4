//! How a search shares the work with the method that it stands in for, so that a wrong choice costs little.
//!
//! That method visits each position once. A search is ahead of it while it finds new positions, and falls behind when
//! it comes back to the same ones, with other windows or beside other parts. So the other method gets a turn whenever
//! the search has doubled its work, and the length of the turn goes by the share of such repeats.

use super::{Halt, Searched};
use crate::machine::{Machine, Result};

/// How many times more work either can get.
const FAVOUR: f64 = 32.0;
/// With no repeats to call for it, a turn is a share of the search's work, up to a length that bounds its memory. A method
/// that makes the same cut-offs may well be the quicker, so it gets more: an equal share at first, and then a small one.
const COURTESY: (f64, f64) = (1.0 / FAVOUR, 50_000.0);
const COURTESIES_TO_PRUNING: [(f64, f64); 2] = [(1.0, 50_000.0), (1.0 / 16.0, 250_000.0)];

/// Runs the other method for some positions. It halts the search if that has the answer.
pub(super) type Rival<'a> = &'a mut dyn FnMut(&mut Machine, u64) -> Searched<()>;

#[derive(Clone, Copy)]
pub(super) struct Turns {
    /// With this many repeats for each new position, the two methods get the same work.
    even: f64,
    /// Whether the other method makes the same cut-offs.
    pub rival_prunes: bool,
    /// Whether the search has deferred any move.
    pub has_deferred: bool,
    fresh: u64,
    repeats: u64,
    /// The work that had been done at the last turn.
    paid: u64,
}

impl Turns {
    pub fn even_at(even: f64) -> Turns {
        Turns { even, rival_prunes: false, has_deferred: false, fresh: 0, repeats: 0, paid: 0 }
    }

    pub fn against(self, rival_prunes: bool) -> Turns {
        Turns { rival_prunes, ..self }
    }

    pub fn work(&self) -> u64 {
        self.fresh + self.repeats
    }

    /// Counts work that the search has done, in positions.
    #[inline]
    pub fn count(&mut self, machine: &mut Machine, fresh: u64, repeats: u64, rival: Rival) -> Searched<()> {
        (self.fresh, self.repeats) = (self.fresh + fresh, self.repeats + repeats);
        let unpaid = self.work() - self.paid;
        if unpaid <= self.paid.max(machine.strategy.thresholds.before_search) {
            return Ok(());
        }
        self.paid = self.work();
        let ratio = (self.repeats as f64 / self.fresh.max(1) as f64 / self.even).powi(3).min(FAVOUR);
        let courtesies = if self.rival_prunes { &COURTESIES_TO_PRUNING[..] } else { &[COURTESY] };
        let lengths = courtesies.iter().map(|&(share, most)| (unpaid as f64 * share).min(most));
        rival(machine, lengths.fold(unpaid as f64 * ratio, f64::max) as u64)
    }
}

pub(super) enum Verdict<T> {
    Searched(T),
    Overtaken(T),
    Unsuited,
}

/// Runs a search, with turns for `rival`, which may also find that the search is of no use. The errors of either
/// count as that: the method that then takes over reports those that it comes to.
pub(super) fn race<T>(
    machine: &mut Machine,
    search: impl FnOnce(&mut Machine, Rival) -> Searched<T>,
    mut rival: impl FnMut(&mut Machine, u64) -> Searched<Option<T>>,
) -> Result<Verdict<T>> {
    let mark = machine.listing.mark();
    let verdict = machine.attempt(u64::MAX / 2, |machine| {
        let mut answer = None;
        let searched = search(machine, &mut |machine, positions| {
            answer = rival(machine, positions)?;
            if answer.is_some() { Err(Halt::Overtaken) } else { Ok(()) }
        });
        match searched {
            Ok(answer) => Ok(Verdict::Searched(answer)),
            Err(Halt::Overtaken | Halt::Restarted | Halt::Unsuited) => {
                Ok(answer.map_or(Verdict::Unsuited, Verdict::Overtaken))
            }
            Err(Halt::Failed(fault)) => Err(fault),
        }
    });
    machine.listing.return_to(mark);
    machine.budget.progress.set_first_moves(0, 0);
    Ok(verdict?.unwrap_or(Verdict::Unsuited))
}

/// Whether a search may start. Inside a body, a turn or another search, a question goes to the tables.
pub fn is_free(machine: &Machine) -> bool {
    !machine.path.is_driven() && !machine.budget.is_limited()
}
