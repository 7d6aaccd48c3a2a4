//! Moves the keys of a table into layers, and adds to those.

use super::layers::Layers;
use super::totals::Totals;
use super::{Cell, Cells, OPEN};
use crate::ir::Word;
use crate::limits::{Stop, Stopped};
use crate::store::layout::Layout;

impl Cells {
    /// Gives a layered table a layer for a key that has no place, if it then has no more than so many bytes.
    pub(super) fn add_layer(&mut self, key: &[Word], most_bytes: usize, stop: &Stop) -> bool {
        let Some(layers) = &mut self.layers else { return false };
        let cells = layers.len().saturating_add(layers.extent);
        let is_added = cells <= most_bytes / (self.cell_bytes + layers.tag_bytes())
            && stop.reserve::<[u8; 10]>(layers.extent).is_ok()
            && layers.add_layer(key);
        if is_added {
            self.fit_to_layers(stop);
        }
        is_added
    }

    fn fit_to_layers(&mut self, stop: &Stop) {
        let cells = self.layers.as_ref().map_or(0, |layers| layers.len());
        self.storage.resize((cells * self.cell_bytes).div_ceil(8), 0);
        self.layout.address = self.storage.as_mut_ptr().expose_provenance();
        self.charge = Some(stop.charge(self.bytes()));
    }

    /// Weights by which the keys, and one more, need no tags and no more than so many bytes.
    fn totals<C: Cell>(
        &self,
        layers: &Layers,
        key: &[Word],
        most_bytes: usize,
        stop: &Stop,
    ) -> Result<Option<Totals>, Stopped> {
        let most = most_bytes / self.cell_bytes / layers.extent;
        if self.count < self.least.totalled || most == 0 || stop.reserve::<u8>(2 * most_bytes).is_err() {
            return Ok(None);
        }
        let mut keys = Vec::from_iter(layers.index_and_tag(key));
        self.for_each::<C>(stop, |key, _| keys.extend(layers.index_and_tag(key)))?;
        Ok(Totals::learn(&keys, layers.extent, most))
    }

    /// Moves the keys into layers that have room for `key` too, unless they would be larger than a hash table.
    pub(super) fn make_layered<C: Cell>(&mut self, keys: Layout, key: &[Word], stop: &Stop) -> Result<bool, Stopped> {
        let Some(mut layers) = Layers::over(keys, self.axes) else { return Ok(false) };
        let most = self.bytes_if_hashed();
        layers.totals = self.totals::<C>(&layers, key, most, stop)?;
        let mut new = Cells { layers: Some(layers.into()), ..Cells::new(self.axes, self.cell_bytes) };
        new.fit_to_layers(stop);
        let mut set = |key: &[Word], raw: u64| {
            let place = new
                .find_place::<C>(key)
                .or_else(|| new.add_layer(key, most, stop).then(|| new.find_place::<C>(key))?);
            place.map(|place| new.write::<C>(place, raw)).is_some()
        };
        if !set(key, OPEN) || !self.all::<C>(stop, set)? {
            return Ok(false);
        }
        new.reset::<C>(key);
        self.replace(Layout::default(), new.storage, 0, stop);
        (self.layers, self.count, self.charge) = (new.layers, new.count, new.charge);
        (self.has_had_layers, self.has_had_totals) = (true, self.has_had_totals || self.totalled().is_some());
        Ok(true)
    }
}
