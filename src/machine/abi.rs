//! The places that native code reads and writes. These are the only offsets into the machine that `jit` knows.

use std::mem::offset_of;

pub use super::budget::STEPS_FOR_CALL;
pub use super::fills::arguments as fill;
use super::listing::NodeBox;
use super::tables::FIXED_VIEWS;
use super::{Machine, Table};
use crate::store::{Layers, Object};

/// The offset of a `usize`, which may be narrower than a word. A plain offset is that of a word, unless its use says
/// otherwise.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Size(pub usize);

/// Within the machine.
pub mod machine {
    use super::*;

    pub const STACK_FLOOR: Size = Size(offset_of!(Machine, stack_floor));
    /// The steps that are left before the budget is looked at.
    pub const STEPS: usize = offset_of!(Machine, budget.steps);
    /// The positions that are left in the batch, and the address below which a descent must unwind.
    pub const BATCH: usize = offset_of!(Machine, budget.batch);
    pub const PATH_FLOOR: Size = Size(offset_of!(Machine, path.floor));
    /// The address of the array of objects, and the first of them that is free.
    pub const OBJECTS: Size = Size(offset_of!(Machine, store.lists.address));
    pub const FIRST_FREE: usize = offset_of!(Machine, store.lists.first_free);
    /// The addresses of the words of top-level variables, and of their readiness.
    pub const SLOTS: Size = Size(offset_of!(Machine, globals.slots_address));
    pub const READINESS: Size = Size(offset_of!(Machine, globals.readiness_address));
    /// The address of the marks of the innermost set of Grundy values, and its stamp.
    pub const MARKS: Size = Size(offset_of!(Machine, mex.marks_address));
    pub const STAMP: usize = offset_of!(Machine, mex.stamp);
    /// The address for the next edge, the one at which there is no more room, and that of the boxes of nodes.
    pub const NEXT_EDGE: Size = Size(offset_of!(Machine, listing.edges.next));
    pub const END_OF_EDGES: Size = Size(offset_of!(Machine, listing.edges.end));
    pub const NODE_BOXES: Size = Size(offset_of!(Machine, listing.edges.boxes_address));
}

/// Within a table.
pub mod table {
    use super::*;

    pub const ID: usize = offset_of!(Table, id);
    pub const SERIAL: usize = offset_of!(Table, serial);
    pub const EPOCH: usize = offset_of!(Table, cells.epoch);
    pub const CELLS: Size = Size(offset_of!(Table, cells.layout.address));
    /// The code of a fold that needs no set, and two methods of the plan. Each is zero if there is none.
    pub const CODE: Size = Size(offset_of!(Table, native_address));
    pub const THEOREM: Size = Size(offset_of!(Table, plan.theorem));
    pub const ON_LOST: Size = Size(offset_of!(Table, plan.on_lost));
    pub const LEAST_FOR_THEOREM: usize = offset_of!(Table, plan.least_for_theorem);
    pub const UNTIL_HOT: usize = offset_of!(Table, until_hot);
    /// The number of slots of a hashed table, whose address is in `CELLS` too.
    pub const SLOTS: Size = Size(offset_of!(Table, cells.slots));
    /// The bits of each word of a key that choose a cell within its slot, and the place of the lowest.
    pub const BUCKET_MASKS: usize = offset_of!(Table, cells.buckets.masks);
    pub const BUCKET_SHIFT: usize = offset_of!(Table, cells.buckets.shift);
    /// The address of the layers of a table that has them, which is then not empty. Their cells are at `CELLS` too.
    pub const LAYERS: Size = Size(offset_of!(Table, cells.layers));
    pub const COUNT: Size = Size(offset_of!(Table, cells.count));
    pub const ORIGINS: usize = offset_of!(Table, cells.layout.origin);
    pub const EXTENTS: usize = offset_of!(Table, cells.layout.extent);
    /// The addresses of the words of the fixed parameters, and of the addresses of the linked tables.
    pub const FIXED: Size = Size(offset_of!(Table, fixed_address));
    pub const LINKS: Size = Size(offset_of!(Table, links_address));

    /// The address and the number of the words of a fixed parameter that is a list, if the table has them.
    pub fn fixed_view(index: usize) -> Option<[Size; 2]> {
        let start = offset_of!(Table, fixed_views) + index * size_of::<[usize; 2]>();
        (index < FIXED_VIEWS).then_some([Size(start), Size(start + size_of::<usize>())])
    }
}

/// Within the layers of a table.
pub mod layers {
    use super::*;

    pub const ORIGINS: usize = offset_of!(Layers, keys.origin);
    pub const EXTENTS: usize = offset_of!(Layers, keys.extent);
    pub const INDEX_STEPS: usize = offset_of!(Layers, index_steps);
    pub const TAG_STEPS: usize = offset_of!(Layers, tag_steps);
    pub const TAGS: Size = Size(offset_of!(Layers, tags_address));
}

/// Within a list, a string or a map.
pub mod object {
    use super::*;

    pub const SIZE: usize = size_of::<Object>();
    pub const WORDS: Size = Size(offset_of!(Object, address));
    pub const CAPACITY: Size = Size(offset_of!(Object, capacity));
    pub const LENGTH: Size = Size(offset_of!(Object, length));
    pub const REFERENCES: usize = offset_of!(Object, references);
    pub const KEY: usize = offset_of!(Object, key);
    pub const SHAPE: usize = offset_of!(Object, shape);
    pub const EXTRA: usize = offset_of!(Object, extra);
    /// What that is for a list in which every word is a reference.
    pub const NESTED: u32 = Object::NESTED;
}

/// Within a box of nodes. That of the body's own table comes first, and then one for each link.
pub mod node_box {
    use super::*;

    pub const SIZE: usize = size_of::<NodeBox>();
    pub const FIRST: usize = offset_of!(NodeBox, first);
    pub const ORIGINS: usize = offset_of!(NodeBox, layout.origin);
    pub const EXTENTS: usize = offset_of!(NodeBox, layout.extent);
}
