//! Which shortcuts the solver may take, from what size on, and the names under which its methods are reported.
//!
//! A strategy is apart from the back end, and never changes an answer. The eager one takes every shortcut on the
//! smallest games, so that random games, which are small enough for an oracle, reach all of them.

mod method;

use std::time::Duration;

pub use method::{Method, Methods, Shortcut};

#[derive(Clone, Copy, Debug)]
pub struct Strategy {
    /// A bit for each shortcut that is switched off.
    off: u64,
    pub thresholds: Thresholds,
}

/// The sizes below which a shortcut would cost more than it saves.
#[derive(Clone, Copy, Debug)]
pub struct Thresholds {
    /// The least heap for which a game's rules are analysed for a period.
    pub least_periodic_heap: i64,
    /// After so many instances in a row that have gained nothing from that, the next ones must first show that they are large.
    pub most_vain_analyses: u32,
    /// The positions that the plain mex may solve before the pruned search gets a turn.
    pub first_turn: u64,
    /// Whether the pruned searches get turns even where the keys fill a box, or the values are large.
    pub always_prunes: bool,
    /// The fewest moves of a position at which the pruned search looks at the options of its options.
    pub least_look_ahead: u32,
    /// The bits of a key's hash by which that search finds the values that it has noted.
    pub noted_hash_bits: u32,
    /// The positions that a fold may solve for one question before alpha-beta takes over.
    pub before_search: u64,
    /// The positions that the search of a misère sum may solve before its quotient gets a turn.
    pub before_quotient: u64,
    /// The most slots in a table of bounds, if memory allows: a power of two.
    pub most_bounds: usize,
    /// The positions that alpha-beta visits before it first plays random games.
    pub before_playouts: u64,
    /// The positions that the test of a move must be likely to take, for it to look for all the moves in its table first.
    pub least_sifted_work: f32,
    /// The positions that it must be likely to save for each move, for alpha-beta to count the replies to the moves.
    pub least_counted_work: f32,
    /// The most moves, of both sides together, of a part that the search of a sum replaces by its value.
    pub most_valued_moves: u16,
    /// The bytes of stack that a descent may use before it first unwinds, and after that.
    pub stack_budgets: [usize; 2],
    /// The fewest keys of a table for which layers are tried.
    pub least_layered: usize,
    /// The fewest keys of a hash table for which it looks for keys that can share a slot.
    pub least_bucketed: usize,
    /// The fewest bytes of a hash table in which options are looked up in batches.
    pub least_batched: usize,
    /// The keys at the end of a descent that tell its direction.
    pub descent_sample: usize,
    pub shortest_fill: i64,
    /// The keys that a table has, or is about to be filled with, before a fill is compiled as a loop.
    pub least_compiled_fill: usize,
    /// The steps for which the moves of a game are listed by the evaluator, before that is compiled.
    pub evaluated_listing_steps: i64,
    /// The keys that an instance solves before it gets code of its own.
    pub least_specialised: u32,
    /// The new tables of instances that are kept before they are dropped together.
    pub most_recent_tables: usize,
    /// The questions in a row about new instances that are taken for a sweep.
    pub shortest_sweep: u32,
    /// The nodes of a retrograde analysis at which it is first asked whether they fill boxes.
    pub least_boxed: u32,
    /// The fewest rounds of a loop that is scanned for Grundy values, for outcomes and for scores.
    pub least_scanned: [u64; 3],
    /// A search for an outcome often ends with one of the first moves, so this many are tried before a scan.
    pub moves_before_scan: i64,
    /// The scans for outcomes that a table makes before it marks forwards from its lost keys.
    pub scans_before_marking: u32,
    /// The fewest moves of a run whose values are kept for the next run on its line. It is at least 2.
    pub least_window: i64,
    /// The fewest moves to `n - f(k)` that are marked for several heaps at once.
    pub least_lookahead: usize,
    /// The fewest splits in a run that is left to the take-and-break kernel.
    pub least_splits: i64,
    /// The shortest column for which a table is transposed.
    pub least_column: i64,
    /// How long a statement runs before its cases are shared between threads.
    pub patience: Duration,
}

impl Default for Strategy {
    fn default() -> Strategy {
        let thresholds = Thresholds {
            least_periodic_heap: 256,
            most_vain_analyses: 16,
            first_turn: 10_000,
            always_prunes: false,
            least_look_ahead: 20,
            noted_hash_bits: u32::MAX,
            before_search: 4096,
            before_quotient: 4096,
            most_bounds: 1 << 30,
            before_playouts: 1 << 13,
            least_sifted_work: 10.0,
            least_counted_work: 0.15,
            most_valued_moves: 5,
            // A body that does little work is cheap to run again, so its recursion is kept within the cache.
            stack_budgets: [24 << 10, 4 << 20],
            least_layered: 4_096,
            least_bucketed: 16_000,
            least_batched: 4 << 20,
            descent_sample: 12,
            shortest_fill: 16,
            least_compiled_fill: 100_000,
            evaluated_listing_steps: 3_000,
            least_specialised: 4_000,
            most_recent_tables: 64,
            shortest_sweep: 256,
            least_boxed: 10_000,
            least_scanned: [25, 257, 24],
            moves_before_scan: 8,
            scans_before_marking: 500,
            least_window: 48,
            least_lookahead: 64,
            least_splits: 200,
            least_column: 100,
            patience: Duration::from_millis(40),
        };
        Strategy { off: 0, thresholds }
    }
}

impl Strategy {
    /// Every shortcut, as early as it can be taken.
    fn eager() -> Strategy {
        let thresholds = Thresholds {
            least_periodic_heap: 1,
            most_vain_analyses: 2,
            first_turn: 1,
            always_prunes: true,
            least_look_ahead: 1,
            noted_hash_bits: 0xf,
            before_search: 0,
            before_quotient: 0,
            most_bounds: 4,
            before_playouts: 3,
            least_sifted_work: 180.0,
            least_counted_work: 60.0,
            most_valued_moves: 1,
            stack_budgets: [0, 0],
            least_layered: 1,
            least_bucketed: 1,
            least_batched: 1,
            descent_sample: 2,
            shortest_fill: 1,
            least_compiled_fill: 1,
            evaluated_listing_steps: 0,
            least_specialised: 2,
            most_recent_tables: 1,
            shortest_sweep: 1,
            least_boxed: 1,
            least_scanned: [1, 1, 1],
            moves_before_scan: 1,
            scans_before_marking: 1,
            least_window: 2,
            least_lookahead: 1,
            least_splits: 2,
            least_column: 1,
            patience: Duration::ZERO,
        };
        Strategy { off: 0, thresholds }
    }

    /// No shortcut: the rules as they were written, and a search with no theory.
    pub fn plain() -> Strategy {
        Strategy::named(false, |_| true)
    }

    /// The usual or the eager strategy, without the shortcuts whose names pass the test.
    pub fn named(is_eager: bool, is_off: impl Fn(&str) -> bool) -> Strategy {
        // A quotient is built of the reduced parts of the misère search, and takes turns with it.
        let lacks_search = |shortcut| shortcut == Shortcut::Quotients && is_off(Shortcut::Misere.name());
        let off = Shortcut::ALL.into_iter().filter(|&shortcut| is_off(shortcut.name()) || lacks_search(shortcut));
        let all = if is_eager { Strategy::eager() } else { Strategy::default() };
        Strategy { off: off.fold(0, |off, shortcut| off | 1 << shortcut as u32), ..all }
    }

    #[inline]
    pub fn allows(&self, shortcut: Shortcut) -> bool {
        self.off >> shortcut as u32 & 1 == 0
    }
}
