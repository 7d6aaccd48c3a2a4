//! The solvers. The user never picks one: [`plan`] chooses a method whose conditions hold.
//!
//! There are two tiers. Grundy values, outcomes, scores and `memo fn`s are folded straight from a body into a table,
//! without building positions. Everything else works on interned positions and their lists of moves. Each module
//! uses only those above it:
//!
//! | Module | Job |
//! |---|---|
//! | `plan` | The conditions of each method, and the choice among them |
//! | `fold` | What endings and moves are worth in each kind of table |
//! | `table` | Look-ups, and the driver that keeps their recursion within the stack |
//! | `moves` | The moves of single positions and of sums, and the positions that stand in for others |
//! | `scan`, `fill`, `heaps` | Shortcuts of tables: loops of moves, bottom-up orders, and the theory of heaps |
//! | `graph` | Searches over positions, as the games of `theory` see them |
//! | `search` | Alpha-beta, and the search of sums with sides: they keep bounds, and visit part of a game |
//! | `compound` | The moves, refusals and theorems of sums, `misere`, `every` and `anti` |
//! | `query` | Runs the method that the plan chooses |
//! | `step` | What a running body calls for its moves and its queries |

pub mod compound;
mod fill;
pub mod fold;
pub mod graph;
pub mod heaps;
pub mod moves;
pub mod plan;
pub mod query;
pub mod scan;
pub mod search;
pub mod step;
pub mod table;
