//! The ways in which an answer can be found, and the switches that turn them off.

/// Declares an enum together with the list of its variants, and a text for each.
macro_rules! named {
    ($(#[$doc:meta])* enum $name:ident, fn $text:ident { $($variant:ident => $words:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant,)* }

        impl $name {
            pub const ALL: [$name; [$($words,)*].len()] = [$($name::$variant,)*];

            pub fn $text(self) -> &'static str {
                match self { $($name::$variant => $words,)* }
            }
        }
    };
}

named! {
    /// Something that only saves work, under its name on the command line.
    enum Shortcut, fn name {
        Rewrites => "rewrites",
        Bits => "bits",
        Repeats => "repeats",
        Hoisting => "hoisting",
        Packing => "packing",
        Splicing => "splicing",
        Overlays => "overlays",
        Patches => "patches",
        Matching => "matching",
        Instances => "instances",
        Recycling => "recycling",
        Sweeps => "sweeps",
        Sieve => "sieve",
        Scans => "scans",
        Windows => "windows",
        Lookahead => "lookahead",
        Forward => "forward",
        Layers => "layers",
        Totals => "totals",
        Buckets => "buckets",
        Batches => "batches",
        Splits => "splits",
        Columns => "columns",
        Fills => "fills",
        Strips => "strips",
        Boxes => "boxes",
        Product => "products",
        Periods => "periods",
        Pruning => "pruning",
        Seeking => "seeking",
        AlphaBeta => "alpha-beta",
        Deferring => "deferring",
        Playouts => "playouts",
        Parts => "parts",
        StandIns => "stand-ins",
        Nim => "nim",
        Xor => "xor",
        Smith => "smith",
        Values => "values",
        Misere => "misere",
        Quotients => "quotients",
        Jia => "jia",
        Suspense => "suspense",
        Trees => "trees",
        Threads => "threads",
    }
}

named! {
    /// A method, as `--stats` and `explain` describe it.
    enum Method, fn description {
        Grundy => "Grundy values, by the mex of the options",
        Xor => "the Sprague-Grundy theorem: xor of the parts' Grundy values",
        Cutoff => "memoized search that stops at the first winning move",
        Minimax => "memoized minimax over scores",
        AlphaBeta => "alpha-beta search with a table of bounds",
        Deferred => "positions built only for the moves that are tried",
        Playouts => "moves ordered by random games",
        Parts => "search of the large parts, with values for the small ones",
        StandIn => "positions replaced by those that `solve_as` names",
        Memo => "memoized calls",
        Rewrites => "code rewritten: small functions inlined, needless checks removed",
        Bits => "loops taken only over the bits that they ask for",
        Hoisting => "results of inner loops remembered from one position to the next",
        Packing => "lists packed into keys",
        Splicing => "keys of edited lists cut from the key of the original",
        Repeats => "moves at an item that equals the one before skipped",
        Overlays => "lists with one new item read without being built",
        Patches => "keys of lists with a few assigned items made without a copy",
        Matching => "slices compared with constants in place",
        Specialised => "code made for one instance, with its fixed parameters as constants",
        Recycling => "tables of finished instances used again",
        Sweep => "one table for all the instances of a sweep",
        Sieve => "sieve of least prime factors",
        Fill => "bottom-up fill",
        Strips => "neighbouring lines filled together, row by row",
        Scan => "loops of moves scanned as runs of cells",
        Windows => "sets of values kept along the lines of a table",
        Lookahead => "distant moves of consecutive heaps marked together",
        Forward => "wins marked forwards from lost positions",
        Layers => "keys indexed by their widest word",
        Totals => "running totals left out of the index",
        Buckets => "keys that differ in a few bits kept in one slot",
        Batches => "cells of a position's options fetched together",
        Splits => "take-and-break kernel, with the sparse-space method where it pays",
        Columns => "columns scanned in a transposed copy",
        Rule => "rules recognised as a take-and-break game",
        Period => "period proved by the Guy-Smith theorem",
        Pruned => "pruned search for Grundy values (Lemoine and Viennot)",
        Seeking => "moves listed only until one has the value that is sought",
        Retrograde => "retrograde analysis",
        Boxes => "retrograde analysis of whole boxes of positions",
        Product => "retrograde analysis with the moves of each token listed once",
        Smith => "Smith's generalized Grundy values",
        Values => "canonical forms: the sum of the parts' values",
        Nim => "Bouton's rule for Nim",
        MisereNim => "Bouton's rule for misère Nim",
        MisereSearch => "misère search over sorted, reduced parts",
        Quotient => "misère quotient (Plambeck and Siegel), verified for all sums",
        Genus => "misère nim values, by the mex of the options",
        Jia => "the Sprague-Grundy-Jia theorem",
        Suspense => "suspense numbers (Every-SG)",
        Trees => "minimax over sums of the parts' reduced game trees",
        Whole => "search of the whole position",
        Threads => "cases shared between threads",
    }
}

