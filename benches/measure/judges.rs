//! Each problem's `judge` on the worst inputs that its limits allow. `benches/inputs/NAME.SHAPE.game` prints one.

use std::collections::BTreeMap;
use std::fs::File;

use crate::process::{benches, measure, sprague};
use crate::{heading, row};

const MOST_SECONDS: f64 = 2.0;
const MOST_MEGABYTES: f64 = 512.0;

pub fn judges() -> usize {
    heading("Judges at their limits", &["Problem", "Inputs", "Largest input, MB", "Most seconds", "Most MB"]);
    let mut generators: BTreeMap<String, Vec<_>> = BTreeMap::new();
    for entry in std::fs::read_dir(benches().join("inputs")).expect("the generators are there").flatten() {
        let name = entry.file_name().to_string_lossy().split('.').next().unwrap_or_default().to_string();
        generators.entry(name).or_default().push(entry.path());
    }
    let input = tempfile::NamedTempFile::new().expect("a scratch file can be made");
    let print = |(name, paths): (&String, &Vec<_>)| {
        let (mut size, mut seconds, mut megabytes) = (0.0f64, 0.0f64, 0.0f64);
        for path in paths {
            let file = File::create(&input).expect("the input can be written");
            assert!(
                sprague(&["run"]).arg(path).stdout(file).status().is_ok_and(|status| status.success()),
                "{name}: a generator failed"
            );
            let file = File::open(&input).expect("the input can be read");
            size = size.max(file.metadata().map_or(0.0, |it| it.len() as f64 / f64::from(1 << 20)));
            let run = measure(sprague(&["judge", name]).stdin(file));
            (seconds, megabytes) = (seconds.max(run.seconds), megabytes.max(run.megabytes));
        }
        let cells = [
            name.clone(),
            paths.len().to_string(),
            format!("{size:.1}"),
            format!("{seconds:.2}"),
            format!("{megabytes:.0}"),
        ];
        row(&cells, seconds < MOST_SECONDS && megabytes < MOST_MEGABYTES)
    };
    generators.iter().map(print).sum()
}
