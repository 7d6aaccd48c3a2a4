//! The `sprague` command.

fn main() -> std::process::ExitCode {
    sprague::command_line()
}
