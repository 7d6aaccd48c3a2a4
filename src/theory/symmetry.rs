//! One form for all the images of a board, or of a partition, under its symmetries.

/// Which images of a board count as the same. Each group includes those before it, and all shifts.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Group {
    Shifts,
    /// The reflection that exchanges left and right.
    Mirror,
    Rectangle,
    Square,
}

/// Sets of cells on a board `width` wide, where the cell in row `r` and column `c` is bit `r * width + c`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape<const LAYERS: usize> {
    pub layers: [i64; LAYERS],
    pub width: u32,
}

impl<const LAYERS: usize> Shape<LAYERS> {
    /// The least image, on the smallest board that holds all the layers. With quarter turns that is never taller than
    /// it is wide. There is none if that board has more than 64 cells. The width must be from 1 to 64.
    #[inline(always)]
    pub fn least(self, group: Group) -> Option<Self> {
        let all = self.layers.iter().fold(0, |all, &layer| all | layer.cast_unsigned());
        if all == 0 {
            return Some(Shape { width: 1, ..self });
        }
        if self.width <= 8 && all.unbounded_shr(8 * self.width) == 0 {
            return Some(self.least_on_square(group));
        }
        let (width, row) = (self.width, u64::MAX >> (64 - self.width));
        let (mut top, mut rows, mut shadow) = (0, 0, 0);
        while all >> top & row == 0 {
            top += width;
        }
        while let Some(rest @ 1..) = all.checked_shr(top + rows * width) {
            (shadow, rows) = (shadow | rest & row, rows + 1);
        }
        let (margin, columns) = (shadow.trailing_zeros(), shadow.ilog2() + 1 - shadow.trailing_zeros());
        if rows * columns > 64 {
            return None;
        }
        let layers = self.layers.map(|layer| layer.cast_unsigned() >> (top + margin));
        let upright = || Shape { layers: least_reflection(layers, width, [rows, columns], group), width: columns };
        if group < Group::Square || rows < columns {
            return Some(upright());
        }
        let stride = rows.max(8);
        let turned = layers.map(|layer| transposed(layer, width, [rows, columns]));
        let turned = Shape { layers: least_reflection(turned, stride, [columns, rows], group), width: rows };
        Some(if rows > columns { turned } else { Shape { layers: turned.layers.min(upright().layers), width: rows } })
    }

    /// The same for some cells on a board that fits in 8 x 8, where each row is a byte and an image takes a few steps.
    #[inline(always)]
    fn least_on_square(self, group: Group) -> Self {
        let squares = each(self.layers.map(i64::cast_unsigned), |layer| spread(layer, self.width));
        let all = squares.iter().fold(0, |all, square| all | square);
        let shadow = [32, 16, 8].into_iter().fold(all, |rows, half| rows | rows >> half) as u8;
        let (top, margin) = (all.trailing_zeros() / 8, shadow.trailing_zeros());
        let (mut rows, mut columns) = (all.ilog2() / 8 + 1 - top, shadow.ilog2() + 1 - margin);
        let mut squares = each(squares, |square| square >> (8 * top + margin));
        if group == Group::Square && rows > columns {
            (squares, rows, columns) = (each(squares, across_diagonal), columns, rows);
        }
        let mut image = least_on_rectangle(squares, [rows, columns], group);
        if group == Group::Square && rows == columns {
            image = lesser(image, least_on_rectangle(each(squares, across_diagonal), [rows, rows], group));
        }
        Shape { layers: each(image, |layer| gathered(layer, columns)).map(u64::cast_signed), width: columns }
    }
}

/// What `map` gives, which the compiler does not inline here.
#[inline(always)]
fn each<const N: usize>(mut layers: [u64; N], change: impl Fn(u64) -> u64) -> [u64; N] {
    for layer in &mut layers {
        *layer = change(*layer);
    }
    layers
}

/// In the order of the `int`s that the layers stand for.
#[inline(always)]
fn lesser<const N: usize>(a: [u64; N], b: [u64; N]) -> [u64; N] {
    if a.iter().map(|it| it.cast_signed()).le(b.iter().map(|it| it.cast_signed())) { a } else { b }
}

