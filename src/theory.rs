//! Pure mathematics. Nothing here knows of the language, its values or its runtime.

pub mod enumerate;
pub mod graphs;
pub mod heaps;
pub mod loopy;
pub mod numbers;
pub mod partisan;
pub mod patterns;