impl Method {
    /// The switch that turns it off. A method without one is the definition of some answer.
    #[inline]
    pub fn shortcut(self) -> Option<Shortcut> {
        Some(match self {
            Method::Grundy | Method::Cutoff | Method::Minimax | Method::Memo => return None,
            Method::Retrograde | Method::Genus | Method::Whole => return None,
            Method::Rewrites => Shortcut::Rewrites,
            Method::Bits => Shortcut::Bits,
            Method::Hoisting => Shortcut::Hoisting,
            Method::Packing => Shortcut::Packing,
            Method::Splicing => Shortcut::Splicing,
            Method::Overlays => Shortcut::Overlays,
            Method::Patches => Shortcut::Patches,
            Method::Matching => Shortcut::Matching,
            Method::Repeats => Shortcut::Repeats,
            Method::Specialised => Shortcut::Instances,
            Method::Recycling => Shortcut::Recycling,
            Method::Sweep => Shortcut::Sweeps,
            Method::Sieve => Shortcut::Sieve,
            Method::Scan => Shortcut::Scans,
            Method::Windows => Shortcut::Windows,
            Method::Lookahead => Shortcut::Lookahead,
            Method::Forward => Shortcut::Forward,
            Method::Layers => Shortcut::Layers,
            Method::Totals => Shortcut::Totals,
            Method::Buckets => Shortcut::Buckets,
            Method::Batches => Shortcut::Batches,
            Method::Splits => Shortcut::Splits,
            Method::Columns => Shortcut::Columns,
            Method::Fill => Shortcut::Fills,
            Method::Strips => Shortcut::Strips,
            Method::Boxes => Shortcut::Boxes,
            Method::Product => Shortcut::Product,
            Method::Rule | Method::Period => Shortcut::Periods,
            Method::Pruned => Shortcut::Pruning,
            Method::Seeking => Shortcut::Seeking,
            Method::Nim | Method::MisereNim => Shortcut::Nim,
            Method::AlphaBeta => Shortcut::AlphaBeta,
            Method::Deferred => Shortcut::Deferring,
            Method::Playouts => Shortcut::Playouts,
            Method::Parts => Shortcut::Parts,
            Method::StandIn => Shortcut::StandIns,
            Method::Xor => Shortcut::Xor,
            Method::Smith => Shortcut::Smith,
            Method::Values => Shortcut::Values,
            Method::MisereSearch => Shortcut::Misere,
            Method::Quotient => Shortcut::Quotients,
            Method::Jia => Shortcut::Jia,
            Method::Suspense => Shortcut::Suspense,
            Method::Trees => Shortcut::Trees,
            Method::Threads => Shortcut::Threads,
        })
    }
}

/// A set of methods.
#[derive(Clone, Copy, Debug, Default)]
pub struct Methods(u64);

impl Methods {
    #[inline]
    pub fn insert(&mut self, method: Method) {
        self.0 |= 1 << method as u32;
    }

    pub fn iter(self) -> impl Iterator<Item = Method> {
        Method::ALL.into_iter().filter(move |&method| self.0 >> method as u32 & 1 == 1)
    }
}
