use std::collections::HashMap;

use super::*;

#[test]
fn a_table_agrees_with_a_map_through_every_change_of_layout() {
    let (stop, mut random) = (Stop::default(), fastrand::Rng::with_seed(1));
    let mut layouts = [0, 0];
    for round in 0..200 {
        let (axes, spread) = (round % 8, [3, 40, 3000, Word::MAX][round / 8 % 4]);
        let centre = [0, -7, Word::MAX, Word::MIN, 1 << 40][round % 5];
        let (mut cells, mut expected) = (Cells::new(axes, 2), HashMap::new());
        for _ in 0..1500 {
            let key: Vec<Word> = (0..axes).map(|_| centre.saturating_add(random.i64(-spread..=spread))).collect();
            assert_eq!(cells.get::<u16>(&key), expected.get(&key).copied().unwrap_or(UNSEEN));
            let raw = if random.u8(..8) == 0 { UNSEEN } else { random.u64(SOLVED..60_000) };
            cells.set::<u16>(&key, raw, &stop).unwrap();
            expected.insert(key, raw);
        }
        assert!(expected.iter().all(|(key, raw)| cells.get::<u16>(key) == *raw));
        layouts[usize::from(cells.is_dense())] += 1;
    }
    assert!(layouts.iter().all(|&count| count > 20), "{layouts:?}");
}

#[test]
fn keys_that_one_word_settles_get_layers_and_outgrow_them() {
    let (stop, mut random, mut expected) = (Stop::default(), fastrand::Rng::with_seed(2), HashMap::new());
    let (mut cells, mut layouts) =
        (Cells::new(3, 1).with_layouts_from(LeastKeys { layered: 1, totalled: usize::MAX, bucketed: 1 }), Vec::new());
    for round in 0..60_000 {
        let set = random.i64(0..1 << 13);
        let variants = if round < 50_000 { 1 + round / 20_000 } else { 500 };
        let key = [set % 7, set, set * 31 % 601 + random.i64(0..variants)];
        assert_eq!(cells.get::<u8>(&key), expected.get(&key).copied().unwrap_or(UNSEEN));
        let raw = if random.u8(..8) == 0 { UNSEEN } else { random.u64(SOLVED..200) };
        cells.set::<u8>(&key, raw, &stop).unwrap();
        expected.insert(key, raw);
        layouts.push(cells.is_layered());
    }
    assert!(expected.iter().all(|(key, raw)| cells.get::<u8>(key) == *raw));
    assert!(layouts[45_000..50_000].iter().all(|&is_layered| is_layered) && !cells.is_layered());
}

#[test]
fn running_totals_get_layers_without_tags_until_they_stop_adding_up() {
    let (stop, mut random, mut expected) = (Stop::default(), fastrand::Rng::with_seed(4), HashMap::new());
    let mut cells = Cells::new(2, 2).with_layouts_from(LeastKeys { layered: 1, totalled: 1, bucketed: 1 });
    let total = |set: Word| (0..14).map(|bit| (set >> bit & 1) * (bit * bit - 40)).sum::<Word>();
    for (rounds, starts, is_totalled) in [(20_000, 0..1, true), (40_000, 0..4, true), (9_000, 0..900, false)] {
        for _ in 0..rounds {
            let set = random.i64(0..1 << 14);
            let key = [random.i64(starts.clone()) + total(set), set];
            assert_eq!(cells.get::<u16>(&key), expected.get(&key).copied().unwrap_or(UNSEEN));
            let raw = random.u64(SOLVED..60_000);
            cells.set::<u16>(&key, raw, &stop).unwrap();
            expected.insert(key, raw);
        }
        assert!(expected.iter().all(|(key, raw)| cells.get::<u16>(key) == *raw));
        assert_eq!((cells.totalled().is_some(), cells.count()), (is_totalled, expected.len()));
    }
}

#[test]
fn keys_that_differ_in_a_few_bits_share_slots_until_other_bits_do_better() {
    let (stop, mut random, mut expected) = (Stop::default(), fastrand::Rng::with_seed(3), HashMap::new());
    let mut cells =
        Cells::new(2, 2).with_layouts_from(LeastKeys { layered: usize::MAX, totalled: usize::MAX, bucketed: 1 });
    for (groups, axis, shift) in [(2_000, 1, 7), (40_000, 0, 58)] {
        for _ in 0..groups {
            let mut key = [random.i64(..), random.i64(..)];
            for bits in 0..4 {
                key[axis] = key[axis] & !(3 << shift) | bits << shift;
                assert_eq!(cells.get::<u16>(&key), UNSEEN);
                let raw = if random.u8(..16) == 0 { UNSEEN } else { random.u64(SOLVED..60_000) };
                cells.set::<u16>(&key, raw, &stop).unwrap();
                expected.insert(key, raw);
            }
        }
        assert!(expected.iter().all(|(key, raw)| cells.get::<u16>(key) == *raw));
        assert_eq!(cells.buckets.masks[axis], 3 << shift);
        assert!(3 * cells.occupied < expected.len());
    }
}

#[test]
fn tables_share_the_allowance_and_give_it_back() {
    let stop = Stop::default();
    stop.set_memory_limit(1 << 20);
    let covered = || {
        let mut cells = Cells::new(1, 1);
        cells.cover::<u8>(&[0], &[400_000], &stop).unwrap().then_some(cells)
    };
    // The process holds far more than this limit, which makes no difference.
    let first = covered().unwrap();
    assert!(covered().is_none());
    drop(first);
    assert!(covered().is_some());
}
