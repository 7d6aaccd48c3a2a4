//! Layers without tags, for keys that are a set and a running total of its items.
//!
//! Each bit of the set has a weight, and the *rest* of a key is its tag less the weights of its bits. All the keys of one
//! question then have the same rest, so each rest gets a layer, whose cells lie as close as those of an array over the
//! sets alone. The weights are learnt from the keys. Any weights are right, since the set and the rest give the tag back;
//! poor ones only need more layers.

const MOST_LAYERS: usize = u8::MAX as usize;
/// The pairs of keys that are asked for the weight of a bit.
const VOTES: usize = 31;

pub struct Totals {
    /// The number of the lower bits of a set, and the weights of all choices of those and of the others.
    pub low_bits: u32,
    pub weights: [Vec<u16>; 2],
    /// For each rest, one more than the number of its layer, or zero.
    pub layers: Box<[u8; 1 << 16]>,
    rests: Vec<u16>,
}

fn commonest(votes: impl Iterator<Item = u16>) -> Option<u16> {
    let votes: Vec<u16> = votes.take(VOTES).collect();
    votes.iter().copied().max_by_key(|vote| votes.iter().filter(|it| *it == vote).count())
}

impl Totals {
    /// Layers for these sets below `extent`, each with its tag, if they need no more than `most` and are well filled.
    pub fn learn(keys: &[(usize, u16)], extent: usize, most: usize) -> Option<Totals> {
        let mut tags = vec![0u16; extent];
        let sets = keys.iter().filter(|&&(set, tag)| std::mem::replace(&mut tags[set], tag) == 0).count();
        let bits = extent.next_power_of_two().ilog2();
        // What each bit adds to the tag of a set with an even number of items, and of one with an odd number.
        let change = |bit: u32, parity: u32| {
            let lacks_bit = |set: &usize| set >> bit & 1 == 0 && set.count_ones() % 2 == parity;
            let change_of =
                |set: usize| Some(tags.get(set | 1 << bit).filter(|tag| **tag != 0)?.wrapping_sub(tags[set]));
            commonest(keys.iter().map(|key| key.0).filter(lacks_bit).filter_map(change_of))
        };
        let changes: Vec<[Option<u16>; 2]> = (0..bits).map(|bit| [change(bit, 0), change(bit, 1)]).collect();
        // A word that tells whose turn it is makes the two differ. It is left in the rest, which then has two values.
        let for_turn = commonest(changes.iter().filter_map(|[even, odd]| Some((*even)?.wrapping_sub((*odd)?))));
        let for_turn = (for_turn.unwrap_or(0).cast_signed() / 2).cast_unsigned();
        let weight = |bit: u32| match changes[bit as usize] {
            [Some(even), _] => even.wrapping_sub(for_turn),
            [None, odd] => odd.map_or(0, |odd| odd.wrapping_add(for_turn)),
        };
        let weights = [0..bits / 2, bits / 2..bits].map(|bits| {
            bits.map(weight).fold(vec![0u16], |mut sums, weight| {
                (0..sums.len()).for_each(|index| sums.push(sums[index].wrapping_add(weight)));
                sums
            })
        });
        let mut totals = Totals { low_bits: bits / 2, weights, layers: bytemuck::zeroed_box(), rests: Vec::new() };
        // A layer with tags takes three times the memory of one without, and a set needs one for each of its keys.
        let most = most.min(3 * keys.len().div_ceil(sets));
        let mut fits = |&(set, tag): &(usize, u16)| {
            totals.layer(set, tag).is_some() || (totals.count() < most && totals.add_layer(set, tag))
        };
        keys.iter().all(&mut fits).then_some(totals)
    }

    /// The number of layers.
    pub fn count(&self) -> usize {
        self.rests.len()
    }

    #[inline(always)]
    fn weight(&self, set: usize) -> u16 {
        self.weights[0][set & ((1 << self.low_bits) - 1)].wrapping_add(self.weights[1][set >> self.low_bits])
    }

    #[inline(always)]
    pub fn layer(&self, set: usize, tag: u16) -> Option<usize> {
        usize::from(self.layers[usize::from(tag.wrapping_sub(self.weight(set)))]).checked_sub(1)
    }

    /// Gives a key that has no layer the next one, if there is one.
    pub fn add_layer(&mut self, set: usize, tag: u16) -> bool {
        let (rest, has_room) = (tag.wrapping_sub(self.weight(set)), self.count() < MOST_LAYERS);
        if has_room {
            self.rests.push(rest);
            self.layers[usize::from(rest)] = self.count() as u8;
        }
        has_room
    }

    pub fn tag(&self, layer: usize, set: usize) -> u16 {
        self.rests[layer].wrapping_add(self.weight(set))
    }
}
