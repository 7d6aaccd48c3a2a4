//! Games solved by brute force from their rules, as data for the pattern finder.

/// The values of the heaps up to a size.
pub type Sequence = fn(usize) -> Vec<i64>;

/// The values of the pairs up to a size.
pub type Grid = fn(usize) -> Vec<Vec<i64>>;

fn mex(options: Vec<i64>) -> i64 {
    let mut seen = vec![false; options.len() + 1];
    for option in options.into_iter().map(|option| option as usize) {
        if let Some(slot) = seen.get_mut(option) {
            *slot = true;
        }
    }
    seen.iter().take_while(|&&seen| seen).count() as i64
}

/// Grundy values, from the values of each heap's options.
pub fn heaps(last: usize, options: impl Fn(usize, &[i64]) -> Vec<i64>) -> Vec<i64> {
    let mut values = Vec::new();
    for n in 0..=last {
        values.push(mex(options(n, &values)));
    }
    values
}

/// A game in which `k` may be taken from `n` when `allowed(n, k)`.
pub fn taking(last: usize, allowed: impl Fn(usize, usize) -> bool) -> Vec<i64> {
    heaps(last, |n, g| (1..=n).filter(|&k| allowed(n, k)).map(|k| g[n - k]).collect())
}

fn splits(n: usize, g: &[i64]) -> impl Iterator<Item = i64> {
    (1..=n / 2).map(move |a| g[a] ^ g[n - a])
}

/// An octal game, from the digits after the point.
pub fn octal(last: usize, digits: &[u8]) -> Vec<i64> {
    heaps(last, |n, g| {
        let mut options = Vec::new();
        for (taken, digit) in (1..=n).zip(digits) {
            options.extend((digit & if taken == n { 1 } else { 2 } != 0).then_some(g[n - taken]));
            options.extend(splits(n - taken, g).filter(|_| digit & 4 != 0));
        }
        options
    })
}

pub fn grundys_game(last: usize) -> Vec<i64> {
    heaps(last, |n, g| (1..n.div_ceil(2)).map(|a| g[a] ^ g[n - a]).collect())
}

pub fn subtract_a_square(last: usize) -> Vec<i64> {
    heaps(last, |n, g| (1..=n.isqrt()).map(|k| g[n - k * k]).collect())
}

pub fn laskers_nim(last: usize) -> Vec<i64> {
    heaps(last, |n, g| g.iter().copied().chain(splits(n, g)).collect())
}

pub fn simple_nim(last: usize) -> Vec<i64> {
    heaps(last, |n, g| g.iter().copied().chain((1..n).flat_map(|a| splits(n - a, g).map(move |x| x ^ g[a]))).collect())
}

/// Turn up to three coins, of which the last goes from heads to tails.
pub fn mock_turtles(last: usize) -> Vec<i64> {
    heaps(last, |n, g| {
        (0..n).flat_map(|a| (0..a).map(move |b| g[a] ^ g[b])).chain(g.iter().copied()).chain([0]).collect()
    })
}

/// Turn any run of coins, of which the last goes from heads to tails. The coins are numbered from 1.
pub fn ruler(last: usize) -> Vec<i64> {
    heaps(last, |n, g| (1..=n).map(|start| g[start..].iter().fold(0, |all, x| all ^ x)).collect())
}

/// 1 for the won starts when a move takes at most `factor` times the last, and the first leaves something.
pub fn fibonacci_nim(last: usize, factor: usize) -> Vec<i64> {
    let mut least_winning = vec![usize::MAX];
    for n in 1..=last {
        least_winning.push((1..=n).find(|&k| least_winning[n - k] > factor * k).unwrap());
    }
    (0..=last).map(|n| i64::from(least_winning[n] < n)).collect()
}

/// 1 for the targets that the player who moves from 1 reaches first, by steps to `i + 1` or `2 * i`.
pub fn talent_show(last: usize) -> Vec<i64> {
    let solve = |n: usize| {
        let mut wins = vec![false; n + 2];
        for i in (1..n).rev() {
            wins[i] = !wins[i + 1] || (2 * i <= n && !wins[2 * i]);
        }
        i64::from(wins[1])
    };
    (0..=last).map(solve).collect()
}

/// Grundy values of pairs, from the pairs that each moves to. Those with a negative number are left out.
pub fn pairs(last: usize, moves: impl Fn(i64, i64) -> Vec<(i64, i64)>) -> Vec<Vec<i64>> {
    let mut values = vec![vec![0; last + 1]; last + 1];
    for total in 0..=2 * last {
        for a in total.saturating_sub(last)..=total.min(last) {
            let targets = moves(a as i64, (total - a) as i64).into_iter().filter(|&(x, y)| x >= 0 && y >= 0);
            values[a][total - a] = mex(targets.map(|(x, y)| values[x as usize][y as usize]).collect());
        }
    }
    values
}

