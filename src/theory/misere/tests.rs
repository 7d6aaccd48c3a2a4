use fastrand::Rng;

use super::*;

/// For each node, the parts of each of its options.
type Game = Vec<Vec<Vec<usize>>>;

fn forms_of(game: &Game, forms: &mut Forms) -> Vec<Form> {
    game.iter().fold(Vec::new(), |mut found, options| {
        let options = options.iter().map(|parts| parts.iter().map(|&part| found[part]).collect()).collect();
        found.push(forms.with_options(options));
        found
    })
}

fn wins_by_search(game: &Game, mut sum: Vec<usize>, memo: &mut HashMap<Vec<usize>, bool>) -> bool {
    sum.sort_unstable();
    if !memo.contains_key(&sum) {
        let after = |index: usize| game[sum[index]].iter().map(move |parts| (index, parts));
        let options: Vec<_> = (0..sum.len())
            .flat_map(after)
            .map(|(index, parts)| [&sum[..index], parts, &sum[index + 1..]].concat())
            .collect();
        let wins = options.is_empty() || options.into_iter().any(|option| !wins_by_search(game, option, memo));
        memo.insert(sum.clone(), wins);
    }
    memo[&sum]
}

#[test]
fn sums_agree_with_a_search_of_the_whole() {
    let mut random = Rng::with_seed(2);
    for _ in 0..200 {
        let mut options = |node: usize| -> Vec<Vec<usize>> {
            let count = random.usize(..=node.min(3));
            (0..count)
                .map(|_| (0..random.usize(1..3)).map(|part| random.usize(..node.div_ceil(part + 1))).collect())
                .collect()
        };
        let (game, mut forms, mut memo) = ((0..9).map(&mut options).collect(), Forms::default(), HashMap::new());
        let found = forms_of(&game, &mut forms);
        for parts in 1..4 {
            let sum: Vec<usize> = (0..parts).map(|_| random.usize(..9)).collect();
            let wins = forms.wins(&sum.iter().map(|&part| found[part]).collect(), || Ok::<(), ()>(()));
            assert_eq!(wins, Ok(wins_by_search(&game, sum, &mut memo)), "{game:?}");
        }
    }
}

/// The rows are those of CGSuite's tests.
#[test]
fn lost_rows_of_kayles() {
    let options = |n: usize| (1..=n.min(2)).flat_map(|k| (0..=n - k).map(move |a| vec![a, n - k - a])).collect();
    let mut forms = Forms::default();
    let rows = forms_of(&(0..=20).map(options).collect(), &mut forms);
    let is_lost = |&n: &usize| forms.wins(&Sum::from_iter([rows[n]]), || Ok::<(), ()>(())) == Ok(false);
    assert_eq!((1..=20).filter(is_lost).collect::<Vec<_>>(), [1, 4, 9, 12, 20]);
}
