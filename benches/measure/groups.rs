//! The races, in groups, and their targets.

pub struct Group {
    pub name: &'static str,
    pub title: &'static str,
    /// A group of further games is in `benches/unseen/`, and runs only when it is named.
    pub is_further: bool,
    /// The target for the geometric mean of the time ratios.
    pub mean: Option<f64>,
    pub races: &'static [Race],
}

/// `NAME.game` against `NAME.cpp`, which print the same text.
pub struct Race {
    pub name: &'static str,
    /// The most CPU time, as a multiple of the C++'s, and the most memory.
    pub ratio: Option<f64>,
    pub megabytes: Option<f64>,
    /// Replacements in both sources that give about ten times the positions. A race with none has one size.
    pub larger: &'static [(&'static str, &'static str)],
}

const fn race(name: &'static str, ratio: f64, megabytes: f64, larger: &'static [(&str, &str)]) -> Race {
    Race { name, ratio: Some(ratio), megabytes: Some(megabytes), larger }
}

const fn unseen(name: &'static str, ratio: Option<f64>) -> Race {
    Race { name, ratio, megabytes: None, larger: &[] }
}

pub const GROUPS: [Group; 5] = [
    Group { name: "tables", title: "Keys of a few integers", is_further: false, mean: None, races: TABLES },
    Group { name: "data", title: "Lists, strings, graphs and bit masks", is_further: false, mean: None, races: DATA },
    Group { name: "search", title: "Questions that need part of a game", is_further: false, mean: None, races: SEARCH },
    Group { name: "unseen", title: "Further contest games", is_further: true, mean: Some(1.5), races: UNSEEN },
    Group { name: "unseen_search", title: "Further searches", is_further: true, mean: None, races: UNSEEN_SEARCH },
];

/// The C++ fills an array in an order that it knows, and rescans every move.
const TABLES: &[Race] = &[
    race("split_heap", 0.25, 40.0, &[("100000", "1000000"), ("100_000", "1_000_000")]),
    race("wythoff", 0.3, 40.0, &[("800", "2530")]),
    race("paper", 0.6, 40.0, &[("1000", "3162")]),
    race("squares", 0.9, 40.0, &[("1000000", "10000000"), ("1_000_000", "10_000_000"), ("2048", "8192")]),
    race("deep_chain", 1.3, 60.0, &[("20000000", "200000000"), ("20_000_000", "200_000_000")]),
    race("coins", 1.5, 250.0, &[("7000", "22136")]),
    race("pursuit", 3.0, 160.0, &[("1500", "4743")]),
    race("stone_game_2", 1.0, 40.0, &[("1500", "4743")]),
    race("three_piles", 0.5, 40.0, &[("150", "323")]),
];

/// The games are spelt as a user would spell them, and that spelling is what is measured.
const DATA: &[Race] = &[
    race(
        "cram",
        0.6,
        60.0,
        &[("W = 5, H = 5", "W = 7, H = 4"), ("width = 5", "width = 7"), ("height = 5", "height = 4")],
    ),
    race("chomp", 0.6, 50.0, &[("13", "15"), ("10 ", "12 "), ("10;", "12;"), ("10,", "12,")]),
    race("deleting_divisors", 2.5, 60.0, &[("3000000", "30000000")]),
    race("can_i_win", 2.0, 80.0, &[("= 22", "= 25"), ("182", "234"), ("185", "237")]),
    race("take_or_merge", 0.8, 30.0, &[("(36", "(48")]),
    race("impartial_clobber", 0.8, 30.0, &[("120", "300")]),
    race("digraph", 0.9, 70.0, &[("400000", "4000000")]),
    race("dag", 1.0, 70.0, &[("300000", "3000000")]),
    race("all_trees", 2.5, 50.0, &[("= 8", "= 9")]),
];

/// The C++ prunes, and mostly uses bit boards.
const SEARCH: &[Race] = &[
    race("four_in_a_row", 3.0, 80.0, &[]),
    race("kalah", 2.5, 80.0, &[]),
    race("domineering_6x6", 0.5, 80.0, &[]),
    race("misere_kayles", 0.3, 30.0, &[]),
];

/// Two each on lists, strings, boards and trees. The C++ is a memoized recursion.
const UNSEEN: &[Race] = &[
    unseen("swap_game", None),
    unseen("decrementing", None),
    unseen("palindrome_game", None),
    unseen("ordinary_game", None),
    unseen("bacterial_tactics", None),
    unseen("twins", None),
    unseen("tree_game", None),
    unseen("game_on_leaves", None),
];

/// The C++ is alpha-beta with a transposition table.
const UNSEEN_SEARCH: &[Race] = &[
    unseen("connect_four", Some(5.0)),
    unseen("reversi", Some(5.0)),
    unseen("breakthrough", Some(5.0)),
    unseen("tron", Some(5.0)),
    unseen("konane", Some(5.0)),
    unseen("floes", Some(5.0)),
    unseen("sos", Some(5.0)),
];