/// The least reflection of layers whose rows are bytes.
#[inline(always)]
fn least_on_rectangle<const N: usize>(upright: [u64; N], [rows, columns]: [u32; 2], group: Group) -> [u64; N] {
    let flip = |layer: u64| layer.swap_bytes() >> (64 - 8 * rows);
    let mirrored = each(upright, |layer| layer.reverse_bits().swap_bytes() >> (8 - columns));
    match group {
        Group::Shifts => upright,
        Group::Mirror => lesser(upright, mirrored),
        _ => lesser(lesser(upright, mirrored), lesser(each(upright, flip), each(mirrored, flip))),
    }
}

/// For each width and for pieces of 4, 2 and 1 rows: the first piece of each pair, where the pairs start at whole bytes.
const FIRST_PIECES: [[u64; 3]; 9] = {
    let (mut all, mut width) = ([[0; 3]; 9], 1);
    while width <= 8 {
        let (four, two, one) = ((1 << (4 * width)) - 1, (1 << (2 * width)) - 1, (1 << width) - 1);
        all[width] = [four, two * 0x1_0000_0001, one * 0x1_0001_0001_0001];
        width += 1;
    }
    all
};

/// Moves each of up to 8 rows of this width to a byte of its own.
#[inline(always)]
fn spread(cells: u64, width: u32) -> u64 {
    let step = |cells: u64, first: u64, rows: u32| cells & first | (cells & !first) << (rows * (8 - width));
    let [four, two, one] = FIRST_PIECES[width as usize];
    step(step(step(cells, four, 4), two, 2), one, 1)
}

/// The reverse.
#[inline(always)]
fn gathered(square: u64, width: u32) -> u64 {
    let step = |cells: u64, first: u64, rows: u32| cells & first | (cells & !first) >> (rows * (8 - width));
    let [four, two, one] = FIRST_PIECES[width as usize];
    step(step(step(square, one, 1), two, 2), four, 4)
}

/// On 8 x 8, exchanges cells across the diagonal within blocks of 2 x 2, and then those blocks, and then those of 4 x 4.
#[inline(always)]
fn across_diagonal(square: u64) -> u64 {
    let swaps = [(7, 0x00aa_00aa_00aa_00aa), (14, 0x0000_cccc_0000_cccc), (28, 0x0000_0000_f0f0_f0f0)];
    swaps.into_iter().fold(square, |square, (distance, mask)| {
        let changed = (square ^ square >> distance) & mask;
        square ^ changed ^ changed << distance
    })
}

/// The layers have their rows `stride` apart, and those of the result are as short as can be.
#[inline]
fn least_reflection<const N: usize>(
    layers: [u64; N],
    stride: u32,
    [rows, columns]: [u32; 2],
    group: Group,
) -> [i64; N] {
    let (mut upright, mut flipped) = ([0; N], [0; N]);
    for r in 0..rows {
        for (index, layer) in layers.iter().enumerate() {
            let row = layer >> (r * stride) & u64::MAX >> (64 - columns);
            upright[index] |= (row << (r * columns)).cast_signed();
            flipped[index] |= (row << ((rows - 1 - r) * columns)).cast_signed();
        }
    }
    let half_turn =
        |layers: [i64; N]| layers.map(|it| (it.cast_unsigned().reverse_bits() >> (64 - rows * columns)) as i64);
    match group {
        Group::Shifts => upright,
        Group::Mirror => upright.min(half_turn(flipped)),
        Group::Rectangle | Group::Square => upright.min(half_turn(flipped)).min(flipped).min(half_turn(upright)),
    }
}

/// For a board that is at least as tall as it is wide, and so at most 8 wide. The image has its rows `max(rows, 8)` apart.
#[inline]
fn transposed(cells: u64, width: u32, [rows, columns]: [u32; 2]) -> u64 {
    let row = |r: u32| cells >> (r * width) & u64::MAX >> (64 - columns);
    if rows > 8 {
        return (0..rows)
            .fold(0, |image, r| (0..columns).fold(image, |image, c| image | (row(r) >> c & 1) << (c * rows + r)));
    }
    across_diagonal((0..rows).fold(0, |square, r| square | row(r) << (8 * r)))
}

