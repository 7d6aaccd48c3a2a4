//! Each game in `benches/races/` against the C++ that a strong contestant would write for the same question.

use crate::process::{Baseline, RUNS, benches, measure, median, sprague};
use crate::{heading, row};

struct Race {
    name: &'static str,
    /// The most CPU time, as a multiple of the C++'s, and the most memory.
    ratio: f64,
    megabytes: f64,
    /// Replacements in both sources that give about ten times the positions.
    larger: &'static [(&'static str, &'static str)],
}

const fn race(name: &'static str, ratio: f64, megabytes: f64, larger: &'static [(&str, &str)]) -> Race {
    Race { name, ratio, megabytes, larger }
}

const RACES: [Race; 9] = [
    race("split_heap", 0.4, 60.0, &[("100000", "1000000"), ("100_000", "1_000_000")]),
    race("wythoff", 1.5, 80.0, &[("800", "2530")]),
    race("paper", 1.5, 80.0, &[("1000", "3162")]),
    race("squares", 1.5, 80.0, &[("1000000", "10000000"), ("1_000_000", "10_000_000"), ("2048", "8192")]),
    race(
        "cram",
        0.7,
        100.0,
        &[("W = 5, H = 5", "W = 7, H = 4"), ("width = 5", "width = 7"), ("height = 5", "height = 4")],
    ),
    race("chomp", 0.8, 120.0, &[("13", "15"), ("10 ", "12 "), ("10;", "12;"), ("10,", "12,")]),
    race("deep_chain", 5.0, 800.0, &[("20000000", "200000000"), ("20_000_000", "200_000_000")]),
    race("coins", 4.0, 600.0, &[("7000", "22136")]),
    race("pursuit", 8.0, 400.0, &[("1500", "4743")]),
];

/// How much more than the C++'s our time and memory may grow.
const MOST_GROWTH: f64 = 1.5;

/// Medians, for sprague and then for C++.
struct Figures {
    ratio: f64,
    seconds: [f64; 2],
    megabytes: [f64; 2],
}

pub fn source(name: &str, extension: &str) -> String {
    std::fs::read_to_string(benches().join(format!("races/{name}.{extension}"))).expect("a race has both sources")
}

fn run(name: &str, replacements: &[(&str, &str)], runs: usize) -> Figures {
    let [game, cpp] = ["game", "cpp"]
        .map(|extension| replacements.iter().fold(source(name, extension), |text, (old, new)| text.replace(old, new)));
    let baseline = Baseline::build(&cpp);
    let pairs: Vec<_> = (0..runs).map(|_| [measure(&mut sprague(&["eval", &game])), baseline.run()]).collect();
    assert!(pairs.iter().all(|[ours, theirs]| ours.output == theirs.output), "{name}: the answers differ");
    Figures {
        ratio: median(pairs.iter().map(|[ours, theirs]| ours.seconds / theirs.seconds)),
        seconds: [0, 1].map(|who| median(pairs.iter().map(|pair| pair[who].seconds))),
        megabytes: [0, 1].map(|who| median(pairs.iter().map(|pair| pair[who].megabytes))),
    }
}

pub fn races() -> usize {
    heading("Races against C++", &["Race", "Time over C++'s", "Target", "Seconds", "MB", "Target MB"]);
    let print = |race: &Race| {
        let Figures { ratio, seconds: [seconds, _], megabytes: [megabytes, _] } = run(race.name, &[], RUNS);
        let cells = [
            race.name.into(),
            format!("{ratio:.2}"),
            race.ratio.to_string(),
            format!("{seconds:.2}"),
            format!("{megabytes:.0}"),
            race.megabytes.to_string(),
        ];
        row(&cells, ratio <= race.ratio && megabytes <= race.megabytes)
    };
    RACES.iter().map(print).sum()
}

pub fn scaling() -> usize {
    heading(
        "At ten times the positions",
        &["Race", "Time over C++'s", "Growth of time over C++'s", "MB", "Growth of memory over C++'s"],
    );
    let print = |race: &Race| {
        let (small, large) = (run(race.name, &[], RUNS), run(race.name, race.larger, 1));
        let share = |figures: &Figures| figures.megabytes[0] / figures.megabytes[1];
        let (time, memory) = (large.ratio / small.ratio, share(&large) / share(&small));
        let cells = [
            race.name.into(),
            format!("{:.2}", large.ratio),
            format!("{time:.2}"),
            format!("{:.0}", large.megabytes[0]),
            format!("{memory:.2}"),
        ];
        row(&cells, time.max(memory) <= MOST_GROWTH)
    };
    RACES.iter().map(print).sum()
}
