//! Holds the source to the layers that `docs/architecture.md` and `src/solve.rs` state, so no module is in a circle.

use std::fs;
use std::path::{Path, PathBuf};

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The modules in the first column of the table with this heading, in order.
fn layers(file: &str, heading: &str) -> Vec<String> {
    let text = fs::read_to_string(root().join(file)).unwrap();
    let lines = text.lines().map(|line| line.trim_start_matches("//! ")).skip_while(|line| !line.starts_with(heading));
    let cells = lines.skip(2).map_while(|line| line.strip_prefix('|')?.split('|').next());
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).map(String::from).collect()
}

fn files_of(module: &Path) -> Vec<PathBuf> {
    let inner = fs::read_dir(module).into_iter().flatten().map(|entry| entry.unwrap().path());
    let inner = inner.filter(|path| path.extension().is_some_and(|it| it == "rs") && !path.ends_with("tests.rs"));
    inner.flat_map(|file| files_of(&file.with_extension(""))).chain([module.with_extension("rs")]).collect()
}

/// The names that follow `prefix` in code that is not a test: one, or the first of each path in braces.
fn names_after(prefix: &str, file: &Path) -> Vec<String> {
    let text = fs::read_to_string(file).unwrap();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let code = code.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
    let name = |path: &str| path.trim_start().chars().take_while(|it| it.is_alphanumeric() || *it == '_').collect();
    let uses = code.match_indices(prefix).filter(|(at, _)| !code[..*at].ends_with("::"));
    uses.flat_map(|(at, _)| match code[at + prefix.len()..].strip_prefix('{') {
        Some(group) => group.split(';').next().unwrap().split(',').map(name).collect(),
        None => vec![name(&code[at + prefix.len()..])],
    })
    .collect()
}

/// `path` leads from the crate to the modules in `folder`.
fn holds(folder: &str, path: &str, layers: &[String]) {
    let folder = root().join(folder);
    let names = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().path());
    for name in names.filter(|path| path.is_file()).map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned()) {
        assert!(layers.contains(&name) || ["lib", "main"].contains(&name.as_str()), "`{name}` is in no layer");
    }
    let mut uses = 0;
    for (index, module) in layers.iter().enumerate() {
        for file in files_of(&folder.join(module)) {
            let upwards = "super::".repeat(file.strip_prefix(&folder).unwrap().components().count());
            for name in [path, &upwards].into_iter().flat_map(|prefix| names_after(prefix, &file)) {
                assert!(!layers[index + 1..].contains(&name), "{} uses `{name}`, a later layer", file.display());
                uses += usize::from(layers.contains(&name));
            }
        }
    }
    assert!(uses > 2 * layers.len(), "only {uses} uses were found");
}

#[test]
fn a_module_uses_only_those_before_it() {
    holds("src", "crate::", &layers("docs/architecture.md", "| Module in `src/`"));
}

#[test]
fn a_part_of_the_solver_uses_only_those_before_it() {
    holds("src/solve", "crate::solve::", &layers("src/solve.rs", "| Module |"));
}
