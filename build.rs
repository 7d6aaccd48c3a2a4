//! The bundled games are embedded by a macro that cannot see new files, so Cargo is told to watch their folder.

fn main() {
    println!("cargo::rerun-if-changed=games");
}