/// Of a partition and its conjugate, the one with fewer rows, or else the lesser. The rows may come in any order, and
/// none may be negative. They come back descending, without the empty ones.
pub fn least_partition(rows: &[i64]) -> Vec<i64> {
    let mut rows: Vec<i64> = rows.iter().copied().filter(|&row| row > 0).collect();
    rows.sort_unstable_by(|a, b| b.cmp(a));
    let Some(&columns) = rows.first().filter(|&&columns| columns <= rows.len() as i64) else { return rows };
    let conjugate: Vec<i64> = (0..columns).map(|column| rows.partition_point(|&row| row > column) as i64).collect();
    if conjugate.len() < rows.len() { conjugate } else { conjugate.min(rows) }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Cells = Vec<(usize, i64, i64)>;

    /// Each cell with its layer, moved to the top left and sorted.
    fn settled(cells: Cells) -> Cells {
        let (top, left) = cells.iter().fold((i64::MAX, i64::MAX), |(top, left), it| (top.min(it.1), left.min(it.2)));
        let mut cells: Cells = cells.into_iter().map(|(layer, r, c)| (layer, r - top, c - left)).collect();
        cells.sort_unstable();
        cells
    }

    fn cells(shape: Shape<2>) -> Cells {
        let bits =
            (0..128).map(|bit| (bit as usize / 64, bit % 64)).filter(|(it, bit)| shape.layers[*it] >> bit & 1 == 1);
        settled(bits.map(|(layer, bit)| (layer, bit / i64::from(shape.width), bit % i64::from(shape.width))).collect())
    }

    #[test]
    fn the_images_of_a_shape_have_one_form_which_is_among_them() {
        let mut random = fastrand::Rng::with_seed(4);
        for round in 0..2000 {
            let width = random.u32(1..=[8, 64][round % 2]);
            let board = u64::MAX >> (64 - width * random.u32(1..=64 / width));
            let layers = [(); 2].map(|()| (0..=round % 5).fold(board, |all, _| all & random.u64(..)) as i64);
            let (shape, order) = (Shape { layers, width }, round / 2 % 4);
            let group = [Group::Shifts, Group::Mirror, Group::Rectangle, Group::Square][order];
            let image = |number: usize| {
                let moved = |(layer, r, c): (usize, i64, i64)| {
                    let (r, c) = (if number & 2 == 0 { r } else { -r }, if number & 1 == 0 { c } else { -c });
                    if number & 4 == 0 { (layer, r, c) } else { (layer, c, r) }
                };
                settled(cells(shape).into_iter().map(moved).collect())
            };
            let (images, least) = ((0..1 << order).map(image).collect::<Vec<_>>(), shape.least(group).unwrap());
            assert!(images.contains(&cells(least)), "{shape:?}");
            // On a wider board, which does not fit in 8 x 8, the shape has the same form.
            if cells(shape).iter().all(|&(_, r, c)| r < 7 && c < 9) {
                let mut layers = [0; 2];
                cells(shape).into_iter().for_each(|(layer, r, c)| layers[layer] |= 1 << (r * 9 + c));
                assert_eq!(Shape { layers, width: 9 }.least(group), Some(least), "{shape:?}");
            }
            for image in images {
                let (width, mut layers) = (image.iter().map(|cell| cell.2 + 1).max().unwrap_or(1), [0; 2]);
                image.into_iter().for_each(|(layer, r, c)| layers[layer] |= 1 << (r * width + c));
                assert_eq!(Shape { layers, width: width as u32 }.least(group), Some(least), "{shape:?}");
            }
        }
    }

    #[test]
    fn a_partition_and_its_conjugate_have_one_form() {
        assert_eq!([least_partition(&[1, 0, 2, 1]), least_partition(&[3, 1])], [[3, 1]; 2]);
        assert_eq!([least_partition(&[3, 3, 1]), least_partition(&[3, 2, 2])], [[3, 2, 2]; 2]);
        assert_eq!((least_partition(&[0]), least_partition(&[1 << 60])), (vec![], vec![1 << 60]));
    }
}
