//! The Grundy values of one take-and-break rule, tabulated on demand and continued by a proved period.

use super::period::{self, Period};
use super::subtraction::Subtraction;
use super::{Run, Splits, VALUE_LIMIT};
use crate::limits::{Stop, Stopped};

/// The options of a heap of `n` tokens.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rule {
    /// Each `k`, at least 1, gives the option `value[n - k]`.
    pub takes: Vec<usize>,
    pub breaks: Vec<Break>,
    /// Values that are always options.
    pub constants: Vec<u16>,
}

/// The options `value[a] ^ value[b]` with `a + b == n - take` and `a, b >= least`. `take + least` is at least 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Break {
    pub take: usize,
    pub least: usize,
    /// Whether `a` and `b` must differ.
    pub unequal: bool,
}

/// Why a heap has no value to report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeapError {
    Stopped(Stopped),
    /// A value reached 32,768.
    TooLarge,
    /// The heap is beyond tabulation, and the first `searched` heaps prove no period.
    NoPeriod {
        searched: usize,
    },
}

impl From<Stopped> for HeapError {
    fn from(reason: Stopped) -> HeapError {
        HeapError::Stopped(reason)
    }
}

/// The values of every heap under one rule. An error leaves it intact, so a stopped question can be asked again.
pub struct Sequence {
    rule: Rule,
    /// The first heap that follows the rule.
    rule_start: usize,
    table: Table,
    period: Option<Period>,
    /// The length of the table at the last attempt at a proof.
    attempted: usize,
    /// The length up to which memory has been asked for.
    reserved: usize,
    /// Whether the search on behalf of a heap beyond tabulation has run its course.
    gave_up: bool,
    stop: Stop,
}

enum Table {
    Subtraction(Subtraction),
    Breaking(Box<Breaking>),
    /// An initial value does not fit.
    TooLarge,
}

/// The largest heap to be tabulated for a rule with breaks.
const BREAKING_REACH: usize = 1 << 26;
/// The largest heap to be tabulated for a rule without.
const SUBTRACTION_REACH: usize = u32::MAX as usize - 2;
/// The search on behalf of a heap beyond tabulation ends at this much work, which is about five seconds,
const SEARCH_WORK: u64 = 6_000_000_000;
/// or at this many heaps.
const SEARCH_HEAPS: usize = 1 << 27;
/// About how many options are examined between two looks at the stop flag.
const POLL_WORK: usize = 1 << 20;
/// What a heap costs besides its options, in the units of work.
const HEAP_OVERHEAD: u64 = 128;

impl Sequence {
    /// `initial` holds the values of the first heaps, whatever their moves were, and the rule holds for all others.
    /// It must have at least as many values as the largest of the rule's `takes`.
    pub fn new(mut rule: Rule, initial: &[u16], stop: Stop) -> Sequence {
        debug_assert!(rule.takes.iter().all(|take| (1..=initial.len()).contains(take)));
        debug_assert!(rule.breaks.iter().all(|split| split.take > 0 || split.least > 0));
        rule.takes.sort_unstable();
        rule.takes.dedup();
        let table = if initial.iter().any(|&value| usize::from(value) >= VALUE_LIMIT) {
            Table::TooLarge
        } else if rule.breaks.is_empty() {
            Table::Subtraction(Subtraction::new(initial))
        } else {
            let mut breaking = Box::<Breaking>::default();
            initial.iter().for_each(|&value| breaking.splits.push(value));
            Table::Breaking(breaking)
        };
        let rule_start = initial.len();
        Sequence { rule, rule_start, table, period: None, attempted: 0, reserved: 0, gave_up: false, stop }
    }

    /// The Grundy value of a heap.
    pub fn value(&mut self, heap: u64) -> Result<u16, HeapError> {
        if self.period.is_none() && heap >= self.tabulated().len() as u64 {
            if self.can_reach(heap) {
                self.tabulate(heap as usize + 1, u64::MAX)?;
            } else if !self.gave_up {
                let affordable = self.stop.room() / (2 * self.bytes_per_heap());
                self.search(SEARCH_HEAPS.min(affordable), SEARCH_WORK)?;
                self.gave_up = true;
            }
        }
        let values = self.tabulated();
        match self.period {
            _ if heap < values.len() as u64 => Ok(values[heap as usize]),
            Some(Period { preperiod, period }) => {
                Ok(values[preperiod + ((heap - preperiod as u64) % period as u64) as usize])
            }
            None => Err(HeapError::NoPeriod { searched: values.len() }),
        }
    }

    /// The period, once it has been proved.
    pub fn period(&self) -> Option<Period> {
        self.period
    }

