//! Spreads facts along the edges of a graph of definitions until nothing changes.

/// `join` adds what the source of an edge has to its target, and says whether that changed the target.
pub fn propagate<T: Clone>(facts: &mut [T], edges: &[(usize, usize)], join: impl Fn(&mut T, &T) -> bool) {
    let mut targets = vec![Vec::new(); facts.len()];
    edges.iter().for_each(|&(source, target)| targets[source].push(target));
    let mut changed: Vec<usize> = (0..facts.len()).collect();
    while let Some(source) = changed.pop() {
        let fact = facts[source].clone();
        changed.extend(targets[source].iter().filter(|&&target| join(&mut facts[target], &fact)));
    }
}
