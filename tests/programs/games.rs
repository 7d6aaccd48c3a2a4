//! The generator's games: small ones, with loops of moves, guards, splits and endings in any order.

use super::Type::{Int, Ints};
use super::{Context, Entry, Generator, Variable};

/// Every move lowers `a + b`, and leaves both at least 0.
const MOVES: [&str; 17] = [
    "move with a = a - 1 if a > 0",
    "move with a = a - k for k in 1..=a",
    "move with b = k for k in <digit>..b",
    "move with a = a - k, b = b - k for k in 1..=min(a, b)",
    "move with a = a - k for k in takes if 0 < k <= a",
    "move with b = b - k for k in [1, <digit> + 1] if k <= b",
    "move with a = a / (<digit> + 2) if a > 0",
    "move with a = b, b = a - 1 if a > 0",
    "move with a = a - 1, takes = <Ints>[..1] if a > 0",
    "move g(k, 0, takes) + g(a - k - 1, b, takes) for k in 0..a",
    "move g(k, b, takes) + g(a - k, 0, takes) for k in 1..(a + 1) / 2",
    "move nim(k) for k in step(0..b, 2)",
    "move g(max(k - <digit>, 0), 0, takes) + g(a - k - 1, b, takes) for k in 0..a",
    "move with b = b - k * k for k in 1..=b if k * k <= b",
    "move g(k, b - t, takes) for k in 0..a for t in 0..=2 if t <= b",
    "if a > 0 { var k = <digit>; while k < a { move with a = k; k += 2 } }",
    "if b > 0 { var k = 0; while k * k < b { move with b = k * k; k += 1 } }",
];

const GUARDS: [&str; 7] =
    ["", "", " if <Bool>", " if (a + b) % 3 != 1", " if a > <digit>", " if a ^ b < <digit>", " if <Int> % 2 == 0"];

const QUERIES: [&str; 6] = [
    "[sg(g(a, b, takes)) for a in 0..7 for b in 0..4]",
    "[outcome(g(a, b, takes)) for a in reversed(0..7) for b in 0..4]",
    "[wins(g(a, 1, takes) + g(2, a, takes)) for a in 0..5]",
    "moves(g(<digit>, <digit>, takes))",
    "best(g(<digit>, 2, takes) + nim(<digit>))",
    "outcome(misere(g(4, 2, takes)))",
];

impl Generator<'_> {
    /// A game, and some queries about it.
    pub(super) fn game(&mut self) -> Vec<Entry> {
        let body = self.within(Context { is_pure: true, ..Context::default() }, |it| {
            it.variables.retain(|variable| !variable.is_var);
            let parameters = [("a", Int), ("b", Int), ("takes", Ints)];
            it.variables.extend(parameters.map(|(name, ty)| Variable { name: name.into(), ty, is_var: false }));
            (0..1 + it.below(5)).map(|_| it.rule()).collect::<Vec<_>>().join("\n  ")
        });
        let takes = self.fill("[1 + <digit>, <digit>, 2]", 0);
        let text = format!("let takes = {takes}\ngame g(a, b, takes: [int]) {{\n  {body}\n}}");
        let queries = (0..3).map(|_| {
            let query = self.pick(&QUERIES);
            Entry { text: self.fill(query, 0), is_query: true }
        });
        std::iter::once(Entry { text, is_query: false }).chain(queries).collect()
    }

    fn rule(&mut self) -> String {
        let template = match self.below(10) {
            7 => return self.statement(1),
            8 => "lose if a + b == <digit>".into(),
            9 => self.pick(&["move victory if a == <digit>", "win if a * b == 6", "lose if <Bool>"]).into(),
            _ => format!("{}{}", self.pick(&MOVES), self.pick(&GUARDS)),
        };
        self.fill(&template, 1)
    }
}
