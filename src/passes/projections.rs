//! The forms of a body that list one place where a move is written, for games in which each move is that of one token.
//!
//! In `move robber(v, r) for v in adj[c]` the word `r` is *carried*: it is passed on, and nothing else about the move
//! depends on it. Those moves need be listed only once for each `c`. The endings, which mostly depend on all words, are left
//! to a form of their own. Where the game has not ended, its moves are exactly those of all its sites.

use super::slicing::slice;
use super::surveys::sites;
use super::{drop_labels, write_counts};
use crate::ir::{self, Call, Function, GameId, Op, Part, Program, Target};

/// Each has code of its own.
const MOST_SITES: usize = 16;

pub struct Site {
    pub target: Target,
    pub again: bool,
    /// For each word of the key that it moves to, the word of its own key that is carried there.
    pub carried: Vec<Option<usize>>,
}

/// Leaves a body only one site and no endings, or else only its endings.
pub fn project(program: &Program, body: &mut Function, site: Option<usize>) {
    let mut sites = 0..;
    ir::retain(&mut body.body, &mut |op| match op {
        Op::Move(option) => {
            (option.next, option.gain) = (0.into(), 0.into());
            sites.next() == site
        }
        Op::End(..) => site.is_none(),
        _ => true,
    });
    slice(program, body);
}

/// The sites of a game, if each moves to one key in a table that the body is linked to.
pub fn sites_of(program: &Program, game: GameId) -> Option<Vec<Site>> {
    let mut body = Function::clone(&program.functions[program.games[game.0].body.0]);
    drop_labels(&mut body);
    let count = sites(&body.body);
    (count <= MOST_SITES).then_some(())?;
    (0..count).map(|site| site_of(program, body.clone(), site)).collect()
}

fn site_of(program: &Program, mut body: Function, site: usize) -> Option<Site> {
    project(program, &mut body, Some(site));
    let (writes, parameters, mut found) = (write_counts(&body), body.parameters.clone(), None);
    ir::walk_mut(&mut body.body, &mut |op| {
        if let Op::Move(option) = op
            && let [Part::Call(Call { target: target @ (Target::Own | Target::Linked(_)), key, .. })] =
                &mut option.parts[..]
        {
            let mut carried = Vec::new();
            for word in key {
                let axis = parameters.iter().position(|&it| *word == it.into() && writes[it.index()] == 1);
                // A word that is passed on twice is read the second time.
                let axis = axis.filter(|&axis| !carried.contains(&Some(axis)));
                *word = if axis.is_some() { 0.into() } else { *word };
                carried.push(axis);
            }
            found = Some(Site { target: target.clone(), again: option.again, carried });
        }
    });
    let (mut site, is_read) = (found?, slice(program, &mut body));
    site.carried.iter_mut().for_each(|axis| _ = axis.take_if(|axis| is_read[parameters[*axis].index()]));
    Some(site)
}
