//! A scriptable interpreter for two-player combinatorial games.
