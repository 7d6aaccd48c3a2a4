//! What worked with release 0.1.0 keeps working.
//!
//! The files in `kept/` come from that release or were written by it. They are a record: when one of these tests
//! fails, mend the product and leave them as they are.

#[path = "../common/mod.rs"]
mod common;
mod embedding;
mod names;
mod sessions;
