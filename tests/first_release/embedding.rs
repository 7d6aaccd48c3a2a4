//! The example of the Rust API compiles, and prints what it did.

use std::cell::RefCell;

thread_local! {
    static LINES: RefCell<Vec<String>> = RefCell::default();
}

/// Hides the standard macro from the example, so that its output can be read.
macro_rules! println {
    ($($arguments:tt)*) => {
        LINES.with_borrow_mut(|lines| lines.push(format!($($arguments)*)))
    };
}

// This is `examples/embed.rs`, with `//` for its opening `//!`, which an included file cannot have.
include!("kept/embed.rs");

#[test]
fn the_example_runs() {
    main().unwrap();
    let mut lines = LINES.take();
    let error = lines.pop().unwrap();
    assert!(error.contains("`wythof`"), "{error}");

    // Wythoff's pairs below 20.
    let pairs = [(0, 0), (1, 2), (3, 5), (4, 7), (6, 10), (8, 13), (9, 15), (11, 18)];
    let (lost, best) = lines.split_at(pairs.len());
    assert_eq!(lost, pairs.map(|pair| format!("{pair:?} is lost for the player to move")));
    assert_eq!(best, ["nim(3) + wythoff(0, 3)"].map(|position| format!("a best move goes to {position}")));
}
