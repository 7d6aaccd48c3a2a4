//! Each game against the C++ that a strong contestant would write for the same question.

use std::process::{Command, Stdio};

use crate::groups::{GROUPS, Group, Race};
use crate::process::{Baseline, RUNS, benches, measure, median, sprague};
use crate::{heading, row, summary};

/// A game that is far from its target is stopped by these, and then exits with `LIMIT_REACHED`.
const LIMITS: [&str; 4] = ["--timeout", "60", "--max-memory", "4G"];
const LIMIT_REACHED: i32 = 3;

/// How much more than the C++'s our time and memory may grow.
const MOST_GROWTH: f64 = 1.5;

/// A pair of runs that takes more seconds than this is not repeated.
const LONGEST_REPEATED: f64 = 15.0;

/// Medians, for sprague and then for C++.
struct Figures {
    ratio: f64,
    seconds: [f64; 2],
    megabytes: [f64; 2],
}

/// The game and the C++ of one race.
pub struct Sources {
    game: String,
    pub cpp: String,
}

impl Sources {
    pub fn read(name: &str, is_further: bool) -> Sources {
        let path = benches().join(if is_further { "unseen" } else { "races" }).join(name);
        let read =
            |extension| std::fs::read_to_string(path.with_extension(extension)).expect("a race has both sources");
        Sources { game: read("game"), cpp: read("cpp") }
    }

    fn replaced(&self, replacements: &[(&str, &str)]) -> Sources {
        let replace = |text: &String| replacements.iter().fold(text.clone(), |text, (old, new)| text.replace(old, new));
        Sources { game: replace(&self.game), cpp: replace(&self.cpp) }
    }

    fn command(&self) -> Command {
        sprague(&["eval", &self.game])
    }

    fn reaches_a_limit(&self) -> bool {
        let trial = self.command().args(LIMITS).stdout(Stdio::null()).stderr(Stdio::null()).status();
        trial.expect("the program starts").code() == Some(LIMIT_REACHED)
    }

    fn run(&self, name: &str) -> Figures {
        let baseline = Baseline::build(&self.cpp);
        let pair = || [measure(&mut self.command()), measure(&mut baseline.command())];
        let mut pairs = vec![pair()];
        if pairs[0][0].seconds + pairs[0][1].seconds <= LONGEST_REPEATED {
            pairs.resize_with(RUNS, pair);
        }
        assert!(pairs.iter().all(|[ours, theirs]| ours.output == theirs.output), "{name}: the answers differ");
        Figures {
            ratio: median(pairs.iter().map(|[ours, theirs]| ours.seconds / theirs.seconds)),
            seconds: [0, 1].map(|who| median(pairs.iter().map(|pair| pair[who].seconds))),
            megabytes: [0, 1].map(|who| median(pairs.iter().map(|pair| pair[who].megabytes))),
        }
    }
}

/// Prints the races of each group that `names` asks for, by `races`, by the group's name or by their own.
pub fn races(names: &[&str]) -> usize {
    let print = |group: &Group| {
        let is_whole = names.contains(&group.name) || (names.contains(&"races") && !group.is_further);
        let wanted: Vec<&Race> = group.races.iter().filter(|race| is_whole || names.contains(&race.name)).collect();
        if wanted.is_empty() { 0 } else { print_group(group, &wanted) }
    };
    GROUPS.iter().map(print).sum()
}

fn print_group(group: &Group, races: &[&Race]) -> usize {
    let title = format!("{} (`{}`)", group.title, group.name);
    heading(&title, &["Race", "Time over C++'s", "Target", "Seconds", "MB", "Target MB"]);
    let text = |target: Option<f64>| target.map_or(String::new(), |most| most.to_string());
    let (mut ratios, mut misses) = (Vec::new(), 0);
    for race in races {
        let sources = Sources::read(race.name, group.is_further);
        let (mut measured, mut is_met) = (["stopped at a limit", "", ""].map(String::from), false);
        if !sources.reaches_a_limit() {
            let Figures { ratio, seconds: [seconds, _], megabytes: [megabytes, _] } = sources.run(race.name);
            measured = [format!("{ratio:.2}"), format!("{seconds:.2}"), format!("{megabytes:.0}")];
            is_met = race.ratio.is_none_or(|most| ratio <= most) && race.megabytes.is_none_or(|most| megabytes <= most);
            ratios.push((race.name, ratio));
        }
        let [ratio, seconds, megabytes] = measured;
        misses += row(&[race.name.into(), ratio, text(race.ratio), seconds, megabytes, text(race.megabytes)], is_met);
    }
    // A target for the mean is for the whole group.
    let is_whole = ratios.len() == group.races.len();
    let title = if is_whole { "Time over C++'s" } else { "Time over C++'s, for those that were measured" };
    misses + summary(title, &ratios, group.mean.filter(|_| is_whole))
}

pub fn scaling() -> usize {
    heading(
        "At ten times the positions",
        &["Race", "Time over C++'s", "Growth of time over C++'s", "MB", "Growth of memory over C++'s"],
    );
    let print = |(group, race): (&Group, &Race)| {
        let sources = Sources::read(race.name, group.is_further);
        let (small, large) = (sources.run(race.name), sources.replaced(race.larger).run(race.name));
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
    let races = GROUPS.iter().flat_map(|group| group.races.iter().map(move |race| (group, race)));
    races.filter(|(_, race)| !race.larger.is_empty()).map(print).sum()
}
