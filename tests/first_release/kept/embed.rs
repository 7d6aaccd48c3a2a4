// Defines a game from Rust, asks about it, and handles an error. Run it with `cargo run --example embed`.

use std::time::Duration;

use sprague::{Data, Error, Options, Session};

const WYTHOFF: &str = "
game wythoff(a, b) {
  move with a = a - k for k in 1..=a
  move with b = b - k for k in 1..=b
  move wythoff(a - k, b - k) for k in 1..=min(a, b)
}";

fn main() -> Result<(), Error> {
    let mut session = Session::with_options(Options::new().timeout(Duration::from_secs(10)));
    session.eval(WYTHOFF)?;

    for pair in session.eval("(a, b) for a in 0..20 for b in a..20 if not wins(wythoff(a, b))")? {
        println!("{pair} is lost for the player to move");
    }

    if let [Data::List(moves)] = &session.eval("best(wythoff(9, 12) + nim(3))")?[..] {
        moves.iter().for_each(|position| println!("a best move goes to {position}"));
    }

    if let Err(error) = session.eval("sg(wythof(1, 2))") {
        println!("{error}");
    }
    Ok(())
}
