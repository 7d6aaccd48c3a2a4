use std::collections::HashMap;

use fastrand::Rng;

use super::*;

/// For each node, the parts of each of its options; and the values that have been noted.
struct Explicit(Vec<Vec<Vec<u32>>>, HashMap<u32, u32>);

fn explicit(options: Vec<Vec<Vec<u32>>>) -> Explicit {
    Explicit(options, HashMap::new())
}

impl SplittingGame for Explicit {
    type Error = ();

    fn value(&mut self, _: u32) -> Result<Option<u64>, ()> {
        Ok(None)
    }

    fn options(&mut self, node: u32, sought: u32, options: &mut Vec<u32>) -> Result<Option<u32>, ()> {
        let noted = |parts: &Vec<u32>| parts.iter().try_fold(0, |xor, part| Some(xor ^ self.1.get(part)?));
        if self.0[node as usize].iter().filter_map(noted).any(|value| 1 << value == sought) {
            return Ok(Some(sought));
        }
        for parts in &self.0[node as usize] {
            options.push(parts.len() as u32);
            options.extend(parts);
        }
        Ok(None)
    }

    fn note(&mut self, node: u32, value: u32) {
        self.1.insert(node, value);
    }

    fn moves(&mut self, node: u32) -> Result<u32, ()> {
        Ok(self.0[node as usize].len() as u32)
    }

    fn spend(&mut self) -> Result<(), ()> {
        Ok(())
    }
}

#[test]
fn values_agree_with_the_mex() {
    let (mut random, mut spared) = (Rng::with_seed(5), 0);
    for round in 0..300 {
        let mut option = |node: u32| (0..random.usize(..4)).map(|_| random.u32(..node)).collect();
        let mut game = explicit((0..40).map(|node| (0..node.min(round % 7)).map(|_| option(node)).collect()).collect());
        let mut values: Vec<u32> = Vec::new();
        for options in &game.0 {
            let xor = |parts: &Vec<u32>| parts.iter().fold(0, |xor, &part| xor ^ values[part as usize]);
            values.push(options.iter().fold(0u64, |seen, parts| seen | 1 << xor(parts)).trailing_ones());
        }
        let mut nimbers = Nimbers::default();
        for root in [39, 20, 38] {
            assert_eq!(nimbers.value(&mut game, root, round % 5), Ok(values[root as usize]));
            nimbers.forget_options();
        }
        assert!((0..40).all(|node| nimbers.known(node).is_none_or(|value| value == values[node as usize])));
        spared += 40 - nimbers.solved();
    }
    assert!(spared > 3000, "{spared}");
}

#[test]
fn two_copies_of_an_endless_game_do_not_cancel() {
    let mut game = explicit(vec![vec![vec![1, 1]], vec![vec![1]]]);
    assert_eq!(Nimbers::default().value(&mut game, 0, 1), Err(Halt::Unsuited));
}

/// Node 1 has a move to itself, but every move there can be answered by one to node 2, which is lost.
#[test]
fn a_cycle_that_the_winner_can_avoid_leaves_a_value() {
    let mut game = explicit(vec![vec![vec![1]], vec![vec![2], vec![1]], vec![]]);
    let mut nimbers = Nimbers::default();
    assert_eq!(nimbers.value(&mut game, 2, 9), Ok(0));
    assert_eq!(nimbers.value(&mut game, 0, 9), Ok(0));
}