    /// The values of the first heaps, as far as they have been computed.
    pub fn tabulated(&self) -> &[u16] {
        match &self.table {
            Table::Subtraction(table) => table.values(),
            Table::Breaking(table) => table.splits.values(),
            Table::TooLarge => &[],
        }
    }

    /// Tabulates until a period is proved, there are `most_heaps` values, or the work since [`Sequence::new`] reaches
    /// about `most_work`. The unit is one split examined alone; those examined by vector instructions count for less.
    pub fn search(&mut self, most_heaps: usize, most_work: u64) -> Result<Option<Period>, HeapError> {
        self.tabulate(most_heaps.min(self.reach() + 1), most_work)?;
        if self.period.is_none() && self.attempted < self.tabulated().len() {
            self.attempt_proof()?;
        }
        Ok(self.period)
    }

    fn tabulate(&mut self, most_heaps: usize, most_work: u64) -> Result<(), HeapError> {
        while self.period.is_none() && self.tabulated().len() < most_heaps && self.work() < most_work {
            self.stop.check()?;
            let heaps = self.tabulated().len();
            // An attempt is one pass over the table, which weighs more where a heap is cheap to tabulate.
            let interval = self.attempted / if self.rule.breaks.is_empty() { 2 } else { 12 };
            let next_attempt = self.attempted.max(self.rule_start) + interval.max(32);
            if heaps >= next_attempt {
                self.attempt_proof()?;
                continue;
            }
            let options = 1 + self.rule.takes.len() + self.rule.constants.len() + self.rule.breaks.len() * heaps / 32;
            let end = (heaps + POLL_WORK.div_ceil(options)).min(next_attempt).min(most_heaps);
            if end > self.reserved {
                let reserved = end + end / 8;
                self.stop.reserve::<u8>((reserved - heaps).saturating_mul(self.bytes_per_heap()))?;
                self.reserved = reserved;
            }
            match &mut self.table {
                Table::Subtraction(table) => table.extend(&self.rule, end)?,
                Table::Breaking(table) => (heaps..end).try_for_each(|_| table.push_next(&self.rule))?,
                Table::TooLarge => return Err(HeapError::TooLarge),
            }
        }
        Ok(())
    }

    fn attempt_proof(&mut self) -> Result<(), Stopped> {
        self.period = period::prove(self.tabulated(), &self.rule, self.rule_start, &self.stop)?;
        self.attempted = self.tabulated().len();
        Ok(())
    }

    fn can_reach(&self, heap: u64) -> bool {
        let bytes = || (heap as usize - self.tabulated().len()).saturating_mul(self.bytes_per_heap());
        heap <= self.reach() as u64 && self.stop.reserve::<u8>(bytes()).is_ok()
    }

    fn reach(&self) -> usize {
        if self.rule.breaks.is_empty() { SUBTRACTION_REACH } else { BREAKING_REACH }
    }

    /// A rule with breaks also keeps copies of its values, and needs an array for the proof.
    fn bytes_per_heap(&self) -> usize {
        if self.rule.breaks.is_empty() { 2 } else { 8 }
    }

    fn work(&self) -> u64 {
        match &self.table {
            Table::Subtraction(table) => table.work(),
            Table::Breaking(table) => {
                let per_heap = HEAP_OVERHEAD + (self.rule.takes.len() + self.rule.constants.len()) as u64;
                table.splits.work() + (table.splits.len() - self.rule_start) as u64 * per_heap
            }
            Table::TooLarge => 0,
        }
    }
}

/// The values of a rule with breaks.
#[derive(Default)]
struct Breaking {
    splits: Splits,
    runs: Vec<Run>,
    /// For each value, the last heap that had it as a take or a constant, plus one.
    seen: Vec<u32>,
}

impl Breaking {
    fn push_next(&mut self, rule: &Rule) -> Result<(), HeapError> {
        let (values, heap) = (self.splits.values(), self.splits.len());
        let stamp = heap as u32 + 1;
        for value in rule.takes.iter().map(|take| values[heap - take]).chain(rule.constants.iter().copied()) {
            let value = usize::from(value);
            if value >= self.seen.len() {
                self.seen.resize(value + 1, 0);
            }
            self.seen[value] = stamp;
        }
        self.runs.clear();
        self.runs.extend(rule.breaks.iter().filter_map(|split| {
            let total = heap.checked_sub(split.take)?;
            Some(Run { total, first: split.least, last: total.checked_sub(usize::from(split.unequal))? / 2 })
        }));
        let mex = self.splits.mex(|value| self.seen.get(usize::from(value)) == Some(&stamp), &self.runs);
        if mex as usize >= VALUE_LIMIT {
            return Err(HeapError::TooLarge);
        }
        self.splits.push(mex as u16);
        Ok(())
    }
}
