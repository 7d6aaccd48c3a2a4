//! Each problem's `judge`, and its exported C++, on the worst inputs that its limits allow.
//! `benches/inputs/NAME.SHAPE.game` prints one.

use std::collections::BTreeMap;
use std::fs::File;

use crate::process::{Baseline, benches, measure, sprague};
use crate::{heading, row};

const MOST_SECONDS: f64 = 2.0;
const MOST_MEGABYTES: f64 = 512.0;

pub fn judges() -> usize {
    let columns = ["Problem", "Inputs", "Largest input, MB", "Most seconds", "Most MB", "C++ seconds", "C++ MB"];
    heading("Judges at their limits", &columns);
    let mut generators: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for entry in std::fs::read_dir(benches().join("inputs")).expect("the generators are there").flatten() {
        let name = entry.file_name().to_string_lossy().split('.').next().unwrap_or_default().to_string();
        generators.entry(name).or_default().push(entry.path());
    }
    let input = tempfile::NamedTempFile::new().expect("a scratch file can be made");
    let print = |(name, paths): (&String, &Vec<_>)| {
        let exported = Baseline::build(&measure(&mut sprague(&["export", name])).output);
        let (mut size, mut seconds, mut megabytes) = (0.0f64, [0.0f64; 2], [0.0f64; 2]);
        for path in paths {
            let file = File::create(&input).expect("the input can be written");
            assert!(
                sprague(&["run"]).arg(path).stdout(file).status().is_ok_and(|status| status.success()),
                "{name}: a generator failed"
            );
            let open = || File::open(&input).expect("the input can be read");
            size = size.max(open().metadata().map_or(0.0, |it| it.len() as f64 / f64::from(1 << 20)));
            let runs = [sprague(&["judge", name]), exported.command()].map(|mut it| measure(it.stdin(open())));
            assert!(runs[0].output == runs[1].output, "{name}: the exported judge differs");
            seconds = [0, 1].map(|who| seconds[who].max(runs[who].seconds));
            megabytes = [0, 1].map(|who| megabytes[who].max(runs[who].megabytes));
        }
        let mut cells = vec![name.clone(), paths.len().to_string(), format!("{size:.1}")];
        cells.extend((0..2).flat_map(|who| [format!("{:.2}", seconds[who]), format!("{:.0}", megabytes[who])]));
        row(&cells, (0..2).all(|who| seconds[who] < MOST_SECONDS && megabytes[who] < MOST_MEGABYTES))
    };
    generators.iter().map(print).sum()
}