/// Take from one heap, or from both in amounts that differ by less than `slack`. With no slack this is Nim.
pub fn wythoff(last: usize, slack: i64) -> Vec<Vec<i64>> {
    pairs(last, |a, b| {
        let both = (1..=a).flat_map(|k| (k - slack + 1..k + slack).filter(|&l| l > 0).map(move |l| (a - k, b - l)));
        (0..a).map(|x| (x, b)).chain((0..b).map(|y| (a, y))).chain(both).collect()
    })
}

pub fn kiki(last: usize) -> Vec<Vec<i64>> {
    pairs(last, |a, b| [(a - 1, b), (a, b - 1), (a - 1, b - 1)].into_iter().filter(|&(x, y)| x > 0 && y > 0).collect())
}

/// Take a multiple of one heap from the other, leaving at least `floor`.
pub fn euclid(last: usize, floor: i64) -> Vec<Vec<i64>> {
    pairs(last, |a, b| {
        let multiples = (1..=a.max(b)).flat_map(|k| [(a - k * b, b), (a, b - k * a)]);
        multiples.filter(|&(x, y)| a > 0 && b > 0 && x >= floor && y >= floor).collect()
    })
}

/// Each with its name, and the first and last heap that the finder is shown.
pub const SEQUENCES: &[(&str, usize, usize, Sequence)] = &[
    ("simple Nim", 0, 40, simple_nim),
    ("divisor subtraction", 0, 40, |last| taking(last, |n, k| n % k == 0)),
    ("powers of two", 1, 40, |last| taking(last, |_, k| k.is_power_of_two())),
    ("Kayles", 0, 200, |last| octal(last, &[7, 7])),
    ("Dawson's chess", 0, 200, |last| octal(last, &[1, 3, 7])),
    ("Lasker's Nim", 0, 40, laskers_nim),
    ("at most half", 0, 64, |last| taking(last, |n, k| k <= n / 2)),
    ("at most half, rounded up", 0, 100, |last| taking(last, |n, k| k <= n.div_ceil(2))),
    ("at most a third", 1, 100, |last| taking(last, |n, k| k <= n / 3)),
    ("at most a fifth", 0, 200, |last| taking(last, |n, k| k <= n / 5)),
    ("less than half", 1, 100, |last| taking(last, |n, k| 2 * k < n)),
    ("at least half", 0, 100, |last| taking(last, |n, k| 2 * k >= n)),
    ("Mock Turtles", 0, 40, mock_turtles),
    ("Ruler", 1, 40, ruler),
    ("Fibonacci Nim", 2, 100, |last| fibonacci_nim(last, 2)),
    ("Fibonacci Nim, factor 1", 1, 100, |last| fibonacci_nim(last, 1)),
    ("Fibonacci Nim, factor 3", 2, 300, |last| fibonacci_nim(last, 3)),
    ("talent show", 1, 200, talent_show),
    ("subtract 2, 4 or 7", 0, 100, |last| taking(last, |_, k| [2, 4, 7].contains(&k))),
    ("subtract 5 to 9", 0, 100, |last| taking(last, |_, k| (5..=9).contains(&k))),
    ("all but 2, 3 and 5", 0, 200, |last| taking(last, |_, k| ![2, 3, 5].contains(&k))),
    ("proper divisors", 1, 60, |last| taking(last, |n, k| k < n && n % k == 0)),
    ("divide", 1, 100, |last| heaps(last, |n, g| (1..n).filter(|d| n % d == 0).map(|d| g[d]).collect())),
    ("halve", 0, 300, |last| heaps(last, |n, g| (n > 0).then(|| g[n / 2]).into_iter().collect())),
    ("take one or halve", 1, 200, |last| heaps(last, |n, g| if n > 0 { vec![g[n - 1], g[n / 2]] } else { vec![] })),
];

/// The same for games on two numbers.
pub const GRIDS: &[(&str, usize, usize, Grid)] = &[
    ("two-heap Nim", 0, 11, |last| wythoff(last, 0)),
    ("kiki", 1, 12, kiki),
    ("take 1 to m", 1, 12, |last| pairs(last, |n, m| (1..=m).map(|k| (n - k, m)).collect())),
    ("take m to 2m", 1, 30, |last| pairs(last, |n, m| (m.max(1)..=2 * m).map(|k| (n - k, m)).collect())),
    ("at most n / k", 1, 20, |last| pairs(last, |n, k| (1..=n / k.max(1)).map(|x| (n - x, k)).collect())),
    ("Euclid", 1, 20, |last| euclid(last, 1)),
    ("one step", 0, 11, |last| pairs(last, |a, b| vec![(a - 1, b), (a, b - 1)])),
    ("two short heaps", 0, 20, |last| {
        pairs(last, |a, b| vec![(a - 1, b), (a - 2, b), (a, b - 1), (a, b - 2), (a, b - 3)])
    }),
    ("bishop", 0, 15, |last| pairs(last, |a, b| (1..=a).map(|k| (a - k, b - k)).collect())),
    ("knight", 0, 20, |last| pairs(last, |a, b| vec![(a - 1, b - 2), (a - 2, b - 1)])),
];
