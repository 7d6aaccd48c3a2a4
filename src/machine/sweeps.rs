//! Solves the instances of a long sweep in one table, without a key or a number for any of them.
//!
//! A sweep over a million small graphs asks one question of each. Giving each graph a key would take longer than its game,
//! and the keys would stay. So once many questions in a row have been about new instances, the next ones go to a *scratch*
//! instance, which borrows their lists and forgets them. That may do as much work as the sweep has done so far. Then the
//! instances are named again for a while, which shows whether they have begun to repeat.
//!
//! In place of the key of a list the scratch instance has its handle, which equal lists do not share. So no other
//! instance may be selected by it, and it is never used again once a position or another table may have been made of it.

use super::{Key, Machine, Result, TableId};
use crate::ir::{Fold, GameId, Word};
use crate::store::{InstanceId, Lists};
use crate::strategy::Method;

/// The state of one game's sweep. Work is counted in positions, and one more for each question.
#[derive(Clone, Copy, Default)]
pub(super) struct Sweep {
    /// One for each fold, so that each has one table.
    scratch: [Option<InstanceId>; Fold::COUNT],
    /// Whether a scratch instance has had to be kept.
    has_ended: bool,
    /// The new instances that have been named in a row.
    streak: u32,
    /// The work since an instance was last repeated, and that which is left to the scratch instance.
    done: u64,
    allowance: u64,
}

impl Machine {
    /// Asks a question of the table for these values of a game's fixed parameters, whose lists are borrowed.
    /// `may_sweep` is the plan's consent.
    pub fn ask_instance(
        &mut self,
        (game, fold): (GameId, Fold),
        values: &[Word],
        may_sweep: impl FnOnce(&Machine) -> bool,
        ask: impl FnOnce(&mut Machine, TableId) -> Result<Word>,
    ) -> Result<Word> {
        if self.sweeps.len() <= game.0 {
            self.sweeps.resize(game.0 + 1, Sweep::default());
        }
        let (before, is_outermost) = (self.budget.positions(), !self.has_running_bodies());
        let work = |machine: &Machine| machine.budget.positions() - before + 1;
        if is_outermost && self.sweeps[game.0].allowance > 0 {
            let result = self.ask_scratch(game, fold, values, ask);
            let (work, sweep) = (work(self), &mut self.sweeps[game.0]);
            (sweep.done, sweep.allowance) = (sweep.done + work, sweep.allowance.saturating_sub(work));
            return result;
        }
        self.recycle_tables();
        let (rules, mut keys) = (&self.program.games[game.0], Key::from_slice(values));
        for (word, _) in keys.iter_mut().zip(&rules.fixed_shapes).filter(|(_, shape)| shape.is_some()) {
            *word = self.store.lists.key_of(*word)?;
        }
        let known = self.store.positions.instance_count();
        let instance = self.store.positions.instance_of(game, rules, &keys);
        let table = self.table_of(instance, fold);
        let result = ask(self, table)?;
        let mut sweep = self.sweeps[game.0];
        (sweep.streak, sweep.done) = match instance.0 as usize >= known && is_outermost {
            true => (sweep.streak + 1, sweep.done + work(self)),
            false => (0, 0),
        };
        if sweep.streak >= self.strategy.thresholds.shortest_sweep {
            (sweep.streak, sweep.allowance) = (0, if !sweep.has_ended && may_sweep(self) { sweep.done } else { 0 });
        }
        self.sweeps[game.0] = sweep;
        Ok(result)
    }

    fn ask_scratch(
        &mut self,
        game: GameId,
        fold: Fold,
        values: &[Word],
        ask: impl FnOnce(&mut Machine, TableId) -> Result<Word>,
    ) -> Result<Word> {
        self.note(Method::Sweep);
        let (rules, positions) = (&self.program.games[game.0], &mut self.store.positions);
        let instance =
            *self.sweeps[game.0].scratch[fold as usize].get_or_insert_with(|| positions.unlisted_instance(game, rules));
        for ((key, &word), shape) in positions.fixed_mut(instance).iter_mut().zip(values).zip(&rules.fixed_shapes) {
            *key = if shape.is_some() { Lists::key_of_handle(word) } else { word };
        }
        let table = self.table_of(instance, fold);
        let made = |machine: &Machine| (machine.store.positions.count(), machine.tables.made);
        let before = made(self);
        let result = self.holding_tables(|it| ask(it, table));
        if made(self) == before {
            self.empty_table(table);
            self.tables.begin_use(table, &self.strategy);
        } else {
            let lists =
                values.iter().zip(&self.program.games[game.0].fixed_shapes).filter(|(_, shape)| shape.is_some());
            lists.for_each(|(&list, _)| self.store.lists.retain(list));
            self.sweeps[game.0] = Sweep { has_ended: true, ..Sweep::default() };
        }
        result
    }
}
