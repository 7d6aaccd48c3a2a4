//! The ways in which an answer can be found, as `--stats` and `explain` name them.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    Grundy,
    Xor,
    Cutoff,
    Minimax,
    Sweep,
    Runs,
    Splits,
    Rule,
    Period,
    Pruned,
    Retrograde,
    Smith,
    Values,
    Nim,
    MisereNim,
    MisereSearch,
    Jia,
    Suspense,
    Whole,
}

impl Method {
    pub fn description(self) -> &'static str {
        match self {
            Method::Grundy => "Grundy values, by the mex of the options",
            Method::Xor => "the Sprague-Grundy theorem: xor of the parts' Grundy values",
            Method::Cutoff => "memoized search that stops at the first winning move",
            Method::Minimax => "memoized minimax over scores",
            Method::Sweep => "bottom-up fill",
            Method::Runs => "loops of moves scanned as runs of cells",
            Method::Splits => "take-and-break kernel, with the sparse-space method where it pays",
            Method::Rule => "rules recognised as a take-and-break game",
            Method::Period => "period proved by the Guy-Smith theorem",
            Method::Pruned => "pruned search for Grundy values (Lemoine and Viennot)",
            Method::Retrograde => "retrograde analysis",
            Method::Smith => "Smith's generalized Grundy values",
            Method::Values => "canonical forms: the sum of the parts' values",
            Method::Nim => "Bouton's rule for Nim",
            Method::MisereNim => "Bouton's rule for misère Nim",
            Method::MisereSearch => "misère search over sorted, reduced parts",
            Method::Jia => "the Sprague-Grundy-Jia theorem",
            Method::Suspense => "suspense numbers (Every-SG)",
            Method::Whole => "search of the whole position",
        }
    }
}
